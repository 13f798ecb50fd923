"""One LSTM on frozen vectors, trained by numba or by Keras."""

from dataclasses import replace
from typing import Literal

import numpy as np
from pydantic import PositiveInt

from affectprep.classifiers.base import Fitted, Fold, Texts, Weights
from affectprep.classifiers.lstm import padding, training
from affectprep.classifiers.lstm.loss import log_probabilities
from affectprep.classifiers.lstm.settings import LstmSettings
from affectprep.files import pack_words, unpack_words


class Lstm(LstmSettings):
    type: Literal["lstm"] = "lstm"

    def encode(self, texts: Texts) -> Texts:
        return texts

    def fit(self, x: Texts, fold: Fold, seed: int) -> Fitted:
        assert x.vectors
        return training.fit(self, x.vectors, fold, seed)

    def scores(self, weights: Weights, x: Texts, rows: np.ndarray) -> np.ndarray:
        """Without Keras, whichever trainer it was, unless layers are to be mixed."""
        assert x.vectors
        trainer = "keras" if "mix" in weights else "numba"
        settings = self.model_copy(update={"trainer": trainer, "device": "cpu"})
        logits = training.logits(training.make_trainer(settings, weights, 0), x.vectors, rows)
        return np.exp(log_probabilities(logits))


class Authors(Lstm):
    """As in the code of the first paper's authors: 5,000 words, and padding with no mask."""

    type: Literal["authors"] = "authors"  # type: ignore[assignment]
    trainer: Literal["keras"] = "keras"
    batch: PositiveInt = 128

    def fit(self, x: Texts, fold: Fold, seed: int) -> Fitted:
        words = padding.common_words(x.tokens, fold.train)
        fitted = super().fit(self._padded(x, words, fold.classes), fold, seed)
        return replace(fitted, weights=fitted.weights | {"words": pack_words(words)})

    def scores(self, weights: Weights, x: Texts, rows: np.ndarray) -> np.ndarray:
        weights, classes = dict(weights), max(2, len(weights["head_bias"]))
        x = self._padded(x, unpack_words(weights.pop("words")), classes)
        return super().scores(weights, x, rows)

    def _padded(self, x: Texts, words: list[str], classes: int) -> Texts:
        assert x.vectors
        return replace(x, vectors=padding.padded(x.tokens, x.vectors, words, classes))
