"""Whatever a user has done before, a run ends with the scores of a fresh one.

A longer try: HISTORIES=30 STEPS=25 pytest tests/workflow/test_any_history.py
"""

import csv
import os
import random
import shutil
from contextlib import chdir
from pathlib import Path

import pytest

from affectprep.cli.report import report
from affectprep.cli.storage import prune
from affectprep.files import file_digest
from affectprep.report.outputs import write_scores
from affectprep.study.plan import Plan
from tests import tiny

SCORES = Path("results/tiny/scores.csv")
SETTINGS = {
    "datasets__reviews__train_rows": [None, 40],
    "max_tokens": [400, 4],
    "models__glove__epochs": [2, 3],
    "tables__main__metric": ["weighted_f1", "accuracy"],
    "tables__main__recipes": [["own"], ["stop"], []],
}
INPUTS = {
    "forum.txt": lambda seed: "\n".join(tiny.forum(200, seed)),
    "stop.txt": lambda seed: ["the", "not"][seed],
    "dropped.txt": lambda seed: ["good", "bad"][seed],
    "reviews.csv": lambda seed: "text\tlabel\n" + reviews(random.Random(seed)),
}
FACTOR = "def mine(word): return '' if word == open('dropped.txt').read() else word"


def reviews(rng):
    return "".join("{}\t{}\n".format(*tiny.review(rng)) for _ in range(150))


class User:
    """Each method but the last two is something to do."""

    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.settings = {key: values[0] for key, values in SETTINGS.items()}
        self.inputs = dict.fromkeys(INPUTS, 0)
        Path("mine.py").write_text(FACTOR)
        for name, content in INPUTS.items():
            Path(name).write_text(content(0))
        tiny.write_config(self.study())

    def edit_the_config(self):
        key = self.rng.choice(list(SETTINGS))
        self.settings[key] = self.rng.choice([v for v in SETTINGS[key] if v != self.settings[key]])
        tiny.write_config(self.study())

    def replace_an_input(self):
        """With its old time, as `cp -p` or a checkout may leave it."""
        name = self.rng.choice(list(INPUTS))
        self.inputs[name] = 1 - self.inputs[name]
        Path(name).write_text(INPUTS[name](self.inputs[name]))
        os.utime(name, (0, 0))

    def run_a_target(self):
        plan = Plan.of(self.study())
        cell = plan.cell_path(self.rng.choice(plan.default_cells))
        tiny.snakemake(self.rng.choice([cell, "main", "main:glove", "scores", "scores"]))
        if SCORES.exists():
            self.check_scores(whole=False)

    def run_other_settings(self):
        tiny.write_config(self.study(datasets__reviews__train_rows=20), Path("small.yaml"))
        tiny.snakemake("scores", "--configfile", "small.yaml")

    def be_refused(self):
        """As a run that reads and writes every cell would hold the lock."""
        plan, lock = Plan.of(self.study()), Path(".snakemake/locks/0.output.lock")
        lock.parent.mkdir(parents=True, exist_ok=True)
        lock.write_text("".join(f"{plan.cell_path(cell)}\n" for cell in plan.default_cells))
        before = files()
        assert "cannot be locked" in tiny.snakemake(ok=False).output
        assert files() == before
        lock.unlink()

    def run_dry(self):
        before = files()
        tiny.planned()
        assert files() == before

    def prune(self):
        prune([Path("config.yaml")], unused=self.rng.random() < 0.5, delete=True)

    def report(self):
        report(Path("config.yaml"))
        self.check_scores(whole=False)

    def study(self, **changes):
        table = {"models": ["glove", "naive-bayes"], "placements": ["post"], "controls": False}
        return tiny.config(
            replicates=1,
            claims={},
            models={"glove": {"dimensions": 4}},
            tables={"main": table},
            lists__stopwords="stop.txt",
            factors__mine={"file": "mine.py", "needs": ["dropped.txt"]},
            recipes__own=["basic", "mine"],
            **self.settings | changes,
        )

    def check_scores(self, whole):
        """A part of the scores may lack a gain, whose baseline is not finished."""
        fresh = Path("../fresh")
        shutil.rmtree(fresh, ignore_errors=True)
        shutil.copytree(".", fresh, ignore=shutil.ignore_patterns("results", ".snakemake"))
        lexicons = Path("results/store/lexicons")
        shutil.copytree(lexicons, fresh / lexicons, copy_function=os.link)
        with chdir(fresh):
            write_scores(tiny.run(self.study()))
        if whole:
            assert SCORES.read_text() == (fresh / SCORES).read_text()
        assert scored(SCORES) <= scored(fresh / SCORES)


ACTIONS = [name for name in vars(User) if name[0] != "_" and name not in ("study", "check_scores")]


def scored(path):
    return {tuple(row[:8]) for row in csv.reader(path.read_text().splitlines())}


def files():
    return {path: file_digest(path) for path in Path("results").rglob("*") if path.is_file()}


@pytest.mark.parametrize("seed", range(int(os.environ.get("HISTORIES", 1))))
def test_any_history_ends_with_the_scores_of_a_fresh_run(project, seed):
    user = User(seed)
    tiny.run(user.study())
    user.report()
    more = user.rng.choices(ACTIONS, k=int(os.environ.get("STEPS", 10)) - len(ACTIONS))
    for action in user.rng.sample(ACTIONS + more, len(ACTIONS + more)):
        print(action)
        getattr(user, action)()
    tiny.snakemake("scores")
    user.check_scores(whole=True)
