"""`inspect`, `predict`, `clean` and a corpus find the same texts in a file."""

import csv
import io
import sys
from pathlib import Path

import numpy as np
import pytest

from affectprep.cli.clean import clean
from affectprep.cli.predict import predict
from affectprep.errors import UserError
from affectprep.sources.own import read_own
from tests import tiny
from tests.sources import forms, test_own
from tests.sources.test_corpora import documents
from tests.sources.test_forms import CASES, EXPECTED

FORMS = forms.FORMS | {f"own-{name}": data for name, data in test_own.FORMS.items()}


@pytest.fixture
def given(monkeypatch):
    """The texts that reach the model."""
    texts = []

    class Model:
        classes = ("no", "yes")

        def __init__(self, *_):
            pass

        def scores(self, more):
            texts.extend(more)
            return np.tile([0.25, 0.75], (len(more), 1))

    monkeypatch.setattr("affectprep.cli.predict.read_model", Model)
    return texts


def pipe(monkeypatch, text):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))


@pytest.mark.parametrize("name", [*FORMS, *(case[0] for case in EXPECTED if not case[-1])])
def test_every_command_finds_the_same_texts(tmp_path, monkeypatch, given, lexicons, name):
    path = forms.saved(tmp_path, name, FORMS[name]) if name in FORMS else CASES / "files" / name
    texts = [row.text for row in read_own(path).rows]
    cleaned = []
    monkeypatch.setattr("affectprep.text.engine.clean", lambda more, *_: cleaned.extend(more) or [])
    monkeypatch.chdir(tmp_path)
    predict(Path("model"), path, "", False, False)
    clean(path, "", "", False, None)
    assert given == cleaned
    assert list(filter(None, given)) == texts  # a blank row keeps its place
    assert sorted(map(str.strip, documents(path))) == sorted(texts)


def test_a_pipe_is_plain_lines_unless_a_column_is_named(monkeypatch, given):
    for column in ("", "text"):
        pipe(monkeypatch, "text,label\na,1\n")
        predict(Path("model"), None, column, False, False)
    assert given == ["text,label", "a,1", "a"]


@pytest.mark.parametrize(
    ("name", "content", "header", "row"),
    [
        ("a.txt", "a, b\n", ["predicted", "no", "yes"], []),
        (
            "a.csv",
            "ID;text;predicted;yes\n007;=1+1;x;y\n",
            ["ID", "text", "predicted", "yes", "predicted_2", "no", "yes_2"],
            ["007", "'=1+1", "x", "y"],
        ),
        ("a.json", '{"k": {"Text": "a"}}', ["Text", "id", "predicted", "no", "yes"], ["a", "k"]),
        (
            "a.txt",
            forms.FORMS["tabs.txt"],
            ["column 1", "column 2", "predicted", "no", "yes"],
            list(forms.ROWS[0]),
        ),
    ],
    ids=range(4),
)
def test_scores_follow_a_tables_columns(tmp_path, capsys, given, name, content, header, row):
    predict(Path("model"), forms.saved(tmp_path, name, content), "", True, False)
    found = list(csv.reader(io.StringIO(capsys.readouterr().out)))
    assert found[:2] == [header, [*row, "yes", "0.25", "0.75"]]


def test_clean_uses_the_study_in_its_folder(tmp_path, monkeypatch, capsys, lexicons):
    monkeypatch.chdir(tmp_path)
    tiny.write_config(tiny.config(recipes__mine=["basic", "stop"]))
    clean(forms.saved(tmp_path, "a.csv", "id,words\n1,The Film\n"), "mine", "", False, None, "2")
    assert capsys.readouterr().out == "film\n"


@pytest.mark.parametrize("config", [b"port: 80", b"a: [", b"", b"\xff\x00\x80"])
def test_another_config_does_not_stop_clean(tmp_path, monkeypatch, capsys, lexicons, config):
    monkeypatch.chdir(tmp_path)
    Path("config.yaml").write_bytes(config)
    pipe(monkeypatch, "The Film\n")
    clean(None, "basic", "", False, None)
    assert capsys.readouterr().out == "the film\n"
    with pytest.raises(UserError):
        clean(None, "mine", "", False, None)


def test_a_broken_study_is_not_passed_over(project, monkeypatch):
    """Its word lists would have changed the result."""
    tiny.write_config(tiny.config(replicate=2))
    pipe(monkeypatch, "The Film\n")
    with pytest.raises(UserError, match="Did you mean: replicates"):
        clean(None, "stop", "", False, None)
