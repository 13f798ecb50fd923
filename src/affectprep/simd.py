"""A vector of float32 as wide as the processor's registers, for use inside kernels.

numba vectorises simple loops by itself, but will not keep several running sums in registers.
With this type a kernel says so outright:

    sums = spread(0)
    for column in range(0, matrix.shape[1], LANES):
        sums += load(matrix, a, column) * load(matrix, b, column)
    product = total(sums)

Arithmetic works lane by lane, between two vectors or a vector and a number. `a * b + c` becomes
one multiply-add. A comparison gives 1 in the lanes where it holds, and 0 in the others.
`load`, `store` and `add_to` obey NUMBA_BOUNDSCHECK. This is the only module that speaks to LLVM.
"""

import operator
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.codegen import get_host_cpu_features
from numba.extending import (
    intrinsic,
    lower_builtin,
    models,
    register_jitable,
    register_model,
    type_callable,
)


def _lanes() -> int:
    """Any width gives right results on any processor. The native one is the fastest."""
    features = numba.config.CPU_FEATURES
    if features is None:
        features = get_host_cpu_features()
    if "+avx512" in features:
        return 16
    if "+avx" in features:
        return 8
    return 4  # ARM's NEON, and SSE


LANES = _lanes()
LINE = 16  # floats in a cache line


