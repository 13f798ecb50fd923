"""Main effects and two-factor interactions, from every combination of some factors."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from math import prod

from affectprep.evaluation.comparisons import Estimate, Sample, weighted_sum


def effects(
    factors: Sequence[str], samples: Mapping[tuple[str, ...], Sample]
) -> dict[tuple[str, ...], Estimate]:
    """A main effect is the mean score with a factor minus the mean without it. An interaction is
    one factor's effect with the other minus its effect without.
    """

    def effect(term: tuple[str, ...]) -> Estimate:
        scale = 2 ** len(term) / len(samples)
        signs = {chosen: prod(1 if f in chosen else -1 for f in term) for chosen in samples}
        return weighted_sum(
            [(scale * signs[chosen], s) for chosen, s in samples.items()]
        ).estimate()

    return {term: effect(term) for size in (1, 2) for term in combinations(factors, size)}
