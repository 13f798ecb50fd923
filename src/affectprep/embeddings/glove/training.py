"""Our own trainer of GloVe: AdaGrad on a weighted fit of log counts."""

import logging
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from affectprep import simd
from affectprep.compiled import inlined, kernel
from affectprep.embeddings.base import Training
from affectprep.embeddings.checkpoints import Checkpoint
from affectprep.embeddings.glove import cooccurrence
from affectprep.embeddings.glove.settings import GloveSettings
from affectprep.embeddings.vectors import frequent, save_vectors
from affectprep.errors import UserError, check_converged
from affectprep.text.tokens import ranges

log = logging.getLogger(__name__)

f32 = np.float32
EXAMPLE = np.dtype([("word", "<i4"), ("context", "<i4"), ("target", "<f4"), ("weight", "<f4")])
PILE = 2**18  # examples in one file, on average
CLIP = f32(100)
BLOWN_UP = 3  # times the loss of the epoch before
RESTARTS = 2
FROZEN = 1e30  # a sum of squares so large that no step is taken


def train(job: Training[GloveSettings]) -> dict[str, Any]:
    settings = job.settings
    words = list(frequent(job.corpus.counts, settings.min_count))
    rng = np.random.default_rng(job.seed)
    state = initial_state(len(words), settings, rng)
    with tempfile.TemporaryDirectory(dir=job.folder) as scratch:
        piles = deal(
            [shard / cooccurrence.FILE for shard in job.prepared],
            len(words),
            settings,
            rng,
            Path(scratch),
        )
        losses, restarts = _epochs(job, state, piles)
        check_converged("GloVe", losses[-1], _loss_of_zeros(piles))
    save_vectors(job.folder, words, state[:, :, 0, : settings.dimensions].sum(axis=0))
    return {"losses": losses, "restarts": restarts, "examples": sum(size for _, size in piles)}


def _epochs(
    job: Training[GloveSettings], state: np.ndarray, piles: list[tuple[Path, int]]
) -> tuple[list[float], int]:
    """Their losses, and how often it started again.

    At a rate that is nearly always safe, an unlucky order of examples can blow the vectors up,
    and they never recover. Then it starts again, with other orders.
    """
    checkpoint = Checkpoint(job.checkpoints)
    losses, restarts = np.zeros(job.settings.epochs), np.zeros((), int)
    number = checkpoint.restore_into([state, losses, restarts])
    while number < len(losses):
        rng = np.random.default_rng([job.seed, number, int(restarts)])
        losses[number] = epoch(state, piles, rng, job.threads)
        if number and losses[number] > BLOWN_UP * losses[number - 1] and restarts < RESTARTS:
            log.info("the loss has jumped, so the training starts again")
            state[:] = initial_state(state.shape[1], job.settings, np.random.default_rng(job.seed))
            restarts += 1
            number = 0
        else:
            number += 1
        if checkpoint.is_due:
            checkpoint.save(number, [state, losses, restarts])
    return losses.tolist(), int(restarts)


def initial_state(words: int, settings: GloveSettings, rng: np.random.Generator) -> np.ndarray:
    """Per side (word, context) and word: the vector, then the sums of its squared gradients.

    A word's vector ends in its bias and a 1, and a context's in a 1 and its bias, so their product
    includes both biases. Zeros pad them to whole registers. The original sums the squared steps
    from 1; summing the gradients from 1 / rate² is the same, with a product less.
    """
    size = settings.dimensions
    state = simd.aligned_zeros((2, words, 2, simd.padded(size + 2)))
    for side, bias, one in (state[0], size, size + 1), (state[1], size + 1, size):
        vectors, squares = side[:, 0], side[:, 1]
        vectors[:, :size] = (rng.random((words, size), f32) - 0.5) / size
        vectors[:, one] = 1
        squares[:] = settings.learning_rate**-2
        squares[:, bias], squares[:, one] = 1, FROZEN
    return state


