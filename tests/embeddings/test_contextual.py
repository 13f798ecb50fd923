import shutil
import sys

import numpy as np
import pytest

from affectprep.embeddings.bert import Bert, wordpiece
from affectprep.embeddings.bert import examples as bert_examples
from affectprep.embeddings.checkpoints import Checkpoint
from affectprep.embeddings.elmo import Elmo
from affectprep.errors import UserError
from affectprep.exports.model import read_model
from affectprep.exports.write import export
from affectprep.report.page import write_report
from affectprep.sources.own import read_own
from tests import tiny
from tests.embeddings.helpers import corpus, trained

DOCUMENTS = [text.lower() for text in tiny.forum(1500)]
SMALL = {
    "elmo": {
        "characters": 12,
        "filters": [8, 8, 16],
        "highways": 1,
        "cells": 16,
        "projection": 12,
        "negatives": 32,
        "batch": 16,
        "unroll": 8,
        "tokens": 64_000,
    },
    "bert": {
        "layers": 1,
        "dimensions": 32,
        "heads": 2,
        "vocabulary": 200,
        "length": 24,
        "batch": 16,
        "tokens": 192_000,
        "learning_rate": 0.005,
        "warmup": 0.1,
    },
}

# Where depth is not the point. Most of a short training is spent tracing ELMo's layers.
SHALLOW = {kind: small | {"layers": 1} for kind, small in SMALL.items()}
SEEDED = {"from_skipgram": True, "negatives": 32, "first_layer": 0.5}


@pytest.mark.parametrize("start", [{}, SEEDED], ids=["random", "skipgram"])
@pytest.mark.parametrize("kind", SMALL)
def test_it_beats_unigrams_and_reads_context(tmp_path, kind, start):
    text = corpus(tmp_path, DOCUMENTS)
    small = (SHALLOW if start else SMALL)[kind] | start
    model, facts = trained(tmp_path / "model", text, kind, **small)
    assert 0.5 < facts["held_out_loss"] < facts["unigram_loss"] - 0.3  # the text is partly random

    texts = [
        ["the", "meal", "was", "good"],
        [],
        ["we", "hated", "the", "meal", "ünseen"],
        ["trip"] * 60,
    ]
    together = model.features(texts)
    assert len(together) == 69
    assert np.abs(together[1] - together[7]).max() > 0.01
    np.testing.assert_allclose(
        together, np.concatenate([model.features([text]) for text in texts]), atol=1e-4
    )


@pytest.mark.parametrize("kind", SMALL)
def test_with_no_training_it_knows_from_skipgram_which_words_are_alike(tmp_path, kind):
    rng, topics = (
        np.random.default_rng(0),
        [["ant", "bee", "fly", "bug"], ["oak", "elm", "ash", "fir"]],
    )
    filler = [[f"{word}{letter}" for word in topic for letter in "bcdfghjklm"] for topic in topics]
    lines = [" ".join(rng.choice(topics[i % 2] * 3 + filler[i % 2], 12)) for i in range(6000)]
    small = SHALLOW[kind] | SEEDED | {"tokens": 100, "first_layer": 0.99}
    model, _ = trained(tmp_path / "model", corpus(tmp_path, lines), kind, **small)
    vectors = model.features([[word] for topic in topics for word in topic])
    is_alike = np.corrcoef(vectors) > 0
    assert (is_alike == np.kron(np.eye(2), np.ones((4, 4)))).all()


def test_the_sampled_softmax_estimates_the_whole_one():
    import keras
    from scipy.special import log_softmax

    from affectprep.embeddings.neural.sampling import sampled_losses

    rng, first = np.random.default_rng(0), 5
    states, weights = rng.standard_normal((2, 300, 4), np.float32)
    bias, targets = rng.standard_normal(300, np.float32), rng.integers(first, 300, 300)
    whole = -log_softmax((states @ weights.T + bias)[:, first:], axis=1)[
        range(300), targets - first
    ]
    given = map(keras.ops.convert_to_tensor, (states, targets.astype(np.int32), weights, bias))
    sampled = sampled_losses(*given, 50_000, keras.random.SeedGenerator(0), first)
    np.testing.assert_allclose(np.mean(sampled), whole.mean(), rtol=0.01)


def test_a_head_start_takes_a_small_bert_past_unigrams_on_real_text(tmp_path):
    text = corpus(tmp_path, [document.lower() for document in list(tiny.nltk_text())[::12]])
    small = SMALL["bert"] | {"dimensions": 64, "vocabulary": 300, "batch": 32, "masking": 0.25}
    small |= {"next_sentence": False, "learning_rate": 0.003, "tokens": 250_000}
    _, facts = trained(tmp_path / "model", text, "bert", head_start=True, **small)
    assert facts["held_out_loss"] < facts["unigram_loss"] - 0.2


