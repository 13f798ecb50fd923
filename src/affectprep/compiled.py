"""How the numerical loops are compiled, and the small functions that they share.

numba's cache watches only a kernel's own file. After an edit here, delete the `*.nbi` files.
"""

import os
import socket
from collections.abc import Callable
from math import prod
from typing import Any

import numba
import numpy as np
from filelock import FileLock
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from affectprep.files import cache_folder

f32 = np.float32
CACHE_LINE = 64  # bytes
# Sums may be reordered and fused, so that they vectorise. NaN keeps its meaning.
_FAST = {"reassoc", "contract", "arcp", "nsz", "afn"}

if "SLURM_JOB_ID" in os.environ:  # a lock need not hold between the nodes of a shared file system
    numba.config.CACHE_DIR = numba.config.CACHE_DIR or str(
        cache_folder() / "numba" / socket.gethostname()
    )


def kernel(function: Callable[..., Any], exact: bool = False) -> Any:
    """Compiled on first use, and cached on disk. `exact` keeps the order of float operations."""
    compiled = numba.njit(
        cache=True, nogil=True, fastmath=not exact and _FAST, error_model="numpy"
    )(function)
    cache, save = compiled._cache, compiled._cache.save_overload

    # numba writes its index and its code apart, so two jobs at once could pair them wrongly.
    def save_alone(*arguments: Any) -> None:
        with FileLock(f"{cache.cache_path}/numba.lock"):
            save(*arguments)

    cache.save_overload = save_alone
    return compiled


def aligned_zeros(shape: tuple[int, ...]) -> np.ndarray:
    """From the start of a cache line. NumPy's start within one, and wide registers straddle two."""
    room = np.zeros(prod(shape) + CACHE_LINE // 4, f32)
    return room[-room.ctypes.data % CACHE_LINE // 4 :][: prod(shape)].reshape(shape)


inlined = numba.njit(inline="always", fastmath=_FAST, error_model="numpy")


@inlined
def tanh(x: np.float32) -> np.float32:
    """A rational fit on [-9, 9] that is exact to float32 and, unlike libm's, vectorises."""
    x = f32(9) if x > f32(9) else f32(-9) if x < f32(-9) else x
    s = x * x
    p = f32(3.48658075e-3) + s * (f32(2.04718127e-5) + s * f32(1.31842012e-8))
    q = f32(2.58419748e-2) + s * (f32(3.27138356e-4) + s * f32(7.70265379e-7))
    return (
        x
        * (f32(0.999999906) + s * (f32(0.133731967) + s * p))
        / (f32(1) + s * (f32(0.467064936) + s * q))
    )


@inlined
def sigmoid(x: np.float32) -> np.float32:
    return f32(0.5) + f32(0.5) * tanh(f32(0.5) * x)


@intrinsic
def prefetch(context: Any, array: Any, index: Any) -> Any:
    """Start loading `array[index]` into the processor's cache, and do not wait for it."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        int32 = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, int32, int32, int32])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, int32(0), int32(2), int32(1)])
        return context.get_dummy_value()

    return numba.void(array, index), generate
