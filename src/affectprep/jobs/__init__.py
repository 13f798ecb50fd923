"""What each job of the workflow does. A stage's module is imported only by its own jobs."""

import gc
import logging
import os
import platform
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from affectprep import __version__
from affectprep.errors import UserError
from affectprep.files import content_digest, state, visible_files, whole_folder
from affectprep.study import editions
from affectprep.study.stages import STAGES
from affectprep.study.store import Entry, ancestry
from affectprep.text.blocks import VOCABULARY
from affectprep.text.raw import LENGTHS, raw_blocks

LIBRARIES = ("numpy", "numba", "gensim", "sklearn", "keras", "keras_hub", "tensorflow", "jax")


def build(entry: Entry, threads: int = 1) -> None:
    """The entry appears whole, or not at all."""
    start = time.perf_counter()
    gc.set_threshold(200_000)  # jobs make millions of small objects, and hardly a cycle
    _verify_inputs(entry)
    if backend := getattr(entry.job.get("model"), "backend", None):
        os.environ["KERAS_BACKEND"] = "jax" if backend == "jax" else "tensorflow"
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")
    module, function = STAGES[entry.stage].job.split(".")
    before = _states(entry)
    for path, planned in entry.files.items():
        if content_digest(path) != planned:
            raise UserError(f"{path} changed while the study ran. Run it again.")
    with whole_folder(entry.path) as folder:
        facts = getattr(import_module(f"{__name__}.{module}"), function)(entry, folder, threads)
        for path, after in _states(entry).items():
            if after != before[path]:
                raise UserError(f"{path} changed while the study ran. Run it again.")
        made = {
            "threads": threads,
            "seconds": round(time.perf_counter() - start, 2),
            "versions": _versions(),
        }
        entry.seal(folder, (facts or {}) | made)


def fetch_unknown(goals: list[Entry]) -> bool:
    """Fetch the sources whose content is not known yet. If there are any, plan again."""
    unknown = [e for e in ancestry(goals) if e.settings.get("edition") == editions.UNKNOWN]
    for entry in unknown:
        from affectprep.jobs.texts import fetch_edition

        with suppress(UserError):  # its job will say why, and the rest of the study can go on
            fetch_edition(entry)
    return bool(unknown)


@contextmanager
def logged(log: str) -> Iterator[None]:
    """Progress goes to the job's log. A user's mistake is also shown, as one message."""
    handler = logging.FileHandler(log, "w", "utf-8")
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    logger = logging.getLogger("affectprep")
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    logging.raiseExceptions = False  # on a full disk, the log's own failures would bury the message
    try:
        yield
    except (UserError, OSError) as error:
        print(f"\naffectprep: {error}\n", file=sys.stderr)
        logger.error("%s", error)
        sys.exit(1)
    except Exception:
        logger.exception("The job failed.")
        raise


def _states(entry: Entry) -> dict[Path, list[Any]]:
    """Of the user's files. Unlike a digest, these also show an edit that was undone."""
    return {path: list(map(state, visible_files(path))) for path in entry.files}


def _verify_inputs(entry: Entry) -> None:
    """Checksums only of what the job reads, so that no shard's job reads the whole corpus."""
    if entry.stage == "annotated":
        entry.inputs["lexicons"][0].verify()
        _verify_own_blocks(entry)
        return
    for earlier in entry.upstream:
        if entry.stage == "texts" and entry.shard > 0:
            earlier.verify(only=set())  # the first shard's job checks the source for all
        elif entry.stage == "audits" or (
            entry.stage == "cooccurrences" and earlier.shard != entry.shard
        ):
            earlier.verify({VOCABULARY, "audit.json"})
        else:
            earlier.verify()


def _verify_own_blocks(entry: Entry) -> None:
    texts = entry.inputs["text"]
    if len({text.record().get("fetched") for text in texts}) > 1:
        raise UserError(
            f"{entry.name} was fetched again while its shards were being read. Delete the folders"
            f" {texts[0].path.with_suffix('.*')} and run again."
        )
    blocks = raw_blocks(entry.shards_of("text"))[entry.shard :: entry.shards]
    used = [path for block in blocks for path, _, _ in block.lines]
    for text in texts:
        text.verify({LENGTHS, *(path.name for path in used if path.parent == text.path)})


def _versions() -> dict[str, Any]:
    used = {name: sys.modules[name].__version__ for name in LIBRARIES if sys.modules.get(name)}
    return {"affectprep": __version__, "python": platform.python_version()} | used
