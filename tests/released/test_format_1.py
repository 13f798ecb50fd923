"""What version 0.1.0 stored still opens.

The archive is a study of made-up reviews and three exports, as commit deedbbd wrote them, without
the store's sources and lexicons. Its `expected.json` has what that commit read and predicted.
"""

import json
import shutil
import tarfile
from pathlib import Path

import numpy as np
import pytest

import affectprep
from affectprep.cli.report import report
from affectprep.files import file_digest
from tests import tiny


@pytest.fixture
def expected(template, tmp_path, monkeypatch):
    with tarfile.open(Path(__file__).with_name("format-1.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    shutil.copytree(template / "results/store/lexicons", tmp_path / "results/store/lexicons")
    monkeypatch.chdir(tmp_path)
    return json.loads(Path("expected.json").read_text())


def rows(folder):
    return json.loads(affectprep.read_scores(folder).to_json(orient="records"))


@pytest.mark.parametrize("name", ["lstm", "linear", "own-factor"])
def test_an_export_predicts_as_it_did(expected, name):
    model, before = affectprep.load_model(f"exports/{name}", True), expected["exports"][name]
    assert model.predict(expected["texts"]) == before["labels"]
    np.testing.assert_allclose(model.scores(expected["texts"]), before["scores"], atol=1e-5)


def test_its_scores_are_read_and_outlive_a_report(expected):
    assert rows("results/released") == expected["scores"]
    report(Path("config.yaml"))
    assert rows("results/released/affectprep-0.1.0") == expected["scores"]


def test_running_it_again_destroys_nothing(expected):
    def files(folder):
        found = (path for path in Path(folder).rglob("[!.]*") if path.is_file())
        return {path.relative_to(folder): file_digest(path) for path in found}

    store, results = files("results/store"), files("results/released")
    assert sum(path.name == "predictions.npz" for path in store) == 13
    tiny.snakemake("results/released/cells/main/cbow/post/reviews.json")
    assert store.items() < files("results/store").items()
    assert files("results/released/affectprep-0.1.0") == results
