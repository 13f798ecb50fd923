"""Scores in percent."""

from math import prod
from typing import NamedTuple

import numpy as np

METRICS = {  # with their names in prose
    "weighted_f1": "weighted F1",
    "accuracy": "accuracy",
    "macro_f1": "macro F1",
    "balanced_accuracy": "balanced accuracy",
}


class Counts(NamedTuple):
    """Rows, per run and class on the last two axes."""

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
    found = _counts(labels, predicted).overall()
    return {metric: float(values.mean()) for metric, values in found.items()}


def class_scores(labels: np.ndarray, predicted: np.ndarray) -> list[dict[str, float]]:
    counts = _counts(labels, predicted)
    means = {name: values.mean(axis=0) for name, values in counts.by_class().items()}
    return [
        {name: float(values[i]) for name, values in means.items()} | {"rows": int(rows)}
        for i, rows in enumerate(counts.actual[0])
    ]


class Tallies(NamedTuple):
    """What each row counts towards: its label, what each run said, and what each said rightly."""

    rows: np.ndarray
    places: np.ndarray  # beside those, in an array of the shape below once that is flattened
    shape: tuple[int, int]  # tallies and classes

    @classmethod
    def of(cls, labels: np.ndarray, predicted: np.ndarray) -> Tallies:
        said, classes = np.atleast_2d(predicted), int(max(labels.max(), predicted.max())) + 1
        found = np.vstack([labels, said, np.where(said == labels, said, -1)])
        tallies, rows = np.nonzero(found >= 0)
        return cls(rows, tallies * classes + found[tallies, rows], (len(found), classes))

    def counts(self, sums: np.ndarray) -> Counts:
        """From their sums over some rows, by place."""
        sums, runs = sums.reshape(*sums.shape[:-1], *self.shape), self.shape[0] // 2
        return Counts(*np.split(sums.astype(float), [1, 1 + runs], axis=-2))


def _counts(labels: np.ndarray, predicted: np.ndarray) -> Counts:
    tallies = Tallies.of(labels, predicted)
    return tallies.counts(np.bincount(tallies.places, minlength=prod(tallies.shape)))
