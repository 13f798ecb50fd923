"""Estimators for scikit-learn."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.utils.validation import check_consistent_length, check_is_fitted

from affectprep.advice.request import Factors, Request, Searched, recipe_from
from affectprep.classifiers.linear.tuning import Regularisation
from affectprep.embeddings.sentences import SentenceEncoder
from affectprep.exports.model import Model, Reader, as_column, as_texts
from affectprep.extras import naming_extras
from affectprep.sources.lexicons import shared_lexicons
from affectprep.study.config import recipe_of
from affectprep.text.blocks import in_blocks
from affectprep.text.engine import clean
from affectprep.text.recipes import Recipe

_loaded_encoder = lru_cache(maxsize=2)(SentenceEncoder.on_all_cores)


class Preprocessor(TransformerMixin, BaseEstimator):
    """A recipe as a scikit-learn transformer, from texts to lines of space-separated tokens.

    Follow it with `TfidfVectorizer(analyzer=str.split)`. The vectoriser's own analyser would
    lower-case the tokens and drop the punctuation.

    `recipe` is a name or a list of factors. `study` is a study file, for the recipes it defines.
    """

    def __init__(self, recipe: str | list[str] = "basic", study: str | Path | None = None) -> None:
        self.recipe = recipe
        self.study = study

    def fit(self, X: Iterable[str], y: Any = None) -> Self:
        """There is nothing to learn; this only checks the recipe."""
        self._resolved()
        return self

    def transform(self, X: Iterable[str]) -> list[str]:
        recipe = self._resolved()
        lexicons = shared_lexicons(recipe.lists)
        with naming_extras():
            blocks = in_blocks(as_texts(X))
            return [line for block in blocks for line in clean(block, recipe, lexicons)]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = tags.input_tags.two_d_array = False
        tags.input_tags.string = True
        return tags

    def _resolved(self) -> Recipe:
        return recipe_of(self.recipe, Path(self.study) if self.study else None)


class TextClassifier(ClassifierMixin, BaseEstimator):
    """A recipe and one of the models of `advise`, from untouched texts to labels.

    `recipe` is a list of factors, which is empty for no cleaning. `regularisation` is 1 / C, or
    "tuned". The others are those of `advise`. A pickle of it holds neither the encoder nor the word
    lists, and fetches them where it is used.
    """

    def __init__(
        self,
        recipe: Sequence[str] = (),
        model: str = "combined",
        regularisation: Regularisation = "tuned",
        encoder: str | Path | None = None,
        factors: Factors = (),
        study: str | Path | None = None,
    ) -> None:
        self.recipe = recipe
        self.model = model
        self.regularisation = regularisation
        self.encoder = encoder
        self.factors = factors
        self.study = study

    def fit(self, X: Iterable[str], y: Any) -> Self:
        from affectprep.advice.advising import fit

        texts, labels = as_texts(X), as_column(y, "labels")
        check_consistent_length(texts, labels)
        classes, numbers = np.unique(labels, return_inverse=True)
        if len(classes) < 2:
            raise ValueError("a classifier needs two classes")
        reader, classifier = self._parts()
        x = classifier.encode(reader(texts))
        self.classes_, self.weights_ = classes, fit(classifier, x, numbers, np.arange(len(texts)))
        return self

    def predict(self, X: Iterable[str]) -> np.ndarray:
        best = self._scores(X).argmax(axis=1)
        return self.classes_[best]

    def decision_function(self, X: Iterable[str]) -> np.ndarray:
        """Per text and class or, with two classes, the second's lead over the first."""
        scores = self._scores(X)
        return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.string = False, True
        return tags

    def _scores(self, texts: Iterable[str]) -> np.ndarray:
        check_is_fitted(self)
        return Model(list(self.classes_), *self._parts(), self.weights_).scores(texts)

    def _parts(self) -> tuple[Reader, Searched]:
        from affectprep.embeddings.sentences.converting import cached_encoder

        request = Request(self.model, encoder=self.encoder, factors=self.factors, study=self.study)
        request.check()
        classifier = request.classifier(self.model, regularisation=self.regularisation)
        origin, cookbook = classifier.encoder, request.cookbook()
        encoder = _loaded_encoder(cached_encoder(origin)) if origin else None
        recipe = recipe_from(
            [self.recipe] if isinstance(self.recipe, str) else self.recipe, cookbook
        )
        return Reader(recipe, shared_lexicons(cookbook.lists), encoder=encoder), classifier
