"""The stages from tokens to embeddings, and from those to features and probes."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from affectprep.costs import Cost
from affectprep.embeddings.base import (
    Embedding,
    Loaded,
    Preparation,
    Pretrained,
    Reader,
    Trained,
    Training,
)
from affectprep.embeddings.probes import probes
from affectprep.embeddings.token_vectors import Lookup
from affectprep.evaluation.splits import UNUSED
from affectprep.files import map_array, read_arrays, write_arrays
from affectprep.settings import Facts
from affectprep.store.downloads import Download, WordLists
from affectprep.store.entry import Entry
from affectprep.store.texts import Split
from affectprep.store.tokens import Cleaned, corpus_of
from affectprep.text.blocks import VOCABULARY
from affectprep.text.lexicons import Lexicons
from affectprep.text.recipes import RECIPES
from affectprep.text.tokens import offsets_of

TEXTS_AT_ONCE = 2048


@dataclass(frozen=True, eq=False, kw_only=True)
class Prepared(Entry):
    stage, rule, lasting = "cooccurrences", "cooccur", False

    tokens: tuple[Cleaned, ...]  # all of them, as each shard needs the whole vocabulary
    work: Preparation

    def identity(self) -> dict[str, Any]:
        return self.work.identity()

    def build(self, folder: Path, threads: int) -> None:
        self.work.run(corpus_of(self.tokens), corpus_of([self.tokens[self.shard]]), folder)

    def cost(self) -> Cost:
        return self.work.cost(self.words)

    def verify_inputs(self) -> None:
        for earlier in self.tokens:
            earlier.verify(None if earlier.shard == self.shard else {VOCABULARY})


@dataclass(frozen=True, eq=False, kw_only=True)
class Vectors(Entry):
    """An embedding, of either origin."""

    stage, rule, version = "embeddings", "embed", 2

    tokens: tuple[Cleaned, ...] = ()  # that it was trained on
    model: Embedding

    @property
    def kind(self) -> str:
        return f"{self.rule} {self.model.type} {self.device}"

    @property
    def extras(self) -> set[str]:
        return self.model.extras

    def load(self, threads: int = 1) -> Loaded:
        return self.model.load(self.path, threads)

    def cost(self) -> Cost:
        return self.model.cost(sum(shard.words for shard in self.tokens))


@dataclass(frozen=True, eq=False, kw_only=True)
class TrainedVectors(Vectors):
    prepared: tuple[Prepared, ...]
    model: Trained
    seed: int

    def identity(self) -> dict[str, Any]:
        return self.model.identity() | {"seed": self.seed}

    @property
    def name(self) -> str:
        return f"{self.model.type}-{self.tokens[0].name}-seed{self.seed}"

    @property
    def device(self) -> str:
        return self.model.accelerator[0]

    @property
    def resumes(self) -> bool:
        return getattr(self.model, "backend", "") != "gensim"

    @property
    def accelerators(self) -> int:
        return self.model.accelerator[1]

    @property
    def threads(self) -> int:
        return self.model.threads

    def build(self, folder: Path, threads: int) -> Facts:
        self.model.start_process()
        # Named by the entry's digest, so those of other settings or other text are never found.
        checkpoints = self.store / "checkpoints" / self.key
        corpus, prepared = corpus_of(self.tokens), [shard.path for shard in self.prepared]
        resumed = {"resumed": True} if checkpoints.exists() else {}
        facts = self.model.train(
            Training(self.model, corpus, self.seed, threads, folder, checkpoints, prepared)
        )
        shutil.rmtree(checkpoints, ignore_errors=True)
        return facts | resumed


@dataclass(frozen=True, eq=False, kw_only=True)
class TakenVectors(Vectors):
    model: Pretrained
    source: Download | None = None
    file: Path | None = None
    content: str = ""  # the file's digest

    def identity(self) -> dict[str, Any]:
        return self.model.identity() | ({"content": self.content} if self.file else {})

    @property
    def name(self) -> str:
        return self.model.type

    @property
    def files(self) -> dict[Path, str]:
        return {self.file: self.content} if self.file else {}

    def build(self, folder: Path, threads: int) -> Facts:
        return self.model.take(
            self.source.folder if self.source else next(iter(self.files)), folder
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class Probe(Entry):
    stage, rule, version = "probes", "probe", 2

    embedding: Vectors
    lexicons: WordLists

    @property
    def extras(self) -> set[str]:
        return {"gensim"}  # it ships the rated pairs and the analogies

    def build(self, folder: Path, threads: int) -> Facts:
        recipe = next((shard.recipe for shard in self.embedding.tokens), RECIPES["basic"])
        vectors: Any = self.embedding.load()
        return {"probes": probes(vectors, recipe, Lexicons(self.lexicons.path, recipe.lists))}

    def cost(self) -> Cost:
        return Cost(0.5 + self.embedding.model.width / 150, 700)


@dataclass(frozen=True, eq=False, kw_only=True)
class Features(Entry):
    """Each token's vector, in float16. Rows that no fold uses get none."""

    stage, rule, lasting = "features", "features", False

    tokens: Cleaned
    splits: Split
    embedding: Vectors
    reader: Reader

    @property
    def model(self) -> Embedding:
        return self.embedding.model

    def identity(self) -> dict[str, Any]:
        return self.reader.features_identity()

    @property
    def name(self) -> str:
        return f"{self.tokens.name}-{self.model.type}"

    @property
    def kind(self) -> str:
        return f"{self.rule} {self.model.type} {self.device}"

    @property
    def extras(self) -> set[str]:
        return self.model.extras

    @property
    def device(self) -> str:
        return self.model.accelerator[0]

    @property
    def threads(self) -> int:
        return self.model.threads

    def build(self, folder: Path, threads: int) -> Facts:
        self.model.start_process()
        features = self.reader.load(self.embedding.path, threads).features
        used = (self.splits.load().roles != UNUSED).any(axis=0)
        texts = corpus_of([self.tokens]).whole().words()
        texts = [text if wanted else [] for text, wanted in zip(texts, used, strict=True)]
        offsets = offsets_of(np.array([len(text) for text in texts]))
        shape = features([["a"]]).shape[1:]
        header = {"descr": "<f2", "fortran_order": False, "shape": (int(offsets[-1]) + 1, *shape)}
        # Written, not mapped: a full disk is then an error, and the pages do not count as memory.
        with (folder / "features.npy").open("wb") as file:
            np.lib.format.write_array_header_1_0(file, header)
            for start in range(0, len(texts), TEXTS_AT_ONCE):
                file.write(features(texts[start : start + TEXTS_AT_ONCE]).astype("<f2").tobytes())
            file.write(np.zeros(shape, "<f2").tobytes())  # the placeholder
        write_arrays(folder / "offsets.npz", offsets=offsets)
        return {"embedding": self.embedding.contents()}

    def load(self) -> Lookup:
        offsets = read_arrays(self.path / "offsets.npz")["offsets"]
        return Lookup.of(map_array(self.path / "features.npy"), np.arange(offsets[-1]), offsets)

    def cost(self) -> Cost:
        tokens = 1.2 * self.words * self.splits.share_used
        return self.reader.reading_cost(tokens) + Cost(0, 0, 2e-6 * tokens * self.model.width)
