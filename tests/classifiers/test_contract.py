"""What every classifier must do, and that a new one takes one file."""

import csv
import shutil
from pathlib import Path

import numpy as np
import pytest

import affectprep
from affectprep.classifiers.base import classifier_types
from affectprep.exports.write import export
from affectprep.sources.own import read_own
from affectprep.store.building import build
from tests import tiny

QUICK = {"units": 8, "epochs": 8, "batch": 16, "learning_rate": 0.03}
ON_KERAS = {"finetuned": {"learning_rate": 0.003, "epochs": 3}, "authors": {"epochs": 3}}


@pytest.mark.parametrize("kind", classifier_types())
def test_it_learns_repeats_and_is_exported(project, encoder, kind):
    classifier = classifier_types()[kind]
    quick = QUICK | {"path": str(encoder)} | ON_KERAS.get(kind, {})
    settings = {key: value for key, value in quick.items() if key in classifier.model_fields}
    # The last word tells the label. The authors' model would forget it in its padding.
    rows = [(f"{text} {label}", label) for text, label, _ in read_own(Path("reviews.csv")).rows]
    if kind == "authors":
        rows = [("the " * 100 + text, label) for text, label in rows]
    with Path("reviews.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *rows])
    Path("mine.vec").write_text("positive 1 0\nnegative 0 1\nthe 0.1 0.1\n")
    table = (
        {"models": ["mine"], "classifier": kind} if classifier.reads_vectors else {"models": [kind]}
    )
    plan = tiny.run(
        tiny.config(
            models={"mine": {"type": "vectors", "path": "mine.vec"}},
            classifiers={kind: settings},
            tables={"main": table | {"controls": False}},
            claims={},
            replicates=1,
        )
    ).plan
    [run] = plan.default_cells[0].runs
    stored = run.predictions()
    assert (run.record()["accuracy"] > 90) != classifier.is_control

    build(run)
    assert (run.predictions().scores == stored.scores).all()
    other = plan.entries.run(run.classifier, "reviews", (run.tokens,), run.vectors, seed=7)
    build(other)
    assert (other.predictions().scores != stored.scores).any() == classifier.seeded

    if not classifier.is_control:
        export(run, Path("model"))
        again = affectprep.load_model("model").scores([rows[i][0] for i in stored.row])
        np.testing.assert_allclose(again, stored.scores, atol=1e-5)


TOY = """
from string import ascii_letters
from typing import Literal

import numpy as np

from affectprep.classifiers.base import Classifier, Fitted


class Letters(Classifier):
    seeded = True
    reads_raw = True

    type: Literal["letters"]
    noise: float = 0.001

    def encode(self, texts):
        return np.array([[text.count(c) for c in ascii_letters] for text in texts.strings()])

    def fit(self, x, fold, seed):
        wanted = np.eye(fold.classes)[fold.labels[fold.train]]
        weights = np.linalg.lstsq(x[fold.train], wanted)[0]
        noise = np.random.default_rng(seed).normal(0, self.noise, weights.shape)
        return Fitted({"w": weights + noise})

    def scores(self, weights, x, rows):
        return x[rows] @ weights["w"]
"""


def test_a_new_classifier_is_one_file(project, tmp_path):
    copy = tmp_path / "checkout"
    shutil.copytree(tiny.ROOT / "src", copy / "src")
    for name in ("Snakefile", "workflow", "envs", "studies", "config.yaml"):
        (copy / name).symlink_to(tiny.ROOT / name)
    (copy / "src/affectprep/classifiers/letters.py").write_text(TOY)
    options = {"env": tiny.environment(PYTHONPATH=str(copy / "src"))}
    table = {"models": ["letters"], "baseline": "raw", "recipes": ["neg"], "placements": ["post"]}
    tiny.write_config(
        tiny.config(
            classifiers={"letters": {"noise": 0.002}},
            tables={"main": table | {"controls": False}},
            claims={},
        )
    )
    tiny.command("snakemake", "scores", "--cores", "2", **options)
    scores = affectprep.read_scores("results/tiny")
    assert (list(scores["row"]), list(scores["replicates"])) == (["raw", "neg"], [2, 2])
    assert scores["gain_low"][1] > 0

    tiny.command("affectprep", "export", "main/letters/raw/reviews", **options)
    stored = list(csv.DictReader(Path("model/test-predictions.csv").read_text().splitlines()))
    again = tiny.command("affectprep", "predict", "model", "reviews.csv", **options).stdout.split()
    assert [again[int(row["row"])] for row in stored] == [row["predicted"] for row in stored]
