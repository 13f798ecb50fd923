"""A trained model, ready to label new text, and the reading of one from an export."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from affectprep.classifiers.base import Classifier, Texts, Weights, classifier_types
from affectprep.embeddings.base import Loaded, embedding_types
from affectprep.embeddings.sentences import SentenceEncoder
from affectprep.errors import UserError, unknown
from affectprep.exports import ENCODER, FORMAT
from affectprep.extras import naming_extras
from affectprep.files import read_arrays, read_json
from affectprep.text import engine
from affectprep.text.blocks import in_blocks
from affectprep.text.lexicons import Lexicons
from affectprep.text.own_factors import OwnFactor
from affectprep.text.recipes import Recipe

BLOCK_CHARACTERS = 4_000_000


@dataclass(frozen=True)
class Reader:
    """From texts as users have them to what a classifier is given."""

    recipe: Recipe
    lexicons: Lexicons
    max_tokens: int | None = None
    embedding: Loaded | None = None
    encoder: SentenceEncoder | None = None

    def __call__(self, texts: Iterable[str]) -> Texts:
        normal = (unicodedata.normalize("NFC", text) for text in texts)
        tokens = engine.tokens_of(normal, self.recipe, self.lexicons, self.max_tokens)
        vectors = self.embedding.of(tokens) if self.embedding else None
        return Texts(tokens, vectors, self.recipe.raw, self.encoder)


@dataclass(frozen=True, repr=False)
class Model:
    classes: list[str]
    reader: Reader
    classifier: Classifier[Any]
    weights: Weights

    def predict(self, texts: Iterable[str]) -> list[str]:
        return [self.classes[index] for index in self.scores(texts).argmax(axis=1)]

    def scores(self, texts: Iterable[str]) -> np.ndarray:
        """Per text and class: the LSTM's probabilities, or a linear model's decision values."""
        parts = [np.zeros((0, len(self.classes)), np.float32)]
        with naming_extras():
            for block in in_blocks(as_texts(texts), BLOCK_CHARACTERS):
                x = self.classifier.encode(self.reader(block))
                parts.append(self.classifier.scores(self.weights, x, np.arange(len(block))))
        return np.concatenate(parts, dtype=np.float32)


def as_column(given: Any, what: str) -> list[Any]:
    """From a list, an array, a series, or a frame of one column."""
    if isinstance(given, str):
        raise TypeError(f"expected several {what}, not one string")
    if getattr(given, "ndim", 1) == 2:
        if given.shape[1] != 1:
            raise ValueError(f"expected one column of {what}, not {given.shape[1]}")
        given = np.asarray(given)[:, 0]
    return list(given)


def as_texts(given: Any) -> list[str]:
    texts = as_column(given, "texts")
    for index, text in enumerate(texts):
        if not isinstance(text, str):
            raise TypeError(f"text {index} is {text!r}, not a string")
    return texts


def read_model(folder: Path, trust_code: bool = False) -> Model:
    if not (folder / "model.json").is_file():
        raise UserError(f"{folder} is not an export: it has no model.json.")
    about = read_json(folder / "model.json", FORMAT)
    recipe = _recipe(folder, about["recipe"], trust_code)
    lexicons = Lexicons(folder / "lexicons", recipe.lists)
    if not ("negators" in recipe.lists or (folder / "lexicons/negators.txt").exists()):
        lexicons.go_without("negators")  # in format 1, `pos-ext` kept none
    classifier, embedding = _component(about["classifier"], classifier_types()), None
    if about["model"]:
        with naming_extras():
            embedding = _component(about["model"], embedding_types()).load_export(folder)
    encoder = SentenceEncoder.on_all_cores(folder / ENCODER) if classifier.encoder else None
    reader = Reader(recipe, lexicons, about["max_tokens"], embedding, encoder)
    return Model(about["classes"], reader, classifier, read_arrays(folder / "classifier.npz"))


def _recipe(folder: Path, given: dict[str, Any], trust_code: bool) -> Recipe:
    if given["own"] and not trust_code:
        raise UserError(
            f"this export runs the Python code in {folder / 'factors'}. Read it, then pass"
            " --trust-code."
        )
    own = tuple(_own_factor(folder, **described) for described in given["own"])
    options = {
        f: {k: tuple(v) if isinstance(v, list) else v for k, v in o.items()}
        for f, o in given["options"].items()
    }
    lists = {name: folder / file for name, file in given["lists"].items()}
    return Recipe(frozenset(given["factors"]), options, lists, own, given.get("raw", False))


def _component(settings: dict[str, Any], types: dict[str, Any]) -> Any:
    if settings["type"] not in types:
        raise UserError(f"this export has an {unknown('type', settings['type'], types)}")
    return types[settings["type"]].as_stored(settings)


def _own_factor(
    folder: Path, files: list[str] | None = None, home: str = "", **rest: Any
) -> OwnFactor:
    if not files:  # format 1
        return OwnFactor(file=folder / "factors" / f"{rest['name']}.py", **rest)
    file, *needs = (folder / name for name in files)
    return OwnFactor(file=file, needs=tuple(needs), home=folder / home, strict=True, **rest)
