"""The stages that bring in what others made: sources, and the word lists built from them."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from affectprep.costs import Cost
from affectprep.embeddings import sentences
from affectprep.errors import UserError
from affectprep.files import Damaged, content_digest, link_files
from affectprep.sources.records import Hub, Source
from affectprep.store import editions
from affectprep.store.entry import Entry, readable
from affectprep.text import lexicons


@dataclass(frozen=True, eq=False, kw_only=True)
class Download(Entry):
    stage, rule, lasting = "sources", "fetch", False

    source: Source | Hub
    edition: str = ""  # of one that no fingerprint pins

    @classmethod
    def of(cls, source: Source | Hub, store: Path) -> Download:
        return cls(root=store, source=source, edition=editions.of(source, store))

    def identity(self) -> dict[str, Any]:
        if isinstance(self.source, Hub):
            found = {"hub": self.source.name, "revision": self.source.revision}
            if self.source.as_encoder:
                found["files"] = "encoder"
        else:
            found = self.source.model_dump(include={"name", "fingerprint", "count"})
        return found | {"edition": self.edition} if self.edition else found

    @property
    def name(self) -> str:
        return readable(self.source.name)

    @property
    def words(self) -> int:
        return self.source.words

    @property
    def folder(self) -> Path:
        """Of the source's own files."""
        return self.path / "files"

    def build(self, folder: Path, threads: int) -> None:
        files, edition = self.fetch()
        link_files(files, folder / self.folder.name)  # so that the cache may be emptied
        if edition != self.edition:
            raise UserError(f"{self.name} changed while the study ran. Run it again.")

    def fetch(self) -> tuple[Path, str]:
        """The files in their cache, and their edition, which the store notes."""
        from affectprep.sources.fetch import fetch, fetch_model

        if isinstance(self.source, Hub):
            is_known = self.edition != editions.UNKNOWN
            files = fetch_model(
                replace(self.source, revision=self.edition) if is_known else self.source
            )
            edition = files.name
        else:
            files = fetch(self.source)
            edition = content_digest(files) if self.edition else ""
        editions.note(self.source, self.store, edition)
        return files, edition

    def cost(self) -> Cost:
        if not (millions := self.words / 1e6):  # language data or a pretrained model
            return Cost(0.4, 600, 450 if isinstance(self.source, Hub) else 10)
        return Cost(0.15 + 0.2 * millions, 300 + 40 * min(millions, 12), 5 + 3 * millions)


@dataclass(frozen=True, eq=False, kw_only=True)
class WordLists(Entry):
    stage, rule, version = "lexicons", "lexicons", lexicons.VERSION

    tagger: Download
    wordnet: Download
    stopwords: Download

    def identity(self) -> dict[str, Any]:
        return {"lists": lexicons.identity()}

    @property
    def name(self) -> str:
        return "english"

    def build(self, folder: Path, threads: int) -> None:
        from affectprep.sources.lexicons.build import build_lexicons

        build_lexicons(lambda name: getattr(self, name).folder, folder)

    def cost(self) -> Cost:
        return Cost(7, 900, 66)

    def verify(self, only: set[str] | None = None) -> None:
        try:
            super().verify(only)
        except Damaged as error:
            hint = "To use a word list of your own, name it under `lists:` in the study."
            raise Damaged(f"{error} {hint}") from None


@dataclass(frozen=True, eq=False, kw_only=True)
class Converted(Entry):
    """A pretrained sentence encoder, in the form that ONNX Runtime reads."""

    stage, rule, version = "encoders", "convert", sentences.VERSION

    source: Download | None = None
    file: Path | None = None
    content: str = ""  # the folder's digest

    def identity(self) -> dict[str, Any]:
        return {"content": self.content}

    @property
    def name(self) -> str:
        return self.source.name if self.source else "own"

    @property
    def files(self) -> dict[Path, str]:
        return {self.file: self.content} if self.file else {}

    def build(self, folder: Path, threads: int) -> None:
        from affectprep.embeddings.sentences.converting import convert

        if self.source:
            convert(self.source.folder, folder, self.source.source.name)
        elif self.file:
            convert(self.file, folder, self.file)

    def cost(self) -> Cost:
        return Cost(1.5, 2500, 50)
