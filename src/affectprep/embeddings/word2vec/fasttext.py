"""fastText's subwords. An unknown word gets the mean of its n-grams."""

from array import array
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from affectprep.embeddings.base import Training
from affectprep.embeddings.vectors import WordVectors, frequent, save_vectors
from affectprep.embeddings.word2vec import gensim_backend
from affectprep.embeddings.word2vec.settings import FastTextSettings
from affectprep.files import map_array, pack_words, read_arrays, unpack_words, write_arrays
from affectprep.text.tokens import offsets_of

NGRAMS = "ngrams.npz"  # those that training saw; others' models do not list theirs
type Hashing = tuple[int, int, int]  # the shortest n-gram, the longest, and the number of buckets


def train(job: Training[FastTextSettings]) -> None:
    settings = job.settings
    counts = frequent(job.corpus.counts, settings.min_count)
    by_word = [_ngrams(word, settings.min_n, settings.max_n) for word in counts]
    ngrams = set(chain.from_iterable(by_word))
    # Trigrams are few. gensim would fill every bucket with random numbers, 2.4 GB of them.
    buckets = min(settings.buckets, 16 * len(ngrams) + 1)
    if settings.backend == "numba":
        _train_with_numba(job, counts, by_word, buckets)
    else:
        found = gensim_backend.fit(
            "FastText", job, min_n=settings.min_n, max_n=settings.max_n, bucket=buckets
        )
        save_gensim_vectors(job.folder, found, np.unique(np.concatenate(found.buckets_word)))
    write_arrays(job.folder / NGRAMS, ngrams=pack_words(sorted(ngrams)))


def _train_with_numba(
    job: Training[FastTextSettings], counts: dict[str, int], by_word: list[list[str]], buckets: int
) -> None:
    """The input rows are one for each word, and then one for each bucket that a word uses."""
    from scipy.sparse import csr_array

    from affectprep.embeddings.word2vec import negative_sampling

    words, hashing = len(counts), (job.settings.min_n, job.settings.max_n, buckets)
    used = [
        [i, *[words + _hash(ngram) % buckets for ngram in ngrams]]
        for i, ngrams in enumerate(by_word)
    ]
    distinct, rows = np.unique(list(chain.from_iterable(used)), return_inverse=True)
    sizes = np.array([len(word) for word in used])
    shares = np.repeat(1 / sizes, sizes).astype(np.float32)
    parts = csr_array((shares, rows.astype(np.int32), offsets_of(sizes).astype(np.int32)))
    inputs = negative_sampling.fit(job, counts, parts)
    save_vectors(job.folder, list(counts), parts @ inputs)
    _save_subwords(job.folder, hashing, distinct[words:] - words, inputs[words:])


def _ngrams(word: str, min_n: int, max_n: int) -> list[str]:
    """In fastText's order. The marks at the word's ends are no n-grams by themselves."""
    marked = f"<{word}>"
    return [
        marked[start : start + n]
        for start in range(len(marked))
        for n in range(min_n, min(max_n, len(marked) - start) + 1)
        if n > 1 or 0 < start < len(marked) - 1
    ]


def buckets_of(word: str, min_n: int, max_n: int, buckets: int) -> list[int]:
    return [_hash(ngram) % buckets for ngram in _ngrams(word, min_n, max_n)]


@lru_cache(2**18)
def _hash(ngram: str) -> int:
    """FNV-1a over signed bytes, as fastText has it. Written here so that exports need no gensim."""
    value = 2166136261
    for byte in array("b", ngram.encode()):
        value = ((value ^ byte) * 16777619) & 0xFFFFFFFF
    return value


def save_gensim_vectors(folder: Path, found: Any, trained: np.ndarray) -> None:
    save_vectors(folder, found.index_to_key, found.vectors)
    hashing = found.min_n, found.max_n, found.bucket
    _save_subwords(folder, hashing, trained, found.vectors_ngrams[trained])


def _save_subwords(folder: Path, hashing: Hashing, trained: np.ndarray, rows: np.ndarray) -> None:
    """Only the buckets that training reached. The others hold their first random values."""
    np.save(folder / "subwords.npy", rows)
    write_arrays(folder / "buckets.npz", trained=trained, hashing=hashing)


class SubwordVectors(WordVectors):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        buckets = read_arrays(folder / "buckets.npz")
        self.hashing = buckets["hashing"].tolist()
        self.row_of = np.full(self.hashing[-1], -1, np.int32)
        self.row_of[buckets["trained"]] = np.arange(len(buckets["trained"]))
        self.subwords = map_array(folder / "subwords.npy")
        listed = folder / NGRAMS
        self.seen = set(unpack_words(read_arrays(listed)["ngrams"])) if listed.exists() else None

    def vectors(self, words: list[str]) -> np.ndarray:
        found = super().vectors(words)
        for i, word in enumerate(words):
            if word not in self.index and len(rows := self._rows(word)):
                found[i] = self.subwords[rows[rows >= 0]].sum(axis=0) / len(rows)
        return found

    def _rows(self, word: str) -> np.ndarray:
        """Of each of its n-grams; -1 for one that has no vector."""
        rows = self.row_of[buckets_of(word, *self.hashing)]
        if self.seen is not None:  # an unseen n-gram may share a seen one's bucket
            rows[[ngram not in self.seen for ngram in _ngrams(word, *self.hashing[:2])]] = -1
        return rows
