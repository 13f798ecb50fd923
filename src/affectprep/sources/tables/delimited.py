"""Text in which a separator parts the cells, and how to tell it from plain lines."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple

from affectprep.errors import UserError
from affectprep.sources.tables.contents import (
    SAMPLE,
    Cells,
    Line,
    Pattern,
    are_named_labels,
    column_of,
    filled,
    text_columns,
)
from affectprep.sources.tables.header import TITLE_LINES, is_plain_header, is_usual, names_text

csv.field_size_limit(2**30)

SEPARATORS = "\t,;|"
NO_SEPARATOR = "\0"  # of a table with one column


class Layout(NamedTuple):
    separator: str
    width: int
    rows: list[Cells]  # the first, to compare others with
    label_at: int | None = None  # 0 or -1 where the rest of a line is text, whatever it holds
    first: int = 1  # the line on which the table starts, below any `sep=;` for Excel


def find_layout(head: list[str], text: str, is_table: bool) -> Layout | None:
    """From a file's first lines. None for plain lines.

    `is_table` says that the file's name or the user promised one. Otherwise it takes a header or
    a column of labels to show it. csv.Sniffer is no help: prose is full of commas and quotes.
    """
    if head and (declared := re.fullmatch(r'"?sep=(.)"?\s*', head[0])):
        return _layout(head[1:], declared[1])._replace(first=2)
    lines = [line for line in head if line.strip()]
    present = [separator for separator in "\t;|@," if separator in "".join(lines)]
    if not is_table:  # most text has commas, and is quickly told from a table
        present = [each for each in present if _parts_cells(each, lines)]
    layouts = [_layout(head, each) for each in SEPARATORS if each in present]
    layouts = sorted((each for each in layouts if each.width > 1), key=_fit, reverse=True)
    for layout in layouts:
        if _has_header(layout, text) and (is_table or _fit(layout) >= 0.7):
            return layout
    one_column = Layout(NO_SEPARATOR, 1, []) if is_table else None
    if is_table and lines and _names_one_column(lines, text):
        return one_column

    for layout in layouts:
        if layout.width > 2 and _fit(layout) >= 0.9 and _has_labels(layout):
            return layout
    for separator in present:
        if at_edge := _label_at_edge(lines, separator):
            return at_edge
    for layout in layouts:
        if _fit(layout) >= 0.9 and not is_table and _has_labels(layout):
            return layout
        if is_table and _fit(layout) >= 0.6 and (_has_labels(layout) or _is_tight(layout, lines)):
            return layout
    return one_column


def _layout(head: list[str], separator: str) -> Layout:
    rows = [
        cells for cells in csv.reader(head, delimiter=separator, skipinitialspace=True) if cells
    ]
    if separator == "\t":  # often written without quoting, so that a stray quote means nothing
        plain = [line.rstrip("\n").split("\t") for line in head if line.strip()]
        rows = max(rows, plain, key=lambda rows: _usual_width(rows)[1] / max(1, len(rows)))
    rows = [cells for cells in rows if filled(cells)]
    return Layout(separator, _usual_width(rows)[0], rows)


def _usual_width(rows: list[Cells]) -> tuple[int, int]:
    """And how many rows have it."""
    return next(iter(Counter(len(row) for row in rows if len(row) > 1).most_common(1)), (1, 0))


def _fit(layout: Layout) -> float:
    """The share of the rows below any title that have the usual number of cells."""
    titles = next((n for n, cells in enumerate(layout.rows[:4]) if len(cells) > 1), 0)
    return _usual_width(layout.rows)[1] / max(1, len(layout.rows) - titles)


def _parts_cells(separator: str, lines: list[str]) -> bool:
    """Whether it may: in prose, a space follows it, but for the comma of 2,000."""
    top = [line.replace('"', "") for line in lines[:4] if len(line) < 1000]
    if separator == "\t" or any(is_plain_header(line.split(separator)) for line in top):
        return True
    tight = re.compile(re.escape(separator) + r"(?!\s|(?<=\d,)\d{3}\b)")
    return sum(map(bool, map(tight.search, lines))) > len(lines) / 3


def _is_tight(layout: Layout, lines: list[str]) -> bool:
    tight = re.compile(re.escape(layout.separator) + r"(?! )")
    return sum(map(bool, map(tight.search, lines))) >= 0.6 * len(layout.rows)


def _has_header(layout: Layout, text: str) -> bool:
    """`Great review, thanks` would be none, nor is one line far below the top among prose."""
    wide = [cells for cells in layout.rows[:TITLE_LINES] if len(cells) > 1]
    for cells in wide:
        if not names_text(cells, text):
            continue
        is_sure = (text and not text.isdecimal()) or any(is_usual(cell, "text") for cell in cells)
        if is_plain_header(cells) or (cells is wide[0] and is_sure and _is_on_top(cells, layout)):
            return True
        if _fit(layout) >= 0.9 and len(cells) == layout.width and len(wide) > 1:
            below = Pattern(layout.rows[layout.rows.index(cells) + 1 :])
            if is_sure or below.values or below.shapes or layout.separator == "\t":
                return True
    return False


def _is_on_top(cells: Cells, layout: Layout) -> bool:
    return layout.rows[0] is cells or _fit(layout) >= 0.6


def _names_one_column(lines: list[str], text: str) -> bool:
    """Whether the first line is a header of one cell, and not the title of a wider table."""
    name = lines[0].strip().strip('"')
    if any(separator in name for separator in SEPARATORS) and name != text:
        return False
    if not (is_usual(name, "text") or name == text):
        return False
    return not any(
        _fit(layout := _layout(lines, separator)) >= 0.9
        and _is_tight(layout, lines)
        and _has_labels(layout)
        for separator in SEPARATORS
    )


def _has_labels(layout: Layout) -> bool:
    """Beside texts."""
    rows = [cells for cells in layout.rows if len(cells) == layout.width]
    columns = (column_of(rows, index) for index in range(layout.width))
    return any(
        len(cells) > len(rows) / 2 and are_named_labels(cells) for cells in columns
    ) and bool(text_columns(rows, layout.width))


def _label_at_edge(lines: list[str], separator: str) -> Layout | None:
    """`text@label` or `label<tab>text`, in which nothing protects a separator within the text."""
    lines = [line.rstrip("\n") for line in lines]
    has_two_cells = sum(line.count(separator) == 1 for line in lines) >= len(lines) / 4
    if separator != "@" and not has_two_cells:
        return None
    for label_at in (-1,) if separator == "@" else (-1, 0):
        rows = [_cut(line, separator, label_at) for line in lines]
        pairs = [cells for cells in rows if len(cells) == 2 and not _is_prose(cells, separator)]
        layout = Layout(separator, 2, pairs, label_at)
        labels = column_of(pairs, label_at % 2)
        if len(pairs) >= 0.9 * len(lines) - 1 and are_named_labels(labels) and _has_labels(layout):
            return layout
    return None


def _is_prose(cells: Cells, separator: str) -> bool:
    """In prose a comma has a space after it, and an @ starts a mention or is in an address."""
    before, after = cells
    if separator == "@":
        return not before[-1:].strip() or bool(re.search(r"\.\w", after))
    return separator != "\t" and after.startswith(" ")


def _cut(line: str, separator: str, label_at: int | None) -> Cells:
    if label_at is None:
        return line.split(separator)
    return line.rsplit(separator, 1) if label_at else line.split(separator, 1)


def delimited(lines: Iterable[str], layout: Layout, is_csv: bool, place: str) -> Iterator[Line]:
    """A CSV file keeps to the rules of quoting. Other files often hold quotes just as they are."""
    if layout.first > 1:
        lines = islice(lines, layout.first - 1, None)
    if is_csv and layout.separator in ",;|":
        return _quoted(lines, layout, place)
    return _by_line(lines, layout, place)


def _quoted(lines: Iterable[str], layout: Layout, place: str) -> Iterator[Line]:
    rows = csv.reader(lines, delimiter=layout.separator, strict=True, skipinitialspace=True)
    pattern = Pattern(layout.rows[1:SAMPLE])
    start = first = layout.first
    try:
        for cells in rows:
            end = first + rows.line_num
            if end > start + 1:
                _check_swallowed(cells, pattern, layout.separator, f"{place}, line {start}")
            yield start, cells
            start = end
    except csv.Error as error:
        effect = f"is not closed properly (line {first + rows.line_num - 1}: {error})"
        raise _stray_quote(f"{place}, line {start}", effect) from error


def _by_line(lines: Iterable[str], layout: Layout, place: str) -> Iterator[Line]:
    """A line is a row, unless a quote carries it on into a line that is none."""
    separator, width = layout.separator, layout.width
    pattern = Pattern(layout.rows[1:SAMPLE])
    numbered = enumerate(lines, layout.first)
    ahead: list[tuple[int, str]] = []

    def following() -> Iterator[tuple[int, str]]:
        while item := (ahead.pop(0) if ahead else next(numbered, None)):
            yield item

    def next_is_row() -> bool:
        while not (ahead and ahead[-1][1].strip()) and (item := next(numbered, None)):
            ahead.append(item)
        return not ahead or ahead[-1][1].count(separator) >= width - 1 or not ahead[-1][1].strip()

    for number, line in following():
        cells = _cut(line.rstrip("\n"), separator, layout.label_at)
        if '"' in line:
            alone = _one_row([line], separator)
            if len(alone) == width or (alone and len(cells) != width):
                cells = alone if len(alone) <= width or layout.label_at is None else cells
            elif (
                not alone
                and _one_row([line, '"'], separator)  # so a quote is open at the line's end
                and (width == 1 or len(cells) < width or not next_is_row())
            ):
                where = f"{place}, line {number}"
                rest = islice((line for _, line in following()), 100_000)
                if not (cells := _one_row(chain([line], rest), separator)):
                    raise _stray_quote(where, "is not closed properly")
                _check_swallowed(cells, pattern, separator, where)
        yield number, cells


def _one_row(lines: Iterable[str], separator: str) -> Cells:
    """Empty if its quotes break the rules."""
    with suppress(csv.Error):
        return next(csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=True), [])
    return []


def _check_swallowed(cells: Cells, pattern: Pattern, separator: str, place: str) -> None:
    """Two stray quotes turn all that lies between them into one valid cell."""
    for index, cell in enumerate(cells):
        if "\n" in cell and separator in cell and pattern.holds_rows(cells, index, separator):
            raise _stray_quote(place, "takes in the next rows")


def _stray_quote(place: str, effect: str) -> UserError:
    return UserError(
        f"{place}: a quote opens here and {effect}."
        " Put the whole text in quotes, and double the quotes inside it."
    )
