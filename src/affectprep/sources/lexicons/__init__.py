"""Word lists for work outside a study. Each is built when it is first used."""

from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

from affectprep.files import cache_folder, read_json, state
from affectprep.text.lexicons import PARTS, Lexicons, identity


def shared_lexicons(own: Mapping[str, Path] | None = None) -> Lexicons:
    """What one call has read stays in memory for the next, until a list of the user's changes."""
    lists = tuple((name, path.resolve()) for name, path in (own or {}).items())
    return _loaded(lists, tuple(state(path) for _, path in lists if path.exists()))


@lru_cache(maxsize=4)
def _loaded(lists: tuple[tuple[str, Path], ...], states: object) -> Lexicons:
    return Lexicons(cached_lexicons, dict(lists))


def cached_lexicons(*parts: str) -> Path:
    """The folder, with at least these parts built; with all of them, if none is named."""
    folder, wanted = cache_folder() / f"lexicons-{identity()}", parts or PARTS
    listed = folder / "digests.json"
    if not (listed.exists() and read_json(listed).keys() >= set(wanted)):
        from filelock import FileLock

        from affectprep.sources.fetch import fetch
        from affectprep.sources.lexicons.build import build_lexicons
        from affectprep.sources.records import sources

        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            build_lexicons(lambda name: fetch(sources()[name]), folder, wanted)
    return folder
