"""Digests, the cache folder, and files that are either whole or absent."""

import hashlib
import json
import os
import re
import shutil
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import numpy as np
from platformdirs import user_cache_path

from affectprep.errors import UserError

FORMAT = 1  # of the JSON files and array archives that are stored; exports have their own
REMEMBERED_FROM = 64 * 2**20  # bytes
_LITTER = ("__MACOSX", "Thumbs.db", "desktop.ini", "__pycache__")
_UTF8 = re.compile(rb"\xc3[\x80-\xbf]|\xe2\x80[\x80-\xbf]|\xf0\x9f")  # accents, quotes and emoji


def cache_folder() -> Path:
    return Path(os.environ.get("AFFECTPREP_CACHE") or user_cache_path("affectprep")).expanduser()


def digest(settings: object) -> str:
    """A short name for JSON data, whatever the order of its keys."""
    return hashlib.sha256(json.dumps(settings, sort_keys=True).encode()).hexdigest()[:12]


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def visible_files(path: Path) -> list[Path]:
    """A file itself, or a folder's files in name order, without the hidden ones."""
    if not path.exists():
        raise UserError(f"{path} does not exist.")
    if not path.is_dir():
        return [path]
    found = [
        Path(folder, name) for folder, _, names in os.walk(path, followlinks=True) for name in names
    ]
    return sorted(file for file in found if not is_hidden(file.relative_to(path).as_posix()))


def is_hidden(name: str) -> bool:
    """Whether a relative path is one that some program added unasked, such as .DS_Store."""
    return any(
        (part.startswith(".") and part != ".") or part in _LITTER for part in name.split("/")
    )


def content_digest(path: Path) -> str:
    """Of a user's file or folder. It covers the names, which decide how the files are read."""
    root = path if path.is_dir() else path.parent
    return files_digest({file.relative_to(root).as_posix(): file for file in visible_files(path)})


def files_digest(files: dict[str, Path]) -> str:
    """Of some files, under these names."""
    if sum(file.stat().st_size for file in files.values()) < REMEMBERED_FROM:
        return digest({name: file_digest(file) for name, file in files.items()})

    # Every job of a cluster plans the study anew, and should not read a whole corpus to do so.
    note = cache_folder() / "digests" / digest({name: state(f) for name, f in files.items()})
    if not note.exists():
        write_text(note, digest({name: file_digest(file) for name, file in files.items()}))
    return note.read_text()


def state(file: Path) -> tuple[str, int, int, int, int]:
    """What any write to a file changes."""
    stat = file.stat()
    return str(file.resolve()), stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns


def decode(path: Path | str, data: bytes) -> str:
    """A user's text as their editor saved it: UTF-8, UTF-16 or Windows-1252."""
    from bs4 import UnicodeDammit

    decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    text = decoded.unicode_markup or ""
    if "\0" in text:
        raise UserError(f"{path} is not plain text. Save it as UTF-8.")
    # Read as Windows-1252, its UTF-8 parts would be garbled without a word.
    if (
        data
        and decoded.original_encoding not in ("utf-8", "utf-16le", "utf-16be")
        and _UTF8.search(data)
    ):
        line = data.decode(errors="replace").partition("\ufffd")[0].count("\n") + 1
        raise UserError(f"{path}, line {line}: the file mixes UTF-8 with another encoding.")
    return text


def split_lines(text: str) -> list[str]:
    """Not `splitlines`, which also splits at characters that texts hold, such as U+0085."""
    return re.split(r"\r\n|\r|\n", text.removesuffix("\n").removesuffix("\r")) if text else []


@contextmanager
def whole_folder(target: Path) -> Iterator[Path]:
    """A folder to fill, which takes the target's place only if the block succeeds."""
    partial = _partial(target)
    partial.mkdir(parents=True)
    try:
        yield partial
        shutil.rmtree(target, ignore_errors=True)
        partial.rename(target)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def check_writable(*folders: Path) -> None:
    """They need not exist yet."""
    for folder in folders:
        nearest = next(path for path in (folder, *folder.parents) if path.exists())
        try:
            TemporaryFile(dir=nearest).close()
        except OSError as error:
            raise UserError(f"nothing can be written in {nearest}: {error.strerror}.") from None


def link(file: Path, target: Path) -> None:
    """A second name for a file, or a copy where that cannot be."""
    target.parent.mkdir(parents=True, exist_ok=True)
    target.unlink(missing_ok=True)
    try:
        target.hardlink_to(file.resolve())
    except OSError:  # another file system
        shutil.copyfile(file, target)


def link_files(folder: Path, target: Path) -> None:
    for file in visible_files(folder):
        link(file, target / file.relative_to(folder))


def write_text(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = _partial(path)
    try:
        partial.write_text(text, encoding="utf-8", newline="")
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _partial(target: Path) -> Path:
    return target.with_name(f".{target.name}.{os.urandom(4).hex()}.partial")


def write_json(path: Path, data: dict[str, Any]) -> None:
    write_text(path, json.dumps({"format": FORMAT, **data}, indent=1, ensure_ascii=False) + "\n")


def read_json(path: Path, newest: int = FORMAT) -> dict[str, Any]:
    with _stored(path):
        data = json.loads(path.read_bytes())
        _check_format(path, data.pop("format"), newest)
        return data


def write_arrays(path: Path, **arrays: Any) -> None:
    np.savez(path, format=FORMAT, **arrays)


def read_arrays(path: Path) -> dict[str, np.ndarray]:
    with _stored(path), path.open("rb") as file:
        arrays = dict(np.load(file))
        _check_format(path, int(arrays.pop("format")), FORMAT)
        return arrays


def map_array(path: Path) -> np.ndarray:
    """A big array, of which only the rows used are read from disk."""
    with _stored(path):
        return np.asarray(np.load(path, mmap_mode="r"))


def pack_words(words: list[str]) -> np.ndarray:
    """Words as one array of bytes. NumPy's own strings pad every word to the longest."""
    return np.frombuffer(" ".join(words).encode(), np.uint8)


def unpack_words(packed: np.ndarray) -> list[str]:
    return packed.tobytes().decode().split(" ") if len(packed) else []


class Damaged(UserError):
    """A stored file is not as it was written."""


def damaged(path: Path, cause: object, folder: Path | None = None) -> Damaged:
    return Damaged(
        f"{path} is damaged ({cause}). Delete {folder or path.parent} and run snakemake again."
    )


@contextmanager
def _stored(path: Path) -> Iterator[None]:
    try:
        yield
    except (ValueError, KeyError, TypeError, EOFError, FileNotFoundError, zipfile.BadZipFile) as e:
        raise damaged(path, e) from e


def _check_format(path: Path, found: int, newest: int) -> None:
    if found > newest:
        raise UserError(f"{path} was written by a newer affectprep (format {found}). Upgrade.")
