"""The stages from a file to raw text, and to a dataset's splits."""

import heapq
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from affectprep.costs import BLOCK, Cost
from affectprep.errors import UserError
from affectprep.evaluation.splits import Splits, split
from affectprep.files import digest, read_arrays, read_json, visible_files, write_arrays, write_json
from affectprep.settings import Facts
from affectprep.sources import corpora, reading
from affectprep.sources.archives import members
from affectprep.sources.own import read_own
from affectprep.sources.raw import read_documents, write_documents
from affectprep.sources.records import sources
from affectprep.sources.rows import PARTS, Row
from affectprep.sources.wikitext import plain
from affectprep.store.downloads import Download
from affectprep.store.entry import RECORD, Entry, readable
from affectprep.text import tokenizer

_PACKED = (".gz", ".bz2", ".xz", ".zip", ".tgz", ".xlsx", ".parquet")


@dataclass(frozen=True, eq=False, kw_only=True)
class RawText(Entry):
    """A corpus or a dataset: a built-in source, or the user's file."""

    stage, rule, version = "texts", "read", 2

    is_corpus: bool
    source: Download | None = None
    file: Path | None = None
    content: str = ""  # the file's digest
    columns: dict[str, str] = field(default_factory=dict)  # by role
    first_words: int | None = None  # of a corpus: read only the first documents, up to so many

    def identity(self) -> dict[str, Any]:
        kind = (
            {"kind": "corpus", "words": self.first_words} if self.is_corpus else {"kind": "dataset"}
        )
        return kind | self.columns | ({"content": self.content} if self.file else {})

    @property
    def name(self) -> str:
        if not self.file:
            return super().name
        # A folder's digest does not cover its own name.
        return readable(self.file.name.partition(".")[0]) if self.file.is_file() else "folder"

    @property
    def words(self) -> int:
        whole = sum(size for _, size in self._own_files) if self.file else self.upstream[0].words
        return min(whole, self.first_words or whole) // self.shards

    @property
    def rows(self) -> float:
        """Roughly."""
        return self.words / 20 if self.file else sources()[self.name].count

    @cached_property
    def labels(self) -> dict[str, int]:
        """Of a dataset that has been read, with the rows of each."""
        return dict(self.record()["summary"]["labels"])

    @property
    def files(self) -> dict[Path, str]:
        return {self.file: self.content} if self.file else {}

    @property
    def extras(self) -> set[str]:
        return {"parquet" for suffix, _ in self._own_files if suffix == ".parquet"}

    def build(self, folder: Path, threads: int) -> Facts:
        return self._read_corpus(folder) if self.is_corpus else self._read_dataset(folder)

    def cost(self) -> Cost:
        millions = self.words / 1e6
        held = min(millions * self.shards, BLOCK) if self.is_corpus else 2 * millions
        # One shard reads all of a file that cannot be parted.
        seconds = 0.2 + (0.15 if self.is_corpus else 1.4) * millions
        return Cost(seconds, 300 + 50 * held, 6.3 * millions, at_worst=self.shards)

    def verify_inputs(self) -> None:
        if self.source:  # the first shard's job checks its content for all
            self.source.verify(only=set() if self.shard else None)

    def _read_dataset(self, folder: Path) -> Facts:
        if self.source:
            data = reading.read_dataset(sources()[self.name], self.source.folder)
        elif self.file:
            data = read_own(self.file, **self.columns)
        write_documents((row.text for row in data.rows), folder)
        _, labels, parts = zip(*data.rows, strict=True)
        write_json(folder / "labels.json", {"labels": labels, "parts": parts})
        return {"summary": data.summary(), "notes": data.notes}

    def _read_corpus(self, folder: Path) -> Facts:
        share, facts = (self.shard, self.shards), {}
        if self.source:
            documents = reading.read(sources()[self.name], self.source.folder, *share)
            # Fetched again, it may be packed otherwise, and its bytes then fall to other shards.
            facts["fetched"] = (self.source.path / RECORD).stat().st_mtime_ns
        elif self.file:
            documents = corpora.documents(members(self.file, "*", *share), self.columns["text"])
        return facts | {"documents": write_documents(_up_to(self.first_words, documents), folder)}

    @cached_property
    def _own_files(self) -> list[tuple[str, int]]:
        """The suffix of each, and a guess at its words."""
        files = visible_files(self.file) if self.file else []
        return [(f.suffix, f.stat().st_size // (2 if f.suffix in _PACKED else 6)) for f in files]


@dataclass(frozen=True, eq=False, kw_only=True)
class Mixture(RawText):
    """A corpus of several built-in ones, with equally many of the first words of each."""

    parts: tuple[Download, ...]

    def identity(self) -> dict[str, Any]:
        return super().identity() | {"parts": [part.digest for part in self.parts]}

    @property
    def name(self) -> str:
        return readable("+".join(part.name for part in self.parts))

    @property
    def words(self) -> int:
        return sum(min(part.words, self._share) for part in self.parts)

    def verify_inputs(self) -> None:
        for part in self.parts:
            part.verify()

    def _read_corpus(self, folder: Path) -> Facts:
        """The parts alternate, as a model that read one of them last would lean towards it."""
        whole = [reading.read(sources()[part.name], part.folder) for part in self.parts]
        each = [_up_to(self._share, documents) for documents in whole]
        documents = (document for _, document in heapq.merge(*map(_with_words_so_far, each)))
        return {"documents": write_documents(documents, folder)}

    @property
    def _share(self) -> int:
        assert self.first_words
        return self.first_words // len(self.parts)


@dataclass(frozen=True, eq=False, kw_only=True)
class Split(Entry):
    stage, rule, version = "splits", "split", 4

    text: RawText
    folds: int
    test: float
    validation: float
    train_rows: int | None
    seed: int

    def identity(self) -> dict[str, Any]:
        return self._options | {"tokenizer": tokenizer.VERSION}  # it says which texts are equal

    @property
    def _options(self) -> dict[str, Any]:
        names = ("folds", "test", "validation", "train_rows", "seed")
        return {name: getattr(self, name) for name in names}

    @cached_property
    def test_set(self) -> str:
        """Equal for splits with the same test rows, whatever they train on."""
        return digest([self.text.digest, [self.folds, self.test, self.seed]])

    @property
    def classes(self) -> int:
        """A guess, until the dataset has been read."""
        return len(self.text.labels) if self.text.path.exists() else 3

    @property
    def share_used(self) -> float:
        """Of the rows, roughly, under a limit on training rows."""
        return min(1.0, 0.1 + (self.train_rows or self.text.rows) / max(self.text.rows, 1))

    def build(self, folder: Path, threads: int) -> Facts:
        known = read_json(self.text.path / "labels.json")
        rows = list(
            map(Row, read_documents(self.text.path), known["labels"], known["parts"], strict=True)
        )
        try:
            made = split(rows, **self._options)
        except UserError as error:
            raise UserError(f"{self.text.file or self.name}: {error}") from None
        write_json(folder / "classes.json", {"classes": made.classes})
        write_arrays(
            folder / "splits.npz", labels=made.labels, roles=made.roles, groups=made.groups
        )
        read = self.text.record()
        return {
            "rows": {part: len(made.rows(0, role)) for role, part in enumerate(PARTS)},
            "left_out": read["summary"]["left_out"] | made.left_out,
            "notes": read["notes"],
        }

    def load(self, drawing: int | None = None) -> Splits:
        """Given a seed, any folds are drawn anew. A single split is the same for all."""
        arrays = read_arrays(self.path / "splits.npz")
        classes = read_json(self.path / "classes.json")["classes"]
        stored = Splits(classes, arrays["labels"], arrays["roles"], arrays["groups"])
        if drawing is None or not self.folds:
            return stored
        return stored.redrawn(self.validation, self.train_rows, drawing + self.seed)

    def cost(self) -> Cost:
        millions = self.words / 1e6
        return Cost(0.03 + millions, 400 + 100 * millions, 0.1 + 0.3 * millions)


def _up_to(words: int | None, documents: Iterable[str]) -> Iterator[str]:
    if words is None:
        yield from documents
        return
    for document in map(plain, documents):
        yield document
        words -= len(document.split())
        if words <= 0:
            return


def _with_words_so_far(documents: Iterable[str]) -> Iterator[tuple[int, str]]:
    words = 0
    for document in documents:
        words += len(document.split())
        yield words, document
