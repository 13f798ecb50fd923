"""Skip-gram, in which a word predicts each word of its window.

The expected gradient is word2vec's, but less is left to chance:

- No window is drawn. Each pair counts by the chance that a random window would hold it.
- Four neighbouring tokens share one list of targets: the words that they see, and some noise words.
  Each noise word counts for its share of all the draws that a token's pairs would have made.
"""

from typing import NamedTuple

import numpy as np

from affectprep.compiled import inlined, kernel
from affectprep.embeddings.word2vec.parts import Parts, coming_row
from affectprep.embeddings.word2vec.sampling import Windows, joint_window
from affectprep.embeddings.word2vec.settings import Word2VecSettings
from affectprep.embeddings.word2vec.tiles import (
    Lesson,
    Model,
    add_to_parts,
    fetch_four,
    gradient,
    learn,
    score,
    use_own_copies,
)
from affectprep.simd import LANES, aligned_zeros, counting, load, padded, prefetch, spread, store

f32, u64 = np.float32, np.uint64  # an unsigned index needs no test for being negative
TOKENS_PER_DRAW = 16  # the same noise words serve so many tokens, and stay in the cache meanwhile


class Room(NamedTuple):
    """What one thread works in."""

    hidden: np.ndarray  # of four tokens; later their changes
    targets: np.ndarray
    steps: np.ndarray  # of each token on each target; at first the logits


def shared_noise(settings: Word2VecSettings) -> int:
    """24 stand for a token's 55 draws at a window of ten. Fewer cost accuracy on analogies.

    More draws or a higher rate get more, so that no noise word takes a larger step than there.
    """
    draws = settings.negatives * (settings.window + 1)
    rate = min(settings.learning_rate, 0.2)  # a bound on the work, as little converges beyond it
    return 4 * max(6, round(6 * draws / 55 * rate / 0.025))


def shortest_reach(window: int) -> int:
    return window


def train(model: Model, windows: Windows, parts: Parts, lesson: Lesson) -> None:
    targets = padded(4 + 2 * lesson.window + lesson.shared + 2)
    hidden, steps = aligned_zeros((4, model.inputs.shape[1])), aligned_zeros((4, targets))
    _train(model, windows, parts, lesson, Room(hidden, np.zeros(targets, np.uint32), steps))


@kernel
def _train(model: Model, windows: Windows, parts: Parts, lesson: Lesson, room: Room) -> None:
    for start in range(0, len(windows.words), 4):
        _train_four(model, windows, parts, lesson, room, start)


@inlined
def _train_four(
    model: Model, windows: Windows, parts: Parts, lesson: Lesson, room: Room, start: int
) -> None:
    _take_means(model.inputs, parts, start, room.hidden)
    fetch_four(model.outputs, windows.words, start + lesson.window + 8)

    # The targets are the joint window, and then about as much noise as is asked, to end in a four.
    first, end = joint_window(windows, start, start + 4)
    seen = end - first
    noisy = (seen + lesson.shared + 2) // 4 * 4 - seen
    drawn = lesson.shared + 4
    draw = start // TOKENS_PER_DRAW * drawn
    targets = room.targets[: seen + noisy]
    for k in range(seen):
        targets[u64(k)] = windows.words[u64(first + k)]
    for k in range(noisy):
        targets[u64(seen + k)] = lesson.noise[u64(draw + k)]
    use_own_copies(targets, lesson)

    score(room.hidden, model.outputs, targets, room.steps)
    _logits_to_steps(windows, lesson, room.steps, start, first, end, noisy)
    # Each four that this draw serves fetches its share of the next draw.
    share = drawn // (TOKENS_PER_DRAW // 4)
    coming = draw + drawn + start % TOKENS_PER_DRAW // 4 * share
    learn(room.hidden, model.outputs, targets, room.steps, lesson.noise[coming : coming + share])
    add_to_parts(model.inputs, parts, start, start + 4, room.hidden)


@inlined
def _logits_to_steps(
    windows: Windows,
    lesson: Lesson,
    steps: np.ndarray,
    start: int,
    first: int,
    end: int,
    noisy: int,
) -> None:
    """The targets are the tokens from `first` up to `end`, and then `noisy` noise words."""
    rate, window = f32(lesson.rate - start * lesson.decay), lesson.window
    for i in range(4):
        centre = start + i
        own_first, own_end = windows.firsts[u64(centre)], windows.ends[u64(centre)]
        pairs = _pairs(centre - own_first, window) + _pairs(own_end - 1 - centre, window)
        as_noise = pairs * f32(lesson.negatives / noisy)
        for k in range(0, end - first + noisy, LANES):
            places = counting(first + k)
            sees = (places >= own_first) * (places < own_end) * (places != centre)
            as_true = sees * (window + 1 - abs(places - centre)) * f32(1 / window)
            slope = gradient(load(steps, i, k), as_true, as_noise * (places >= end), lesson.certain)
            store(steps, i, k, rate * slope)


@inlined
def _pairs(neighbours: int, window: int) -> np.float32:
    """How many of so many neighbours on one side a random window holds, on average."""
    return f32(neighbours * (2 * window + 1 - neighbours)) * f32(0.5 / window)


@inlined
def _take_means(inputs: np.ndarray, parts: Parts, start: int, hidden: np.ndarray) -> None:
    for i in range(4):
        for column in range(0, inputs.shape[1], LANES):
            store(hidden, i, column, spread(0))
    for k in range(parts.offsets[u64(start)], parts.offsets[u64(start + 4)]):
        row, token = parts.rows[k], parts.tokens[k]
        share = f32(1) / f32(parts.offsets[u64(token + 1)] - parts.offsets[token])
        coming = coming_row(parts, k)
        for column in range(0, inputs.shape[1], LANES):
            so_far = load(hidden, token - start, column)
            store(hidden, token - start, column, so_far + share * load(inputs, row, column))
            prefetch(inputs, coming, column)
