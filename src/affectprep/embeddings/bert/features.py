"""A frozen BERT as a vector for each of our tokens."""

from typing import Any

import keras
import numpy as np

from affectprep.embeddings.bert.wordpiece import pieces
from affectprep.embeddings.neural.batching import in_batches
from affectprep.embeddings.token_vectors import Contextual
from affectprep.text.tokens import intern, offsets_of, ranges


class Features(Contextual):
    """The mean of the last layers and of a token's pieces. A long text is read in windows."""

    def __init__(self, backbone: Any, tokenizer: Any, layers: int) -> None:
        last = [layer.output for layer in backbone.transformer_layers[-layers:]]
        self.model = keras.Model(backbone.input, keras.ops.cast(sum(last) / len(last), "float32"))
        self.tokenizer, self.length = tokenizer, backbone.max_sequence_length
        self.width = backbone.hidden_dim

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
        sequence = np.full(offsets[-1], self.tokenizer.token_to_id("[SEP]"), np.int32)
        sequence[offsets[:-1]], sequence[inner] = self.tokenizer.token_to_id("[CLS]"), flat
        found = np.empty((len(sequence), self.width), np.float32)
        for places, real in in_batches(offsets, self.length):
            ids = sequence[places]
            inputs = {
                "token_ids": ids,
                "segment_ids": np.zeros_like(ids),
                "padding_mask": real.astype(np.int32),
            }
            found[places[real]] = self.model.predict_on_batch(inputs)[: len(real)][real]
        return (
            np.add.reduceat(found[inner], token_starts[:-1])
            / np.diff(token_starts).astype(np.float32)[:, None]
        )
