"""From the names in a study to the store entries that they need, along the flow."""

import re
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from typing import Any, TypeVar, cast

from affectprep.classifiers.settings import Linear, Lstm, Majority
from affectprep.embeddings.settings import Glove, Model, PublishedVectors, Word2Vec
from affectprep.files import content_digest, digest, visible_files
from affectprep.sources.records import sources
from affectprep.study.config import Study
from affectprep.study.store import VERSIONS, Entry
from affectprep.text import lexicons
from affectprep.text.recipes import RECIPES, Recipe

F = TypeVar("F", bound=Callable[..., Any])


def _once(method: F) -> F:
    """Thousands of cells ask for the same few entries."""

    @wraps(method)
    def remembered(self: "Entries", *arguments: Any) -> Any:
        key = method.__name__, *arguments
        if key not in self.memory:
            self.memory[key] = method(self, *arguments)
        return self.memory[key]

    return cast(F, remembered)


class Entries:
    def __init__(self, study: Study) -> None:
        self.study = study
        self.memory: dict[tuple[Any, ...], Any] = {}

    def _entry(self, stage: str, name: str, settings: dict[str, Any], **fields: Any) -> Entry:
        return Entry(self.study.store, stage, name, settings, **fields)

    @_once
    def content(self, path: Path) -> str:
        return content_digest(path)

    @_once
    def source(self, name: str) -> Entry:
        record = sources()[name]
        settings = record.model_dump(include={"name", "fingerprint", "count"})
        return self._entry("sources", name, settings, words=record.words)

    @_once
    def lexicons(self) -> Entry:
        inputs = {name: [self.source(name)] for name in lexicons.SOURCES}
        return self._entry("lexicons", "english", {"lists": lexicons.identity()}, inputs=inputs)

    @_once
    def text(self, kind: str, name: str) -> Entry:
        given: Any = self.study.corpus(name) if kind == "corpus" else self.study.dataset(name)
        settings = {"kind": kind} | given.model_dump(include={"text", "label", "split", "words"})
        if given.path:
            files = {given.path: self.content(given.path)}
            words = _words_in(given.path)
            fields = {"files": files, "job": {"path": given.path}}
            settings["content"] = files[given.path]
            # A folder's digest does not cover its own name.
            name = (
                _readable(given.path.name.partition(".")[0]) if given.path.is_file() else "folder"
            )
        else:
            words = sources()[name].words
            fields = {"inputs": {"source": [self.source(name)]}}
        return self._entry(
            "texts", name, settings, words=min(words, settings.get("words") or words), **fields
        )

    @_once
    def splits(self, dataset: str) -> Entry:
        given, text = self.study.dataset(dataset), self.text("dataset", dataset)
        usual = 0 if given.path else sources()[dataset].folds
        settings = given.model_dump(include={"test", "validation", "train_rows"})
        settings |= {
            "folds": usual if given.folds is None else given.folds,
            "seed": given.split_seed,
        }
        return self._entry("splits", text.name, settings, inputs={"text": [text]}, words=text.words)

    @_once
    def annotated(self, kind: str, name: str) -> list[Entry]:
        text = self.text(kind, name)
        shards = self.study.corpus(name).shards if kind == "corpus" else 1
        inputs = {"text": [text], "lexicons": [self.lexicons()]}
        settings = {"factors": VERSIONS["tokens"]}  # it keeps the slow factors' answers
        return [
            self._entry(
                "annotated",
                text.name,
                settings,
                inputs=inputs,
                shard=s,
                shards=shards,
                words=text.words // shards,
            )
            for s in range(shards)
        ]

    @_once
    def recipe(self, name: str, other: str) -> tuple[Recipe, dict[str, Any]]:
        """A recipe as it is applied opposite another, and all that decides what it does."""
        recipe = self.study.cookbook.recipe(name).matched_to(self.study.cookbook.recipe(other))
        recipe = Recipe(
            recipe.factors,
            recipe.options,
            {n: p for n, p in recipe.lists.items() if n in recipe.reads},
            recipe.own,
        )
        steps = _steps(recipe)
        own = {f.name: [f.function, *map(self.content, [f.file, *f.needs])] for f in recipe.own}
        return recipe, {
            "steps": steps,
            "lists": {n: self.content(p) for n, p in recipe.lists.items()},
            "own": own,
        }

    @_once
    def tokens(self, kind: str, name: str, recipe_name: str, other: str) -> list[Entry]:
        recipe, identity = self.recipe(recipe_name, other)
        key = "shards", kind, name, digest(identity)
        if key not in self.memory:
            settings = {
                "recipe": identity,
                "max_tokens": self.study.max_tokens if kind == "dataset" else None,
            }
            files = {
                p: self.content(p) for p in [*recipe.lists.values(), *(f.file for f in recipe.own)]
            }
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
        return self.memory[key]

    def audit(self, tokens: list[Entry]) -> Entry:
        annotated = [shard.inputs["annotated"][0] for shard in tokens]
        inputs = {"tokens": tokens, "annotated": annotated}
        return self._entry("audits", tokens[0].name, {}, inputs=inputs, words=_words(tokens))

    @_once
    def statistics(self, dataset: str) -> Entry:
        text = self.text("dataset", dataset)
        inputs = {
            "text": [text],
            "annotated": self.annotated("dataset", dataset),
            "lexicons": [self.lexicons()],
        }
        return self._entry("statistics", text.name, {}, inputs=inputs, words=text.words)

    @_once
    def model_on(self, name: str, corpus: str) -> Model:
        model, given = self.study.model(name), self.study.corpus(corpus)
        applicable = (
            {"min_count", "window"}
            if isinstance(model, Word2Vec)
            else {"min_count"} & type(model).model_fields.keys()
        )
        return model.model_copy(update=given.model_dump(include=applicable, exclude_none=True))

    def embedding(self, name: str, corpus: str, recipe: str, other: str, seed: int) -> Entry:
        if self.study.model(name).pretrained:
            return self._pretrained(name)
        return self._trained(
            name, corpus, tuple(self.tokens("corpus", corpus, recipe, other)), seed
        )

    @_once
    def _trained(self, name: str, corpus: str, tokens: tuple[Entry, ...], seed: int) -> Entry:
        model, inputs = self.model_on(name, corpus), {"tokens": list(tokens)}
        if isinstance(model, Glove) and model.backend == "numba":
            inputs["prepared"] = self._cooccurrences(
                tokens, model.window, model.min_count, model.memory_mb
            )
        settings = model.model_dump(mode="json", exclude=model.usage) | {"seed": seed}
        label = f"{model.type}-{tokens[0].name}-seed{seed}{_on(model)}"
        return self._entry(
            "embeddings",
            label,
            settings,
            inputs=inputs,
            job={"model": model},
            words=_words(list(tokens)),
        )

    @_once
    def _cooccurrences(
        self, tokens: tuple[Entry, ...], window: int, min_count: int, memory_mb: int
    ) -> list[Entry]:
        """Counted per shard and shared by the replicates. Each shard needs the whole vocabulary."""
        return [
            self._entry(
                "cooccurrences",
                shard.name,
                {"window": window, "min_count": min_count},
                inputs={"tokens": list(tokens)},
                job={"memory_mb": memory_mb},
                shard=shard.shard,
                shards=shard.shards,
                words=shard.words,
            )
            for shard in tokens
        ]

    @_once
    def _pretrained(self, name: str) -> Entry:
        model = self.study.model(name)
        settings = model.model_dump(mode="json", include={"type"})
        fields: dict[str, Any] = {"job": {"model": model}}
        if isinstance(model, PublishedVectors):
            fields["inputs"] = {"source": [self.source(model.type)]}
        elif model.path:
            settings["content"] = self.content(model.path)
            fields["files"] = {model.path: settings["content"]}
        else:
            hub = {"hub": model.name, "revision": model.revision}
            fields["inputs"] = {"source": [self._entry("sources", _readable(model.name), hub)]}
        return self._entry("embeddings", model.type, settings, **fields)

    def probe(self, embedding: Entry) -> Entry:
        inputs = {"embedding": [embedding], "lexicons": [self.lexicons()]}
        tokens = embedding.inputs.get("tokens")
        job = embedding.job | {"recipe": tokens[0].job["recipe"] if tokens else RECIPES["basic"]}
        return self._entry("probes", embedding.name, {}, inputs=inputs, job=job)

    def run(
        self,
        classifier: Lstm | Linear | Majority,
        dataset: str,
        tokens: list[Entry],
        embedding: Entry | None = None,
        random: bool = False,
        seed: int = 0,
    ) -> Entry:
        inputs = {"splits": [self.splits(dataset)], "tokens": tokens}
        settings: dict[str, Any] = {"classifier": classifier.model_dump(mode="json")}
        job: dict[str, Any] = {"classifier": classifier}
        name, device = f"{tokens[0].name}-{classifier.type}", _on(classifier)
        if embedding:
            model = job["model"] = embedding.job["model"]
            settings |= {"seed": seed, "random": random}
            name += f"-{'random' if random else model.type}-seed{seed}"
            inputs["embedding"] = [embedding]
            if model.contextual:
                settings["features"] = model.model_dump(
                    include={"mix", "feature_layers", "backend", "device"}
                )
                layers = model.layers + 1 if getattr(model, "mix", "") == "learned" else 1
                if (
                    tokens[0].words * 1.2 * layers * model.dimensions * 2
                    <= model.max_features_gb * 1e9
                ):
                    label = f"{tokens[0].name}-{model.type}{_on(model)}"
                    features = self._entry(
                        "features",
                        label,
                        settings["features"],
                        inputs=inputs,
                        job={"model": model},
                        words=tokens[0].words,
                    )
                    inputs = {"splits": inputs["splits"], "tokens": tokens, "features": [features]}
                else:
                    device = device or _on(model)
        return self._entry(
            "runs", name + device, settings, inputs=inputs, job=job, words=tokens[0].words
        )


def recipe_label(recipe: Recipe) -> str:
    """The name of the built-in recipe with the same steps, or else the factors' own names."""
    return _labels().get(digest(_steps(recipe))) or _readable("+".join(recipe.ordered))


@cache
def _labels() -> dict[str, str]:
    return {digest(_steps(recipe)): name for name, recipe in reversed(RECIPES.items())}


def _steps(recipe: Recipe) -> list[Any]:
    return [[step.factor, recipe.options_of(step)] for step in recipe.steps]


def _readable(name: str) -> str:
    return re.sub(r"[^a-zA-Z0-9+_-]+", "-", name)[:60].strip("-") or "own"


def _on(settings: Any) -> str:
    """The workflow picks an accelerator's rule by this part of an entry's name."""
    device = getattr(settings, "device", "cpu")
    return "" if device == "cpu" else f".{device}"


def _words(shards: list[Entry]) -> int:
    return sum(shard.words for shard in shards)


def _words_in(path: Path) -> int:
    packed = (".gz", ".bz2", ".xz", ".zip", ".tgz", ".xlsx", ".parquet")
    return sum(f.stat().st_size // (2 if f.suffix in packed else 6) for f in visible_files(path))
