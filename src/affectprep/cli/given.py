"""The texts that `clean` and `predict` are given."""

import io
import sys
from pathlib import Path
from typing import Any

from affectprep.files import decode, split_lines
from affectprep.sources.archives import Member, members
from affectprep.sources.own import plain_texts, read_unlabelled
from affectprep.sources.tables.table import Table


def read_given(file: Path | None, text: str) -> list[Table]:
    """What comes through a pipe is plain lines, unless `text` names a column."""
    if file is None or str(file) == "-":
        place, data = "standard input", sys.stdin.buffer.read()
    elif file.is_file() or file.is_dir():
        tables = read_unlabelled(members(file), text)
        for note in (note for table in tables for note in table.notes):
            print(f"affectprep: {note}", file=sys.stderr)
        return tables
    else:
        place, data = str(file), file.read_bytes()
    if not text:
        return [plain_texts(split_lines(decode(place, data)), place)]
    piped: Any = io.BytesIO(data)
    return read_unlabelled([Member("", place, io.BufferedReader(piped))], text)
