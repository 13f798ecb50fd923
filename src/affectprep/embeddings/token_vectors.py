"""Texts as a classifier reads them from an embedding: a vector for each token."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

import numpy as np

from affectprep.text.tokens import Tokens, offsets_of, ranges


class Batch(NamedTuple):
    """The vector of the i-th token is `table[ids[i]]`. The texts follow one another.

    The table is a copy, which whoever asked for the batch may change.
    """

    table: np.ndarray
    ids: np.ndarray
    lengths: np.ndarray


class TokenVectors(Protocol):
    @property
    def lengths(self) -> np.ndarray: ...

    @property
    def unknown_share(self) -> float | None:
        """Of the tokens, that have no vector. None for a model that gives any token one."""

    def batch(self, rows: np.ndarray) -> Batch: ...


@dataclass(frozen=True)
class Lookup:
    """Vectors in a table, one per type or one per token. Its last row is the placeholder's."""

    table: np.ndarray
    ids: np.ndarray
    starts: np.ndarray
    lengths: np.ndarray
    unknown_share: float | None = None

    @classmethod
    def of(cls, table: np.ndarray, ids: np.ndarray, offsets: np.ndarray) -> Lookup:
        """A text with no tokens becomes the placeholder, so that no row is lost."""
        lengths = np.diff(offsets)
        starts = np.where(lengths > 0, offsets[:-1], len(ids))
        return cls(table, np.append(ids, len(table) - 1), starts, np.maximum(lengths, 1))

    def batch(self, rows: np.ndarray) -> Batch:
        lengths = self.lengths[rows]
        distinct, ids = _numbered(
            self.ids.take(ranges(self.starts[rows], lengths)), len(self.table)
        )
        if self.table.dtype == np.float16:
            from affectprep.embeddings.neural.halves import widened

            return Batch(widened(self.table, distinct), ids, lengths)
        return Batch(self.table.take(distinct, axis=0).astype(np.float32, copy=False), ids, lengths)


def _numbered(values: np.ndarray, limit: int) -> tuple[np.ndarray, np.ndarray]:
    """As `np.unique` with its inverse, but in order of last use, which takes no sorting."""
    places, numbers = np.arange(len(values)), np.empty(limit, np.intp)
    numbers.put(values, places)
    distinct = values.compress(numbers.take(values) == places)
    numbers.put(distinct, places[: len(distinct)])
    return distinct, numbers.take(values)


@dataclass(frozen=True)
class Streamed:
    """Features too big to keep, computed for each batch anew."""

    texts: list[list[str]]
    features: Callable[[list[list[str]]], np.ndarray]  # of all their tokens, text after text
    lengths: np.ndarray
    unknown_share: float | None = None

    @classmethod
    def of(cls, tokens: Tokens, features: Callable[[list[list[str]]], np.ndarray]) -> Streamed:
        return cls(tokens.words(), features, np.maximum(np.diff(tokens.document_offsets), 1))

    def batch(self, rows: np.ndarray) -> Batch:
        """The table is in the dataset's order, as a stored one is, so dropout treats both alike."""
        distinct, places = np.unique(rows, return_inverse=True)
        texts = [self.texts[row] for row in distinct]
        table = with_placeholder(self.features(texts).astype(np.float16))  # as if stored
        offsets = offsets_of(np.array([len(text) for text in texts]))
        return Lookup.of(table, np.arange(offsets[-1]), offsets).batch(places)


def with_placeholder(table: np.ndarray) -> np.ndarray:
    return np.concatenate([table, np.zeros((1, *table.shape[1:]), table.dtype)])


def by_type(tokens: Tokens, vectors: np.ndarray) -> Lookup:
    """`vectors` has a row for each type; that of an unknown word is zero.

    All unknown words share the placeholder's row, so a batch multiplies it only once.
    """
    rows = np.where(vectors.any(axis=1), np.arange(len(vectors)), len(vectors)).astype(np.int32)
    found = Lookup.of(with_placeholder(vectors), rows.take(tokens.ids), tokens.document_offsets)
    unknown = tokens.counts[rows == len(vectors)].sum() / max(1, len(tokens.ids))
    return replace(found, unknown_share=float(unknown))


def random_like(like: TokenVectors, tokens: Tokens, rows: np.ndarray, seed: int) -> Lookup:
    """The control's vectors: as wide as the trained ones, and as long on these rows' tokens."""
    rng = np.random.default_rng([seed, 1])
    sample = like.batch(rng.permutation(rows)[:256])
    values = sample.table[sample.ids].reshape(len(sample.ids), -1)
    scale = np.sqrt(np.mean(values[values.any(axis=1)] ** 2))
    shape = len(tokens.types), sample.table.shape[-1]
    found = by_type(tokens, rng.standard_normal(shape, np.float32) * scale)
    return replace(found, unknown_share=None) if like.unknown_share is None else found


class Contextual(ABC):
    """A loaded model that reads whole texts."""

    @abstractmethod
    def features(self, texts: list[list[str]]) -> np.ndarray:
        """A row for each token, text after text. No text affects another's."""

    def of(self, tokens: Tokens) -> Streamed:
        return Streamed.of(tokens, self.features)
