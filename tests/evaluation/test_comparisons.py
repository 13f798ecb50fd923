from itertools import combinations

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import accuracy_score, f1_score
from statsmodels.stats.multitest import multipletests

from affectprep.evaluation import categories
from affectprep.evaluation.comparisons import Sample, holm, mean, paired_t_test
from affectprep.evaluation.factorial import effects
from affectprep.evaluation.predictions import Predictions
from affectprep.evaluation.scores import resampled, scores
from affectprep.evaluation.selection import evaluate_predictions
from affectprep.evaluation.splits import TEST, VALIDATION

SHARES = {
    "balanced": [0.5, 0.5],
    "skewed": [0.8, 0.2],
    "five classes": [0.5, 0.35, 0.07, 0.05, 0.03],
}


def simulate(rng, shares, skills, rows=600, replicates=3, seed_noise=0.08, row_noise=0.7):
    """A sample for each system. Rows are hard for all, for one system, or for one replicate."""
    labels = rng.choice(len(shares), rows, p=shares)
    wrong = (labels + rng.integers(1, len(shares), rows)) % len(shares)
    ease = rng.normal(0, 1, rows)
    margins = [
        skill
        + ease
        + rng.normal(0, row_noise, rows)
        + rng.normal(0, seed_noise, (replicates, 1))
        + rng.normal(0, 0.4, (replicates, rows))
        for skill in skills
    ]
    predicted = np.where(np.concatenate(margins) > 0, labels, wrong)
    again = resampled(labels, predicted, seed=0, resamples=150)["weighted_f1"].reshape(
        len(skills), replicates, -1
    )
    found = np.reshape([scores(labels, p)["weighted_f1"] for p in predicted], (len(skills), -1))
    return [Sample(*pair, {"set": rows}) for pair in zip(found, again, strict=True)]


@pytest.mark.parametrize("noise", [(0.15, 0.1), (0.08, 0.7)], ids=["mostly seeds", "mostly rows"])
@pytest.mark.parametrize("shares", SHARES)
def test_false_positives_stay_under_seven_percent(shares, noise):
    rng, trials = np.random.default_rng(0), 1000
    pairs = (
        simulate(rng, SHARES[shares], [1, 1], seed_noise=noise[0], row_noise=noise[1])
        for _ in range(trials)
    )
    rate = np.mean([(a - b).estimate().sign != 0 for a, b in pairs])
    print(f"false positives: {rate:.1%}")
    assert 0.005 < rate <= 0.07


def test_a_planted_effect_and_interaction_are_recovered():
    cells = [c for size in range(4) for c in combinations("abc", size)]
    skills = [0.3 + 0.3 * ("a" in c) + 0.5 * ({"b", "c"} <= set(c)) for c in cells]
    samples = simulate(
        np.random.default_rng(0), SHARES["skewed"], skills, rows=4000, replicates=5, seed_noise=0.03
    )
    found = effects("abc", dict(zip(cells, samples, strict=True)))
    signs = {"".join(term): estimate.sign for term, estimate in found.items()}
    assert signs == {"a": 1, "b": 1, "c": 1, "ab": 0, "ac": 0, "bc": 1}


def test_effects_equal_a_regressions():
    from statsmodels.api import OLS

    cells = [c for size in range(4) for c in combinations("abc", size)]
    values = np.random.default_rng(0).normal(size=8)
    found = effects(
        "abc",
        {
            c: Sample(np.array([v]), np.zeros((1, 2)), {})
            for c, v in zip(cells, values, strict=True)
        },
    )
    design = [[1] + [np.prod([(f in c) - 0.5 for f in term]) for term in found] for c in cells]
    assert [e.value for e in found.values()] == pytest.approx(OLS(values, design).fit().params[1:])


