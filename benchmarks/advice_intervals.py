"""Whether the intervals of `advise` hold, with no labels to learn and with real ones."""

import numpy as np

import affectprep
from affectprep.advice.search import FOLDS_WIDEN
from benchmarks.common import labelled

SHUFFLES, SHUFFLED_ROWS = 200, 600
SAMPLES, SAMPLE_ROWS = 25, 1100


def run() -> None:
    texts, labels = labelled("semeval", SHUFFLED_ROWS)
    shuffles = (np.random.default_rng(seed).permutation(labels) for seed in range(SHUFFLES))
    found = [_advise(texts, each, seed) for seed, each in enumerate(shuffles)]
    gains = np.array([advice.gain for advice in found])
    print(
        f"Shuffled labels: a step is advised in {sum(bool(a.recipe) for a in found)} of {SHUFFLES}"
    )
    print(
        f"  mean reported gain {gains.mean():+.3f}, error {gains.std(ddof=1) / SHUFFLES**0.5:.3f}"
    )
    _coverage(found)
    for name in ("semeval-3way", "onion"):
        texts, labels = labelled(name)
        parts = [slice(n * SAMPLE_ROWS, (n + 1) * SAMPLE_ROWS) for n in range(SAMPLES)]
        print(f"{name}: {SAMPLES} samples that share no row")
        _coverage([_advise(texts[part], labels[part], 0) for part in parts])


def _advise(texts: list[str], labels: object, seed: int) -> affectprep.Advice:
    return affectprep.advise(texts, labels, model="ngrams", seed=seed, progress=False)


def _coverage(found: list[affectprep.Advice]) -> None:
    """A single step's true gain is taken to be its mean over all the runs."""
    steps = [a.recipes[a.recipes["recipe"].map(len) == 1][["gain", "high"]] for a in found]
    gains, highs = np.array([each.head(24) for each in steps]).transpose(2, 0, 1)
    errors = (gains - gains.mean(axis=0)) * (len(found) / (len(found) - 1)) ** 0.5
    missed = abs(errors) / (highs - gains)
    helps = np.mean([(advice.recipes["verdict"] == "helps").any() for advice in found])
    print(
        f"  the intervals hold in {np.mean(missed < 1):.1%}, and would in"
        f" {np.mean(missed * FOLDS_WIDEN < 1):.1%} if they were not widened;"
        f" some recipe 'helps' in {helps:.1%} of the runs",
        flush=True,
    )
