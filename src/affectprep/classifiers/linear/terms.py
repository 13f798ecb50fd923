"""The n-grams of words and of characters that a linear classifier counts.

They come from our own tokens, since scikit-learn's vectoriser would lower-case them and drop
punctuation, and so hide the effects under study. A term is known by a key of 64 bits.
"""

import re
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
from scipy.sparse import csr_matrix

from affectprep.compiled import inlined, kernel
from affectprep.text.tokens import Tokens, intern, offsets_of, ranges

u64 = np.uint64
OF_CHARACTERS = u64(1 << 63)  # in a key, so that those terms sort after the words'
_WORD_OR_MARK = re.compile(r"\w+|\W")


@dataclass(frozen=True)
class Terms:
    """Of some texts. A term is an index into `keys`, and -1 is none."""

    keys: np.ndarray
    offsets: np.ndarray  # of the texts, into the tokens
    ids: np.ndarray  # per token, its type
    of_types: np.ndarray  # each type itself, then its n-grams of characters
    type_offsets: np.ndarray  # into those
    of_tokens: np.ndarray  # per token, the longer n-grams of words that begin with it

    def counts(self, rows: np.ndarray, columns: np.ndarray, width: int) -> csr_matrix:
        """`columns` has each term's column, or -1 to leave it out."""
        columns = np.append(columns, -1).astype(np.int32)
        found = self.offsets, self.ids, columns[self.of_types], self.type_offsets
        return csr_matrix(_count(rows, *found, self.of_tokens, columns, width), (len(rows), width))

    def occurrences(self) -> np.ndarray:
        uses, terms = np.bincount(self.ids, minlength=len(self.type_offsets) - 1), len(self.keys)
        within = np.bincount(self.of_types, np.repeat(uses, np.diff(self.type_offsets)), terms)
        return within + np.bincount(self.of_tokens[self.of_tokens >= 0], minlength=terms)

    def sorted(self) -> Terms:
        order = np.argsort(self.keys)
        moved = np.full(len(order) + 1, -1, np.int32)
        moved[order] = np.arange(len(order))
        return replace(
            self,
            keys=self.keys[order],
            of_types=moved[self.of_types],
            of_tokens=moved[self.of_tokens],
        )


def terms_of(tokens: Tokens, words: int, characters: int, split_marks: bool = False) -> Terms:
    """Up to so many words, and from two up to so many characters within a word."""
    types, ids, offsets = tokens.types, tokens.ids, tokens.document_offsets
    if split_marks:
        types, ids, offsets = _with_marks_apart(types, ids, offsets)
    of_types, type_offsets = _keys_of_types(*_code_points(types), characters)
    of_tokens = _keys_of_runs(of_types[type_offsets[:-1]][ids], offsets, words)
    exists = of_tokens > 0
    keys, terms = _distinct(np.concatenate([of_types, of_tokens[exists]]))
    longer = np.full(of_tokens.shape, -1, np.int32)
    longer[exists] = terms[len(of_types) :]
    return Terms(keys, offsets, ids, terms[: len(of_types)].copy(), type_offsets, longer)


def keys_of(words: list[str]) -> np.ndarray:
    return _keys_of_types(*_code_points(words), 0)[0]


def _with_marks_apart(
    types: list[str], ids: np.ndarray, offsets: np.ndarray
) -> tuple[list[str], np.ndarray, np.ndarray]:
    pieces = list(map(_WORD_OR_MARK.findall, types))
    sizes = np.fromiter(map(len, pieces), np.int64)
    types, piece_ids = intern(list(chain.from_iterable(pieces)))
    places = ranges(offsets_of(sizes)[ids], sizes[ids])
    return types, piece_ids[places], offsets_of(sizes[ids])[offsets]


