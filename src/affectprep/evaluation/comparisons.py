"""Intervals that count both the luck of the seeds and the luck of the test rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf, isnan, nan, sqrt

import numpy as np
import scipy  # its submodules load on first use, which planning a study never waits for

LEVEL, POWER = 0.95, 0.8


@dataclass(frozen=True)
class Estimate:
    value: float
    error: float = nan  # standard; unknown with one replicate
    freedom: float = nan

    @property
    def has_interval(self) -> bool:
        return not isnan(self.error)

    @property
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

    def p_value(self, null: float = 0) -> float:
        if self.error == 0:
            return float(self.value == null)
        return 2 * float(scipy.special.stdtr(self.freedom, -abs(self.value - null) / self.error))


@dataclass(frozen=True)
class Sample:
    """A score, or a weighted sum of scores."""

    replicates: np.ndarray
    resamples: np.ndarray  # per replicate and resample of the test rows
    rows: dict[str, int]  # of each test set in it
    deterministic: bool = False  # then one replicate is all there is to know

    def __sub__(self, other: "Sample") -> "Sample":
        return weighted_sum([(1, self), (-1, other)])

    def estimate(self) -> Estimate:
        value, count = float(self.replicates.mean()), len(self.replicates)
        if count == 1 and not self.deterministic:
            return Estimate(value)
        v_seed = 0.0 if self.deterministic else float(self.replicates.var(ddof=1)) / count
        v_rows = float(self.resamples.mean(axis=0).var(ddof=1))
        # Satterthwaite's degrees of freedom
        spread = v_seed**2 / max(count - 1, 1) + v_rows**2 / max(sum(self.rows.values()) - 1, 1)
        return Estimate(
            value, sqrt(v_seed + v_rows), (v_seed + v_rows) ** 2 / spread if spread else inf
        )


def weighted_sum(terms: Sequence[tuple[float, Sample]]) -> Sample:
    """Replicate by replicate and resample by resample.

    Every replicate counts in the value. Their spread is that of the ones that all terms have.
    """
    count = min((len(s.replicates) for _, s in terms if not s.deterministic), default=1)
    shared = np.asarray(sum(weight * sample.replicates[:count] for weight, sample in terms))
    value = sum(weight * sample.replicates.mean() for weight, sample in terms)
    return Sample(
        shared + (value - shared.mean())
        if any(len(s.replicates) > count for _, s in terms)
        else shared,
        np.asarray(sum(w * s.resamples.mean(axis=0, keepdims=True) for w, s in terms)),
        {name: rows for _, sample in terms for name, rows in sample.rows.items()},
        all(sample.deterministic for _, sample in terms),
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
