"""Linear models, each at the regularisation that suits its features.

A fixed strength under-fits, and a recipe that only merges rare words would then seem a gain.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from pydantic import PositiveFloat

from affectprep.classifiers.base import Fitted, Weights
from affectprep.settings import Added

# 1 / C, or the smoothing of naive Bayes. scikit-learn's default is 1 for all three.
Regularisation = Annotated[Literal["tuned"] | PositiveFloat, Added(was=1)]
ClassWeights = Annotated[Literal["equal", "balanced"], Added(was="equal")]

STRENGTHS = {
    "linear-svc": (30, 10, 3, 1, 0.3),
    "logistic-regression": (3, 1, 0.3, 0.1, 0.03, 0.01),
    "naive-bayes": (3, 1, 0.3, 0.1, 0.03),
}
SHARPNESS = 8


@dataclass(frozen=True)
class SideBySide:
    """Sparse matrices that act as one, without the memory that joining them would take."""

    matrices: list[Any]

    def __getitem__(self, rows: np.ndarray) -> SideBySide:
        return SideBySide([matrix[rows] for matrix in self.matrices])

    def __matmul__(self, weights: np.ndarray) -> np.ndarray:
        parts = np.split(
            weights, np.cumsum([matrix.shape[1] for matrix in self.matrices[:-1]], dtype=int)
        )
        return np.sum([m @ part for m, part in zip(self.matrices, parts, strict=True)], axis=0)


class Labelled(NamedTuple):
    values: Any  # per row and feature: dense, sparse or side by side
    labels: np.ndarray

    def take(self, rows: np.ndarray) -> Labelled:
        return Labelled(self.values[rows], self.labels[rows])


class Learner(NamedTuple):
    kind: str
    regularisation: Regularisation
    class_weights: ClassWeights

    def fit(self, train: Labelled, validation: Labelled) -> Fitted:
        if self.regularisation != "tuned":
            strength = self.regularisation
        elif len(validation.labels):
            return self._best(train, validation)
        elif (held := _a_tenth(train.labels)).any():
            strength = self._best(train.take(~held), train.take(held)).facts["regularisation"]
        else:
            strength = 1
        return Fitted(next(self._solve(train, [strength])), {"regularisation": strength})

    def _best(self, train: Labelled, validation: Labelled) -> Fitted:
        def merit(found: tuple[float, Weights]) -> float:
            return soft_f1(decide(found[1], validation.values), validation.labels)

        strengths = STRENGTHS[self.kind]
        strength, weights = max(
            zip(strengths, self._solve(train, strengths), strict=True), key=merit
        )
        return Fitted(weights, {"regularisation": strength})

    def _solve(self, train: Labelled, strengths: Sequence[float]) -> Iterator[Weights]:
        solver = {"linear-svc": _svm, "logistic-regression": _logistic, "naive-bayes": _bayes}
        costs = costs_of(train.labels, self.class_weights)
        for weights, bias in solver[self.kind](train, costs, strengths):
            if len(bias) == 1:
                weights, bias = np.column_stack([0 * weights, weights]), np.append(0, bias)
            yield {"weights": np.ascontiguousarray(weights), "bias": bias.copy()}


def costs_of(labels: np.ndarray, class_weights: ClassWeights) -> np.ndarray:
    """What each row's loss counts."""
    if class_weights == "equal":
        return np.ones(len(labels))
    counts = np.bincount(labels)
    return len(labels) / (np.count_nonzero(counts) * counts[labels])


def decide(weights: Weights, values: Any) -> np.ndarray:
    return np.asarray(values @ weights["weights"] + weights["bias"])


def soft_f1(scores: np.ndarray, labels: np.ndarray) -> float:
    """Weighted F1 in which a near thing counts in part, so that few rows give a steady choice."""
    behind = scores.max(axis=1, keepdims=True) - scores
    usual_lead = np.partition(behind, 1, axis=1)[:, 1].mean() + 1e-12
    said = np.exp(-SHARPNESS * behind / usual_lead)
    said /= said.sum(axis=1, keepdims=True)
    actual = np.arange(scores.shape[1]) == labels[:, None]
    support = actual.sum(axis=0)
    f1 = 2 * (said * actual).sum(axis=0) / (support + said.sum(axis=0) + 1e-12)
    return float(f1 @ support)


def _a_tenth(labels: np.ndarray) -> np.ndarray:
    """Of each class, to choose by where a dataset has no validation rows."""
    held, rng = np.zeros(len(labels), bool), np.random.default_rng(0)
    for label in np.unique(labels):
        held[rng.permutation(np.flatnonzero(labels == label))[9::10]] = True
    return held


type Solutions = Iterator[tuple[np.ndarray, np.ndarray]]  # per strength, the weights and the bias


def _svm(train: Labelled, costs: np.ndarray, strengths: Sequence[float]) -> Solutions:
    from affectprep.classifiers.linear import svm

    values = train.values.matrices if isinstance(train.values, SideBySide) else [train.values]
    signs = svm.signs_of(train.labels, train.labels.max() + 1)
    tolerance = 0.02 if len(strengths) > 1 else 0.001  # a choice among strengths is coarse anyway
    for weights in svm.solve(values, signs, costs, strengths, tolerance):
        yield weights[:-1], weights[-1]


def _logistic(train: Labelled, costs: np.ndarray, strengths: Sequence[float]) -> Solutions:
    from sklearn.linear_model import LogisticRegression

    # The default of 100 iterations stops short on large sets, and more so under some recipes.
    model, values = LogisticRegression(max_iter=1000, warm_start=True), train.values.astype(float)
    if len(strengths) > 1:
        # The default tolerance is per row. On many rows, one strength's solution would pass for
        # the next one's, which would then never be tried.
        model.set_params(solver="newton-cg", tol=min(1e-4, 0.05 / len(costs)))
    for strength in strengths:
        model.set_params(alpha=strength).fit(values, train.labels, costs)
        yield model.coef_.T, model.intercept_


def _bayes(train: Labelled, costs: np.ndarray, strengths: Sequence[float]) -> Solutions:
    from sklearn.naive_bayes import BernoulliNB

    for strength in strengths:
        model = BernoulliNB(alpha=strength).fit(*train, costs)
        absent = np.log1p(-np.exp(model.feature_log_prob_))
        yield (model.feature_log_prob_ - absent).T, model.class_log_prior_ + absent.sum(axis=1)
