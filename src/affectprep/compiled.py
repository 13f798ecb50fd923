"""How the numerical loops are compiled, and the small functions that they share."""

import hashlib
import inspect
import os
import socket
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import numpy as np
from filelock import FileLock
from numba.core.caching import IndexDataCacheFile
from numba.extending import is_jitted

from affectprep import simd
from affectprep.files import cache_folder

f32 = np.float32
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

    # numba watches only the kernel's own file and the processor, so the rest goes into the name.
    stamp = _stamp(function)
    name = f"{cache._impl.filename_base}.{stamp}"
    cache._cache_file = IndexDataCacheFile(cache.cache_path, name, stamp)

    # numba writes its index and its code apart, so two jobs at once could pair them wrongly.
    def save_alone(*arguments: Any) -> None:
        with FileLock(f"{cache.cache_path}/numba.lock"):
            save(*arguments)

    cache.save_overload = save_alone
    return compiled


def _stamp(function: Callable[..., Any]) -> str:
    """A digest of all that a kernel is compiled from, and of how it is compiled."""
    files, waiting = {__file__, simd.__file__}, [function]
    while waiting:  # through each file from which a compiled function is imported by name
        caller = waiting.pop()
        if inspect.getfile(caller) not in files:
            files.add(inspect.getfile(caller))
            waiting += [value.py_func for value in caller.__globals__.values() if is_jitted(value)]
    digest = hashlib.sha256(f"{simd.LANES} {numba.config.BOUNDSCHECK}".encode())
    for file in sorted(files):
        digest.update(Path(file).read_bytes())
    return digest.hexdigest()[:16]


# For a kernel's helpers. They cannot make arrays, and so need not count references to any,
# which would cost two atomic operations for each array in each call.
inlined = numba.njit(forceinline=True, _nrt=False, fastmath=_FAST, error_model="numpy")


@inlined
def tanh(x: Any) -> Any:
    """Of a number or a vector. A rational fit that is exact to float32 and, unlike libm's, fast."""
    x = max(min(x, f32(9)), f32(-9))
    s = x * x
    p = f32(3.48658075e-3) + s * (f32(2.04718127e-5) + s * f32(1.31842012e-8))
    q = f32(2.58419748e-2) + s * (f32(3.27138356e-4) + s * f32(7.70265379e-7))
    return (
        x
        * (f32(0.999999906) + s * (f32(0.133731967) + s * p))
        / (f32(1) + s * (f32(0.467064936) + s * q))
    )


@inlined
def sigmoid(x: Any) -> Any:
    return f32(0.5) + f32(0.5) * tanh(f32(0.5) * x)
