"""Make one step of training the same on any number of devices, and in any number of parts."""

from typing import Any

import keras
import numpy as np
from keras import ops

from affectprep.devices import feed

ON_TENSORFLOW = keras.backend.backend() == "tensorflow"


def optimizer_of(kind: Any, *arguments: Any, parts: int = 1, **options: Any) -> Any:
    """One of Keras's. Under JAX, it adds up the gradients of a step's parts by itself."""
    if not ON_TENSORFLOW:
        return kind(*arguments, gradient_accumulation_steps=parts if parts > 1 else None, **options)
    return type(kind.__name__, (_ClipsTheSum, kind), {})(*arguments, **options)


def fuse(optimizer: Any, weights: list[Any]) -> None:
    """Have XLA make one pass of an update, where TensorFlow makes a pass for each operation.

    Over many weights and few texts, that saves a third of a step. JAX does so by itself.
    """
    if not ON_TENSORFLOW:
        return
    import tensorflow as tf

    optimizer.build(weights)
    apply = optimizer.apply
    fused = tf.function(
        lambda gradients: apply(gradients, weights), jit_compile=True, autograph=False
    )
    optimizer.apply = lambda gradients, _: fused(list(map(tf.convert_to_tensor, gradients)))


def train_on(model: Any, arrays: dict[str, np.ndarray], batch: int) -> float:
    """A step for each batch, in order. Returns their mean loss."""
    at_once = batch // (model.optimizer.gradient_accumulation_steps or 1)
    return float(model.fit(**feed(arrays, at_once), shuffle=False, verbose=0).history["loss"][0])


class RiseAndFall(keras.optimizers.schedules.LearningRateSchedule):
    def __init__(self, peak: float, warmup: int, steps: int) -> None:
        self.peak, self.warmup, self.steps = peak, warmup, steps

    def __call__(self, step: Any) -> Any:
        step = ops.cast(step, "float32")
        return self.peak * ops.minimum((step + 1) / self.warmup, 1 - step / self.steps)


class _ClipsTheSum:
    """Under TensorFlow, Keras would clip each device's share of the gradient, and then add them.

    A sparse gradient is made dense, as it lists a row once for each use, and so has another norm.
    """

    def _clip_gradients(self, gradients: list[Any]) -> list[Any]:
        import tensorflow as tf

        dense = [tf.convert_to_tensor(gradient) for gradient in gradients]
        summed = tf.distribute.get_replica_context().all_reduce("sum", dense)
        return super()._clip_gradients(summed)  # type: ignore[misc]

    def _all_reduce_sum_gradients(self, pairs: list[Any]) -> list[Any]:
        return pairs


class InParts(keras.Model):
    """Goes through a batch in `parts`, to hold fewer activations at once.

    Its loss must be a mean over the rows. Keras's own way fails on several TensorFlow devices.
    """

    parts = 1

    def train_step(self, *arguments: Any) -> Any:
        if self.parts == 1 or not ON_TENSORFLOW:
            return super().train_step(*arguments)
        import tensorflow as tf

        (batch,), weights = arguments, self.trainable_weights
        split = {k: tf.reshape(v, (self.parts, -1, *v.shape[1:])) for k, v in batch.items()}
        devices = tf.distribute.get_strategy().num_replicas_in_sync

        def add_part(number: Any, total: Any, sums: list[Any]) -> tuple[Any, Any, list[Any]]:
            with tf.GradientTape() as tape:
                self({name: values[number] for name, values in split.items()}, training=True)
                loss = tf.add_n(self.losses) / self.parts
                share = loss / devices
            gradients = map(tf.convert_to_tensor, tape.gradient(share, weights))
            return number + 1, total + loss, [a + b for a, b in zip(sums, gradients, strict=True)]

        start = 0, 0.0, [tf.zeros(weight.shape) for weight in weights]
        _, loss, sums = tf.while_loop(
            lambda n, *_: n < self.parts, add_part, start, parallel_iterations=1
        )
        self._loss_tracker.update_state(loss)
        self.optimizer.apply(sums, weights)
        return self.get_metrics_result()
