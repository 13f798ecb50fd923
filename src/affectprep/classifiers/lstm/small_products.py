"""Many small matrices times one and the same, as the steps of an LSTM need.

BLAS copies the right-hand matrix into its own layout on every call, which for a few dozen rows
takes a third of the time. Here it is laid out once for each batch.
"""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from affectprep.compiled import kernel

ROWS, COLUMNS = 6, 16  # of a tile, which then fills the registers of AVX2 and fits those of NEON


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
    """`left` must be contiguous. What `out` has beyond the product's own shape is junk."""
    (rows, depth), width = left.shape, out.shape[1]
    for strip in range(len(strips)):
        for row in range(0, rows, ROWS):
            sources = (
                left.ctypes.data + 4 * row * depth,
                strips.ctypes.data + 4 * strip * depth * COLUMNS,
            )
            target = out.ctypes.data + 4 * (row * width + strip * COLUMNS)
            _tile(sources[0], sources[1], target, rows - 1 - row, depth, width)


@intrinsic
def _tile(context: Any, left: Any, strip: Any, out: Any, last: Any, depth: Any, width: Any) -> Any:
    """One tile of the product, from three addresses. No row past `last` is read."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        left, strip, out = (builder.inttoptr(a, ir.FloatType().as_pointer()) for a in arguments[:3])
        last, depth, width = arguments[3:]
        vector, index = ir.VectorType(ir.FloatType(), COLUMNS), last.type
        first_lane = ir.Constant(ir.VectorType(ir.IntType(32), COLUMNS), None)

        def vector_at(start: Any, offset: Any) -> Any:
            return builder.bitcast(builder.gep(start, [offset]), vector.as_pointer())

        rows = [
            builder.select(builder.icmp_signed("<", index(i), last), index(i), last)
            for i in range(ROWS)
        ]
        starts = [builder.gep(left, [builder.mul(row, depth)]) for row in rows]
        sums = [cgutils.alloca_once_value(builder, vector(None)) for _ in rows]
        with cgutils.for_range(builder, depth) as loop:
            right = builder.load(vector_at(strip, builder.mul(loop.index, index(COLUMNS))), align=4)
            for start, total in zip(starts, sums, strict=True):
                number = builder.load(builder.gep(start, [loop.index]))
                spread = builder.insert_element(vector(None), number, index(0))
                spread = builder.shuffle_vector(spread, spread, first_lane)
                product = builder.fmul(spread, right, flags=["contract"])
                builder.store(builder.fadd(builder.load(total), product, flags=["contract"]), total)
        for i, total in enumerate(sums):
            builder.store(
                builder.load(total), vector_at(out, builder.mul(index(i), width)), align=4
            )
        return context.get_dummy_value()

    return numba.void(*[numba.intp] * 6), generate
