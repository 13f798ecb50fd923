"""Group sequences of like length, in few enough shapes that compiling them stays cheap."""

from collections.abc import Iterator
from math import ceil, log2

import numpy as np


def padded_length(longest: int, device: str) -> int:
    """Each new length is compiled anew. On an accelerator, that costs far more than padding."""
    if device == "cpu":
        return ceil(longest / 8) * 8
    return 2 ** ceil(log2(max(longest, 64)))


def in_batches(
    offsets: np.ndarray, tokens: int, longest: int | None = None
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each batch's places among all tokens, padded with zeros on the right, and which are real."""
    sizes = np.diff(offsets)
    # 16, 24, 32, 48, 64, 96, ...
    powers = 2 ** np.ceil(np.log2(np.maximum(sizes, 16))).astype(int)
    widths = np.where((sizes <= powers * 3 // 4) & (powers > 16), powers * 3 // 4, powers)
    widths = np.minimum(widths, longest or widths)
    for width in np.unique(widths).tolist():
        members, rows = np.flatnonzero(widths == width), max(1, tokens // width)
        for start in range(0, len(members), rows):
            chosen = members[start : start + rows]
            filler = 0, min(rows, 2 ** ceil(log2(len(chosen)))) - len(chosen)
            real = np.arange(width) < np.pad(sizes[chosen], filler)[:, None]
            yield (np.pad(offsets[chosen], filler)[:, None] + np.arange(width)) * real, real
