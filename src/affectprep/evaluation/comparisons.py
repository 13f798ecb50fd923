"""Intervals that count both the luck of the seeds and the luck of the test rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import inf, isnan, nan, sqrt

import numpy as np
import scipy  # its submodules load on first use, which planning a study never waits for

LEVEL, POWER = 0.95, 0.8
DOUBT = 6  # the least that keeps false positives to 5% in simulations of three replicates


@dataclass(frozen=True)
class Estimate:
    value: float
    error: float = nan  # standard; unknown with one replicate
    freedom: float = nan
    row_error: float = 0  # the part that no number of replicates removes

    @property
    def has_interval(self) -> bool:
        return not isnan(self.error)

    @cached_property
    def margin(self) -> float:
        return self.error * float(scipy.special.stdtrit(self.freedom, (1 + LEVEL) / 2))

    @property
    def low(self) -> float:
        return self.value - self.margin

    @property
    def high(self) -> float:
        return self.value + self.margin

    @property
    def sign(self) -> int:
        """0 unless the interval leaves out zero."""
        return (self.low > 0) - (self.high < 0)

    @property
    def detectable(self) -> float:
        """The smallest true difference that would show four times in five."""
        return self.margin + self.error * float(scipy.special.stdtrit(self.freedom, POWER))

    def with_more(self, replicates: float, rows: float) -> Estimate:
        """What to expect from so many times the replicates and test rows, if its value holds."""
        seeds, row_error = self.error**2 - self.row_error**2, self.row_error / sqrt(rows)
        error = sqrt(seeds / replicates + row_error**2)
        return Estimate(self.value, error, self.freedom * replicates, row_error)

    def p_value(self, null: float = 0) -> float:
        if self.error == 0:
            return float(self.value == null)
        return 2 * float(scipy.special.stdtr(self.freedom, -abs(self.value - null) / self.error))

    def p_above(self, bound: float) -> float:
        """Under 0.05 just when the whole 95% interval is above the bound."""
        return self.p_value(bound) if self.value > bound else 1.0

    def p_below(self, bound: float) -> float:
        return self.p_value(bound) if self.value < bound else 1.0


@dataclass(frozen=True)
class Sample:
    """A score, or a weighted sum of scores."""

    value: float
    resamples: np.ndarray  # its value on each resample of the test rows
    rows: dict[str, int]  # of each test set in it; equal texts count once
    # For each model that has seeds of its own, its part of the value in each replicate.
    replicates: dict[str, np.ndarray] = field(default_factory=dict)

    @classmethod
    def of(
        cls, replicates: np.ndarray, resamples: np.ndarray, rows: dict[str, int], model: str | None
    ) -> Sample:
        """With no model, nothing in it is left to chance."""
        return cls(float(replicates.mean()), resamples, rows, {model: replicates} if model else {})

    def __sub__(self, other: Sample) -> Sample:
        return weighted_sum([(1, self), (-1, other)])

    def estimate(self) -> Estimate:
        if any(len(scores) < 2 for scores in self.replicates.values()):
            return Estimate(self.value)
        each = [(float(s.var(ddof=1)) / len(s), len(s) - 1) for s in self.replicates.values()]
        seeds, seed_freedom = sum(variance for variance, _ in each), _freedom(each)
        rows, row_freedom = float(self.resamples.var(ddof=1)), max(sum(self.rows.values()) - 1, 1)
        # A few replicates often agree by luck, which would both narrow the error and raise the
        # degrees of freedom. So for those, the seeds count as more than they seem.
        doubted = seeds * (1 + DOUBT / seed_freedom)
        freedom = _freedom([(doubted, seed_freedom), (rows, row_freedom)])
        # Where no row differs, no resample does. By the rule of three, 3 in N still may.
        least = 150 / sum(self.rows.values()) if self.rows else 0
        return Estimate(self.value, max(sqrt(seeds + rows), least), freedom, max(sqrt(rows), least))


def _freedom(parts: Sequence[tuple[float, float]]) -> float:
    """Satterthwaite's, of a sum of variances, each with its own."""
    spread = sum(variance**2 / freedom for variance, freedom in parts)
    return sum(variance for variance, _ in parts) ** 2 / spread if spread else inf


def weighted_sum(terms: Sequence[tuple[float, Sample]]) -> Sample:
    """Resample by resample and, within each model, replicate by replicate.

    Every replicate counts in the value. Their spread is that of the ones that all terms have.
    """
    replicates: dict[str, np.ndarray] = {}
    for weight, sample in terms:
        for model, scores in sample.replicates.items():
            before = replicates.get(model, np.zeros(len(scores)))[: len(scores)]
            replicates[model] = before + weight * scores[: len(before)]
    return Sample(
        sum(weight * sample.value for weight, sample in terms),
        np.asarray(sum(weight * sample.resamples for weight, sample in terms)),
        {name: rows for _, sample in terms for name, rows in sample.rows.items()},
        replicates,
    )


def mean(samples: Sequence[Sample]) -> Sample:
    return weighted_sum([(1 / len(samples), sample) for sample in samples])


def holm(p_values: Sequence[float], family: int | None = None) -> list[float]:
    """Adjusted p-values. The family may hold further tests that were not made."""
    adjusted, highest = [0.0] * len(p_values), 0.0
    for rank, index in enumerate(np.argsort(p_values, kind="stable")):
        highest = max(highest, ((family or len(p_values)) - rank) * p_values[index])
        adjusted[index] = min(1.0, highest)
    return adjusted


def paired_t_test(differences: Sequence[float]) -> float:
    """The first paper's test over datasets. They share one embedding, so it only describes."""
    count = len(differences)
    if count < 2:
        return nan
    error = float(np.std(differences, ddof=1)) / sqrt(count)
    return Estimate(float(np.mean(differences)), error, count - 1).p_value()
