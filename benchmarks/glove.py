"""Counting, training and quality, beside bicleaner-ai-glove."""

import tempfile
from pathlib import Path

import numpy as np

from affectprep.embeddings.glove import cooccurrence
from affectprep.embeddings.glove import training as glove
from affectprep.embeddings.glove.glove_python import sentences
from affectprep.embeddings.probes import RATINGS
from affectprep.embeddings.vectors import frequent
from affectprep.store.building import build, build_all
from affectprep.store.tokens import corpus_of
from benchmarks.common import figures, plan, seconds, times

WORDS, UPDATES = 4_000_000, 1_500_000


def run() -> None:
    _speed()
    _quality()


def _quality() -> None:
    """At the size of the `laptop` study. Both have the same words, so the same pairs are rated."""
    small = {"type": "glove", "dimensions": 100, "epochs": 15}
    models = {"ours": small, "peer": small | {"backend": "glove-python"}}
    study = plan(corpora={"news-sample": {"words": WORDS}}, models=models)
    probes = [
        study.entries.probe(study.entries.trained(name, "news-sample", "basic", "basic", 1))
        for name in models
    ]
    build_all(probes)
    for rating in RATINGS:
        figures(f"GloVe, Spearman on {rating}", *(p.record()["probes"][rating] for p in probes))


def _speed() -> None:
    import glove as peer

    study = plan(corpora={"news-sample": {"words": WORDS}}, models=["glove"])
    job = study.cell("main/glove/basic/airline").runs[0].embedding
    build_all(job.upstream)
    corpus, settings = corpus_of(job.tokens), job.model
    index = {word: i for i, word in enumerate(frequent(corpus.counts, settings.min_count))}
    counts, lines = peer.Corpus(index), list(sentences(corpus, index))
    ours = seconds(build, job.prepared[0])
    times("GloVe, counting 4 M words", ours, seconds(counts.fit, lines, window=10))

    # Both train on a random part of their own counts, shuffling included, set-up left out.
    rng, matrix = np.random.default_rng(0), counts.matrix
    kept = rng.permutation(matrix.nnz)[:UPDATES]
    part = type(matrix)((matrix.data[kept], (matrix.row[kept], matrix.col[kept])), matrix.shape)
    model = peer.Glove(300)
    theirs = UPDATES / (seconds(model.fit, part, 1, 1) - seconds(model.fit, part, 0, 1))
    with tempfile.TemporaryDirectory() as scratch:
        piles = glove.deal(
            [job.prepared[0].path / cooccurrence.FILE], len(index), settings, rng, Path(scratch)
        )
        state = glove.initial_state(len(index), settings, rng)
        glove.epoch(state, piles[:1], rng, 1)
        rate = sum(size for _, size in piles) / seconds(glove.epoch, state, piles, rng, 1)
    figures("GloVe at 300 dimensions, M updates a second", rate / 1e6, theirs / 1e6)
