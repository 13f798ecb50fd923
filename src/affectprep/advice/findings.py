"""All that `advise` found out."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from affectprep.advice.cleaning import Change
from affectprep.advice.data import Data
from affectprep.advice.request import Request, Steps, recipe_from
from affectprep.advice.search import RAW, Effect, Scored, Search
from affectprep.evaluation.comparisons import Estimate
from affectprep.evaluation.scores import scores
from affectprep.exports.model import Model
from affectprep.files import FORMAT
from affectprep.study.cookbook import Cookbook
from affectprep.text import engine
from affectprep.text.descriptions import TOKENS, step_in_words


class HeldOut(NamedTuple):
    """Of the rows that took no part in the search."""

    predicted: np.ndarray
    score: Scored


class Compared(NamedTuple):
    """Predictions without some steps, and with them."""

    steps: Steps
    rows: np.ndarray
    before: np.ndarray
    after: np.ndarray


@dataclass(frozen=True)
class ModelFindings:
    recipe: Steps
    held_out: HeldOut
    rows: int  # that it was searched on
    validation_rows: int  # of those, if the data brought them
    fits: int
    baseline: Steps  # of the effects
    effects: dict[str, Effect]  # of each step alone
    recipes: dict[Steps, Effect]  # all that were tried, against the raw text
    largest: Compared  # the single step that moves the score most

    @classmethod
    def of(cls, search: Search, recipe: Steps, held_out: HeldOut) -> ModelFindings:
        effects = search.effects()
        step = (max(effects, key=lambda factor: abs(effects[factor].gain.value)),)
        largest = Compared(step, search.tested.rows, search.tried[RAW], search.tried[step])
        validation = 0 if search.tested.cross_validated else len(search.tested.rows)
        sizes = len(search.sample.rows), validation, search.fits
        return cls(recipe, held_out, *sizes, search.baseline, effects, search.gains(RAW), largest)


@dataclass(frozen=True, repr=False)
class Findings:
    request: Request
    cookbook: Cookbook
    data: Data
    warning: str  # to be said first
    models: dict[str, ModelFindings]
    model: str  # the one to use
    changes: dict[str, Change]
    has_learnt: bool
    untouched: HeldOut  # that model, with no cleaning
    trained: Model  # on all rows

    @property
    def chosen(self) -> ModelFindings:
        return self.models[self.model]

    @property
    def gain(self) -> Estimate:
        """Of the recipe, on the held-out rows."""
        if not self.chosen.recipe:
            return Estimate(0, 0, 1)
        return (self.chosen.held_out.score - self.untouched.score).estimate()

    @property
    def guess(self) -> float:
        """The score of always saying the commonest label."""
        labels = self.data.splits.labels
        commonest = np.bincount(labels[self.data.searchable]).argmax()
        tested = labels[self.data.held_out]
        return scores(tested, np.full_like(tested, commonest))[self.request.measure]

    @property
    def compared(self) -> Compared:
        if not self.chosen.recipe:
            return self.chosen.largest
        predicted = self.untouched.predicted, self.chosen.held_out.predicted
        return Compared(self.chosen.recipe, self.data.held_out, *predicted)

    def cleaned(self, steps: Steps, texts: list[str]) -> list[str]:
        return engine.clean(texts, recipe_from(steps, self.cookbook), self.trained.reader.lexicons)

    def effects(self) -> list[dict[str, Any]]:
        return [
            {"model": name, "factor": factor, **_columns(effect), "step": step_in_words(factor)}
            | {"against": "tokens" if found.baseline and factor != TOKENS else "raw"}
            | dict(zip(("changed", "before", "after"), self.changes[factor], strict=True))
            for name, found in self.models.items()
            for factor, effect in found.effects.items()
        ]

    def recipes(self) -> list[dict[str, Any]]:
        return [
            {"model": name, "recipe": list(steps), **_columns(effect)}
            for name, found in self.models.items()
            for steps, effect in found.recipes.items()
            if steps
        ]

    def as_json(self) -> dict[str, Any]:
        low, high = score_interval(self.chosen.held_out.score)
        return {
            "format": FORMAT,
            "model": self.model,
            "recipe": list(self.chosen.recipe),
            "metric": self.request.measure,
            "score": self.chosen.held_out.score.value,
            "score_low": low,
            "score_high": high,
            "gain": self.gain.value,
            "gain_low": self.gain.low,
            "gain_high": self.gain.high,
            "better_than_guessing": self.has_learnt,
            "rows": len(self.data.texts),
            "held_out_rows": len(self.data.held_out),
            "recipes_tried": self.chosen.fits,
            "models": {
                name: {
                    "recipe": list(each.recipe),
                    "score": each.held_out.score.value,
                    "searched_rows": each.rows,
                }
                for name, each in self.models.items()
            },
            "notes": [*filter(None, [self.warning]), *self.data.notes],
            "effects": self.effects(),
            "recipes": self.recipes(),
        }


def score_interval(score: Scored) -> tuple[float, float]:
    estimate = score.estimate()
    return max(0.0, estimate.low), min(100.0, estimate.high)


def _columns(effect: Effect) -> dict[str, Any]:
    gain = effect.gain
    return {"gain": gain.value, "low": gain.low, "high": gain.high, "verdict": effect.verdict}
