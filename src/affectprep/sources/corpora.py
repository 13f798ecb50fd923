"""Stream the documents of a corpus, whatever its format."""

import csv
import io
import json
import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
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
    head = file.stream.peek(64).removeprefix(b"\xef\xbb\xbf").lstrip()
    suffix = file.name.lower().rpartition(".")[2]
    stream = io.TextIOWrapper(file.stream, encoding="utf-8-sig")
    try:
        if head.startswith(b"SQLite format 3"):
            yield from _wikipedia_database(file)
        elif re.match(rb"(<\?xml[^>]*>\s*)?<mediawiki", head):
            yield from _mediawiki(file)
        elif b"\0" in head:
            raise UnicodeError("it holds zero bytes, as UTF-16 and binary files do")
        elif head.startswith(b"<doc "):
            yield from _wikiextractor(stream, file.place)
        elif suffix in ("json", "jsonl", "ndjson") or head.startswith(b'{"'):
            yield from (_field(record, text, at) for at, record in json_records(stream, file.place))
        elif suffix in ("csv", "tsv"):
            yield from _table(stream, file.place, text)
        else:
            yield from _lines(stream)
    except UnicodeError as error:
        raise UserError(f"{file.place} is not UTF-8 text ({error}). Save it as UTF-8.") from error
    except (ElementTree.ParseError, sqlite3.DatabaseError) as error:
        raise UserError(f"{file.place} is damaged or cut off ({error}).") from error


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
    """Kaggle's file has one row per section."""
    with file.on_disk() as path:
        address = f"{path.resolve().as_uri()}?mode=ro&immutable=1"
        with closing(sqlite3.connect(address, uri=True)) as database:
            rows = database.execute("SELECT ARTICLE_ID, SECTION_TEXT FROM ARTICLES ORDER BY rowid")
            for _, sections in groupby(rows, key=lambda row: row[0]):
                yield Wikitext("\n\n".join(text or "" for _, text in sections))
