"""Counting, training and quality, beside bicleaner-ai-glove, which needs Python 3.12."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from affectprep.embeddings.glove import cooccurrence
from affectprep.embeddings.glove import training as glove
from affectprep.embeddings.probes import RATINGS
from affectprep.embeddings.vectors import frequent
from affectprep.embeddings.word2vec.gensim_backend import Sentences
from affectprep.store.building import build, build_all
from affectprep.store.tokens import corpus_of
from affectprep.text.blocks import Corpus
from benchmarks.common import figures, plan, seconds, times

CORPORA = {"news-sample": {"words": 4_000_000}}
PEER_VECTORS = "peer-vectors.txt"


def run() -> None:
    if not shutil.which("python3.12"):
        print("GloVe is left out: its peer needs python3.12.")
        return
    study = plan(corpora=CORPORA, models=["glove"])
    job = study.cell("main/glove/basic/airline").runs[0].embedding
    build_all(job.upstream)
    corpus, settings = corpus_of(job.tokens), job.model
    words = frequent(corpus.counts, settings.min_count)
    peer_counting, peer_rate = _peer(corpus, set(words))
    times("GloVe, counting 4 M words", seconds(build, job.prepared[0]), peer_counting)

    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as scratch:
        counts = [job.prepared[0].path / cooccurrence.FILE]
        piles = glove.deal(counts, len(words), settings, rng, Path(scratch))
        state = glove.initial_state(len(words), settings, rng)
        glove.epoch(state, piles[:1], rng, 1)
        rate = sum(size for _, size in piles) / seconds(glove.epoch, state, piles, rng, 1)
    figures("GloVe at 300 dimensions, M updates a second", rate / 1e6, peer_rate / 1e6)
    _quality()


def _peer(corpus: Corpus, words: set[str]) -> list[float]:
    with Path("sentences.txt").open("w", encoding="utf-8") as file:
        for sentence in Sentences(corpus):
            print(*(word for word in sentence if word in words), file=file)
    subprocess.run(["python3.12", "-m", "venv", "peer"], check=True)
    subprocess.run(["peer/bin/pip", "install", "-q", "bicleaner-ai-glove==0.2.1"], check=True)
    script = Path(__file__).with_name("glove_peer.py")
    # Without -P, its `import glove` would find this file.
    command = ["peer/bin/python", "-P", script, "sentences.txt", PEER_VECTORS]
    return [float(figure) for figure in subprocess.check_output(command).split()]


def _quality() -> None:
    """At the size of the `laptop` study. Both have the same words, so the same pairs are rated."""
    models = {
        "ours": {"type": "glove", "dimensions": 100, "epochs": 15},
        "peer": {"type": "vectors", "path": PEER_VECTORS},
    }
    study = plan(corpora=CORPORA, models=models)
    probes = [study.entries.probe(cell.runs[0].embedding) for cell in study.default_cells]
    build_all(probes)
    for rating in RATINGS:
        figures(f"GloVe, Spearman on {rating}", *(p.record()["probes"][rating] for p in probes))
