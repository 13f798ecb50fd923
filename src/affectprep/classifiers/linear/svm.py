"""A linear SVM with the squared hinge loss, each class against the rest.

It minimises what liblinear does, by dual coordinate descent (Hsieh and others, 2008). Each lane of
a vector is one class at one strength, so a single pass over the rows serves many such problems.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.sparse import csr_matrix

from affectprep.compiled import kernel
from affectprep.simd import LANES, aligned_zeros, load, spread, store

f32, u64 = np.float32, np.uint64
MOST_PASSES = 1000


def solve(
    values: csr_matrix,
    signs: np.ndarray,
    costs: np.ndarray,
    strengths: Sequence[float],
    tolerance: float,
) -> Iterator[np.ndarray]:
    """For each strength, the weights per feature and class. Their last row is the bias.

    `signs` is 1 or -1 per row and class, and `costs` weighs each row's loss. It stops once no
    gradient in a pass is above the tolerance; liblinear's own default for that is 0.1.
    """
    classes = signs.shape[1]
    together = max(1, LANES // classes)
    for start in range(0, len(strengths), together):
        some = strengths[start : start + together]
        targets, ridge = np.tile(signs, len(some)), np.repeat(some, classes) / (2 * costs[:, None])
        blocks = [
            _solve_lanes(
                values, targets[:, lane : lane + LANES], ridge[:, lane : lane + LANES], tolerance
            )
            for lane in range(0, targets.shape[1], LANES)
        ]
        yield from np.hsplit(np.hstack(blocks) if len(blocks) > 1 else blocks[0], len(some))


def _solve_lanes(
    values: csr_matrix, signs: np.ndarray, ridge: np.ndarray, tolerance: float
) -> np.ndarray:
    rows, used = signs.shape
    targets, ridges, duals = aligned_zeros((3, rows, LANES))
    targets[:, :used], ridges[:, :used] = signs, ridge
    weights = aligned_zeros((values.shape[1] + 1, LANES))
    # A lane stops by itself, so its result does not depend on how many a vector has.
    running = (np.arange(LANES) < used).astype(f32)[None]
    rng, matrix = np.random.default_rng(0), (values.data, values.indices, values.indptr)
    for _ in range(MOST_PASSES):
        largest = _pass(*matrix, rng.permutation(rows), targets, ridges, running, duals, weights)
        running *= largest > tolerance
        if not running.any():
            break
    return weights[:, :used]


@kernel
def _pass(
    data: np.ndarray,
    columns: np.ndarray,
    starts: np.ndarray,
    order: np.ndarray,
    targets: np.ndarray,
    ridges: np.ndarray,
    running: np.ndarray,
    duals: np.ndarray,
    weights: np.ndarray,
) -> np.ndarray:
    """Solve for each row's dual variable in turn. Returns the largest projected gradient."""
    bias, largest = len(weights) - 1, spread(0)
    for row in order:
        start, end = u64(starts[row]), u64(starts[row + 1])
        score, square = load(weights, bias, 0), f32(1)
        for i in range(start, end):
            score += load(weights, columns[i], 0) * data[i]
            square += data[i] * data[i]
        target, ridge, dual = load(targets, row, 0), load(ridges, row, 0), load(duals, row, 0)
        gradient = target * score - 1 + ridge * dual
        change = max(gradient / (ridge + square) * -1, dual * -1) * load(running, 0, 0)
        largest = max(largest, abs(change) * (ridge + square))
        store(duals, row, 0, dual + change)
        step = change * target
        store(weights, bias, 0, load(weights, bias, 0) + step)
        for i in range(start, end):
            store(weights, columns[i], 0, load(weights, columns[i], 0) + step * data[i])
    found = np.empty_like(running)
    store(found, 0, 0, largest)
    return found
