import sys
from dataclasses import replace

import numpy as np
import pytest

from affectprep.classifiers.base import Fold
from affectprep.classifiers.lstm import Authors, Lstm, PaperLstm, padding, products
from affectprep.classifiers.lstm import training as lstm
from affectprep.classifiers.lstm.normalising import Normalised, measure
from affectprep.embeddings.token_vectors import (
    Batch,
    Lookup,
    by_type,
    random_like,
    with_placeholder,
)
from affectprep.errors import UserError
from affectprep.text.tokenizer import at_spaces, tokenize
from affectprep.text.tokens import offsets_of
from tests import tiny

RAGGED = [7, 1, 19, 0, 3, 19, 2, 40]


def texts(lengths, shape=(10,), words=30):
    rng = np.random.default_rng(0)
    table = rng.standard_normal((words, *shape), np.float32)
    table[0] = 0  # an unknown word
    return Lookup.of(
        with_placeholder(table),
        rng.integers(words, size=sum(lengths)),
        offsets_of(np.array(lengths)),
    )


def words_of(inputs):
    each = (
        inputs.ids[start : start + n]
        for start, n in zip(inputs.starts, inputs.lengths, strict=True)
    )
    return at_spaces([" ".join(f"w{number}" for number in text) for text in each])


def trainers(classes, *names, pooling="mean-max", units=12):
    each = [
        Lstm(trainer=name, units=units, dropout=0, pooling=pooling, learning_rate=0.001)
        for name in names
    ]
    weights = lstm.initial_weights(each[0], (10,), classes, seed=0)
    return [lstm.make_trainer(settings, weights, 0) for settings in each]


@pytest.mark.parametrize("pooling", ["last", "mean-max"])
@pytest.mark.parametrize(("classes", "units"), [(2, 32), (5, 21)])
def test_the_trainers_agree_on_outputs_gradients_and_updates(classes, units, pooling):
    import tensorflow as tf

    ours, theirs = trainers(classes, "numba", "keras", pooling=pooling, units=units)
    for lengths in (RAGGED, [1, 1, 1], [1]):
        batch, labels = (
            texts(lengths).batch(np.arange(len(lengths))),
            np.arange(len(lengths)) % classes,
        )
        np.testing.assert_allclose(ours.logits(batch), theirs.logits(batch), atol=2e-6)
        with tf.GradientTape() as tape:
            expected = theirs.model.loss(labels[:, None], theirs.model(theirs.padded(batch)))
        value, gradients = ours.gradients(batch, labels)
        assert value == pytest.approx(float(expected), abs=1e-6)
        for name, gradient in zip(
            theirs.names, tape.gradient(expected, theirs.model.trainable_variables), strict=True
        ):
            np.testing.assert_allclose(gradients[name], gradient, atol=1e-6, err_msg=name)

    batch, labels = texts(RAGGED).batch(np.arange(8)), np.arange(8) % classes
    for _ in range(5):
        assert ours.step(batch, labels) == pytest.approx(theirs.step(batch, labels), abs=1e-5)
    for name, weight in theirs.get_weights().items():
        np.testing.assert_allclose(ours.get_weights()[name], weight, atol=5e-5, err_msg=name)


@pytest.mark.parametrize("name", ["numba", "keras"])
def test_padding_and_batch_order_change_no_prediction(name):
    (trainer,), inputs, order = trainers(3, name), texts(RAGGED), np.array([5, 3, 0, 7, 1, 2, 6, 4])
    alone = np.concatenate([trainer.logits(inputs.batch(np.array([row]))) for row in order])
    np.testing.assert_allclose(trainer.logits(inputs.batch(order)), alone, atol=2e-6)
    np.testing.assert_allclose(lstm.logits(trainer, inputs, order, batch=3), alone, atol=2e-6)


def test_every_float16_reaches_a_batch_as_it_is():
    table = np.arange(2**16, dtype=np.uint16).view(np.float16).reshape(-1, 2, 8)
    batch = Lookup.of(table, np.arange(len(table)), np.array([0, len(table)])).batch(np.arange(1))
    assert batch.table.dtype == np.float32
    np.testing.assert_array_equal(batch.table[batch.ids], table)


