"""A labelled dataset, as every reader gives it."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from affectprep.text import sameness

PARTS = ("train", "validation", "test")


class Row(NamedTuple):
    text: str
    label: str
    part: str = ""  # one of PARTS, if the data brings its own split


@dataclass(frozen=True)
class Labelled:
    rows: list[Row]
    left_out: dict[str, int] = field(default_factory=dict)  # rows of a user's file, by reason
    columns: dict[str, str] = field(default_factory=dict)  # by role
    notes: list[str] = field(default_factory=list)  # what else the user should know of the reading

    @property
    def skipped(self) -> int:
        return sum(self.left_out.values())

    def summary(self) -> dict[str, Any]:
        texts = [row.text for row in self.rows]
        parts = Counter(row.part for row in self.rows)
        return {
            "rows": len(self.rows),
            "labels": dict(sorted(Counter(row.label for row in self.rows).items())),
            "parts": {part: parts[part] for part in PARTS if parts[part]},
            "duplicates": len(texts) - len(set(sameness.groups(texts).tolist())),
            "empty": self.skipped + texts.count(""),
            "left_out": self.left_out,
            "fingerprint": fingerprint(self.rows)[0],
        }


def by_reason(left_out: dict[str, int]) -> str:
    return "; ".join(f"{reason}: {count:,}" for reason, count in left_out.items())


def fingerprint(items: Iterable[object]) -> tuple[str, int]:
    """The SHA-256 and the number of some rows or documents."""
    digest, count = hashlib.sha256(), 0
    for item in items:
        digest.update(json.dumps(item, sort_keys=True).encode() + b"\n")
        count += 1
    return digest.hexdigest(), count
