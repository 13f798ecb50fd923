"""Search, choose, judge the choice on rows that had no part in it, and fit it on all."""

import gc
import sys
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from tqdm import tqdm

from affectprep.advice import budget
from affectprep.advice.cleaning import Cleaner
from affectprep.advice.data import Data
from affectprep.advice.findings import Findings, HeldOut, ModelFindings
from affectprep.advice.request import MODELS, Request, Searched, Steps, recipe_from
from affectprep.advice.search import NEGLIGIBLE, RAW, Rows, Search, first_round
from affectprep.classifiers.base import Fold, Texts, Weights
from affectprep.classifiers.encoder import Encoder
from affectprep.embeddings.sentences import SentenceEncoder
from affectprep.embeddings.sentences.converting import cached_encoder
from affectprep.exports.model import Model, Reader
from affectprep.sources.fetch import Unreachable
from affectprep.sources.lexicons import shared_lexicons
from affectprep.sources.rows import Labelled

type Searches = dict[str, Search]  # by model


def find(given: Labelled, request: Request, progress: bool = True) -> Findings:
    request.check()
    usual = gc.get_threshold()
    gc.set_threshold(200_000)  # it makes millions of small objects, and hardly a cycle
    try:
        return _Adviser(Data.of(given, request.seed), request, progress).find()
    finally:
        gc.set_threshold(*usual)


def fit(classifier: Searched, x: Any, labels: np.ndarray, rows: np.ndarray) -> Weights:
    return classifier.fit(x, Fold(rows, rows[:0], labels, int(labels.max()) + 1), 0).weights