def deal(
    shards: list[Path], words: int, settings: GloveSettings, rng: np.random.Generator, folder: Path
) -> list[tuple[Path, int]]:
    """Deal the contexts at random into piles of examples, and group each pile by word.

    A pile's contexts then stay in the processor's cache, and a word is fetched once for many
    examples. In a wholly random order, waiting for memory takes most of the time.
    """
    pairs = sum(map(len, cooccurrence.merge(shards, settings.memory_mb)))
    if not pairs:
        raise UserError("the corpus is too small: no two of its common words stand together.")
    paths = [folder / str(number) for number in range(min(2 * pairs // PILE + 8, 2**15))]
    pile_of = rng.integers(len(paths), size=words, dtype=np.uint16)
    for piece in cooccurrence.merge(shards, settings.memory_mb):
        examples = _examples(piece, settings)
        pile = pile_of[examples["context"]]
        ends = np.cumsum(np.bincount(pile, minlength=len(paths)))
        dealt = np.split(examples.take(np.argsort(pile, kind="stable")), ends[:-1])
        for path, part in zip(paths, dealt, strict=True):
            with path.open("ab") as file:
                file.write(part.data)
    for path in paths:
        examples = np.fromfile(path, EXAMPLE)
        keys = examples["word"].astype(np.int64) << 32 | rng.permutation(len(examples))
        path.write_bytes(examples.take(np.argsort(keys)).data)
    return [(path, path.stat().st_size // EXAMPLE.itemsize) for path in paths]


def _examples(pairs: np.ndarray, settings: GloveSettings) -> np.ndarray:
    """Each pair both ways round; a word with itself only once."""
    counts = pairs["count"] / cooccurrence.unit(settings.window)
    both = np.empty((len(pairs), 2), EXAMPLE)
    both["word"][:, 0] = both["context"][:, 1] = pairs["key"] >> 32
    both["word"][:, 1] = both["context"][:, 0] = pairs["key"] & 0xFFFFFFFF
    both["target"] = np.log(counts)[:, None]
    both["weight"] = np.minimum(1, (counts / settings.x_max) ** settings.alpha)[:, None]
    wanted = both["word"] != both["context"]
    wanted[:, 0] = True
    return both[wanted]


def _loss_of_zeros(piles: list[tuple[Path, int]]) -> float:
    each = (np.fromfile(path, EXAMPLE) for path, _ in piles)
    total = sum(float(pile["weight"] @ pile["target"] ** 2) for pile in each)
    return 0.5 * total / sum(size for _, size in piles)


def epoch(
    state: np.ndarray, piles: list[tuple[Path, int]], rng: np.random.Generator, threads: int
) -> float:
    """Piles, and the words within each, come in a new order. Threads use no locks."""
    words, contexts = state.reshape(2, state.shape[1], -1)

    def train_on(pile: int, rng: np.random.Generator) -> float:
        examples = np.fromfile(piles[pile][0], EXAMPLE)
        starts = np.flatnonzero(np.diff(examples["word"], prepend=-1))
        order = rng.permutation(len(starts))
        shuffled = examples.take(
            ranges(starts[order], np.diff(starts, append=len(examples))[order])
        )
        return float(update(words, contexts, shuffled))

    start, count = time.perf_counter(), sum(size for _, size in piles)
    with ThreadPoolExecutor(threads) as pool:
        loss = sum(pool.map(train_on, rng.permutation(len(piles)), rng.spawn(len(piles)))) / count
    log.info("loss %.5f, %.0f updates a second", loss, count / (time.perf_counter() - start))
    if not np.isfinite(loss):
        raise UserError("GloVe's loss turned NaN. Lower its learning_rate.")
    return loss


@kernel
def update(words: np.ndarray, contexts: np.ndarray, examples: np.ndarray) -> float:
    """One step for each example. Returns the sum of their losses."""
    width, last, loss = words.shape[1] // 2, len(examples) - 1, 0.0
    for n in range(len(examples)):
        example, ahead = examples[n], examples[min(n + 2, last)].word
        if ahead != examples[min(n + 1, last)].word:
            for column in range(0, 2 * width, simd.LINE):
                simd.prefetch(words, ahead, column)
        word, context = example.word, example.context

        products = simd.spread(0)
        for column in range(0, width, simd.LANES):
            products += simd.load(words, word, column) * simd.load(contexts, context, column)
        error = simd.total(products) - example.target
        weighted = example.weight * error
        loss += 0.5 * weighted * error
        for column in range(0, width, simd.LANES):
            of_word = weighted * simd.load(contexts, context, column)
            of_context = weighted * simd.load(words, word, column)
            _adagrad(words, word, column, width + column, of_word)
            _adagrad(contexts, context, column, width + column, of_context)
    return loss


@inlined
def _adagrad(side: np.ndarray, row: int, values_at: int, squares_at: int, gradient: Any) -> None:
    gradient = max(min(gradient, CLIP), -CLIP)
    squares = simd.load(side, row, squares_at)
    step = gradient * _inverse_root(squares)
    simd.store(side, row, values_at, simd.load(side, row, values_at) - step)
    simd.store(side, row, squares_at, squares + gradient * gradient)


@inlined
def _inverse_root(x: Any) -> Any:
    """Within 0.2%, which a step size can bear, and faster than a root and a division."""
    guess = simd.rough_inverse_root(x)
    return guess * (1.5 - 0.5 * x * guess * guess)
