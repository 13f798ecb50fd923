"""Word lists for work outside a study. They are built from NLTK's data on first use."""

from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

from affectprep.files import cache_folder, state, whole_folder
from affectprep.text.lexicons import Lexicons, identity

SOURCES = ("tagger", "wordnet", "stopwords")


def shared_lexicons(own: Mapping[str, Path] | None = None) -> Lexicons:
    """What one call has read stays in memory for the next, until a list of the user's changes."""
    lists = tuple((name, path.resolve()) for name, path in (own or {}).items())
    return _loaded(lists, tuple(state(path) for _, path in lists if path.exists()))


@lru_cache(maxsize=4)
def _loaded(lists: tuple[tuple[str, Path], ...], states: object) -> Lexicons:
    return Lexicons(cached_lexicons, dict(lists))


def cached_lexicons() -> Path:
    folder = cache_folder() / f"lexicons-{identity()}"
    if not folder.exists():
        from filelock import FileLock

        from affectprep.sources.fetch import fetch
        from affectprep.sources.lexicons.build import build_lexicons
        from affectprep.sources.records import sources

        folders = {name: fetch(sources()[name]) for name in SOURCES}
        with FileLock(f"{folder}.lock"):
            if not folder.exists():
                with whole_folder(folder) as partial:
                    build_lexicons(folders, partial)
    return folder
