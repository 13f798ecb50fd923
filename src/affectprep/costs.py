"""What a job takes: time, memory and disk. Times are those of a Zen 5; see docs/benchmarks.md."""

from dataclasses import dataclass
from math import ceil

START = 0.05  # seconds for a job to start, and for Snakemake to see to it
BLOCK = 4.3  # million words that a text job holds at once
# How much longer than its estimate a job may take: on an older processor, or on a slower device.
SLOWER_NODE, SLOWER_DEVICE = 8, 3


@dataclass(frozen=True)
class Cost:
    seconds: float  # of the processor, over all threads
    memory_mb: float
    disk_mb: float = 0.01
    at_worst: int = 1  # times as long
    device_seconds: float = 0  # on the clock, while all of its accelerators work

    def __add__(self, other: Cost) -> Cost:
        return Cost(
            self.seconds + other.seconds,
            self.memory_mb + other.memory_mb,
            self.disk_mb + other.disk_mb,
            self.at_worst,
            self.device_seconds + other.device_seconds,
        )

    @property
    def work(self) -> float:
        return self.seconds + self.device_seconds

    def minutes(self, threads: int, attempt: int) -> int:
        """To ask a scheduler for: with room for a slower node, and doubled on each retry."""
        seconds = SLOWER_NODE * self.seconds / threads + SLOWER_DEVICE * self.device_seconds
        return ceil((10 + self.at_worst * seconds / 60) * 2 ** (attempt - 1))

    def megabytes(self, attempt: int) -> int:
        return ceil(self.memory_mb * 1.5 ** (attempt - 1))


def types(words: float) -> float:
    """Distinct words, by Heaps' law."""
    return 10 * words**0.58


def block_mb(words: float) -> float:
    """The memory of a job that goes through a text a block at a time, and keeps its types."""
    return 110 * min(words / 1e6, BLOCK) + 200e-6 * types(words)


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:,.1f} h"
