"""One answer for each dataset, and the export of its model."""

import csv
import random
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

import affectprep
from affectprep.cli.export import export
from affectprep.cli.report import report
from affectprep.errors import UserError
from affectprep.files import read_json
from affectprep.report import answer, figures, outputs, words
from affectprep.report.page import write_report
from affectprep.sources.own import read_own
from affectprep.study.ledger import Ledger
from affectprep.study.plan import Plan
from affectprep.study.recommendation import answers
from tests import tiny

CONFIG = Path("config.yaml")
STEPS = {"recipes": ["neg", "all-stop"], "placements": ["post"], "recommend": True}


def run(**changes):
    tiny.write_config(tiny.config(**{"claims": {}} | changes))
    return tiny.run(CONFIG)


def said(results):
    return answer.on_datasets(results, answers(results))


def test_several_tables_and_models_give_one_answer(finished):
    linear = STEPS | {"models": ["naive-bayes", "linear-svc"]}
    results = run(tables__linear=linear, tables__again=linear)
    ((opening, reasons),) = said(results)
    (found,) = answers(results)
    names = [words.model_name(model.cell) for model in found.models]
    assert names == ["cbow", "naive-bayes", "linear-svc", "ngrams"]
    assert all(found.lead(other).sign <= 0 for other in found.models)
    assert opening.startswith("reviews: use ")
    assert "95% interval" in reasons


def test_a_recipe_is_said_in_words_with_one_of_the_texts(project):
    results = run(
        tables={
            "main": STEPS
            | {"models": ["naive-bayes"], "recipes": ["neg"], "controls": False, "recommend": None}
        }
    )
    ((opening, reasons),) = said(results)
    assert "naive Bayes on words" in opening
    assert "For the labelled texts: turn negations into antonyms; lower-case" in opening
    assert re.search("“The .* was not .*” becomes “the .* was (?!not)", reasons)


def test_all_stop_is_explained_wherever_it_is_named(finished):
    results = run(tables={"main": STEPS})
    cell = results.plan.cell("main/cbow/all-stop/reviews")
    assert (
        str(words.row_in_short(results.study, cell))
        == "5 steps, without “remove stop words”, on the labelled texts"
    )
    outputs.write_table(results, "main")
    for text in (
        write_report(results).read_text(),
        Path("results/tiny/tables/main.md").read_text(),
    ):
        assert re.search(
            r"(?s)all-stop.{0,200}correct spelling; turn negations into antonyms", text
        )


def test_a_model_no_better_than_random_vectors_is_neither_the_answer_nor_exported(project, capsys):
    Path("mine.vec").write_text("".join(f"{word} 1 {n}\n" for n, word in enumerate(tiny.THINGS)))
    results = run(models={"mine": {"type": "vectors", "path": "mine.vec"}})
    ((opening, reasons),) = said(results)
    assert ("(ngrams)" in opening, "Nothing is concluded from mine" in reasons) == (True, True)
    export(CONFIG, "", 1, Path("model"))
    assert read_json(Path("model/model.json"), 2)["classifier"]["type"] == "ngrams"


def test_a_named_cell_that_loses_is_exported_with_a_warning(finished, capsys):
    run(tables__linear={"models": ["naive-bayes"]})
    export(CONFIG, "naive-bayes", 1, Path("model"))
    assert "from the answer" in capsys.readouterr().err
    export(CONFIG, "control/tfidf", 1, Path("other"))  # two tables have it
    with pytest.raises(UserError, match="'cbow' fits 4 cells"):
        export(CONFIG, "cbow", 1, Path("third"))


def test_with_nothing_to_learn_there_is_no_answer_and_no_export(project):
    rng, rows = random.Random(0), read_own(Path("reviews.csv")).rows
    with Path("reviews.csv").open("w", newline="") as file:
        csv.writer(file).writerows(
            [("text", "label"), *((r.text, rng.choice("aaaab")) for r in rows)]
        )
    stiff = {"linear-svc": {"regularisation": 1e5}}
    results = run(classifiers=stiff, tables={"main": {"models": ["linear-svc"]}})
    assert said(results)[0][0] == "reviews: no answer."
    with pytest.raises(UserError, match="gives no answer"):
        export(CONFIG, "", 1, Path("model"))
    with pytest.raises(UserError, match="same label"):
        export(CONFIG, "linear-svc", 1, Path("model"))


@pytest.mark.parametrize("model", ["ngrams", "cbow"])
def test_a_cross_validated_model_is_fitted_again_on_all_rows(finished, model):
    table = {"models": [model], "controls": False}
    results = run(datasets__reviews__folds=2, tables={"main": table}, replicates=1)
    shutil.rmtree("results/store/tokens")  # as `prune` does
    export(CONFIG, model, 1, Path("model"))
    texts, labels, _ = zip(*read_own(Path("reviews.csv")).rows, strict=True)
    exported = affectprep.load_model("model")
    stored = results.plan.default_cells[0].runs[0].predictions()
    first = stored.where(stored.fold == 0)
    assert not np.allclose(exported.scores([texts[i] for i in first.row]), first.scores, atol=1e-3)
    if model == "ngrams":
        on_all = affectprep.TextClassifier(["basic"], "ngrams").fit(texts, labels)
        np.testing.assert_allclose(
            exported.scores(texts)[:, 1], on_all.decision_function(texts), atol=1e-5
        )


