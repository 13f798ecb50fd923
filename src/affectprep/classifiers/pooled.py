"""A linear model on the mean and the maximum of a text's vectors."""

from typing import Literal

import numpy as np

from affectprep.classifiers.base import Classifier, Fitted, Fold, Size, Texts, Weights
from affectprep.classifiers.linear.tuning import (
    ClassWeights,
    Labelled,
    Learner,
    Regularisation,
    decide,
)
from affectprep.costs import Cost
from affectprep.embeddings.token_vectors import Batch
from affectprep.text.tokens import offsets_of

TEXTS_AT_ONCE = 128


class Pooled(Classifier[np.ndarray]):
    version = 2
    seeded = False
    reads_vectors = True
    reads_raw = True

    type: Literal["pooled"] = "pooled"
    regularisation: Regularisation = "tuned"
    """1 / C. `tuned` chooses it on the validation rows."""
    class_weights: ClassWeights = "equal"
    """`balanced` gives each class the same weight in the loss, and `equal` each row."""

    def encode(self, texts: Texts) -> np.ndarray:
        assert texts.vectors
        rows = np.arange(len(texts.vectors.lengths))
        parts = np.split(rows, range(TEXTS_AT_ONCE, len(rows), TEXTS_AT_ONCE))
        return np.concatenate([_pool(texts.vectors.batch(part)) for part in parts])

    def fit(self, x: np.ndarray, fold: Fold, seed: int) -> Fitted:
        # Standardised, and about as long as a row of TF-IDF, so that the same strengths suit.
        train = x[fold.train]
        spread = np.maximum(train.std(axis=0), 1e-4) * np.float32(x.shape[1] ** 0.5)
        measured = {"centre": train.mean(axis=0), "spread": spread}
        parts = (
            Labelled(_scaled(measured, x[rows]), fold.labels[rows])
            for rows in (fold.train, fold.validation)
        )
        fitted = Learner("logistic-regression", self.regularisation, self.class_weights).fit(*parts)
        return Fitted(measured | fitted.weights, fitted.facts)

    def scores(self, weights: Weights, x: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return decide(weights, _scaled(weights, x[rows]))

    def cost(self, size: Size) -> Cost:
        assert size.embedding
        values = size.tokens * size.embedding.width
        return Cost(0.6 + 5e-9 * values * (1 + size.folds * size.used), 500 + 2e-6 * values, 1)

    @property
    def mixes_layers(self) -> bool:
        return True


def _pool(batch: Batch) -> np.ndarray:
    """Of the vectors at unit length, so that the commonest words do not outweigh the rest."""
    table, ids, lengths = batch
    table /= np.maximum(np.linalg.norm(table, axis=-1, keepdims=True), 1e-12)
    table = table.reshape(len(table), -1)
    texts = (table[text] for text in np.split(ids, offsets_of(lengths)[1:-1]))
    return np.array([np.concatenate([text.mean(axis=0), text.max(axis=0)]) for text in texts])


def _scaled(measured: Weights, values: np.ndarray) -> np.ndarray:
    return (values - measured["centre"]) / measured["spread"]
