"""How the LSTM is trained, whichever trainer does the arithmetic."""

import logging
from collections.abc import Iterator
from typing import Protocol

import numpy as np

from affectprep.classifiers.base import Fitted, Fold, Weights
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


def initial_weights(shape: tuple[int, ...], units: int, classes: int, seed: int) -> Weights:
    """Keras's defaults and layout: the gates are input, forget, cell and output, side by side.

    `shape` is a token's: its width, after its layers if those are mixed.
    """
    rng = np.random.default_rng([seed, 2])

    def glorot(rows: int, columns: int) -> np.ndarray:
        return rng.uniform(-1, 1, (rows, columns)) * np.sqrt(6 / (rows + columns))

    q, r = np.linalg.qr(rng.standard_normal((4 * units, units)))
    outputs = 1 if classes == 2 else classes
    weights = {
        "kernel": glorot(shape[-1], 4 * units),
        "recurrent": (q * np.sign(np.diag(r))).T,
        "bias": np.repeat([0, 1, 0, 0], units),
        "head": glorot(units, outputs),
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


def fit(settings: LstmSettings, inputs: TokenVectors, fold: Fold, seed: int) -> Fitted:
    """Stop early on the validation loss, and go back to the best weights."""
    train, validation, labels, classes = fold
    units = settings.units or (128 if classes == 2 else 100)
    shape = inputs.batch(train[:1]).table.shape[1:]
    trainer = make_trainer(settings, initial_weights(shape, units, classes, seed), seed)
    rng = np.random.default_rng([seed, 3])
    losses: list[float] = []
    best_epoch, best = 0, trainer.get_weights()
    for epoch in range(settings.epochs):
        batches = _batches(train, inputs.lengths if trainer.pads else None, settings.batch, rng)
        training = np.mean([trainer.step(inputs.batch(rows), labels[rows]) for rows in batches])
        losses.append(loss(logits(trainer, inputs, validation), labels[validation])[0])
        log.info("epoch %d: loss %.4f, validation %.4f", epoch + 1, training, losses[-1])
        weights = trainer.get_weights()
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


def _batches(
    rows: np.ndarray, lengths: np.ndarray | None, size: int, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    """In random order. Given lengths, each batch has like ones from a pool of eight batches."""
    rows = rng.permutation(rows)
    if lengths is not None:
        pool = np.arange(len(rows)) // (8 * size)
        rows = rows[np.lexsort((lengths[rows], pool))]
    return (rows[start : start + size] for start in rng.permutation(range(0, len(rows), size)))
