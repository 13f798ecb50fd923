"""Stream the documents of a corpus, whatever its format."""

import re
import sqlite3
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import groupby, islice
from typing import TextIO
from xml.etree import ElementTree

from affectprep.errors import UserError
from affectprep.sources import streams
from affectprep.sources.archives import Member
from affectprep.sources.folders import holds_no_texts
from affectprep.sources.tables.columns import find_column
from affectprep.sources.tables.json_records import Record, json_records, text_keys
from affectprep.sources.tables.sheets import (
    TABLES,
    Sheet,
    binary_sheet,
    is_binary_table,
    is_json,
    text_reader,
)
from affectprep.sources.tables.table import read_table
from affectprep.sources.wikitext import Wikitext

LONGEST_LINE = 2**20  # characters; a longer line of plain text becomes several documents


def documents(files: Iterable[Member], text: str = "", first: int | None = None) -> Iterator[str]:
    """`text` names the column or key that holds the text, where that is not evident."""
    return islice((document for file in files for document in _read(file, text)), first)


def paragraphs(files: Iterable[Member]) -> Iterator[str]:
    """Small files of mixed encodings, in which blank lines part the documents."""
    for file in files:
        yield from filter(str.strip, re.split(r"\n\s*\n", file.text()))


def _read(file: Member, text: str) -> Iterator[str]:
    try:
        yield from _by_format(file, text)
    except UserError:
        if file.start:  # only a reader from the file's start can name the line
            file.stream.seek(0)
            deque(_read(replace(file, start=0, stop=None), text), maxlen=0)
        raise
    except (UnicodeError, ElementTree.ParseError, sqlite3.DatabaseError) as error:
        raise UserError(f"{file.place} is damaged or cut off ({error}).") from error


def _by_format(file: Member, text: str) -> Iterable[str]:
    """Databases and lines are shared among the shards. The first reads any other file alone."""
    start = streams.beginning(file)
    if start.startswith("SQLite format 3"):
        return _wikipedia_database(file)
    if file.start and streams.is_utf16(file):
        return ()
    if streams.is_utf16(file):
        file = replace(file, stop=None)

    if is_binary_table(file):
        return () if file.start else _column(binary_sheet(file), text, file.place)
    if re.match(r"\s*(<\?xml[^>]*>\s*)?<mediawiki", start):
        return () if file.start else _mediawiki(file)
    if "\0" in start[:64]:
        raise UserError(f"{file.place} is not plain text. Save it as UTF-8.")
    if re.match(r"\s*<doc ", start):
        return () if file.start else _wikiextractor(streams.whole(file), file.place)
    if holds_no_texts(file, start):
        return ()
    if is_json(file.suffix, start):
        if (file.start or file.stop) and _first_line(file).rstrip().endswith(b"}"):
            return _fields(streams.own_lines(file), text, file.place)
        return () if file.start else _fields(streams.whole(file), text, file.place)
    if file.among_others and file.suffix not in TABLES and not (text.isdecimal() or text in start):
        text = ""  # it names a column of the tables beside this file
    if reader := text_reader(start, file.suffix, text, file.place):
        return () if file.start else _column(reader(streams.whole(file)), text, file.place)
    return _lines(streams.own_lines(file))


def _first_line(file: Member) -> bytes:
    """Only of a file that lies on disk as it is, since no other can be shared among shards."""
    if not file.path:
        return b""
    with file.path.open("rb") as stream:
        return stream.readline(2**24)


def _lines(stream: TextIO) -> Iterator[str]:
    while line := stream.readline(LONGEST_LINE):
        while (
            not line[-1].isspace() and len(line) < LONGEST_LINE + 100 and (more := stream.read(1))
        ):
            line += more  # to the end of the word
        if line := line.strip():
            yield line


def _fields(stream: TextIO, text: str, place: str) -> Iterator[str]:
    for number, record in json_records(stream, place, text):
        value = record[text if text in record else _text_key(record, text, place, number)]
        if not isinstance(value, str | None):
            raise UserError(
                f"{place}, line {number}: the text is a {type(value).__name__}, not a string."
            )
        yield value or ""


def _text_key(record: Record, text: str, place: str, number: int) -> str:
    if len(found := text_keys(tuple(record), text)) == 1:
        return found[0]
    return list(record)[find_column(list(record), "text", text, f"{place}, line {number}")]


def _column(sheet: Sheet, text: str, place: str) -> Iterator[str]:
    table = read_table(sheet, {"text": text}, place, strict=True)
    at = table.at["text"]
    return (cells[at] for _, cells in table.lines if cells[at].strip() or "".join(cells).strip())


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
