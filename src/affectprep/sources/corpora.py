"""Stream the documents of a corpus, whatever its format."""

import csv
import io
import json
import re
import sqlite3
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import groupby, islice
from typing import Any, TextIO
from xml.etree import ElementTree

from affectprep.errors import UserError
from affectprep.sources.archives import Member
from affectprep.sources.columns import find_column
from affectprep.sources.wikitext import Wikitext

LONGEST_LINE = 2**20  # characters; a longer line of plain text becomes several documents
csv.field_size_limit(2**30)


def documents(files: Iterable[Member], text: str = "", first: int | None = None) -> Iterator[str]:
    """`text` names the column or key that holds the text, where that is not evident."""
    return islice((document for file in files for document in _read(file, text)), first)


def paragraphs(files: Iterable[Member]) -> Iterator[str]:
    """Small files of mixed encodings, in which blank lines part the documents."""
    for file in files:
        yield from filter(str.strip, re.split(r"\n\s*\n", file.text()))


def _read(file: Member, text: str) -> Iterator[str]:
    kind = _format(file)
    if file.start and kind not in ("database", "lines", "json lines"):
        return
    try:
        match kind:
            case "database":
                yield from _wikipedia_database(file)
            case "mediawiki":
                yield from _mediawiki(file)
            case "binary":
                raise UnicodeError("it holds zero bytes, as UTF-16 and binary files do")
            case "wikiextractor":
                yield from _wikiextractor(_whole(file), file.place)
            case "table":
                yield from _table(_whole(file), file.place, text)
            case "lines":
                yield from _lines(_own_lines(file))
            case _:
                stream = _whole(file) if kind == "json" else _own_lines(file)
                records = json_records(stream, file.place)
                yield from (_field(record, text, at) for at, record in records)
    except UserError:
        if file.start:  # only a reader from the file's start can name the line
            file.stream.seek(0)
            deque(_read(replace(file, start=0, stop=None), text), maxlen=0)
        raise
    except UnicodeError as error:
        raise UserError(f"{file.place} is not UTF-8 text ({error}). Save it as UTF-8.") from error
    except (ElementTree.ParseError, sqlite3.DatabaseError) as error:
        raise UserError(f"{file.place} is damaged or cut off ({error}).") from error


def _format(file: Member) -> str:
    head = file.stream.peek(64).removeprefix(b"\xef\xbb\xbf").lstrip()
    suffix = file.name.lower().rpartition(".")[2]
    if head.startswith(b"SQLite format 3"):
        return "database"
    if re.match(rb"(<\?xml[^>]*>\s*)?<mediawiki", head):
        return "mediawiki"
    if b"\0" in head:
        return "binary"
    if head.startswith(b"<doc "):
        return "wikiextractor"
    if suffix in ("json", "jsonl", "ndjson") or head.startswith(b'{"'):
        return "json lines" if _first_line(file).rstrip().endswith(b"}") else "json"
    return "table" if suffix in ("csv", "tsv") else "lines"


def _first_line(file: Member) -> bytes:
    """Only of a file that lies on disk as it is, since no other can be shared among shards."""
    if not file.path:
        return b""
    with file.path.open("rb") as stream:
        return stream.readline(2**24)


def _whole(file: Member) -> TextIO:
    return io.TextIOWrapper(file.stream, encoding="utf-8-sig")


def _own_lines(file: Member) -> TextIO:
    """Those that start within the shard's bytes."""
    if not file.start and file.stop is None:
        return _whole(file)

    def line_start(byte: int) -> int:
        file.stream.seek(max(0, byte - 1))
        while byte and file.stream.readline(2**20)[-1:] not in (b"\n", b""):
            pass
        return file.stream.tell()

    stop = file.stream.seek(0, io.SEEK_END) if file.stop is None else line_start(file.stop)
    start = line_start(file.start)
    stretch: Any = _Stretch(file.stream, stop - start)
    return io.TextIOWrapper(io.BufferedReader(stretch), encoding="utf-8" if start else "utf-8-sig")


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