def test_elmo_never_sees_the_token_it_predicts():
    from affectprep.embeddings.elmo import training as elmo

    stream = np.arange(2 * 13)
    batch = elmo.batches(stream[:, None], stream, rows=2, unroll=4, steps=3)
    shown = batch["characters"][..., 0]
    assert (batch["next"] == shown + np.array([1, -1])[:, None]).all()
    assert (shown[2:, :, 0] == batch["next"][:-2, :, -1]).all()  # each row goes on where it stopped

    settings = Elmo(type="elmo", **SMALL["elmo"])
    reader = elmo.Features(settings, elmo.Encoder(settings), {})
    a, b = (reader.mixes([["a", "b", word, "d", "e"]], np.eye(3)) for word in ("c", "other"))
    differs = np.abs(a - b)[:, -1].reshape(5, 2, -1).max(axis=-1) > 1e-6
    assert differs.T.tolist() == [
        [False, False, True, True, True],
        [True, True, True, False, False],
    ]


@pytest.mark.parametrize(
    ("first_layer", "shares"), [(None, [1 / 3, 1 / 3, 1 / 3]), (0.8, [0.8, 0.1, 0.1])]
)
def test_elmo_mixes_its_layers_in_their_shares(first_layer, shares):
    from affectprep.embeddings.elmo import training as elmo

    apart = Elmo(type="elmo", mix="learned", **SMALL["elmo"])
    mixed = Elmo(type="elmo", first_layer=first_layer, **SMALL["elmo"])
    encoder, texts = elmo.Encoder(apart), [["a", "b", "c"], [], ["d"]]
    layers = elmo.Features(apart, encoder, {}).features(texts)
    np.testing.assert_allclose(
        elmo.Features(mixed, encoder, {}).features(texts),
        np.average(layers, axis=1, weights=shares),
        atol=1e-5,
    )


def test_bert_hides_what_it_predicts():
    rng = np.random.default_rng(0)
    batch = bert_examples.as_arrays(
        list(bert_examples.packed(rng.integers(5, 10**6, 100_050), 102)), 102
    )
    hidden = bert_examples.masked(batch, 0.15, 10**6, rng)
    chosen = hidden["chosen"] > 0
    shown, answers = (
        np.take_along_axis(hidden["token_ids"], hidden["places"], 1)[chosen],
        hidden["answers"][chosen],
    )
    assert (len(answers), answers.min() >= 5) == (15_008, True)
    assert [np.mean(shown == wordpiece.MASK), np.mean(shown == answers)] == pytest.approx(
        [0.8, 0.1], abs=0.01
    )
    assert (hidden["token_ids"] != batch["token_ids"]).sum() == (shown != answers).sum()
    measured = bert_examples.masked(batch, 0.15, 10**6, rng, hide_all=True)
    assert (
        np.take_along_axis(measured["token_ids"], measured["places"], 1)[measured["chosen"] > 0]
        == wordpiece.MASK
    ).all()


def test_bert_is_never_asked_for_an_unknown_piece():
    pieces = np.tile([wordpiece.UNK, 7], 500)
    batch = bert_examples.as_arrays(list(bert_examples.packed(pieces, 22)), 22)
    hidden = bert_examples.masked(batch, 0.25, 100, np.random.default_rng(0))
    assert set(hidden["answers"][hidden["chosen"] > 0]) == {7}


def test_half_of_the_sentence_pairs_follow_and_the_rest_are_from_other_documents():
    sentences, documents = np.arange(0, 50_001, 5), np.arange(0, 10_001, 20)
    pairs = list(
        bert_examples.sentence_pairs(
            np.arange(50_000), sentences, documents, 33, np.random.default_rng(0)
        )
    )
    assert np.mean([follows for *_, follows in pairs]) == pytest.approx(0.5, abs=0.05)
    assert all(
        b[0] == a[-1] + 1 if follows else b[0] // 100 != a[0] // 100 for a, b, follows in pairs
    )
    assert max(len(a) + len(b) for a, b, _ in pairs) <= 30


def test_the_vocabulary_is_repeatable_and_in_order_of_frequency(tmp_path):
    counts = corpus(tmp_path, DOCUMENTS).counts
    (vocabulary,) = {tuple(wordpiece.train_vocabulary(counts, 150)) for _ in range(5)}
    uses = wordpiece.piece_counts(wordpiece.tokenizer_of(vocabulary), counts)
    assert list(vocabulary[:5]) == wordpiece.SPECIAL
    assert (np.diff(uses[5:]) <= 0).all()


