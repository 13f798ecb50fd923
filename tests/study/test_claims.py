import csv
import random
from pathlib import Path

import numpy as np
import pytest

from affectprep.evaluation.comparisons import Sample
from affectprep.report.answer import answer
from affectprep.study.claims import judge
from affectprep.study.plan import Plan
from affectprep.study.recommendation import advice
from affectprep.study.results import Results
from tests import tiny


class Planted(Results):
    """The laptop study, with scores that a function of the cell gives; None is "not run"."""

    def __init__(self, score):
        super().__init__(Plan.of(tiny.ROOT / "studies/laptop.yaml"))
        self.score = score

    def sample(self, table, model, row, dataset, metric=""):
        cell = self.cell(table, model, row, dataset)
        if not cell or (score := self.score(cell)) is None:
            return None
        rng, count = (
            np.random.default_rng(list(cell.name.encode())),
            len(next(iter(cell.candidates.values()))),
        )
        replicates = 70 + score - 5 * (row == "random") + rng.normal(0, 0.05, count)
        return Sample(
            replicates,
            replicates[:, None] + rng.normal(0, 0.5, 200),
            {dataset: 1000},
            table.startswith("twitter"),
        )


def verdicts(score):
    return {verdict.name: verdict for verdict in judge(Planted(score))}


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
        "both-adds-little": "supported",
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
    assert found["pre-beats-post"].left_out == {"elmo": "one replicate", "bert": "one replicate"}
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
    assert found.models == ["skipgram", "fasttext-cbow", "fasttext-skipgram"]
    assert (found.left_out["glove"], found.left_out["cbow"]) == (
        "not run",
        "no better than random vectors",
    )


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
    [found] = advice(results)
    assert found.by_model[0].recommended.row == "neg"
    assert answer(results, [])[0][0] == "reviews: use neg on the labelled data, with naive-bayes."


@pytest.mark.parametrize("study", [LINEAR, {}], ids=["linear", "lstm"])
def test_with_shuffled_labels_nothing_is_recommended(project, study):
    header, *rows = csv.reader(Path("reviews.csv").read_text().splitlines())
    labels = random.Random(0).sample([label for _, label in rows], len(rows))
    with Path("reviews.csv").open("w", newline="") as file:
        csv.writer(file).writerows(
            [header, *((text, label) for (text, _), label in zip(rows, labels, strict=True))]
        )
    results = tiny.run(tiny.config(**study))
    assert answer(results, [])[0][0] == "reviews: no recommendation."
