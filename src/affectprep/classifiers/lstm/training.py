"""How the LSTM is trained, whichever trainer does the arithmetic."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

import numpy as np

from affectprep.classifiers.base import Fitted, Fold, Weights
from affectprep.classifiers.lstm.kernels import drop_out
from affectprep.classifiers.lstm.loss import loss
from affectprep.classifiers.lstm.settings import LstmSettings
from affectprep.embeddings.token_vectors import Batch, TokenVectors
from affectprep.errors import UserError, check_converged

log = logging.getLogger(__name__)


class Trainer(Protocol):
    pads: bool  # whether a batch costs as much as if all its texts were the longest

    def step(self, batch: Batch, labels: np.ndarray) -> float:
        """One update. Returns the mean loss before it."""

    def logits(self, batch: Batch) -> np.ndarray: ...

    def get_weights(self) -> Weights: ...

    def set_weights(self, weights: Weights) -> None: ...


def initial_weights(
    settings: LstmSettings, shape: tuple[int, ...], classes: int, seed: int
) -> Weights:
    """Keras's defaults and layout: the gates are input, forget, cell and output, side by side.

    `shape` is a token's: its width, after its layers if those are mixed.
    """
    rng = np.random.default_rng([seed, 2])
    units = settings.units or (128 if classes == 2 else 100)

    def glorot(rows: int, columns: int) -> np.ndarray:
        return rng.uniform(-1, 1, (rows, columns)) * np.sqrt(6 / (rows + columns))

    q, r = np.linalg.qr(rng.standard_normal((4 * units, units)))
    outputs = 1 if classes == 2 else classes
    weights = {
        "kernel": glorot(shape[-1], 4 * units),
        "recurrent": (q * np.sign(np.diag(r))).T,
        "bias": np.repeat([0, 1, 0, 0], units),
        "head": glorot(units if settings.pooling == "last" else 2 * units, outputs),
        "head_bias": np.zeros(outputs),
    }
    if len(shape) > 1:
        weights |= {"mix": np.zeros(shape[0]), "scale": np.ones(1)}
    return {name: np.ascontiguousarray(array, np.float32) for name, array in weights.items()}


def make_trainer(settings: LstmSettings, weights: Weights, seed: int) -> Trainer:
    if settings.trainer == "keras":
        from affectprep.classifiers.lstm.keras_trainer import KerasTrainer

        return KerasTrainer(settings, weights, seed)
    from affectprep.classifiers.lstm.numba_trainer import NumbaTrainer

    return NumbaTrainer(settings, weights, seed)


class MovingAverage:
    """Of a trainer's weights. It is steadier than the last ones, and generalises better."""

    def __init__(self, decay: float) -> None:
        self.decay, self.steps = decay, 0
        self.weights: Weights = {}

    def follow(self, trainer: Trainer) -> None:
        if not self.decay:
            return
        self.steps += 1
        share = (1 - self.decay) / (1 - self.decay**self.steps)  # the random start has no part
        for name, now in trainer.get_weights().items():
            before = self.weights.get(name, now)
            self.weights[name] = before + share * (now - before)

    @contextmanager
    def in_place_of(self, trainer: Trainer) -> Iterator[Weights]:
        own = trainer.get_weights()
        trainer.set_weights(own | self.weights)
        yield own | self.weights
        trainer.set_weights(own)


def fit(settings: LstmSettings, inputs: TokenVectors, fold: Fold, seed: int) -> Fitted:
    """Stop early on the validation loss, and go back to the best weights."""
    train, validation, labels, classes = fold
    shape = inputs.batch(train[:1]).table.shape[1:]
    best = initial_weights(settings, shape, classes, seed)
    trainer, average = make_trainer(settings, best, seed), MovingAverage(settings.average)
    rng, dropping = np.random.default_rng([seed, 3]), np.random.default_rng([seed, 6])
    losses: list[float] = []
    best_epoch = 0
    for epoch in range(settings.epochs):
        steps: list[float] = []
        while len(steps) < settings.epoch_steps:
            for rows in _batches(
                train, inputs.lengths if trainer.pads else None, settings.batch, rng
            ):
                batch = _with_dropout(inputs.batch(rows), settings.input_dropout, dropping)
                steps.append(trainer.step(batch, labels[rows]))
                average.follow(trainer)
        with average.in_place_of(trainer) as weights:
            losses.append(loss(logits(trainer, inputs, validation), labels[validation])[0])
        training = np.mean(steps)
        log.info("epoch %d: loss %.4f, validation %.4f", epoch + 1, training, losses[-1])
        if not np.isfinite(training + losses[-1] + sum(w.sum() for w in weights.values())):
            raise UserError(
                f"the LSTM's loss turned NaN in epoch {epoch + 1}. Lower its learning_rate."
            )
        if epoch == 0 or losses[-1] < losses[best_epoch] - settings.min_delta:
            best_epoch, best = epoch, weights
        elif epoch - best_epoch >= settings.patience:
            break
    # Either loss alone may be high for another reason: a first epoch, or unlike validation rows.
    check_converged("the LSTM", min(float(training), losses[best_epoch]), np.log(classes))
    return Fitted(best, {"validation_losses": losses, "best_epoch": best_epoch + 1})


def logits(
    trainer: Trainer, inputs: TokenVectors, rows: np.ndarray, batch: int = 128
) -> np.ndarray:
    order = np.argsort(inputs.lengths[rows], kind="stable")
    parts = [
        trainer.logits(inputs.batch(rows[order[i : i + batch]])) for i in range(0, len(rows), batch)
    ]
    return np.concatenate(parts)[np.argsort(order)]


def _with_dropout(batch: Batch, share: float, rng: np.random.Generator) -> Batch:
    """A word loses the same values wherever the batch has it, so it is still multiplied once."""
    if share:
        table = batch.table.reshape(-1)
        draws = rng.bit_generator.random_raw(len(table) // 4 + 1).view(np.uint16)
        drop_out(table, draws, share)
    return batch


def _batches(
    rows: np.ndarray, lengths: np.ndarray | None, size: int, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    """In random order. Given lengths, each batch has like ones from a pool of eight batches."""
    rows = rng.permutation(rows)
    if lengths is not None:
        pool = np.arange(len(rows)) // (8 * size)
        rows = rows[np.lexsort((lengths[rows], pool))]
    return (rows[start : start + size] for start in rng.permutation(range(0, len(rows), size)))
