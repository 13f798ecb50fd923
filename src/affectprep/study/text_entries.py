"""From the names in a study to the store entries of its texts, from source to tokens."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache, wraps
from pathlib import Path
from typing import Any, TypeVar, cast

from affectprep.files import content_digest, digest, visible_files
from affectprep.sources.records import sources
from affectprep.study import editions
from affectprep.study.config import Study
from affectprep.study.stages import STAGES
from affectprep.study.store import Entry
from affectprep.text import lexicons
from affectprep.text.recipes import RECIPES, Recipe

F = TypeVar("F", bound=Callable[..., Any])


def once(method: F) -> F:
    """Thousands of cells ask for the same few entries."""

    @wraps(method)
    def remembered(self: "TextEntries", *arguments: Any) -> Any:
        key = method.__name__, *arguments
        if key not in self.memory:
            self.memory[key] = method(self, *arguments)
        return self.memory[key]

    return cast(F, remembered)


class TextEntries:
    def __init__(self, study: Study) -> None:
        self.study = study
        self.memory: dict[tuple[Any, ...], Any] = {}
        # By the digest of some tokens: what the study calls their text, and their recipe.
        self.names: dict[str, tuple[str, str]] = {}

    def _entry(self, stage: str, name: str, settings: dict[str, Any], **fields: Any) -> Entry:
        return Entry(self.study.store, stage, name, settings, **fields)

    @once
    def content(self, path: Path) -> str:
        return content_digest(path)

    @once
    def source(self, name: str) -> Entry:
        record = sources()[name]
        settings = record.model_dump(include={"name", "fingerprint", "count"})
        if not record.fingerprint:
            settings["edition"] = editions.of_source(record, self.study.store)
        return self._entry("sources", name, settings, words=record.words)

    @once
    def lexicons(self) -> Entry:
        inputs = {name: [self.source(name)] for name in lexicons.SOURCES}
        return self._entry("lexicons", "english", {"lists": lexicons.identity()}, inputs=inputs)

    @once
    def text(self, kind: str, name: str) -> Entry:
        given: Any = self.study.corpus(name) if kind == "corpus" else self.study.dataset(name)
        settings = {"kind": kind} | given.model_dump(include={"text", "label", "split", "words"})
        if given.path:
            files = {given.path: self.content(given.path)}
            words = _guess_words(given.path)
            fields = {"files": files, "job": {"path": given.path}}
            settings["content"] = files[given.path]
            # A folder's digest does not cover its own name.
            name = readable(given.path.name.partition(".")[0]) if given.path.is_file() else "folder"
        else:
            words = sources()[name].words
            fields = {"inputs": {"source": [self.source(name)]}}
        return self._entry(
            "texts", name, settings, words=min(words, settings.get("words") or words), **fields
        )

    def _readers(self, kind: str, name: str) -> list[Entry]:
        """The shards share the reading of a corpus, unless only its first documents are wanted."""
        text = self.text(kind, name)
        if kind == "dataset" or (given := self.study.corpus(name)).words:
            return [text]
        if not given.path and not sources()[name].is_divisible:
            return [text]
        return in_shards(text, given.shards)

    @once
    def splits(self, dataset: str) -> Entry:
        given, text = self.study.dataset(dataset), self.text("dataset", dataset)
        usual = 0 if given.path else sources()[dataset].folds
        settings = given.model_dump(include={"test", "validation", "train_rows"})
        settings |= {
            "folds": usual if given.folds is None else given.folds,
            "seed": given.split_seed,
            "tokenizer": STAGES["annotated"].version,  # it says which texts are equal
        }
        return self._entry("splits", text.name, settings, inputs={"text": [text]}, words=text.words)

    @once
    def annotated(self, kind: str, name: str) -> list[Entry]:
        text = self.text(kind, name)
        shards = self.study.corpus(name).shards if kind == "corpus" else 1
        inputs = {"text": self._readers(kind, name), "lexicons": [self.lexicons()]}
        settings = {"factors": STAGES["tokens"].version}  # it keeps the slow factors' answers
        whole = self._entry("annotated", text.name, settings, inputs=inputs, words=text.words)
        return in_shards(whole, shards)

    @once
    def recipe(self, name: str, other: str) -> tuple[Recipe, dict[str, Any]]:
        """A recipe as it is applied opposite another, and all that decides what it does."""
        recipe = self.study.cookbook.recipe(name).matched_to(self.study.cookbook.recipe(other))
        recipe = Recipe(
            recipe.factors,
            recipe.options,
            {n: p for n, p in recipe.lists.items() if n in recipe.reads},
            tuple(replace(own, strict=True) for own in recipe.own),
        )
        steps = _steps(recipe)
        own = {f.name: [f.function, f.takes, *map(self.content, f.files)] for f in recipe.own}
        return recipe, {
            "steps": steps,
            "lists": {n: self.content(p) for n, p in recipe.lists.items()},
            "own": own,
        }

    @once
    def tokens(self, kind: str, name: str, recipe_name: str, other: str) -> list[Entry]:
        recipe, identity = self.recipe(recipe_name, other)
        key = "shards", kind, name, digest(identity)
        if key not in self.memory:
            settings = {
                "recipe": identity,
                "max_tokens": self.study.max_tokens if kind == "dataset" else None,
            }
            paths = [*recipe.lists.values(), *(path for own in recipe.own for path in own.files)]
            files = {path: self.content(path) for path in paths}
            self.memory[key] = [
                self._entry(
                    "tokens",
                    f"{shard.name}-{recipe_label(recipe)}",
                    settings,
                    inputs={"annotated": [shard], "lexicons": [self.lexicons()]},
                    job={"recipe": recipe},
                    files=files,
                    shard=shard.shard,
                    shards=shard.shards,
                    words=shard.words,
                )
                for shard in self.annotated(kind, name)
            ]
            self.names.setdefault(
                self.memory[key][0].digest, (name, self._label(recipe_name, recipe))
            )
        return self.memory[key]

    def _label(self, name: str, recipe: Recipe) -> str:
        """Two of the user's recipes may differ only in their options or lists."""
        if name.partition("+")[0] not in self.study.recipes:
            return recipe_label(recipe)
        added = recipe.factors - self.study.cookbook.recipe(name).factors
        return "+".join([name, *sorted(added)])

    def audit(self, tokens: list[Entry]) -> Entry:
        annotated = [shard.inputs["annotated"][0] for shard in tokens]
        inputs = {"tokens": tokens, "annotated": annotated}
        return self._entry("audits", tokens[0].name, {}, inputs=inputs, words=words_of(tokens))

    @once
    def statistics(self, dataset: str) -> Entry:
        text = self.text("dataset", dataset)
        inputs = {
            "text": [text],
            "annotated": self.annotated("dataset", dataset),
            "lexicons": [self.lexicons()],
        }
        return self._entry("statistics", text.name, {}, inputs=inputs, words=text.words)


def recipe_label(recipe: Recipe) -> str:
    """The name of the built-in recipe with the same steps, or else the factors' own names."""
    return _labels().get(digest(_steps(recipe))) or readable("+".join(recipe.ordered))


@cache
def _labels() -> dict[str, str]:
    return {digest(_steps(recipe)): name for name, recipe in reversed(RECIPES.items())}


def _steps(recipe: Recipe) -> list[Any]:
    return [[step.factor, recipe.options_of(step)] for step in recipe.steps]


def readable(name: str) -> str:
    return re.sub(r"[^a-zA-Z0-9+_-]+", "-", name)[:60].strip("-") or "own"


def words_of(shards: list[Entry]) -> int:
    return sum(shard.words for shard in shards)


def in_shards(whole: Entry, shards: int) -> list[Entry]:
    return [
        replace(whole, shard=s, shards=shards, words=whole.words // shards) for s in range(shards)
    ]


def _guess_words(path: Path) -> int:
    packed = (".gz", ".bz2", ".xz", ".zip", ".tgz", ".xlsx", ".parquet")
    return sum(f.stat().st_size // (2 if f.suffix in packed else 6) for f in visible_files(path))
