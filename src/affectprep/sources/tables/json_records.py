"""The records in JSON Lines, or in one JSON value."""

import json
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, TextIO

from affectprep.errors import UserError
from affectprep.sources.tables.columns import candidates

type Record = dict[str, Any]


def json_records(stream: TextIO, place: str, text: str) -> Iterator[tuple[int, Record]]:
    """Each with the line on which its value starts. `text` is the text's key, if one was named."""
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
        for record in _records(value, text) if isinstance(value, dict) else _listed(value):
            if not isinstance(record, dict):
                raise UserError(f"{place}, line {number}: expected an object with named fields.")
            yield number, record


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


@lru_cache(256)
def text_keys(keys: tuple[str, ...], text: str) -> list[str]:
    return [keys[index] for index in candidates(list(keys), "text", text)]


def _records(whole: Record, text: str) -> list[Any]:
    """An object is one record, or holds them by column, by id, or in a list."""
    values = whole.values()
    if named := text_keys(tuple(whole), text):
        column = whole[named[0]]
        if isinstance(column, str):
            return [whole]
        if isinstance(column, list) and column and isinstance(column[0], dict):
            return column
        if all(isinstance(each, list) and len(each) == len(column) for each in values):
            return [dict(zip(whole, row, strict=True)) for row in zip(*values, strict=True)]
        if all(isinstance(each, dict) for each in values):  # as pandas writes it
            return [{key: each.get(row) for key, each in whole.items()} for row in column]
        return [whole]
    if whole and all(isinstance(each, dict) for each in values):
        return [record | {"id": record.get("id", key)} for key, record in whole.items()]
    lists = [each for each in values if isinstance(each, list) and each]
    if len(lists) == 1 and isinstance(lists[0][0], dict) and text_keys(tuple(lists[0][0]), text):
        return lists[0]
    return [whole]
