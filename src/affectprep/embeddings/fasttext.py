"""fastText, CBOW and skip-gram, by gensim. An unknown word gets the mean of its n-grams."""

from pathlib import Path
from typing import Any

import numpy as np

from affectprep.embeddings import Training, word2vec
from affectprep.embeddings.settings import FastText
from affectprep.embeddings.vectors import WordVectors, save_vectors
from affectprep.files import map_array, read_arrays, write_arrays


def train(job: Training[FastText]) -> None:
    from gensim.models import FastText as Gensim

    settings = job.settings
    # Trigrams are few. gensim would fill every bucket with random numbers, 2.4 GB of them.
    words = word2vec.frequent(job.corpus.counts, settings.min_count)
    sizes = range(settings.min_n, settings.max_n + 1)
    ngrams = {f"<{w}>"[i : i + n] for w in words for n in sizes for i in range(len(w) + 3 - n)}
    buckets = min(settings.buckets, 16 * len(ngrams) + 1)
    vectors = word2vec.fit(Gensim, job, min_n=settings.min_n, max_n=settings.max_n, bucket=buckets)
    save_subwords(job.folder, vectors, np.unique(np.concatenate(vectors.buckets_word)))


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

    def vectors(self, words: list[str]) -> np.ndarray:
        from gensim.models.fasttext import ft_ngram_hashes

        found = super().vectors(words)
        for i, word in enumerate(words):
            if word not in self.index and len(
                rows := self.row_of[ft_ngram_hashes(word, *self.hashing)]
            ):
                found[i] = self.subwords[rows[rows >= 0]].sum(axis=0) / len(rows)
        return found
