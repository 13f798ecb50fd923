from itertools import combinations

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import accuracy_score, f1_score, precision_recall_fscore_support, recall_score
from statsmodels.stats.multitest import multipletests

from affectprep.evaluation import categories
from affectprep.evaluation.bootstrap import resampled, weights
from affectprep.evaluation.comparisons import Sample, holm, mean, paired_t_test
from affectprep.evaluation.factorial import effects
from affectprep.evaluation.predictions import Predictions
from affectprep.evaluation.scores import class_scores, scores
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
    return [sample_of(labels, np.where(margin > 0, labels, wrong)) for margin in margins]


def sample_of(labels, predicted):
    replicates = np.array([scores(labels, replicate)["weighted_f1"] for replicate in predicted])
    groups = np.arange(len(labels))
    again = resampled(labels, predicted, groups, seed=0, resamples=150)["weighted_f1"].mean(axis=1)
    return Sample.of(replicates, again, {"set": len(labels)}, "cbow")


@pytest.mark.parametrize("noise", [(0.15, 0.1), (0.08, 0.7)], ids=["mostly seeds", "mostly rows"])
@pytest.mark.parametrize("shares", SHARES)
def test_false_positives_stay_near_five_percent(shares, noise):
    rng, trials = np.random.default_rng(0), 1000
    pairs = (
        simulate(rng, SHARES[shares], [1, 1], seed_noise=noise[0], row_noise=noise[1])
        for _ in range(trials)
    )
    rate = np.mean([(a - b).estimate().sign != 0 for a, b in pairs])
    print(f"false positives: {rate:.1%}")
    assert 0.005 < rate <= 0.06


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
        {c: Sample(v, np.zeros(2), {}) for c, v in zip(cells, values, strict=True)},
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
            "macro_f1": 100 * f1_score(labels, predicted, average="macro"),
            "balanced_accuracy": 100
            * recall_score(labels, predicted, labels=[0, 1, 2, 4], average="macro"),
        }
    )
    theirs = precision_recall_fscore_support(labels, predicted, average=None, zero_division=0)
    ours = [list(one.values()) for one in class_scores(labels, predicted)]
    assert ours == pytest.approx(np.transpose(theirs) * [100, 100, 100, 1])
    draw = np.repeat(np.arange(200), weights(7, 0, 1, 200)[0].astype(int))
    groups = np.arange(len(labels))
    first = resampled(labels, predicted[None], groups, seed=7, resamples=1)["weighted_f1"]
    assert first[0, 0] == pytest.approx(
        100 * f1_score(labels[draw], predicted[draw], average="weighted")
    )


def test_resamples_are_independent_draws_with_replacement():
    drawn = weights(2**47, 0, 2000, 500)
    assert (drawn.sum(axis=1) == 500).all()
    assert (np.mean(drawn == 0), drawn.var()) == pytest.approx((1 / np.e, 1), abs=0.01)
    assert abs(np.corrcoef(drawn[1:].ravel(), drawn[:-1].ravel())[0, 1]) < 0.005
    assert (weights(2**47, 1500, 2, 500) == drawn[1500:1502]).all()


def test_tests_equal_scipys_and_statsmodels():
    values = np.array([1.0, 2.5, 1.2, 0.3])
    estimate, theirs = (
        Sample.of(values, np.zeros(10), {"set": 10**6}, "cbow").estimate(),
        stats.ttest_1samp(values, 0),
    )
    assert (estimate.low, estimate.high) == pytest.approx(theirs.confidence_interval())
    assert estimate.p_value() == pytest.approx(theirs.pvalue) == paired_t_test(values)
    p_values = [0.04, 0.001, 0.03, 0.5, 0.011]
    assert holm(p_values) == pytest.approx(multipletests(p_values, method="holm")[1])
    assert holm([0.01], family=4) == [0.04]


def test_one_replicate_has_no_interval_unless_it_is_deterministic():
    parts = np.array([50.0]), np.random.default_rng(0).normal(50, 2, 2000), {"set": 1000}
    assert not Sample.of(*parts, "cbow").estimate().has_interval
    estimate = Sample.of(*parts, None).estimate()
    assert (estimate.margin, estimate.detectable) == pytest.approx((1.96 * 2, 2.8 * 2), rel=0.03)


def test_each_fold_chooses_on_its_own_validation_rows():
    fold, role, label = (
        np.repeat([0, 1], 4),
        np.tile([VALIDATION, VALIDATION, TEST, TEST], 2),
        np.tile([0, 1], 4),
    )

    def run(right):
        predicted = np.where(np.repeat(right, 2), label, 1 - label)
        return [[Predictions(np.arange(8), fold, role, label, predicted, np.zeros((8, 2)))]]

    runs = {"a": run([1, 0, 0, 1]), "b": run([0, 1, 1, 0])}
    found = evaluate_predictions(runs, np.arange(8), "0", None)
    assert (found.chosen, found.validation["accuracy"]) == ([["a", "b"]], 100)
    assert found.samples["accuracy"].value == 0


def test_replicates_with_folds_of_their_own_choose_apart_and_are_scored_row_by_row():
    """One replicate's validation rows are the other's test rows, so they may not share a choice."""
    role, zeros = np.repeat([VALIDATION, TEST], 4), np.zeros(8, int)

    def run(rows, is_right):
        label = np.array(rows) // 2
        return [
            Predictions(
                np.array(rows), zeros, role, label, np.where(is_right, label, 1 - label), zeros
            )
        ]

    first, second = [0, 1, 2, 3, 0, 1, 2, 3], [3, 2, 1, 0, 3, 2, 1, 0]
    runs = {
        "a": [run(first, True), run(second, False)],
        "b": [run(first, False), run(second, True)],
    }
    found = evaluate_predictions(runs, np.arange(4), "0", "cbow")
    assert found.chosen == [["a"], ["b"]]
    assert found.runs.tolist() == [[0, 0, 1, 1]] * 2


def test_runs_that_agree_on_every_row_may_still_differ_on_three_in_as_many():
    same = Sample.of(np.array([80.0]), np.arange(2000.0), {"set": 100}, None)
    assert (same - same).estimate().high == pytest.approx(3, rel=0.03)


def test_each_model_brings_its_own_degrees_of_freedom():
    values, rest = np.array([1.0, 2, 3]), (np.zeros(5), {"set": 10**6})
    apart = mean([Sample.of(values, *rest, model) for model in "abcde"]).estimate()
    together = mean([Sample.of(values, *rest, "a")] * 5).estimate()
    assert (apart.freedom, together.freedom) == pytest.approx((10, 2))
    assert together.error == pytest.approx(apart.error * 5**0.5)


def test_the_tables_metric_chooses():
    role, label = np.repeat([VALIDATION, TEST], 10), np.tile([0] * 8 + [1] * 2, 2)

    def run(predicted):
        zeros = np.zeros(20, int)
        return [[Predictions(np.arange(20), zeros, role, label, np.tile(predicted, 2), zeros)]]

    runs = {"one class": run([0] * 10), "bold": run([0] * 5 + [1] * 5)}
    groups = np.arange(20)
    assert evaluate_predictions(runs, groups, "0", None, "accuracy").choices == ["one class"]
    assert evaluate_predictions(runs, groups, "0", None, "weighted_f1").choices == ["bold"]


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
    three, one = (Sample.of(np.array(v), np.zeros(5), {}, "cbow") for v in ([70.0, 80, 90], [60.0]))
    estimate = mean([three, one]).estimate()
    assert (estimate.value, estimate.has_interval) == (70, False)
