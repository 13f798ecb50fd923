"""A frozen ELMo as a vector for each of our tokens."""

import keras
import numpy as np

from affectprep.embeddings.elmo.model import Encoder
from affectprep.embeddings.elmo.settings import ElmoSettings
from affectprep.embeddings.elmo.words import END, START, Vocabulary, numbers, spell
from affectprep.embeddings.neural.batching import in_batches
from affectprep.embeddings.token_vectors import Contextual
from affectprep.text.tokens import intern, offsets_of


class Features(Contextual):
    def __init__(self, settings: ElmoSettings, encoder: Encoder, vocabulary: Vocabulary) -> None:
        self.settings, self.encoder, self.vocabulary = settings, encoder, vocabulary
        self.table = keras.ops.convert_to_numpy(encoder.table) if settings.from_skipgram else None

    def features(self, texts: list[list[str]]) -> np.ndarray:
        """The layers' mean or, for a classifier that learns their mix, all of them."""
        layers = self.layers([[START, *text, END] for text in texts])
        ends = offsets_of(np.array([len(text) + 2 for text in texts]))
        layers = np.delete(layers, np.concatenate([ends[:-1], ends[1:] - 1]), axis=0)
        if self.settings.mix == "learned":
            return layers
        if (share := self.settings.first_layer) is None:
            return layers.mean(axis=1)
        return share * layers[:, 0] + (1 - share) * layers[:, 1:].mean(axis=1)

    def layers(self, texts: list[list[str]]) -> np.ndarray:
        """Per token and layer: the forward half, then the backward. Each text starts afresh."""
        types, ids = intern([word for text in texts for word in text])
        spelled = spell(types, self.settings.characters)
        padded = np.resize(spelled, (-(-len(types) // 256), 256, spelled.shape[1]))
        words = np.concatenate(
            [self.encoder.words.predict_on_batch(part)[:256] for part in padded]
        ).astype(np.float32)
        if self.table is not None:
            words = words[: len(types)] + self.table[numbers(types, self.vocabulary)]

        half = self.settings.projection
        found = np.empty((len(ids), self.settings.layers + 1, 2 * half), np.float32)
        found[:, 0, :half] = found[:, 0, half:] = words[ids]
        for places, real in in_batches(offsets_of(np.array([len(text) for text in texts]))):
            # Padding comes last in both directions, where no real token can see it.
            mirrored = np.where(real, places[:, :1] + places.max(axis=1, keepdims=True) - places, 0)
            forward, backward = self.encoder.predict_on_batch(
                [words[ids[places]], words[ids[mirrored]]]
            )
            # Under a TensorFlow strategy, every device gives the whole batch.
            found[places[real], 1:, :half] = forward[: len(real)][real]
            found[mirrored[real], 1:, half:] = backward[: len(real)][real]
        return found
