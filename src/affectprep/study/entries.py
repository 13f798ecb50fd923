"""From the names in a study to the store entries of what is trained on its texts."""

from typing import Any

from affectprep.classifiers.settings import Linear, Lstm, Majority
from affectprep.embeddings.settings import Glove, Model, PublishedVectors, Word2Vec
from affectprep.study import editions
from affectprep.study.store import Entry
from affectprep.study.text_entries import TextEntries, in_shards, once, readable, words_of
from affectprep.text.recipes import RECIPES


class Entries(TextEntries):
    @once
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

    @once
    def _trained(self, name: str, corpus: str, tokens: tuple[Entry, ...], seed: int) -> Entry:
        model, inputs = self.model_on(name, corpus), {"tokens": list(tokens)}
        if isinstance(model, Glove) and model.backend == "numba":
            inputs["prepared"] = self._cooccurrences(
                tokens, model.window, model.min_count, model.memory_mb
            )
        settings = model.model_dump(mode="json", exclude=model.usage) | {"seed": seed}
        if model.version > 1:
            settings["version"] = model.version
        return self._entry(
            "embeddings",
            f"{model.type}-{tokens[0].name}-seed{seed}",
            settings,
            inputs=inputs,
            job={"model": model},
            device=getattr(model, "device", "cpu"),
            words=words_of(list(tokens)),
        )

    @once
    def _cooccurrences(
        self, tokens: tuple[Entry, ...], window: int, min_count: int, memory_mb: int
    ) -> list[Entry]:
        """Counted per shard and shared by the replicates. Each shard needs the whole vocabulary."""
        whole = self._entry(
            "cooccurrences",
            tokens[0].name,
            {"window": window, "min_count": min_count},
            inputs={"tokens": list(tokens)},
            job={"memory_mb": memory_mb},
            words=words_of(list(tokens)),
        )
        return in_shards(whole, len(tokens))

    @once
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
            edition = editions.noted(f"{model.name}@{model.revision}", self.study.store)
            hub = {"hub": model.name, "revision": model.revision, "edition": edition}
            fields["inputs"] = {"source": [self._entry("sources", readable(model.name), hub)]}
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
        name, device = f"{tokens[0].name}-{classifier.type}", getattr(classifier, "device", "cpu")
        if embedding:
            model = job["model"] = embedding.job["model"]
            settings |= {"seed": seed, "random": random}
            name += f"-{'random' if random else model.type}-seed{seed}"
            inputs["embedding"] = [embedding]
            if model.contextual:
                settings["features"] = model.model_dump(
                    include={"mix", "feature_layers", "backend", "device"}
                )
                if features := self._features(model, settings["features"], inputs):
                    inputs = {"splits": inputs["splits"], "tokens": tokens, "features": [features]}
                elif device == "cpu":
                    device = model.device
        return self._entry(
            "runs", name, settings, inputs=inputs, job=job, device=device, words=tokens[0].words
        )

    def _features(
        self, model: Any, settings: dict[str, Any], inputs: dict[str, list[Entry]]
    ) -> Entry | None:
        """None if they are too big to keep, so that the run must compute them for each batch."""
        (tokens,) = inputs["tokens"]
        layers = model.layers + 1 if getattr(model, "mix", "") == "learned" else 1
        if tokens.words * 1.2 * layers * model.dimensions * 2 > model.max_features_gb * 1e9:
            return None
        return self._entry(
            "features",
            f"{tokens.name}-{model.type}",
            settings,
            inputs=inputs,
            job={"model": model},
            device=model.device,
            words=tokens.words,
        )
