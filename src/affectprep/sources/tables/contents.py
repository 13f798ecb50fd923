"""What a table's cells tell of it, where it has no names to go by."""

import re
from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from affectprep.sources.labels import MAX_LABELS, MISSING, clean_label

type Cells = list[str]
type Line = tuple[int, Cells]  # with its number in the file, from 1

SAMPLE = 200  # rows


def filled(cells: Cells) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def column_of(rows: Sequence[Cells], index: int) -> list[str]:
    """The cells that are not empty."""
    return [cell for cells in rows if index < len(cells) and (cell := cells[index].strip())]


def is_name(cell: str) -> bool:
    """Short, and not a sentence."""
    return len(cell) < 60 and len(cell.split()) <= 4 and not re.search(r"[!?]|\.\s*$", cell)


def is_sentence(cell: str) -> bool:
    """Not a question, which is how a survey names its columns."""
    words, end = len(cell.split()), cell.rstrip()[-1:]
    return (words >= 3 and end in ".!") or (words >= 8 and end not in "?:")


def are_labels(cells: list[str]) -> bool:
    """Whether a column repeats a few short values, other than dates."""
    values = set(cells)
    if not cells or any(len(value) > 60 for value in values):
        return False
    if any(re.search(r"\d:\d\d|\d[-/.]\w+[-/.]\d", value) for value in values):
        return False
    firsts = {clean_label(value.partition(",")[0]) for value in values}  # `3,10` is like `3`
    if all(re.fullmatch(r"-?\d", value) for value in firsts):
        return len(firsts) < len(cells) or firsts == {"0", "1"}
    return len(firsts) <= min(MAX_LABELS, 0.7 * len(cells))


def are_named_labels(cells: list[str]) -> bool:
    """And so not a few texts that recur."""
    return are_labels(cells) and fmean(map(is_name, cells)) >= 0.9


def text_columns(rows: Sequence[Cells], width: int) -> list[int]:
    """The wordiest column, and any that rival it."""
    letters = {}
    for index in range(width):
        cells = column_of(rows[:SAMPLE], index)
        prose = [cell for cell in cells if not re.search(r"^\S+\d\S*$|^http\S+$", cell)]
        dates = sum(bool(re.search(r"\d\d:\d\d", cell)) for cell in cells)
        if prose and dates < 0.9 * len(cells) and not are_named_labels(cells):
            letters[index] = sum(map(str.isalpha, "".join(prose))) / len(cells)
    spaced = [
        index
        for index in letters
        if fmean(len(cell.split()) for cell in column_of(rows[:SAMPLE], index)) >= 2
    ]
    most = max((letters[index] for index in spaced or letters), default=0)
    return [index for index in spaced or letters if letters[index] > most / 8]


class Pattern:
    """What some rows have in common: the values that a column repeats, or the shape of its ids."""

    def __init__(self, rows: Sequence[Cells]) -> None:
        self.values: dict[int, set[str]] = {}
        self.shapes: dict[int, str] = {}
        self.repeating: set[int] = set()
        for index in range(max(map(len, rows), default=0)):
            if not (cells := column_of(rows, index)):
                continue
            if are_labels(cells):
                self.repeating.add(index)
            too_few_to_tell = len(cells) < 10 and all(map(is_name, cells))
            if index in self.repeating or too_few_to_tell:
                self.values[index] = set(map(clean_label, cells))
            shape, count = Counter(map(_shape, cells[:SAMPLE])).most_common(1)[0]
            if "0" in shape and count >= 0.9 * len(cells[:SAMPLE]):
                self.shapes[index] = shape

    def is_row(self, cells: Cells, known_labels: bool = False) -> bool:
        """Whether a line is evidently one more such row, and so no header.

        Without `known_labels`, any number will do in a column that repeats some numbers.
        """
        given = {index: cell.strip() for index, cell in enumerate(cells) if cell.strip()}
        if all(map(str.isdecimal, given.values())):  # as pandas names columns
            return False
        if any(
            re.search(r"[^\W\d]", cell)
            and clean_label(cell[:61]) not in {*self.values.get(index, ()), *MISSING}
            for index, cell in given.items()
            if self.shapes.get(index) == "0"
        ):
            return False
        shapes = self.shapes
        if known_labels:
            shapes = {index: shapes[index] for index in shapes.keys() - self.repeating}
        return any(
            is_sentence(cell)
            or clean_label(cell[:61]) in self.values.get(index, ())
            or _shape(cell) == shapes.get(index)
            for index, cell in given.items()
        )

    def holds_rows(self, cells: Cells, at: int, separator: str) -> bool:
        """Whether a cell is really several rows, which two stray quotes have made into one."""
        lines = [line for line in separator.join(cells).split("\n") if line.strip()]
        telling = [index for index in {*self.values, *self.shapes} - {at} if index < len(cells)]

        def fits(cell: str, index: int) -> bool:
            if index in self.shapes and index not in self.repeating:
                return _shape(cell) == self.shapes[index]
            return clean_label(cell[:61]) in {*self.values[index], clean_label(cells[index])}

        def is_whole(line: str) -> bool:
            pieces = re.sub(r"(?<=\d),(?=\d{3}\b)", "", line).split(separator)  # but for 2,000
            surplus = len(pieces) - len(cells)
            return surplus >= 0 and all(
                fits(pieces[index + surplus if index > at else index], index) for index in telling
            )

        return bool(telling) and len(lines) > 1 and fmean(map(is_whole, lines)) >= 0.8


def _shape(cell: str) -> str:
    return re.sub(r"-?\d+(\.\d+)?", "0", cell)
