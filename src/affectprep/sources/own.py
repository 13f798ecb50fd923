"""A user's own files, as labelled rows or as texts alone."""

import io
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from affectprep.errors import UserError
from affectprep.files import split_lines
from affectprep.sources import folders
from affectprep.sources.archives import HEAD, Member, members
from affectprep.sources.folders import PlainFile, Texts
from affectprep.sources.labels import MAX_LABELS, MISSING, clean_label, combination, several_labels
from affectprep.sources.parts import part_in_cell, part_in_name, whole_split
from affectprep.sources.rows import Labelled, Row
from affectprep.sources.tables.sheets import (
    TABLES,
    Sheet,
    binary_sheet,
    is_binary_table,
    text_reader,
)
from affectprep.sources.tables.table import Table, choose_label, choose_split, read_table

MAX_CHARACTERS = 5_000_000  # in one text


def read_own(path: Path, text: str = "", label: str = "", split: str = "") -> Labelled:
    """The arguments give columns by name or number. Each is found unasked where it is evident."""
    place = str(path)
    found = _sorted_out(members(path), {"text": text, "label": label, "split": split})
    tables = [each for each in found if isinstance(each, Table)]
    plain = [each for each in found if isinstance(each, PlainFile)]
    texts: list[Texts] = []
    if tables:
        _check_beside_tables(plain, tables, place)
        if not label and all(len(table.header) == 1 for table in tables):
            texts = folders.by_name({table.place: texts_of([table]) for table in tables}, place)
    else:
        texts = _labelled_by_folder(plain, place)
    if texts:
        rows = [row for each in texts for row in _rows_of_texts(each)]
    else:
        rows = _rows_of_tables(tables, label, split, place)

    faults = list(map(_fault, rows))
    kept = [row for row, fault in zip(rows, faults, strict=True) if not fault]
    _check_labels(kept, place)
    if not split and len({row.part for row in kept}) == 1 and kept[0].part:  # one part is no split
        kept = [row._replace(part="") for row in kept]
    notes = [note for table in tables for note in table.notes] + folders.unread(plain, texts)
    return Labelled(kept, dict(Counter(filter(None, faults))), _common_columns(tables), notes)


def read_unlabelled(files: Iterable[Member], text: str = "") -> list[Table]:
    """Every text, as `read_own` would find it. An empty one keeps its place."""
    found = _sorted_out(files, {"text": text})
    plain = [each for each in found if isinstance(each, PlainFile)]
    if len(plain) == len(found) > 1:
        place = plain[0].place
        if texts := folders.in_parallel(plain, place) or folders.by_folder(plain, place):
            tables = [plain_texts(list(map(str.strip, each.texts)), each.place) for each in texts]
            tables[0].notes = folders.unread(plain, texts)
            return tables
    return [
        each if isinstance(each, Table) else plain_texts(split_lines(each.text), each.place)
        for each in found
    ]


def texts_of(tables: list[Table]) -> list[str]:
    return [
        _clean_text(cells[table.at["text"]], table.place, number) if table.header else cells[0]
        for table in tables
        for number, cells in table.lines
    ]


def read_texts(path: Path, text: str = "") -> list[str]:
    return texts_of(read_unlabelled(members(path), text))


def plain_texts(texts: list[str], place: str) -> Table:
    """With no header, since it is no table that the user wrote."""
    return Table(place, [], [(n, [text]) for n, text in enumerate(texts, 1)], {"text": 0})


def _sorted_out(files: Iterable[Member], wanted: dict[str, str]) -> list[Table | PlainFile]:
    """Each file as a table or as plain text."""
    found: list[Table | PlainFile] = []
    unsure: dict[int, Sheet] = {}
    for file in files:
        if folders.is_note(file):
            continue
        if is_binary_table(file):
            found.append(_whole_table(binary_sheet(file), wanted, file.place))
            continue
        text = file.text()
        reader = None
        if not folders.holds_no_texts(file, text):
            reader = text_reader(text[:HEAD], file.suffix, wanted["text"], file.place)
        if reader and (file.suffix in TABLES or not file.among_others):
            found.append(_whole_table(reader(io.StringIO(text)), wanted, file.place))
            continue
        if reader:
            unsure[len(found)] = reader(io.StringIO(text))
        found.append(PlainFile(file.name, file.place, text))
    # Among many texts, each in a file of its own, a few will look like tables.
    if len(unsure) > sum(isinstance(each, PlainFile) for each in found) / 10:
        for index, sheet in unsure.items():
            found[index] = _whole_table(sheet, wanted, found[index].place)
    return found


