"""An export, ready to label new text."""

import os
import unicodedata
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from affectprep import embeddings
from affectprep.classifiers import inputs, lstm
from affectprep.classifiers.settings import Lstm
from affectprep.embeddings.settings import TYPES
from affectprep.errors import UserError
from affectprep.exports import FORMAT
from affectprep.files import read_arrays, read_json, unpack_words
from affectprep.sources.archives import members
from affectprep.sources.vector_files import text_vectors
from affectprep.text import engine
from affectprep.text.lexicons import Lexicons
from affectprep.text.own_factors import OwnFactor
from affectprep.text.raw import in_blocks
from affectprep.text.recipes import Recipe
from affectprep.text.tokens import Tokens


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
        self.recipe = Recipe(frozenset(given["factors"]), options, lists, own)
        self.lexicons = Lexicons(folder / "lexicons", lists)
        if not ("negators" in lists or (folder / "lexicons/negators.txt").exists()):
            self.lexicons.go_without("negators")  # in format 1, `pos-ext` kept none
        self.weights = read_arrays(folder / "classifier.npz")

    def predict(self, texts: Iterable[str]) -> list[str]:
        return [self.classes[index] for index in self.scores(texts).argmax(axis=1)]

    def scores(self, texts: Iterable[str]) -> np.ndarray:
        """Per text and class: the LSTM's probabilities, or a linear model's decision values."""
        score = self._lstm if self.about["model"] else self._linear
        parts = [np.zeros((0, len(self.classes)), np.float32)]
        for block in in_blocks(unicodedata.normalize("NFC", text) for text in texts):
            tokens = engine.prepare(block, self.recipe, self.lexicons).cut(self.about["max_tokens"])
            parts.append(score(engine.apply(tokens, self.recipe, self.lexicons)).astype(np.float32))
        return np.concatenate(parts)

    def _lstm(self, tokens: Tokens) -> np.ndarray:
        texts: inputs.Inputs
        if TYPES[self.about["model"]["type"]].contextual:
            texts = inputs.Streamed.of(tokens, self._embedding.features)
        else:
            texts = inputs.static_inputs(tokens, self._embedding.vectors(tokens.types))
        trainer = lstm.make_trainer(
            Lstm(trainer="keras" if "mix" in self.weights else "numba"), self.weights, 0
        )
        return np.exp(
            lstm.log_probabilities(lstm.logits(trainer, texts, np.arange(len(texts.lengths))))
        )

    def _linear(self, tokens: Tokens) -> np.ndarray:
        from affectprep.classifiers.linear import LinearModel, count_matrix

        counts, index = count_matrix(tokens), {word: i for i, word in enumerate(tokens.types)}
        counts.resize(counts.shape[0], len(index) + 1)  # an empty column, for words not met here
        features = np.array(
            [index.get(word, len(index)) for word in unpack_words(self.weights["words"])]
        )
        return LinearModel(
            features, *(self.weights[name] for name in ("idf", "weights", "bias"))
        ).scores(counts)

    @cached_property
    def _embedding(self) -> Any:
        if not (self.folder / "embedding").exists():
            return _TextVectors(self.folder / "vectors.txt")
        given = self.about["model"]
        if TYPES[given["type"]].contextual:
            given = given | {"device": "cpu"}
            os.environ.setdefault("KERAS_BACKEND", given["backend"])
        return embeddings.load(TYPES[given["type"]](**given), self.folder / "embedding")


def _own_factor(
    folder: Path, files: list[str] | None = None, home: str = "", **rest: Any
) -> OwnFactor:
    if not files:  # format 1
        return OwnFactor(file=folder / "factors" / f"{rest['name']}.py", **rest)
    file, *needs = (folder / name for name in files)
    return OwnFactor(file=file, needs=tuple(needs), home=folder / home, strict=True, **rest)


class _TextVectors:
    def __init__(self, path: Path) -> None:
        self.known = dict(text_vectors(members(path)))
        self.zeros = np.zeros_like(next(iter(self.known.values())))

    def vectors(self, words: list[str]) -> np.ndarray:
        return np.array([self.known.get(word, self.zeros) for word in words]).reshape(
            len(words), len(self.zeros)
        )
