"""What every embedding model is."""

import shutil
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, ClassVar, Protocol

from pydantic import PositiveInt

from affectprep import costs
from affectprep.costs import Cost
from affectprep.embeddings.token_vectors import Contextual, TokenVectors
from affectprep.embeddings.vectors import TextVectors, WordVectors
from affectprep.settings import Component, Facts, types_in
from affectprep.sources.records import Hub
from affectprep.text.blocks import Corpus
from affectprep.text.tokens import Tokens


@dataclass(frozen=True)
class Training[S]:
    settings: S
    corpus: Corpus
    seed: int
    threads: int
    folder: Path
    checkpoints: Path  # outlives a killed job, and belongs to these settings and this text alone
    prepared: list[Path]  # what the model's preparation wrote, by shard


class Loaded(Protocol):
    def of(self, tokens: Tokens) -> TokenVectors: ...


class Preparation(Protocol):
    """Work on each shard of a corpus that the replicates of a model share."""

    def identity(self) -> dict[str, Any]: ...

    def run(self, corpus: Corpus, shard: Corpus, folder: Path) -> None: ...

    def cost(self, words: int) -> Cost: ...


class Reader(Protocol):
    """A model that reads whole texts, which takes so long that its features are worth keeping."""

    def features_identity(self) -> dict[str, Any]: ...

    def keeps_features(self, words: int) -> bool: ...

    def reading_cost(self, tokens: float) -> Cost: ...

    def load(self, folder: Path, threads: int = 1) -> Contextual: ...


class Embedding(Component, ABC):
    """As it stands, one that gives each word one vector, and runs on the processor."""

    usage = frozenset({"set_a", "replicates"})
    pretrained: ClassVar[bool] = False
    opt_in: ClassVar[bool] = False  # whether a table shows it as not run, unless the study lists it
    reads_raw: ClassVar[bool] = False
    corpus_settings: ClassVar[frozenset[str]] = frozenset()  # those that a corpus may overrule

    set_a: str = ""
    """The recipe that `set-a` means in a table. Unless set, the first paper's best for the
    model."""
    replicates: PositiveInt | None = None
    """How often it is trained, each time with another seed. Unless set, the study's number."""
    threads: PositiveInt = 1
    """Several are faster, but do not repeat to the bit."""

    @property
    @abstractmethod
    def width(self) -> int:
        """Of a token's vector; for estimates."""

    @abstractmethod
    def cost(self, words: int) -> Cost:
        """Of making it, from a corpus of so many words."""

    @property
    def best_set_a(self) -> str:
        """In the first paper's Table 6."""
        return "all-stop"

    @property
    def accelerator(self) -> tuple[str, int]:
        """The kind of device that it runs on, and how many it trains on."""
        return "cpu", 0

    @property
    def preparation(self) -> Preparation | None:
        return None

    @property
    def reader(self) -> Reader | None:
        return None

    @property
    def layers_apart(self) -> bool:
        """Whether a token gets several vectors, which the classifier must learn to mix."""
        return False

    def check(self) -> None:
        """Refuse at planning what its job would, as far as that is quick to tell."""

    def start_process(self) -> None:
        """Before any heavy library is imported."""

    def load(self, folder: Path, threads: int = 1) -> Loaded:
        return WordVectors(folder)

    def export(self, stored: Path, target: Path) -> None:
        """In word2vec's text format, and as it is stored too if it has subwords."""
        WordVectors(stored).write_text(target / "vectors.txt")
        if (stored / "subwords.npy").exists():
            copy_embedding(stored, target)

    def load_export(self, folder: Path) -> Loaded:
        if (folder / "embedding").exists():
            return self.load(folder / "embedding")
        return TextVectors(folder / "vectors.txt")


class Trained(Embedding):
    """From a corpus of the study."""

    @abstractmethod
    def train(self, job: Training[Any]) -> Facts:
        """Write what `load` reads into the job's folder."""


class Pretrained(Embedding):
    pretrained = True

    @property
    @abstractmethod
    def origin(self) -> str | Path | Hub:
        """A built-in source's name, the user's file, or a model on Hugging Face."""

    @abstractmethod
    def take(self, origin: Path, folder: Path) -> Facts:
        """From the origin's files to what `load` reads."""

    def identity(self) -> dict[str, Any]:
        """The rest says how it is used, or where it is from."""
        return {k: v for k, v in super().identity().items() if k in ("type", "version")}

    def cost(self, words: int) -> Cost:
        return Cost(0.2, 500, 450)  # of files that are only linked or copied


def copy_embedding(stored: Path, target: Path) -> None:
    shutil.copytree(stored, target / "embedding", ignore=shutil.ignore_patterns(".*", "entry.json"))


def table_mb(words: int, min_count: int, dimensions: int) -> float:
    """Of a vector for each word that a corpus has often enough."""
    return 4e-6 * costs.types(words) / min_count**0.65 * dimensions


@cache
def embedding_types() -> dict[str, type[Embedding]]:
    return types_in("affectprep.embeddings", Embedding)
