"""fastText, CBOW and skip-gram, by gensim. An unknown word gets the mean of its n-grams."""

from pathlib import Path
from typing import Any

import numpy as np

from affectprep.embeddings import Training, word2vec
from affectprep.embeddings.settings import FastText
from affectprep.embeddings.vectors import WordVectors, save_vectors
from affectprep.files import map_array, pack_words, read_arrays, unpack_words, write_arrays

NGRAMS = "ngrams.npz"  # those that training saw; others' models do not list theirs


def train(job: Training[FastText]) -> None:
    from gensim.models import FastText as Gensim

    settings = job.settings
    # Trigrams are few. gensim would fill every bucket with random numbers, 2.4 GB of them.
    words = word2vec.frequent(job.corpus.counts, settings.min_count)
    ngrams = {ngram for word in words for ngram in _ngrams(word, settings.min_n, settings.max_n)}
    buckets = min(settings.buckets, 16 * len(ngrams) + 1)
    vectors = word2vec.fit(Gensim, job, min_n=settings.min_n, max_n=settings.max_n, bucket=buckets)
    save_subwords(job.folder, vectors, np.unique(np.concatenate(vectors.buckets_word)))
    write_arrays(job.folder / NGRAMS, ngrams=pack_words(sorted(ngrams)))


def _ngrams(word: str, min_n: int, max_n: int) -> list[str]:
    """In the order of gensim's hashes."""
    from gensim.models.fasttext_inner import compute_ngrams_bytes

    return [ngram.decode() for ngram in compute_ngrams_bytes(word, min_n, max_n)]


def save_subwords(folder: Path, vectors: Any, trained: np.ndarray) -> None:
    """Keeps only the buckets that training reached. The others hold their first random values."""
    save_vectors(folder, vectors.index_to_key, vectors.vectors)
    np.save(folder / "subwords.npy", vectors.vectors_ngrams[trained])
    write_arrays(
        folder / "buckets.npz",
        trained=trained,
        hashing=[vectors.min_n, vectors.max_n, vectors.bucket],
    )


def load(settings: FastText, folder: Path) -> "SubwordVectors":
    return SubwordVectors(folder)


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
        from gensim.models.fasttext import ft_ngram_hashes

        rows = self.row_of[ft_ngram_hashes(word, *self.hashing)]
        if self.seen is not None:  # an unseen n-gram may share a seen one's bucket
            rows[[ngram not in self.seen for ngram in _ngrams(word, *self.hashing[:2])]] = -1
        return rows
