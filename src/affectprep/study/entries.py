"""From the names in a study to the entries of the store."""

from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import Any, cast

from affectprep.classifiers.base import Classifier
from affectprep.embeddings.base import Preparation, Pretrained, Trained
from affectprep.files import content_digest, digest
from affectprep.sources.records import Hub, sources
from affectprep.store.downloads import Converted, Download, WordLists
from affectprep.store.embeddings import (
    Features,
    Prepared,
    Probe,
    TakenVectors,
    TrainedVectors,
    Vectors,
)
from affectprep.store.runs import Run
from affectprep.store.texts import Mixture, RawText, Split
from affectprep.store.tokens import Annotation, Cleaned, Description, Measure
from affectprep.study.config import Study
from affectprep.text.recipes import Recipe

type Shards = tuple[Cleaned, ...]


def once[F: Callable[..., Any]](method: F) -> F:
    """Thousands of cells ask for the same few entries."""

    @wraps(method)
    def remembered(self: Entries, *arguments: Any) -> Any:
        key = method.__name__, *arguments
        if key not in self.memory:
            self.memory[key] = method(self, *arguments)
        return self.memory[key]

    return cast(F, remembered)


class Entries:
    """A text's `kind` is corpus or dataset."""

    def __init__(self, study: Study) -> None:
        self.study = study
        self.memory: dict[tuple[Any, ...], Any] = {}
        # By the digest of some tokens: what the study calls their text, and their recipe.
        self.names: dict[str, tuple[str, str]] = {}

    @once
    def source(self, name: str) -> Download:
        return Download.of(sources()[name], self.study.store)

    @once
    def lexicons(self) -> WordLists:
        tagger, wordnet, stopwords = map(self.source, ("tagger", "wordnet", "stopwords"))
        return WordLists(tagger=tagger, wordnet=wordnet, stopwords=stopwords)

    @once
    def text(self, kind: str, name: str) -> RawText:
        given = self.study.corpus(name) if kind == "corpus" else self.study.dataset(name)
        settings: dict[str, Any] = {
            "is_corpus": kind == "corpus",
            "columns": given.model_dump(include={"text", "label", "split"}),
            "first_words": getattr(given, "words", None),
        }
        if given.path:
            return RawText(**settings, **self._own(given.path))
        parts = tuple(map(self.source, given.built_in(name)))
        if len(parts) > 1:
            return Mixture(**settings, parts=parts)
        return RawText(**settings, source=parts[0])

    @once
    def splits(self, dataset: str) -> Split:
        given = self.study.dataset(dataset)
        usual = 0 if given.path else sources()[given.source or dataset].folds
        return Split(
            text=self.text("dataset", dataset),
            folds=usual if given.folds is None else given.folds,
            seed=given.split_seed,
            **given.model_dump(include={"test", "validation", "train_rows"}),
        )

    @once
    def annotated(self, kind: str, name: str) -> tuple[Annotation, ...]:
        text = self.text(kind, name)
        shards = self.study.corpus(name).shards if text.is_corpus else 1
        # The shards share the reading too, unless only the first documents are wanted.
        is_shared = not text.first_words and (text.file or sources()[text.name].is_divisible)
        readers = text.in_shards(shards) if is_shared and shards > 1 else (text,)
        return Annotation(text=readers, lexicons=self.lexicons()).in_shards(shards)

    @once
    def tokens(self, kind: str, name: str, recipe_name: str, other: str) -> Shards:
        """Under a recipe, opposite the one that the other side has."""
        recipe, digests = self._recipe(recipe_name, other)
        key = kind, name, digest(recipe.identity(digests))
        if key not in self.memory:  # so that recipes which do the same share their entries
            self.memory[key] = tuple(
                Cleaned(
                    annotated=shard,
                    lexicons=self.lexicons(),
                    text=shard.text if recipe.raw else (),
                    recipe=recipe,
                    digests=digests,
                    max_tokens=self.study.max_tokens if kind == "dataset" else None,
                    shard=shard.shard,
                    shards=shard.shards,
                )
                for shard in self.annotated(kind, name)
            )
            label = self.study.cookbook.label(recipe_name, recipe)
            self.names.setdefault(self.memory[key][0].digest, (name, label))
        return self.memory[key]

    def audit(self, tokens: Shards) -> Measure:
        return Measure(tokens=tokens, annotated=tuple(shard.annotated for shard in tokens))

    @once
    def statistics(self, dataset: str) -> Description:
        (annotated,), text = self.annotated("dataset", dataset), self.text("dataset", dataset)
        return Description(text=text, annotated=annotated, lexicons=self.lexicons())

    @once
    def model_on(self, name: str, corpus: str) -> Trained:
        model, given = cast(Trained, self.study.embedding(name)), self.study.corpus(corpus)
        overruled = given.model_dump(include=set(model.corpus_settings), exclude_none=True)
        return model.model_copy(update=overruled)

    def trained(self, name: str, corpus: str, recipe: str, other: str, seed: int) -> Vectors:
        return self._trained(name, corpus, self.tokens("corpus", corpus, recipe, other), seed)

    def taken(self, name: str) -> Vectors:
        return self._taken(cast(Pretrained, self.study.embedding(name)))

    @once
    def _taken(self, model: Pretrained) -> Vectors:
        origin = sources()[model.origin] if isinstance(model.origin, str) else model.origin
        if isinstance(origin, Path):
            return TakenVectors(model=model, **self._own(origin))
        return TakenVectors(model=model, source=Download.of(origin, self.study.store))

    @once
    def converted(self, origin: Path | Hub) -> Converted:
        if isinstance(origin, Path):
            return Converted(**self._own(origin))
        return Converted(source=Download.of(origin, self.study.store))

    def probe(self, embedding: Vectors) -> Probe:
        return Probe(embedding=embedding, lexicons=self.lexicons())

    def run(
        self,
        classifier: Classifier[Any],
        dataset: str,
        tokens: Shards,
        embedding: Vectors | None = None,
        random: bool = False,
        seed: int | None = None,
        repeat: int = 0,
    ) -> Run:
        splits, features = self.splits(dataset), None
        reader = embedding.model.reader if embedding else None
        if embedding and reader and reader.keeps_features(tokens[0].words):
            features = Features(tokens=tokens[0], splits=splits, embedding=embedding, reader=reader)
        return Run(
            tokens=tokens[0],
            splits=splits,
            embedding=None if features else embedding,
            features=features,
            encoder=self.converted(classifier.encoder) if classifier.encoder else None,
            start=self._taken(classifier.starts_from) if classifier.starts_from else None,
            classifier=classifier,
            seed=seed,
            repeat=repeat,
            random=random,
        )

    @once
    def _own(self, path: Path) -> dict[str, Any]:
        return {"root": self.study.store, "file": path, "content": content_digest(path)}

    @once
    def _recipe(self, name: str, other: str) -> tuple[Recipe, dict[Path, str]]:
        """With only the lists that it reads, and the digests of the user's files in it."""
        recipe = self.study.cookbook.recipe(name).matched_to(self.study.cookbook.recipe(other))
        lists = {name: path for name, path in recipe.lists.items() if name in recipe.reads}
        own = tuple(replace(factor, strict=True) for factor in recipe.own)
        paths = [*lists.values(), *(path for factor in own for path in factor.files)]
        return replace(recipe, lists=lists, own=own), {p: self._own(p)["content"] for p in paths}

    @once
    def _trained(self, name: str, corpus: str, tokens: Shards, seed: int) -> Vectors:
        model = self.model_on(name, corpus)
        prepared = self._prepared(tokens, model.preparation) if model.preparation else ()
        return TrainedVectors(tokens=tokens, prepared=prepared, model=model, seed=seed)

    @once
    def _prepared(self, tokens: Shards, work: Preparation) -> tuple[Prepared, ...]:
        return Prepared(tokens=tokens, work=work).in_shards(len(tokens))
