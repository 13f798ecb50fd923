"""The whole job of `ngrams`, beside the same features and choice of strength in scikit-learn."""

import numpy as np

from affectprep.classifiers.linear.tuning import STRENGTHS
from affectprep.evaluation.scores import scores
from affectprep.evaluation.splits import TEST, TRAIN, VALIDATION, Splits
from affectprep.store.building import build, build_all
from affectprep.store.tokens import corpus_of
from benchmarks.common import figures, peer_ngrams, plan, seconds, times

DATASETS = {"airline": {}, "isear": {"folds": 5}, "imdb": {"train_rows": 4000, "test": 0.1}}


def run() -> None:
    study = plan(datasets=DATASETS, tables={"main": {"models": ["ngrams"], "controls": False}})
    for number, cell in enumerate(study.cells.values()):
        (job,) = cell.runs
        build_all(job.upstream)
        if number == 0:
            build(job)  # compiles the kernels
        lines, found = list(corpus_of([job.tokens]).whole().lines()), []
        ours = seconds(build, job)
        peer = seconds(_scikit_learn, np.array(lines, object), job.splits.load(), found)
        times(f"ngrams on {cell.dataset}: scikit-learn", ours, peer)
        theirs = scores(*map(np.concatenate, zip(*found, strict=True)))
        figures("  weighted F1", job.record()["weighted_f1"], theirs["weighted_f1"])


def _scikit_learn(lines: np.ndarray, splits: Splits, found: list) -> None:
    from sklearn.svm import LinearSVC

    for fold in range(len(splits.roles)):
        train, validation, test = (splits.rows(fold, role) for role in (TRAIN, VALIDATION, TEST))
        features = peer_ngrams(cleaned=True)
        x, held = features.fit_transform(lines[train]), features.transform(lines[validation])
        models = [
            LinearSVC(C=1 / strength, class_weight="balanced").fit(x, splits.labels[train])
            for strength in STRENGTHS["linear-svc"]
        ]
        merit = [scores(splits.labels[validation], m.predict(held))["weighted_f1"] for m in models]
        best = models[int(np.argmax(merit))]
        found.append((splits.labels[test], best.predict(features.transform(lines[test]))))
