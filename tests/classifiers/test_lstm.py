import sys

import numpy as np
import pytest

from affectprep.classifiers.base import Fold
from affectprep.classifiers.lstm import Authors, Lstm, padding, small_products
from affectprep.classifiers.lstm import training as lstm
from affectprep.embeddings.token_vectors import (
    Lookup,
    by_type,
    random_like,
    with_placeholder,
)
from affectprep.errors import UserError
from affectprep.text.tokenizer import tokenize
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


def trainers(classes, *names):
    weights = lstm.initial_weights((10,), 12, classes, seed=0)
    return [lstm.make_trainer(Lstm(trainer=name, dropout=0), weights, 0) for name in names]


@pytest.mark.parametrize("classes", [2, 5])
def test_the_trainers_agree_on_outputs_gradients_and_updates(classes):
    import tensorflow as tf

    ours, theirs = trainers(classes, "numba", "keras")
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
    settings = Lstm(units=32, learning_rate=0.1, epochs=100, batch=32, min_delta=0.01)
    result, logits, labels = fitted(settings)
    assert np.mean((logits[:, 0] > 0) == labels) > 0.85
    assert len(result.facts["validation_losses"]) == result.facts["best_epoch"] + settings.patience
    assert (
        lstm.loss(logits, labels)[0]
        == result.facts["validation_losses"][result.facts["best_epoch"] - 1]
    )
    assert (fitted(settings)[1] == logits).all()
    assert (fitted(settings, seed=1)[1] != logits).any()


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


@pytest.mark.parametrize("shape", [(1, 1, 1), (5, 7, 20), (6, 128, 512), (37, 400, 100)])
def test_small_products_equal_numpys(shape):
    rows, depth, width = shape
    rng = np.random.default_rng(0)
    left, right = rng.random((rows, depth), np.float32), rng.random((depth, width), np.float32)
    strips = small_products.panels(right)
    out = small_products.room_for(rows, strips)
    small_products.multiply(left, strips, out)
    np.testing.assert_allclose(out[:rows, :width], left @ right, rtol=1e-5)
