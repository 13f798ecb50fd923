"""The three families of pretrained transformers, on tiny models of random weights."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from affectprep.embeddings.pretrained_bert import PretrainedBert
from affectprep.embeddings.sentences.graph import _AS_BERT_NAMES_THEM
from affectprep.errors import UserError
from affectprep.sources import fetch
from affectprep.study.plan import Plan
from tests import tiny, tiny_encoder


def as_family(bert, folder, kind):
    """The same arithmetic, as that family lays it out."""
    shutil.copytree(bert, folder)
    weights, config = (
        load_file(bert / "model.safetensors"),
        json.loads((bert / "config.json").read_text()),
    )
    positions, segments = (
        f"embeddings.{name}_embeddings.weight" for name in ("position", "token_type")
    )
    if kind == "roberta":
        weights[positions] = np.roll(weights[positions], 2, axis=0)
        config |= {"hidden_dropout_prob": 0.1}
    if kind == "distilbert":
        weights[positions] += weights.pop(segments)[0]
        for theirs, berts in list(_AS_BERT_NAMES_THEM.items())[:9]:
            weights = {name.replace(berts, theirs): values for name, values in weights.items()}
        config |= {"n_layers": 2, "n_heads": 2, "dim": 64, "hidden_dim": 64, "dropout": 0.1}
    save_file(weights, folder / "model.safetensors")
    (folder / "config.json").write_text(json.dumps(config | {"model_type": kind}))
    return folder


def in_shards(folder):
    weights = list(load_file(folder / "model.safetensors").items())
    for part in (0, 1):
        save_file(dict(weights[part::2]), folder / f"model-0000{part + 1}-of-00002.safetensors")
    (folder / "model.safetensors").unlink()


def with_a_second_copy(folder):
    shutil.copy(folder / "model.safetensors", folder / "model.fp16.safetensors")


@pytest.mark.parametrize(
    ("kind", "lay_out"),
    [
        *((kind, None) for kind in ("bert", "distilbert", "roberta")),
        ("bert", in_shards),
        ("roberta", in_shards),
        ("roberta", with_a_second_copy),
    ],
)
def test_each_family_computes_what_its_weights_say(encoder, tmp_path, kind, lay_out):
    words, model = (
        "the film was not good".split(),
        PretrainedBert(type="pretrained-bert", path=encoder, feature_layers=1),
    )
    (stored := tmp_path / "stored").mkdir()
    folder = as_family(encoder, tmp_path / kind, kind)
    if lay_out:
        lay_out(folder)
    model.take(folder, stored)
    exact = tiny_encoder.exact_states(encoder, words)[-1][1:-1]
    np.testing.assert_allclose(model.load(stored).features([words]), exact, atol=2e-3)


@pytest.mark.parametrize("section", ["models", "classifiers"])
@pytest.mark.parametrize("origin", [{"path": "other"}, {"name": "someone/other"}])
def test_any_other_family_is_refused_when_the_study_is_planned(
    project, monkeypatch, section, origin
):
    Path("other").mkdir()
    Path("other/config.json").write_text('{"model_type": "gpt2"}')
    monkeypatch.setattr(fetch, "fetch_config", lambda model: Path("other"))
    kind = {"models": "pretrained-bert", "classifiers": "finetuned"}[section]
    changes = {
        f"{section}__mine": {"type": kind} | origin,
        "tables": {"main": {"models": ["mine"]}},
    }
    plan = Plan.of(tiny.config(claims={}, **changes))
    with pytest.raises(UserError, match="the type 'gpt2', not a BERT, DistilBERT or RoBERTa"):
        plan.check_ahead(plan.goals(["main"]))


@pytest.mark.parametrize(
    "odd", [{"hidden_act": "relu"}, {"position_embedding_type": "relative_key"}]
)
def test_a_bert_with_other_arithmetic_is_refused(tmp_path, odd):
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "bert"} | odd))
    with pytest.raises(UserError, match=f"has the {next(iter(odd))}"):
        PretrainedBert(type="pretrained-bert", path=tmp_path).take(tmp_path, tmp_path)


def test_beside_finetuned_the_baseline_is_raw_or_the_nearest_thing(project):
    table = {"models": ["finetuned", "cbow"], "recipes": ["raw+stop"], "placements": ["post"]}
    plan = Plan.of(tiny.config(tables={"main": table}, claims={}))
    recipes = [list(plan.cell(f"main/{m}/raw/reviews").candidates) for m in table["models"]]
    assert recipes == [["raw"], ["tweet-basic"]]
    assert plan.notes(["main"]) == [
        "In main, cbow gets the bare tokens where it cannot read raw text."
    ]


def test_a_built_in_dataset_may_have_a_second_name_and_other_settings(project):
    datasets = {"isear": None, "few": {"source": "isear", "train_rows": 100, "folds": 0}}
    plan = Plan.of(tiny.config(datasets=datasets))
    whole, few = map(plan.entries.splits, datasets)
    assert (whole.text.key, whole.folds > 0, few.folds) == (few.text.key, True, 0)
    assert plan.study.task("few") == "emotion"
