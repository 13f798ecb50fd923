import csv
import random
import shutil
from pathlib import Path

import pytest

from affectprep.cli.report import report
from tests import tiny

CELL = "main/naive-bayes/basic/own"


def study_with_copies(copies):
    """Of each test row. A fifth of the labels are wrong, so that the score has an interval."""
    rng, texts = random.Random(0), {}
    while len(texts) < 300:
        text, label = tiny.review(rng)
        texts[text[:-1]] = label if rng.random() < 0.8 else rng.choice(list(tiny.OPINIONS))
    rows = list(texts.items())
    train, test = [(*row, "train") for row in rows[:200]], [(*row, "test") for row in rows[200:]]
    with Path("own.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("text", "label", "split"), *train, *test * copies])
    return tiny.config(
        datasets={"own": {"path": "own.csv"}},
        tables={"main": {"models": ["naive-bayes"], "recipes": ["spell"], "placements": ["post"]}},
        claims={},
    )


def test_copies_of_the_test_rows_narrow_no_interval(project):
    def intervals(copies):
        results = tiny.run(study_with_copies(copies))
        score = results.of(results.plan.cell(CELL)).data
        assert score["test_rows"] == 100 * copies
        # `spell` changes no prediction here, so this interval is the rule of three's.
        gain = results.gain(results.plan.cell("main/naive-bayes/post/own"))
        return [*score["weighted_f1_interval"], gain.low, gain.high]

    assert intervals(9) == pytest.approx(intervals(1), rel=0.03)  # each file has its own resamples


@pytest.mark.parametrize("kept", [4, 0])
def test_without_the_split_a_report_has_only_the_cells_that_were_kept(project, capsys, kept):
    tiny.write_config(study_with_copies(1))
    plan = tiny.run(Path("config.yaml")).plan
    shutil.rmtree(plan.cell(CELL).runs[0].splits.path)
    if not kept:
        shutil.rmtree(plan.folder)
    report(Path("config.yaml"))
    assert f": {kept} of 4 cells are finished" in capsys.readouterr().out
