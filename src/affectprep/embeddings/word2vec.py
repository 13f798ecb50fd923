"""word2vec, CBOW and skip-gram, by gensim or by our own trainer."""

import logging
import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from affectprep.embeddings import Training
from affectprep.embeddings.settings import Word2Vec
from affectprep.embeddings.vectors import WordVectors, check_read, frequent, save_vectors
from affectprep.text.blocks import Corpus

log = logging.getLogger(__name__)

LONGEST_SENTENCE = 10_000  # gensim drops the rest of a longer one, and says nothing


def train(job: Training[Word2Vec]) -> None:
    if job.settings.backend == "numba":
        from scipy.sparse import eye_array

        from affectprep.embeddings import negative_sampling

        counts = frequent(job.corpus.counts, job.settings.min_count)
        whole_words = eye_array(len(counts), dtype=bool, format="csr")
        save_vectors(job.folder, list(counts), negative_sampling.fit(job, counts, whole_words))
    else:
        from gensim.models import Word2Vec as Gensim

        vectors = fit(Gensim, job)
        save_vectors(job.folder, vectors.index_to_key, vectors.vectors)


def load(settings: Word2Vec, folder: Path) -> WordVectors:
    return WordVectors(folder)


def fit(kind: Any, job: Training[Any], **extra: int) -> Any:
    settings, counts = job.settings, job.corpus.counts
    model = kind(
        sg=settings.type.endswith("skipgram"),
        vector_size=settings.dimensions,
        window=settings.window,
        min_count=settings.min_count,
        negative=settings.negatives,
        workers=job.threads,
        seed=job.seed,
        **extra,
    )
    model.build_vocab_from_freq(frequent(counts, settings.min_count))
    given, start = sum(counts.values()), time.perf_counter()
    # Not `corpus_file`, which is faster on many threads but passes over parts of long sentences.
    _, read = model.train(Sentences(job.corpus), total_words=given, epochs=settings.epochs)
    check_read(read, given * settings.epochs)
    log.info("read %d tokens, %.0f a second", read, read / (time.perf_counter() - start))
    return model.wv


@dataclass(frozen=True)
class Sentences:
    """Lists of words, as often as gensim asks for them."""

    corpus: Corpus

    def __iter__(self) -> Iterator[list[str]]:
        for tokens in self.corpus:
            words = np.array(tokens.types, object)[tokens.ids].tolist()
            for first, end in pairwise(tokens.sentences.tolist()):
                for start in range(first, end, LONGEST_SENTENCE):
                    yield words[start : min(start + LONGEST_SENTENCE, end)]
