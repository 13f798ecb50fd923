"""Scores on resamples of the test rows."""

import numpy as np

from affectprep.compiled import kernel
from affectprep.evaluation.scores import METRICS, count, tallies

RESAMPLES = 2000
AT_ONCE = 100
u64 = np.uint64


def resampled(
    labels: np.ndarray, predicted: np.ndarray, seed: int, resamples: int = RESAMPLES
) -> dict[str, np.ndarray]:
    """The mean score of some runs on each resample.

    The resamples follow from the seed and the number of rows alone, so any two runs on one test
    set are scored on the same ones.
    """
    each_row = tallies(labels, predicted)
    flat = each_row.reshape(len(labels), -1).astype(np.float32)  # exact up to 16 M rows
    parts = range(0, resamples, AT_ONCE)
    sums = [
        weights(seed, first, min(AT_ONCE, resamples - first), len(labels)) @ flat for first in parts
    ]
    found = count(np.concatenate(sums).reshape(resamples, *each_row.shape[1:])).overall()
    return {metric: found[metric].mean(axis=-1) for metric in METRICS}


@kernel
def weights(seed: int, first: int, resamples: int, rows: int) -> np.ndarray:
    """How often each resample draws each row, by the generator SplitMix64."""
    drawn = np.zeros((resamples, rows), np.float32)
    for resample in range(resamples):
        start = u64(seed) + u64(first + resample) * u64(rows)
        for draw in range(u64(rows)):
            z = (start + draw) * u64(0x9E3779B97F4A7C15)
            z = (z ^ (z >> u64(30))) * u64(0xBF58476D1CE4E5B9)
            z = (z ^ (z >> u64(27))) * u64(0x94D049BB133111EB)
            drawn[resample, (z >> u64(32)) * u64(rows) >> u64(32)] += np.float32(1)
    return drawn
