"""Many small matrices times one and the same, as the steps of an LSTM need.

BLAS copies the right-hand matrix into its own layout on every call, which for a few dozen rows
takes a third of the time. Here it is laid out once for each batch.
"""

from typing import Any

import numpy as np

from affectprep.compiled import inlined, kernel
from affectprep.simd import LANES, load, spread, store

ROWS, COLUMNS = 6, 2 * LANES  # of a tile, whose twelve sums leave AVX2 just enough registers
Pair = tuple[Any, Any]  # of vectors: one row of a tile


@kernel
def panels(matrix: np.ndarray) -> np.ndarray:
    """Its columns in strips, each strip contiguous and the last filled up with zeros."""
    depth, width = matrix.shape
    strips = np.zeros(((width + COLUMNS - 1) // COLUMNS, depth, COLUMNS), np.float32)
    for strip in range(len(strips)):
        for k in range(depth):
            for j in range(min(COLUMNS, width - strip * COLUMNS)):
                strips[strip, k, j] = matrix[k, strip * COLUMNS + j]
    return strips


@kernel
def room_for(rows: int, strips: np.ndarray) -> np.ndarray:
    """For a product, in whole tiles."""
    return np.zeros((rows + ROWS, len(strips) * COLUMNS), np.float32)


@kernel
def multiply(left: np.ndarray, strips: np.ndarray, out: np.ndarray) -> None:
    """What `out` has beyond the product's own shape is junk."""
    for strip in range(len(strips)):
        for row in range(0, len(left), ROWS):
            _tile(left, strips[strip], out, row, strip * COLUMNS)


@inlined
def _tile(left: np.ndarray, strip: np.ndarray, out: np.ndarray, row: int, column: int) -> None:
    last = len(left) - 1  # stands in for the rows past it
    a = b = c = d = e = f = spread(0), spread(0)
    for k in range(len(strip)):
        right = load(strip, k, 0), load(strip, k, LANES)
        a = _add_scaled(a, left[row, k], right)
        b = _add_scaled(b, left[min(row + 1, last), k], right)
        c = _add_scaled(c, left[min(row + 2, last), k], right)
        d = _add_scaled(d, left[min(row + 3, last), k], right)
        e = _add_scaled(e, left[min(row + 4, last), k], right)
        f = _add_scaled(f, left[min(row + 5, last), k], right)
    for i, sums in enumerate((a, b, c, d, e, f)):
        store(out, row + i, column, sums[0])
        store(out, row + i, column + LANES, sums[1])


@inlined
def _add_scaled(sums: Pair, factor: np.float32, vectors: Pair) -> Pair:
    return sums[0] + factor * vectors[0], sums[1] + factor * vectors[1]
