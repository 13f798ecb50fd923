"""The control that always names the commonest class."""

from typing import Literal

import numpy as np

from affectprep.classifiers.base import Classifier, Fitted, Fold, Size, Texts, Weights
from affectprep.costs import Cost


class Majority(Classifier[None]):
    seeded = False
    reads_raw = True
    is_control = True

    type: Literal["majority"] = "majority"

    def encode(self, texts: Texts) -> None:
        return None

    def fit(self, x: None, fold: Fold, seed: int) -> Fitted:
        return Fitted({"shares": np.bincount(fold.labels[fold.train]) / len(fold.train)})

    def scores(self, weights: Weights, x: None, rows: np.ndarray) -> np.ndarray:
        return np.tile(weights["shares"], (len(rows), 1))

    def cost(self, size: Size) -> Cost:
        return Cost(0.02 + 2e-8 * size.tokens, 400 + 3e-5 * size.tokens, 0.1)
