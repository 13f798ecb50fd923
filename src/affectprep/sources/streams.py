"""The text of a file that may be too big to hold: all of it, or one shard's lines."""

import codecs
import io
from typing import Any, TextIO

from affectprep.sources.archives import HEAD, Member

# Given as `errors`, it reads each byte that is not UTF-8 as Windows-1252.
WINDOWS_1252 = "windows-1252"


def _as_windows_1252(error: Any) -> tuple[str, int]:
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(WINDOWS_1252, _as_windows_1252)


def is_utf16(file: Member) -> bool:
    return file.stream.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))


def beginning(file: Member) -> str:
    """Without moving on in the file."""
    data = file.stream.peek(HEAD)
    text = (
        data.decode("utf-16", "ignore") if is_utf16(file) else data.decode("utf-8-sig", "replace")
    )
    return text.replace("\r\n", "\n").replace("\r", "\n")


def whole(file: Member) -> TextIO:
    if is_utf16(file):
        return io.TextIOWrapper(file.stream, "utf-16")
    return io.TextIOWrapper(file.stream, "utf-8-sig", WINDOWS_1252)


def own_lines(file: Member) -> TextIO:
    """Those that start within the shard's bytes."""
    if not file.start and file.stop is None:
        return whole(file)

    def line_start(byte: int) -> int:
        file.stream.seek(max(0, byte - 1))
        while byte and file.stream.readline(2**20)[-1:] not in (b"\n", b""):
            pass
        return file.stream.tell()

    stop = file.stream.seek(0, io.SEEK_END) if file.stop is None else line_start(file.stop)
    start = line_start(file.start)
    stretch: Any = _Stretch(file.stream, stop - start)
    encoding = "utf-8" if start else "utf-8-sig"
    return io.TextIOWrapper(io.BufferedReader(stretch), encoding, WINDOWS_1252)


class _Stretch(io.RawIOBase):
    """The next bytes of a stream."""

    def __init__(self, stream: io.BufferedReader, size: int) -> None:
        self.stream, self.left = stream, size

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size = self.stream.readinto(memoryview(buffer)[: self.left])
        self.left -= size
        return size
