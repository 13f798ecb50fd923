"""`advise`, from Python."""

import unicodedata
import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from affectprep.advice.request import Factors, Request, named
from affectprep.api.estimators import TextClassifier
from affectprep.errors import UserError
from affectprep.exports.model import as_column, as_texts
from affectprep.files import write_text
from affectprep.sources.parts import part_in_cell
from affectprep.sources.rows import Labelled, Row

if TYPE_CHECKING:
    import pandas as pd

    from affectprep.advice.findings import Findings


def advise(
    texts: Iterable[str],
    labels: Iterable[Any],
    *,
    split: Iterable[str] | None = None,
    model: str | Sequence[str] | None = None,
    metric: str = "weighted_f1",
    encoder: str | Path | None = None,
    factors: Factors = (),
    study: str | Path | None = None,
    rows: int | None = None,
    seed: int = 0,
    progress: bool = True,
) -> Advice:
    """Which cleaning steps suit these texts, and a model that is trained on them.

    split: "train", "validation" or "test" for each row, if the data has its own split.
    model: "ngrams", "encoder" or "combined", or a list of them; all three, unless given.
    metric: "weighted_f1", "macro_f1" or "accuracy".
    encoder: another sentence encoder, by its name on Hugging Face or its folder.
    factors: your own steps, each a function from word to word or "file.py:function".
    study: a study file, for its `factors` and `lists`.
    rows: how many to search on. More take longer, and show smaller gains.
    """
    from affectprep.advice.advising import find

    given, originals = _labelled(texts, labels, split)
    found = find(given, Request(model, metric, encoder, factors, study, rows, seed), progress)
    if found.warning:
        warnings.warn(found.warning, stacklevel=2)
    classes = [originals[name] for name in found.trained.classes]
    is_mixed = len({isinstance(label, str) for label in classes}) > 1
    return Advice(found, np.array(classes, object if is_mixed else None))


class Advice:
    """Print it for the answer in words. A notebook shows it as a page."""

    def __init__(self, found: Findings, classes: np.ndarray) -> None:
        self._found, self._classes = found, classes
        self.model = found.model
        self.recipe = list(found.chosen.recipe)  # factors; none for the untouched text
        self.score = found.chosen.held_out.score.value  # on rows that took no part in the search
        self.gain = found.gain.value  # of the recipe, on those rows
        self.recipes_tried = found.chosen.fits

    @cached_property
    def effects(self) -> pd.DataFrame:
        """Of each step alone, under each model."""
        import pandas as pd

        return pd.DataFrame(self._found.effects())

    @cached_property
    def recipes(self) -> pd.DataFrame:
        """All that were tried, against the untouched text."""
        import pandas as pd

        return pd.DataFrame(self._found.recipes())

    @cached_property
    def pipeline(self) -> TextClassifier:
        """The recipe and the model as one estimator, fitted on all rows."""
        request, trained = self._found.request, self._found.trained
        strength = trained.classifier.model_dump()["regularisation"]
        used = {
            name: given for name, given in named(request.factors).items() if name in self.recipe
        }
        made = TextClassifier(
            self.recipe, self.model, strength, request.encoder, used, request.study
        )
        # scikit-learn expects the classes in order, and as names 10 comes before 9.
        order = np.argsort(
            self._classes.astype(str) if self._classes.dtype == object else self._classes
        )
        by_class = {name: trained.weights[name][..., order] for name in ("weights", "bias")}
        made.classes_, made.weights_ = self._classes[order], trained.weights | by_class
        return made

    def predict(self, texts: Iterable[str]) -> list[Any]:
        """A label for each text, as the labels were given."""
        return self._classes[self._found.trained.scores(texts).argmax(axis=1)].tolist()

    def save(self, folder: str | Path) -> None:
        """For `affectprep predict` and `load_model`, which give the labels as strings."""
        from affectprep.advice.saving import save

        save(self._found, Path(folder))

    def report(self, file: str | Path) -> None:
        from affectprep.advice.page import page

        write_text(Path(file), page(self._found))

    def as_json(self) -> dict[str, Any]:
        return self._found.as_json()

    def __repr__(self) -> str:
        from affectprep.advice.wording import as_text

        return as_text(self._found)

    def _repr_html_(self) -> str:
        from affectprep.advice.page import page

        return page(self._found, whole=False)


def _labelled(texts: Any, labels: Any, split: Any) -> tuple[Labelled, dict[str, Any]]:
    """As from a file, without the rows that lack a text or a label. Also each class's own label."""
    from pandas import isna

    texts = as_texts(["" if isna(text) is True else text for text in as_column(texts, "texts")])
    labels = as_column(labels, "labels")
    parts = [""] * len(texts) if split is None else list(map(_part, as_column(split, "parts")))
    for what, column in {"labels": labels, "parts in `split`": parts}.items():
        if len(column) != len(texts):
            raise UserError(f"there are {len(texts):,} texts, but {len(column):,} {what}.")

    rows, left_out = [], Counter[str]()
    names: dict[Any, str] = {}
    if len(set(parts)) == 1:  # one part is no split
        parts = [""] * len(texts)
    for text, given, part in zip(texts, labels, parts, strict=True):
        label = given.strip() if isinstance(given, str) else given
        if np.ndim(label) or isinstance(label, set | dict):
            raise UserError(f"each text takes one label, not {label!r}.")
        if not text.strip() or isna(label) or label == "":
            left_out["no label" if text.strip() else "no text"] += 1
        else:
            text = unicodedata.normalize("NFC", text.strip())
            rows.append(Row(text, names.setdefault(label, str(label)), part))
    return Labelled(rows, dict(left_out)), {name: label for label, name in names.items()}


def _part(given: Any) -> str:
    if not (part := part_in_cell(str(given))):
        raise UserError(f"the split '{given}' is not train, validation or test.")
    return part
