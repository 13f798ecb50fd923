"""The same LSTM in Keras: for accelerators, learned layer mixes and the authors' classifier."""

from typing import Any

import keras
import numpy as np

from affectprep.classifiers.base import Weights
from affectprep.classifiers.lstm.settings import LstmSettings
from affectprep.devices import use_device
from affectprep.embeddings.token_vectors import Batch

BUCKET = 8  # lengths are rounded up to this, so that few shapes are compiled


class LayerMix(keras.layers.Layer):
    """ELMo's softmax-weighted sum of layers, and its scale."""

    def build(self, shape: tuple[int, ...]) -> None:
        self.mix = self.add_weight((shape[-2],), "zeros")
        self.scale = self.add_weight((1,), "ones")

    def call(self, layers: Any) -> Any:
        return self.scale * keras.ops.einsum("btld,l->btd", layers, keras.ops.softmax(self.mix))


class KerasTrainer:
    pads = True

    def __init__(self, settings: LstmSettings, weights: Weights, seed: int) -> None:
        self.bucket = 1 if settings.type == "authors" else BUCKET  # its texts are of one length
        self.names = [
            n
            for n in ("mix", "scale", "kernel", "recurrent", "bias", "head", "head_bias")
            if n in weights
        ]
        # The model is small: one device, and float32, so that it agrees with the other trainer.
        with use_device(settings.device, settings.threads, replicas=1, mixed=False).scope():
            keras.utils.set_random_seed(seed)
            self.model = _model(settings, weights)
        self.model.set_weights([weights[name] for name in self.names])

    def get_weights(self) -> Weights:
        return dict(zip(self.names, self.model.get_weights(), strict=True))

    def logits(self, batch: Batch) -> np.ndarray:
        # Under a TensorFlow strategy, every device gives the whole batch.
        return np.asarray(self.model.predict_on_batch(self.padded(batch)))[: len(batch.lengths)]

    def step(self, batch: Batch, labels: np.ndarray) -> float:
        self.model.reset_metrics()
        return float(self.model.train_on_batch(self.padded(batch), labels.astype(np.int32)))

    def padded(self, batch: Batch) -> list[np.ndarray]:
        """On the right, as cuDNN needs. Only padding is masked: an unknown word takes a step."""
        steps = -(-int(batch.lengths.max()) // self.bucket) * self.bucket
        mask = np.arange(steps) < batch.lengths[:, None]
        vectors = np.zeros((*mask.shape, *batch.table.shape[1:]), np.float32)
        vectors[mask] = batch.table[batch.ids]
        return [vectors, mask]


def _model(settings: LstmSettings, weights: Weights) -> Any:
    width, (units, outputs) = len(weights["kernel"]), weights["head"].shape
    layers = (len(weights["mix"]),) if "mix" in weights else ()
    vectors, mask = keras.Input((None, *layers, width)), keras.Input((None,), dtype="bool")
    x = LayerMix()(vectors) if layers else vectors
    if settings.type == "authors":
        x = keras.layers.LSTM(units, dropout=settings.dropout, recurrent_dropout=settings.dropout)(
            x, mask=mask
        )
    else:
        x = keras.layers.Dropout(settings.dropout)(keras.layers.LSTM(units)(x, mask=mask))
    model = keras.Model([vectors, mask], keras.layers.Dense(outputs)(x))
    loss = (
        keras.losses.BinaryCrossentropy
        if outputs == 1
        else keras.losses.SparseCategoricalCrossentropy
    )
    model.compile(keras.optimizers.Adam(settings.learning_rate), loss(from_logits=True))
    return model
