"""GloVe (Pennington, Socher and Manning, 2014): AdaGrad on a weighted fit of log counts."""

import logging
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from affectprep.compiled import inlined, kernel, prefetch
from affectprep.embeddings import Training, cooccurrence
from affectprep.embeddings.settings import Glove
from affectprep.embeddings.vectors import WordVectors, frequent, save_vectors
from affectprep.errors import UserError

log = logging.getLogger(__name__)

f32 = np.float32
EXAMPLE = np.dtype([("word", "<i4"), ("context", "<i4"), ("target", "<f4"), ("weight", "<f4")])
PILE = 2**20  # examples in one file, on average
CLIP = f32(100)


def train(job: Training[Glove]) -> dict[str, Any]:
    settings = job.settings
    words = list(frequent(job.corpus.counts, settings.min_count))
    if settings.backend == "glove-python":
        from affectprep.embeddings.glove_python import fit

        save_vectors(job.folder, words, fit(job, words))
        return {}

    rng = np.random.default_rng(job.seed)
    # Per side (word, context) and word: the vector and its bias, then their squared gradients.
    state = np.ones((2, len(words), 2, settings.dimensions + 1), f32)
    for side in state:
        side[:, 0] = (rng.random(side[:, 0].shape, f32) - 0.5) / settings.dimensions
    with tempfile.TemporaryDirectory(dir=job.folder) as scratch:
        piles = deal(
            [shard / cooccurrence.FILE for shard in job.prepared], settings, rng, Path(scratch)
        )
        losses = [_epoch(state, piles, settings, rng, job.threads) for _ in range(settings.epochs)]
    save_vectors(job.folder, words, state[0, :, 0, :-1] + state[1, :, 0, :-1])
    return {"losses": losses, "examples": sum(size for _, size in piles)}


def load(settings: Glove, folder: Path) -> WordVectors:
    return WordVectors(folder)


def deal(
    shards: list[Path], settings: Glove, rng: np.random.Generator, folder: Path
) -> list[tuple[Path, int]]:
    """Deal the examples into random piles, each small enough to shuffle in memory."""
    pairs = sum(map(len, cooccurrence.merge(shards, settings.memory_mb)))
    if not pairs:
        raise UserError("the corpus is too small: no two of its common words stand together.")
    paths = [folder / str(number) for number in range(2 * pairs // PILE + 1)]
    sizes = np.zeros(len(paths), np.int64)
    for piece in cooccurrence.merge(shards, settings.memory_mb):
        examples = _examples(piece, settings)
        # One draw for each example in turn, so the pieces' sizes change nothing.
        pile = (rng.random(len(examples)) * len(paths)).astype(np.uint16)
        counts = np.bincount(pile, minlength=len(paths))
        dealt = np.split(examples[np.argsort(pile, kind="stable")], np.cumsum(counts)[:-1])
        for path, part in zip(paths, dealt, strict=True):
            with path.open("ab") as file:
                file.write(part.data)
        sizes += counts
    return list(zip(paths, sizes.tolist(), strict=True))


def _examples(pairs: np.ndarray, settings: Glove) -> np.ndarray:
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


def _epoch(
    state: np.ndarray,
    piles: list[tuple[Path, int]],
    settings: Glove,
    rng: np.random.Generator,
    threads: int,
) -> float:
    """Several threads share the vectors without locks, as in the original."""
    start, total = time.perf_counter(), 0.0
    with ThreadPoolExecutor(threads) as pool:
        for pile in rng.permutation(len(piles)):
            examples = np.fromfile(piles[pile][0], EXAMPLE)
            parts = np.array_split(examples.take(rng.permutation(len(examples))), threads)
            total += sum(
                pool.map(lambda part: update(state, part, f32(settings.learning_rate)), parts)
            )
    count = sum(size for _, size in piles)
    log.info(
        "loss %.5f, %.0f updates a second", total / count, count / (time.perf_counter() - start)
    )
    if not np.isfinite(total):
        raise UserError("GloVe's loss turned NaN. Lower its learning_rate.")
    return total / count


@kernel
def update(state: np.ndarray, examples: np.ndarray, rate: np.float32) -> float:
    """One step for each example. Returns the sum of their losses."""
    size, total = state.shape[-1] - 1, 0.0
    words, contexts = state[0], state[1]
    for n in range(len(examples)):
        example, ahead = examples[n], examples[min(n + 2, len(examples) - 1)]
        w, w_squares = words[example.word, 0], words[example.word, 1]
        c, c_squares = contexts[example.context, 0], contexts[example.context, 1]
        for j in range(0, 2 * size + 2, 16):  # waiting for memory would take most of the time
            prefetch(words, ahead.word * (2 * size + 2) + j)
            prefetch(contexts, ahead.context * (2 * size + 2) + j)

        error = w[size] + c[size] - example.target
        for j in range(size):
            error += w[j] * c[j]
        weighted = example.weight * error
        total += 0.5 * weighted * error
        for j in range(size):
            w_step, c_step = rate * _clipped(weighted * c[j]), rate * _clipped(weighted * w[j])
            w[j] -= w_step * _inverse_root(w_squares[j])
            c[j] -= c_step * _inverse_root(c_squares[j])
            w_squares[j] += w_step * w_step
            c_squares[j] += c_step * c_step
        w[size] -= weighted * _inverse_root(w_squares[size])
        c[size] -= weighted * _inverse_root(c_squares[size])
        w_squares[size] += weighted * weighted
        c_squares[size] += weighted * weighted
    return total


@inlined
def _clipped(x: np.float32) -> np.float32:
    x = x if x < CLIP else CLIP
    return x if x > -CLIP else -CLIP


@inlined
def _inverse_root(x: np.float32) -> np.float32:
    return f32(1) / np.sqrt(x)