def _lines(stream: TextIO) -> Iterator[str]:
    while line := stream.readline(LONGEST_LINE):
        while (
            not line[-1].isspace() and len(line) < LONGEST_LINE + 100 and (more := stream.read(1))
        ):
            line += more  # to the end of the word
        if line := line.strip():
            yield line


def json_records(stream: TextIO, place: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """The objects of JSON Lines, or of one JSON object or list, each with its place."""
    started = False
    for number, line in enumerate(stream, 1):
        if not line.strip():
            continue
        if not started and line.rstrip()[-1] in "[{,":  # one value, laid out over lines
            line += stream.read()
        started = True
        try:
            value = json.loads(line)
        except json.JSONDecodeError as error:
            at = number + line.rstrip().count("\n", 0, error.pos)
            raise UserError(f"{place}, line {at}: not valid JSON ({error.msg}).") from error
        for record in value if isinstance(value, list) else [value]:
            if not isinstance(record, dict):
                raise UserError(f"{place}, line {number}: expected an object with named fields.")
            yield f"{place}, line {number}", record


def _field(record: dict[str, Any], text: str, place: str) -> str:
    keys = list(record)
    value = record[text if text in record else keys[find_column(keys, "text", text, place)]]
    if not isinstance(value, str | None):
        raise UserError(f"{place}: the text is a {type(value).__name__}, not a string.")
    return value or ""


def _table(stream: TextIO, place: str, text: str) -> Iterator[str]:
    first = stream.readline()
    separator = max(",;\t|", key=first.count)
    header = next(csv.reader([first], delimiter=separator))
    column = find_column(header, "text", text, place)
    rows = csv.reader(stream, delimiter=separator, strict=True)
    try:
        for row in (row for row in rows if "".join(row).strip()):
            if len(row) != len(header):
                raise csv.Error(f"{len(row)} fields, but the header has {len(header)}")
            yield row[column]
    except csv.Error as error:
        raise UserError(f"{place}, line {rows.line_num + 1}: {error}. Check its quotes.") from error


def _wikiextractor(stream: TextIO, place: str) -> Iterator[str]:
    lines: list[str] = []
    for line in stream:
        if line.rstrip() == "</doc>":
            yield "".join(lines).strip()
            lines = []
        elif not line.startswith("<doc "):
            lines.append(line)
    if "".join(lines).strip():
        raise UserError(f"{place} is cut off: its last page has no </doc>.")


def _mediawiki(file: Member) -> Iterator[str]:
    """Articles only: no redirects, and no talk, user or project pages."""
    events = ElementTree.iterparse(file.stream, ("start", "end"))
    _, root = next(events)
    for event, page in events:
        if event == "end" and page.tag.rpartition("}")[2] == "page":
            revisions = page.findall("{*}revision/{*}text")
            if (
                page.findtext("{*}ns", "0") == "0"
                and page.find("{*}redirect") is None
                and revisions
            ):
                yield Wikitext(revisions[-1].text or "")
            root.clear()


def _wikipedia_database(file: Member) -> Iterator[str]:
    """Kaggle's file has one row per section. A shard takes the articles that start in its rows."""
    with file.on_disk() as path:
        address = f"{path.resolve().as_uri()}?mode=ro&immutable=1"
        with closing(sqlite3.connect(address, uri=True)) as database:
            first, last = (
                database.execute(f"SELECT {end}(rowid) FROM ARTICLES").fetchone()[0] or 0
                for end in ("min", "max")
            )
            size = path.stat().st_size
            start, stop = (
                first + (last + 1 - first) * byte // size
                for byte in (file.start, file.stop or size)
            )
            # From the row before, which tells whether the first article began in another shard.
            rows = database.execute(
                "SELECT ARTICLE_ID, rowid, SECTION_TEXT FROM ARTICLES WHERE rowid >="
                " coalesce((SELECT max(rowid) FROM ARTICLES WHERE rowid < ?1), ?1) ORDER BY rowid",
                [start],
            )
            for _, group in groupby(rows, key=lambda row: row[0]):
                _, numbers, sections = zip(*group, strict=True)
                if numbers[0] >= stop:
                    return
                if numbers[0] >= start:
                    yield Wikitext("\n\n".join(text or "" for text in sections))
