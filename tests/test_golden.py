"""The store trusts a stage's version number, so a stage's output may not change without it.

After a deliberate change, raise the stage's version, then run this with UPDATE_GOLDEN=1.
"""

import json
import os
from pathlib import Path

import numpy as np
import pytest

from affectprep.embeddings.base import embedding_types
from affectprep.files import digest, file_digest, read_arrays, read_json
from affectprep.sources.lexicons import cached_lexicons
from affectprep.store.entry import ancestry
from affectprep.store.stages import STAGES
from affectprep.study.cells import CELL_VERSION
from affectprep.text import engine
from affectprep.text.recipes import RECIPES
from tests import tiny
from tests.embeddings.helpers import corpus, trained
from tests.embeddings.test_contextual import SMALL
from tests.text.test_factors import CASES

GOLDEN = Path(__file__).with_name("golden.json")
MODELS = {
    "cbow": {"dimensions": 4, "epochs": 1, "backend": "gensim"},
    "skipgram": {"dimensions": 4, "epochs": 1},
    "fasttext-cbow": {"dimensions": 4, "epochs": 1},
    "fasttext-skipgram": {"dimensions": 4, "epochs": 1, "backend": "gensim"},
    "glove": {"dimensions": 4, "epochs": 1},
    **{kind: small | {"tokens": 500} for kind, small in SMALL.items()},
}
TABLES = {
    "main": {"controls": False},
    "sets": {"kind": "datasets"},
    "linear": {"models": ["naive-bayes"]},
}


def observed(lexicons):
    """Exact digests where a stage is exact, and a few numbers where processors differ."""
    results = tiny.run(
        tiny.config(
            models=MODELS, tables=TABLES, claims={}, replicates=1, classifiers__lstm__epochs=1
        )
    )
    # A contextual model has a vector for any token, so a share of 0 would say nothing.
    for cell in results.plan.cells_of("main"):
        assert (results.of(cell).data["unknown_share"] is None) == (cell.model in SMALL)
    entries = list(ancestry(results.plan.goals(list(TABLES)) + results.plan.audits))

    def each(stage, observe):
        return [observe(entry) for entry in entries if entry.stage == stage]

    def vectors(entry):
        model = entry.load()
        return model.features([["good"]]) if entry.model.reader else model.vectors(["good"])

    def numbers(arrays):
        return [round(float(x), 5) for array in arrays for x in np.ravel(array)[:3]]

    text = [case[1] for case in CASES] + list(tiny.nltk_text())[::40]
    annotated = engine.annotate(text, lexicons)
    return {
        "lexicons": digest(read_json(cached_lexicons() / "digests.json")),
        "texts": digest(each("texts", lambda e: file_digest(e.path / "block-000000.jsonl"))),
        "splits": digest(
            each("splits", lambda e: read_arrays(e.path / "splits.npz")["roles"].tolist())
        ),
        "annotated": digest(
            [annotated.words(), annotated.tags.tolist(), annotated.sentences.tolist()]
        ),
        "tokens": digest(
            {
                name: list(engine.apply(annotated, r, lexicons).lines())
                for name, r in RECIPES.items()
                if not r.raw
            }
        ),
        "audits": digest(each("audits", lambda e: e.record()["audit"])),
        "statistics": digest(each("statistics", lambda e: e.record()["habits"])),
        "cooccurrences": digest(each("cooccurrences", lambda e: file_digest(e.path / "pairs.bin"))),
        "embeddings": numbers(each("embeddings", vectors)),
        "features": numbers(each("features", lambda e: np.load(e.path / "features.npy"))),
        "runs": numbers(each("runs", lambda e: e.predictions().scores)),
        "cells": numbers(
            [
                results.of(results.plan.cell("linear/naive-bayes/basic/reviews")).data[
                    "weighted_f1_interval"
                ]
            ]
        ),
    }


def test_no_output_changes_without_its_version(project, lexicons):
    versions = {stage.stage: stage.version for stage in STAGES.values()} | {"cells": CELL_VERSION}
    found = observed(lexicons)
    if os.environ.get("UPDATE_GOLDEN"):
        GOLDEN.write_text(
            json.dumps(
                {s: {"version": versions[s], "output": o} for s, o in found.items()}, indent=1
            )
            + "\n"
        )
    for stage, golden in json.loads(GOLDEN.read_text()).items():
        assert golden["version"] == versions[stage], (
            f"{stage} has a new version: run with UPDATE_GOLDEN=1"
        )
        assert found[stage] == pytest.approx(golden["output"], abs=5e-3), (
            f"raise the version of {stage}"
        )


@pytest.mark.parametrize(
    ("kind", "version", "first_vector"),
    [
        ("cbow", 2, [-0.0798, 0.0030, 0.5659, 1.2807]),
        ("skipgram", 2, [0.1148, 0.2558, 0.1379, 1.3136]),
        ("fasttext-cbow", 2, [-0.6517, -0.5814, 1.1090, 0.5262]),
        ("fasttext-skipgram", 2, [-0.4284, -0.5065, 0.6622, 1.0027]),
    ],
)
def test_nor_do_our_word_vectors_on_text_of_several_pieces(tmp_path, kind, version, first_vector):
    text = corpus(tmp_path, list(tiny.forum(9000)))
    settings = {"dimensions": 4, "epochs": 1}
    found = trained(tmp_path / "model", text, kind, **settings)[0]
    assert embedding_types()[kind](type=kind, **settings).version == version
    assert found.matrix[0] == pytest.approx(first_vector, abs=2e-4)
