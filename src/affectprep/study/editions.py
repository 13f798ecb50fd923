"""Which edition of a source a study reads, where no fingerprint pins one.

An edition is a digest of the source's files, or a Hugging Face commit. The store keeps a note of
it, so that finished results still count once the files are gone.
"""

from pathlib import Path

from affectprep.files import content_digest, digest, files_digest, read_json, write_json
from affectprep.sources.places import cached, files_at_hand
from affectprep.sources.records import Source

UNKNOWN = "not fetched"  # nothing is ever stored under it


def of_source(source: Source, store: Path) -> str:
    if files := files_at_hand(source):
        return files_digest(files)
    known = noted(source.name, store)
    if known == UNKNOWN and cached(source).exists():
        return content_digest(cached(source))
    return known


def noted(name: str, store: Path) -> str:
    path = _note(name, store)
    return read_json(path)["edition"] if path.exists() else UNKNOWN


def note(name: str, store: Path, edition: str) -> None:
    if edition not in (UNKNOWN, noted(name, store)):
        write_json(_note(name, store), {"source": name, "edition": edition})


def _note(name: str, store: Path) -> Path:
    return store / "editions" / f"{digest(name)}.json"
