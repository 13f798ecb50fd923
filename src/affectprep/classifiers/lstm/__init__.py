"""One LSTM on frozen vectors, trained by numba or by Keras. Planning a study loads neither."""

from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
from pydantic import PositiveFloat, PositiveInt

from affectprep.classifiers.base import Fitted, Fold, Texts, Weights
from affectprep.classifiers.lstm import padding
from affectprep.classifiers.lstm.loss import log_probabilities
from affectprep.classifiers.lstm.settings import LstmSettings, Normalise, Pooling, Share, Steps
from affectprep.embeddings.token_vectors import TokenVectors
from affectprep.files import pack_words, unpack_words
from affectprep.settings import Added


class Lstm(LstmSettings):
    type: Literal["lstm"] = "lstm"

    def encode(self, texts: Texts) -> Texts:
        return texts

    def fit(self, x: Texts, fold: Fold, seed: int) -> Fitted:
        from affectprep.classifiers.lstm import training
        from affectprep.classifiers.lstm.normalising import measure

        assert x.vectors
        measured = measure(x.vectors, x.tokens, fold.train, seed) if self.normalise else {}
        fitted = training.fit(self, self._inputs(x, measured), fold, seed)
        return replace(fitted, weights=fitted.weights | measured)

    def scores(self, weights: Weights, x: Texts, rows: np.ndarray) -> np.ndarray:
        """Without Keras, whichever trainer it was, unless layers are to be mixed."""
        from affectprep.classifiers.lstm import training

        weights = dict(weights)
        measured = {name: weights.pop(name) for name in ("centre", "spread") if self.normalise}
        kind = "keras" if "mix" in weights else "numba"
        settings = self.model_copy(update={"trainer": kind, "device": "cpu"})
        trainer = training.make_trainer(settings, weights, 0)
        return np.exp(log_probabilities(training.logits(trainer, self._inputs(x, measured), rows)))

    def _inputs(self, x: Texts, measured: Weights) -> TokenVectors:
        from affectprep.classifiers.lstm.normalising import Normalised

        assert x.vectors
        return Normalised(x.vectors, measured) if self.normalise else x.vectors


class PaperLstm(Lstm):
    """As the first paper describes it. It stops well short of what its vectors allow."""

    type: Literal["lstm-paper"] = "lstm-paper"  # type: ignore[assignment]
    normalise: Normalise = False
    units: PositiveInt | None = None
    pooling: Pooling = "last"
    input_dropout: Share = 0
    average: Share = 0
    epochs: PositiveInt = 10
    epoch_steps: Steps = 1
    learning_rate: PositiveFloat = 0.001


class Authors(PaperLstm):
    """As in the code of the first paper's authors: 5,000 words, and padding with no mask."""

    type: Literal["authors"] = "authors"  # type: ignore[assignment]
    trainer: Literal["keras"] = "keras"
    normalise: Annotated[Literal[False], Added(was=False)] = False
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
