"""Run a user's Python file, and see which other files it reads."""

import os
import runpy
import site
import sys
import sysconfig
import zoneinfo
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager
from functools import cache
from importlib.util import source_from_cache
from pathlib import Path
from typing import Any

from affectprep.errors import UserError
from affectprep.files import file_digest, visible_files

_watchers: list[set[str]] = []  # each gathers the names of the files that are opened for reading


@contextmanager
def running(
    files: tuple[Path, ...], home: Path | None, strict: bool
) -> Iterator[Callable[[], dict[str, Any]]]:
    """Gives a function that runs the first file. The others are those that it may read.

    The modules beside these files can be imported, and are forgotten afterwards.
    """
    paths = [file.resolve() for file in files]
    folder = (home or Path()).resolve()
    path, modules, wrote_bytecode = list(sys.path), set(sys.modules), sys.dont_write_bytecode
    sys.path[:0] = map(str, dict.fromkeys([*(path.parent for path in paths), folder]))
    sys.dont_write_bytecode = True  # Python would miss an edit within the same second
    _start_watching()
    _watchers.append(opened := set[str]())
    try:
        with chdir(folder):
            yield lambda: runpy.run_path(str(paths[0]))
    finally:
        _watchers.pop()
        sys.path[:], sys.dont_write_bytecode = path, wrote_bytecode
        for name in sys.modules.keys() - modules:
            origin = getattr(sys.modules[name], "__file__", None)
            if origin and not _is_installed(Path(origin).resolve()):
                del sys.modules[name]
    if strict:
        _refuse_unlisted({_source(folder / name) for name in opened}, files)


def _refuse_unlisted(opened: set[Path], files: tuple[Path, ...]) -> None:
    listed = {file.resolve() for path in files for file in visible_files(path)}
    for file in sorted(opened - listed):
        # An export's factor may name the original of a file that the export has a copy of.
        if (
            file.is_file()
            and not _is_installed(file)
            and file_digest(file) not in map(file_digest, listed)
        ):
            raise UserError(
                f"{files[0]} reads {os.path.relpath(file)}, which its `needs` do not have as it is"
                " now. List it there, in a study file, so that an edit to it counts."
            )


def _source(file: Path) -> Path:
    is_bytecode = file.parent.name == "__pycache__" and file.suffix == ".pyc"
    return Path(source_from_cache(str(file)) if is_bytecode else file).resolve()


def _is_installed(file: Path) -> bool:
    return any(file.is_relative_to(folder) for folder in _installed())


@cache
def _installed() -> list[Path]:
    """The folders of Python, its libraries and the system."""
    folders = [*site.getsitepackages(), site.getusersitepackages(), *zoneinfo.TZPATH]
    folders += [sysconfig.get_path(name) for name in ("stdlib", "platstdlib")]
    folders += [entry for entry in sys.path if Path(entry).name == "site-packages"]
    folders += [str(Path(__file__).parents[1]), "/proc", "/sys", "/etc", "/usr/lib", "/usr/share"]
    return [Path(folder).resolve() for folder in folders]


@cache
def _start_watching() -> None:
    """Python has no way to take such a hook off again."""

    def hear(event: str, arguments: tuple[Any, ...]) -> None:
        if _watchers and event in ("open", "sqlite3.connect") and not isinstance(arguments[0], int):
            is_for_writing = event == "open" and arguments[2] & (os.O_WRONLY | os.O_TRUNC)
            if not is_for_writing:
                _watchers[-1].add(os.fsdecode(arguments[0]))

    sys.addaudithook(hear)
