import csv
import random
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from affectprep.errors import UserError
from affectprep.evaluation.comparisons import Estimate, Sample
from affectprep.report.answer import on_claims
from affectprep.report.figures import by_task
from affectprep.report.outputs import grids, write_claims
from affectprep.study.claims import decide, judge, weigh
from affectprep.study.config import read_config
from affectprep.study.plan import Plan
from affectprep.study.recommendation import answers
from affectprep.study.results import Results
from affectprep.study.tables import Claim
from tests import tiny


class Planted(Results):
    """The laptop study, with scores that a function of the cell gives; None is "not run"."""

    def __init__(self, score, noise=0.5, **changes):
        super().__init__(Plan.of(read_config(tiny.ROOT / "studies/laptop.yaml") | changes))
        self.score, self.noise = score, noise
        self.sample = cache(self.sample)

    def sample(self, table, model, row, dataset, metric=""):
        cell = self.cell(table, model, row, dataset)
        if not cell or (score := self.score(cell)) is None:
            return None
        rng, count = (
            np.random.default_rng(list(cell.name.encode())),
            len({r.seed for r in cell.runs}),
        )
        replicates = 70 + score - 5 * (row == "random") + rng.normal(0, self.noise / 10, count)
        again = rng.normal(0, self.noise, 200)
        return Sample.of(replicates, again, {dataset: 10_000}, cell.runs[0].chance)


def verdicts(score, **options):
    return {verdict.name: verdict for verdict in judge(Planted(score, **options))}


@pytest.mark.parametrize(
    ("value", "row_error", "needs"),
    [
        (1, 0.1, "2 times the replicates"),  # the error falls to 0.43, and t rises to 2.3
        (1, 0.59, "2 times the replicates and test rows"),
        (0, 0.1, "50 times the replicates and test rows"),  # to show that it is negligible
        (0.125, 0.5, "over 50 times the replicates and test rows"),
        (2, 0.1, ""),
    ],
)
def test_an_undecided_claim_says_what_would_decide_it(value, row_error, needs):
    claim = Claim(says="A beats B", better="main/a", worse="main/b")
    (found,) = decide([weigh("ours", claim, {"b": Estimate(value, 0.6, 1000, row_error)})])
    assert found.needs == needs


def test_verdicts_follow_the_planted_scores():
    gains = {
        "table5/neg": 2,
        "table7/post": 2,
        "table10/both": 2,
        "table10/post": 4,
        "twitter-accuracy/tweet-punc": -3,
        "twitter-accuracy/tweet-spell": 3,
    }
    found = verdicts(lambda cell: gains.get(f"{cell.table}/{cell.row}", 0))
    expected = {
        "neg-is-best": "supported",
        "pre-beats-post": "contradicted",
        "both-adds-little": "negligible",
        "b-with-c-is-best": "contradicted",
        "set-b-beats-set-a": "undecided",
        "emotion-gains-most": "undecided",
        "trained-beats-pretrained": "untested",
        "tweet-punc-does-not-help": "supported",
        "tweet-spell-does-not-help": "contradicted",
        "tweet-caps-does-not-help": "undecided",
    }
    assert {name: found[name].verdict for name in expected} == expected
    assert found["pre-beats-post"].estimate.value == pytest.approx(-2, abs=0.05)
    assert found["set-b-beats-set-a"].left_out == {"elmo": "one replicate", "bert": "one replicate"}
    assert found["b-with-c-is-best"].against == "post"


def test_a_gain_on_one_task():
    found = verdicts(
        lambda cell: 3 * (cell.row == "pre" and cell.dataset in ("alm", "isear", "ssec"))
    )
    assert found["emotion-gains-most"].estimate.value == pytest.approx(3, abs=0.1)


def test_a_model_with_a_missing_cell_or_a_weak_embedding_is_left_out_by_name():
    def score(cell):
        return (
            None
            if cell.name == "table7/glove/post/alm"
            else 6 * (cell.model == "cbow" and cell.row == "random")
        )

    found = verdicts(score)["pre-beats-post"]
    assert found.models == ["skipgram", "fasttext-cbow", "fasttext-skipgram", "elmo", "bert"]
    assert (found.left_out["glove"], found.left_out["cbow"]) == (
        "not run",
        "not clearly better than random vectors",
    )


