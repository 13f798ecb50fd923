"""Products of tall or small matrices with narrow ones, as an LSTM needs.

BLAS copies both sides into its own layout on every call. At these shapes that takes up to a third
of its time. Here only the weights are laid out, once for each batch.
"""

from typing import Any

import numpy as np

from affectprep.compiled import inlined, kernel
from affectprep.simd import LANES, add_to, aligned_zeros, load, spread, store

ROWS, COLUMNS = 6, 2 * LANES  # of a tile, whose twelve sums leave AVX2 just enough registers
BLOCK = 48  # rows of a tall matrix that stay in the nearest cache while the tiles go over them
type Pair = tuple[Any, Any]  # of vectors: one row of a tile


@kernel
def panels(matrix: np.ndarray) -> np.ndarray:
    """Its columns in strips, each strip contiguous and the last filled up with zeros."""
    depth, width = matrix.shape
    strips = aligned_zeros(((width + COLUMNS - 1) // COLUMNS, depth, COLUMNS))
    for strip in range(len(strips)):
        for k in range(depth):
            for j in range(min(COLUMNS, width - strip * COLUMNS)):
                strips[strip, k, j] = matrix[k, strip * COLUMNS + j]
    return strips


@kernel
def room_for(rows: int, columns: int) -> np.ndarray:
    """For a product, in whole tiles."""
    return aligned_zeros((rows + ROWS, (columns + COLUMNS - 1) // COLUMNS * COLUMNS))


@kernel
def multiply(left: np.ndarray, strips: np.ndarray, out: np.ndarray) -> None:
    """What `out` has beyond the product's own shape is junk."""
    for first in range(0, len(left), BLOCK):
        for strip in range(len(strips)):
            for row in range(first, min(first + BLOCK, len(left)), ROWS):
                tile = _tile(left, row, strips[strip], 0, 0, left.shape[1])
                for i, sums in enumerate(tile):
                    store(out, row + i, strip * COLUMNS, sums[0])
                    store(out, row + i, strip * COLUMNS + LANES, sums[1])


@kernel
def add_outer_products(left: np.ndarray, right: np.ndarray, out: np.ndarray) -> None:
    """`out += left.T @ right[: len(left)]`, where `right` is as wide as whole tiles."""
    turned = left.T
    for first in range(0, len(left), BLOCK):
        end = min(first + BLOCK, len(left))
        for row in range(0, len(turned), ROWS):
            for column in range(0, right.shape[1], COLUMNS):
                for i, sums in enumerate(_tile(turned, row, right, column, first, end)):
                    add_to(out, row + i, column, sums[0])
                    add_to(out, row + i, column + LANES, sums[1])


@inlined
def _tile(
    left: np.ndarray, row: int, right: np.ndarray, column: int, first: int, end: int
) -> tuple[Pair, ...]:
    """The tile of `left[:, first:end] @ right[first:end]` that starts at this row and column."""
    last = len(left) - 1  # stands in for the rows past it
    a = b = c = d = e = f = spread(0), spread(0)
    for k in range(np.uint64(first), np.uint64(end)):
        pair = load(right, k, column), load(right, k, column + LANES)
        a = _add_scaled(a, left[row, k], pair)
        b = _add_scaled(b, left[min(row + 1, last), k], pair)
        c = _add_scaled(c, left[min(row + 2, last), k], pair)
        d = _add_scaled(d, left[min(row + 3, last), k], pair)
        e = _add_scaled(e, left[min(row + 4, last), k], pair)
        f = _add_scaled(f, left[min(row + 5, last), k], pair)
    return a, b, c, d, e, f


@inlined
def _add_scaled(sums: Pair, factor: np.float32, vectors: Pair) -> Pair:
    return sums[0] + factor * vectors[0], sums[1] + factor * vectors[1]
