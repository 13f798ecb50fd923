"""What a job takes: time on one slow core, memory and disk. See docs/benchmarks.md."""

from dataclasses import dataclass
from math import ceil

START = 1.0  # seconds for a job to start
BLOCK = 4.3  # million words that a text job holds at once


@dataclass(frozen=True)
class Cost:
    seconds: float
    memory_mb: float
    disk_mb: float = 0.01
    at_worst: int = 1  # times as long

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(
            self.seconds + other.seconds,
            self.memory_mb + other.memory_mb,
            self.disk_mb + other.disk_mb,
            self.at_worst,
        )

    def minutes(self, threads: int, attempt: int) -> int:
        """To ask a scheduler for: with room for a slower node, and doubled on each retry."""
        return ceil((10 + 3 * self.at_worst * self.seconds / 60 / threads) * 2 ** (attempt - 1))

    def megabytes(self, attempt: int) -> int:
        return ceil(self.memory_mb * 1.5 ** (attempt - 1))


def types(words: float) -> float:
    """Distinct words, by Heaps' law."""
    return 10 * words**0.58


def block_mb(words: float) -> float:
    """The memory of a job that goes through a text a block at a time, and keeps its types."""
    return 110 * min(words / 1e6, BLOCK) + 200e-6 * types(words)
