"""No test here starts a real TPU resolver."""

from contextlib import nullcontext
from types import SimpleNamespace

import numpy as np
import pytest

from affectprep.errors import UserError


@pytest.fixture(autouse=True)
def restore_precision():
    import keras

    yield
    keras.config.set_dtype_policy("float32")


@pytest.fixture
def tpu(monkeypatch):
    import tensorflow as tf

    calls = []
    strategy = SimpleNamespace(scope=nullcontext, num_replicas_in_sync=8)
    monkeypatch.setattr(
        tf.distribute.cluster_resolver, "TPUClusterResolver", lambda name: calls.append(name)
    )
    monkeypatch.setattr(
        tf.config, "experimental_connect_to_cluster", lambda _: calls.append("connect")
    )
    monkeypatch.setattr(
        tf.tpu.experimental, "initialize_tpu_system", lambda _: calls.append("initialize")
    )
    monkeypatch.setattr(tf.distribute, "TPUStrategy", lambda _: strategy)
    return calls


def test_a_tpu_gets_its_strategy_and_mixed_precision(tpu, monkeypatch):
    import keras

    from affectprep.devices import use_device

    monkeypatch.setenv("TPU_NAME", "stand-in")
    assert use_device("tpu", threads=1, replicas=8).count == 8
    assert tpu == ["stand-in", "connect", "initialize"]
    assert keras.config.dtype_policy().name == "mixed_bfloat16"


def test_an_absent_device_is_an_error(tpu, monkeypatch):
    from affectprep.devices import use_device

    monkeypatch.delenv("TPU_NAME", raising=False)
    with pytest.raises(UserError, match="needs TPU_NAME"):
        use_device("tpu", threads=1)
    assert tpu == []
    with pytest.raises(UserError, match="asks for 64 GPU, but tensorflow sees"):
        use_device("gpu", threads=1, replicas=64)


@pytest.mark.parametrize("kind", ["elmo", "bert"])
def test_the_models_train_in_an_accelerators_precision(monkeypatch, tmp_path, kind):
    from affectprep import devices
    from tests.embeddings.helpers import corpus, trained
    from tests.embeddings.test_contextual import DOCUMENTS, SMALL

    monkeypatch.setitem(devices.PRECISION, "cpu", devices.PRECISION["gpu"])
    model, facts = trained(
        tmp_path / "model", corpus(tmp_path, DOCUMENTS), kind, **SMALL[kind] | {"tokens": 2000}
    )
    assert 0 < facts["held_out_loss"] < 10
    assert model.features([["a", "b"]]).dtype == "float32"


def test_batches_are_fed_in_order_and_without_the_autotuner():
    from affectprep.devices import feed

    dataset = feed({"rows": np.arange(12).reshape(6, 2)}, batch=3)["x"]
    assert [batch["rows"][:, 0].numpy().tolist() for batch in dataset] == [[0, 2, 4], [6, 8, 10]]
    assert dataset.options().autotune.enabled is False
