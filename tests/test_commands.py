import json
import sys
from pathlib import Path

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import BernoulliNB
from sklearn.pipeline import make_pipeline

import affectprep
from affectprep.cli.init import init
from affectprep.cli.plan import estimate
from affectprep.errors import UserError
from affectprep.exports.write import export
from affectprep.files import read_json, write_text
from affectprep.report.outputs import write_scores
from affectprep.sources.own import read_own
from affectprep.store.tokens import corpus_of
from affectprep.study.plan import Plan
from tests import tiny


def command(*arguments, **options):
    return tiny.command("affectprep", *arguments, **options)


def test_clean_gives_one_line_for_each_line(lexicons, tmp_path):
    (tmp_path / "in.txt").write_bytes("I don’t like it\r\n\r\na\x85b\r\n".encode("utf-16"))
    assert (
        command("clean", "--factors", "basic,neg", tmp_path / "in.txt").stdout
        == "i dislike it\n\na b\n"
    )
    assert command("clean", input="").stdout == ""
    assert (
        "neg     It is bad\nbasic   it is bad\n"
        in command("clean", "--recipe", "neg", "--explain", input="It isn't good").stdout
    )


def test_a_recipe_with_further_factors_needs_no_study(lexicons):
    assert affectprep.Preprocessor("basic+stop").transform(["The Film"]) == ["film"]


def test_a_closed_pipe_is_no_error(tmp_path):
    done = tiny.command("bash", "-c", "seq 200000 | sed 's/^/a /' | affectprep clean | head -1")
    assert (done.stdout, done.stderr) == ("a\n", "")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["clean", "--recipe", "setb"], "Did you mean: set-b"),
        (["clean", "absent.txt"], "No such file"),
        (["inspect", "airlines"], "Did you mean: airline"),
        (["plan"], "config.yaml does not exist"),
        (["predict", "."], "is not an export"),
    ],
)
def test_a_mistake_gives_one_line(tmp_path, arguments, message):
    done = command(*arguments, ok=False, cwd=tmp_path, input="")
    assert message in done.stderr
    assert (done.stdout, done.stderr.count("\n")) == ("", 1)


def test_version():
    assert command("--version").stdout == f"affectprep {affectprep.__version__}\n"
    assert f'version = "{affectprep.__version__}"' in (tiny.ROOT / "pyproject.toml").read_text()


def test_init_keeps_odd_names_as_text_and_overwrites_nothing(project):
    Path("my: data.csv").write_text(
        Path("reviews.csv").read_text().replace("text,label", "no,1.0 # x", 1)
    )
    columns = {"text": "no", "label": "1.0 # x", "split": ""}
    init(Path("new"), "", Path("my: data.csv"), None, columns)
    dataset = Plan.of(Path("new/config.yaml")).study.datasets["my-data"]
    assert (dataset.path, dataset.text, dataset.label, dataset.folds) == (
        project / "my: data.csv",
        "no",
        "1.0 # x",
        5,
    )
    assert Path("new/slurm/config.yaml").is_file()
    with pytest.raises(UserError, match="exists already"):
        init(Path("new"), "laptop", None, None, {})


def test_plan_counts_what_is_left_to_do(finished):
    assert estimate(Plan.of(tiny.config()), [])["total"]["jobs"] == 0
    found = json.loads(
        command("plan", "--json", "--configfile", tiny.ROOT / "studies/paper.yaml").stdout
    )
    assert found["embed"]["accelerator_hours"] > 0
    left = estimate(Plan.of(tiny.config(replicates=3)), [])
    assert (left["embed"]["jobs"], left["classify"]["jobs"], left["cell"]["jobs"]) == (2, 4, 4)


OWN = {
    "factors__no-things": {"file": "mine.py"},
    "recipes__mine": {
        "factors": ["all-stem", "no-things"],
        "options": {"pos": {"tags": ["JJ", "RB", "NN"]}},
        "lists": {"stopwords": "stop.txt"},
    },
    "tables": {
        "main": {
            "models": ["cbow", "fasttext-cbow", "naive-bayes", "linear-svc"],
            "recipes": ["mine"],
            "placements": ["post"],
            "controls": False,
        }
    },
    "models__fasttext-cbow": {"dimensions": 12},
    "claims": {},
    "replicates": 1,
    "max_tokens": 6,
}


def test_an_export_reproduces_the_stored_predictions(project):
    Path("mine.py").write_text(
        "def no_things(word):\n    return '' if word in ('film', 'meal') else word\n"
    )
    Path("stop.txt").write_text("the\nwas\n")
    plan, rows = tiny.run(tiny.config(**OWN)).plan, read_own(Path("reviews.csv")).rows
    for model in OWN["tables"]["main"]["models"]:
        [run] = plan.cell(f"main/{model}/mine/reviews").runs
        assert "film" not in corpus_of([run.tokens]).counts
        export(run, Path(model))
        with pytest.raises(UserError, match="--trust-code"):
            affectprep.load_model(model)
        stored, loaded = run.predictions(), affectprep.load_model(model, trust_code=True)
        texts = [rows[i].text for i in stored.row]
        assert loaded.predict(texts) == [loaded.classes[i] for i in stored.predicted]
        np.testing.assert_allclose(loaded.scores(texts), stored.scores, atol=1e-5)
        assert len(loaded.predict(["", "!"])) == 2
    with pytest.raises(UserError, match="exists already"):
        export(run, Path("cbow"))

    from gensim.models import KeyedVectors

    assert KeyedVectors.load_word2vec_format("cbow/vectors.txt")["good"].shape == (12,)
    assert {file.suffix for file in Path("cbow").rglob("*.*")} == {
        ".json",
        ".txt",
        ".tsv",
        ".csv",
        ".npz",
        ".npy",
        ".py",
    }


def test_a_newer_format_is_refused(tmp_path):
    write_text(tmp_path / "model.json", '{"format": 99}')
    with pytest.raises(UserError, match="newer affectprep"):
        read_json(tmp_path / "model.json")


def test_the_preprocessor_in_a_grid_search(project):
    texts, labels, _ = zip(*read_own(Path("reviews.csv")).rows, strict=True)
    pipeline = make_pipeline(
        affectprep.Preprocessor(), TfidfVectorizer(analyzer=str.split), BernoulliNB()
    )
    search = GridSearchCV(
        pipeline, {"preprocessor__recipe": ["basic", ["basic", "neg"]]}, cv=2
    ).fit(texts, labels)
    assert search.best_params_ == {"preprocessor__recipe": ["basic", "neg"]}
    with pytest.raises(TypeError, match="text 1 is nan"):
        affectprep.Preprocessor().transform(["a", float("nan")])


def test_scores_as_a_frame(finished):
    write_scores(tiny.run(tiny.config()))
    frame = affectprep.read_scores("results/tiny")
    assert list(frame.columns[:8]) == [
        "table",
        "corpus",
        "model",
        "row",
        "dataset",
        "weighted_f1",
        "classifier",
        "accuracy",
    ]
    assert list(frame["row"]) == ["basic", "pre", "post", "random", "majority", "tfidf"]
    assert (
        (frame["weighted_f1_low"] <= frame["weighted_f1"])
        & (frame["weighted_f1"] <= frame["weighted_f1_high"])
    ).all()


def test_planning_a_study_imports_nothing_heavy():
    script = """
import sys, affectprep.workflow.launch
heavy = {"numba", "nltk", "scipy.special", "sklearn", "pandas", "keras", "snakemake"}
print(heavy & sys.modules.keys())
"""
    assert tiny.command(sys.executable, "-c", script).stdout == "set()\n"
