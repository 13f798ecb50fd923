"""A training's state on disk, from which a later job goes on."""

import logging
import os
import time
from pathlib import Path

import numpy as np

from affectprep.files import read_arrays, write_arrays

log = logging.getLogger(__name__)

FILE = "checkpoint.npz"
# Seconds between two: a quarter of the time so far, within these, and ten times a save at least.
SOONEST, LATEST = 15.0, 900.0


class Checkpoint:
    """Its folder's name holds the digest of the settings and the text."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE
        self._began = time.monotonic()
        self._due = self._began + SOONEST

    @property
    def is_due(self) -> bool:
        return time.monotonic() >= self._due

    def save(self, step: int, arrays: list[np.ndarray]) -> None:
        start = time.monotonic()
        self.path.parent.mkdir(parents=True, exist_ok=True)
        for left_over in self.path.parent.glob("partial-*"):  # by a job that was killed
            left_over.unlink(missing_ok=True)
        partial, owner = (
            self.path.with_name(f"partial-{os.urandom(4).hex()}.npz"),
            self.path.parent.name,
        )
        write_arrays(partial, step=step, owner=owner, **{str(i): a for i, a in enumerate(arrays)})
        partial.replace(self.path)
        now = time.monotonic()
        self._due = now + max(SOONEST, min((now - self._began) / 4, LATEST), 10 * (now - start))

    def restore(self) -> tuple[int, list[np.ndarray]]:
        """The step that was reached and the arrays, or 0 and none."""
        if not self.path.exists():
            return 0, []
        values = read_arrays(self.path)
        if values.pop("owner") != self.path.parent.name:
            log.info("%s is of other settings or other text, and is not resumed", self.path)
            return 0, []
        step = int(values.pop("step"))
        log.info("resumed at step %d", step)
        return step, list(values.values())

    def restore_into(self, arrays: list[np.ndarray]) -> int:
        step, saved = self.restore()
        for array, values in zip(arrays, saved, strict=bool(step)):
            array[...] = values
        return step
