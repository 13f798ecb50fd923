"""Texts as the LSTM reads them: a vector for each token."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Protocol

import numpy as np

from affectprep.text.tokens import Tokens, offsets_of, ranges


class Batch(NamedTuple):
    """The vector of the i-th token is `table[ids[i]]`. The texts follow one another."""

    table: np.ndarray
    ids: np.ndarray
    lengths: np.ndarray


class Inputs(Protocol):
    @property
    def lengths(self) -> np.ndarray: ...

    def batch(self, rows: np.ndarray) -> Batch: ...


@dataclass(frozen=True)
class Lookup:
    """Vectors in a table, one per type or one per token. Its last row is the placeholder's."""

    table: np.ndarray
    ids: np.ndarray
    starts: np.ndarray
    lengths: np.ndarray

    @classmethod
    def of(cls, table: np.ndarray, ids: np.ndarray, offsets: np.ndarray) -> "Lookup":
        """A text with no tokens becomes the placeholder, so that no row is lost."""
        lengths = np.diff(offsets)
        starts = np.where(lengths > 0, offsets[:-1], len(ids))
        return cls(table, np.append(ids, len(table) - 1), starts, np.maximum(lengths, 1))

    def batch(self, rows: np.ndarray) -> Batch:
        lengths = self.lengths[rows]
        distinct, ids = np.unique(self.ids[ranges(self.starts[rows], lengths)], return_inverse=True)
        return Batch(self.table[distinct].astype(np.float32, copy=False), ids, lengths)


@dataclass(frozen=True)
class Streamed:
    """Features too big to keep, computed for each batch anew."""

    texts: list[list[str]]
    features: Callable[[list[list[str]]], np.ndarray]  # of all their tokens, text after text
    lengths: np.ndarray

    @classmethod
    def of(cls, tokens: Tokens, features: Callable[[list[list[str]]], np.ndarray]) -> "Streamed":
        return cls(word_lists(tokens), features, np.maximum(np.diff(tokens.document_offsets), 1))

    def batch(self, rows: np.ndarray) -> Batch:
        texts = [self.texts[row] for row in rows]
        table = with_placeholder(self.features(texts).astype(np.float16))  # as if stored
        offsets = offsets_of(np.array([len(text) for text in texts]))
        return Lookup.of(table, np.arange(offsets[-1]), offsets).batch(np.arange(len(rows)))


def word_lists(tokens: Tokens) -> list[list[str]]:
    words = np.array(tokens.types, object)[tokens.ids].tolist()
    return [words[start:end] for start, end in pairwise(tokens.document_offsets.tolist())]


def with_placeholder(table: np.ndarray) -> np.ndarray:
    return np.concatenate([table, np.zeros((1, *table.shape[1:]), table.dtype)])


def static_inputs(tokens: Tokens, vectors: np.ndarray) -> Lookup:
    """`vectors` has a row for each type; that of an unknown word is zero.

    All unknown words share the placeholder's row, so a batch multiplies it only once.
    """
    rows = np.where(vectors.any(axis=1), np.arange(len(vectors)), len(vectors)).astype(np.int32)
    return Lookup.of(with_placeholder(vectors), rows.take(tokens.ids), tokens.document_offsets)


def random_vectors(types: int, like: Inputs, rows: np.ndarray, seed: int) -> np.ndarray:
    """The control's vectors: as wide as the trained ones, and as long on the average token."""
    rng = np.random.default_rng([seed, 1])
    sample = like.batch(rng.permutation(rows)[:256])
    values = sample.table[sample.ids].reshape(len(sample.ids), -1)
    scale = np.sqrt(np.mean(values[values.any(axis=1)] ** 2))
    return rng.standard_normal((types, sample.table.shape[-1]), np.float32) * scale


def as_the_authors(tokens: Tokens, inputs: Inputs, train: np.ndarray, classes: int) -> "Padded":
    """Only the 4,999 commonest training words, and of those the last 100 (or 50) of a text."""
    offsets = tokens.document_offsets
    counts = np.bincount(
        tokens.ids[ranges(offsets[train], np.diff(offsets)[train])], minlength=len(tokens.types)
    )
    common = np.zeros(len(tokens.types), bool)
    common[np.argsort(-counts, kind="stable")[: min(4999, np.count_nonzero(counts))]] = True
    return Padded(inputs, common[tokens.ids], offsets, 100 if classes == 2 else 50)


@dataclass(frozen=True)
class Padded:
    """Texts of one length. The zero vectors after a short one are read like words."""

    inputs: Inputs
    kept: np.ndarray  # per token
    offsets: np.ndarray
    length: int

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