def test_an_unknown_word_takes_a_step():
    (trainer,) = trainers(2, "numba")
    inputs = Lookup.of(texts([1]).table, np.array([1, 1, 0]), np.array([0, 1, 3]))
    first, second = trainer.logits(inputs.batch(np.arange(2)))
    assert abs(first - second) > 1e-3


def fitted(settings, seed=0, inputs=None):
    inputs = inputs or texts([4] * 400)
    labels = (inputs.ids[3:-1:4] % 2).astype(np.int16)
    result = lstm.fit(settings, inputs, Fold(np.arange(300), np.arange(300, 400), labels, 2), seed)
    trainer = lstm.make_trainer(settings, result.weights, 0)
    return result, lstm.logits(trainer, inputs, np.arange(300, 400)), labels[300:]


def test_it_learns_repeats_by_seed_and_restores_the_best_epoch():
    settings = Lstm(pooling="last", learning_rate=0.1, epochs=100, batch=32, min_delta=0.01)
    result, logits, labels = fitted(settings)
    assert np.mean((logits[:, 0] > 0) == labels) > 0.85
    assert len(result.facts["validation_losses"]) == result.facts["best_epoch"] + settings.patience
    assert (
        lstm.loss(logits, labels)[0]
        == result.facts["validation_losses"][result.facts["best_epoch"] - 1]
    )
    assert (fitted(settings)[1] == logits).all()
    assert (fitted(settings, seed=1)[1] != logits).any()


def test_the_trainers_agree_on_a_whole_fit_with_input_dropout_and_averaging():
    settings = {"units": 6, "dropout": 0, "epochs": 2, "epoch_steps": 3, "batch": 300}
    ours, theirs = (fitted(Lstm(trainer=name, **settings))[1] for name in ("numba", "keras"))
    plain = fitted(Lstm(**settings, input_dropout=0))[1]
    assert np.abs(ours - theirs).max() < np.abs(ours - plain).max() / 10


def test_the_average_forgets_the_start_and_leaves_training_alone():
    (trainer,), average = trainers(2, "numba"), lstm.MovingAverage(0.5)
    for value in (4, 10):
        trainer.set_weights({name: 0 * w + value for name, w in trainer.get_weights().items()})
        average.follow(trainer)
    with average.in_place_of(trainer):
        assert trainer.get_weights()["head"] == pytest.approx(8)
    assert (trainer.get_weights()["head"] == 10).all()


def test_input_dropout_drops_its_share_and_keeps_the_mean():
    batch = Batch(np.ones((500, 100), np.float32), np.arange(500), np.array([500]))
    table = lstm._with_dropout(batch, 0.25, np.random.default_rng(0)).table
    assert (np.mean(table == 0), table.mean()) == pytest.approx((0.25, 1), abs=0.01)


def test_few_rows_still_get_enough_steps(monkeypatch):
    steps = []
    monkeypatch.setattr(lstm.MovingAverage, "follow", lambda *_: steps.append(1))
    fitted(Lstm(epochs=1, batch=100, epoch_steps=20))
    assert len(steps) == 21


@pytest.mark.parametrize("shape", [(10,), (3, 10)])
def test_normalised_vectors_are_the_same_whatever_their_lengths(shape):
    inputs, rows = texts([20] * 50, shape), np.arange(50)
    lengths = np.random.default_rng(1).uniform(0.1, 9, (31, *shape[:-1], 1)).astype(np.float32)
    given = inputs.table.copy()
    each_word = replace(inputs, ids=np.arange(30), starts=np.arange(30), lengths=np.ones(30, int))
    plain, stretched = (
        Normalised(
            replace(each_word, table=vectors.table), measure(vectors, words_of(inputs), rows, 0)
        )
        .batch(np.arange(30))
        .table
        for vectors in (inputs, replace(inputs, table=inputs.table * lengths))
    )
    unit = given[1:-1] / np.linalg.norm(given[1:-1], axis=-1, keepdims=True)
    standard = (unit - unit.mean(axis=0)) / unit.std(axis=0)
    expected = 0.3 * standard / np.sqrt(np.mean(standard**2, axis=-1, keepdims=True))
    np.testing.assert_allclose(plain[1:], expected, atol=1e-5)
    np.testing.assert_allclose(stretched, plain, atol=1e-5)
    assert not plain[0].any()
    assert (inputs.table == given).all()


