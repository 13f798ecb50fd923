"""How the numerical loops are compiled."""

import numba

# Sums may be reordered and fused, so that they vectorise. NaN keeps its meaning.
_FAST = {"reassoc", "contract", "arcp", "nsz", "afn"}

kernel = numba.njit(cache=True, nogil=True, fastmath=_FAST, error_model="numpy")
inlined = numba.njit(inline="always", fastmath=_FAST, error_model="numpy")
