"""No test here starts a real TPU resolver."""

import json
import os
import sys
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from affectprep.classifiers.lstm import Lstm
from affectprep.cli import check
from affectprep.embeddings.bert import Bert
from affectprep.embeddings.neural.batching import padded_length
from affectprep.errors import UserError
from affectprep.study import trials
from affectprep.study.plan import Plan
from tests import tiny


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
    from tests.embeddings.test_contextual import DOCUMENTS, SHALLOW

    monkeypatch.setitem(devices.PRECISION, "cpu", devices.PRECISION["gpu"])
    model, facts = trained(
        tmp_path / "model", corpus(tmp_path, DOCUMENTS), kind, **SHALLOW[kind] | {"tokens": 2000}
    )
    assert 0 < facts["held_out_loss"] < 10
    assert model.features([["a", "b"]]).dtype == "float32"


def test_batches_are_fed_in_order_and_without_the_autotuner():
    from affectprep.devices import feed

    dataset = feed({"rows": np.arange(12).reshape(6, 2)}, batch=3)["x"]
    assert [batch["rows"][:, 0].numpy().tolist() for batch in dataset] == [[0, 2, 4], [6, 8, 10]]
    assert dataset.options().autotune.enabled is False


@pytest.mark.parametrize("backend", ["tensorflow", "jax"])
def test_a_clipped_step_is_the_same_on_two_devices_and_in_parts(backend):
    env = tiny.environment(KERAS_BACKEND=backend)
    done = tiny.command(sys.executable, "-m", "tests.embeddings.one_step", env=env, cwd=tiny.ROOT)
    found = json.loads(done.stdout)
    assert len(found) == 6
    assert found == pytest.approx(dict.fromkeys(found, 0), abs=1e-3)


def test_a_tpu_gets_jax_unless_the_study_says_otherwise(monkeypatch):
    monkeypatch.setenv("KERAS_BACKEND", "tensorflow")
    lstm = Lstm(trainer="keras", device="tpu")
    lstm.start_process()
    assert (os.environ["KERAS_BACKEND"], lstm.extras) == ("jax", {"jax"})
    assert Bert(type="bert", device="tpu").backend == "jax"
    assert Bert(type="bert", device="tpu", backend="tensorflow").backend == "tensorflow"


def test_an_accelerator_gets_few_lengths_to_compile():
    lengths = range(1, 513)
    assert {padded_length(length, "gpu") for length in lengths} == {64, 128, 256, 512}
    assert all(padded_length(length, "gpu") >= length for length in lengths)
    assert all(0 <= padded_length(length, "cpu") - length < 8 for length in lengths)


def test_a_model_that_streams_its_features_hides_no_gpu(project, monkeypatch):
    asked = []

    def load(self, folder, threads=1):
        asked.append(self.device)
        raise UserError("far enough")

    monkeypatch.setattr(Bert, "load", load)
    changes = {"classifiers": {"lstm": {"trainer": "keras", "device": "gpu"}}, "claims": {}}
    run = (
        Plan.of(tiny.config(models={"bert": {"max_features_gb": 0}}, **changes))
        .default_cells[0]
        .runs[0]
    )
    tiny.build_all([run.tokens, run.splits])
    with pytest.raises(UserError, match="far enough"):
        run.build(Path(), 1)
    assert asked == ["gpu"]


def test_an_accelerator_job_asks_for_more_time_than_it_should_take():
    cost = Bert(type="bert", device="gpu", devices=8, threads=8).cost(10**9)
    assert cost.device_seconds > 100 * 3600
    assert cost.minutes(threads=8, attempt=1) > 2 * cost.device_seconds / 60


def test_check_compares_the_losses_and_plan_goes_by_its_rates(tmp_path, monkeypatch, capsys):
    """With stand-ins for the trainings. `make faults` runs real ones."""
    monkeypatch.setenv("AFFECTPREP_CACHE", str(tmp_path))
    bert, losses = Bert(type="bert", device="gpu", devices=8), [5.0, 4.0]

    def apart(name, work, *arguments):
        return trials.Trial(losses, 20_000, 9000) if work is trials.trial else [[5.0, 4.0]] * 3

    monkeypatch.setattr(check, "_apart", apart)
    assumed = bert.cost(1).device_seconds
    for losses[1] in (4.5, float("nan")):
        with pytest.raises(UserError, match="did not train as on the CPU"):
            check.check("gpu", "", 1, None)
    assert bert.cost(1).device_seconds == assumed
    losses[1] = 4.05
    check.check("gpu", "", 1, None)
    assert "BERT: 20,000 tokens a second, at most 9,000 MB" in capsys.readouterr().out
    assert bert.cost(1).device_seconds == pytest.approx(bert.tokens / 20_000 / 8)


@pytest.mark.faults
def test_check_on_two_virtual_devices(tmp_path):
    env = tiny.environment(AFFECTPREP_CACHE=str(tmp_path))
    assert "They agree" in tiny.command("affectprep", "check", "--devices", "2", env=env).stdout
    assert (
        "sees 0"
        in tiny.command(
            "affectprep",
            "check",
            "--device",
            "gpu",
            env=env | {"CUDA_VISIBLE_DEVICES": ""},
            ok=False,
        ).stderr
    )