def _whole_table(sheet: Sheet, wanted: dict[str, str], place: str) -> Table:
    table = read_table(sheet, wanted, place)
    lines = table.lines = list(table.lines)
    while lines and not "".join(lines[-1][1]).strip():
        lines.pop()
    return table


def _labelled_by_folder(plain: list[PlainFile], place: str) -> list[Texts]:
    lines = {file.place: list(filter(str.strip, split_lines(file.text))) for file in plain}
    if texts := (
        folders.in_parallel(plain, place)
        or folders.by_folder(plain, place)
        or folders.by_name(lines, place)
    ):
        return texts
    if not any(lines.values()):
        raise UserError(f"{place} is empty.")
    raise UserError(
        f"{place} has no labels that can be found: no table, and no folder or file for each"
        " label. If it is a table, give its columns by number, as in --text 1 --label 2."
    )


def _check_beside_tables(plain: list[PlainFile], tables: list[Table], place: str) -> None:
    if folders.by_folder(plain, place):
        raise UserError(f"{place} holds both tables and folders of texts. Name one or the other.")
    suffixes = {Path(table.place).suffix for table in tables}
    for file in plain:
        if part_in_name(Path(file.name).name) or Path(file.place).suffix in suffixes:
            raise UserError(
                f"{file.place} is named like the data beside it, but no labels can be found in it."
                " If it is a table, give its columns by number, as in --text 1 --label 2."
            )


def _rows_of_tables(tables: list[Table], label: str, split: str, place: str) -> list[Row]:
    for table in tables:
        table.lines = [line for line in table.lines if any(map(str.strip, line[1]))]
        rows = [cells for _, cells in table.lines]
        choose_split(table, rows, split, label)
        choose_label(table, rows, label)
    unsplit = [table for table in tables if "split" not in table.at]
    parts = whole_split([table.place for table in tables], place) if unsplit else {}
    if unsplit and len(unsplit) < len(tables) and not parts:
        raise UserError(f"{unsplit[0].place} has no column for the split, but other files do.")
    return [row for table in tables for row in _rows(table, parts.get(table.place, ""))]


def _rows(table: Table, part: str) -> Iterator[Row]:
    text, label, split = table.at["text"], table.at["label"], table.at.get("split")
    for number, cells in table.lines:
        row = Row(_clean_text(cells[text], table.place, number), clean_label(cells[label]), part)
        if split is not None and not _fault(row):
            row = Row(row.text, row.label, part_in_cell(cells[split]))
            if not row.part:
                raise UserError(
                    f"{table.place}, line {number}: the split '{cells[split].strip()}' is not"
                    " train, validation or test."
                )
        yield row


def _rows_of_texts(found: Texts) -> Iterator[Row]:
    for number, (text, label) in enumerate(zip(found.texts, found.labels, strict=True), 1):
        yield Row(_clean_text(text, found.place, number), clean_label(label), found.part)


def _clean_text(text: str, place: str, line: int) -> str:
    if len(text) > MAX_CHARACTERS:
        raise UserError(
            f"{place}, line {line}: a text of {len(text):,} characters;"
            f" the limit is {MAX_CHARACTERS:,}."
        )
    return unicodedata.normalize("NFC", text.replace("\r\n", "\n").strip())


def _fault(row: Row) -> str:
    """Why a row is left out, if it is."""
    if not row.text:
        return "no text"
    if row.label in MISSING:
        return f"the label {row.label.upper()}"
    return "" if row.label else "no label"


def _check_labels(rows: list[Row], place: str) -> None:
    labels = dict.fromkeys(row.label for row in rows)
    if not labels:
        raise UserError(f"{place} has no row with both a text and a label.")
    # Combinations soon pass the limit, but a column of sentences is no such thing.
    if len(labels) <= max(MAX_LABELS, len(rows) / 5) and (joined := combination(labels)):
        raise several_labels(place, joined)
    if len(labels) > MAX_LABELS:
        raise UserError(
            f"{place} has {len(labels):,} different labels; the limit is {MAX_LABELS}."
            " Is the label column the right one?"
        )


def _common_columns(tables: list[Table]) -> dict[str, str]:
    """Those that hold for every file, and so may be written into a study."""
    first = tables[0].columns if tables else {}
    return {
        role: name
        for role, name in first.items()
        if all(table.columns.get(role) == name for table in tables)
    }
