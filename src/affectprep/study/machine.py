"""How much of this machine a run may use. A container often has less than the hardware."""

from contextlib import suppress
from pathlib import Path

import psutil
from joblib import cpu_count


def processors() -> int:
    return int(cpu_count())


def memory_mb() -> float:
    limits = [psutil.virtual_memory().total]
    for file in ("memory.max", "memory/memory.limit_in_bytes"):
        with suppress(OSError, ValueError):
            limits.append(int(Path("/sys/fs/cgroup", file).read_text()))
    return float(min(limits)) / 1e6