def test_scores_equal_scikit_learns():
    rng = np.random.default_rng(0)
    labels, predicted = (
        rng.choice([0, 1, 2, 4], 200, p=[0.6, 0.3, 0.08, 0.02]),
        rng.choice([0, 1, 3], 200),
    )
    assert scores(labels, predicted) == pytest.approx(
        {
            "weighted_f1": 100 * f1_score(labels, predicted, average="weighted"),
            "accuracy": 100 * accuracy_score(labels, predicted),
        }
    )
    draw = np.random.default_rng(7).integers(200, size=200)
    first = resampled(labels, predicted[None], seed=7, resamples=1)["weighted_f1"]
    assert first[0, 0] == pytest.approx(
        100 * f1_score(labels[draw], predicted[draw], average="weighted")
    )


def test_tests_equal_scipys_and_statsmodels():
    values = np.array([1.0, 2.5, 1.2, 0.3])
    estimate, theirs = (
        Sample(values, np.zeros((4, 10)), {"set": 100}).estimate(),
        stats.ttest_1samp(values, 0),
    )
    assert (estimate.low, estimate.high) == pytest.approx(theirs.confidence_interval())
    assert estimate.p_value() == pytest.approx(theirs.pvalue) == paired_t_test(values)
    p_values = [0.04, 0.001, 0.03, 0.5, 0.011]
    assert holm(p_values) == pytest.approx(multipletests(p_values, method="holm")[1])
    assert holm([0.01], family=4) == [0.04]


def test_one_replicate_has_no_interval_unless_it_is_deterministic():
    parts = np.array([50.0]), np.random.default_rng(0).normal(50, 2, (1, 2000)), {"set": 1000}
    assert not Sample(*parts).estimate().has_interval
    estimate = Sample(*parts, deterministic=True).estimate()
    assert (estimate.margin, estimate.detectable) == pytest.approx((1.96 * 2, 2.8 * 2), rel=0.03)


def test_each_fold_chooses_on_its_own_validation_rows():
    fold, role, label = (
        np.repeat([0, 1], 4),
        np.tile([VALIDATION, VALIDATION, TEST, TEST], 2),
        np.tile([0, 1], 4),
    )

    def run(right):
        predicted = np.where(np.repeat(right, 2), label, 1 - label)
        return [Predictions(np.arange(8), fold, role, label, predicted, np.zeros((8, 2)))]

    found = evaluate_predictions(
        {"a": run([1, 0, 0, 1]), "b": run([0, 1, 1, 0])}, "0", deterministic=True
    )
    assert (found.chosen, found.validation["accuracy"]) == (["a", "b"], 100)
    assert found.samples["accuracy"].replicates.tolist() == [0]


def test_the_tables_metric_chooses():
    role, label = np.repeat([VALIDATION, TEST], 10), np.tile([0] * 8 + [1] * 2, 2)

    def run(predicted):
        zeros = np.zeros(20, int)
        return [Predictions(np.arange(20), zeros, role, label, np.tile(predicted, 2), zeros)]

    runs = {"one class": run([0] * 10), "bold": run([0] * 5 + [1] * 5)}
    assert evaluate_predictions(runs, "0", True, "accuracy").chosen == ["one class"]
    assert evaluate_predictions(runs, "0", True, "weighted_f1").chosen == ["bold"]


def test_the_five_grades():
    gains = {
        "best": [[1, 1, 1]] * 2,
        "high": [[1, 1, -1]] * 2,
        "varying": [[1, 1, 1], [1, -1, -1]],
        "poor": [[1, -1, -1]] * 2,
        "worst": [[-3, -3, -3]] * 2,
    }
    assert categories.grade({name: np.array(gain) for name, gain in gains.items()}) == {
        name: name for name in gains
    }


def test_a_mean_counts_every_replicate_of_each_term():
    three, one = (Sample(np.array(v), np.zeros((len(v), 5)), {}) for v in ([70.0, 80, 90], [60.0]))
    estimate = mean([three, one]).estimate()
    assert (estimate.value, estimate.has_interval) == (70, False)
