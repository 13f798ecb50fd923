"""From the jobs' own estimates to seconds on this machine."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache

import numpy as np
from threadpoolctl import threadpool_limits

from affectprep.errors import UserError
from affectprep.store.entry import Entry

LOOKED_AT = 40  # finished jobs of each kind
# The two probes' seconds on the processor that the estimates are for.
REFERENCE = 0.014, 0.0078


class Calibration:
    """By the finished jobs of each kind or, where there are none, by the processor's speed."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        self._seen: dict[str, list[tuple[float, float]]] = defaultdict(list)
        self._factors: dict[str, float] = {}
        by_kind: dict[str, list[Entry]] = defaultdict(list)
        for entry in entries:
            if entry.path.exists():
                by_kind[entry.kind].append(entry)
        for kind, finished in by_kind.items():
            for entry in finished[:: 1 + len(finished) // LOOKED_AT]:
                with suppress(UserError, KeyError):  # its own job will say what is wrong with it
                    took = "processor_seconds" if entry.device == "cpu" else "seconds"
                    if not (record := entry.record()).get("resumed"):  # its time is a part's
                        self.observe(kind, entry.cost().work, record[took])

    def observe(self, kind: str, estimated: float, took: float) -> None:
        if estimated:
            self._seen[kind].append((took / estimated, estimated))
            self._factors.pop(kind, None)

    def factor(self, kind: str) -> float:
        """A weighted median, since the first job of a kind also compiles its kernels."""
        if kind not in self._factors:
            seen = self._seen[kind]
            unseen = 1.0 if kind.endswith(("gpu", "tpu")) else slowness()
            # That guess counts as one job. So one job can lower the estimate, and two can raise it.
            guess = unseen, 1.001 * float(np.mean([weight for _, weight in seen] or 1))
            ratios, weights = np.array(sorted([*seen, guess])).T
            middle = np.searchsorted(np.cumsum(weights), 0.499 * weights.sum())
            self._factors[kind] = float(ratios[middle])
        return self._factors[kind]


@cache
def slowness() -> float:
    """Of this processor beside the reference, at Python and at arithmetic."""
    matrix = np.ones((256, 256), np.float32)
    with threadpool_limits(1):
        found = (
            _seconds(lambda: {str(n): n for n in range(100_000)}),
            _seconds(lambda: [(matrix @ matrix).sum() for _ in range(30)]),
        )
    return float(np.prod(np.divide(found, REFERENCE)) ** 0.5)


def _seconds(work: Callable[[], object]) -> float:
    def once() -> float:
        start = time.thread_time()
        work()
        return time.thread_time() - start

    return min(once() for _ in range(4))
