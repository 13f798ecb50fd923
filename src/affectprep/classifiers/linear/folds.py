"""Cross-validate an SVM in one go, with every fold and class in a lane of its own.

It gives what a fit on each fold would: IDF and all other scaling come from a fold's training rows.
"""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
from scipy.sparse import csr_matrix

from affectprep.classifiers.linear import svm, tfidf
from affectprep.classifiers.linear.svm import unscaled_square
from affectprep.classifiers.linear.terms import OF_CHARACTERS, Terms
from affectprep.classifiers.linear.tuning import ClassWeights, costs_of
from affectprep.compiled import kernel
from affectprep.simd import LANES, add_to, aligned_zeros, load, store

f32, u64 = np.float32, np.uint64
TOLERANCE = 0.05


class Features(Protocol):
    def join(self, problems: svm.Problems) -> svm.Part:
        """Scaled for each lane by the rows that it trains on."""


class Counts(NamedTuple):
    """Of words, or of n-grams of characters.

    Most terms occur only once, and would crowd the cache. Such a term's weight serves only its own
    row, which is the same as a larger ridge for that row. So they are left out, and only counted.
    """

    values: csr_matrix
    lone: np.ndarray  # per row, its terms that occur only once
    fewest: int  # training texts that must have a term

    @classmethod
    def of(cls, terms: Terms, characters: bool) -> Counts:
        wanted, is_lone = (terms.keys >= OF_CHARACTERS) == characters, terms.occurrences() == 1
        rows, kept = np.arange(len(terms.offsets) - 1), wanted & ~is_lone
        values = terms.counts(rows, np.where(kept, np.cumsum(kept) - 1, -1), int(kept.sum()))
        np.log(values.data, out=values.data)
        values.data += 1
        if characters:
            return cls(values, np.zeros((len(rows), 1), f32), tfidf.FEWEST_TEXTS)
        return cls(values, terms.counts(rows, np.where(is_lone, 0, -1), 1).toarray(), 1)

    def join(self, problems: svm.Problems) -> svm.Part:
        training, texts = abs(problems.targets), aligned_zeros((self.values.shape[1], LANES))
        _tally(self.values.indices, self.values.indptr, training, texts)
        idf = tfidf.idf_of(texts, training.sum(axis=0)) * (texts >= self.fewest)
        part = svm.Part.of(self.values, np.square(idf, out=idf))
        lone = self.lone * training * tfidf.idf_of(training, training.sum(axis=0)) ** 2
        squares = _squares(part) + lone
        part.scales[:] = (squares > 0) / np.sqrt(squares + f32(1e-30))
        problems.ridges[:] += lone * part.scales**2
        return part


class Folds:
    """Of some rows, whose features may then change from one call to the next."""

    def __init__(
        self, labels: np.ndarray, classes: int, training: np.ndarray, class_weights: ClassWeights
    ) -> None:
        """`training` is a mask per fold and row. No row is held out by two folds."""
        self.signs, self.training = svm.signs_of(labels, classes), training.T
        self.tested, self.tested_in = np.nonzero(~self.training)
        self.costs = np.ones(self.training.shape, f32)
        for costs, rows in zip(self.costs.T, training, strict=True):
            costs[rows] = costs_of(labels[rows], class_weights)
        self._duals: dict[tuple[float, int], np.ndarray] = {}

    def scores(
        self, features: Sequence[Features], strength: float, keep: bool = True
    ) -> np.ndarray:
        """Per tested row and class, by the fold that held the row out.

        It starts from the last solution that was kept at that strength, which is usually near.
        """
        shape = self.training.shape[1], self.signs.shape[1]
        folds, classes = np.indices(shape).reshape(2, -1)
        found = np.empty((len(self.tested), shape[1]), f32)
        for first in range(0, len(folds), LANES):
            fold, of_class = folds[first : first + LANES], classes[first : first + LANES]
            problems = svm.Problems.of(
                self.signs[:, of_class] * self.training[:, fold],
                strength / (2 * self.costs[:, fold]),
            )
            problems.duals[:] = self._duals.get((strength, first), 0)
            svm.descend([each.join(problems) for each in features], problems, TOLERANCE)
            if keep:
                self._duals[strength, first] = problems.duals.copy()
            places, lanes = np.nonzero(self.tested_in[:, None] == fold)
            found[places, of_class[lanes]] = problems.scores[self.tested[places], lanes]
        return found if shape[1] > 1 else np.column_stack([0 * found, found])


@kernel
def _tally(columns: np.ndarray, starts: np.ndarray, rows: np.ndarray, texts: np.ndarray) -> None:
    for row in range(len(rows)):
        counted = load(rows, row, 0)
        for i in range(u64(starts[row]), u64(starts[row + 1])):
            add_to(texts, columns[i], 0, counted)


@kernel
def _squares(part: svm.Part) -> np.ndarray:
    squares = np.empty_like(part.scales)
    for row in range(len(squares)):
        store(squares, row, 0, unscaled_square(part, row))
    return squares
