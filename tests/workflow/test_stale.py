"""No number outlives what it was made from."""

import csv
import random
import shutil
import time
from pathlib import Path

import pytest

import affectprep
from affectprep.cli.report import report
from affectprep.cli.storage import prune
from affectprep.errors import UserError
from affectprep.files import file_digest, read_json, write_json
from affectprep.sources.own import read_own
from affectprep.study.plan import Plan
from tests import tiny
from tests.tiny import snakemake

CELL = "results/tiny/cells/main/cbow/post/reviews.json"
SCORES, PAGE = Path("results/tiny/scores.csv"), Path("results/tiny/report.html")
LINEAR = {"tables": {"main": {"models": ["naive-bayes"], "controls": False}}, "claims": {}}


def files():
    return {path: file_digest(path) for path in Path("results").rglob("*") if path.is_file()}


def test_a_refused_run_leaves_the_running_one_its_own_results(project):
    """The first run waits in a factor, for as long as a file is there."""
    Path("wait.py").write_text(
        "import os, time\n"
        "os.makedirs('begun', exist_ok=True)\n"
        "while os.path.exists('hold'): time.sleep(0.05)\n"
        "def wait(word): return word\n"
    )
    study = tiny.config(
        **LINEAR, factors__wait={"file": "wait.py"}, recipes__slow=["basic", "wait"]
    )
    study["tables"] = {"main": LINEAR["tables"]["main"] | {"baseline": "slow"}}
    tiny.write_config(study)
    small = study | {"datasets": {"reviews": {"path": "reviews.csv", "train_rows": 20}}}
    tiny.write_config(small, Path("small.yaml"))
    Path("hold").touch()
    first = tiny.start("snakemake", "scores", "--configfile", "small.yaml", "--cores", "1")
    while not Path("begun").exists():
        assert first.poll() is None
        time.sleep(0.05)
    before = files()
    assert "cannot be locked" in snakemake("scores", ok=False).output
    assert files() == before
    Path("hold").unlink()
    assert first.wait(120) == 0
    of_small = SCORES.read_text()

    before = files()
    assert tiny.planned("scores") == {"split": 1, "classify": 1, "cell": 1, "scores": 1}
    assert files() == before
    snakemake("scores")
    assert SCORES.read_text() != of_small
    (row,) = csv.DictReader(SCORES.read_text().splitlines())
    results = tiny.run(study | {"name": "fresh"})
    fresh = results.of(results.plan.cell("main/naive-bayes/slow/reviews")).data
    assert float(row["weighted_f1"]) == round(fresh["weighted_f1"], 4)


def test_a_report_of_other_settings_takes_nothing_from_a_running_study(finished):
    Path(".snakemake/locks").mkdir(parents=True)
    Path(".snakemake/locks/0.output.lock").write_text(f"{SCORES}\n")
    before = files()
    with pytest.raises(UserError, match="from other settings"):
        report(tiny.config(max_tokens=3))
    assert files() == before
    report(tiny.config())
    assert len(SCORES.read_text().splitlines()) == 7


def test_an_output_that_is_not_as_it_was_written_is_made_again(finished):
    report(tiny.config())
    write_json(Path(CELL), read_json(Path(CELL)) | {"digest": "another", "weighted_f1": 1})
    assert tiny.planned(CELL) == {"cell": 1}
    report(tiny.config())
    SCORES.write_text(SCORES.read_text().replace("cbow", "glove"))
    assert tiny.planned("scores") == {"scores": 1}


def test_figures_and_tables_go_with_the_data_that_they_show(project):
    study = tiny.config(**LINEAR)
    study["tables"] = study["tables"] | {
        "other": {"models": ["naive-bayes"], "recipes": ["neg"], "placements": ["post"]}
    }
    tiny.run(study)
    report(study)
    assert Path("results/tiny/figures/other-effects.svg").exists()
    Path("results/tiny/tables/notes.md").write_text("The user's own")
    Path("reviews.csv").write_text(Path("reviews.csv").read_text() + "One more,positive\n")
    tiny.write_config(tiny.config(**LINEAR))
    snakemake("main")
    left = {path.name for path in Path("results/tiny").rglob("*.*") if path.suffix != ".log"}
    assert left == {
        *(".stamps", "main.json", "reviews.json", "reviews.npz"),
        *("main.md", "main.csv", "main.tex", "notes.md"),
        *("scores.json", "claims.json", "audit.json", "report.json"),
    }


