"""The LSTM on a CPU, without TensorFlow."""

from typing import NamedTuple

import numpy as np

from affectprep.classifiers.base import Weights
from affectprep.classifiers.lstm import kernels
from affectprep.classifiers.lstm.loss import loss
from affectprep.classifiers.lstm.settings import LstmSettings
from affectprep.embeddings.token_vectors import Batch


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
        self.set_weights(weights)
        self.gradient, self.mean, self.square = (
            {name: np.zeros_like(array) for name, array in weights.items()} for _ in range(3)
        )
        self.steps = 0
        self.buffers: dict[str, np.ndarray] = {}

    def get_weights(self) -> Weights:
        return {name: array.copy() for name, array in self.weights.items()}

    def set_weights(self, weights: Weights) -> None:
        self.weights = {name: np.array(w, np.float32, order="C") for name, w in weights.items()}

    def logits(self, batch: Batch) -> np.ndarray:
        order, _, _, final, _ = self._forward(batch)
        return self._head(final)[np.argsort(order)]

    def gradients(self, batch: Batch, labels: np.ndarray) -> tuple[float, Weights]:
        """The mean loss and its gradients, which the next call overwrites."""
        weights, gradient, dropout = self.weights, self.gradient, self.settings.dropout
        order, ids, starts, final, top_step = self._forward(batch)
        kept = (self.rng.random(final.shape, np.float32) >= dropout) / np.float32(1 - dropout)
        final *= kept
        value, d_logits = loss(self._head(final), labels[order])
        np.dot(final.T, d_logits, gradient["head"])
        d_logits.sum(axis=0, out=gradient["head_bias"])

        gates, cells, previous = self._token_buffers(len(ids))
        d_projected = self._buffer("projected", len(batch.table), 4)
        d_final = d_logits @ weights["head"].T * kept
        d_last, d_total, d_top = np.zeros((3, *top_step.shape), np.float32)
        if self.settings.pooling == "last":
            d_last[:] = d_final
        else:
            d_total[:] = d_final[:, : self.units] / batch.lengths[order, None]
            d_top[:] = d_final[:, self.units :]
        d_read = d_last, d_total, d_top, top_step
        kernels.backward(*d_read, ids, starts, weights["recurrent"], gates, cells, d_projected)
        np.dot(previous[starts[1] :].T, gates[starts[1] :], gradient["recurrent"])
        np.dot(batch.table.T, d_projected, gradient["kernel"])
        d_projected.sum(axis=0, out=gradient["bias"])
        return value, gradient

    def step(self, batch: Batch, labels: np.ndarray) -> float:
        value, gradient = self.gradients(batch, labels)
        self.steps += 1
        rate = self.settings.learning_rate * (1 - 0.999**self.steps) ** 0.5 / (1 - 0.9**self.steps)
        for name in self.weights:
            state = (self.weights, gradient, self.mean, self.square)
            kernels.adam(*(arrays[name].ravel() for arrays in state), rate)
        return value

    def _forward(self, batch: Batch) -> _Pass:
        order = np.argsort(-batch.lengths, kind="stable")
        ids, starts = kernels.pack(batch.ids, batch.lengths, order)
        # A word meets the input weights once, however often the batch has it.
        projected = self._buffer("projected", len(batch.table), 4)
        np.dot(batch.table, self.weights["kernel"], projected)
        recurrent, bias = self.weights["recurrent"], self.weights["bias"]
        final, total, top, top_step = kernels.forward(
            projected, ids, starts, recurrent, bias, *self._token_buffers(len(ids))
        )
        if self.settings.pooling == "mean-max":
            final = np.hstack([total / batch.lengths[order, None], top], dtype=np.float32)
        return _Pass(order, ids, starts, final, top_step)

    def _head(self, final: np.ndarray) -> np.ndarray:
        return final @ self.weights["head"] + self.weights["head_bias"]

    def _token_buffers(self, tokens: int) -> tuple[np.ndarray, ...]:
        return (
            self._buffer("gates", tokens, 4),
            self._buffer("cells", tokens, 1),
            self._buffer("previous", tokens, 1),
        )

    def _buffer(self, name: str, rows: int, width: int) -> np.ndarray:
        """Kept between batches, because the system's fresh pages cost more than filling them."""
        if len(self.buffers.get(name, ())) < rows:
            self.buffers[name] = np.empty((rows + rows // 4, width * self.units), np.float32)
        return self.buffers[name][:rows]
