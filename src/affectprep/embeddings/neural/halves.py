"""Rows of a float16 table, as float32. NumPy's own conversion takes four times as long."""

import numpy as np

from affectprep.compiled import kernel

_SINGLES = np.arange(2**16, dtype=np.uint16).view(np.float16).astype(np.float32)  # by their bits


def widened(table: np.ndarray, rows: np.ndarray) -> np.ndarray:
    bits = table.take(rows, axis=0).view(np.uint16)
    return _looked_up(bits.reshape(-1), _SINGLES).reshape(bits.shape)


@kernel
def _looked_up(bits: np.ndarray, singles: np.ndarray) -> np.ndarray:
    found = np.empty(len(bits), np.float32)
    for i in range(len(bits)):
        found[i] = singles[bits[i]]
    return found
