"""Try recipes under one model, by cross-validation, and choose one."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from affectprep.advice.cleaning import Cleaner
from affectprep.advice.data import Data, Sample
from affectprep.advice.request import Searched, Steps, recipe_from
from affectprep.classifiers.linear.folds import Folds
from affectprep.classifiers.linear.tuning import STRENGTHS, soft_f1
from affectprep.evaluation import comparisons
from affectprep.evaluation.bootstrap import resampled
from affectprep.evaluation.comparisons import LEVEL, Estimate, holm
from affectprep.evaluation.scores import scores
from affectprep.text.descriptions import TOKENS
from affectprep.text.recipes import RECIPES

RAW: Steps = ()
PAPERS = ("basic", "all", "all-stop", "set-b", "set-c-sentiment", "set-c-lemma", "set-c-stem")
COMBINED_AT_MOST = 6  # of the steps that gain the most
NEGLIGIBLE = 1  # point
# Each fold is learnt from by the others, so two rows sway each other's predictions, which a
# bootstrap misses. Among samples that share no row, gains spread up to 1.16 times as widely.
FOLDS_WIDEN = 1.2

Scored = comparisons.Sample


class Effect(NamedTuple):
    gain: Estimate
    verdict: str


@dataclass(frozen=True)
class Rows:
    """Those that some runs were scored on."""

    data: Data
    rows: np.ndarray
    cross_validated: bool = False

    @cached_property
    def labels(self) -> np.ndarray:
        return self.data.splits.labels[self.rows]

    def scored(self, predicted: list[np.ndarray], metric: str) -> list[Scored]:
        groups = self.data.splits.groups[self.rows]
        again = resampled(self.labels, np.array(predicted), groups, self.data.seed)[metric]
        widened = again.T * (FOLDS_WIDEN if self.cross_validated else 1)  # only the spread counts
        distinct = {"rows": len(np.unique(groups))}
        return [
            Scored(scores(self.labels, run)[metric], resamples, distinct)
            for run, resamples in zip(predicted, widened, strict=True)
        ]


class Search:
    def __init__(
        self, data: Data, sample: Sample, cleaner: Cleaner, classifier: Searched, metric: str
    ) -> None:
        self.sample, self.cleaner, self.classifier, self.metric = (
            sample,
            cleaner,
            classifier,
            metric,
        )
        labels, classes = data.splits.labels[sample.rows], len(data.splits.classes)
        self.folds = Folds(labels, classes, sample.training, classifier.class_weights)
        self.tested = Rows(data, sample.rows[self.folds.tested], len(sample.training) > 1)
        self.tried: dict[Steps, np.ndarray] = {}  # each recipe's predictions
        self._by_texts: dict[int, np.ndarray] = {}
        self._scored: dict[Steps, Scored] = {}

    @property
    def fits(self) -> int:
        """Recipes that give the same texts count once."""
        return len(self._by_texts)

    @cached_property
    def strength(self) -> float:
        """The regularisation that suits the raw text, which all recipes then get."""
        features = self.classifier.for_folds(self.cleaner.under(RAW))
        best, merit = 0.0, -1.0
        for strength in STRENGTHS["linear-svc"]:  # the weaker, the longer it takes
            found = soft_f1(self.folds.scores(features, strength), self.tested.labels)
            if found < merit:
                break
            best, merit = strength, found
        return best

    def score(self, steps: Steps) -> float:
        if steps not in self.tried:
            texts = self.cleaner.under(steps)
            key = hash((texts.raw, *texts.strings()))
            if key not in self._by_texts:
                features, is_base = self.classifier.for_folds(texts), steps in (RAW, (TOKENS,))
                found = self.folds.scores(features, self.strength, keep=is_base)
                self._by_texts[key] = found.argmax(axis=1)
            self.tried[steps] = self._by_texts[key]
        return scores(self.tested.labels, self.tried[steps])[self.metric]

    def combine(self, affords: Callable[[Steps], bool]) -> None:
        """Add up the steps that seem to gain, best first, then pare the winner down."""
        singles: list[Steps] = [
            steps for steps in self.tried if len(steps) == 1 and self._does_something(*steps)
        ]
        ranked = sorted(singles, key=self.score, reverse=True)[:COMBINED_AT_MOST]
        gaining = [steps for steps in ranked if self.score(steps) > self.score((TOKENS,))]
        best, *others = gaining if len(gaining) > 1 else ranked[:2] or [RAW]
        for other in others:
            both = tuple(recipe_from(best + other, self.cleaner.cookbook).ordered)
            if affords(both) and self.score(both) > self.score(best):
                best = both
        pared: set[Steps] = set()
        while len(winner := self.winner()) > 1 and winner not in pared:
            pared.add(winner)
            for left_out in winner:
                if affords(fewer := tuple(step for step in winner if step != left_out)):
                    self.score(fewer)

    def winner(self) -> Steps:
        """If any recipe clearly helps, the simplest that the best does not clearly beat."""
        clear = [steps for steps, effect in self.gains(RAW).items() if effect.verdict == "helps"]
        if not clear or not self.has_learnt(best := max(clear, key=self.score)):
            return RAW
        # A part of the best recipe need not be clear by itself, if the rest adds nothing clear.
        parts = [steps for steps in self.tried if steps and set(steps) - {TOKENS} < set(best)]
        as_good = [
            steps
            for steps in [*clear, *parts]
            if self._gains_at_all(steps) and not self._beats(best, steps)
        ]
        return min(as_good, key=lambda steps: (len(set(steps) - {TOKENS}), -self.score(steps)))

    def _gains_at_all(self, steps: Steps) -> bool:
        return (self.scored[steps] - self.scored[RAW]).estimate().sign > 0

    def _beats(self, first: Steps, second: Steps) -> bool:
        lead = (self.scored[first] - self.scored[second]).estimate()
        return lead.p_above(0) * self.fits < 1 - LEVEL

    def has_learnt(self, steps: Steps) -> bool:
        """Any guess has the same balanced accuracy, while one at random can gain in F1."""
        (score,) = self.tested.scored([self.tried[steps]], "balanced_accuracy")
        return score.estimate().low > 100 / len(np.unique(self.tested.labels))

    @property
    def baseline(self) -> Steps:
        """Of single steps. All begin with tokens, and must not get credit or blame for those."""
        return (TOKENS,) if self.gains(RAW)[(TOKENS,)].gain.sign else RAW

    def effects(self) -> dict[str, Effect]:
        """Of each step alone."""
        gains, found = self.gains(self.baseline) | {(TOKENS,): self.gains(RAW)[(TOKENS,)]}, {}
        for factor in self.cleaner.factors:
            is_tried = factor == TOKENS or self._does_something(factor)
            found[factor] = (
                gains[(factor,)] if is_tried else Effect(Estimate(0, 0, 1), "changes nothing")
            )
        return found

    def gains(self, baseline: Steps) -> dict[Steps, Effect]:
        """The verdicts allow for the number of recipes, by Holm's correction."""
        gains = {s: (score - self.scored[baseline]).estimate() for s, score in self.scored.items()}
        p_values = {id(self.tried[steps]): gain.p_value() for steps, gain in gains.items()}
        adjusted = dict(zip(p_values, holm(list(p_values.values())), strict=True))
        return {
            steps: Effect(gain, _verdict(gain, adjusted[id(self.tried[steps])]))
            for steps, gain in gains.items()
        }

    @property
    def scored(self) -> dict[Steps, Scored]:
        if new := [steps for steps in self.tried if steps not in self._scored]:
            found = self.tested.scored([self.tried[steps] for steps in new], self.metric)
            self._scored |= dict(zip(new, found, strict=True))
        return self._scored

    def _does_something(self, factor: str) -> bool:
        return self.tried[(factor,)] is not self.tried[(TOKENS,)]


def first_round(cleaner: Cleaner) -> list[Steps]:
    """The raw text, each step alone, and the papers' recipes."""
    papers = (tuple(RECIPES[name].ordered) for name in PAPERS)
    return list(dict.fromkeys([RAW, *((factor,) for factor in cleaner.factors), *papers]))


def _verdict(gain: Estimate, adjusted_p: float) -> str:
    if adjusted_p < 1 - LEVEL:
        return "helps" if gain.value > 0 else "hurts"
    if gain.low > -NEGLIGIBLE and gain.high < NEGLIGIBLE:
        return "negligible"
    return {1: "may help", 0: "unclear", -1: "may hurt"}[gain.sign]