def test_a_lead_over_random_vectors_must_be_clear():
    found = verdicts(lambda cell: 4.8 * (cell.model == "cbow" and cell.row == "random"))
    assert found["pre-beats-post"].left_out["cbow"] == "not clearly better than random vectors"


@pytest.mark.parametrize(
    ("gain", "verdict"),
    [(0, "negligible"), (0.12, "negligible"), (0.26, "supported"), (-0.26, "contradicted")],
)
def test_a_difference_within_the_band_is_negligible(gain, verdict):
    found = verdicts(lambda cell: gain * (cell.row == "tweet-numbers"), noise=0.05)
    assert found["tweet-numbers-helps"].verdict == verdict


def test_a_lead_over_several_is_negligible_only_if_that_over_the_best_is():
    def verdict(stop, stem):
        gains = {"stop": stop, "stem": stem, "spell": -3, "punc": -3, "pos": -3}
        found = verdicts(lambda cell: gains.get(cell.row, 0), noise=0.05)["neg-is-best"]
        return found.verdict, found.against

    assert (verdict(0, -3), verdict(0, 3)) == (("negligible", "stop"), ("contradicted", "stem"))


def test_a_second_classifier_judges_each_claim_again_and_a_dispute_is_told():
    def score(cell):
        return (cell.row == "pre") * (-2 if cell.classifier == "lstm-paper" else 2)

    results = Planted(score, second_tables=[])
    found = {verdict.name: verdict for verdict in judge(results)}
    assert (found["set-a-helps"].verdict, found["set-a-helps"].second.verdict) == (
        "supported",
        "contradicted",
    )
    assert not found["set-b-beats-set-a"].is_disputed
    assert found["tweet-stem-helps"].second is None  # its classifiers read no vectors
    assert "table9-lstm-paper" not in results.study.tables  # no claim is about it
    said = dict(on_claims(results, list(found.values())))["Where lstm-paper disagrees:"]
    assert "Set A on the corpus beats basic: supported above, but contradicted under" in said


def test_a_second_classifier_runs_the_named_tables_whole_and_judges_only_their_claims():
    results = Planted(lambda cell: 0)
    twins = {name for name in results.study.tables if name.endswith("-lstm-paper")}
    assert twins == {"table5-lstm-paper", "table7-lstm-paper"}
    assert results.cell("table5-lstm-paper", "cbow", "all-stop", "alm").classifier == "lstm-paper"
    found = {verdict.name: verdict.second for verdict in judge(results)}
    assert found["neg-is-best"].models == ["cbow"]
    assert found["wikipedia-beats-news"] is None


def test_gains_by_task_and_their_trend_follow_the_planted_scores():
    gains = {"small-corpus": 3, "medium-corpus": 2, "large-corpus": 0.5}

    def score(cell):
        is_emotion = cell.dataset in ("alm", "isear", "ssec")
        return gains[cell.table] if is_emotion and cell.row == "post" else 0

    (grid,) = grids(Planted(score, noise=0.01), "corpus-size")
    found = {tuple(row[:3]): round(row[3].number, 1) for row in grid.rows}
    assert len(found) == 4 * 3 * 4
    assert {key: gain for key, gain in found.items() if gain and key[0] != "all datasets"} == {
        ("emotion", "post", "2.5 M words"): 3,
        ("emotion", "post", "10 M words"): 2,
        ("emotion", "post", "40 M words"): 0.5,
        ("emotion", "post", "40 M words minus 2.5 M words"): -2.5,
    }
    assert found["all datasets", "post", "2.5 M words"] == 1


def test_the_figure_by_task_says_in_words_what_each_row_does():
    results = Planted(lambda cell: 0)
    results.of = lambda cell: True
    axes = by_task(results, "steps", results.study.tables["steps"]).axes[0]
    labels = [" ".join(label.get_text().split()) for label in axes.get_yticklabels()]
    assert labels[0] == "tweet-basic: split into tokens, without HTML"
    assert labels[-2] == "raw+stop: remove stop words"


