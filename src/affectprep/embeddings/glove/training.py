"""Our own trainer of GloVe: AdaGrad on a weighted fit of log counts."""

import logging
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from affectprep.compiled import aligned_zeros, inlined, kernel, prefetch
from affectprep.embeddings.base import Training
from affectprep.embeddings.glove import cooccurrence
from affectprep.embeddings.glove.settings import GloveSettings
from affectprep.embeddings.vectors import frequent, save_vectors
from affectprep.errors import UserError, check_converged
from affectprep.text.tokens import ranges

log = logging.getLogger(__name__)

f32, u64 = np.float32, np.uint64  # an unsigned index needs no test for being negative
EXAMPLE = np.dtype([("word", "<i4"), ("context", "<i4"), ("target", "<f4"), ("weight", "<f4")])
LANES = 16
PILE = 2**18  # examples in one file, on average
CLIP = f32(100)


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
        losses = [epoch(state, piles, rng, job.threads) for _ in range(settings.epochs)]
        check_converged("GloVe", losses[-1], _loss_of_zeros(piles))
    save_vectors(job.folder, words, state[:, :, 0, : settings.dimensions].sum(axis=0))
    return {"losses": losses, "examples": sum(size for _, size in piles)}


def initial_state(words: int, settings: GloveSettings, rng: np.random.Generator) -> np.ndarray:
    """Per side (word, context) and word: the vector, then the sums of its squared gradients.

    Each is padded with zeros to whole registers, and ends with the bias. The original sums the
    squared steps from 1; summing the gradients from 1 / rate² is the same, with a product less.
    """
    size = settings.dimensions
    state = aligned_zeros((2, words, 2, -(-(size + 1) // LANES) * LANES))
    for side in state:
        side[:, 0, :size] = (rng.random((words, size), f32) - 0.5) / size
    state[:, :, 1, :-1], state[:, :, 1, -1] = settings.learning_rate**-2, 1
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

    def train_on(pile: int, rng: np.random.Generator) -> float:
        examples = np.fromfile(piles[pile][0], EXAMPLE)
        starts = np.flatnonzero(np.diff(examples["word"], prepend=-1))
        order = rng.permutation(len(starts))
        shuffled = examples.take(
            ranges(starts[order], np.diff(starts, append=len(examples))[order])
        )
        return float(update(state[0].ravel(), state[1].ravel(), state.shape[-1], shuffled))

    start, count = time.perf_counter(), sum(size for _, size in piles)
    with ThreadPoolExecutor(threads) as pool:
        loss = sum(pool.map(train_on, rng.permutation(len(piles)), rng.spawn(len(piles)))) / count
    log.info("loss %.5f, %.0f updates a second", loss, count / (time.perf_counter() - start))
    if not np.isfinite(loss):
        raise UserError("GloVe's loss turned NaN. Lower its learning_rate.")
    return loss


@kernel
def update(words: np.ndarray, contexts: np.ndarray, width: int, examples: np.ndarray) -> float:
    """One step for each example. Returns the sum of their losses."""
    size, last, total = u64(width), u64(width - 1), 0.0
    for n in range(len(examples)):
        example, ahead = examples[n], examples[min(n + 2, len(examples) - 1)].word
        if ahead != examples[min(n + 1, len(examples) - 1)].word:
            for j in range(0, 2 * width, 16):
                prefetch(words, 2 * width * ahead + j)
        w, c = u64(2 * width * example.word), u64(2 * width * example.context)

        # The loops run over the biases too, as whole registers are faster; those are then set anew.
        w_bias, c_bias = words[w + last], contexts[c + last]
        w_square, c_square = words[w + size + last], contexts[c + size + last]
        error = w_bias + c_bias - w_bias * c_bias - example.target
        for j in range(size):
            error += words[w + j] * contexts[c + j]
        weighted = example.weight * error
        total += 0.5 * weighted * error
        for j in range(size):
            d_word, d_context = (
                _clipped(weighted * contexts[c + j]),
                _clipped(weighted * words[w + j]),
            )
            words[w + j] -= d_word * _inverse_root(words[w + size + j])
            contexts[c + j] -= d_context * _inverse_root(contexts[c + size + j])
            words[w + size + j] += d_word * d_word
            contexts[c + size + j] += d_context * d_context
        words[w + last] = w_bias - weighted * _inverse_root(w_square)
        contexts[c + last] = c_bias - weighted * _inverse_root(c_square)
        words[w + size + last] = w_square + weighted * weighted
        contexts[c + size + last] = c_square + weighted * weighted
    return total


@inlined
def _clipped(x: np.float32) -> np.float32:
    x = x if x < CLIP else CLIP
    return x if x > -CLIP else -CLIP


@inlined
def _inverse_root(x: np.float32) -> np.float32:
    """Within 0.2%, which a step size can bear, and faster than a root and a division."""
    guess = np.int32(0x5F3759DF - (f32(x).view(np.int32) >> 1)).view(f32)
    return guess * (f32(1.5) - f32(0.5) * x * guess * guess)
