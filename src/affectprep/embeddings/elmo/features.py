"""A frozen ELMo as a vector for each of our tokens."""

import keras
import numpy as np

from affectprep.embeddings.elmo.model import Encoder
from affectprep.embeddings.elmo.settings import ElmoSettings
from affectprep.embeddings.elmo.words import END, START, Vocabulary, numbers, spell
from affectprep.embeddings.neural.batching import in_batches
from affectprep.embeddings.token_vectors import Contextual
from affectprep.text.tokens import intern, offsets_of

# An LSTM steps through a batch's rows together, so long texts need many tokens to fill a step.
TOKENS_A_BATCH = 8192


class Features(Contextual):
    def __init__(self, settings: ElmoSettings, encoder: Encoder, vocabulary: Vocabulary) -> None:
        self.settings, self.encoder, self.vocabulary = settings, encoder, vocabulary
        self.table = keras.ops.convert_to_numpy(encoder.table) if settings.from_skipgram else None

    def features(self, texts: list[list[str]]) -> np.ndarray:
        """The layers' mean or, for a classifier that learns their mix, all of them."""
        mixes = self.mixes([[START, *text, END] for text in texts], self._shares)
        ends = offsets_of(np.array([len(text) + 2 for text in texts]))
        mixes = np.delete(mixes, np.concatenate([ends[:-1], ends[1:] - 1]), axis=0)
        return mixes if self.settings.layers_apart else mixes[:, 0]

    @property
    def _shares(self) -> np.ndarray:
        upper, first = self.settings.layers, self.settings.first_layer
        if self.settings.layers_apart:
            return np.eye(upper + 1)
        first = 1 / (upper + 1) if first is None else first
        return np.array([[first, *[(1 - first) / upper] * upper]])

    def mixes(self, texts: list[list[str]], shares: np.ndarray) -> np.ndarray:
        """Per token and mix: the forward half, then the backward. Each text starts afresh.

        A row of `shares` is a mix, with a share for each layer. A batch is mixed as soon as it is
        read, since all layers of all texts would not stay in the cache.
        """
        types, ids = intern([word for text in texts for word in text])
        spelled = spell(types, self.settings.characters)
        padded = np.resize(spelled, (-(-len(types) // 256), 256, spelled.shape[1]))
        words = np.concatenate(
            [self.encoder.words.predict_on_batch(part)[:256] for part in padded]
        ).astype(np.float32)
        if self.table is not None:
            words = words[: len(types)] + self.table[numbers(types, self.vocabulary)]

        half, shares = self.settings.projection, shares.astype(np.float32)
        found = np.empty((len(ids), len(shares), 2 * half), np.float32)
        offsets = offsets_of(np.array([len(text) for text in texts]))
        for places, real in in_batches(offsets, TOKENS_A_BATCH):
            # Padding comes last in both directions, where no real token can see it.
            mirrored = np.where(real, places[:, :1] + places.max(axis=1, keepdims=True) - places, 0)
            inputs = [words[ids[places]], words[ids[mirrored]]]
            outputs = self.encoder.predict_on_batch(inputs)
            for order, first, upper, start in zip(
                (places, mirrored), inputs, outputs, (0, half), strict=True
            ):
                # Under a TensorFlow strategy, every device gives the whole batch.
                mixed = np.einsum("ml,tld->tmd", shares[:, 1:], upper[: len(real)][real])
                mixed += shares[:, :1] * first[real][:, None]
                found[order[real], :, start : start + half] = mixed
        return found
