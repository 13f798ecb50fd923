import csv
import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier
from sklearn.model_selection import cross_val_score

import affectprep
from affectprep.errors import UserError
from tests import tiny
from tests.advice.made_up import planted

TEXTS, LABELS = planted("negation", 200)


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Path("data.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *zip(TEXTS, LABELS, strict=True)])


def command(*arguments, **options):
    return tiny.command("affectprep", "advise", "data.csv", *arguments, **options)


def test_the_command_and_python_agree_and_the_saved_model_needs_nothing_else(encoder):
    mine = shutil.copytree(encoder, Path("mine"))
    done = command(
        "--json", "--to", "model", "--encoder", mine, "--model", "combined", "--metric", "macro-f1"
    )
    advice = affectprep.advise(TEXTS, LABELS, encoder=encoder, model="combined", metric="macro_f1")
    assert json.loads(done.stdout) == advice.as_json()
    assert {"model", "factor", "gain", "low", "high", "verdict"} <= set(advice.effects)
    assert (advice.recipe, advice.recipes_tried > 3) == (["neg"], True)

    shutil.rmtree(mine)
    alone = tiny.environment(AFFECTPREP_CACHE="empty", HF_HUB_OFFLINE="1", AFFECTPREP_MIRROR="none")
    said = tiny.command("affectprep", "predict", "model", "data.csv", env=alone).stdout
    assert list(map(int, said.split())) == advice.predict(TEXTS)
    assert "garden" not in Path("model/advice.json").read_text()


def test_with_the_encoder_out_of_reach_it_says_so_first():
    lexicons = tiny.environment(HF_HUB_OFFLINE="1")
    said = command("--encoder", "nobody/nothing", env=lexicons).stdout
    assert said.startswith("The sentence encoder is out of reach")
    assert "turn negations into antonyms" in said
    assert "(ngrams)" in said


@pytest.mark.parametrize(
    ("option", "target", "message"),
    [
        ("--to", ".", "exists already"),
        ("--report", "data.csv", "overwrite"),
        ("--report", "data.csv/a.html", "written"),
    ],
)
def test_an_output_that_cannot_be_is_refused_before_the_search(option, target, message):
    before, done = Path("data.csv").read_bytes(), command(option, target, ok=False)
    assert (message in done.stderr, done.stdout, Path("data.csv").read_bytes()) == (
        True,
        "",
        before,
    )


def test_the_pipeline_is_an_estimator_with_the_labels_as_they_were_given():
    frame = pd.DataFrame(
        {"text": [*TEXTS, None, "no label"], "label": [*(9 + np.array(LABELS)), 9, None]}
    )
    frame = frame.astype({"label": "Int64"}).sample(frac=1, random_state=0)
    advice = affectprep.advise(frame["text"], frame["label"], model="ngrams")
    assert "no text: 1" in str(advice)
    pipeline, labels = pickle.loads(pickle.dumps(advice.pipeline)), 9 + np.array(LABELS)
    assert (is_classifier(pipeline), pipeline.classes_.tolist()) == (True, [9, 10])
    assert pipeline.predict(TEXTS).tolist() == advice.predict(TEXTS) == labels.tolist()
    assert cross_val_score(pipeline, TEXTS, labels, cv=2, scoring="roc_auc").min() > 0.95
    again = clone(pipeline).fit(frame.dropna()[["text"]], frame.dropna()["label"])
    np.testing.assert_allclose(
        again.decision_function(TEXTS), pipeline.decision_function(TEXTS), atol=0.01
    )
    with pytest.raises(TypeError, match="not one string"):
        advice.predict("one text")


def test_a_users_factor_is_tried_and_saved_with_its_file():
    rng = np.random.default_rng(0)
    codes = ["".join(rng.choice(list("abcdefghij"), 9)) for _ in TEXTS]
    texts = [f"the {code} was here" for code in codes]
    labels = [sum(code.encode()) % 2 for code in codes]
    source = "parity = lambda word: ['even', 'odd'][sum(word.encode()) % 2] if word[8:] else word"
    Path("mine.py").write_text(source)
    advice = affectprep.advise(texts, labels, model="ngrams", factors=["mine.py:parity"])
    advice.save("model")
    Path("mine.py").unlink()
    assert advice.recipe == ["parity"]
    assert affectprep.load_model("model", trust_code=True).predict(texts) == list(map(str, labels))

    exec(source, defined := {})
    advice = affectprep.advise(texts, labels, model="ngrams", factors=[defined["parity"]])
    assert advice.predict(texts) == labels
    with pytest.raises(UserError, match="needs its file"):
        advice.save("other")
    assert not Path("other").exists()


def test_the_page_and_the_terminal_show_text_as_text():
    hostile = "<script>alert(1)</script> \x1b[2J"
    advice = affectprep.advise(
        [f"{hostile} {t}" for t in TEXTS], [f"<i>{n}" for n in LABELS], model="ngrams"
    )
    advice.report("page.html")
    page = Path("page.html").read_text()
    assert advice._repr_html_().strip() in page
    assert ("<script" in page, "<i>" in page, "\x1b" in str(advice)) == (False, False, False)
    assert all(
        part in page for part in ("&lt;script", "&lt;i&gt;1", "mended", "precision", "<circle")
    )


def test_a_closed_pipe_loses_no_model():
    tiny.command("bash", "-c", "affectprep advise data.csv --model ngrams --to model | true")
    assert affectprep.load_model("model").predict(TEXTS) == list(map(str, LABELS))


def test_labels_are_stripped_and_an_unused_function_is_not_pickled():
    labels = [["no", "yes"][label] + " " * (n % 2) for n, label in enumerate(LABELS)]
    advice = affectprep.advise(
        TEXTS, [" ", *labels[1:]], model="ngrams", factors=[lambda word: word]
    )
    assert pickle.loads(pickle.dumps(advice.pipeline)).classes_.tolist() == ["no", "yes"]
