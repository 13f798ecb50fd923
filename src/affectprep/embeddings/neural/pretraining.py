"""The training loop that ELMo and BERT share: rounds of steps, a log, and checkpoints."""

import logging
import time
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path
from typing import Any

import keras
import numpy as np

from affectprep.devices import Devices, use_device
from affectprep.embeddings.base import Training
from affectprep.embeddings.checkpoints import Checkpoint
from affectprep.embeddings.neural.steps import train_on
from affectprep.embeddings.vectors import check_read
from affectprep.errors import UserError, check_converged
from affectprep.files import read_arrays, write_arrays
from affectprep.text.blocks import Corpus
from affectprep.text.tokens import Tokens

log = logging.getLogger(__name__)

ROUND = 100  # steps whose batches are in memory at once
HELD_OUT = 20_000  # tokens at the corpus's end, or a tenth of its last block if that is less

type Arrays = dict[str, np.ndarray]


def start(settings: Any, seed: int, threads: int) -> Devices:
    devices = use_device(settings.device, threads, settings.devices)
    if settings.batch % devices.count:
        raise UserError(
            f"a batch of {settings.batch} cannot be shared among {devices.count} devices."
        )
    keras.utils.set_random_seed(seed)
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
        Checkpoint(job.checkpoints),
        [*model.variables, *model.optimizer.variables],
    )
    resumed, values = checkpoint.restore()
    for variable, value in zip(variables, values, strict=bool(resumed)):
        variable.assign(value)
    saved = resumed
    began, loss = time.perf_counter(), None
    for first, batches in zip(range(0, steps, size), rounds(size), strict=False):
        if first < resumed:
            continue
        done = min(first + size, steps)
        loss = train_on(model, batches(done - first), job.settings.batch)
        rate = (done - resumed) * tokens_a_step / (time.perf_counter() - began)
        log.info("step %d of %d: loss %.4f, %.0f tokens a second", done, steps, loss, rate)
        if not np.isfinite(loss):
            raise UserError(
                f"{job.settings.type}'s loss turned NaN by step {done}. Lower its learning_rate."
            )
        if (checkpoint.is_due or done - saved >= job.settings.checkpoint_every) and done < steps:
            checkpoint.save(saved := done, list(map(keras.ops.convert_to_numpy, variables)))
    taken = int(keras.ops.convert_to_numpy(model.optimizer.iterations))
    check_read(taken * tokens_a_step, steps * tokens_a_step)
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


def made_up(tokens: int, first: int, vocabulary: int) -> np.ndarray:
    """Words from `first` on, by Zipf's law."""
    shares = np.random.default_rng(0).random(tokens)
    return first - 1 + ((vocabulary - first + 1) ** shares).astype(np.int32)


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
