"""Vectors brought to one scale, whichever model or recipe they come from.

Trained vectors share a large common part, and a frequent word's is many times as long as a rare
one's. A classifier learns slowly from those, so a recipe that only changes that would seem a gain.
"""

from dataclasses import dataclass

import numpy as np

from affectprep.classifiers.base import Weights
from affectprep.compiled import kernel
from affectprep.embeddings.token_vectors import Batch, Lookup, TokenVectors
from affectprep.text.tokens import Tokens

RMS = 0.3  # of a vector's values
SAMPLE = 10_000_000  # values that the means and spreads are taken from


def measure(vectors: TokenVectors, tokens: Tokens, rows: np.ndarray, seed: int) -> Weights:
    """Each dimension's mean and spread, over the distinct words of these rows at unit length.

    A contextual model has a vector for each use of a word, and the first stands for all. Otherwise
    "the" would set the scale for it but not for a static model, which costs it some points.
    """
    rows = np.random.default_rng([seed, 5]).permutation(rows)
    most = SAMPLE / vectors.batch(rows[:1]).table[0].size
    rows = rows[: np.searchsorted(np.cumsum(vectors.lengths[rows]), most) + 1]
    words = Lookup.of(np.zeros((len(tokens.types) + 1, 1)), tokens.ids, tokens.document_offsets)
    first_uses, batch = np.unique(words.batch(rows).ids, return_index=True)[1], vectors.batch(rows)
    table = _in_layers(batch.table[np.unique(batch.ids[first_uses])])
    table = table[table.any(axis=(1, 2))]
    centre, spread = np.zeros(table.shape[1:], np.float32), np.ones(table.shape[1:], np.float32)
    if len(table) > 1:
        table /= np.maximum(np.linalg.norm(table, axis=2, keepdims=True), 1e-12)
        centre, spread = table.mean(axis=0), np.maximum(table.std(axis=0), 1e-4)
    return {"centre": centre, "spread": spread}


@dataclass(frozen=True)
class Normalised:
    """Unit length, then standardised, then of one size again. An unknown word stays zero."""

    vectors: TokenVectors
    measured: Weights
    unknown_share: None = None

    @property
    def lengths(self) -> np.ndarray:
        return self.vectors.lengths

    def batch(self, rows: np.ndarray) -> Batch:
        batch = self.vectors.batch(rows)
        _normalise(_in_layers(batch.table), self.measured["centre"], 1 / self.measured["spread"])
        return batch


def _in_layers(table: np.ndarray) -> np.ndarray:
    return table.reshape(len(table), -1, table.shape[-1])


@kernel
def _normalise(table: np.ndarray, centre: np.ndarray, scale: np.ndarray) -> None:
    tokens, layers, width = table.shape
    for token in range(tokens):
        for layer in range(layers):
            square = np.float32(0)
            for j in range(width):
                square += table[token, layer, j] ** 2
            if square == 0:
                continue
            shrink, square = np.float32(1) / np.sqrt(square), np.float32(1e-12)
            for j in range(width):
                value = (table[token, layer, j] * shrink - centre[layer, j]) * scale[layer, j]
                table[token, layer, j] = value
                square += value * value
            shrink = np.float32(RMS * np.sqrt(width / square))
            for j in range(width):
                table[token, layer, j] *= shrink
