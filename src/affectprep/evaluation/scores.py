"""Scores in percent."""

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
    found = count(tallies(labels, predicted).sum(axis=0)).overall()
    return {metric: float(values.mean()) for metric, values in found.items()}


def class_scores(labels: np.ndarray, predicted: np.ndarray) -> list[dict[str, float]]:
    counts = count(tallies(labels, predicted).sum(axis=0))
    means = {name: values.mean(axis=0) for name, values in counts.by_class().items()}
    return [
        {name: float(values[i]) for name, values in means.items()} | {"rows": int(rows)}
        for i, rows in enumerate(counts.actual[0])
    ]


def tallies(labels: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """Per row, tally and class: its label, what each run said, and what each said rightly."""
    classes = np.arange(max(labels.max(), predicted.max()) + 1)
    actual = labels[:, None, None] == classes
    said = np.atleast_2d(predicted).T[:, :, None] == classes
    return np.concatenate([actual, said, said & actual], axis=1)


def count(sums: np.ndarray) -> Counts:
    """From the sums of `tallies` over some rows."""
    runs = sums.shape[-2] // 2
    return Counts(*np.split(sums.astype(float), [1, 1 + runs], axis=-2))
