import csv
import sys
from pathlib import Path

import pytest
import yaml

from affectprep.report import published
from affectprep.sources import reading
from affectprep.sources.raw import read_documents
from affectprep.store.entry import ancestry
from affectprep.study.ledger import Ledger
from affectprep.study.plan import Plan
from tests import tiny


def keys(**changes):
    plan = Plan.of(tiny.config(**changes))
    return {(entry.stage, entry.digest) for entry in ancestry(plan.goals(plan.default_tables))}


def new_stages(**changes):
    return {stage for stage, _ in keys(**changes) - keys()}


@pytest.mark.parametrize(
    ("changes", "stages"),
    [
        ({"name": "other", "models__cbow__set_a": "all", "corpora__forum__shards": 3}, set()),
        ({"recipes__mine": ["neg", "basic"], "tables__main__recipes": ["mine"]}, set()),
        ({"classifiers__lstm__dropout": 0.5}, {"runs"}),
        ({"classifiers__lstm__trainer": "keras"}, {"runs"}),
        ({"models__cbow__window": 2}, {"embeddings", "runs"}),
        ({"corpora__forum__min_count": 3}, {"embeddings", "runs"}),
        ({"seed": 7}, {"embeddings", "runs"}),
        ({"max_tokens": 5}, {"tokens", "runs"}),
        ({"datasets__reviews__test": 0.3}, {"splits", "runs"}),
        ({"corpora__forum__words": 100}, {"texts", "annotated", "tokens", "embeddings", "runs"}),
    ],
)
def test_a_setting_makes_new_entries_of_exactly_what_uses_it(project, changes, stages):
    assert new_stages(**changes) == stages


@pytest.mark.parametrize(
    "changes", [{"replicates": 3}, {"models__glove": None}, {"datasets__airline": None}]
)
def test_adding_to_a_study_keeps_all_that_it_had(project, changes):
    assert keys() < keys(**changes)


def test_the_content_of_a_users_file_counts_and_its_time_does_not(project):
    Path("mine.py").write_text("def shout(word): return word.upper()")
    Path("very.txt").write_text("very")
    own = {
        "factors__shout": {"file": "mine.py"},
        "recipes__mine": ["basic", "neg", "shout"],
        "tables__main__recipes": ["mine"],
        "lists__intensifiers": "very.txt",
    }
    for name in ("mine.py", "very.txt", "forum.txt", "reviews.csv"):
        before = keys(**own)
        Path(name).touch()
        assert keys(**own) == before
        Path(name).write_text(Path(name).read_text() + "\nreally")
        assert "runs" in {stage for stage, _ in keys(**own) - before}


def test_a_list_counts_only_for_the_recipes_that_read_it(project):
    Path("stop.txt").write_text("the")
    assert new_stages(lists__stopwords="stop.txt") == set()


@pytest.fixture(scope="module")
def paper():
    return Plan.of(tiny.ROOT / "studies/paper.yaml")


def sides(cell, candidate=0):
    run = list(cell.candidates.values())[candidate][0]
    return set(run.embedding.tokens[0].recipe.factors), set(run.tokens.recipe.factors)


def test_placements_and_the_shared_stemming(paper):
    all_stop = {"basic", "punc", "spell", "neg", "pos", "stem"}
    assert sides(paper.cell("table7/skipgram/pre/imdb")) == (all_stop, {"basic", "stem"})
    assert sides(paper.cell("table7/skipgram/post/imdb")) == ({"basic", "stem"}, all_stop)
    assert sides(paper.cell("table7/skipgram/both/imdb")) == (all_stop, all_stop)
    assert sides(paper.cell("table7/cbow/pre/imdb")) == (all_stop - {"stem"} | {"stop"}, {"basic"})
    set_b = {"basic", "spell", "neg", "pos-ext", "k-punc", "emojis"}
    assert sides(paper.cell("table10/cbow/pre/onion")) == (set_b, {"basic"})
    assert sides(paper.cell("table10/cbow/post/onion"), 0) == (
        {"basic", "lemma"},
        set_b | {"lemma"},
    )
    assert sides(paper.cell("table10/cbow/both/onion"), 1) == (set_b | {"stem"}, set_b | {"stem"})
    assert list(paper.cell("table10/cbow/both/imdb").candidates) == ["set-c-sentiment"]