class _Adviser:
    def __init__(self, data: Data, request: Request, progress: bool) -> None:
        self.data, self.request, self.cookbook = data, request, request.cookbook()
        self.is_watched = progress and (sys.stderr.isatty() or "ipykernel" in sys.modules)
        self.models = [name for name in MODELS if name in request.models]
        self.encoder: SentenceEncoder | None = None
        self.warning, self.max_pieces = "", 0
        self.all_texts = cache(self._all_texts)
        if isinstance(classifier := request.classifier(self.models[-1]), Encoder):
            try:
                folder, self.max_pieces = cached_encoder(classifier.encoder), classifier.max_pieces
                self.encoder = SentenceEncoder.on_all_cores(folder, remembers=True)
            except Unreachable as error:
                self.models = ["ngrams"]
                self.warning = (
                    "The sentence encoder is out of reach, so this answer is for n-grams alone."
                    f" {error}"
                )

    def find(self) -> Findings:
        rows = self.request.rows or budget.rows_for_ngrams(self.data)
        searches = self._search(["ngrams"], rows) if "ngrams" in self.models else {}
        larger = dict(searches)
        if self.encoder:
            encoding = [name for name in self.models if name != "ngrams"]
            fewer = budget.rows_for_encoder(self.data, self.cookbook, self.encoder, self.max_pieces)
            searches |= self._search(encoding, self.request.rows or fewer)
            larger |= self._searches(encoding, rows)
        winners = {name: search.winner() for name, search in searches.items()}

        # The models are tuned and compared on one sample, the larger.
        for name, steps in winners.items():
            self.all_texts(steps, encoded=name != "ngrams")
            larger[name].score(steps)
        chosen = _best_model(larger, winners)
        tuned = {
            name: self.request.classifier(name, regularisation=search.strength)
            for name, search in larger.items()
        }

        held_out = {name: self._held_out(tuned[name], steps) for name, steps in winners.items()}
        cleaner = searches[chosen].cleaner
        return Findings(
            request=self.request,
            cookbook=self.cookbook,
            data=self.data,
            warning=self.warning,
            models={n: ModelFindings.of(searches[n], winners[n], held_out[n]) for n in winners},
            model=chosen,
            untouched=self._held_out(tuned[chosen], RAW) if winners[chosen] else held_out[chosen],
            has_learnt=larger[chosen].has_learnt(winners[chosen]),
            changes={factor: cleaner.change(factor) for factor in cleaner.factors},
            trained=self._on_all_rows(tuned[chosen], winners[chosen]),
        )

    def _searches(self, models: list[str], rows: float) -> Searches:
        sample, metric = self.data.sample(rows), self.request.measure
        cleaner = Cleaner(self.data.texts_of(sample.rows), self.cookbook, self.encoder)
        classifiers = {name: self.request.classifier(name) for name in models}
        return {n: Search(self.data, sample, cleaner, c, metric) for n, c in classifiers.items()}

    def _search(self, models: list[str], rows: float) -> Searches:
        searches = self._searches(models, rows)
        cleaner = searches[models[0]].cleaner
        encoder = None if models == ["ngrams"] else self.encoder
        for steps in self._bar(f"Trying steps on {' and '.join(models)}", first_round(cleaner)):
            for search in searches.values():
                search.score(steps)
        limit = encoder.pieces_read * (1 + budget.FOR_COMBINATIONS) if encoder else 0

        def affords(steps: Steps) -> bool:
            if self.request.rows or not encoder:
                return True
            texts = cleaner.under(steps).strings()
            return encoder.pieces_read + encoder.to_read(texts, self.max_pieces) <= limit

        for name in self._bar("Combining steps", models[::-1]):  # the likelier choice first
            searches[name].combine(affords)
        return searches

    def _all_texts(self, steps: Steps, *, encoded: bool) -> Texts:
        """The encoder reads them at once, so that the wait has a bar. It will remember."""
        texts = replace(self._reader(steps), encoder=self.encoder)(self.data.texts)
        if encoded and self.encoder:
            pieces = self.encoder.to_read(lines := texts.strings(), self.max_pieces)
            with self._bar("Encoding all texts", total=pieces) as bar:
                self.encoder.on_read = bar.update
                self.encoder.vectors(lines, self.max_pieces)
        return texts

    def _fitted(self, classifier: Searched, steps: Steps, rows: np.ndarray) -> tuple[Weights, Any]:
        x = classifier.encode(self.all_texts(steps, encoded=bool(classifier.encoder)))
        with self._bar(f"Fitting {classifier.type} on {len(rows):,} rows"):
            return fit(classifier, x, self.data.splits.labels, rows), x

    def _held_out(self, classifier: Searched, steps: Steps) -> HeldOut:
        weights, x = self._fitted(classifier, steps, self.data.searchable)
        predicted = classifier.scores(weights, x, self.data.held_out).argmax(axis=1)
        (score,) = Rows(self.data, self.data.held_out).scored([predicted], self.request.measure)
        return HeldOut(predicted, score)

    def _on_all_rows(self, classifier: Searched, steps: Steps) -> Model:
        weights, _ = self._fitted(classifier, steps, np.arange(len(self.data.texts)))
        reader = self._reader(steps)
        if self.encoder and classifier.encoder:  # a new one, which holds none of the data
            reader = replace(reader, encoder=SentenceEncoder.on_all_cores(self.encoder.folder))
        return Model(self.data.splits.classes, reader, classifier, weights)

    def _reader(self, steps: Steps) -> Reader:
        return Reader(recipe_from(steps, self.cookbook), shared_lexicons(self.cookbook.lists))

    def _bar(self, doing: str, items: list[Any] | None = None, total: int = 0) -> Any:
        form = "{desc} {percentage:3.0f}% |{bar}| {remaining} left" if items or total else "{desc}"
        options = {"bar_format": form, "leave": False, "smoothing": 0}
        return tqdm(items, doing, total or None, disable=not self.is_watched, **options)


def _best_model(searches: Searches, winners: dict[str, Steps]) -> str:
    """`combined` gains most from the rows that the search left out, so another needs a reason."""
    scored = {name: searches[name].scored[steps] for name, steps in winners.items()}
    best = max(scored, key=lambda name: scored[name].value)
    if "combined" in scored and (scored[best] - scored["combined"]).estimate().sign <= 0:
        best = "combined"
    if "ngrams" in scored and (scored[best] - scored["ngrams"]).estimate().high < NEGLIGIBLE:
        return "ngrams"  # as good, and far quicker
    return best
