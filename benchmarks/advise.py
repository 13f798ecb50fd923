"""`advise`: its search beside `cross_val_predict`, and its cost at several sizes."""

import csv
import json
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

from affectprep.advice.advising import find
from affectprep.advice.cleaning import Cleaner
from affectprep.advice.request import Request
from affectprep.classifiers.encoder import Encoder
from affectprep.embeddings.sentences import SentenceEncoder
from affectprep.embeddings.sentences.converting import cached_encoder
from affectprep.evaluation.scores import scores
from affectprep.sources.rows import Labelled, Row
from benchmarks.common import as_process, figures, labelled, peer_ngrams, seconds, times

SEARCHED = {"airline": 4000, "isear": 4000}
SIZES = [("semeval-3way+pros-cons", rows) for rows in (1000, 10_000, 100_000)] + [("imdb", 4000)]


def run() -> None:
    _command(_write("airline", 200))  # compiles the kernels, and fills the caches
    for name, rows in SEARCHED.items():
        _beside_scikit_learn(name, rows)
    for name, rows in SIZES:
        file, (texts, _) = _write(name, rows), labelled(name, rows)
        encoder = SentenceEncoder(cached_encoder(Encoder().encoder))
        some = texts[:2000]  # the time is in proportion
        one_pass = seconds(encoder.vectors, some, Encoder().max_pieces) * len(texts) / len(some)
        for options in (["--model", "ngrams"], []):
            taken, megabytes = _command(file, *options)
            passes = "" if options else f"{taken / one_pass:6.1f} passes of the encoder"
            what = f"{rows:,} rows of {name} {' '.join(options[1:])}"
            print(f"{what:52}{taken:10.1f} s{megabytes:9,.0f} MB{passes}", flush=True)


def _beside_scikit_learn(name: str, rows: int) -> None:
    given = Labelled(list(map(Row, *labelled(name, rows), strict=True)))
    start = time.perf_counter()
    found = find(given, Request("ngrams"))
    ours = time.perf_counter() - start  # with the cleaning, the intervals and the final fits

    sample = found.data.sample(rows)
    cleaner = Cleaner(found.data.texts_of(sample.rows), found.cookbook)
    versions = {tuple(cleaner.under(steps).strings()): steps for steps in found.chosen.recipes}
    labels = found.data.splits.labels[sample.rows]
    folds = [(each.nonzero()[0], (~each).nonzero()[0]) for each in sample.training]
    work = list(versions), labels, folds, found.trained.classifier.regularisation
    whole = as_process(_cross_validate, *work)
    peer, predicted = json.loads(Path("peer.json").read_text())
    times(f"{len(versions)} recipes on {name}: cross_val_predict", ours, peer)
    times("  as a whole process", _command(_write(name, rows), "--model", "ngrams")[0], whole)

    # Raw text is left out, since we part it at marks and the peer does not.
    theirs = {
        s: scores(labels, np.array(said))["weighted_f1"]
        for s, said in zip(versions.values(), predicted, strict=True)
        if s
    }
    raw = scores(labels, found.chosen.largest.before)["weighted_f1"]
    both = np.array(
        [(raw + found.chosen.recipes[steps].gain.value, score) for steps, score in theirs.items()]
    )
    figures("  weighted F1, the mean of the recipes", *both.mean(axis=0))
    print(f"  which differ by at most {np.ptp(both, axis=1).max():.2f}", flush=True)


def _cross_validate(versions: list, labels: object, folds: list, strength: float) -> None:
    from sklearn.model_selection import cross_val_predict
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    model = make_pipeline(
        peer_ngrams(cleaned=True), LinearSVC(C=1 / strength, class_weight="balanced")
    )
    start = time.perf_counter()
    said = [cross_val_predict(model, texts, labels, cv=folds).tolist() for texts in versions]
    Path("peer.json").write_text(json.dumps([time.perf_counter() - start, said]))


def _write(name: str, rows: int) -> Path:
    with (path := Path(f"{name}-{rows}.csv")).open("w", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *zip(*labelled(name, rows), strict=True)])
    return path


def _command(file: Path, *options: str) -> tuple[float, float]:
    """Its seconds, and its largest memory in MB."""
    code = "from affectprep.cli import main; main()"
    start = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-c", code, "advise", file, *options], stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return time.perf_counter() - start, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
