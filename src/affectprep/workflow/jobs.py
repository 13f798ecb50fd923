"""What a job of Snakemake needs around its work, and what its log says afterwards."""

import logging
import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from affectprep.errors import UserError
from affectprep.extras import naming_extras

FAILED = "affectprep: "  # in a log, before the cause of a failure
UNDER_A_BAR = "AFFECTPREP_UNDER_A_BAR"  # in the environment, while the terminal shows one


@contextmanager
def logged(log: str) -> Iterator[None]:
    """Progress goes to the job's log. A warning, or a user's mistake, is also shown."""
    Path(log).write_bytes(b"")
    to_log, to_user = logging.FileHandler(log, "a", "utf-8"), logging.StreamHandler()
    to_log.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    to_user.setLevel(logging.WARNING)
    if is_quiet := UNDER_A_BAR in os.environ:  # so whatever a library prints goes to the log too
        to_user.setStream(os.fdopen(os.dup(2), "w"))
        to_user.setFormatter(logging.Formatter("\r\x1b[K" * os.isatty(2) + "%(message)s"))
        with Path(log).open("ab") as file:
            os.dup2(file.fileno(), 1)
            os.dup2(file.fileno(), 2)
    logger = logging.getLogger("affectprep")
    logger.handlers, logger.level = [to_log, to_user], logging.INFO
    logging.raiseExceptions = False  # on a full disk, the log's own failures would bury the message
    try:
        with naming_extras():
            yield
    except Exception as error:
        is_foreseen = isinstance(error, UserError | OSError)
        cause = str(error) if is_foreseen else f"{type(error).__name__}: {error}"
        trace = "" if is_foreseen else traceback.format_exc()
        if not (note_failure(Path(log), cause, trace) and is_quiet):
            print(f"\n{trace}{FAILED}{cause}\n", file=to_user.stream, flush=True)
        sys.exit(1)


def note_failure(log: Path, cause: str, before: str = "") -> bool:
    """Whether it could be written."""
    with suppress(OSError):
        with log.open("a", encoding="utf-8") as file:
            file.write(f"{before}\n{FAILED}{cause}\n")
        return True
    return False


def failure_in(log: Path) -> str:
    with suppress(OSError):
        _, found, cause = log.read_text("utf-8", "replace").rpartition(f"\n{FAILED}")
        return cause.strip() if found else ""
    return ""
