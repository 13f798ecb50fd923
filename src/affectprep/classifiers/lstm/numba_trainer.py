"""The LSTM on a CPU, without TensorFlow."""

from typing import NamedTuple

import numpy as np

from affectprep.classifiers.base import Weights
from affectprep.classifiers.lstm import kernels, products
from affectprep.classifiers.lstm.loss import loss
from affectprep.classifiers.lstm.settings import LstmSettings
from affectprep.embeddings.token_vectors import Batch
from affectprep.simd import aligned_zeros, padded


class _Pass(NamedTuple):
    order: np.ndarray  # of the texts, longest first
    ids: np.ndarray
    starts: np.ndarray
    final: np.ndarray  # what the head reads
    top_step: np.ndarray


class NumbaTrainer:
    pads = False

    def __init__(self, settings: LstmSettings, weights: Weights, seed: int) -> None:
        self.settings = settings
        self.rng = np.random.default_rng([seed, 4])
        self.units = len(weights["recurrent"])
        self.width = padded(self.units)
        self.set_weights(weights)
        self.mean, self.square = (
            {name: np.zeros_like(array) for name, array in weights.items()} for _ in range(2)
        )
        self.steps = 0
        self.buffers: dict[str, np.ndarray] = {}

    def get_weights(self) -> Weights:
        return {name: array.copy() for name, array in self.weights.items()}

    def set_weights(self, weights: Weights) -> None:
        self.weights = {name: np.array(w, np.float32, order="C") for name, w in weights.items()}

    def logits(self, batch: Batch) -> np.ndarray:
        order, _, _, final, _ = self._forward(batch, remembered=0)
        return self._head(final)[np.argsort(order)]

    def gradients(self, batch: Batch, labels: np.ndarray) -> tuple[float, Weights]:
        """The mean loss and its gradients."""
        dropout, tokens = self.settings.dropout, len(batch.ids)
        order, ids, starts, final, top_step = self._forward(batch, remembered=tokens)
        kept = (self.rng.random(final.shape, np.float32) >= dropout) / np.float32(1 - dropout)
        final *= kept
        value, d_logits = loss(self._head(final), labels[order])

        d_final = d_logits @ self.weights["head"].T * kept
        d_read = np.zeros((3, *top_step.shape), np.float32)
        d_last, d_total, d_top = d_read[:, :, : self.units]
        if self.settings.pooling == "last":
            d_last[:] = d_final
        else:
            d_total[:] = d_final[:, : self.units] / batch.lengths[order, None]
            d_top[:] = d_final[:, self.units :]
        d_projected = self._buffer("projected", len(batch.table), 4)
        d_projected[:] = 0
        remembered = self._token_buffers(tokens)
        d_recurrent = kernels.backward(
            *d_read, top_step, ids, starts, self._recurrent(), *remembered, d_projected
        )
        d_kernel = products.room_for(batch.table.shape[1], 4 * self.width)
        products.add_outer_products(batch.table, d_projected, d_kernel)
        return value, {
            "kernel": self._narrowed(d_kernel[: batch.table.shape[1]]),
            "recurrent": self._narrowed(d_recurrent[: self.units]),
            "bias": self._narrowed(d_projected.sum(axis=0, keepdims=True))[0],
            "head": final.T @ d_logits,
            "head_bias": d_logits.sum(axis=0),
        }

    def step(self, batch: Batch, labels: np.ndarray) -> float:
        value, gradient = self.gradients(batch, labels)
        self.steps += 1
        rate = self.settings.learning_rate * (1 - 0.999**self.steps) ** 0.5 / (1 - 0.9**self.steps)
        for name in self.weights:
            state = (self.weights, gradient, self.mean, self.square)
            kernels.adam(*(arrays[name].ravel() for arrays in state), rate)
        return value

    def _forward(self, batch: Batch, remembered: int) -> _Pass:
        order = np.argsort(-batch.lengths, kind="stable")
        ids, starts = kernels.pack(batch.ids, batch.lengths, order)
        # A word meets the input weights once, however often the batch has it.
        projected = self._buffer("projected", len(batch.table) + products.ROWS, 4)
        strips = products.panels(self._widened(self.weights["kernel"]))
        products.multiply(batch.table, strips, projected)
        bias = self._widened(self.weights["bias"][None])
        *read, top_step = kernels.forward(
            projected, ids, starts, self._recurrent(), bias, *self._token_buffers(remembered)
        )
        final, total, top = (states[:, : self.units] for states in read)
        if self.settings.pooling == "mean-max":
            final = np.hstack([total / batch.lengths[order, None], top], dtype=np.float32)
        return _Pass(order, ids, starts, final, top_step)

    def _recurrent(self) -> np.ndarray:
        return self._widened(self.weights["recurrent"], rows=self.width)

    def _widened(self, weights: np.ndarray, rows: int = 0) -> np.ndarray:
        """Each gate filled up to whole vectors, with units whose weights and states are zero."""
        if self.width == self.units:
            return weights
        wide = np.zeros((rows or len(weights), 4, self.width), np.float32)
        wide[: len(weights), :, : self.units] = weights.reshape(len(weights), 4, self.units)
        return wide.reshape(len(wide), -1)

    def _narrowed(self, wide: np.ndarray) -> np.ndarray:
        return wide.reshape(len(wide), 4, self.width)[:, :, : self.units].reshape(len(wide), -1)

    def _head(self, final: np.ndarray) -> np.ndarray:
        return final @ self.weights["head"] + self.weights["head_bias"]

    def _token_buffers(self, tokens: int) -> tuple[np.ndarray, ...]:
        return (
            self._buffer("gates", tokens, 4),
            self._buffer("cells", tokens, 1),
            self._buffer("states", tokens, 1),
        )

    def _buffer(self, name: str, rows: int, gates: int) -> np.ndarray:
        """Kept between batches, because the system's fresh pages cost more than filling them."""
        if name not in self.buffers or len(self.buffers[name]) < rows:
            self.buffers[name] = aligned_zeros((rows + rows // 4, gates * self.width))
        return self.buffers[name][:rows]
