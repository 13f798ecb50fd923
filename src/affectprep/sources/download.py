"""One file from one address: resumed where it was cut, and as patiently as the server asks."""

import json
import logging
import time
from email.utils import mktime_tz, parsedate_tz
from pathlib import Path
from typing import Any

import requests
from tqdm import tqdm

from affectprep.costs import duration
from affectprep.errors import UserError
from affectprep.files import write_text

log = logging.getLogger(__name__)

TIMEOUT = (15, 120)  # seconds to connect, and between bytes
TRIES, TRIES_TO_CONNECT = 6, 3  # in a row that get no further
PATIENCE = 900  # seconds that it waits in all for one file, where the server limits its rate
FIRST_WAIT = 5  # of those, if the server does not say


class Missing(UserError):
    """The place answered, and does not have the file."""


class Unfinished(UserError):
    """What has come so far is sound, and a later try goes on from there."""


class _Throttled(Exception):
    def __init__(self, seconds: float | None) -> None:
        self.seconds = seconds


def download(address: str, target: Path) -> None:
    """Nothing is asked if the target exists, since it appears only once it is whole."""
    part, host = _Part(target), address.split("/")[2].rpartition("@")[2]
    failures, waited, furthest, has_answered = 0, 0.0, part.size, False
    while not target.exists():
        try:
            part.complete(address, compressed=not failures and not furthest)
        except _Throttled as told:
            wait = (
                max(1, told.seconds)
                if told.seconds is not None
                else min(60, max(FIRST_WAIT, waited))
            )
            if waited + wait > PATIENCE:
                raise Unfinished(
                    f"{host} limits how fast we may ask, and wants us to wait {duration(wait)}."
                ) from None
            log.warning(
                "%s limits how fast we may ask. Waiting %s before %s.",
                host,
                duration(wait),
                target.name,
            )
            time.sleep(wait)
            waited += wait
        except requests.RequestException as error:
            is_cut = isinstance(error, requests.exceptions.ChunkedEncodingError)
            has_answered |= is_cut or part.size > furthest or error.response is not None
            failures = 1 if part.size > furthest else failures + 1
            furthest = max(furthest, part.size)
            status = error.response.status_code if error.response is not None else 0
            if status == 404:
                raise Missing(f"{address} answered 404.") from error
            if 400 <= status < 500 or failures >= (TRIES if has_answered else TRIES_TO_CONNECT):
                how = "was cut off" if is_cut else f"could not be reached ({type(error).__name__})"
                raise Unfinished(f"{address} {f'answered {status}' if status else how}.") from error
            time.sleep(0.25 * 2**failures)


class _Part:
    """The start of a file, and a note of the edition that it is the start of."""

    def __init__(self, target: Path) -> None:
        self.target = target
        self.path, self.note = (
            target.with_name(f".{target.name}.{end}") for end in ("part", "json")
        )

    @property
    def size(self) -> int:
        return self.path.stat().st_size if self.path.exists() else 0

    def complete(self, address: str, compressed: bool) -> None:
        """A compressed answer is quicker, but cannot be resumed."""
        edition = json.loads(self.note.read_bytes()) if self.note.exists() and self.size else {}
        headers = {} if compressed else {"Accept-Encoding": "identity"}
        if edition:
            headers["Range"] = f"bytes={self.size}-"
            headers |= {"If-Range": edition["tag"]} if edition["tag"] else {}
        with requests.get(address, headers=headers, stream=True, timeout=TIMEOUT) as response:
            _check_throttling(response)
            if edition and response.status_code in (206, 416):
                rest = f"bytes {self.size}-{edition['size'] - 1}/{edition['size']}"
                if response.headers.get("Content-Range") != rest or _tag(response) not in (
                    "",
                    edition["tag"],
                ):
                    self.note.unlink()  # the file has changed, so the next try starts again
                    return
            else:
                response.raise_for_status()
                edition = self._start(response)
            bar = tqdm(
                desc=self.target.name,
                total=edition.get("size"),
                initial=self.size,
                unit="B",
                unit_scale=True,
                delay=2,
                disable=None,
            )
            with self.path.open("ab") as file, bar:
                for data in response.iter_content(2**14):
                    bar.update(file.write(data))
        if edition and self.size != edition["size"]:
            raise requests.exceptions.ChunkedEncodingError
        self.note.unlink(missing_ok=True)
        self.path.replace(self.target)

    def _start(self, response: requests.Response) -> dict[str, Any]:
        self.note.unlink(missing_ok=True)
        self.path.write_bytes(b"")
        length = response.headers.get("Content-Length", "")
        if (
            not length.isdecimal()
            or response.headers.get("Content-Encoding", "identity") != "identity"
        ):
            return {}
        edition = {"size": int(length), "tag": _tag(response)}
        write_text(self.note, json.dumps(edition))
        return edition


def _tag(response: requests.Response) -> str:
    """What tells one edition of a file from the next. A weak ETag may not be used for that."""
    etag = response.headers.get("ETag", "W/")
    return response.headers.get("Last-Modified", "") if etag.startswith("W/") else etag


def _check_throttling(response: requests.Response) -> None:
    told = response.headers.get("Retry-After")
    if response.status_code == 429 or (told and response.status_code in (403, 503)):
        raise _Throttled(_seconds_until(told or ""))


def _seconds_until(told: str) -> float | None:
    """Retry-After is a number of seconds, or a date."""
    if told.strip().isdecimal():
        return int(told)
    date = parsedate_tz(told)
    return mktime_tz(date) - time.time() if date else None
