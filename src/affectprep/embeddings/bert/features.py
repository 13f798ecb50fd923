"""A frozen BERT as a vector for each of our tokens."""

from typing import Any

import keras
import numpy as np

from affectprep.embeddings.bert.wordpiece import CLS, SEP, pieces
from affectprep.embeddings.neural.batching import in_batches
from affectprep.embeddings.token_vectors import Contextual
from affectprep.embeddings.transformers import inputs_of
from affectprep.text.tokens import intern, offsets_of, ranges

TOKENS_A_BATCH = 2048


class Features(Contextual):
    """The mean of the last layers and of a token's pieces. A long text is read in windows.

    `first_layer` mixes in a piece's own vector, which knows neither its place nor its neighbours.
    Only the last `width` dimensions are read.
    """

    def __init__(
        self, backbone: Any, tokenizer: Any, layers: int, width: int, first_layer: float = 0
    ) -> None:
        last = [layer.output for layer in backbone.transformer_layers[-layers:]]
        mixed: Any = sum(last) / len(last)
        if first_layer:
            table = backbone.token_embedding
            size = float(keras.ops.std(table.embeddings[:, -width:]))  # the others' is about 1
            mixed = (1 - first_layer) * mixed + first_layer / size * table.output
        self.model = keras.Model(backbone.input, keras.ops.cast(mixed[:, :, -width:], "float32"))
        self.tokenizer, self.length, self.width = tokenizer, backbone.max_sequence_length, width
        # Those that a pretrained tokenizer puts around a text; ours leaves that to us.
        self.ends: list[int] = tokenizer.encode("").ids or [CLS, SEP]

    def features(self, texts: list[list[str]]) -> np.ndarray:
        flat, token_starts = pieces(
            self.tokenizer, *intern([word for text in texts for word in text])
        )
        if not len(flat):
            return np.zeros((0, self.width), np.float32)
        windows = []
        for size in np.diff(
            token_starts[offsets_of(np.array([len(text) for text in texts]))]
        ).tolist():
            count = -(-size // (self.length - 2))
            windows += [size * (i + 1) // count - size * i // count for i in range(count)]

        sizes = np.array(windows)
        offsets = offsets_of(sizes + 2)
        inner = ranges(offsets[:-1] + 1, sizes)
        sequence = np.full(offsets[-1], self.ends[1], np.int32)
        sequence[offsets[:-1]], sequence[inner] = self.ends[0], flat
        found = np.empty((len(sequence), self.width), np.float32)
        for places, real in in_batches(offsets, TOKENS_A_BATCH, self.length):
            inputs = inputs_of(self.model, sequence[places], real.astype(np.int32))
            found[places[real]] = self.model.predict_on_batch(inputs)[: len(real)][real]
        return (
            np.add.reduceat(found[inner], token_starts[:-1])
            / np.diff(token_starts).astype(np.float32)[:, None]
        )
