"""word2vec, CBOW and skip-gram, by gensim or by our own trainer."""

import logging
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

from affectprep.embeddings import Training
from affectprep.embeddings.settings import Word2Vec
from affectprep.embeddings.vectors import WordVectors, frequent, save_vectors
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
    # gensim is fastest on a plain file. It lies beside the output, where there is room for it.
    with tempfile.TemporaryDirectory(dir=job.folder) as scratch:
        text = Path(scratch, "corpus.txt")
        write_sentences(job.corpus, text)
        start = time.perf_counter()
        _, read = model.train(
            corpus_file=str(text), total_words=sum(counts.values()), epochs=settings.epochs
        )
    log.info("read %d tokens, %.0f a second", read, read / (time.perf_counter() - start))
    return model.wv


def write_sentences(corpus: Corpus, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        for tokens in corpus:
            starts, sizes = tokens.sentences[:-1], np.diff(tokens.sentences)
            long = np.flatnonzero(sizes > LONGEST_SENTENCE)
            cuts = [np.arange(starts[i], starts[i] + sizes[i], LONGEST_SENTENCE) for i in long]
            offsets = np.unique(np.concatenate([tokens.sentences, *cuts]))
            file.writelines(line + "\n" for line in tokens.lines(offsets))