def test_paper_has_a_cell_for_every_published_score(paper):
    with (published.HERE / "published-scores.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 1683
    for row in rows:
        cell = paper.cell("table{table}/{model}/{row}/{dataset}".format(**row))
        assert cell.corpus == row["corpus"]
        assert published.score(paper.study, cell) == float(row["weighted_f1"])


@pytest.mark.parametrize(
    ("change", "shown"),
    [({}, True), ({"recipes": ["neg"]}, False), ({"metric": "accuracy"}, False)],
)
def test_a_published_score_stands_only_beside_the_same_experiment(change, shown):
    table = {"recipes": ["set-a"], "placements": ["pre", "post"]} | change
    study = {"corpora": ["wikipedia-sample"], "datasets": ["alm"], "models": ["cbow"]}
    plan = Plan.of(study | {"name": "mine", "tables": {"table7": table}})
    assert (published.score(plan.study, plan.cell("table7/cbow/pre/alm")) is not None) == shown


def test_cells_that_are_the_same_run_share_it(paper):
    for names in (
        ["table6/glove/all", "table7/glove/pre", "table8/glove/all"],
        ["table10/bert/both", "table11/bert/best"],
    ):
        assert (
            len({tuple(run.path for run in paper.cell(f"{name}/alm").runs) for name in names}) == 1
        )


def test_laptop_has_papers_tables_and_claims(paper):
    laptop = Plan.of(tiny.ROOT / "studies/laptop.yaml")
    assert laptop.study.claims == paper.study.claims
    assert list(laptop.study.tables) == list(paper.study.tables)
    assert {name.removesuffix("-10k").removesuffix("-small") for name in laptop.cells} == {
        name for name, cell in paper.cells.items() if cell.model not in ("sswe", "ewe", "deepmoji")
    }


def test_a_tables_own_replicates_hold_in_its_parts_and_its_twin():
    study = yaml.safe_load((tiny.ROOT / "studies/laptop.yaml").read_text())
    plan = Plan.of(study | {"second_tables": []})

    def seeds(within, table, model):
        return len({run.seed for run in within.cell(f"{table}/{model}/all/alm").runs})

    for model, count in {"bert": 1, "cbow": 5}.items():
        assert seeds(plan.part(f"table6:{model}"), "table6", model) == count
        assert seeds(plan, "table6-lstm-paper", model) == count


def test_a_mixed_corpus_alternates_equal_shares_of_its_sources(project, monkeypatch):
    documents = {"news": ["a b"] * 50, "wikipedia": ["c d e f"] * 50}
    monkeypatch.setattr(reading, "read", lambda source, folder: documents[source.name])

    def mixed(*names):
        study = tiny.config(corpora__forum={"sources": names, "words": 16})
        return Plan.of(study).entries.text("corpus", "forum")

    (folder := project / "mixed").mkdir()
    mixed("news", "wikipedia").build(folder, 1)
    assert list(read_documents(folder)) == ["a b", "a b", "c d e f"] * 2
    assert mixed("news", "wikipedia").digest != mixed("news", "nltk-text").digest


def test_features_are_kept_where_they_fit_and_streamed_where_not(paper):
    assert "features" in paper.cell("table7/bert/pre/airline").runs[0].inputs
    assert "features" not in paper.cell("table7/bert/pre/reddit").runs[0].inputs


@pytest.mark.parametrize(
    "change", [{"tables__main__metric": "accuracy"}, {"datasets__reviews__task": "emotion"}]
)
def test_a_derived_table_follows_its_source(project, change):
    gains = {"tables__gains": {"kind": "gains", "table": "main", "row": "pre"}}
    before, after = (Ledger(Plan.of(tiny.config(**gains, **c))) for c in ({}, change))
    assert before.digests["gains"] != after.digests["gains"]


def test_planning_loads_no_compiler_and_no_learner():
    script = f"""
import sys
from pathlib import Path
from affectprep.study.plan import Plan
Plan.of(Path({str(tiny.ROOT / "studies/laptop.yaml")!r})).all_entries
print(sorted({{"numba", "sklearn", "scipy.sparse", "keras", "gensim"}} & sys.modules.keys()))
"""
    assert tiny.command(sys.executable, "-c", script).stdout == "[]\n"
