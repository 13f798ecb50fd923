"""Tokens as the input rows that they are made of: a word's own, and in fastText its n-grams'."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from affectprep.compiled import inlined, kernel

u64 = np.uint64  # an unsigned index needs no test for being negative
AHEAD = 16  # parts, by which the fetching of input rows leads their use


class Parts(NamedTuple):
    """Token p has `rows[offsets[p] : offsets[p + 1]]`, and `rows[k]` belongs to `tokens[k]`.

    One flat list can be fetched ahead, and has no loop for each word whose end is hard to guess.
    """

    rows: np.ndarray
    tokens: np.ndarray
    offsets: np.ndarray


def parts_of(words: np.ndarray, table: csr_array) -> Parts:
    """`table` has a row for each word, and a column for each input row."""
    if table.shape[0] == table.shape[1]:  # each word is its own row, and nothing more
        places = np.arange(len(words) + 1, dtype=np.uint32)
        return Parts(words, places[:-1], places)
    return _spell_out(words, table.indices, table.indptr)


@inlined
def coming_row(parts: Parts, k: int) -> int:
    """The one to fetch while `rows[k]` is in use."""
    return parts.rows[u64(min(k + AHEAD, len(parts.rows) - 1))]


@kernel
def _spell_out(words: np.ndarray, indices: np.ndarray, starts: np.ndarray) -> Parts:
    offsets = np.zeros(len(words) + 1, np.uint32)
    for token, word in enumerate(words):
        offsets[token + 1] = offsets[token] + starts[u64(word + 1)] - starts[word]
    rows, tokens = np.empty(offsets[-1], np.uint32), np.empty(offsets[-1], np.uint32)
    for token, word in enumerate(words):
        k, place = u64(starts[word]), u64(offsets[token])
        while place < offsets[token + 1]:
            rows[place], tokens[place] = indices[k], token
            k, place = k + u64(1), place + u64(1)
    return Parts(rows, tokens, offsets)
