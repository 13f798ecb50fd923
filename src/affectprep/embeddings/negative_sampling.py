"""word2vec (Mikolov et al., 2013) in numba, with gensim's objective and defaults.

gensim waits for each noise word's vector to come from memory. Here the examples are drawn first,
so that the vectors can be fetched ahead.
"""

import logging
import time
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from affectprep.compiled import inlined, kernel, prefetch, sigmoid
from affectprep.embeddings import Training
from affectprep.embeddings.settings import Word2Vec
from affectprep.embeddings.vectors import numbered
from affectprep.text.tokens import offsets_of, ranges

log = logging.getLogger(__name__)

f32, u64 = np.float32, np.uint64  # an unsigned index needs no test for being negative
FIRST_RATE, LAST_RATE = 0.025, 0.0001
COMMON = 0.001  # a word with more than this share of the tokens is thinned out
CERTAIN = f32(6)  # a logit beyond this takes no step
LANES = 8  # vectors are padded with zeros to whole registers
PIECE = 2**15  # tokens whose examples are drawn at once


class Examples(NamedTuple):
    """The mean of the other tokens from `first` up to `end` predicts the one at `centre`."""

    firsts: np.ndarray
    ends: np.ndarray
    centres: np.ndarray


def fit(job: Training[Word2Vec], counts: dict[str, int]) -> np.ndarray:
    settings, rng = job.settings, np.random.default_rng(job.seed)
    index = {word: i for i, word in enumerate(counts)}
    frequencies = np.array(list(counts.values()), float)
    chances, bounds = chances_to_stay(frequencies), np.cumsum(frequencies**0.75)
    size = settings.dimensions
    inputs, outputs = np.zeros((2, len(index), -(-size // LANES) * LANES), f32)
    inputs[:, :size] = (2 * rng.random((len(index), size), f32) - 1) / size

    def train_on(start: int, rng: np.random.Generator) -> None:
        centres = np.arange(start, min(start + PIECE, len(ids)))
        examples = draw_examples(centres, sentences, settings, rng)
        noise = draw_noise(bounds, len(examples.centres) * settings.negatives, rng)
        targets = np.column_stack([ids[examples.centres], noise.reshape(-1, settings.negatives)])
        update(inputs, outputs, ids, *examples, targets, rates[examples.centres])

    read, total, began = 0, settings.epochs * frequencies.sum(), time.perf_counter()
    with ThreadPoolExecutor(job.threads) as pool:  # threads use no locks
        for block in (block for _ in range(settings.epochs) for block in job.corpus):
            ids, sentences = numbered(block, index)
            stays = rng.random(len(ids), f32) < chances[ids]
            progress = (read + np.flatnonzero(stays)) / total
            rates = (FIRST_RATE + (LAST_RATE - FIRST_RATE) * progress).astype(f32)
            read += len(ids)
            ids, sentences = ids[stays], offsets_of(stays)[sentences]
            starts = range(0, len(ids), PIECE)
            list(pool.map(train_on, starts, rng.spawn(len(starts))))
    log.info("read %d tokens, %.0f a second", read, read / (time.perf_counter() - began))
    return inputs[:, :size]


def chances_to_stay(frequencies: np.ndarray) -> np.ndarray:
    rarity = COMMON * frequencies.sum() / frequencies
    return np.minimum(1, np.sqrt(rarity) + rarity).astype(f32)


def draw_noise(bounds: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Words by their cumulative weights: evenly spaced draws from a random start, then shuffled."""
    ends = np.minimum((bounds * (count / bounds[-1]) + rng.random()).astype(int), count)
    ends[-1] = count
    return rng.permuted(np.repeat(np.arange(len(bounds)), np.diff(ends, prepend=0)))


def draw_examples(
    centres: np.ndarray, sentences: np.ndarray, settings: Word2Vec, rng: np.random.Generator
) -> Examples:
    """Each window has a random width. CBOW takes it whole, and skip-gram word by word."""
    reach = rng.integers(1, settings.window + 1, len(centres))
    sentence = np.searchsorted(sentences, centres, "right") - 1
    firsts = np.maximum(centres - reach, sentences[sentence])
    ends = np.minimum(centres + reach + 1, sentences[sentence + 1])
    if settings.type == "skipgram":
        firsts, centres = ranges(firsts, ends - firsts), np.repeat(centres, ends - firsts)
        ends = firsts + 1
    has_context = (firsts != centres) | (ends != centres + 1)
    return Examples(firsts[has_context], ends[has_context], centres[has_context])


@kernel
def update(
    inputs: np.ndarray,
    outputs: np.ndarray,
    ids: np.ndarray,
    firsts: np.ndarray,
    ends: np.ndarray,
    centres: np.ndarray,
    targets: np.ndarray,
    rates: np.ndarray,
) -> None:
    """One step for each example. Its first target is the true word, and the others are noise."""
    width = u64(inputs.shape[1])
    total, change = np.zeros(width, f32), np.zeros(width, f32)
    logits, steps = np.empty(targets.shape[1], f32), np.empty(targets.shape[1], f32)
    for n in range(len(targets)):
        ahead, count = min(n + 2, len(targets) - 1), 0
        _fetch(inputs, ids[ends[ahead] - 1])
        for j in range(width):
            total[j] = change[j] = 0
        for place in range(firsts[n], ends[n]):
            if place != centres[n]:
                word, count = u64(ids[place]), count + 1
                for j in range(width):
                    total[j] += inputs[word, j]

        for k in range(len(steps)):
            _fetch(outputs, targets[ahead, k])
            word, product = u64(targets[n, k]), f32(0)
            for j in range(width):
                product += total[j] * outputs[word, j]
            logits[k] = product / f32(count)
        for k in range(len(steps)):
            teaches = (abs(logits[k]) < CERTAIN) & ((k == 0) | (targets[n, k] != targets[n, 0]))
            steps[k] = f32(teaches) * rates[n] * (f32(k == 0) - sigmoid(logits[k]))
        for k in range(len(steps)):
            word, step, shared = u64(targets[n, k]), steps[k], steps[k] / f32(count)
            if step:
                for j in range(width):
                    change[j] += step * outputs[word, j]
                    outputs[word, j] += shared * total[j]

        # As in gensim and the original, each word of a window gets the whole of the mean's change.
        for place in range(firsts[n], ends[n]):
            if place != centres[n]:
                word = u64(ids[place])
                for j in range(width):
                    inputs[word, j] += change[j]


@inlined
def _fetch(matrix: np.ndarray, row: int) -> None:
    for j in range(0, matrix.shape[1], 16):
        prefetch(matrix, row * matrix.shape[1] + j)
