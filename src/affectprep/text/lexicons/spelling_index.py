"""A symmetric-delete index: words within two edits become equal when each loses two letters."""

from collections.abc import Container, Sequence
from itertools import chain
from zlib import crc32

import numpy as np

from affectprep.text.tokens import ranges

PREFIX = 8  # longer words are found by their first letters


def build_index(dictionary: Sequence[str], known: Container[str]) -> np.ndarray:
    """Sorted numbers, each a shortened form's hash followed by the word's place in the dictionary.

    A word of unknown frequency is left out, as it could never be a correction.
    """
    entries = (
        (key << 32 | place for key in _keys(word))
        for place, word in enumerate(dictionary)
        if word in known
    )
    return np.sort(np.fromiter(chain.from_iterable(entries), np.uint64))


def near(index: np.ndarray, word: str) -> list[int]:
    """The places of all words within two edits, and of some others."""
    keys = np.array(_keys(word), np.uint64) << 32
    starts, ends = index.searchsorted(keys), index.searchsorted(keys | 0xFFFFFFFF)
    return list(set((index[ranges(starts, ends - starts)] & 0xFFFFFFFF).tolist()))


def _keys(word: str) -> list[int]:
    head = word[:PREFIX].encode()
    once = [head[:i] + head[i + 1 :] for i in range(len(head))]
    twice = [form[:j] + form[j + 1 :] for i, form in enumerate(once) for j in range(i, len(form))]
    return list(map(crc32, {head, *once, *twice}))
