"""A user's table as rows of cells, whichever program saved it."""

import csv
import io
import math
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

from affectprep.errors import UserError
from affectprep.sources.archives import Member, check_zip
from affectprep.sources.corpora import json_records

SPREADSHEETS = ("xlsx", "xlsm", "xls", "ods")


class Line(NamedTuple):
    number: int
    cells: list[str]


class Sheet(NamedTuple):
    lines: list[Line]
    separator: str = ""  # of a text file, in which a stray separator or quote moves cells


def read_sheet(file: Member) -> Sheet:
    suffix = file.name.lower().rpartition(".")[2]
    if suffix in SPREADSHEETS:
        return Sheet(list(_spreadsheet(file)))
    if file.stream.peek(4).startswith(b"PAR1"):
        return Sheet(list(_records(_parquet(file))))
    text = file.text()
    if suffix in ("json", "jsonl", "ndjson") or re.match(r'\s*(\[\s*)?\{\s*"', text):
        records = [record for _, record in json_records(io.StringIO(text), file.place)]
        return Sheet(list(_records(records)))
    separator = max("\t,;|", key=lambda separator: _fit(text, separator))
    return Sheet(list(_delimited(text, separator, file.place)), separator)


def _cell(value: Any) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _records(records: list[dict[str, Any]]) -> Iterator[Line]:
    """Keys that differ only in case or in stray spaces are one column."""
    records = [{key.strip().lower(): value for key, value in r.items()} for r in records]
    keys = list(dict.fromkeys(key for record in records for key in record))
    yield Line(0, keys)
    for number, record in enumerate(records, 1):
        yield Line(number, [_cell(record.get(key)) for key in keys])


def _parquet(file: Member) -> list[dict[str, Any]]:
    import pyarrow.parquet

    with file.on_disk() as path:
        try:
            return list(pyarrow.parquet.read_table(path).to_pylist())
        except (pyarrow.ArrowException, OSError) as error:
            raise UserError(f"{file.place} is damaged or cut off ({error}).") from error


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
    if len(tables) > 1:
        raise UserError(
            f"{file.place} has several sheets with data ({', '.join(tables)})."
            " Save the one you mean as a file of its own."
        )
    for sheet in tables.values():
        for number, row in enumerate(sheet.to_python(skip_empty_area=False), 1):
            yield Line(number, [_cell(value) for value in row])


def _fit(text: str, separator: str) -> float:
    """The share of the first rows that this separator gives the same number of cells.

    csv.Sniffer is no help here: prose is full of commas and apostrophes.
    """
    rows = islice(filter(any, csv.reader(io.StringIO(text[: 2**20]), delimiter=separator)), 200)
    widths = [len(row) for row in rows]
    usual = Counter(width for width in widths if width > 1).most_common(1)
    if not usual or max(widths[:10]) == 1:
        return 0
    return usual[0][1] / len(widths) + (widths[0] > 1)


def _delimited(text: str, separator: str, place: str) -> Iterator[Line]:
    lines = text.split("\n")
    if separator == "\t":
        # Many programs write tab-separated text without quoting. Then each line is one row.
        tabs = [line.count("\t") for line in lines if line.strip()]
        if len(set(tabs[next(i for i, n in enumerate([*tabs, 1]) if n) :])) == 1:
            yield from (Line(n, _tab_cells(line)) for n, line in enumerate(lines, 1))
            return
    rows = csv.reader(io.StringIO(text), delimiter=separator, strict=True, skipinitialspace=True)
    start = 1
    try:
        for cells in rows:
            yield Line(start, cells)
            start = rows.line_num + 1
    except csv.Error as error:
        raise UserError(
            f"{place}, line {start}: a quote opens here and is not closed properly ({error})."
            " Put the whole text in quotes, and double the quotes inside it."
        ) from error


def _tab_cells(line: str) -> list[str]:
    with suppress(csv.Error):
        cells = next(csv.reader([line], delimiter="\t", strict=True), [])
        if len(cells) == line.count("\t") + 1:
            return cells
    return line.split("\t")
