"""The last stage: one replicate of a classifier, on each fold of a dataset."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from affectprep.classifiers.base import Classifier, Size, Texts, Weights
from affectprep.costs import Cost
from affectprep.embeddings.sentences import SentenceEncoder
from affectprep.embeddings.token_vectors import TokenVectors, random_like
from affectprep.evaluation.cross_validation import cross_validate
from affectprep.evaluation.predictions import Predictions
from affectprep.evaluation.scores import scores
from affectprep.evaluation.splits import TEST, TRAIN, Splits
from affectprep.files import digest, read_arrays, write_arrays
from affectprep.settings import Facts
from affectprep.store.downloads import Converted
from affectprep.store.embeddings import Features, Vectors
from affectprep.store.entry import Entry
from affectprep.store.texts import Split
from affectprep.store.tokens import Cleaned, corpus_of
from affectprep.text.tokens import Tokens

WEIGHTS = "classifier.npz"


@dataclass(frozen=True, eq=False, kw_only=True)
class Run(Entry):
    stage, rule, version = "runs", "classify", 2

    tokens: Cleaned
    splits: Split
    embedding: Vectors | None = None
    features: Features | None = None  # in the embedding's place, where they are kept
    encoder: Converted | None = None
    start: Vectors | None = None  # the model that its classifier fine-tunes
    classifier: Classifier[Any]
    seed: int | None = None  # the replicate's, unless nothing in it is left to chance
    repeat: int = 0  # which of the classifier's seeds in that replicate
    random: bool = False  # whether it is the control, on random vectors like the embedding's

    @property
    def vectors(self) -> Vectors | None:
        return self.features.embedding if self.features else self.embedding

    @property
    def chance(self) -> str | None:
        """The type of model that its seeds are drawn for, so that two types share no luck."""
        return (
            None
            if self.seed is None
            else (self.vectors.model if self.vectors else self.classifier).type
        )

    @property
    def lasting_inputs(self) -> list[Entry]:
        """What `export` and the report read besides the run itself."""
        needed = [self.tokens.lexicons, self.splits, self.splits.text, self.vectors, self.encoder]
        return [entry for entry in needed if entry]

    def identity(self) -> dict[str, Any]:
        found: dict[str, Any] = {"classifier": self.classifier.identity()}
        if self.seed is not None:
            found |= {"seed": self.seed, "repeat": self.repeat}
        if self.vectors:
            found["random"] = self.random
            if reader := self.vectors.model.reader:
                found["features"] = reader.features_identity()
        return found

    @property
    def name(self) -> str:
        parts = [self.tokens.name, self.classifier.type]
        if self.vectors:
            parts.append("random" if self.random else self.vectors.model.type)
        if self.seed is not None:
            parts.append(f"seed{self.seed}_{self.repeat}" if self.repeat else f"seed{self.seed}")
        return "-".join(parts)

    @property
    def kind(self) -> str:
        reader = [self.vectors.model.type] if self.vectors and self.vectors.model.reader else []
        return " ".join([self.rule, self.classifier.type, *reader, self.device])

    @property
    def extras(self) -> set[str]:
        return self.classifier.extras | (self.embedding.extras if self.embedding else set())

    @property
    def device(self) -> str:
        own = self.classifier.hardware[0]
        return self.embedding.model.accelerator[0] if self.embedding and own == "cpu" else own

    @property
    def threads(self) -> int:
        return self.classifier.hardware[1]

    def build(self, folder: Path, threads: int) -> Facts:
        splits = self.splits.load(None if self.seed is None else self._seed_of("folds"))
        texts, facts = self._texts(splits, threads)
        with threadpool_limits(threads):
            done = cross_validate(self.classifier, texts, splits, self._seed_of(self.repeat))
        write_arrays(folder / WEIGHTS, **done.weights)
        write_arrays(folder / "predictions.npz", **vars(done.predictions))
        test = done.predictions.where(done.predictions.role == TEST)
        one_class = any(fold["one_class"] for fold in done.folds)
        facts |= {"one_class": one_class, "classes": splits.classes, "folds": done.folds}
        return scores(test.label, test.predicted) | facts

    def fit_on_all_rows(self) -> Weights:
        """A classifier that stops on validation rows gets its usual share of them."""
        share = self.splits.validation if self.classifier.needs_validation else 0
        splits = self.splits.load().without_test(share, self._seed_of("folds"))
        x = self.classifier.encode(self._texts(splits, self.threads)[0])
        with threadpool_limits(self.threads):
            return self.classifier.fit(x, splits.fold(0), self._seed_of(self.repeat)).weights

    def predictions(self) -> Predictions:
        return Predictions(**read_arrays(self.path / "predictions.npz"))

    def cost(self) -> Cost:
        model = self.vectors.model if self.vectors else None
        size = Size(
            1.2 * self.words,
            self.splits.share_used,
            max(1, self.splits.folds),
            model,
            self.splits.classes,
            self.splits.text.rows,
        )
        cost = self.classifier.cost(size)
        scores = 4e-6 * size.rows * size.classes  # MB
        cost += Cost(0, 8 * scores, scores)
        if model and model.reader and not self.features:  # streamed, in each of some eight epochs
            cost += model.reader.reading_cost(8 * size.folds * size.tokens)
        return cost

    def _seed_of(self, part: int | str) -> int:
        return int(digest([self.chance, self.seed, part]), 16) % 2**31

    def _texts(self, splits: Splits, threads: int) -> tuple[Texts, Facts]:
        if self.vectors:
            self.vectors.model.start_process()
        self.classifier.start_process()  # a process has one backend, and stored weights suit either
        tokens = corpus_of([self.tokens]).whole()
        vectors, facts = self._token_vectors(tokens, splits, threads)
        encoder = SentenceEncoder(self.encoder.path, threads) if self.encoder else None
        return Texts(
            tokens,
            vectors,
            self.tokens.recipe.raw,
            encoder,
            self.start.path if self.start else None,
        ), facts

    def _token_vectors(
        self, tokens: Tokens, splits: Splits, threads: int
    ) -> tuple[TokenVectors | None, Facts]:
        if not self.vectors:
            return None, {}
        found: TokenVectors
        if self.features:
            found, contents = self.features.load(), self.features.record()["embedding"]
        else:
            model = self.vectors.model
            if model.reader:  # on the processor, it would hide the job's device from the classifier
                model = model.model_copy(update={"device": self.device})
            found, contents = (
                model.load(self.vectors.path, threads).of(tokens),
                self.vectors.contents(),
            )
        if self.random:
            found = random_like(found, tokens, splits.rows(0, TRAIN), self._seed_of(self.repeat))
        return found, {"unknown_share": found.unknown_share, "embedding": contents}
