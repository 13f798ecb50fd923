"""What a run shows while it goes on and when it ends, and what `status` then says."""

import json
import re
import signal
import time
from pathlib import Path

import pytest

from affectprep.cli.plan import estimate
from affectprep.cli.status import survey
from affectprep.embeddings.pretrained_bert import PretrainedBert
from affectprep.files import read_json, write_json
from affectprep.study import calibration
from affectprep.study.plan import Plan
from affectprep.workflow.forecast import Forecast, Job
from tests import tiny
from tests.tiny import snakemake

CONFIG = Path("config.yaml")


@pytest.fixture
def reference_machine(monkeypatch):
    monkeypatch.setattr(calibration, "slowness", lambda: 1.0)


def with_a_factor(source):
    Path("mine.py").write_text(f"import os, time\ndef mine(word):\n    {source}\n")
    table = {"models": ["naive-bayes"], "recipes": ["basic+mine"], "placements": ["post"]}
    tiny.write_config(tiny.config(factors={"mine": {"file": "mine.py"}}, tables__own=table))


def test_a_part_of_a_table_is_shown_and_written_and_takes_nothing_away(finished):
    tiny.write_config(tiny.config(models__glove={"dimensions": 4}))
    tiny.command("affectprep", "report")
    kept = {file: file.read_bytes() for file in Path("results/tiny").glob("*.*") if file.is_file()}
    kept |= {file: file.read_bytes() for file in Path("results/tiny/tables").iterdir()}
    first, again = snakemake("main:cbow"), snakemake("main:cbow")
    assert re.search(r"cbow +post +\d+\.\d\d", first.stdout)
    assert (first.stdout, "Nothing to be done" in again.stderr) == (again.stdout, True)
    latex = Path("results/tiny/tables/main/cbow.tex").read_text()
    assert (r"\label{tab:main:cbow}" in latex, r"\caption{main: cbow." in latex) == (True, True)
    assert not re.search("missing|glove", first.stdout + latex)
    assert len(kept) > 8
    assert {file: file.read_bytes() for file in kept} == kept

    cell = snakemake("results/tiny/cells/main/cbow/neg-post/reviews.json").stdout
    assert re.search(r"main/cbow/post/reviews: [\d.]+ weighted F1 \(95% interval", cell)
    assert "turn negations into antonyms" in cell


@pytest.mark.parametrize(
    ("source", "cause"),
    [("return 1 / 0", "ZeroDivisionError"), ("os.kill(os.getpid(), 9)", "killed by signal 9")],
)
def test_a_failed_job_shows_its_cause_and_its_log_and_status_knows(finished, source, cause):
    with_a_factor(source)
    said = snakemake("own", ok=False).output
    assert cause in said
    assert cause in Path(re.search(r"Its log is (.*)\.", said)[1]).read_text()
    assert (len(said.splitlines()) < 10, "1 failed;" in said) == (True, True)

    found = json.loads(tiny.command("affectprep", "status", "--json").stdout)
    assert (found["tables"]["own"]["state"], found["runs"]) == ("failed", [])
    assert (found["tables"]["main"]["cells_finished"], found["tables"]["main"]["failed"]) == (6, 0)
    assert cause in tiny.command("affectprep", "status").stdout


def test_status_sees_a_run_and_ctrl_c_is_no_failure(finished, capfd):
    with_a_factor("time.sleep(600)")
    process, plan, deadline = (
        tiny.start("snakemake", "own", "--cores", "1"),
        Plan.of(CONFIG),
        time.monotonic() + 120,
    )
    try:
        while "mine" not in str((found := survey(plan))["running"]):
            assert process.poll() is None and time.monotonic() < deadline
            time.sleep(0.2)
    finally:
        tiny.stop(process, signal.SIGINT)
    assert (found["tables"]["own"]["state"], len(found["runs"])) == ("running", 1)
    after, said = survey(plan), capfd.readouterr().err
    assert (after["runs"], after["failed"], "Interrupted;" in said, "Failed" in said) == (
        [],
        [],
        True,
        False,
    )


def test_the_bar_goes_by_cost_and_learns_from_finished_jobs(reference_machine):
    jobs = {n: Job("", "", "small", 1) for n in range(10)} | {10: Job("", "", "large", 90)}
    forecast = Forecast(jobs, calibration.Calibration([]), cores=1, now=0)
    assert forecast.at(0) == pytest.approx((0, 100), abs=1)
    for number in range(5):  # each takes three times its estimate
        forecast.start(number, 3 * number)
        forecast.end(number, 3 * number + 3)
    assert forecast.at(15) == pytest.approx((15 / 120, 105), rel=0.01)


def test_one_job_that_compiles_does_not_raise_the_estimate(reference_machine):
    found = calibration.Calibration([])
    found.observe("kind", 1, 20)
    assert found.factor("kind") == 1
    found.observe("kind", 1, 0.5)
    found.observe("kind", 1, 0.5)
    assert found.factor("kind") == 0.5


def test_plan_goes_by_the_jobs_that_have_finished(finished):
    plan = Plan.of(tiny.config(replicates=3))
    done = [e for e in plan.all_entries.values() if e.rule == "embed" and e.path.exists()]
    for entry in done:
        write_json(
            entry.path / "entry.json",
            read_json(entry.path / "entry.json") | {"processor_seconds": 1800},
        )
    assert estimate(plan, [])["embed"]["core_hours"] == pytest.approx(2 * 0.5, rel=0.01)


def test_a_small_pretrained_model_is_not_estimated_as_a_large_one():
    small, usual = (
        PretrainedBert(type="pretrained-bert", name=name)
        for name in ("sentence-transformers/all-MiniLM-L6-v2", "bert-base-uncased")
    )
    assert (small.parameters, usual.parameters) == (12 * 6 * 384**2, 12 * 12 * 768**2)


def test_many_classes_ask_for_their_memory(project):
    rows = (f"{' '.join(f'w{n * k % 9973}' for k in range(1, 20))},c{n % 500}" for n in range(6000))
    Path("reviews.csv").write_text("\n".join(["text,label", *rows]))
    (run,) = (
        Plan.of(tiny.config(tables={"main": {"models": ["ngrams"]}}, claims={}))
        .default_cells[0]
        .runs
    )
    tiny.build_all([run.splits.text])
    assert run.cost().memory_mb > 1300  # it takes 1,000 for so many tweets
