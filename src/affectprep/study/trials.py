"""Short trainings on made-up text, for `affectprep check`. Each call needs a process of its own."""

import os
import time
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np

from affectprep.embeddings.token_vectors import Batch

STEPS = 8  # whose losses are compared
SECONDS, MOST_STEPS = 4, 50  # over which a rate is taken
# With no dropout, whose draws differ from one device to another.
SMALL: dict[str, dict[str, Any]] = {
    "elmo": {
        "characters": 12, "filters": [8, 8, 16], "highways": 1, "cells": 32, "projection": 16,
        "negatives": 64, "max_vocabulary": 200, "batch": 32, "unroll": 8, "dropout": 0,
    },
    "bert": {
        "layers": 1, "dimensions": 32, "heads": 2, "vocabulary": 200, "length": 24, "batch": 32,
        "learning_rate": 0.01, "dropout": 0, "next_sentence": False,
    },
    "lstm": {"trainer": "keras", "dropout": 0},
}  # fmt: skip


class Trial(NamedTuple):
    losses: list[float]
    tokens_a_second: float = 0
    memory_mb: float | None = None


def losses_of(models: list[Any]) -> list[list[float]]:
    return [trial(model).losses for model in models]


def trial(small: Any, sized: Any = None) -> Trial:
    """The losses of a small model, and the rate and memory of one at a study's size."""
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    small.start_process()
    from affectprep.devices import most_memory_mb

    if small.type == "lstm":
        losses, rate = _lstm(small)
    else:
        step = _stepper(small, STEPS)
        losses, rate = [step(n, 1) for n in range(STEPS)], _rate(sized) if sized else 0
    return Trial(losses, rate, most_memory_mb(small.device))


def _stepper(settings: Any, steps: int) -> Any:
    """Gives a function that takes some of the steps, and returns their loss."""
    from affectprep.embeddings.neural import pretraining
    from affectprep.embeddings.neural.steps import train_on

    training = import_module(f"affectprep.embeddings.{settings.type}.training")
    devices = pretraining.start(settings, 1, settings.threads)
    with devices.scope():
        model, arrays = training.on_made_up_text(settings, steps, devices.count)

    def step(first: int, count: int) -> float:
        rows = slice(first * settings.batch, (first + count) * settings.batch)
        return train_on(
            model, {name: array[rows] for name, array in arrays.items()}, settings.batch
        )

    return step


def _rate(settings: Any) -> float:
    step = _stepper(settings, MOST_STEPS + 3)

    def timed(first: int, count: int) -> float:
        start = time.perf_counter()
        step(first, count)
        return time.perf_counter() - start

    timed(0, 2)  # these compile
    count = int(np.clip(SECONDS / timed(2, 1), 2, MOST_STEPS))
    length = settings.unroll if settings.type == "elmo" else settings.length
    return float(count * settings.batch * length / timed(3, count))


def _lstm(settings: Any) -> tuple[list[float], float]:
    from affectprep.classifiers.lstm.training import initial_weights, make_trainer

    rng, rows, length, width = np.random.default_rng(0), settings.batch, 32, 300
    table = rng.standard_normal((100, width), np.float32) / 3
    batch = Batch(table, rng.integers(100, size=rows * length), np.full(rows, length))
    trainer = make_trainer(settings, initial_weights(settings, (width,), 2, 1), 1)
    labels = (batch.ids[::length] < 50).astype(int)
    losses, start = [trainer.step(batch, labels) for _ in range(STEPS)], time.perf_counter()
    for _ in range(MOST_STEPS):
        trainer.step(batch, labels)
    return losses, MOST_STEPS * rows * length / (time.perf_counter() - start)
