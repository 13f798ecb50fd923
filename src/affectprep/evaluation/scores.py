"""Weighted F1 and accuracy, in percent, on the test rows and on resamples of them."""

import numpy as np

METRICS = {"weighted_f1": "weighted F1", "accuracy": "accuracy"}  # with their names in prose
RESAMPLES = 2000


def scores(labels: np.ndarray, predicted: np.ndarray) -> dict[str, float]:
    found = _weighted(np.ones((1, len(labels))), labels, predicted[None])
    return {metric: float(values[0, 0]) for metric, values in found.items()}


def resampled(
    labels: np.ndarray, predicted: np.ndarray, seed: int, resamples: int = RESAMPLES
) -> dict[str, np.ndarray]:
    """Per replicate (a row of `predicted`) and bootstrap resample.

    The resamples follow from the seed and the number of rows alone, so any two runs on one split
    are scored on the same ones.
    """
    rng, rows = np.random.default_rng(seed), len(labels)
    parts = []
    for start in range(0, resamples, 50):
        draws = (rng.integers(rows, size=rows) for _ in range(min(50, resamples - start)))
        weights = np.array([np.bincount(draw, minlength=rows) for draw in draws], np.float64)
        parts.append(_weighted(weights, labels, predicted))
    return {metric: np.concatenate([part[metric] for part in parts], axis=1) for metric in METRICS}


def _weighted(
    weights: np.ndarray, labels: np.ndarray, predicted: np.ndarray
) -> dict[str, np.ndarray]:
    """Scores where row j counts `weights[i, j]` times."""
    classes = np.arange(max(labels.max(), predicted.max()) + 1)
    actual, said = labels[:, None] == classes, predicted[..., None] == classes
    support, claimed, right = weights @ actual, weights @ said, weights @ (said & actual)
    f1 = 2 * right / np.maximum(support + claimed, 1)
    percent = 100 / len(labels)
    return {
        "weighted_f1": percent * (f1 * support).sum(axis=-1),
        "accuracy": percent * right.sum(axis=-1),
    }