def test_a_users_own_study_shows_no_paper_and_no_empty_column(finished):
    page = write_report(run(tables__sets={"kind": "datasets"})).read_text()
    assert "paper" not in re.sub(r"base64,[^\"]*", "", page).lower()
    for table in re.findall(r"(?s)<tbody>.*?</tbody>", page):
        rows = [re.findall(r"(?s)<td.*?>(.*?)</td>", row) for row in table.split("<tr")[1:]]
        assert all("".join(column).strip() for column in zip(*rows, strict=True))
    assert all(part in page for part in ("precision", "recall", "true label"))


def test_the_plot_has_the_controls(finished):
    results = run()
    (_, figure), *_ = figures.of_table(results, "main", outputs.grids(results, "main")[0])
    labels = [label.get_text().partition(":")[0] for label in figure.axes[0].get_yticklabels()]
    assert labels == ["pre", "post", "random", "tfidf", "majority"]


def test_a_half_finished_study_opens_with_what_it_has(finished):
    claims = {
        f"c{n}": {"says": "Far off", "better": "later/stem", "worse": "later/basic"}
        for n in range(9)
    }
    report(tiny.config(tables__later={"recipes": ["stem"], "models": ["glove"]}, claims=claims))
    page = Path("results/tiny/report.html").read_text()
    assert ("reviews, so far: use" in page, "Far off" in page) == (True, False)
    assert "9 of 9 claims could not be tested" in page
    assert "Nothing to show yet: later" in page


@pytest.mark.parametrize("name", ["main/cbow/post/reviews", "main/cbow/neg-post/reviews"])
def test_adding_a_row_breaks_nothing(finished, name):
    gains = {"kind": "gains", "table": "main", "row": "post"}
    before = Plan.of(tiny.config(tables__gains=gains))
    after = Plan.of(tiny.config(tables__gains=gains, tables__main__recipes=["neg", "stop"]))
    assert after.cell(name).digest == before.cell(name).digest
    assert after.study.claims["post-helps"].better.rows == ["neg-post"]
    assert after.notes([]) == ["main/post is taken to be main/neg-post, the first row that fits."]


def test_a_row_that_a_pretrained_model_cannot_take_is_named_when_planning(project):
    Path("mine.vec").write_text("good 1 0\n")
    models = {"mine": {"type": "vectors", "path": "mine.vec"}}
    tiny.write_config(tiny.config(models=models, tables__main__recipes=["neg", "stem"]))
    for printed in (tiny.command("affectprep", "plan"), tiny.snakemake("-n")):
        assert "leaves out neg-pre, stem-pre for mine, which is pretrained" in printed.output
        assert "leaves out stem-post for mine" in printed.output


def test_a_side_is_said_to_be_stemmed_where_the_other_makes_it_so(project):
    plan = Plan.of(tiny.config(tables__main__recipes=["all-stop"]))
    for row in ("pre", "post"):
        assert (
            words.cleaning_in_words(plan.study, plan.cell(f"main/cbow/{row}/reviews")).count(
                "stem ("
            )
            == 2
        )


def test_a_name_that_now_fits_two_rows_gets_a_note(project):
    claim = {"says": "", "better": "main/all-stop", "worse": "main/basic"}
    plan = Plan.of(tiny.config(tables__main__recipes=["all-stop"], claims={"it": claim}))
    assert plan.notes([]) == ["main/all-stop is taken to be main/pre, the first row that fits."]


def test_with_no_validation_rows_a_gain_is_only_a_lead_and_no_loser_is_advised(project):
    table = {
        "models": ["naive-bayes"],
        "recipes": ["neg"],
        "placements": ["post"],
        "controls": False,
    }
    changes = {
        "datasets__reviews__validation": 0,
        "classifiers": {"pairs": {"type": "linear-svc", "word_ngrams": 2}},
    }
    ((_, reasons),) = said(run(tables={"main": table}, **changes))
    assert "neg did better, but there are no validation rows" in reasons
    ((opening, _),) = said(
        run(tables={"main": table | {"models": ["naive-bayes", "pairs"]}}, **changes)
    )
    assert "(pairs)" in opening


def test_a_table_with_fewer_replicates_shares_its_runs_and_leaves_the_answer_alone(finished):
    before = said(run())
    brief = {"recipes": ["stem"], "replicates": {"cbow": 1}}
    results = run(tables={"brief": brief} | tiny.config()["tables"])
    few, many = (results.plan.cell(f"{name}/cbow/basic/reviews").runs for name in ("brief", "main"))
    assert {run.seed for run in few} == {1}
    assert {run.key for run in few} < {run.key for run in many}
    assert said(results) == before


def test_vectors_with_no_control_carry_no_answer(finished):
    table = {"controls": False, "recipes": ["neg"], "placements": ["post"], "classifier": "pooled"}
    (found,) = answers(run(tables__main=table))
    weaknesses = [each.weakness for each in found.models if each.cell.corpus]
    assert weaknesses == ["no table compares its vectors with random ones"]
    assert not found.best or not found.best.cell.corpus


def test_another_dataset_takes_no_result_away(finished):
    more = {"datasets__airline": None, "tables__main__datasets": ["reviews"]}
    report(tiny.config(tables__main__datasets=["reviews"]))
    assert Ledger(Plan.of(tiny.config(**more))).stale() == []
