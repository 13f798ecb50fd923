"""What every entry of the store is."""

import re
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Self

from affectprep.costs import Cost
from affectprep.errors import UserError
from affectprep.files import damaged, digest, read_json, visible_files, write_json
from affectprep.settings import Facts

RECORD = "entry.json"


@dataclass(frozen=True, eq=False, kw_only=True)
class Entry(ABC):
    """A subclass is a stage. Its fields that are entries, or tuples of shards, are its inputs."""

    stage: ClassVar[str]  # its folder in the store
    rule: ClassVar[str]  # in workflow/rules
    version: ClassVar[int] = 1  # raise it when the output changes; tests/test_golden.py checks that
    lasting: ClassVar[bool] = True  # otherwise it is quick to make again, and `prune` deletes it

    root: Path | None = None  # the store, for an entry with no inputs to tell
    shard: int = 0
    shards: int = 1

    @abstractmethod
    def build(self, folder: Path, threads: int) -> Facts | None:
        """Fill the folder."""

    @abstractmethod
    def cost(self) -> Cost: ...

    def identity(self) -> dict[str, Any]:
        """All that decides its output, besides its inputs."""
        return {}

    @property
    def name(self) -> str:
        """For people. It follows from the identity, so that equal entries share it."""
        return self.upstream[0].name

    @property
    def kind(self) -> str:
        """Of work. The estimates of one kind tend to err alike."""
        return self.rule

    @property
    def words(self) -> int:
        """Of the text that it works on, roughly; for estimates."""
        return sum(entry.words for entry in next(iter(self.inputs.values()))) // self.shards

    @property
    def files(self) -> dict[Path, str]:
        """The user's files that it reads, with the digests that it was planned from."""
        return {}

    @property
    def extras(self) -> set[str]:
        return set()

    @property
    def device(self) -> str:
        return "cpu"

    @property
    def accelerators(self) -> int:
        return int(self.device != "cpu")

    @property
    def threads(self) -> int:
        return 1

    @property
    def resumes(self) -> bool:
        """Whether a further job can go on where one was stopped."""
        return False

    def verify_inputs(self) -> None:
        for earlier in self.upstream:
            earlier.verify()

    def in_shards(self, shards: int) -> tuple[Self, ...]:
        return tuple(replace(self, shard=shard, shards=shards) for shard in range(shards))

    @cached_property
    def inputs(self) -> dict[str, tuple[Entry, ...]]:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        several = {role: v if isinstance(v, tuple) else (v,) for role, v in values.items()}
        return {role: v for role, v in several.items() if v and isinstance(v[0], Entry)}

    @cached_property
    def upstream(self) -> list[Entry]:
        return [entry for entries in self.inputs.values() for entry in entries]

    @cached_property
    def digest(self) -> str:
        """The same for every shard, as their number changes no result."""
        inputs = {role: entries[0].digest for role, entries in self.inputs.items()}
        return digest([self.stage, self.version, self.identity(), inputs])

    @cached_property
    def key(self) -> str:
        shard = f".{self.shard + 1}of{self.shards}" if self.shards > 1 else ""
        device = "" if self.device == "cpu" else f".{self.device}"  # it picks the job's rule
        return f"{self.name}{device}-{self.digest}{shard}"

    @cached_property
    def store(self) -> Path:
        return self.root or self.upstream[0].store

    @cached_property
    def path(self) -> Path:
        return self.store / self.stage / self.key

    @property
    def log(self) -> Path:
        return self.store / "logs" / self.stage / f"{self.key}.log"

    def seal(self, folder: Path, facts: dict[str, Any]) -> None:
        """Record what the entry is, how it was made, and a checksum of each of its files."""
        inputs = {role: entries[0].key for role, entries in self.inputs.items()}
        files = {f.relative_to(folder).as_posix(): _checksum(f) for f in visible_files(folder)}
        record = {"key": self.key, "stage": self.stage, "version": self.version}
        write_json(
            folder / RECORD,
            record | {"settings": self.identity(), "inputs": inputs, **facts, "files": files},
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
                raise damaged(file, "it is not what was written", self.path)


def ancestry(entries: Iterable[Entry], through_finished: bool = True) -> Iterator[Entry]:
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


def readable(name: str) -> str:
    """As a part of an entry's name."""
    return re.sub(r"[^a-zA-Z0-9+_-]+", "-", name)[:60].strip("-") or "own"


def _size(path: Path) -> str:
    return f"{path.stat().st_size} bytes"


def _checksum(path: Path) -> str:
    crc = 0
    with path.open("rb") as file:
        while data := file.read(2**20):
            crc = zlib.crc32(data, crc)
    return f"{_size(path)}, crc32 {crc:08x}"
