"""Where a source's files may lie on this machine. Asks no network, so that planning can use it."""

import os
from pathlib import Path

from affectprep.files import cache_folder
from affectprep.sources.records import Source


def cached(source: Source) -> Path:
    return cache_folder() / "sources" / source.name


def by_hand() -> Path:
    """Where the user puts the files of a source that is behind a login."""
    return cache_folder() / "by-hand"


def files_at_hand(source: Source) -> dict[str, Path]:
    """By name, if the user has put all of them in place, or a mirror that is a folder has them."""
    places = [by_hand()] if source.login else []
    if mirror := os.environ.get("AFFECTPREP_MIRROR"):
        places.append(Path(mirror.removeprefix("file://")))
    for place in places:
        folder = place / (source.folder or source.name)
        names = [n if (folder / n).is_file() else f"{n}.gz" for n in source.file_names()]
        if all((folder / name).is_file() for name in names):
            return {name: folder / name for name in names}
    return {}
