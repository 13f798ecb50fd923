"""A sheet's header, its rows, and the columns that hold the text, the label and the split."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain

from affectprep.errors import UserError
from affectprep.sources.labels import clean_label, several_labels
from affectprep.sources.parts import holds_split, is_named_for_split
from affectprep.sources.tables.columns import candidates, find_column, listing
from affectprep.sources.tables.contents import (
    SAMPLE,
    Cells,
    Line,
    are_labels,
    column_of,
    filled,
    text_columns,
)
from affectprep.sources.tables.header import (
    find_header,
    is_plain_header,
    misplaced,
    names_text,
    same_names,
)
from affectprep.sources.tables.sheets import Sheet


@dataclass
class Table:
    place: str
    header: list[str]  # numbers from 1, for a table that has none
    lines: Iterable[Line]  # each as wide as the header; a blank one keeps its place
    at: dict[str, int]  # by role
    has_header: bool = True
    # What `--text` and `--label` would have to say to choose the same columns
    columns: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    marked_label: str = ""  # the column that the format itself marks as the label

    def choose(self, role: str, index: int) -> None:
        if index in self.at.values():
            roles = ", ".join([*self.at, role])
            raise UserError(f"{self.place}: one column cannot have two roles ({roles}).")
        self.at[role] = index
        name = self.header[index]
        self.columns[role] = name if name and self.header.count(name) == 1 else str(index + 1)


def read_table(sheet: Sheet, wanted: dict[str, str], place: str, strict: bool = False) -> Table:
    """With its text column chosen. Only the first rows are read to find it.

    `strict` refuses a row that ends before its text, for a reader that does not count such rows.
    """
    lines = iter(sheet.lines)
    head: list[Line] = []
    sample: list[Line] = []
    while len(sample) < SAMPLE and (line := next(lines, None)):
        head.append(line)
        if filled(line[1]):
            sample.append(line)
    if not sample and not sheet.header:
        raise UserError(f"{place} is empty.")

    top = (0, sheet.header) if sheet.header else find_header(sample, wanted, place)
    start = top[0] if top else 0
    rows = [cells for number, cells in sample if number > start]
    if top:
        header = [name.strip() for name in top[1]]
    else:
        widths = [len(cells) for cells in rows]
        header = [str(n + 1) for n in range(max(sorted(set(widths))[::-1], key=widths.count))]
    table = Table(place, header, [], {}, has_header=bool(top))
    table.marked_label = sheet.roles.get("label", "")
    if top and sample and sample[0][0] < start:
        table.notes.append(f"{place}: what stands above line {start} is read as a title.")

    text = wanted["text"]
    if top and text.isdecimal() and text not in header and not names_text(header, ""):
        table.notes.append(f"{place}: the header is taken to be {listing(header)}.")
    if not text and not candidates(header, "text", ""):
        text = sheet.roles.get("text", "")
    if not text and not top and len(found := text_columns(rows, len(header))) == 1:
        text = header[found[0]]
    example = max(rows[:5], key=filled, default=[])
    table.choose("text", find_column(header, "text", text, place, example))
    if (name := header[table.at["text"]]) in sheet.nested:
        raise UserError(f"{place}: the text, '{name}', is a list or an object, not a string.")
    body = chain((line for line in head if line[0] > start), lines)
    table.lines = _checked(body, table, strict)
    return table


def _checked(lines: Iterable[Line], table: Table, strict: bool) -> Iterator[Line]:
    header, at, width = table.header, table.at["text"], len(table.header)
    # Only a short text can be a name, which spares most rows the comparison.
    names = {header[at].lower()} if table.has_header and filled(header) > 1 else set()
    longest = len(header[at]) + 4 if table.has_header else 12
    for number, cells in lines:
        if len(cells) != width:
            if filled(cells[width:]) or (strict and len(cells) <= at and filled(cells)):
                expected = "the header has" if table.has_header else "most rows have"
                raise UserError(
                    f"{table.place}, line {number}: {len(cells)} fields, but {expected} {width}."
                    " A text that holds the separator must be in quotes."
                )
            cells = (cells + [""] * width)[:width]
        if len(cells[at]) <= longest:
            if cells[at].strip(' "\ufeff').lower() in names and same_names(cells, header):
                cells = [""] * width  # files that were joined repeat their header
            elif not table.has_header and is_plain_header(cells):
                raise misplaced(number, 1, table.place)
        yield number, cells


def choose_label(table: Table, rows: list[Cells], wanted: str) -> None:
    header = table.header
    others = [index for index in range(len(header)) if index not in table.at.values()]
    if not wanted and not table.has_header:
        columns = {index: column_of(rows, index) for index in others}
        found = [index for index, cells in columns.items() if are_labels(cells)]
        varied = [index for index in found if len(set(columns[index])) > 1] or found
        if len(varied) == 1:
            wanted = header[varied[0]]
    elif not wanted and not candidates(header, "label", ""):
        wanted = table.marked_label
        if not wanted and _join_one_hot(table, rows, others):
            return
    example = max(rows[:5], key=filled, default=[])
    table.choose("label", find_column(header, "label", wanted, table.place, example))
    if not table.has_header:
        _check_no_header(table, rows)


def _check_no_header(table: Table, rows: list[Cells]) -> None:
    """Sorted along with its rows, a header such as `Review,Sentiment` passes for a rare label."""
    at = table.at["label"]
    counts = Counter(cells[at] for cells in rows)
    names = {label for label, n in counts.items() if n == 1 and candidates([label], "label", "")}
    for number, cells in table.lines:
        if cells[at] in names and names_text(cells, ""):
            raise misplaced(number, 1, table.place)


def _join_one_hot(table: Table, rows: list[Cells], others: list[int]) -> bool:
    """A column of ones and zeros for each label becomes one column."""
    flags = [
        index
        for index in others
        if set(map(clean_label, column_of(rows, index))) in ({"0", "1"}, {"false", "true"})
    ]
    if len(flags) < 2:
        return False
    marked = [
        [table.header[index] for index in flags if clean_label(cells[index]) in ("1", "true")]
        for cells in rows
    ]
    if several := next((names for names in marked if len(names) > 1), None):
        raise several_labels(table.place, ",".join(several), "Or choose one column with --label.")
    if sum(map(bool, marked)) < 0.9 * len(rows):  # they are not the labels, or not all of them
        return False
    for cells, names in zip(rows, marked, strict=True):
        cells.append("".join(names))
    table.at["label"] = len(table.header)
    return True


def choose_split(table: Table, rows: list[Cells], wanted: str, label: str) -> None:
    """Before the label, which a column of parts would pass for in a table with no header."""
    header = table.header
    if wanted:
        table.choose("split", find_column(header, "split", wanted, table.place))
        return
    taken = [table.at["text"], *candidates(header, "label", label)]
    if label:
        taken.append(find_column(header, "label", label, table.place))
    values = {
        index: {cells[index] for cells in rows}
        for index in range(len(header))
        if index not in taken
    }
    found = [index for index, cells in values.items() if holds_split(header[index], cells)]
    if len(found) > 1:
        names = ", ".join(repr(header[index]) for index in found)
        raise UserError(
            f"{table.place}: the columns {names} each hold a split. Choose with --split."
        )
    if found:
        table.choose("split", found[0])
        return
    table.notes += [
        f"{table.place}: the column '{header[index]}' does not say train, validation or test,"
        " and is not used as a split."
        for index in values
        if is_named_for_split(header[index])
    ]
