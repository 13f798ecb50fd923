"""Whole word2vec and fastText jobs, beside gensim's own training on a file that is ready.

Times are processor time. gensim trains one epoch, and its time is multiplied by our five.
"""

import os
import platform
import shutil
from pathlib import Path
from typing import Any
from unittest.mock import patch

from affectprep.store.building import build, build_all
from affectprep.store.tokens import corpus_of
from benchmarks.common import as_process, plan, processor_seconds, times, write_sentences

KINDS = ("skipgram", "fasttext-skipgram", "cbow", "fasttext-cbow")
SIZES = ((100, 10), (300, 10), (100, 5))  # dimensions and window
CORPUS = {"wikipedia-sample": {"words": 10_000_000}}
AVX2 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+fma"}
READY = "wikipedia.txt"


def run() -> None:
    write_sentences(corpus_of(_job("cbow").tokens), Path(READY))
    for dimensions, window in SIZES:
        for kind in KINDS:
            job = _job(kind, dimensions=dimensions, window=window)
            name, peer = f"{kind}, {dimensions} dimensions, window {window}", _peer(job)
            times(name, _ours(job), peer)
            if (dimensions, window) == SIZES[0] and platform.machine() == "x86_64":
                with patch.dict(os.environ, AVX2):
                    times("    the same, compiled for AVX2", _ours(job), peer)


def _job(kind: str, corpus: Any = CORPUS, **settings: int) -> Any:
    study = plan(corpora=corpus, models={kind: settings})
    job = study.cell(f"main/{kind}/basic/airline").runs[0].embedding
    build_all(job.upstream)
    return job


def _ours(job: Any) -> float:
    """After a small job, as only the first job on a machine compiles the kernels."""
    small = _job(job.model.type, {"wikipedia-sample": {"words": 20_000}})
    as_process(build, small)
    taken = processor_seconds(as_process, build, job)
    for entry in small, job:
        shutil.rmtree(entry.path)
    return taken


def _peer(job: Any) -> float:
    from gensim.models import FastText, Word2Vec

    corpus, ours = corpus_of(job.tokens), job.model
    alike = {"vector_size": ours.width, "window": ours.window, "sg": not ours.is_cbow, "workers": 1}
    if ours.type.startswith("fasttext"):
        model = FastText(min_n=ours.min_n, max_n=ours.max_n, bucket=300_000, **alike)
    else:
        model = Word2Vec(**alike)
    model.build_vocab_from_freq(corpus.counts)
    words = sum(corpus.counts.values())
    epoch = processor_seconds(model.train, corpus_file=READY, total_words=words, epochs=1)
    return epoch * ours.epochs
