"""Scores on resamples of the test rows."""

from math import prod

import numpy as np
from scipy.sparse import csr_array

from affectprep.compiled import kernel
from affectprep.evaluation.scores import METRICS, Tallies

RESAMPLES = 2000
AT_ONCE = 100
FEW_CLASSES = 20  # up to which a dense product is the faster
u64 = np.uint64


def resampled(
    labels: np.ndarray,
    predicted: np.ndarray,
    groups: np.ndarray,
    seed: int,
    resamples: int = RESAMPLES,
) -> dict[str, np.ndarray]:
    """The score of each of some runs, per resample and run. A group's rows are drawn together.

    The resamples follow from the seed and the groups alone, so any two runs on one test set are
    scored on the same ones.
    """
    tallies = Tallies.of(labels, predicted)
    units = np.unique(groups, return_inverse=True)[1]
    shape = int(units.max()) + 1, prod(tallies.shape)
    ones = np.ones(len(tallies.rows), np.float32)  # exact up to 16 M rows
    each_unit = csr_array((ones, (units[tallies.rows], tallies.places)), shape)
    if tallies.shape[1] <= FEW_CLASSES:
        each_unit = each_unit.toarray()
    parts = []
    for first in range(0, resamples, AT_ONCE):
        drawn = weights(seed, first, min(AT_ONCE, resamples - first), shape[0])
        parts.append(tallies.counts(drawn @ each_unit).overall())
    return {metric: np.concatenate([part[metric] for part in parts]) for metric in METRICS}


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
