import csv
import os
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from affectprep.cli.plan import estimate
from affectprep.files import read_json
from affectprep.store.building import build
from affectprep.study.plan import Plan
from tests import tiny
from tests.embeddings.test_contextual import SHALLOW
from tests.tiny import planned, snakemake

CELL = "results/tiny/cells/main/cbow/post/reviews.json"
TRAINING = {"embed", "classify"}


def test_a_whole_study_and_its_reruns(project, finished_template):
    done = tiny.command("snakemake", "--cores", "32")
    assert re.search(
        r"(?s)reviews: use .*claims.*The report is results/tiny/report.html.\n$", done.stdout
    )
    assert len(done.output.splitlines()) < 30
    assert int(re.search(r"on (\d+) core", done.output)[1]) <= os.cpu_count()
    assert "localrule classify" in Path(re.search(r"The log is (.*)\.", done.output)[1]).read_text()
    scores = Path("results/tiny/scores.csv").read_text()
    for row in csv.DictReader(scores.splitlines()):  # the same as in another process and folder
        cell = read_json(
            finished_template / "results/tiny/cells/main/{model}/{row}/reviews.json".format(**row)
        )
        assert float(row["weighted_f1"]) == round(cell["weighted_f1"], 4)

    for path in (*Path("results/store").glob("tokens/*/.snakemake_timestamp"), Path("forum.txt")):
        path.touch()
    assert "Nothing to be done" in tiny.command("snakemake", "--cores", "32").output
    assert planned(CELL, "-R", "classify") == {"classify": 2, "cell": 1}

    tiny.write_config(tiny.config(classifiers__lstm__units=2))
    jobs = planned()
    assert (jobs["classify"], jobs["embed"], jobs["cell"]) == (8, 0, 4)
    snakemake(CELL)
    assert not Path("results/tiny/scores.csv").exists()  # it would be of the old settings

    tiny.write_config(tiny.config())
    shutil.rmtree(".snakemake")  # as when results are copied from a cluster
    assert set(
        re.findall(r"rule (embed|classify|cell):", snakemake("scores", "--verbose").output)
    ) == {"cell"}
    assert Path("results/tiny/scores.csv").read_text() == scores

    snakemake()
    snakemake("--report", "workflow.html")
    assert "scores.csv" in Path("workflow.html").read_text()


def test_a_cell_builds_only_what_it_needs(project):
    assert planned(CELL) == {
        "read": 2,
        "split": 1,
        "annotate": 2,
        "apply": 2,
        "embed": 2,
        "classify": 2,
        "cell": 1,
    }


def test_a_models_part_of_a_table_is_its_cells_and_the_controls(project):
    alone = planned("main")
    tiny.write_config(tiny.config(models__glove={"dimensions": 4}))
    part = planned("main:cbow")
    for rule in ("embed", "classify", "cell"):
        assert part[rule] == alone[rule]
        assert estimate(Plan.of(Path("config.yaml")), ["main:cbow"])[rule]["jobs"] == alone[rule]
    assert "cooccur" not in part


def test_the_number_of_shards_changes_no_vector(project, finished_template):
    plan = Plan.of(tiny.config(corpora__forum__shards=3))
    embedding = plan.entries.trained("cbow", "forum", "basic", "basic", 1)
    tiny.build_all([embedding])
    assert [read_json(p)["documents"] > 400 for p in Path().glob("*/*/texts/*/entry.json")] == [
        True
    ] * 3
    unsharded = read_json(finished_template / embedding.path / "entry.json")
    assert embedding.record()["files"] == unsharded["files"]


def test_replicates_differ(finished):
    runs = Plan.of(tiny.config()).cell("main/cbow/basic/reviews").runs
    for entries, name in (
        (runs, "predictions.npz"),
        ([run.embedding for run in runs], "vectors.npy"),
    ):
        assert len({entry.record()["files"][name] for entry in entries}) == 2


def test_a_second_study_in_the_same_store_trains_nothing(finished):
    shutil.move("results/store", "../scratch")
    tiny.write_config(
        tiny.config(name="second", store=str(Path("../scratch").resolve())), Path("second.yaml")
    )
    jobs = planned("--configfile", "second.yaml")
    assert (jobs["cell"], TRAINING & jobs.keys()) == (6, set())


def test_pruning_and_adding_a_replicate_retrain_nothing_finished(finished):
    assert "Add --delete" in tiny.command("affectprep", "prune").stdout
    assert any(Path("results/store/tokens").iterdir())
    tiny.command("affectprep", "prune", "--delete")
    assert not any(Path("results/store/tokens").iterdir())
    tiny.write_config(tiny.config(replicates=3))
    jobs = planned()
    assert (jobs["embed"], jobs["classify"]) == (2, 4)
    tiny.write_config(tiny.config(replicates=1))
    tiny.command("affectprep", "prune", "--unused", "--delete")
    assert len(list(Path("results/store/embeddings").iterdir())) == 2
    assert not TRAINING & planned().keys()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--config", "replicate=1"], "Did you mean: replicates"),
        ([CELL.replace("post", "pots")], "Did you mean: main/cbow/post/reviews"),
    ],
)
def test_a_mistake_gives_a_message_and_no_traceback(project, arguments, message):
    done = snakemake(*arguments, ok=False)
    assert (message in done.output, "Traceback" in done.output) == (True, False)


def test_a_cell_of_the_paper_plans_its_own_chain_and_nothing_of_the_default(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(tiny.ROOT / "config.yaml", tmp_path)
    options = [
        "--snakefile",
        tiny.ROOT / "Snakefile",
        "--configfile",
        tiny.ROOT / "studies/paper.yaml",
    ]
    expected = {
        "fetch": 5,
        "lexicons": 1,
        "read": 33,
        "split": 1,
        "annotate": 33,
        "apply": 33,
        "cooccur": 32,
        "embed": 3,
        "classify": 6,
        "cell": 1,
    }
    assert planned("results/paper/cells/table7/glove/post/imdb.json", *options) == expected
    rules = snakemake("--list-target-rules", *options).stdout.split()
    assert ("table15" in rules, "main" in rules) == (True, False)


def test_the_rules_keep_their_names_and_docstrings(project):
    listed = snakemake("--list-rules").stdout
    assert re.search(r"(?m)^fetch \(Download and verify", listed)
    assert {"embed_gpu", "features_gpu", "classify_tpu", "measure", "probe", "cell"} < set(
        listed.split()
    )


def test_forked_jobs_give_what_this_process_gives(finished):
    tiny.write_config(study := tiny.config(classifier_seeds=2))
    tiny.snakemake("results/tiny/cells/main/cbow/basic/reviews.json")
    *_, run = Plan.of(study).cell("main/cbow/basic/reviews").runs
    forked = run.predictions().scores
    build(run)
    assert run.repeat == 1
    assert (run.predictions().scores == forked).all()


def test_a_fork_with_tensorflow_gives_what_this_process_gives(finished):
    elmo = SHALLOW["elmo"] | {"tokens": 2000, "replicates": 1}
    study = tiny.config(models__elmo=elmo, tables__main__models=["elmo"], claims={})
    tiny.write_config(study)
    done = tiny.snakemake("results/tiny/cells/main/elmo/basic/reviews.json")
    assert not re.search("oneDNN|multi-threaded", done.output)
    features = Plan.of(study).cell("main/elmo/basic/reviews").runs[0].features
    forked = features.load().table.copy()
    build(features)
    np.testing.assert_allclose(features.load().table, forked, atol=2e-3)