@pytest.mark.parametrize("kind", SMALL)
def test_a_killed_job_resumes_only_its_own_checkpoint(tmp_path, monkeypatch, kind):
    small = SHALLOW[kind] | {"tokens": SMALL[kind]["tokens"] // 25, "checkpoint_every": 8} | SEEDED
    text, save = corpus(tmp_path, DOCUMENTS), Checkpoint.save
    whole, _ = trained(tmp_path / "whole", text, kind, **small)
    shutil.rmtree(tmp_path / "checkpoints")

    def save_and_die(*arguments):
        save(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Checkpoint, "save", save_and_die)
        trained(tmp_path / "killed", text, kind, **small)
    resumed, facts = trained(tmp_path / "resumed", text, kind, **small)
    assert facts["resumed_from"] == 8
    np.testing.assert_allclose(
        resumed.features([["the", "meal"]]), whole.features([["the", "meal"]]), atol=1e-5
    )

    (tmp_path / "checkpoints").rename(tmp_path / "another-digest")
    assert Checkpoint(tmp_path / "another-digest").restore() == (0, [])


@pytest.mark.faults
@pytest.mark.parametrize("backend", ["tensorflow", "jax"])
@pytest.mark.parametrize("kind", SMALL)
def test_it_trains_on_two_virtual_devices(tmp_path, kind, backend):
    script = f"""
import keras
from pathlib import Path
from tests.embeddings.helpers import corpus, job
from tests.embeddings.test_contextual import DOCUMENTS, SMALL
folder, settings = Path({str(tmp_path)!r}), SMALL["{kind}"] | {{"batch": 32, "devices": 2}}
training = job(folder / "model", corpus(folder, DOCUMENTS), "{kind}", **settings)
facts = training.settings.train(training)
print(keras.backend.backend(), facts["devices"], facts["held_out_loss"] < facts["unigram_loss"])
"""
    environment = tiny.environment(KERAS_BACKEND=backend)
    done = tiny.command(sys.executable, "-c", script, cwd=tiny.ROOT, env=environment)
    assert done.stdout == f"{backend} 2 True\n"


@pytest.mark.parametrize("kind", SMALL)
def test_kept_and_streamed_features_give_the_same_run_and_export(project, kind):
    small = SHALLOW[kind] | SEEDED | {"tokens": 20_000}
    table = {"main": {"controls": False}}
    runs = [
        tiny.run(
            tiny.config(
                models={kind: small | {"max_features_gb": limit}},
                replicates=1,
                tables=table,
                claims={},
            )
        )
        .plan.default_cells[0]
        .runs[0]
        for limit in (1, 0)
    ]
    assert ["features" in run.inputs for run in runs] == [True, False]
    kept, streamed = (run.predictions() for run in runs)
    np.testing.assert_allclose(kept.scores, streamed.scores, atol=5e-3)
    export(runs[0], project / "model")
    rows = read_own(project / "reviews.csv").rows
    np.testing.assert_allclose(
        read_model(project / "model").scores(rows[i].text for i in kept.row), kept.scores, atol=5e-3
    )


def test_the_papers_sizes_have_the_originals_parameters():
    import keras

    from affectprep.embeddings.bert import training as bert
    from affectprep.embeddings.elmo import training as elmo

    with keras.StatelessScope(initialize_variables=False):
        assert bert.backbone_of(Bert(type="bert"), 30_000).count_params() == 334_607_360
    keras.src.backend.common.global_state.set_global_attribute("uninitialized_variables", [])
    assert elmo.Encoder(Elmo(type="elmo")).count_params() == pytest.approx(93.6e6, rel=0.005)


@pytest.mark.faults
def test_a_hugging_face_bert_fills_a_cell(project):
    if not tiny.EVERYTHING:
        pytest.skip("downloads 440 MB; set AFFECTPREP_TEST_ALL=1")
    model = {"base": {"type": "pretrained-bert", "name": "google-bert/bert-base-uncased"}}
    changes = {
        "datasets__reviews": {"path": "reviews.csv", "train_rows": 80, "test": 0.1},
        "classifiers__lstm__learning_rate": 0.003,
        "classifiers__lstm__epochs": 10,
    }
    results = tiny.run(
        tiny.config(
            models=model, replicates=1, tables={"main": {"controls": False}}, claims={}, **changes
        )
    )
    assert results.of(results.plan.cell("main/base/pretrained/reviews")).data["weighted_f1"] > 85
    assert "bert-base-uncased" in write_report(results).read_text()


def test_a_folder_that_is_no_bert_is_refused(project):
    (project / "model").mkdir()
    with pytest.raises(UserError, match="needs config.json"):
        tiny.run(tiny.config(models={"mine": {"type": "pretrained-bert", "path": "model"}}))