def test_a_second_classifier_is_not_asked_about_what_it_replaces():
    news = {"says": "", "better": "table5/basic", "worse": "table6/basic"}
    post = {"says": "", "better": "table9/post", "worse": "table9/basic"}
    found = verdicts(
        lambda cell: 0,
        second_classifier="ngrams",
        second_tables=[],
        claims={"news": news, "post": post},
    )
    assert [verdict.second is None for verdict in found.values()] == [True, False]


def test_a_claim_about_random_vectors_can_fail():
    claim = {"says": "", "better": "table7/basic", "worse": "table7/random"}
    found = verdicts(lambda cell: 9 * (cell.row == "random"), claims={"vectors": claim})
    assert found["vectors"].verdict == "contradicted"


def test_the_bound_on_a_gain_covers_the_rows_that_were_not_chosen(project):
    table = LINEAR["tables"]["main"] | {"recipes": ["stem", "punc", "stop"]}
    results = tiny.run(tiny.config(tables={"main": table}, claims={}))
    highs = [results.gain(cell).high for cell in results.plan.cells_of("main")[1:4]]
    assert answers(results)[0].models[0].most == max(highs)


def test_a_second_classifier_without_vectors_is_asked_only_about_the_labelled_data(project):
    pre = {"says": "Pre helps", "better": "main/pre", "worse": "main/basic"}
    results = tiny.run(tiny.config(second_classifier="naive-bayes", claims__pre=pre))
    write_claims(results)
    rows = list(csv.DictReader(Path("results/tiny/claims.csv").read_text().splitlines()))
    assert [row["verdict under naive-bayes"] for row in rows] == ["supported", "does not apply"]
    with pytest.raises(UserError, match="ngrams can be asked none"):
        Plan.of(tiny.config(second_classifier="ngrams", claims={"pre": pre}))


def test_each_replicate_has_its_folds_and_each_classifier_its_seed(project):
    results = tiny.run(tiny.config(classifier_seeds=2, datasets__reviews__folds=3))
    basic, post = (results.plan.cell(f"main/cbow/{row}/reviews") for row in ("basic", "post"))
    first, again, second, _ = (run.predictions() for run in basic.runs)
    assert len({run.vectors.key for run in basic.runs}) == 2
    assert (first.row == again.row).all()
    assert (first.scores != again.scores).any()
    assert (first.row == post.runs[0].predictions().row).all()
    assert (first.fold[first.tested] != second.fold[second.tested]).mean() > 0.3
    assert second.row[second.tested].tolist() == list(range(400))

    data = results.of(basic).data
    scores = np.reshape([run.record()["macro_f1"] for run in basic.runs], (2, 2))
    assert data["macro_f1_replicates"] == pytest.approx(scores.mean(axis=1))
    assert np.mean([one["f1"] for one in data["classes"].values()]) == pytest.approx(
        data["macro_f1"]
    )
    assert list(data["classes"]) == ["negative", "positive"]


LINEAR = {
    "tables": {
        "main": {
            "models": ["naive-bayes"],
            "recipes": ["stem", "neg"],
            "placements": ["post"],
            "recommend": True,
        }
    },
    "claims": {},
}


def test_a_recipe_that_helps_is_recommended(project):
    """A bag of words cannot tell "not good" from "good"."""
    results = tiny.run(tiny.config(**LINEAR))
    assert answers(results)[0].models[0].chosen.row == "neg"


@pytest.mark.parametrize("study", [LINEAR, {}], ids=["linear", "lstm"])
def test_with_shuffled_labels_nothing_is_recommended(project, study):
    header, *rows = csv.reader(Path("reviews.csv").read_text().splitlines())
    labels = random.Random(0).sample([label for _, label in rows], len(rows))
    with Path("reviews.csv").open("w", newline="") as file:
        csv.writer(file).writerows(
            [header, *((text, label) for (text, _), label in zip(rows, labels, strict=True))]
        )
    results = tiny.run(tiny.config(**study))
    [found] = answers(results)
    assert not found.models[0].is_recommended
