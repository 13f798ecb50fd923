"""ELMo's network (Peters and others, 2018): a character CNN under two LSTM language models."""

from typing import Any

import keras
from keras import layers, ops

from affectprep.embeddings.elmo.settings import ElmoSettings
from affectprep.embeddings.neural.sampling import sampled_losses

CHARACTERS = 261  # the 256 bytes, and five marks
CLIP = 3.0


class WordEncoder(layers.Layer):
    """From a word's characters to its vector: convolutions, highways and a projection."""

    def __init__(self, settings: ElmoSettings) -> None:
        super().__init__()
        width = sum(settings.filters)
        self.embedding = layers.Embedding(
            CHARACTERS, settings.character_dimensions, keras.initializers.RandomUniform(-1, 1)
        )
        self.convolutions = [
            layers.Conv1D(count, size) for size, count in enumerate(settings.filters, 1)
        ]
        carry = keras.initializers.Constant(-2)
        self.gates = [
            layers.Dense(width, "sigmoid", bias_initializer=carry) for _ in range(settings.highways)
        ]
        self.transforms = [layers.Dense(width, "relu") for _ in range(settings.highways)]
        self.projection = layers.Dense(settings.projection)

    def call(self, characters: Any) -> Any:
        embedded = self.embedding(characters)
        x = ops.relu(ops.concatenate([ops.max(c(embedded), axis=1) for c in self.convolutions], -1))
        for gate, transform in zip(self.gates, self.transforms, strict=True):
            x = x + gate(x) * (transform(x) - x)
        return self.projection(x)


class ProjectedCell(layers.Layer):
    """An LSTM step with a narrow output. Its input has already met the input weights."""

    def __init__(self, cells: int, projection: int) -> None:
        super().__init__()
        self.state_size, self.output_size = [cells, projection], projection
        self.recurrent = self.add_weight((projection, 4 * cells), "glorot_uniform")
        self.projection = self.add_weight((cells, projection), "glorot_uniform")
        self.built = True

    def call(self, inputs: Any, states: list[Any]) -> tuple[Any, list[Any]]:
        enter, new, forget, leave = ops.split(inputs + ops.matmul(states[1], self.recurrent), 4, -1)
        cell = ops.sigmoid(forget + 1) * states[0] + ops.sigmoid(enter) * ops.tanh(new)
        cell = ops.clip(cell, -CLIP, CLIP)
        output = ops.clip(
            ops.matmul(ops.sigmoid(leave) * ops.tanh(cell), self.projection), -CLIP, CLIP
        )
        return output, [cell, output]


class Direction(layers.Layer):
    """Reads left to right. The backward model is given its text reversed."""

    def __init__(self, settings: ElmoSettings) -> None:
        super().__init__()
        self.entrances = [layers.Dense(4 * settings.cells) for _ in range(settings.layers)]
        self.lstms = [
            layers.RNN(
                ProjectedCell(settings.cells, settings.projection),
                return_sequences=True,
                return_state=True,
            )
            for _ in range(settings.layers)
        ]
        self.dropout = layers.Dropout(settings.dropout)

    def call(
        self, x: Any, states: list[Any] | None = None, training: bool = False
    ) -> tuple[list[Any], list[Any]]:
        """Each layer's outputs, and its two last states."""
        outputs, last = [], []
        for depth, (entrance, lstm) in enumerate(zip(self.entrances, self.lstms, strict=True)):
            initial = states[2 * depth : 2 * depth + 2] if states else None
            y, *state = lstm(entrance(self.dropout(x, training=training)), initial_state=initial)
            x = x + y if depth else y
            outputs.append(x)
            last += state
        return outputs, last


class Encoder(keras.Model):
    """All of ELMo but its softmax. From word vectors, both ways round, to its layers."""

    def __init__(self, settings: ElmoSettings, vocabulary: int = 0) -> None:
        super().__init__()
        if settings.from_skipgram:  # a word's vector is then its own, plus that of its spelling
            self.table = self.add_weight(
                (vocabulary, settings.projection), "zeros", trainable=False
            )
        self.words = keras.Sequential(
            [keras.Input((settings.characters,), dtype="int32"), WordEncoder(settings)]
        )
        self.directions = [Direction(settings), Direction(settings)]
        self([ops.zeros((1, 1, settings.projection))] * 2)

    def call(self, texts: list[Any]) -> list[Any]:
        return [
            ops.stack(direction(x)[0], axis=2)
            for direction, x in zip(self.directions, texts, strict=True)
        ]


class LanguageModel(keras.Model):
    """Each row of a batch goes on where the same row of the batch before it stopped."""

    def __init__(self, settings: ElmoSettings, vocabulary: int, rows: int) -> None:
        super().__init__()
        self.settings = settings
        self.encoder = Encoder(settings, vocabulary)
        start = keras.initializers.RandomNormal(0, settings.projection**-0.5)
        self.softmax = self.add_weight(
            (vocabulary, settings.projection),
            start,
            autocast=False,
            trainable=not settings.from_skipgram,
        )
        self.softmax_bias = self.add_weight((vocabulary,), "zeros", autocast=False)
        self.dropout = layers.Dropout(settings.dropout)
        self.seeds = keras.random.SeedGenerator()
        widths = [settings.cells, settings.projection] * settings.layers
        # Under TensorFlow each device keeps the states of its own rows.
        local = {
            "trainable": False,
            "synchronization": "on_read",
            "aggregation": "only_first_replica",
        }
        self.carried = [
            [keras.Variable("zeros", (rows, width), **local) for width in widths] for _ in range(2)
        ]
        self.built = True

    def call(self, batch: dict[str, Any], training: bool = False) -> Any:
        settings, losses = self.settings, []
        for side, (direction, carried) in enumerate(
            zip(self.encoder.directions, self.carried, strict=True)
        ):
            words = self.encoder.words(
                ops.reshape(batch["characters"][:, side], (-1, settings.characters))
            )
            words = ops.reshape(words, (-1, settings.unroll, settings.projection))
            if settings.from_skipgram:
                words += ops.cast(
                    ops.take(self.encoder.table, batch["words"][:, side], axis=0), words.dtype
                )
            goes_on = ops.cast(batch["goes_on"][:, None], words.dtype)
            states = [ops.cast(state, words.dtype) * goes_on for state in carried]
            outputs, last = direction(words, states=states, training=training)
            for variable, state in zip(carried, last, strict=True):
                variable.assign(ops.cast(state, "float32"))
            top = ops.cast(self.dropout(outputs[-1], training=training), "float32")
            losses.append(
                self._sampled_loss(
                    ops.reshape(top, (-1, settings.projection)),
                    ops.reshape(batch["next"][:, side], (-1,)),
                )
            )
        loss = (losses[0] + losses[1]) / 2
        self.add_loss(loss)
        return loss

    def _sampled_loss(self, states: Any, targets: Any) -> Any:
        softmax = self.softmax, self.softmax_bias
        return ops.mean(
            sampled_losses(states, targets, *softmax, self.settings.negatives, self.seeds)
        )
