"""Fit a classifier on each fold, and keep every prediction."""

from typing import Any, NamedTuple

import numpy as np

from affectprep.classifiers.base import Classifier, Texts, Weights
from affectprep.evaluation.predictions import Predictions
from affectprep.evaluation.splits import TEST, VALIDATION, Splits
from affectprep.settings import Facts


class Validated(NamedTuple):
    predictions: Predictions
    weights: Weights  # the first fold's
    folds: list[Facts]


def cross_validate(
    classifier: Classifier[Any], texts: Texts, splits: Splits, seed: int
) -> Validated:
    x, parts, folds = classifier.encode(texts), [], []
    for fold in range(len(splits.roles)):
        fitted = classifier.fit(x, splits.fold(fold), seed)
        if fold == 0:
            weights = fitted.weights
        for role in (VALIDATION, TEST):
            if len(rows := splits.rows(fold, role)):
                scores = classifier.scores(fitted.weights, x, rows).astype(np.float32)
                parts.append(
                    Predictions(
                        row=rows.astype(np.int32),
                        fold=np.full(len(rows), fold, np.uint8),
                        role=np.full(len(rows), role, np.uint8),
                        label=splits.labels[rows],
                        predicted=scores.argmax(axis=1).astype(np.int16),
                        scores=scores,
                    )
                )
        folds.append(fitted.facts | {"one_class": len(np.unique(parts[-1].predicted)) == 1})
    return Validated(Predictions.join(parts), weights, folds)
