"""The formats of fastText and Weka."""

import re
from collections.abc import Iterable, Iterator

from affectprep.errors import UserError
from affectprep.sources.tables.contents import Line

_FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__(\S+?)(?:\s*,)?(?!\S)\s*")
_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ARFF_VALUE = re.compile(rf"""\s*({_QUOTED}|[^,'"%\s][^,%]*?|)\s*(,|(?:%.*)?$)""")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


def is_fasttext(head: list[str]) -> bool:
    lines = list(filter(str.strip, head))
    return sum("__label__" in line for line in lines) > len(lines) / 2


def fasttext(lines: Iterable[str]) -> Iterator[Line]:
    """A text and its labels, which may stand anywhere in the line."""
    for number, line in enumerate(lines, 1):
        labels = list(dict.fromkeys(_FASTTEXT_LABEL.findall(line)))
        label = str(labels) if len(labels) > 1 else "".join(labels)
        yield number, [_FASTTEXT_LABEL.sub("", line).strip(), label]


def is_arff(head: list[str]) -> bool:
    """A tweet, too, may begin with @relation."""
    lines = (line.lower() for line in map(str.strip, head) if line and not line.startswith("%"))
    return next(lines, "").startswith("@relation") and next(lines, "").startswith("@attribute")


def arff(lines: Iterable[str], place: str) -> tuple[dict[str, str], Iterator[Line]]:
    """The type of each attribute, and the rows."""
    numbered = enumerate(map(str.strip, lines), 1)
    types = {}
    for _, line in numbered:
        if declared := re.match(rf"(?i)@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", line):
            types[_unquoted(declared[1])] = declared[2].lower()
        elif line.lower().startswith("@data"):
            break
    rows = (
        (number, _arff_row(line, len(types), f"{place}, line {number}"))
        for number, line in numbered
        if line and not line.startswith("%")
    )
    return types, rows


def _arff_row(line: str, width: int, place: str) -> list[str]:
    if line.startswith("{"):
        raise UserError(f"{place}: a sparse ARFF row. Save the data before it became word counts.")
    cells, start = [], 0
    while found := _ARFF_VALUE.match(line, start):
        cells.append("" if found[1] == "?" else _unquoted(found[1]))
        start = found.end()
        if found[2] != ",":
            break
    if found and len(cells) == width + 1 and cells[-1].startswith("{"):  # the row's weight
        cells.pop()
    if not found or len(cells) != width:
        raise UserError(f"{place}: expected {width} values. A quote within a text is written \\'.")
    return cells


def _unquoted(value: str) -> str:
    if not value.startswith(("'", '"')):
        return value
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), value[1:-1])
