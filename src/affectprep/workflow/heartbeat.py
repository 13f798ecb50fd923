"""What a run is doing, for `affectprep status` in another terminal."""

import json
import os
import socket
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from affectprep.files import write_text

FOLDER = Path(".snakemake/affectprep")
DEAD_AFTER = 60  # seconds of silence


def beat(**state: Any) -> None:
    with suppress(OSError):
        write_text(_own_file(), json.dumps(state | {"time": time.time()}))


def stop() -> None:
    _own_file().unlink(missing_ok=True)


def living(study: str) -> list[dict[str, Any]]:
    found = []
    for file in FOLDER.glob("*.json"):
        with suppress(OSError):  # its run has just ended
            found.append(json.loads(file.read_bytes()))
    return [
        run for run in found if run["study"] == study and time.time() - run["time"] < DEAD_AFTER
    ]


def _own_file() -> Path:
    return FOLDER / f"{socket.gethostname()}-{os.getpid()}.json"
