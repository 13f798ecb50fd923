"""word2vec (Mikolov et al., 2013) and fastText in numba, with gensim's objective and defaults.

gensim waits for each noise word's vector to come from memory. Here the examples are drawn first,
so that the vectors can be fetched ahead.
"""

import logging
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from affectprep.compiled import aligned_zeros, inlined, kernel, prefetch, sigmoid
from affectprep.embeddings.base import Training
from affectprep.embeddings.vectors import check_read, numbered
from affectprep.embeddings.word2vec.settings import Word2VecSettings
from affectprep.text.tokens import offsets_of, ranges

log = logging.getLogger(__name__)

f32, u64 = np.float32, np.uint64  # an unsigned index needs no test for being negative
FIRST_RATE, LAST_RATE = 0.025, 0.0001
COMMON = 0.001  # a word with more than this share of the tokens is thinned out
CERTAIN = f32(6)  # a logit beyond this takes no step
LANES = 8  # vectors are padded with zeros to whole registers
PIECE = 2**15  # words to predict whose noise is drawn at once; more would shuffle outside the cache


class Examples(NamedTuple):
    """Each reads the tokens from `first` up to `end`, but for the one at `hidden`.

    Example n predicts the tokens at `predicted[turns[n] : turns[n + 1]]`, one after another.
    """

    firsts: np.ndarray
    ends: np.ndarray
    hidden: np.ndarray
    turns: np.ndarray
    predicted: np.ndarray


def fit(job: Training[Any], counts: dict[str, int], parts: csr_array) -> np.ndarray:
    """The input rows. `parts` says which of them each word is made of."""
    settings, rng = job.settings, np.random.default_rng(job.seed)
    index = {word: i for i, word in enumerate(counts)}
    frequencies = np.array(list(counts.values()), float)
    chances, bounds = chances_to_stay(frequencies), np.cumsum(frequencies**0.75)
    certain = f32(np.inf) if settings.type == "fasttext-cbow" else CERTAIN  # as in gensim
    piece = PIECE if settings.type.endswith("cbow") else -(-PIECE // settings.window)
    size, width = settings.dimensions, -(-settings.dimensions // LANES) * LANES
    outputs, inputs = (aligned_zeros((count, width)) for count in parts.shape)
    inputs[:, :size] = (2 * rng.random((len(inputs), size), f32) - 1) / size

    def train_on(start: int, rng: np.random.Generator) -> None:
        # Only the piece and its margins are spelt out in rows: a block's n-grams are too many.
        near = slice(max(0, start - settings.window), start + piece + settings.window)
        centres = np.arange(start, min(start + piece, len(ids)))
        examples = draw_examples(centres - near.start, sentences - near.start, settings, rng)
        targets = np.empty((len(examples.predicted), 1 + settings.negatives), np.int32)
        noise = draw_noise(bounds, len(targets) * settings.negatives, rng)
        targets[:, 0] = ids[near][examples.predicted]
        targets[:, 1:] = noise.reshape(-1, settings.negatives)
        text = parts[ids[near]]
        update(inputs, outputs, text.indices, text.indptr, examples, targets, rates[near], certain)

    read, total, began = 0, settings.epochs * frequencies.sum(), time.perf_counter()
    with ThreadPoolExecutor(job.threads) as pool:  # threads use no locks
        for block in (block for _ in range(settings.epochs) for block in job.corpus):
            ids, sentences = numbered(block, index)
            stays = rng.random(len(ids), f32) < chances[ids]
            progress = (read + np.flatnonzero(stays)) / total
            rates = (FIRST_RATE + (LAST_RATE - FIRST_RATE) * progress).astype(f32)
            read += len(ids)
            ids, sentences = ids[stays], offsets_of(stays)[sentences]
            starts = range(0, len(ids), piece)
            list(pool.map(train_on, starts, rng.spawn(len(starts))))
    check_read(read, int(total))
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
    centres: np.ndarray, sentences: np.ndarray, settings: Word2VecSettings, rng: np.random.Generator
) -> Examples:
    """Each window has a random width. It predicts its centre (CBOW), or the centre predicts it."""
    reach = rng.integers(1, settings.window + 1, len(centres))
    sentence = np.searchsorted(sentences, centres, "right") - 1
    firsts = np.maximum(centres - reach, sentences[sentence])
    ends = np.minimum(centres + reach + 1, sentences[sentence + 1])
    firsts, ends, centres = (places[ends - firsts > 1] for places in (firsts, ends, centres))
    if settings.type.endswith("cbow"):
        return Examples(firsts, ends, centres, np.arange(len(centres) + 1), centres)
    others = ends - firsts - 1
    predicted = ranges(firsts, others)
    predicted += predicted >= np.repeat(centres, others)
    return Examples(centres, centres + 1, np.full_like(centres, -1), offsets_of(others), predicted)


@kernel
def update(
    inputs: np.ndarray,
    outputs: np.ndarray,
    rows: np.ndarray,
    starts: np.ndarray,
    examples: Examples,
    targets: np.ndarray,
    rates: np.ndarray,
    certain: np.float32,
) -> None:
    """One step for each turn. Its first target is the true word, and the others are noise.

    The token at place p is made of the input rows `rows[starts[p] : starts[p + 1]]`.
    """
    firsts, ends, hidden, turns, predicted = examples
    width = u64(inputs.shape[1])
    before, total, change = np.zeros(width, f32), np.zeros(width, f32), np.zeros(width, f32)
    logits, steps = np.empty(targets.shape[1], f32), np.empty(targets.shape[1], f32)
    for n in range(len(firsts)):
        coming = ends[min(n + 2, len(ends) - 1)] - 1
        for part in range(starts[coming], starts[coming + 1]):
            _fetch(inputs, rows[part])
        first, end = starts[firsts[n]], starts[ends[n]]
        gap, after = (starts[hidden[n]], starts[hidden[n] + 1]) if hidden[n] >= 0 else (end, end)
        count = f32(end - first - (after - gap))
        for j in range(width):
            before[j] = change[j] = 0
        for part in range(first, end):
            if not gap <= part < after:
                row = u64(rows[part])
                for j in range(width):
                    before[j] += inputs[row, j]

        for turn in range(turns[n], turns[n + 1]):
            ahead, rate = min(turn + 2, len(targets) - 1), rates[predicted[turn]]
            for j in range(width):  # as if each part had taken the earlier turns' change once
                total[j] = before[j] + count * change[j]
            for k in range(len(steps)):
                _fetch(outputs, targets[ahead, k])
                word, product = u64(targets[turn, k]), f32(0)
                for j in range(width):
                    product += total[j] * outputs[word, j]
                logits[k] = product / count
            for k in range(len(steps)):
                fair = (k == 0) | (targets[turn, k] != targets[turn, 0])
                teaches = fair & (abs(logits[k]) < certain)
                steps[k] = f32(teaches) * rate * (f32(k == 0) - sigmoid(logits[k]))
            for k in range(len(steps)):
                word, step, shared = u64(targets[turn, k]), steps[k], steps[k] / count
                if step:
                    for j in range(width):
                        change[j] += step * outputs[word, j]
                        outputs[word, j] += shared * total[j]

        # As in gensim and the originals, each row gets the whole of the mean's change.
        for part in range(first, end):
            if not gap <= part < after:
                row = u64(rows[part])
                for j in range(width):
                    inputs[row, j] += change[j]


@inlined
def _fetch(matrix: np.ndarray, row: int) -> None:
    for j in range(0, matrix.shape[1], 16):
        prefetch(matrix, row * matrix.shape[1] + j)
