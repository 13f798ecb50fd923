"""What every classifier is."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import ClassVar, NamedTuple

import numpy as np

from affectprep.costs import Cost
from affectprep.embeddings.base import Embedding, Pretrained
from affectprep.embeddings.sentences import SentenceEncoder
from affectprep.embeddings.token_vectors import TokenVectors
from affectprep.settings import Component, Facts, types_in
from affectprep.sources.records import Hub
from affectprep.text.tokens import Tokens

type Weights = dict[str, np.ndarray]


@dataclass(frozen=True)
class Texts:
    """Some texts under one recipe. Under `raw`, a token is whatever stands between two spaces."""

    tokens: Tokens
    vectors: TokenVectors | None = None  # for a classifier that reads them
    raw: bool = False
    encoder: SentenceEncoder | None = None  # for a classifier that names one
    start: Path | None = None  # the files of a model to fine-tune; an export has none

    def strings(self) -> list[str]:
        return list(self.tokens.lines())


class Fold(NamedTuple):
    """Rows to learn from, and rows to stop and choose by. No other row's label is there."""

    train: np.ndarray
    validation: np.ndarray
    labels: np.ndarray  # per row; -1 for one that is in neither part
    classes: int


@dataclass(frozen=True)
class Fitted:
    weights: Weights  # plain arrays, so that no pickle is stored
    facts: Facts = field(default_factory=dict)


class Size(NamedTuple):
    """Of a run's work, roughly."""

    tokens: float  # in the dataset
    used: float  # the share of those that a fold uses
    folds: int
    embedding: Embedding | None
    classes: int = 2
    rows: float = 0


class Classifier[X](Component, ABC):  # X: some texts, in the form that it works on
    seeded: ClassVar[bool]  # whether a seed changes it; that decides its replicates and intervals
    reads_vectors: ClassVar[bool] = False
    reads_raw: ClassVar[bool] = False
    is_control: ClassVar[bool] = False  # there for comparison only
    usual_baseline: ClassVar[str] = ""  # of a table that has it, and names none

    @abstractmethod
    def encode(self, texts: Texts) -> X:
        """Once for all folds, so it may learn nothing from the texts."""

    @abstractmethod
    def fit(self, x: X, fold: Fold, seed: int) -> Fitted: ...

    @abstractmethod
    def scores(self, weights: Weights, x: X, rows: np.ndarray) -> np.ndarray:
        """Per row and class. An export calls it on other texts than those that were fitted."""

    def cost(self, size: Size) -> Cost:
        millions = size.tokens / 1e6
        return Cost(0.1 + 0.5 * millions * size.folds, 400 + 100 * millions, 0.1 + millions)

    def start_process(self) -> None:
        """Before any heavy library is imported."""

    @property
    def encoder(self) -> Path | Hub | None:
        """The pretrained sentence encoder that it needs."""
        return None

    @property
    def starts_from(self) -> Pretrained | None:
        """The model that it fine-tunes."""
        return None

    @property
    def needs_validation(self) -> bool:
        return False

    @property
    def mixes_layers(self) -> bool:
        return False

    @property
    def hardware(self) -> tuple[str, int]:
        """The kind of device that it trains on, and the threads that it uses."""
        return "cpu", 1


@cache
def classifier_types() -> dict[str, type[Classifier]]:
    return types_in("affectprep.classifiers", Classifier)
