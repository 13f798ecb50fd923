"""From the counts of terms to a linear classifier's features."""

import numpy as np
from scipy.sparse import csr_matrix

from affectprep.classifiers.base import Weights
from affectprep.classifiers.linear.terms import OF_CHARACTERS, Terms, keys_of
from affectprep.compiled import kernel
from affectprep.errors import UserError
from affectprep.files import unpack_words

f32, u64 = np.float32, np.uint64
FEWEST_TEXTS = 2  # that have an n-gram of characters; the rest are most of them, and add nothing
_LOGS = (1 + np.log(np.arange(256).clip(1))).astype(f32)


def learn(terms: Terms, rows: np.ndarray) -> Weights:
    """The terms of these rows, and their inverse document frequencies."""
    every = np.arange(len(terms.keys))
    texts = np.zeros(len(every), np.int32)
    _tally(terms.counts(rows, every, len(every)).indices, texts)
    kept = texts >= np.where(terms.keys < OF_CHARACTERS, 1, FEWEST_TEXTS)
    if not kept.any():
        raise UserError("the recipe leaves no word in any training text.")
    return {"keys": terms.keys[kept], "idf": idf_of(texts[kept], len(rows)).astype(f32)}


def idf_of(texts: np.ndarray, among: np.ndarray | int) -> np.ndarray:
    """The inverse document frequency, as scikit-learn has it, of terms that so many texts have."""
    return 1 + np.log((1 + among) / (1 + texts))


def counted(learnt: Weights, terms: Terms, rows: np.ndarray) -> csr_matrix:
    keys = learnt["keys"]
    columns = np.searchsorted(keys, terms.keys)
    is_known = keys.take(columns, mode="clip") == terms.keys
    return terms.counts(rows, np.where(is_known, columns, -1), len(keys))


def weighted(learnt: Weights, counts: csr_matrix, sublinear: bool) -> csr_matrix:
    """In place. The words' part of a row gets unit length, and so does the characters'."""
    words = np.searchsorted(learnt["keys"], OF_CHARACTERS)
    idf = learnt["idf"].astype(f32, copy=False)
    _weigh(counts.data, counts.indices, counts.indptr, idf, words, sublinear)
    return counts


def by_keys(weights: Weights) -> Weights:
    """An export of format 1 has the words themselves, in another order."""
    if "keys" in weights:
        return weights
    keys = keys_of(unpack_words(weights["words"]))
    order, idf = np.argsort(keys), weights["idf"]
    moved = {"keys": keys[order], "weights": weights["weights"][order]}
    return weights | moved | {"idf": idf[order] if len(idf) else idf}


@kernel
def _tally(columns: np.ndarray, counts: np.ndarray) -> None:
    for column in columns:
        counts[u64(column)] += 1


@kernel
def _weigh(
    data: np.ndarray,
    columns: np.ndarray,
    starts: np.ndarray,
    idf: np.ndarray,
    words: int,
    sublinear: bool,
) -> None:
    for row in range(len(starts) - 1):
        start, end = u64(starts[row]), u64(starts[row + 1])
        of_words = of_characters = f32(1e-30)
        for i in range(start, end):
            value = data[i]
            if sublinear:
                value = _LOGS[u64(value)] if value < len(_LOGS) else f32(1) + np.log(value)
            value *= idf[u64(columns[i])]
            data[i] = value
            of_words += value * value * f32(columns[i] < words)
            of_characters += value * value * f32(columns[i] >= words)
        of_words, of_characters = f32(1) / np.sqrt(of_words), f32(1) / np.sqrt(of_characters)
        for i in range(start, end):
            data[i] *= of_words if columns[i] < words else of_characters
