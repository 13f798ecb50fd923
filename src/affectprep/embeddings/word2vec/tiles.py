"""Four hidden vectors against a list of output rows, which is the work of both models.

Four rows of running sums fit in registers, so each vector that is loaded serves four products.
"""

from typing import Any, NamedTuple

import numpy as np

from affectprep.compiled import inlined, sigmoid
from affectprep.embeddings.word2vec.parts import Parts
from affectprep.simd import LANES, LINE, add_to, load, prefetch, spread, store, store_totals

u64 = np.uint64  # an unsigned index needs no test for being negative
type Four = tuple[Any, Any, Any, Any]  # vectors, or numbers
ROWS_AT_ONCE = 4 if LANES == 16 else 2  # each has four sums, and AVX2 has only sixteen registers


class Model(NamedTuple):
    """A word has one output row. Its vector is the mean of some input rows, its parts."""

    inputs: np.ndarray
    outputs: np.ndarray


class Lesson(NamedTuple):
    """How one piece of the corpus is learnt."""

    window: int
    negatives: int  # for each true word, on average
    noise: np.ndarray  # words, to be taken from the start on
    shared: int  # how many of them four tokens share
    rate: float  # at the first token
    decay: float  # of the rate, for each token
    certain: float  # a logit beyond this takes no step
    hot: int = 0  # the first so many words have copies of their output rows for this thread
    first_copy: int = 0  # the row at which those start


@inlined
def use_own_copies(targets: np.ndarray, lesson: Lesson) -> None:
    if lesson.hot:
        for k in range(len(targets)):
            targets[k] += (targets[k] < lesson.hot) * lesson.first_copy


@inlined
def score(hidden: np.ndarray, outputs: np.ndarray, targets: np.ndarray, logits: np.ndarray) -> None:
    """`logits[:4, : len(targets)] = hidden[:4] @ outputs[targets].T`, for targets in fours."""
    for k in range(0, len(targets), 4):
        rows = targets[u64(k)], targets[u64(k + 1)], targets[u64(k + 2)], targets[u64(k + 3)]
        for i in range(0, 4, ROWS_AT_ONCE):
            a = b = c = d = _zeros()
            for column in range(0, outputs.shape[1], LANES):
                vectors = _load_four(outputs, rows, column)
                a = _add_scaled(a, vectors, load(hidden, i, column))
                b = _add_scaled(b, vectors, load(hidden, i + 1, column))
                if ROWS_AT_ONCE == 4:
                    c = _add_scaled(c, vectors, load(hidden, 2, column))
                    d = _add_scaled(d, vectors, load(hidden, 3, column))
            store_totals(logits, i, k, a)
            store_totals(logits, i + 1, k, b)
            if ROWS_AT_ONCE == 4:
                store_totals(logits, 2, k, c)
                store_totals(logits, 3, k, d)


@inlined
def gradient(logits: Any, as_true: Any, as_noise: Any, certain: float) -> Any:
    """Of the log-likelihood, for targets that count so many times as true and as noise."""
    return (as_true - (as_true + as_noise) * sigmoid(logits)) * (abs(logits) < certain)


@inlined
def learn(
    hidden: np.ndarray,
    outputs: np.ndarray,
    targets: np.ndarray,
    steps: np.ndarray,
    coming: np.ndarray,
) -> None:
    """`outputs[targets] += steps.T @ hidden`, and `hidden` becomes `steps @ outputs[targets]`.

    Each row is loaded after the last was stored, so a word may be a target more than once.
    The `coming` rows are fetched meanwhile, a little at a time: a burst would stall the core.
    """
    for column in range(0, outputs.shape[1], LANES):
        vectors, changes = _load_four(hidden, (0, 1, 2, 3), column), _zeros()
        for k in range(len(targets)):
            factors = steps[0, k], steps[1, k], steps[2, k], steps[3, k]
            target = load(outputs, targets[k], column)
            changes = _add_scaled(changes, factors, target)
            target += factors[0] * vectors[0]
            target += factors[1] * vectors[1]
            target += factors[2] * vectors[2]
            target += factors[3] * vectors[3]
            store(outputs, targets[k], column, target)
        for k in range(len(coming)):
            prefetch(outputs, coming[k], column)
        store(hidden, 0, column, changes[0])
        store(hidden, 1, column, changes[1])
        store(hidden, 2, column, changes[2])
        store(hidden, 3, column, changes[3])


@inlined
def add_to_parts(
    inputs: np.ndarray, parts: Parts, first: int, end: int, changes: np.ndarray
) -> None:
    """`changes` has a row for each token from `first` up to `end`.

    As in gensim and the originals, each part gets the whole of the mean's change.
    """
    for k in range(parts.offsets[u64(first)], parts.offsets[u64(end)]):
        row, token = parts.rows[k], parts.tokens[k] - first
        for column in range(0, inputs.shape[1], LANES):
            add_to(inputs, row, column, load(changes, token, column))


@inlined
def fetch_four(matrix: np.ndarray, rows: np.ndarray, start: int) -> None:
    """Ask for `matrix[rows[start : start + 4]]` ahead of its use, if there are so many rows."""
    if start + 4 <= len(rows):
        a, b, c, d = (
            rows[u64(start)],
            rows[u64(start + 1)],
            rows[u64(start + 2)],
            rows[u64(start + 3)],
        )
        for column in range(0, matrix.shape[1], LINE):
            prefetch(matrix, a, column)
            prefetch(matrix, b, column)
            prefetch(matrix, c, column)
            prefetch(matrix, d, column)


@inlined
def _zeros() -> Four:
    return spread(0), spread(0), spread(0), spread(0)


@inlined
def _load_four(matrix: np.ndarray, rows: Four, column: int) -> Four:
    return (
        load(matrix, rows[0], column),
        load(matrix, rows[1], column),
        load(matrix, rows[2], column),
        load(matrix, rows[3], column),
    )


@inlined
def _add_scaled(sums: Four, factors: Four, vector: Any) -> Four:
    return (
        sums[0] + factors[0] * vector,
        sums[1] + factors[1] * vector,
        sums[2] + factors[2] * vector,
        sums[3] + factors[3] * vector,
    )