def test_pruning_changes_nothing_in_the_report(finished):
    report(tiny.config())
    page = PAGE.read_text()
    assert "as the classifier read it" in page
    prune([Path("config.yaml")], unused=False, delete=True)
    PAGE.unlink()
    report(tiny.config())
    assert PAGE.read_text() == page


def test_a_damaged_embedding_is_mended_as_the_message_says(finished):
    run = Plan.of(tiny.config()).cell("main/cbow/post/reviews").runs[0]
    report(tiny.config())
    embedding = run.embedding.path
    (embedding / "vectors.npy").write_bytes(b"damaged")
    assert f"Delete {embedding} " in tiny.command("affectprep", "export", CELL, ok=False).stderr
    shutil.rmtree(embedding)
    assert "Run snakemake" in tiny.command("affectprep", "export", CELL, ok=False).stderr
    assert tiny.planned()["embed"] == 1
    snakemake(CELL)
    tiny.command("affectprep", "export", CELL)
    texts, stored = [row.text for row in read_own(Path("reviews.csv")).rows], run.predictions()
    again = affectprep.load_model("model").scores([texts[row] for row in stored.row])
    assert again == pytest.approx(stored.scores, abs=1e-5)


def test_a_classifier_is_never_exported_with_other_vectors_than_it_learned_on(finished):
    run = Plan.of(tiny.config()).cell("main/cbow/post/reviews").runs[0]
    embedding, other = run.embedding, next(Path().glob("*/*/embeddings/*neg-seed1*"))
    (embedding.path / "entry.json").unlink()
    shutil.copy(other / "vectors.npy", embedding.path)  # as several threads might train it anew
    embedding.seal(embedding.path, {})
    assert "-R classify" in tiny.command("affectprep", "export", CELL, ok=False).stderr


def test_random_labels_on_texts_in_two_forms_score_as_chance(project):
    rng = random.Random(0)
    texts = {f"It's {' '.join(rng.choices(tiny.THINGS, k=2))} w{i} v{i}" for i in range(200)}
    rows = [(text, rng.choice("ab")) for text in sorted(texts)]
    rows += [(text.replace("'", "’"), label) for text, label in rows]
    with Path("reviews.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *rows])
    assert (
        '"duplicates": 200' in tiny.command("affectprep", "inspect", "reviews.csv", "--json").stdout
    )
    results = tiny.run(tiny.config(**LINEAR, datasets__reviews__folds=5))
    assert results.of(results.plan.default_cells[0]).data["weighted_f1"] < 60


def test_the_run_and_the_report_say_which_rows_are_left_out(project):
    header, *lines = Path("reviews.csv").read_text().splitlines()
    for folder, shown in {"amazon": lines[:200], "yelp": lines[200:]}.items():
        Path(folder).mkdir()
        rows = [
            f"w{i} {line.replace(',', ' ', line.count(',') - 1)}" for i, line in enumerate(shown)
        ]
        rows = [
            row.replace('"', "") + (",test" if i < 40 else ",train") for i, row in enumerate(rows)
        ]
        more = [rows[0].replace(",test", ",train"), *["Unlabelled,NA,train"] * 3]
        Path(folder, "data.csv").write_text("\n".join([f"{header},split", *rows, *more]))
    datasets = {name: {"path": f"{name}/data.csv"} for name in ("amazon", "yelp")}
    tiny.write_config(study := tiny.config(**LINEAR, datasets=datasets))
    tiny.run(study)
    printed = snakemake().stdout
    for said in (printed, PAGE.read_text()):
        assert "yelp: 4 rows are left out" in said
        assert "NA: 3; a train row that repeats a test text: 1" in said
    audit = csv.DictReader(Path("results/tiny/audit.csv").read_text().splitlines())
    assert [row["text"] for row in audit] == ["amazon", "yelp"]


def test_a_study_in_utf_16(finished):
    Path("config.yaml").write_text(Path("config.yaml").read_text(), "utf-16")
    assert tiny.planned("scores", "--config", "replicates=3")["embed"] == 2


def test_a_results_folder_that_cannot_be_written_gives_one_message(project):
    Path("results/tiny").write_text("A file is in the way, which stops even root.")
    done = snakemake("results/tiny/cells/main/control/majority/reviews.json", ok=False)
    assert "affectprep: " in done.output
    assert "Traceback" not in done.output
