"""affectprep from Python."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from affectprep.errors import UserError
from affectprep.exports.model import Model
from affectprep.extras import naming_extras
from affectprep.files import FORMAT
from affectprep.sources.lexicons import shared_lexicons
from affectprep.study.config import recipe_of
from affectprep.text.blocks import in_blocks
from affectprep.text.engine import clean
from affectprep.text.recipes import Recipe

if TYPE_CHECKING:
    import pandas as pd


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
            blocks = in_blocks(_texts(X))
            return [line for block in blocks for line in clean(block, recipe, lexicons)]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = tags.input_tags.two_d_array = False
        tags.input_tags.string = True
        return tags

    def _resolved(self) -> Recipe:
        return recipe_of(self.recipe, Path(self.study) if self.study else None)


def read_scores(folder: str | Path) -> "pd.DataFrame":
    """The `scores.csv` of a study's folder, such as `results/quick`: one row for each cell."""
    import pandas as pd

    names = ("table", "corpus", "model", "row", "dataset", "classifier")
    scores = pd.read_csv(Path(folder, "scores.csv"), converters=dict.fromkeys(names, str))
    if (scores["format"] > FORMAT).any():
        raise UserError(f"{folder} was written by a newer affectprep. Upgrade.")
    return scores.drop(columns="format")


def load_model(folder: str | Path, trust_code: bool = False) -> Model:
    """What `affectprep export` wrote. Its `predict(texts)` gives a label for each text."""
    return Model(Path(folder), trust_code)


def _texts(given: Any) -> list[str]:
    if isinstance(given, str):
        raise TypeError("expected several texts, not one string")
    if getattr(given, "ndim", 1) == 2:
        if given.shape[1] != 1:
            raise ValueError(f"expected one column of texts, not {given.shape[1]}")
        given = np.asarray(given)[:, 0]
    texts = list(given)
    for index, text in enumerate(texts):
        if not isinstance(text, str):
            raise TypeError(f"text {index} is {text!r}, not a string")
    return texts
