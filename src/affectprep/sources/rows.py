"""A labelled dataset, as every reader gives it."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

PARTS = ("train", "validation", "test")


class Row(NamedTuple):
    text: str
    label: str
    part: str = ""  # one of PARTS, if the data brings its own split


@dataclass(frozen=True)
class Labelled:
    rows: list[Row]
    skipped: int = 0  # rows of a user's file that had no text or no label
    columns: dict[str, str] = field(default_factory=dict)  # by role

    def summary(self) -> dict[str, Any]:
        texts = [row.text for row in self.rows]
        return {
            "rows": len(self.rows),
            "labels": dict(sorted(Counter(row.label for row in self.rows).items())),
            "duplicates": len(texts) - len(set(texts)),
            "empty": self.skipped + texts.count(""),
            "fingerprint": fingerprint(self.rows)[0],
        }


def fingerprint(items: Iterable[object]) -> tuple[str, int]:
    """The SHA-256 and the number of some rows or documents."""
    digest, count = hashlib.sha256(), 0
    for item in items:
        digest.update(json.dumps(item, sort_keys=True).encode() + b"\n")
        count += 1
    return digest.hexdigest(), count