def _code_points(words: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """Each word between two spaces, which are part of its first and last n-grams."""
    text = f" {'  '.join(words)} ".encode("utf-32-le", "surrogatepass")
    return np.frombuffer(text, np.uint32), offsets_of(np.fromiter(map(len, words), np.int64) + 2)


@inlined
def _extended(key: np.uint64, item: np.uint64) -> np.uint64:
    """The key of a sequence with one more item. Exports hold these keys, so it cannot change."""
    key = (key * u64(0x9E3779B97F4A7C15) + item) * u64(0xBF58476D1CE4E5B9)
    key = (key ^ (key >> u64(31))) * u64(0x94D049BB133111EB)
    return (key ^ (key >> u64(29))) >> u64(1)


@kernel
def _keys_of_types(
    text: np.ndarray, offsets: np.ndarray, longest: int
) -> tuple[np.ndarray, np.ndarray]:
    keys = np.empty(len(offsets) + len(text) * max(longest - 1, 0), u64)
    starts = np.zeros(len(offsets), np.int64)
    at = 0
    for word in range(len(offsets) - 1):
        start, end = offsets[word], offsets[word + 1]
        key = u64(1)
        for i in range(start, end):
            key = _extended(key, u64(text[i]))
        keys[at] = key
        at += 1
        for first in range(start, end):
            key = _extended(u64(1), u64(text[first]))
            for i in range(first + 1, min(first + longest, end)):
                key = _extended(key, u64(text[i]))
                keys[at] = key | OF_CHARACTERS
                at += 1
        starts[word + 1] = at
    return keys[:at], starts


@kernel
def _keys_of_runs(words: np.ndarray, offsets: np.ndarray, longest: int) -> np.ndarray:
    """Per token, of the runs of two or more words from there. Zero past the end of its text."""
    keys = np.zeros((len(words), longest - 1), u64)
    for text in range(len(offsets) - 1):
        for first in range(offsets[text], offsets[text + 1]):
            key = words[first]
            for more in range(min(longest, offsets[text + 1] - first) - 1):
                key = _extended(key, words[first + more + 1])
                keys[first, more] = key
    return keys


@kernel
def _distinct(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """In order of appearance, and each key's index among them. The keys are their own hashes."""
    slots = 2
    while slots < 1.5 * len(keys):
        slots *= 2
    table, last = np.full(slots, -1, np.int32), u64(slots - 1)
    distinct, indices, count = np.empty_like(keys), np.empty(len(keys), np.int32), 0
    for i, key in enumerate(keys):
        slot = key & last
        while table[slot] >= 0 and distinct[table[slot]] != key:
            slot = (slot + u64(1)) & last
        if table[slot] < 0:
            table[slot], distinct[count] = count, key
            count += 1
        indices[i] = table[slot]
    return distinct[:count].copy(), indices


@kernel
def _count(
    rows: np.ndarray,
    offsets: np.ndarray,
    ids: np.ndarray,
    type_columns: np.ndarray,
    type_offsets: np.ndarray,
    of_tokens: np.ndarray,
    columns: np.ndarray,
    width: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A sparse matrix's values, columns and row offsets."""
    most = 0
    for row in rows:
        for word in ids[offsets[row] : offsets[row + 1]]:
            most += type_offsets[word + 1] - type_offsets[word] + of_tokens.shape[1]
    # Pages that are never written take no memory.
    counts, found = np.empty(most + 1, np.float32), np.empty(most + 1, np.int32)
    starts, seen = np.zeros(len(rows) + 1, np.int64), np.zeros(width + 1, np.float32)
    at = 0
    for i, row in enumerate(rows):
        seen[0] = 1  # that of the column -1, which so is never new
        for token in range(offsets[row], offsets[row + 1]):
            for place in range(type_offsets[ids[token]], type_offsets[ids[token] + 1]):
                at = _note(type_columns[u64(place)], seen, found, at)
            for more in range(of_tokens.shape[1]):
                at = _note(columns[of_tokens[token, more]], seen, found, at)
        for place in range(u64(starts[i]), u64(at)):
            counts[place] = seen[u64(found[place] + 1)]
            seen[u64(found[place] + 1)] = 0
        starts[i + 1] = at
    return counts[:at], found[:at], starts


@inlined
def _note(column: int, seen: np.ndarray, found: np.ndarray, at: int) -> int:
    """Without a branch, since whether a term is new cannot be predicted."""
    found[u64(at)] = column
    before = seen[u64(column + 1)]
    seen[u64(column + 1)] = before + np.float32(1)
    return at + (before == 0)
