"""A user's own labelled data: tables, or a folder per label."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path, PurePosixPath

from affectprep.errors import UserError
from affectprep.files import split_lines
from affectprep.sources.archives import members
from affectprep.sources.columns import candidates, find_column, name_words
from affectprep.sources.labels import MAX_LABELS, MISSING, clean_label
from affectprep.sources.parts import holds_split, part_in_cell, whole_split
from affectprep.sources.rows import Labelled, Row
from affectprep.sources.sheets import SPREADSHEETS, Line, Sheet, read_sheet

MAX_CHARACTERS = 5_000_000  # in one text

_TABLES = (*SPREADSHEETS, "csv", "tsv", "json", "jsonl", "ndjson", "parquet")


def read_own(path: Path, text: str = "", label: str = "", split: str = "") -> Labelled:
    """The arguments name columns. Text and label are found unasked where they are evident."""
    wanted = {"text": text, "label": label} | ({"split": split} if split else {})
    tables: dict[str, list[Row]] = {}
    filed: list[tuple[tuple[str, ...], str]] = []
    columns: dict[str, str] = {}
    for file in members(path):
        name = PurePosixPath(file.name)
        if name.suffix[1:].lower() in _TABLES or file.place == str(path):
            columns, found = _table(read_sheet(file), wanted, file.place)
            tables[file.place] = found
        else:
            filed.append((name.parts, _clean_text(file.text(), file.place)))
    parts = whole_split(tables, str(path))
    rows = [
        row._replace(part=row.part or parts.get(place, ""))
        for place, found in tables.items()
        for row in found
    ]
    in_folders = list(_by_folder(filed, str(path)))
    if rows and in_folders:
        raise UserError(f"{path} holds both tables and folders of texts. Name one or the other.")
    rows += in_folders

    kept = [row for row in rows if not _fault(row)]
    labels = {row.label for row in kept}
    if not kept:
        raise UserError(f"{path} has no row with both a text and a label.")
    if len(labels) > MAX_LABELS:
        raise UserError(
            f"{path} has {len(labels):,} different labels; the limit is {MAX_LABELS}."
            " Is the label column the right one?"
        )
    return Labelled(kept, dict(Counter(filter(None, map(_fault, rows)))), columns)


def _fault(row: Row) -> str:
    """Why a row is left out, if it is."""
    if not row.text:
        return "no text"
    if row.label in MISSING:
        return f"the label {row.label.upper()}"
    return "" if row.label else "no label"


def read_texts(path: Path, text: str = "") -> list[str]:
    """Unlabelled texts: a table's text column, or a file's lines. Empty ones keep their place."""
    texts: list[str] = []
    for file in members(path):
        if text or PurePosixPath(file.name).suffix[1:].lower() in _TABLES:
            _, rows = _table(read_sheet(file), {"text": text}, file.place)
            texts += [row.text for row in rows]
        else:
            texts += split_lines(file.text())
    return texts


def _clean_text(text: str, place: str) -> str:
    if len(text) > MAX_CHARACTERS:
        raise UserError(
            f"{place}: a text of {len(text):,} characters; the limit is {MAX_CHARACTERS:,}."
        )
    return unicodedata.normalize("NFC", text.replace("\r\n", "\n").strip())


def _by_folder(files: list[tuple[tuple[str, ...], str]], place: str) -> Iterator[Row]:
    """`label/text.txt` or `train/label/text.txt`, below whatever folder holds them all."""
    levels = zip(*(parts[:-1] for parts, _ in files), strict=False)
    root = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    tops = {parts[root] for parts, _ in files if parts[root + 1 : -1]}
    split = whole_split(sorted(tops), place)
    for parts, text in sorted(files):
        folders = parts[root:-1]
        part = split.get(folders[0], "") if folders else ""
        if labels := folders[bool(part) :]:  # a file beside the labels' folders is a readme
            yield Row(text, clean_label(labels[0]), part)


def _table(sheet: Sheet, wanted: dict[str, str], place: str) -> tuple[dict[str, str], list[Row]]:
    filled = [line for line in sheet.lines if any(map(str.strip, line.cells))]
    if not filled:
        raise UserError(f"{place} is empty.")
    top = _header(filled, wanted)
    header = [name.strip() for name in top.cells]
    at = {role: find_column(header, role, name, place) for role, name in wanted.items()}
    if len(set(at.values())) < len(at):
        raise UserError(f"{place}: one column cannot have two roles ({', '.join(at)}).")
    if "label" in wanted:  # files that were joined repeat their header
        names = [name_words(name[:60]) for name in header]
        lines = [
            line
            for line in filled[filled.index(top) :]
            if not all(name_words(c[:60]) == n for c, n in zip(line.cells, names, strict=False))
        ]
    else:  # each row gets an answer, even a blank one
        lines = sheet.lines[sheet.lines.index(top) + 1 : sheet.lines.index(filled[-1]) + 1]
    for index, name in enumerate(header):
        if "label" in at and index not in at.values():
            cells = {line.cells[index] for line in lines if index < len(line.cells)}
            if holds_split(name, cells):
                at.setdefault("split", index)
    rows = list(_rows(lines, header, at, place))
    if sheet.separator:
        _check_swallowed(lines, rows, sheet.separator, place)
    return {role: header[index] for role, index in at.items()}, rows


def _header(lines: list[Line], wanted: dict[str, str]) -> Line:
    """A title may stand above it."""
    for line in lines[:20]:
        names = [cell.strip() if len(cell) < 60 else "" for cell in line.cells]
        if all(candidates(names, role, name) for role, name in wanted.items()):
            return line
    return next((line for line in lines[:20] if sum(map(bool, line.cells)) > 1), lines[0])


def _rows(lines: list[Line], header: list[str], at: dict[str, int], place: str) -> Iterator[Row]:
    width = max(index for index, name in enumerate(header) if name) + 1
    for number, cells in lines:
        where = f"{place}, line {number}"
        if any(map(str.strip, cells[len(header) :])):
            raise UserError(
                f"{where}: {len(cells)} fields, but the header has {width}."
                " A text that holds the separator must be in quotes."
            )
        value = {role: cells[index] if index < len(cells) else "" for role, index in at.items()}
        row = Row(_clean_text(value["text"], where), clean_label(value.get("label", "")))
        if "split" in value and not _fault(row):
            if not (part := part_in_cell(value["split"])):
                raise UserError(
                    f"{where}: the split '{value['split']}' is not train, validation or test."
                )
            row = row._replace(part=part)
        yield row


def _check_swallowed(lines: list[Line], rows: list[Row], separator: str, place: str) -> None:
    """Two stray quotes turn all that lies between them into one valid cell."""
    labels = {row.label for row in rows} - {""}
    for number, cells in lines:
        for inner in (cell.split("\n") for cell in cells if "\n" in cell):
            like_rows = sum(
                separator in line and any(clean_label(c) in labels for c in line.split(separator))
                for line in inner
            )
            if like_rows >= len(inner) - 1 and (
                like_rows > 1 or not re.search(r"\d", "".join(labels))
            ):
                raise UserError(
                    f"{place}, line {number}: a quote opens here and takes in the next rows."
                    " Put the whole text in quotes, and double the quotes inside it."
                )
