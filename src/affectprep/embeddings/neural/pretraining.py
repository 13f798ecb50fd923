"""The training loop that ELMo and BERT share: rounds of steps, a log, and checkpoints."""

import logging
import time
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path
from typing import Any

import keras
import numpy as np

from affectprep.devices import Devices, feed, use_device
from affectprep.embeddings.base import Training
from affectprep.embeddings.vectors import check_read
from affectprep.errors import UserError, check_converged
from affectprep.files import read_arrays, write_arrays
from affectprep.text.blocks import Corpus
from affectprep.text.tokens import Tokens

log = logging.getLogger(__name__)

ROUND = 100  # steps whose batches are in memory at once
HELD_OUT = 20_000  # tokens at the corpus's end, or a tenth of its last block if that is less

Arrays = dict[str, np.ndarray]


def start(job: Training[Any]) -> Devices:
    settings = job.settings
    devices = use_device(settings.device, job.threads, settings.devices)
    if settings.batch % devices.count:
        raise UserError(
            f"a batch of {settings.batch} cannot be shared among {devices.count} devices."
        )
    keras.utils.set_random_seed(job.seed)
    return devices


def pretrain(
    model: Any,
    rounds: Callable[[int], Iterator[Callable[[int], Arrays]]],
    steps: int,
    tokens_a_step: int,
    job: Training[Any],
) -> dict[str, Any]:
    """`rounds(n)` yields, for each round of n steps, a function that makes up to n batches.

    So the rounds before a checkpoint are passed over without being made.
    """
    size = min(ROUND, job.settings.checkpoint_every)
    checkpoint, variables = (
        job.checkpoints / "checkpoint.npz",
        [*model.variables, *model.optimizer.variables],
    )
    resumed = saved = _restore(checkpoint, variables)
    began, loss = time.perf_counter(), None
    for first, batches in zip(range(0, steps, size), rounds(size), strict=False):
        if first < resumed:
            continue
        done = min(first + size, steps)
        history = model.fit(
            **feed(batches(done - first), job.settings.batch), shuffle=False, verbose=0
        )
        loss, rate = (
            history.history["loss"][0],
            (done - resumed) * tokens_a_step / (time.perf_counter() - began),
        )
        log.info("step %d of %d: loss %.4f, %.0f tokens a second", done, steps, loss, rate)
        if not np.isfinite(loss):
            raise UserError(
                f"{job.settings.type}'s loss turned NaN by step {done}. Lower its learning_rate."
            )
        if done - saved >= job.settings.checkpoint_every and done < steps:
            _save(checkpoint, variables, saved := done)
    check_read(int(model.optimizer.iterations.numpy()) * tokens_a_step, steps * tokens_a_step)
    rate = (steps - resumed) * tokens_a_step / (time.perf_counter() - began)
    return {"steps": steps, "resumed_from": resumed, "loss": loss, "tokens_a_second": round(rate)}


def epochs(corpus: Corpus, seed: int) -> Iterator[tuple[Tokens, np.random.Generator]]:
    """The training blocks without end, in a new order each epoch, each with its own generator."""
    for epoch in count():
        for number in np.random.default_rng([seed, epoch]).permutation(len(corpus.blocks)):
            block = Tokens.load(corpus.blocks[number])
            if number == len(corpus.blocks) - 1:
                block = _divide(block)[0]
            yield block, np.random.default_rng([seed, epoch, number])


def held_out(corpus: Corpus) -> Tokens:
    return _divide(Tokens.load(corpus.blocks[-1]))[1]


def training_counts(corpus: Corpus) -> dict[str, int]:
    """Without the held-out text, which a unigram model may no more see than ours."""
    block = held_out(corpus)
    unseen = dict(zip(block.types, block.counts.tolist(), strict=True))
    return {word: count - unseen.get(word, 0) for word, count in corpus.counts.items()}


def log_frequencies(counts: np.ndarray) -> np.ndarray:
    smoothed = counts + 0.5
    return np.log(smoothed / smoothed.sum())


def beside_unigrams(
    model: str, loss: float, counts: np.ndarray, targets: np.ndarray
) -> dict[str, float]:
    """A model's loss on some held-out targets, and that of their bare frequencies."""
    check_converged(model, loss, untrained=np.log(len(counts)))
    return {"held_out_loss": loss, "unigram_loss": float(-log_frequencies(counts)[targets].mean())}


def save_weights(path: Path, layer: Any) -> None:
    write_arrays(path, **{str(i): weight for i, weight in enumerate(layer.get_weights())})


def load_weights(path: Path, layer: Any) -> None:
    layer.set_weights(list(read_arrays(path).values()))


def _divide(block: Tokens) -> tuple[Tokens, Tokens]:
    """At a sentence's start."""
    size = len(block.ids)
    cut = int(np.searchsorted(block.sentences, size - min(HELD_OUT, size // 10), "right")) - 1
    return block.part(0, cut), block.part(cut, len(block.sentences) - 1)


def _save(path: Path, variables: list[Any], step: int) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name("partial.npz")
    values = {str(i): keras.ops.convert_to_numpy(variable) for i, variable in enumerate(variables)}
    write_arrays(partial, step=step, owner=path.parent.name, **values)
    partial.replace(path)


def _restore(path: Path, variables: list[Any]) -> int:
    """The step that was reached. The folder's name holds the digest of settings and text."""
    if not path.exists():
        return 0
    values = read_arrays(path)
    if values.pop("owner") != path.parent.name:
        log.info("%s is of other settings or other text, and is not resumed", path)
        return 0
    step = int(values.pop("step"))
    for variable, value in zip(variables, values.values(), strict=True):
        variable.assign(value)
    log.info("resumed at step %d", step)
    return step