def padded(columns: int) -> int:
    """Rounded up to whole vectors."""
    return -(-columns // LANES) * LANES


@register_jitable
def aligned_zeros(shape: tuple[int, ...]) -> np.ndarray:
    """From the start of a cache line. NumPy's start within one, and wide registers straddle two."""
    size = 1
    for length in shape:
        size *= length
    room = np.zeros(size + LINE, np.float32)
    first = -(np.intp(room.ctypes.data) // 4) % LINE
    return room[first : first + size].reshape(shape)


# ---- The type ----

_INT = ir.IntType(32)
_FLOATS, _INTS = ir.VectorType(ir.FloatType(), LANES), ir.VectorType(_INT, LANES)
_FUSED = ["contract"]


class Vector(types.Type):
    """numba's name for LANES floats in a register."""


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Vector) -> None:
        super().__init__(manager, kind, _FLOATS)


_VECTOR = Vector("Vector")


def _shuffle(builder: Any, first: Any, second: Any, lanes: list[int]) -> Any:
    """The chosen lanes of two vectors laid end to end."""
    return builder.shuffle_vector(first, second, ir.VectorType(_INT, len(lanes))(lanes))


def _as_vector(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if kind == _VECTOR:
        return value
    number = context.cast(builder, value, kind, types.float32)
    vector = builder.insert_element(_FLOATS(None), number, _INT(0))
    return _shuffle(builder, vector, vector, [0] * LANES)


@intrinsic
def spread(typing: Any, number: Any) -> Any:
    """The number in every lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _as_vector(context, builder, arguments[0], number)

    return _VECTOR(number), generate


@intrinsic
def counting(typing: Any, start: Any) -> Any:
    """`start`, `start + 1` and so on."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        starts = _as_vector(context, builder, arguments[0], start)
        return builder.fadd(starts, _FLOATS([float(lane) for lane in range(LANES)]))

    return _VECTOR(start), generate


# ---- Memory ----


def _is_matrix(kind: Any) -> bool:
    is_array = isinstance(kind, types.Array)
    return is_array and (kind.dtype, kind.ndim, kind.layout) == (types.float32, 2, "C")


def _pointer(context: Any, builder: Any, signature: Any, arguments: Any, floats: int) -> Any:
    """To so many floats from `matrix[row, column]` on, where those are the first arguments."""
    matrix = context.make_array(signature.args[0])(context, builder, arguments[0])
    row, column = arguments[1:3]
    rows, columns = cgutils.unpack_tuple(builder, matrix.shape)
    if context.enable_boundscheck:
        last = builder.add(column, column.type(floats - 1))
        for index, size in (row, rows), (column, columns), (last, columns):
            cgutils.do_boundscheck(context, builder, index, size)
    start = builder.gep(builder.gep(matrix.data, [builder.mul(row, columns)]), [column])
    return builder.bitcast(start, ir.VectorType(ir.FloatType(), floats).as_pointer())


@intrinsic
def load(typing: Any, matrix: Any, row: Any, column: Any) -> Any:
    """`matrix[row, column : column + LANES]`. Indices do not count from the end."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_pointer(context, builder, signature, arguments, LANES), align=4)

    return (_VECTOR(matrix, types.intp, types.intp), generate) if _is_matrix(matrix) else None


@intrinsic
def store(typing: Any, matrix: Any, row: Any, column: Any, vector: Any) -> Any:
    """`matrix[row, column : column + LANES] = vector`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer = _pointer(context, builder, signature, arguments, LANES)
        builder.store(arguments[3], pointer, align=4)

    signature = types.void(matrix, types.intp, types.intp, _VECTOR)
    return (signature, generate) if _is_matrix(matrix) else None


@intrinsic
def add_to(typing: Any, matrix: Any, row: Any, column: Any, vector: Any) -> Any:
    """`matrix[row, column : column + LANES] += vector`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer = _pointer(context, builder, signature, arguments, LANES)
        sums = builder.fadd(builder.load(pointer, align=4), arguments[3], flags=_FUSED)
        builder.store(sums, pointer, align=4)

    signature = types.void(matrix, types.intp, types.intp, _VECTOR)
    return (signature, generate) if _is_matrix(matrix) else None


@intrinsic
def prefetch(typing: Any, matrix: Any, row: Any, column: Any) -> Any:
    """Start loading the cache line of `matrix[row, column]`, and do not wait for it."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer = _pointer(context, builder, signature, arguments, 1)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT, _INT, _INT])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        to_read, nearest_cache, as_data = _INT(0), _INT(3), _INT(1)
        address = builder.bitcast(pointer, cgutils.voidptr_t)
        builder.call(function, [address, to_read, nearest_cache, as_data])

    return (types.void(matrix, types.intp, types.intp), generate) if _is_matrix(matrix) else None


# ---- Sums across the lanes ----


def _add_halves(builder: Any, vector: Any, keep: int) -> Any:
    """Fold the upper half onto the lower until `keep` lanes are left."""
    while (half := vector.type.count // 2) >= keep:
        lower = _shuffle(builder, vector, vector, list(range(half)))
        upper = _shuffle(builder, vector, vector, list(range(half, 2 * half)))
        vector = builder.fadd(lower, upper)
    return vector


def _add_neighbours(builder: Any, first: Any, second: Any) -> Any:
    """In each group of four lanes, `a b c d` and `e f g h` give `a+b c+d e+f g+h`."""
    even = [group + lane for group in range(0, LANES, 4) for lane in (0, 2, LANES, LANES + 2)]
    odd = [lane + 1 for lane in even]
    return builder.fadd(*(_shuffle(builder, first, second, lanes) for lanes in (even, odd)))


@intrinsic
def total(typing: Any, vector: Any) -> Any:
    """The sum of the lanes."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.extract_element(_add_halves(builder, arguments[0], 1), _INT(0))

    return types.float32(_VECTOR), generate


@intrinsic
def store_totals(typing: Any, matrix: Any, row: Any, column: Any, four: Any) -> Any:
    """`matrix[row, column + i] = total(four[i])`, in half the time that they take one by one."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        a, b, c, d = cgutils.unpack_tuple(builder, arguments[3])
        pairs = _add_neighbours(builder, a, b), _add_neighbours(builder, c, d)
        totals = _add_halves(builder, _add_neighbours(builder, *pairs), 4)
        builder.store(totals, _pointer(context, builder, signature, arguments, 4), align=4)

    signature = types.void(matrix, types.intp, types.intp, types.UniTuple(_VECTOR, 4))
    return (signature, generate) if _is_matrix(matrix) else None


# ---- Lane by lane ----


@intrinsic
def rough_inverse_root(typing: Any, vector: Any) -> Any:
    """1 / sqrt within 4%, by halving and negating the exponent in the float's bits."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        halved = builder.ashr(builder.bitcast(arguments[0], _INTS), _INTS([1] * LANES))
        return builder.bitcast(builder.sub(_INTS([0x5F3759DF] * LANES), halved), _FLOATS)

    return _VECTOR(_VECTOR), generate


@type_callable(abs)
def _type_of_abs(typing: Any) -> Any:
    return lambda vector: _VECTOR if vector == _VECTOR else None


@lower_builtin(abs, Vector)
def _abs(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    all_but_the_sign = _INTS([0x7FFFFFFF] * LANES)
    return builder.bitcast(
        builder.and_(builder.bitcast(arguments[0], _INTS), all_but_the_sign), _FLOATS
    )


def _define(function: Any, instruction: Callable[[Any, Any, Any], Any]) -> None:
    """Teach numba a function of two vectors, either of which may be a number instead."""

    def result(first: Any, second: Any) -> Vector | None:
        fits = all(isinstance(kind, Vector | types.Number) for kind in (first, second))
        return _VECTOR if fits and _VECTOR in (first, second) else None

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = _as_vector(context, builder, arguments[0], signature.args[0])
        second = _as_vector(context, builder, arguments[1], signature.args[1])
        return instruction(builder, first, second)

    type_callable(function)(lambda typing: result)
    for kinds in (Vector, Vector), (Vector, types.Number), (types.Number, Vector):
        lower_builtin(function, *kinds)(generate)


def _comparison(sign: str) -> Callable[[Any, Any, Any], Any]:
    return lambda builder, a, b: builder.uitofp(builder.fcmp_ordered(sign, a, b), _FLOATS)


_define(operator.add, lambda builder, a, b: builder.fadd(a, b, flags=_FUSED))
_define(operator.iadd, lambda builder, a, b: builder.fadd(a, b, flags=_FUSED))
_define(operator.sub, lambda builder, a, b: builder.fsub(a, b, flags=_FUSED))
_define(operator.mul, lambda builder, a, b: builder.fmul(a, b, flags=_FUSED))
_define(operator.truediv, lambda builder, a, b: builder.fdiv(a, b, flags=_FUSED))
_define(operator.lt, _comparison("<"))
_define(operator.ge, _comparison(">="))
_define(operator.ne, _comparison("!="))
# As in Python, a NaN comes through if it is the first argument.
_define(min, lambda builder, a, b: builder.select(builder.fcmp_ordered("<", b, a), b, a))
_define(max, lambda builder, a, b: builder.select(builder.fcmp_ordered(">", b, a), b, a))