def test_a_vector_for_each_token_is_normalised_as_one_for_each_word_is():
    by_word, rows = texts([20] * 50), np.arange(50)
    by_word.ids[:-1:2] = 1  # one word is half of the text
    by_token = Lookup.of(by_word.table[by_word.ids], np.arange(1000), np.arange(0, 1001, 20))
    static, contextual = (measure(v, words_of(by_word), rows, 0) for v in (by_word, by_token))
    for name in ("centre", "spread"):
        np.testing.assert_allclose(contextual[name], static[name], atol=1e-6)


def test_normalising_learns_from_training_rows_alone():
    inputs = Lookup.of(texts([1]).table, np.arange(30), np.arange(31))
    before = measure(inputs, words_of(inputs), np.arange(20), 0)
    inputs.table[20:30] += 5
    assert (measure(inputs, words_of(inputs), np.arange(20), 0)["centre"] == before["centre"]).all()


def test_settings_stored_before_the_strong_protocol_mean_the_papers():
    old = {"units": None, "epochs": 10, "learning_rate": 0.001}
    assert dict(Lstm.as_stored(old)) == dict(PaperLstm()) | {"type": "lstm"}


def test_a_loss_that_turns_nan_fails():
    inputs = texts([4] * 400)
    inputs.table[3] = np.nan
    with pytest.raises(UserError, match="turned NaN in epoch 1"):
        fitted(Lstm(units=4), inputs=inputs)


def test_keras_learns_a_mix_of_layers():
    inputs = texts([4] * 400, shape=(3, 10))
    inputs.table[:, 1:] = 0  # only the first layer says anything
    result, *_ = fitted(Lstm(trainer="keras", units=8, learning_rate=0.03, epochs=3), inputs=inputs)
    assert result.weights["mix"].argmax() == 0


def test_the_authors_keep_the_last_training_words_and_pad_without_a_mask():
    tokens = tokenize(["a b " * 60 + "c", "a new c"])
    inputs = by_type(tokens, np.arange(1, 5, dtype=np.float32)[:, None])
    table, ids, lengths = padding.padded(
        tokens, inputs, padding.common_words(tokens, np.array([0])), 2
    ).batch(np.arange(2))
    assert lengths.tolist() == [100, 100]
    assert table[ids, 0].tolist() == [2, *[1, 2] * 49, 3, 1, 3, *[0] * 98]
    assert np.isfinite(fitted(Authors(units=4, epochs=1))[1]).all()


def test_random_vectors_have_the_trained_ones_size_and_scale():
    inputs = texts([20] * 50)
    vectors = random_like(
        Lookup(inputs.table * 5, inputs.ids, inputs.starts, inputs.lengths),
        tokenize([" ".join(map(str, range(1000)))]),
        np.arange(50),
        seed=0,
    ).table[:-1]
    assert vectors.shape == (1000, 10)
    assert vectors.std() == pytest.approx(5, rel=0.1)


def test_a_numba_run_does_not_import_tensorflow(finished):
    script = """
import sys
from pathlib import Path
from affectprep.store.building import build
from affectprep.study.plan import Plan
build(Plan.of(Path("config.yaml")).cell("main/cbow/basic/reviews").runs[0])
print(sorted({"numba", "tensorflow", "keras", "gensim", "sklearn"} & sys.modules.keys()))
"""
    assert tiny.command(sys.executable, "-c", script).stdout == "['numba']\n"


@pytest.mark.parametrize("shape", [(1, 1, 1), (5, 7, 20), (6, 128, 512), (137, 400, 100)])
def test_products_equal_numpys(shape):
    rows, depth, width = shape
    rng = np.random.default_rng(0)
    left, right = rng.random((rows, depth), np.float32), rng.random((depth, width), np.float32)
    product, outer = products.room_for(rows, width), products.room_for(depth, width) + 1
    products.multiply(left, products.panels(right), product)
    products.add_outer_products(left, product, outer)
    np.testing.assert_allclose(product[:rows, :width], left @ right, rtol=1e-5)
    np.testing.assert_allclose(outer[:depth, :width], 1 + left.T @ left @ right, rtol=1e-5)


def test_a_batch_has_each_of_its_words_once():
    inputs = texts(RAGGED)
    batch = inputs.batch(np.array([7, 0]))
    words = np.concatenate([inputs.ids[-41:-1], inputs.ids[:7]])
    assert (batch.table[batch.ids] == inputs.table[words]).all()
    assert len(batch.table) == len(set(words))
