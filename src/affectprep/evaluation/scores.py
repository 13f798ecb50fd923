"""Scores in percent, on the test rows and on resamples of them."""

from typing import NamedTuple

import numpy as np

METRICS = {  # with their names in prose
    "weighted_f1": "weighted F1",
    "accuracy": "accuracy",
    "macro_f1": "macro F1",
    "balanced_accuracy": "balanced accuracy",
}
RESAMPLES = 2000


class _Counts(NamedTuple):
    """Rows per class, on the last axis."""

    actual: np.ndarray
    said: np.ndarray
    right: np.ndarray

    def by_class(self) -> dict[str, np.ndarray]:
        return {
            "precision": 100 * self.right / np.maximum(self.said, 1),
            "recall": 100 * self.right / np.maximum(self.actual, 1),
            "f1": 200 * self.right / np.maximum(self.actual + self.said, 1),
        }

    def overall(self) -> dict[str, np.ndarray]:
        each, rows = self.by_class(), self.actual.sum(axis=-1)
        return {
            "weighted_f1": (each["f1"] * self.actual).sum(axis=-1) / rows,
            "accuracy": 100 * self.right.sum(axis=-1) / rows,
            "macro_f1": each["f1"].sum(axis=-1) / (self.actual + self.said > 0).sum(axis=-1),
            "balanced_accuracy": each["recall"].sum(axis=-1) / (self.actual > 0).sum(axis=-1),
        }


def scores(labels: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    """Of one run, or the mean of several: `predicted` then has a row for each."""
    found = _count(np.ones((1, len(labels))), labels, predicted).overall()
    return {metric: float(values.mean()) for metric, values in found.items()}


def class_scores(labels: np.ndarray, predicted: np.ndarray) -> list[dict[str, float]]:
    counts = _count(np.ones((1, len(labels))), labels, predicted)
    means = {name: values.mean(axis=(0, 1)) for name, values in counts.by_class().items()}
    return [
        {name: float(values[i]) for name, values in means.items()} | {"rows": int(rows)}
        for i, rows in enumerate(counts.actual[0])
    ]


def resampled(
    labels: np.ndarray, predicted: np.ndarray, seed: int, resamples: int = RESAMPLES
) -> dict[str, np.ndarray]:
    """`scores` on each bootstrap resample.

    The resamples follow from the seed and the number of rows alone, so any two runs on one test
    set are scored on the same ones.
    """
    rng, rows = np.random.default_rng(seed), len(labels)
    parts = []
    for start in range(0, resamples, 50):
        draws = (rng.integers(rows, size=rows) for _ in range(min(50, resamples - start)))
        weights = np.array([np.bincount(draw, minlength=rows) for draw in draws], np.float64)
        parts.append(_count(weights, labels, predicted).overall())
    return {m: np.concatenate([part[m].mean(axis=0) for part in parts]) for m in METRICS}


def _count(weights: np.ndarray, labels: np.ndarray, predicted: np.ndarray) -> _Counts:
    """Per run and row of `weights`, where text j counts `weights[i, j]` times."""
    classes = np.arange(max(labels.max(), predicted.max()) + 1)
    actual, said = labels[:, None] == classes, np.atleast_2d(predicted)[..., None] == classes
    return _Counts(weights @ actual, weights @ said, weights @ (said & actual))
