"""Texts as the code of the first paper's authors cuts and pads them."""

from dataclasses import dataclass

import numpy as np

from affectprep.embeddings.token_vectors import Batch, TokenVectors, with_placeholder
from affectprep.text.tokens import Tokens, offsets_of, ranges


def common_words(tokens: Tokens, train: np.ndarray) -> list[str]:
    """The 4,999 commonest of the training rows."""
    offsets = tokens.document_offsets
    ids = tokens.ids[ranges(offsets[train], np.diff(offsets)[train])]
    counts = np.bincount(ids, minlength=len(tokens.types))
    common = np.argsort(-counts, kind="stable")[: min(4999, np.count_nonzero(counts))]
    return [tokens.types[i] for i in common]


def padded(tokens: Tokens, vectors: TokenVectors, words: list[str], classes: int) -> Padded:
    """Only these words, and of those the last 100 (or 50) of a text."""
    kept = np.fromiter(map(set(words).__contains__, tokens.types), bool)[tokens.ids]
    return Padded(vectors, kept, tokens.document_offsets, 100 if classes == 2 else 50)


@dataclass(frozen=True)
class Padded:
    """Texts of one length. The zero vectors after a short one are read like words."""

    inputs: TokenVectors
    kept: np.ndarray  # per token
    offsets: np.ndarray
    length: int
    unknown_share: None = None

    @property
    def lengths(self) -> np.ndarray:
        return np.full(len(self.offsets) - 1, self.length)

    def batch(self, rows: np.ndarray) -> Batch:
        table, ids, lengths = self.inputs.batch(rows)
        padded = np.full((len(rows), self.length), len(table))
        for i, (row, start) in enumerate(zip(rows, offsets_of(lengths), strict=False)):
            places = np.flatnonzero(self.kept[self.offsets[row] : self.offsets[row + 1]])
            places = places[-self.length :]
            padded[i, : len(places)] = ids[start + places]
        return Batch(with_placeholder(table), padded.ravel(), np.full(len(rows), self.length))
