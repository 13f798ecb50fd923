"""From texts' vectors to an SVM's features."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from affectprep.classifiers.base import Weights
from affectprep.classifiers.linear import svm

SQUARE = 1.5  # a row's mean squared length, beside the 2 of its n-grams


def learn(vectors: np.ndarray) -> Weights:
    return {"centre": vectors.mean(axis=0), "spread": _spread(vectors.var(axis=0))}


def standardised(learnt: Weights, vectors: np.ndarray) -> csr_matrix:
    """In place."""
    vectors -= learnt["centre"]
    vectors /= learnt["spread"]
    return _as_sparse(vectors)


class Vectors(NamedTuple):
    """For `Folds`. All folds share one centre, which their biases make up for."""

    centred: np.ndarray
    values: csr_matrix

    @classmethod
    def of(cls, vectors: np.ndarray) -> Vectors:
        centred = vectors - vectors.mean(axis=0)
        return cls(centred, _as_sparse(centred))

    def join(self, problems: svm.Problems) -> svm.Part:
        training = abs(problems.targets)
        shares = training / np.maximum(training.sum(axis=0), 1)
        variances = np.square(self.centred).T @ shares - np.square(self.centred.T @ shares)
        return svm.Part.of(self.values, _spread(variances) ** -2)


def _spread(variances: np.ndarray) -> np.ndarray:
    """Some models have a dimension that hardly varies, whose rounding must not be blown up."""
    floor = 0.01 * np.maximum(variances.mean(axis=0), 1e-6)
    return np.sqrt(np.maximum(variances, floor) * len(variances) / SQUARE).astype(np.float32)


def _as_sparse(values: np.ndarray) -> csr_matrix:
    rows, width = values.shape
    columns = np.tile(np.arange(width, dtype=np.int32), rows)
    return csr_matrix((values.ravel(), columns, np.arange(rows + 1) * width), values.shape)
