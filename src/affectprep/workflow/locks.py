"""Snakemake's locks, which list the files of each run that is going on in this folder."""

from contextlib import suppress
from pathlib import Path


def is_locked(folder: Path | None = None) -> bool:
    """Whether some run works on files in that folder, or on any."""
    for lock in Path(".snakemake/locks").glob("*"):
        with suppress(FileNotFoundError):  # the run has just ended
            if not folder or f"\n{folder}/" in "\n" + lock.read_text():
                return True
    return False
