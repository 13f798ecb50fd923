"""The same LSTM in Keras: for accelerators, learned layer mixes and the authors' classifier."""

from typing import Any

import keras
import numpy as np

from affectprep.classifiers.base import Weights
from affectprep.classifiers.lstm.settings import LstmSettings
from affectprep.devices import use_device
from affectprep.embeddings.neural.batching import padded_length
from affectprep.embeddings.token_vectors import Batch


class LayerMix(keras.layers.Layer):
    """ELMo's softmax-weighted sum of layers, and its scale."""

    def build(self, shape: tuple[int, ...]) -> None:
        self.mix = self.add_weight((shape[-2],), "zeros")
        self.scale = self.add_weight((1,), "ones")

    def call(self, layers: Any) -> Any:
        return self.scale * keras.ops.einsum("btld,l->btd", layers, keras.ops.softmax(self.mix))


class MeanAndMax(keras.layers.Layer):
    """Of each text's own states, without the padding."""

    def call(self, states: Any, is_token: Any) -> Any:
        ops, is_token = keras.ops, is_token[:, :, None]
        total = ops.sum(ops.where(is_token, states, 0.0), axis=1)
        top = ops.max(ops.where(is_token, states, -2.0), axis=1)
        return ops.concatenate([total / ops.sum(ops.cast(is_token, "float32"), axis=1), top], 1)

    def compute_mask(self, inputs: Any, previous_mask: Any) -> None:
        return None


class KerasTrainer:
    pads = True

    def __init__(self, settings: LstmSettings, weights: Weights, seed: int) -> None:
        self.settings = settings
        self.names = [
            n
            for n in ("mix", "scale", "kernel", "recurrent", "bias", "head", "head_bias")
            if n in weights
        ]
        # The model is small: one device, and float32, so that it agrees with the other trainer.
        with use_device(settings.device, settings.threads, replicas=1, mixed=False).scope():
            keras.utils.set_random_seed(seed)
            self.model = _model(settings, weights)
        self.set_weights(weights)

    def set_weights(self, weights: Weights) -> None:
        self.model.set_weights([weights[name] for name in self.names])

    def get_weights(self) -> Weights:
        return dict(zip(self.names, self.model.get_weights(), strict=True))

    def logits(self, batch: Batch) -> np.ndarray:
        # Under a TensorFlow strategy, every device gives the whole batch.
        return np.asarray(self.model.predict_on_batch(self.padded(batch)))[: len(batch.lengths)]

    def step(self, batch: Batch, labels: np.ndarray) -> float:
        return float(self.model.train_on_batch(self.padded(batch), labels.astype(np.int32)))

    def padded(self, batch: Batch) -> list[np.ndarray]:
        """On the right, as cuDNN needs. Only padding is masked: an unknown word takes a step."""
        steps = int(batch.lengths.max())
        if self.settings.type != "authors":  # its texts are of one length already
            steps = padded_length(steps, self.settings.device)
        mask = np.arange(steps) < batch.lengths[:, None]
        vectors = np.zeros((*mask.shape, *batch.table.shape[1:]), np.float32)
        vectors[mask] = batch.table[batch.ids]
        return [vectors, mask]


def _model(settings: LstmSettings, weights: Weights) -> Any:
    width, units, outputs = (len(weights[name]) for name in ("kernel", "recurrent", "head_bias"))
    layers = (len(weights["mix"]),) if "mix" in weights else ()
    vectors, mask = keras.Input((None, *layers, width)), keras.Input((None,), dtype="bool")
    x = LayerMix()(vectors) if layers else vectors
    # The authors' code has its dropout inside the LSTM.
    inside = settings.dropout if settings.type == "authors" else 0.0
    pools = settings.pooling == "mean-max"
    lstm = keras.layers.LSTM(
        units, dropout=inside, recurrent_dropout=inside, return_sequences=pools
    )
    x = MeanAndMax()(lstm(x, mask=mask), mask) if pools else lstm(x, mask=mask)
    x = x if settings.type == "authors" else keras.layers.Dropout(settings.dropout)(x)
    model = keras.Model([vectors, mask], keras.layers.Dense(outputs)(x))
    loss = (
        keras.losses.BinaryCrossentropy
        if outputs == 1
        else keras.losses.SparseCategoricalCrossentropy
    )
    model.compile(keras.optimizers.Adam(settings.learning_rate), loss(from_logits=True))
    return model
