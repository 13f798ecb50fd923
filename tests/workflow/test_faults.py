"""Whatever goes wrong, a restart ends with the scores of an undisturbed run."""

import shutil
import signal
import time
from pathlib import Path

import pytest

from affectprep.errors import UserError
from affectprep.files import read_json
from affectprep.store.building import build
from affectprep.study.plan import Plan
from affectprep.text.blocks import Corpus
from tests import tiny

CELL = "results/tiny/cells/main/cbow/post/reviews.json"


def scores(cell):
    return {key: value for key, value in read_json(cell).items() if key != "versions"}


def interrupt(stage, how, *arguments):
    """As soon as a job of this stage has begun to write."""
    before = set(Path("results/store", stage).glob(".*.partial"))
    process = tiny.start("snakemake", *arguments, "--cores", "1")
    while not set(Path("results/store", stage).glob(".*.partial")) - before:
        assert process.poll() is None, f"no job of {stage} was seen"
        time.sleep(0.001)
    tiny.stop(process, how)


def test_kills_and_ctrl_c(project, finished_template):
    interrupt("annotated", signal.SIGKILL, CELL)
    interrupt("embeddings", signal.SIGINT, CELL)
    interrupt("runs", signal.SIGKILL, CELL)
    tiny.snakemake(CELL)
    assert scores(Path(CELL)) == scores(finished_template / CELL)


def test_a_write_that_fails_leaves_no_entry(project, finished_template):
    """A limit on file size fails a write part-way, as a full disk does."""
    done = tiny.command("bash", "-c", f"ulimit -f 60; snakemake {CELL} --cores 1", ok=False)
    assert "affectprep: [Errno 27] File too large" in done.output
    assert not list(Path("results/store").glob("*/.*.partial"))
    tiny.snakemake(CELL)
    assert scores(Path(CELL)) == scores(finished_template / CELL)


@pytest.mark.parametrize("role", ["splits", "tokens", "embedding"])
def test_a_truncated_or_foreign_file_is_reported_by_name(finished, role):
    plan = Plan.of(tiny.config())
    run, other = (
        plan.cell("main/cbow/post/reviews").runs[0],
        plan.cell("main/cbow/pre/reviews").runs[0],
    )
    folder = getattr(run, role).path
    file = max(folder.glob("*.np?"), key=lambda path: path.stat().st_size)
    whole = file.read_bytes()
    damages = {
        file: lambda: file.write_bytes(whole[:-10]),
        folder / "block-000001.npz": lambda: (folder / "block-000001.npz").write_bytes(whole),
    }
    if role != "splits":
        damages[folder / "entry.json"] = lambda: shutil.copytree(
            getattr(other, role).path, folder, dirs_exist_ok=True
        )
    for path, damage in damages.items():
        file.write_bytes(whole)
        damage()
        with pytest.raises(UserError, match=f"{path} is damaged"):
            build(run)


def test_shards_never_mix_a_damaged_source_with_its_replacement(project, monkeypatch):
    Path("mirror/news").mkdir(parents=True)
    for number in (1, 2, 3):
        Path(f"mirror/news/articles{number}.csv").write_text("content\n" + "good\n" * 47_500)
    monkeypatch.setenv("AFFECTPREP_MIRROR", "mirror")
    monkeypatch.setenv("AFFECTPREP_CACHE", "cache")
    annotated = Plan.of(tiny.config(corpora__news={"shards": 2})).entries.annotated(
        "corpus", "news"
    )
    first, second = annotated[0].text
    build(source := first.source)
    file = source.path / "files/articles3.csv"
    file.write_text(file.read_text().replace("good", "evil"))
    build(second)
    with pytest.raises(UserError, match=f"{file} is damaged"):
        build(first)

    shutil.rmtree("cache")
    build(source)
    build(first)
    with pytest.raises(UserError, match="news was fetched again"):
        build(annotated[0])
    build(second)
    tiny.build_all(annotated)
    assert Corpus([shard.path for shard in annotated]).counts == {"good": 142_500}


def test_a_file_that_changes_while_the_study_runs_is_not_stored(project):
    entry = Plan.of(tiny.config()).entries.text("corpus", "forum")
    Path("forum.txt").write_text("Another text")
    with pytest.raises(UserError, match="forum.txt changed while the study ran"):
        build(entry)
    assert not entry.path.exists()
