"""Table 5's recipes from raw text to scores: Snakemake, beside a script of NLTK, gensim and Keras.

Both have the sizes of `laptop`, but for a smaller corpus, one dataset and one replicate.
"""

import subprocess
import sys
import time
from collections import Counter
from contextlib import chdir
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from affectprep.evaluation.scores import scores
from affectprep.evaluation.splits import TEST, TRAIN, VALIDATION
from affectprep.project import SNAKEFILE, built_in_studies
from affectprep.sources.raw import read_documents
from affectprep.store.building import build_all
from affectprep.store.entry import ancestry
from affectprep.store.runs import Run
from affectprep.store.tokens import corpus_of
from affectprep.study.config import read_config
from affectprep.study.results import Results
from benchmarks import keras_peer
from benchmarks.common import figures, plan, seconds, times, write_sentences
from benchmarks.text import SET_A_RECIPES, scripted_seconds


def run() -> None:
    peer: Counter[str] = Counter()
    for model in ("cbow", "skipgram"):
        Path(model).mkdir()
        with chdir(model):  # so that no other benchmark's jobs count as done
            _compare(model, peer)


def _compare(model: str, peer: Counter[str]) -> None:
    """The script's text and classifiers take as long under either model, so they are timed once."""
    laptop = read_config(built_in_studies()["laptop"])
    config = {
        "name": "bench",
        "replicates": 1,
        "corpora": {"news-sample": {"words": 2_000_000}},
        "datasets": {"airline": laptop["datasets"]["airline"]},
        "models": {model: laptop["models"][model] | {"replicates": 1}},
        "classifier_seeds": 1,
        "tables": {"main": {"recipes": SET_A_RECIPES[1:], "controls": False}},
    }
    Path("config.yaml").write_text(yaml.safe_dump(config))
    study = plan(**config)
    runs = study.goals(["main"])
    build_all(entry for entry in ancestry(runs) if entry.stage == "sources")
    jobs = [entry for entry in ancestry(runs) if not entry.path.exists()]

    command = [sys.executable, "-m", "snakemake", "main", "-s", SNAKEFILE, "--cores", "1"]
    ours = seconds(subprocess.run, command, check=True, capture_output=True)
    spent: Counter[str] = Counter()
    for job in jobs:
        rule = job.rule
        spent[rule if rule in ("embed", "classify") else "text"] += job.record()["seconds"]

    is_first, peer["embed"] = not peer, 0
    if is_first:
        (annotated,) = study.entries.annotated("corpus", "news-sample")
        peer["text"] = sum(scripted_seconds(list(read_documents(annotated.text[0].path))).values())
    peer_scores = []
    for run in runs:
        vectors = _gensim(run, peer)
        peer_scores += [_keras(run, vectors, peer)] if is_first else []

    times(f"14 recipes, {model} on 2 M words, Airline: a script", ours, peer.total())
    times("  without preprocessing", ours - spent["text"], peer.total() - peer["text"])
    for stage in ("text", "embed", "classify"):
        times(f"  of which {stage}", spent[stage], peer[stage])
    print(f"{'  of which start-up, scheduling and intervals':52}{ours - spent.total():10.1f} s")
    if is_first:
        results = Results(study)
        our_scores = [results.of(cell).data["weighted_f1"] for cell in study.cells.values()]
        figures("  mean weighted F1", np.mean(our_scores), np.mean(peer_scores))


def _gensim(run: Run, spent: Counter[str]) -> Any:
    """The script trains on our tokens, as its own are only a sample."""
    from gensim.models import Word2Vec

    write_sentences(corpus_of(run.embedding.tokens), Path("corpus.txt"))
    model, start = run.embedding.model, time.perf_counter()
    options = {"vector_size": model.dimensions, "sg": model.type == "skipgram", "workers": 1}
    vectors = Word2Vec(corpus_file="corpus.txt", **options).wv
    spent["embed"] += time.perf_counter() - start
    return vectors


def _keras(run: Run, vectors: Any, spent: Counter[str]) -> float:
    splits, text = run.splits.load(), corpus_of([run.tokens]).whole()
    texts = [(text.ids[a:b] + 1).tolist() for a, b in pairwise(text.document_offsets)]
    parts = [splits.rows(0, role) for role in (TRAIN, VALIDATION, TEST)]

    start, unknown = time.perf_counter(), np.zeros(vectors.vector_size)
    known = dict(zip(vectors.index_to_key, vectors.vectors, strict=True))
    table = np.array([known.get(word, unknown) for word in ["", *text.types]])
    given = keras_peer.train(texts, table, splits.labels, parts, run.classifier.model_dump())
    spent["classify"] += time.perf_counter() - start
    return scores(splits.labels[parts[2]], (given[:, 0] > 0.5).astype(int))["weighted_f1"]
