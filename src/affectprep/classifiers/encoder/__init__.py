"""SVMs on the vectors of a pretrained sentence encoder, alone or beside n-grams."""

from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import Field

from affectprep.classifiers.base import Fitted, Fold, Size, Texts, Weights
from affectprep.classifiers.linear import Ngrams
from affectprep.classifiers.linear.tuning import (
    ClassWeights,
    Labelled,
    Learner,
    Regularisation,
    SideBySide,
    decide,
)
from affectprep.classifiers.pretrained import OnPretrained
from affectprep.costs import Cost
from affectprep.sources.records import Hub

DEFAULT = "intfloat/e5-small-v2"  # see docs/benchmarks.md
PIECES_A_SECOND = 8500  # of that model


class Encoder(OnPretrained[Any]):
    seeded = False

    type: Literal["encoder"] = "encoder"
    name: str = DEFAULT
    max_pieces: int = Field(128, ge=8)
    """Word pieces of a text. A longer one keeps a quarter from its start, and the rest from its
    end."""
    regularisation: Regularisation = "tuned"
    """1 / C. `tuned` chooses it on the validation rows."""
    class_weights: ClassWeights = "balanced"
    """`balanced` gives each class the same weight in the loss, and `equal` each row."""

    @property
    def encoder(self) -> Path | Hub:
        return self.path or Hub(self.name, self.revision, as_encoder=True)

    def encode(self, texts: Texts) -> Any:
        return self._vectors(texts)

    def for_folds(self, texts: Texts) -> list[Any]:
        from affectprep.classifiers.encoder.scaling import Vectors

        return [Vectors.of(self._vectors(texts))]

    def fit(self, x: Any, fold: Fold, seed: int) -> Fitted:
        learnt = self._learn(x, fold.train)
        parts = (
            Labelled(SideBySide(self._features(learnt, x, rows)), fold.labels[rows])
            for rows in (fold.train, fold.validation)
        )
        fitted = Learner("linear-svc", self.regularisation, self.class_weights).fit(*parts)
        return Fitted(learnt | fitted.weights, fitted.facts)

    def scores(self, weights: Weights, x: Any, rows: np.ndarray) -> np.ndarray:
        return decide(weights, SideBySide(self._features(weights, x, rows)))

    def cost(self, size: Size) -> Cost:
        pieces = min(1.2 * size.tokens, size.rows * self.max_pieces)
        seconds = 0.5 + pieces / PIECES_A_SECOND + 1e-4 * size.rows * size.folds * size.used
        return Cost(seconds, 700 + 0.02 * size.rows, 1)

    def _vectors(self, texts: Texts) -> np.ndarray:
        assert texts.encoder
        return texts.encoder.vectors(texts.strings(), self.max_pieces)

    def _learn(self, x: Any, rows: np.ndarray) -> Weights:
        from affectprep.classifiers.encoder import scaling

        return scaling.learn(x[rows])

    def _features(self, learnt: Weights, x: Any, rows: np.ndarray) -> list[Any]:
        from affectprep.classifiers.encoder import scaling

        return [scaling.standardised(learnt, x[rows])]


class Combined(Encoder):
    """Its texts are a pair: their terms, and their vectors."""

    type: Literal["combined"] = "combined"  # type: ignore[assignment]

    def encode(self, texts: Texts) -> Any:
        return Ngrams().encode(texts), super().encode(texts)

    def for_folds(self, texts: Texts) -> list[Any]:
        return Ngrams().for_folds(texts) + super().for_folds(texts)

    def cost(self, size: Size) -> Cost:
        return Ngrams().cost(size) + super().cost(size)

    def _learn(self, x: Any, rows: np.ndarray) -> Weights:
        from affectprep.classifiers.linear import tfidf

        return tfidf.learn(x[0], rows) | super()._learn(x[1], rows)

    def _features(self, learnt: Weights, x: Any, rows: np.ndarray) -> list[Any]:
        return [Ngrams().features(learnt, x[0], rows), *super()._features(learnt, x[1], rows)]
