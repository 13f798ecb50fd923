"""Find a user's own split: in the names of files or folders, or in a column."""

import re
from collections.abc import Collection

from affectprep.errors import UserError
from affectprep.sources.tables.columns import name_words

_GLUED = re.compile(
    r"(?:(?P<train>train(?:ing)?)|(?P<test>test(?:ing)?)"
    r"|(?P<validation>val(?:id(?:ation)?)?|dev(?:el(?:opment)?)?))"
    r"(?:[ _-]?(?:set|data(?:set)?|split))?",
    re.IGNORECASE,
)
# A word of its own, as in `reviews_test` or `reviewsTest`, but not in `contest`.
_EDGE = r"(?-i:(?<![^\W\d_])|(?![^\W\d_])|(?<=[a-z])(?=[A-Z]))"
_WORD = re.compile(_EDGE + _GLUED.pattern + _EDGE, re.IGNORECASE)
_COLUMN_WORDS = {"split", "splits", "set", "partition", "subset", "fold", "train", "test"}


def part_in_cell(cell: str) -> str:
    found = _GLUED.fullmatch(cell.strip())
    return str(found.lastgroup) if found else ""


def is_named_for_split(column: str) -> bool:
    return not _COLUMN_WORDS.isdisjoint(name_words(column))


def holds_split(column: str, cells: Collection[str]) -> bool:
    """One value is too little under any other name: a `vehicle` may be a train."""
    if is_named_for_split(column):
        return any(map(part_in_cell, cells))
    parts = set(map(part_in_cell, cells)) - {""} if len(cells) < 10 else set()
    return len(parts) > 1 and "train" in parts


def part_in_name(name: str) -> str:
    """By the first folder or file name in a path that names just one."""
    for level in name.split("/"):
        if len(parts := {str(found.lastgroup) for found in _WORD.finditer(level)}) == 1:
            return parts.pop()
    return ""


def without_part(name: str) -> str:
    return (_WORD if _WORD.search(name) else _GLUED).sub("", name, count=1)


def distinctive(names: list[str]) -> list[str]:
    """Without the words that all begin or end with."""
    words = [re.findall(r"[\W_]*[^\W_]+", name) for name in names]
    for end in (0, -1):
        while (
            all(len(each) > 1 for each in words)
            and len({_trimmed(each[end]).lower() for each in words}) == 1
        ):
            for each in words:
                del each[end]
    return [_trimmed("".join(each)) for each in words]


def _trimmed(name: str) -> str:
    """A minus sign stays."""
    return re.sub(r"^(?!-\d)[\W_]+", "", name)


def parts_named(names: Collection[str]) -> dict[str, str]:
    """The part of each name that has one. Names that all have the same one are no split."""
    short = dict(zip(names, distinctive(list(names)), strict=True))
    parts = {name: part_in_name(rest) for name, rest in short.items()}
    if not any(parts.values()):
        parts = _glued_parts(short)
    if len(set(parts.values())) < 2:
        return {}
    return {name: part for name, part in parts.items() if part}


def _glued_parts(short: dict[str, str]) -> dict[str, str]:
    """`imdbtest` names a part only beside `imdbtrain`."""
    found = {name: _GLUED.search(rest) for name, rest in short.items()}
    parts = {name: str(match.lastgroup) for name, match in found.items() if match}
    training = {without_part(short[name]) for name in parts if parts[name] == "train"}
    alike = {name: part for name, part in parts.items() if without_part(short[name]) in training}
    return {name: alike.get(name, "") for name in short} if len(set(alike.values())) > 1 else {}


def whole_split(names: Collection[str], place: str) -> dict[str, str]:
    """The part of every name, or of none."""
    parts = parts_named(names)
    if parts and (unnamed := [name for name in names if name not in parts]):
        named, part = next(iter(parts.items()))
        raise UserError(
            f"{place}: '{named}' is named for the {part} part of a split, but '{unnamed[0]}' is"
            " not named for one. Put train, validation or test in every name, or in none."
        )
    return parts
