"""A key names one output, for good: under any later defaults and settings."""

import json
import os
from collections import defaultdict
from pathlib import Path
from typing import Annotated, Literal

import pytest

from affectprep.classifiers.lstm import Lstm
from affectprep.embeddings.word2vec import Word2Vec
from affectprep.files import digest
from affectprep.project import built_in_studies
from affectprep.settings import Added
from affectprep.study.plan import Plan

KEYS = Path(__file__).with_name("keys.json")


@pytest.mark.parametrize("study", ["quick", "laptop"])
def test_the_keys_of_the_built_in_studies(study, tmp_path, monkeypatch):
    """If it fails, users' entries are made again. If that is meant, set UPDATE_GOLDEN=1."""
    monkeypatch.chdir(tmp_path)
    keys = defaultdict(list)
    for stage, key in sorted(Plan.of(built_in_studies()[study]).all_entries):
        keys[stage].append(key)
    found = {stage: f"{len(each)} keys, {digest(each)}" for stage, each in keys.items()}
    if os.environ.get("UPDATE_GOLDEN"):
        KEYS.write_text(json.dumps(json.loads(KEYS.read_text()) | {study: found}, indent=1) + "\n")
    assert found == json.loads(KEYS.read_text())[study]


def test_a_changed_default_never_serves_an_old_entry():
    class Later(Word2Vec):
        backend: Annotated[Literal["gensim", "numba"], Added(was="gensim")] = "numba"
        window: int = 9

    before = Word2Vec(type="cbow", backend="gensim").identity()
    assert Later(type="cbow", window=5).identity() != before
    assert Later(type="cbow", backend="gensim").identity() != before
    assert Later(type="cbow", backend="gensim", window=5).identity() == before


def test_a_new_setting_retrains_nothing_and_an_old_export_keeps_its_behaviour():
    class Later(Lstm):
        layers: Annotated[int, Added(was=1)] = 2

    assert Later(layers=1).identity() == Lstm().identity() != Later().identity()
    assert Later.as_stored(Lstm().model_dump()).layers == 1


def test_a_classifier_has_its_own_version(project, monkeypatch):
    def keys():
        return {name: cell.digest for name, cell in Plan.of(Path("config.yaml")).cells.items()}

    before = keys()
    monkeypatch.setattr(Lstm, "version", Lstm.version + 1)
    changed = {name.split("/")[1] for name, key in keys().items() if key != before[name]}
    assert changed == {"cbow"}
