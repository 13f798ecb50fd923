"""Which edition of a source a study reads, where no fingerprint pins one.

An edition is a digest of the source's files, or a Hugging Face commit. The store keeps a note of
it, so that finished results still count once the files are gone.
"""

from pathlib import Path

from affectprep.files import content_digest, digest, files_digest, read_json, write_json
from affectprep.sources.places import cached, files_at_hand
from affectprep.sources.records import Hub, Source

UNKNOWN = "not fetched"  # nothing is ever stored under it


def of(source: Source | Hub, store: Path) -> str:
    """Empty for a source that has a fingerprint."""
    if isinstance(source, Hub):
        return _noted(source, store)
    if source.fingerprint:
        return ""
    if files := files_at_hand(source):
        return files_digest(files)
    known = _noted(source, store)
    if known == UNKNOWN and cached(source).exists():
        return content_digest(cached(source))
    return known


def note(source: Source | Hub, store: Path, edition: str) -> None:
    if edition not in ("", UNKNOWN, _noted(source, store)):
        write_json(_path(source, store), {"source": source.name, "edition": edition})


def _noted(source: Source | Hub, store: Path) -> str:
    path = _path(source, store)
    return read_json(path)["edition"] if path.exists() else UNKNOWN


def _path(source: Source | Hub, store: Path) -> Path:
    name = f"{source.name}@{source.revision}" if isinstance(source, Hub) else source.name
    return store / "editions" / f"{digest(name)}.json"
