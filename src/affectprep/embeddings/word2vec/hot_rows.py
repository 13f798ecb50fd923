"""Each thread's own copies of the commonest words' output rows.

Every thread writes those rows all the time, and a cache line that two cores write has to travel
between them. So a thread works on copies for one piece, and then hands in their change.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from queue import SimpleQueue

import numpy as np

MOST = 128
OFTEN = 2000  # occurrences for each thread, so that a mean of the threads' changes is enough


def how_many(frequencies: np.ndarray, threads: int) -> int:
    """Of the words, which come commonest first."""
    if threads == 1:
        return 0
    return int(np.count_nonzero(frequencies[:MOST] >= OFTEN * threads))


class HotRows:
    """The copies are the last `threads * count` rows of `outputs`."""

    def __init__(self, outputs: np.ndarray, count: int, threads: int) -> None:
        self.outputs, self.count, self.threads = outputs, count, threads
        self.free: SimpleQueue[int] = SimpleQueue()
        for thread in range(threads):
            self.free.put(len(outputs) - (thread + 1) * count)

    @contextmanager
    def copies(self) -> Iterator[int]:
        """Gives the row at which they start."""
        start = self.free.get()
        shared, own = self.outputs[: self.count], self.outputs[start : start + self.count]
        own[:] = before = shared.copy()
        try:
            yield start
            # Each thread takes such a row most of the way alone, so their sum would overshoot.
            shared += (own - before) / self.threads
        finally:
            self.free.put(start)
