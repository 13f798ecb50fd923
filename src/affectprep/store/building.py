"""Build entries, in a job of Snakemake or in this process."""

import gc
import os
import platform
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from affectprep import __version__
from affectprep.errors import UserError
from affectprep.files import content_digest, state, visible_files, whole_folder
from affectprep.store import editions
from affectprep.store.downloads import Download
from affectprep.store.entry import Entry, ancestry

LIBRARIES = ("numpy", "numba", "gensim", "sklearn", "keras", "keras_hub", "tensorflow", "jax")


def build(entry: Entry, threads: int = 1) -> None:
    """The entry appears whole, or not at all."""
    start, used = time.perf_counter(), time.process_time()
    gc.set_threshold(200_000)  # jobs make millions of small objects, and hardly a cycle
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")
    entry.verify_inputs()
    before = {path: _state(path) for path in entry.files}
    for path, planned in entry.files.items():
        _check_unchanged(path, planned, content_digest(path))
    with whole_folder(entry.path) as folder:
        facts = entry.build(folder, threads) or {}
        for path, earlier in before.items():
            _check_unchanged(path, earlier, _state(path))
        facts |= {
            "threads": threads,
            "seconds": round(time.perf_counter() - start, 2),
            "processor_seconds": round(time.process_time() - used, 2),
            "versions": _versions(),
        }
        entry.seal(folder, facts)


def build_all(goals: Iterable[Entry]) -> None:
    for entry in unfinished(goals):
        build(entry, entry.threads)


def unfinished(goals: Iterable[Entry]) -> list[Entry]:
    """What has yet to be built for them, inputs first."""
    return [e for e in ancestry(goals, through_finished=False) if not e.path.exists()]


def downloads(goals: Iterable[Entry]) -> list[Download]:
    return [entry for entry in ancestry(goals) if isinstance(entry, Download)]


def fetch_unknown(goals: Iterable[Entry]) -> bool:
    """Fetch the sources whose content is not known yet. If there are any, plan again."""
    unknown = [entry for entry in downloads(goals) if entry.edition == editions.UNKNOWN]
    for entry in unknown:
        with suppress(UserError):  # its job will say why, and the rest of the study can go on
            entry.fetch()
    return bool(unknown)


def _state(path: Path) -> list[Any]:
    """Unlike a digest, it also shows an edit that was undone."""
    return list(map(state, visible_files(path)))


def _check_unchanged(path: Path, before: object, now: object) -> None:
    if now != before:
        raise UserError(f"{path} changed while the study ran. Run it again.")


def _versions() -> dict[str, Any]:
    used = {name: sys.modules[name].__version__ for name in LIBRARIES if sys.modules.get(name)}
    return {"affectprep": __version__, "python": platform.python_version()} | used
