"""A linear SVM with the squared hinge loss, each class against the rest.

It minimises what liblinear does, by dual coordinate descent (Hsieh and others, 2008). Each lane of
a vector is a problem of its own, such as one class at one strength in one fold. So a single pass
over the rows serves many problems.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from affectprep.compiled import inlined, kernel
from affectprep.simd import LANES, add_to, aligned_zeros, load, spread, store, total

f32, u64 = np.float32, np.uint64
MOST_PASSES = 1000
PARTS = 3  # at most. Fewer are padded, so that the kernels are compiled only once.


class Part(NamedTuple):
    """Some of the features. In a lane, a value counts times its row's scale and its gain's root.

    So folds can each have their own TF-IDF, and still share one matrix.
    """

    data: np.ndarray
    columns: np.ndarray
    starts: np.ndarray
    gains: np.ndarray  # per feature and lane, or one row for all features
    scales: np.ndarray  # per row and lane
    weights: np.ndarray  # per feature and lane, before the gains

    @classmethod
    def of(cls, values: csr_matrix, gains: np.ndarray | None = None) -> Part:
        rows, features = values.shape
        matrix = values.data, values.indices.astype(np.int32, copy=False), values.indptr.astype(int)
        made = cls(
            *matrix,
            *(
                aligned_zeros((n, LANES))
                for n in (1 if gains is None else features, rows, features)
            ),
        )
        made.gains[:], made.scales[:] = 1 if gains is None else gains, 1
        return made


class Problems(NamedTuple):
    """Per row and lane."""

    targets: np.ndarray  # 1 or -1, and 0 for a row that is only to be scored
    ridges: np.ndarray
    duals: np.ndarray  # where to start from, and where it ends
    scores: np.ndarray  # as of a lane's last pass
    squares: np.ndarray  # of the rows' lengths

    @classmethod
    def of(cls, targets: np.ndarray, ridges: np.ndarray) -> Problems:
        used = targets.shape[1]
        made = cls(*aligned_zeros((5, len(targets), LANES)))
        made.targets[:, :used], made.ridges[:, :used] = targets, ridges
        return made


def signs_of(labels: np.ndarray, classes: int) -> np.ndarray:
    """Per row and problem. Two classes are one problem."""
    return np.where(
        labels[:, None] == (np.arange(classes) if classes > 2 else [1]), f32(1), f32(-1)
    )


def solve(
    values: Sequence[csr_matrix],
    signs: np.ndarray,
    costs: np.ndarray,
    strengths: Sequence[float],
    tolerance: float,
) -> Iterator[np.ndarray]:
    """For each strength, the weights per feature and class. Their last row is the bias.

    The matrices stand side by side, and `costs` weighs each row's loss.
    """

    def solved(targets: np.ndarray, ridges: np.ndarray) -> np.ndarray:
        parts, used = [Part.of(matrix) for matrix in values], targets.shape[1]
        bias = descend(parts, Problems.of(targets, ridges), tolerance)
        return np.vstack([*(part.weights[:, :used] for part in parts), bias[:, :used]])

    together = max(1, LANES // signs.shape[1])
    for start in range(0, len(strengths), together):
        some = strengths[start : start + together]
        targets = np.tile(signs, len(some))
        ridges = np.repeat(some, signs.shape[1]) / (2 * costs[:, None])
        blocks = [
            solved(targets[:, lane : lane + LANES], ridges[:, lane : lane + LANES])
            for lane in range(0, targets.shape[1], LANES)
        ]
        yield from np.hsplit(np.hstack(blocks) if len(blocks) > 1 else blocks[0], len(some))


def descend(parts: Sequence[Part], problems: Problems, tolerance: float) -> np.ndarray:
    """Fills in the parts' weights, and returns the bias.

    It stops once no gradient in a pass is above the tolerance; liblinear's default for that is 0.1.
    """
    rows, bias = len(problems.targets), aligned_zeros((1, LANES))
    padded = (*parts, *[Part.of(csr_matrix((rows, 0), dtype=f32))] * (PARTS - len(parts)))
    _start(padded, problems, bias)
    # A lane stops by itself, so its result does not depend on how many a vector has.
    running, rng = np.ones((1, LANES), f32), np.random.default_rng(0)
    for _ in range(MOST_PASSES):
        running *= _pass(padded, problems, bias, rng.permutation(rows), running) > tolerance
        if not running.any():
            break
    return bias


@kernel
def _start(parts: tuple[Part, ...], problems: Problems, bias: np.ndarray) -> None:
    """The rows' lengths, and the weights that the duals stand for."""
    for row in range(len(problems.targets)):
        store(problems.squares, row, 0, _square(parts, row))
        if problems.duals[row].any():
            _add(parts, bias, row, load(problems.duals, row, 0) * load(problems.targets, row, 0))


@kernel
def _pass(
    parts: tuple[Part, ...],
    problems: Problems,
    bias: np.ndarray,
    order: np.ndarray,
    running: np.ndarray,
) -> np.ndarray:
    """Solve for each row's dual variable in turn. Returns the largest projected gradient."""
    targets, ridges, duals, scores, squares = problems
    largest, is_running = spread(0), load(running, 0, 0)
    for row in order:
        score = _score(parts, bias, row)
        store(scores, row, 0, score * is_running + load(scores, row, 0) * (1 - is_running))
        target, ridge, dual = load(targets, row, 0), load(ridges, row, 0), load(duals, row, 0)
        gradient, curve = target * score - 1 + ridge * dual, ridge + load(squares, row, 0)
        change = max(gradient / curve * -1, dual * -1) * is_running * abs(target)
        largest = max(largest, abs(change) * curve)
        if total(abs(change)) > 0:
            store(duals, row, 0, dual + change)
            _add(parts, bias, row, change * target)
    found = np.empty_like(running)
    store(found, 0, 0, largest)
    return found


@inlined
def _score(parts: tuple[Part, ...], bias: np.ndarray, row: int) -> Any:
    score = load(bias, 0, 0)
    for data, columns, starts, gains, scales, weights in parts:
        sums, last = spread(0), len(gains) - 1
        for i in range(u64(starts[row]), u64(starts[row + 1])):
            sums += load(weights, columns[i], 0) * load(gains, min(columns[i], last), 0) * data[i]
        score += sums * load(scales, row, 0)
    return score


@inlined
def _add(parts: tuple[Part, ...], bias: np.ndarray, row: int, step: Any) -> None:
    add_to(bias, 0, 0, step)
    for data, columns, starts, _, scales, weights in parts:
        scaled = step * load(scales, row, 0)
        for i in range(u64(starts[row]), u64(starts[row + 1])):
            add_to(weights, columns[i], 0, scaled * data[i])


@inlined
def _square(parts: tuple[Part, ...], row: int) -> Any:
    square = spread(1)  # the bias's feature
    for part in parts:
        scale = load(part.scales, row, 0)
        square += unscaled_square(part, row) * scale * scale
    return square


@inlined
def unscaled_square(part: Part, row: int) -> Any:
    sums, last = spread(0), len(part.gains) - 1
    for i in range(u64(part.starts[row]), u64(part.starts[row + 1])):
        sums += load(part.gains, min(part.columns[i], last), 0) * (part.data[i] * part.data[i])
    return sums
