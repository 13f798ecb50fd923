"""An export, ready to label new text."""

import unicodedata
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from affectprep.classifiers.base import Texts, classifier_types
from affectprep.embeddings.base import Loaded, embedding_types
from affectprep.errors import UserError, unknown
from affectprep.exports import FORMAT
from affectprep.extras import naming_extras
from affectprep.files import read_arrays, read_json
from affectprep.text import engine
from affectprep.text.blocks import in_blocks
from affectprep.text.lexicons import Lexicons
from affectprep.text.own_factors import OwnFactor
from affectprep.text.recipes import Recipe


class Model:
    def __init__(self, folder: Path, trust_code: bool = False) -> None:
        if not (folder / "model.json").is_file():
            raise UserError(f"{folder} is not an export: it has no model.json.")
        self.folder, self.about = folder, read_json(folder / "model.json", FORMAT)
        self.classes: list[str] = self.about["classes"]
        given = self.about["recipe"]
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
        self.recipe = Recipe(
            frozenset(given["factors"]), options, lists, own, given.get("raw", False)
        )
        self.lexicons = Lexicons(folder / "lexicons", lists)
        self.classifier = _component(self.about["classifier"], classifier_types())
        if not ("negators" in lists or (folder / "lexicons/negators.txt").exists()):
            self.lexicons.go_without("negators")  # in format 1, `pos-ext` kept none
        self.weights = read_arrays(folder / "classifier.npz")

    def predict(self, texts: Iterable[str]) -> list[str]:
        return [self.classes[index] for index in self.scores(texts).argmax(axis=1)]

    def scores(self, texts: Iterable[str]) -> np.ndarray:
        """Per text and class: the LSTM's probabilities, or a linear model's decision values."""
        parts = [np.zeros((0, len(self.classes)), np.float32)]
        with naming_extras():
            for block in in_blocks(unicodedata.normalize("NFC", text) for text in texts):
                tokens = engine.tokens_of(
                    block, self.recipe, self.lexicons, self.about["max_tokens"]
                )
                vectors = self._embedding.of(tokens) if self._embedding else None
                x = self.classifier.encode(Texts(tokens, vectors, self.recipe.raw))
                parts.append(self.classifier.scores(self.weights, x, np.arange(len(block))))
        return np.concatenate(parts, dtype=np.float32)

    @cached_property
    def _embedding(self) -> Loaded | None:
        given = self.about["model"]
        return given and _component(given, embedding_types()).load_export(self.folder)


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
