"""How often a verdict is wrong, in simulations with the noise that real runs have."""

import numpy as np
import pytest

from affectprep.evaluation.comparisons import Sample, mean
from affectprep.study.claims import NEGLIGIBLE, UNDECIDED, decide, weigh
from affectprep.study.tables import Claim

TRIALS = 2000
# The SD of a paired difference under `lstm`, from the test rows, the classifier's seed and the
# embedding's seed.
NOISE = {"alm": (0.89, 1.37, 0.56), "isear": (0.37, 0.57, 0.31), "onion": (0.43, 0.60, 0)}
# Datasets, models, and classifier seeds in each of three replicates
DESIGNS = {
    "one cell, one seed": (["alm"], 1, 1),
    "one cell": (["isear"], 1, 3),
    "one cell, no noise from the embedding": (["onion"], 1, 2),
    "three datasets": (list(NOISE), 1, 2),
    "five models": (list(NOISE), 5, 2),
}


def difference(rng, truth, datasets, models, seeds):
    """The test rows' luck is the same for all models, and an embedding's for all datasets."""
    embeddings, samples = rng.normal(size=(models, 3)), []
    for dataset in datasets:
        rows, classifier, embedding = NOISE[dataset]
        luck, resamples = rng.normal(0, rows), rng.normal(0, rows, 2000)
        for model in range(models):
            chance = embedding * embeddings[model] + rng.normal(0, classifier / seeds**0.5, 3)
            samples.append(
                Sample.of(truth + luck + chance, resamples, {dataset: 1000}, f"m{model}")
            )
    return mean(samples).estimate()


def rate(design, truth, band, is_wrong):
    rng = np.random.default_rng(0)
    claim = Claim(says="", better="t/a", worse="t/b", negligible=band)
    estimates = (difference(rng, truth, *DESIGNS[design]) for _ in range(TRIALS))
    found = np.mean([is_wrong(decide([weigh("", claim, {"b": e})])[0].verdict) for e in estimates])
    print(f"{design}: {found:.2%}")
    return found


@pytest.mark.parametrize("design", DESIGNS)
def test_false_positives(design):
    assert 0.02 < rate(design, 0, 0.001, lambda verdict: verdict != UNDECIDED) <= 0.055


@pytest.mark.parametrize("design", DESIGNS)
def test_a_false_negligible(design):
    """The worst case: the truth lies on the edge of a band so wide that only that edge counts."""
    assert 0.005 < rate(design, 20, 20, lambda verdict: verdict == NEGLIGIBLE) <= 0.055
