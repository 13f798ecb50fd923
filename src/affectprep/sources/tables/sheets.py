"""A user's file as lines of cells, whatever its format."""

import math
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, TextIO

from affectprep.errors import UserError
from affectprep.sources.archives import HEAD, Member, check_zip
from affectprep.sources.tables import toolkits
from affectprep.sources.tables.contents import SAMPLE, Line
from affectprep.sources.tables.delimited import delimited, find_layout
from affectprep.sources.tables.json_records import Record, json_records

SPREADSHEETS = ("xlsx", "xlsm", "xls", "ods")
JSON = ("json", "jsonl", "ndjson")
TABLES = (*SPREADSHEETS, *JSON, "csv", "tsv", "parquet", "arff")  # by their name alone


@dataclass(frozen=True)
class Sheet:
    lines: Iterable[Line]  # read as they are asked for, where the format allows it
    header: list[str] | None = None  # if the format declares one
    roles: dict[str, str] = field(default_factory=dict)  # the columns that it marks as such
    nested: frozenset[str] = frozenset()  # the columns that hold lists or objects


def is_binary_table(file: Member) -> bool:
    return file.suffix in SPREADSHEETS or file.stream.peek(4).startswith(b"PAR1\x15")


def binary_sheet(file: Member) -> Sheet:
    return Sheet(_spreadsheet(file)) if file.suffix in SPREADSHEETS else _parquet(file)


def is_json(suffix: str, start: str) -> bool:
    return suffix in JSON or bool(re.match(r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:', start))


def text_reader(start: str, suffix: str, text: str, place: str) -> Callable[[TextIO], Sheet] | None:
    """How to read a file that begins so. None for plain lines."""
    if is_json(suffix, start):
        return lambda stream: _records([each for _, each in json_records(stream, place, text)])
    *lines, rest = start[:HEAD].split("\n", SAMPLE)
    head = [line + "\n" for line in lines]
    if len(head) < 2 or (len(head) < SAMPLE and len(start) < HEAD / 4):  # it is not cut short
        head.append(rest)
    if suffix == "arff" or toolkits.is_arff(head):
        return lambda stream: _arff(stream, place)
    if "__label__" in start and toolkits.is_fasttext(head):
        return lambda stream: Sheet(toolkits.fasttext(stream), ["text", "label"])
    if layout := find_layout(head, text, is_table=bool(text) or suffix in TABLES):
        return lambda stream: Sheet(delimited(stream, layout, suffix == "csv", place))
    return None


def _arff(stream: TextIO, place: str) -> Sheet:
    types, lines = toolkits.arff(stream, place)
    marked = {
        role: [name for name, kind in types.items() if kind.startswith(mark)]
        for role, mark in {"text": "string", "label": "{"}.items()
    }
    roles = {role: names[0] for role, names in marked.items() if len(names) == 1}
    return Sheet(lines, list(types), roles)


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return value
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _records(records: list[Record]) -> Sheet:
    """Keys that differ only in case or in stray spaces are one column."""
    keys = dict.fromkeys(key for record in records for key in record)
    spellings: dict[str, str] = {}
    column = {key: spellings.setdefault(key.strip().lower(), key.strip()) for key in keys}
    records = [{column[key]: value for key, value in record.items()} for record in records]
    header = list(spellings.values())
    nested = {key for r in records for key, value in r.items() if isinstance(value, list | dict)}
    rows = ([_cell(record.get(key)) for key in header] for record in records)
    return Sheet(enumerate(rows, 1), header, nested=frozenset(nested))


def _parquet(file: Member) -> Sheet:
    import pyarrow.parquet

    def read() -> Iterator[Any]:
        """The schema, then each row."""
        with file.on_disk() as path:
            try:
                with pyarrow.parquet.ParquetFile(path) as table:
                    yield table.schema_arrow
                    for batch in table.iter_batches(1024):
                        columns = (map(_cell, column.to_pylist()) for column in batch.columns)
                        yield from map(list, zip(*columns, strict=True))
            except (pyarrow.ArrowException, OSError) as error:
                raise UserError(f"{file.place} is damaged or cut off ({error}).") from error

    rows = read()
    schema = next(rows)
    nested = frozenset(column.name for column in schema if column.type.num_fields)
    return Sheet(enumerate(rows, 1), schema.names, nested=nested)


def _spreadsheet(file: Member) -> Iterator[Line]:
    from python_calamine import CalamineError, CalamineWorkbook

    is_zip = file.stream.peek(2).startswith(b"PK")
    with file.on_disk() as path:
        if is_zip:
            check_zip(path)
        try:
            book = CalamineWorkbook.from_path(path)
            sheets = {
                name: book.get_sheet_by_name(name, load_merged_cells=False)
                for name in book.sheet_names
            }
        except (CalamineError, OSError) as error:
            raise UserError(f"{file.place} cannot be read as a spreadsheet ({error}).") from error
    tables = {name: sheet for name, sheet in sheets.items() if min(sheet.width, sheet.height) > 1}
    # Beside a table, a short sheet of one column is a note.
    least = min((sheet.height for sheet in tables.values()), default=0)
    tables |= {name: sheet for name, sheet in sheets.items() if sheet.height > max(least, 20)}
    tables = tables or {name: sheet for name, sheet in sheets.items() if sheet.height}
    if len(tables) > 1:
        raise UserError(
            f"{file.place} has several sheets with data ({', '.join(tables)})."
            " Save the one you mean as a file of its own."
        )
    for sheet in tables.values():
        for number, row in enumerate(sheet.to_python(skip_empty_area=False), 1):
            yield number, [_cell(value) for value in row]
