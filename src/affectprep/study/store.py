"""The store: everything that is costly, under a name that says what it is.

An entry's digest covers its stage's version, its settings and its inputs' digests. So a changed
setting makes a new entry and destroys nothing, and studies share whatever they have in common.
"""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from affectprep.errors import UserError
from affectprep.files import damaged, digest, read_json, visible_files, write_json
from affectprep.study.stages import STAGES

RECORD = "entry.json"
FILES = "files"  # the folder of a source's own files, within its entry


@dataclass(frozen=True, eq=False)
class Entry:
    store: Path
    stage: str
    name: str  # for people; it follows from the settings, so that equal entries share it
    settings: dict[str, Any]
    inputs: dict[str, list["Entry"]] = field(default_factory=dict)  # by role; several are shards
    job: dict[str, Any] = field(default_factory=dict)  # the settings as objects, for the job
    files: dict[Path, str] = field(default_factory=dict)  # the user's, with their digests
    shard: int = 0
    shards: int = 1
    device: str = "cpu"  # that its job needs
    words: int = 0  # of the text that it works on, roughly; for estimates

    @cached_property
    def digest(self) -> str:
        """The same for every shard, as their number changes no result."""
        inputs = {role: entries[0].digest for role, entries in self.inputs.items()}
        return digest([self.stage, STAGES[self.stage].version, self.settings, inputs])

    @cached_property
    def key(self) -> str:
        shard = f".{self.shard + 1}of{self.shards}" if self.shards > 1 else ""
        device = "" if self.device == "cpu" else f".{self.device}"  # it picks the job's rule
        return f"{self.name}{device}-{self.digest}{shard}"

    @cached_property
    def path(self) -> Path:
        return self.store / self.stage / self.key

    @property
    def upstream(self) -> list["Entry"]:
        return [entry for entries in self.inputs.values() for entry in entries]

    def input(self, role: str) -> Path:
        return self.inputs[role][0].path

    def shards_of(self, role: str) -> list[Path]:
        return [entry.path for entry in self.inputs.get(role, [])]

    def seal(self, folder: Path, facts: dict[str, Any]) -> None:
        """Record what the entry is, how it was made, and a checksum of each of its files."""
        inputs = {role: entries[0].key for role, entries in self.inputs.items()}
        files = {f.relative_to(folder).as_posix(): _checksum(f) for f in visible_files(folder)}
        record = {"key": self.key, "stage": self.stage, "version": STAGES[self.stage].version}
        write_json(
            folder / RECORD,
            record | {"settings": self.settings, "inputs": inputs, **facts, "files": files},
        )

    def record(self) -> dict[str, Any]:
        if not self.path.exists():
            raise UserError(f"{self.path} is not in the store. Run snakemake to make it.")
        record = read_json(self.path / RECORD)
        if record.get("key") != self.key:
            raise damaged(self.path / RECORD, f"it belongs to {record.get('key')}")
        return record

    def contents(self) -> str:
        """A digest of what its job wrote, which on several threads differs from time to time."""
        return digest(self.record()["files"])

    def verify(self, only: set[str] | None = None) -> None:
        """That its files are those that its job wrote. Beyond `only`, their sizes must do."""
        expected = self.record()["files"]
        found = {f.relative_to(self.path).as_posix() for f in visible_files(self.path)} - {RECORD}
        for name in sorted(found | expected.keys()):
            file = self.path / name
            if name not in found or name not in expected:
                raise damaged(
                    file, "it is missing" if name in expected else "it is foreign", self.path
                )
            in_full = only is None or name in only
            if not expected[name].startswith(_checksum(file) if in_full else _size(file)):
                hint = " To use a word list of your own, name it under `lists:` in the study."
                error = damaged(file, "it is not what was written", self.path)
                raise UserError(f"{error}{hint * (self.stage == 'lexicons')}")


def ancestry(entries: list[Entry], through_finished: bool = True) -> Iterator[Entry]:
    """These entries and all that they are made from, each once, inputs first."""
    seen: set[Path] = set()

    def visit(entry: Entry) -> Iterator[Entry]:
        if entry.path not in seen:
            seen.add(entry.path)
            if through_finished or not entry.path.exists():
                for earlier in entry.upstream:
                    yield from visit(earlier)
            yield entry

    for entry in entries:
        yield from visit(entry)


def _size(path: Path) -> str:
    return f"{path.stat().st_size} bytes"


def _checksum(path: Path) -> str:
    crc = 0
    with path.open("rb") as file:
        while data := file.read(2**20):
            crc = zlib.crc32(data, crc)
    return f"{_size(path)}, crc32 {crc:08x}"
