"""Walk a file, folder or archive, plain or compressed, as a stream of plain files."""

import bz2
import gzip
import io
import lzma
import re
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import Any

from affectprep.errors import UserError
from affectprep.files import decode, is_hidden, split_lines, visible_files

# Text compresses some 3 to 10 times.
MAX_EXPANSION, FREE_EXPANSION = 100, 256 * 2**20
MAX_DEPTH = 5
HEAD = 2**16  # the bytes that a peek shows, from which a format is told

_DECOMPRESSORS: dict[bytes, Callable[..., Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9]1AY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_SPREADSHEETS = (".xlsx", ".xlsm", ".ods")  # zip archives that are read as they are
_DAMAGE = (EOFError, OSError, zlib.error, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile)


@dataclass(frozen=True)
class Member:
    name: str  # within its folder or archive, without a compression suffix
    place: str  # for messages
    stream: io.BufferedReader
    path: Path | None = None  # if it lies on disk as it is
    # The bytes that fall to this shard. Whoever has the first reads all that cannot be parted.
    start: int = 0
    stop: int | None = None
    among_others: bool = False  # in a folder or archive, and so not chosen by the user

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix[1:].lower()

    def text(self) -> str:
        """All of a small file, with every kind of line end as a newline."""
        return decode(self.place, self.stream.read()).replace("\r\n", "\n").replace("\r", "\n")

    def lines(self) -> list[str]:
        return list(filter(str.strip, split_lines(self.text())))

    @contextmanager
    def on_disk(self) -> Iterator[Path]:
        """For formats that cannot be read from a stream."""
        if self.path:
            yield self.path
            return
        with tempfile.TemporaryDirectory() as scratch:
            path = Path(scratch, "member" + Path(self.name).suffix)
            with path.open("wb") as file:
                shutil.copyfileobj(self.stream, file)
            yield path


def members(path: Path, pattern: str = "*", shard: int = 0, shards: int = 1) -> Iterator[Member]:
    """Each plain file whose name matches. One must be read before the next is asked for.

    With the files laid end to end, each shard has an equal stretch of their bytes.
    """
    sizes = {file: max(1, file.stat().st_size) for file in visible_files(path)}
    start, stop = (sum(sizes.values()) * edge // shards for edge in (shard, shard + 1))
    for file, size in sizes.items():
        if max(start, 0) < min(stop, size):
            name = file.relative_to(path).as_posix() if path.is_dir() else file.name
            share = max(start, 0), stop if stop < size else None
            stream: Any = file.open("rb", HEAD)
            with stream:
                for member in _open(
                    Member(name, str(file), stream, file, *share, path.is_dir()), _Budget(file), 0
                ):
                    if fnmatchcase(member.name, pattern):
                        yield member
        start, stop = start - size, stop - size


class _Budget:
    """The bytes that one file on disk may expand to."""

    def __init__(self, file: Path) -> None:
        self.file = file
        self.limit = max(FREE_EXPANSION, MAX_EXPANSION * file.stat().st_size)

    def check(self, size: int) -> None:
        if size > self.limit:
            raise UserError(
                f"{self.file} expands to over {MAX_EXPANSION} times its size, which text does not."
                " If it is what you meant, unpack it yourself."
            )


def check_zip(path: Path) -> None:
    """Refuse a zip archive that another library is about to unpack without a limit."""
    with _reporting_damage(str(path)), zipfile.ZipFile(path) as archive:
        _Budget(path).check(sum(entry.file_size for entry in archive.infolist()))


class _Unpacked(io.RawIOBase):
    """A stream whose damage and size are reported as the file's."""

    def __init__(self, stream: Any, place: str, budget: _Budget) -> None:
        self.stream, self.place, self.budget, self.size = stream, place, budget, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with _reporting_damage(self.place):
            data = self.stream.read(len(buffer))
        self.size += len(data)
        self.budget.check(self.size)
        buffer[: len(data)] = data
        return len(data)


def _open(file: Member, budget: _Budget, depth: int) -> Iterator[Member]:
    def inner(name: str, place: str, stream: Any, among_others: bool = True) -> Iterator[Member]:
        if depth == MAX_DEPTH:
            raise UserError(f"{place} lies within more than {MAX_DEPTH} archives. Unpack it.")
        buffered: Any = io.BufferedReader(_Unpacked(stream, place, budget), HEAD)
        member = Member(name.removeprefix("./"), place, buffered, among_others=among_others)
        return _open(member, budget, depth + 1)

    head = file.stream.peek(512)
    decompress = next((way for magic, way in _DECOMPRESSORS.items() if re.match(magic, head)), None)
    is_tar = head[257:262] == b"ustar"
    is_zip = head.startswith(b"PK\3\4") and not file.name.lower().endswith(_SPREADSHEETS)
    if not (decompress or is_tar or is_zip):
        yield file
    elif file.start:
        return
    elif decompress:
        name = re.sub(r"\.(gz|bz2|xz)$", "", file.name)
        yield from inner(name, file.place, decompress(file.stream), file.among_others)
    elif is_tar:
        with _reporting_damage(file.place), tarfile.open(fileobj=file.stream, mode="r|") as tar:
            for entry in tar:
                if entry.isfile() and not is_hidden(entry.name):
                    place = f"{file.place}: {entry.name}"
                    yield from inner(entry.name, place, tar.extractfile(entry))
            file.stream.read()  # a compressor's checksum comes last
    else:
        with (
            file.on_disk() as path,
            _reporting_damage(file.place),
            zipfile.ZipFile(path) as archive,
        ):
            budget.check(sum(entry.file_size for entry in archive.infolist()))
            if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
                raise UserError(f"{file.place} is an office document. Save it as plain text.")
            for item in sorted(archive.infolist(), key=lambda item: item.filename):
                if item.flag_bits & 1:
                    raise UserError(f"{file.place} is protected by a password. Unpack it.")
                if not item.is_dir() and not is_hidden(item.filename):
                    with archive.open(item) as stream:
                        yield from inner(item.filename, f"{file.place}: {item.filename}", stream)


@contextmanager
def _reporting_damage(place: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise UserError(f"{place} is damaged or cut off ({error}).") from error
