"""Linear classifiers on TF-IDF."""

from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from affectprep import costs
from affectprep.classifiers.base import Classifier, Fitted, Fold, Size, Texts, Weights
from affectprep.classifiers.linear.tuning import (
    ClassWeights,
    Labelled,
    Learner,
    Regularisation,
    decide,
)
from affectprep.costs import Cost
from affectprep.settings import Added

WordNgrams = Annotated[int, Field(ge=1, le=5), Added(was=1)]
CharacterNgrams = Annotated[Literal[0, 2, 3, 4, 5, 6, 7, 8], Added(was=0)]
Switch = Annotated[bool, Added(was=False)]


class Linear(Classifier[Any]):
    version = 3
    seeded = False
    reads_raw = True

    type: Literal["linear-svc", "naive-bayes", "logistic-regression"]
    regularisation: Regularisation = "tuned"
    """1 / C, or naive Bayes's smoothing. `tuned` chooses it on the validation rows."""
    class_weights: ClassWeights = "equal"
    """`balanced` gives each class the same weight in the loss, and `equal` each row."""
    word_ngrams: WordNgrams = 1
    """The longest n-gram of words."""
    character_ngrams: CharacterNgrams = 0
    """The longest n-gram of characters within a word, from 2 to 8. 0 for none."""
    sublinear: Switch = False
    """Whether a term counts 1 + log(times), and not its times."""
    split_raw: Switch = False
    """Whether `raw` text is cut at marks, and not only at spaces."""

    def encode(self, texts: Texts) -> Any:
        from affectprep.classifiers.linear.terms import terms_of

        split = self.split_raw and texts.raw
        return terms_of(texts.tokens, self.word_ngrams, self.character_ngrams, split).sorted()

    def fit(self, x: Any, fold: Fold, seed: int) -> Fitted:
        from affectprep.classifiers.linear import tfidf

        learnt = tfidf.learn(x, fold.train)
        parts = (
            Labelled(self.features(learnt, x, rows), fold.labels[rows])
            for rows in (fold.train, fold.validation)
        )
        fitted = Learner(self._kind, self.regularisation, self.class_weights).fit(*parts)
        return Fitted(learnt | fitted.weights, fitted.facts | {"features": len(learnt["keys"])})

    def scores(self, weights: Weights, x: Any, rows: np.ndarray) -> np.ndarray:
        from affectprep.classifiers.linear import tfidf

        weights = tfidf.by_keys(weights)
        return decide(weights, self.features(weights, x, rows))

    def cost(self, size: Size) -> Cost:
        terms = size.tokens / 1e6 * (self.word_ngrams + 3 * self.character_ngrams)  # millions
        start, each = {
            "linear-svc": (0.1, 0.14),
            "naive-bayes": (0.5, 0.1),
            "logistic-regression": (0.5, 1.6),
        }[self._kind]
        if self.regularisation == "tuned" and self._kind == "logistic-regression":
            each *= 3
        seconds = start + size.folds * terms * size.used * each * max(1, size.classes / 14)
        # A weight for each class and feature, in several copies while it tunes.
        features = costs.types(size.tokens * size.used) * (
            4 * self.word_ngrams - 3 + self.character_ngrams
        )
        weights = 4e-6 * features * size.classes
        copies = {"linear-svc": 5, "naive-bayes": 12, "logistic-regression": 80}[self._kind]
        memory = 400 + 100 * size.tokens / 1e6 + 12 * terms + copies * weights
        return Cost(seconds, memory, 0.5 + weights)

    @property
    def _kind(self) -> str:
        return self.type

    def features(self, learnt: Weights, x: Any, rows: np.ndarray) -> Any:
        from affectprep.classifiers.linear import tfidf

        counts = tfidf.counted(learnt, x, rows)
        if self.type == "naive-bayes":  # a term is only present or absent
            counts.data[:] = 1
            return counts
        return tfidf.weighted(learnt, counts, self.sublinear)


class Ngrams(Linear):
    """An SVM on n-grams of words and of characters: the strongest that needs no corpus."""

    type: Literal["ngrams"] = "ngrams"  # type: ignore[assignment]
    class_weights: ClassWeights = "balanced"
    word_ngrams: WordNgrams = 2
    character_ngrams: CharacterNgrams = 5
    sublinear: Switch = True
    split_raw: Switch = True

    def for_folds(self, texts: Texts) -> list[Any]:
        """Its features, as `Folds` takes them."""
        from affectprep.classifiers.linear.folds import Counts
        from affectprep.classifiers.linear.terms import terms_of

        assert self.sublinear
        split = self.split_raw and texts.raw
        return [
            Counts.of(terms_of(texts.tokens, self.word_ngrams, 0, split), characters=False),
            Counts.of(terms_of(texts.tokens, 1, self.character_ngrams, split), characters=True),
        ]

    @property
    def _kind(self) -> str:
        return "linear-svc"
