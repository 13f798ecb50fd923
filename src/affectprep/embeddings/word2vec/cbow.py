"""CBOW, in which the mean of a window predicts the word at its centre.

The expected gradient is word2vec's. Two things save work:

- The text goes in stretches. Running sums over a stretch give any window's sum as a difference,
  and carry any window's change back, so an input row is read and written once, not once a window.
- Four neighbouring tokens share their noise words.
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
from affectprep.simd import (
    LANES,
    add_to,
    aligned_zeros,
    counting,
    load,
    padded,
    prefetch,
    spread,
    store,
)

f32, u64 = np.float32, np.uint64  # an unsigned index needs no test for being negative
STRETCH = 32  # tokens that see the input rows as they were before any of them
REPEATS = 4  # of one word in a stretch. More would overshoot, as each steps from the same place.
TALLIES = 256  # words that are equal modulo this share a tally, which only shortens a stretch
TOKENS_PER_DRAW = 4


class Room(NamedTuple):
    """What one thread works in. The first two have a row for each token that a stretch sees."""

    sums: np.ndarray  # of the parts of all tokens before it
    jumps: np.ndarray  # how its change differs from that of the token before it
    tallies: np.ndarray  # of the words in a stretch
    hidden: np.ndarray  # of four tokens; later their changes
    targets: np.ndarray
    steps: np.ndarray  # of each token on each target; at first the logits


def shared_noise(settings: Word2VecSettings) -> int:
    """Eight shared words stand for each token's five. Fewer cost accuracy on analogies."""
    return 4 * max(2, round(2 * settings.negatives / 5))


def shortest_reach(window: int) -> int:
    return 1


def train(model: Model, windows: Windows, parts: Parts, lesson: Lesson) -> None:
    tokens, width = STRETCH + 2 * lesson.window + 1, model.inputs.shape[1]
    room = Room(
        sums=aligned_zeros((tokens, width)),
        jumps=aligned_zeros((tokens, width)),
        tallies=np.zeros(TALLIES, np.uint8),
        hidden=aligned_zeros((4, width)),
        targets=np.zeros(4 + lesson.shared, np.uint32),
        steps=aligned_zeros((4, padded(4 + lesson.shared))),
    )
    _train(model, windows, parts, lesson, room)


@kernel
def _train(model: Model, windows: Windows, parts: Parts, lesson: Lesson, room: Room) -> None:
    start = 0
    while start < len(windows.words):
        stop = start + _length_of_stretch(windows.words[start : start + STRETCH], room.tallies)
        first, end = joint_window(windows, start, stop)
        _sum_up(model.inputs, parts, first, end, room.sums)
        for four in range(start, stop, 4):
            _take_means(windows, parts, room, four, first)
            _predict(model, windows, lesson, room, four)
            _note_changes(windows, room, four, first)
        _hand_out(model.inputs, parts, first, end, room.jumps)
        start = stop


@inlined
def _length_of_stretch(words: np.ndarray, tallies: np.ndarray) -> int:
    """In whole fours, and short of the token at which a word comes too often."""
    for k in range(TALLIES):
        tallies[k] = 0
    for token in range(len(words)):
        k = words[token] % TALLIES
        tallies[k] += 1
        if tallies[k] > REPEATS:
            return token // 4 * 4
    return len(words)


@inlined
def _sum_up(inputs: np.ndarray, parts: Parts, first: int, end: int, sums: np.ndarray) -> None:
    """Row t of `sums` becomes the sum of all parts of the first t tokens."""
    before = 0
    for k in range(parts.offsets[u64(first)], parts.offsets[u64(end)]):
        row, after = parts.rows[k], parts.tokens[k] - first + 1
        coming = coming_row(parts, k)
        for column in range(0, inputs.shape[1], LANES):
            store(sums, after, column, load(sums, before, column) + load(inputs, row, column))
            prefetch(inputs, coming, column)
        before = after


@inlined
def _bounds(windows: Windows, place: int, origin: int) -> tuple[int, int, int]:
    """A window's first token, centre and end, as rows of the room."""
    return windows.firsts[u64(place)] - origin, place - origin, windows.ends[u64(place)] - origin


@inlined
def _take_means(windows: Windows, parts: Parts, room: Room, start: int, origin: int) -> None:
    sums, counts = room.sums, parts.offsets[origin:]
    for i in range(4):
        first, centre, end = _bounds(windows, start + i, origin)
        own = counts[u64(centre + 1)] - counts[u64(centre)]
        share = f32(1) / max(f32(counts[u64(end)] - counts[u64(first)] - own), f32(1))
        for column in range(0, sums.shape[1], LANES):
            before = load(sums, centre, column) - load(sums, first, column)
            after = load(sums, end, column) - load(sums, centre + 1, column)
            store(room.hidden, i, column, share * (before + after))


@inlined
def _predict(model: Model, windows: Windows, lesson: Lesson, room: Room, start: int) -> None:
    """The targets are the four tokens' own words, and then the noise."""
    hidden, targets, steps = room.hidden, room.targets, room.steps
    draw = start // TOKENS_PER_DRAW * lesson.shared
    for i in range(4):
        targets[i] = windows.words[u64(start + i)]
    for k in range(lesson.shared):
        targets[u64(4 + k)] = lesson.noise[u64(draw + k)]
    fetch_four(model.outputs, windows.words, start + 8)
    use_own_copies(targets, lesson)
    score(hidden, model.outputs, targets, steps)

    rate, as_noise = f32(lesson.rate - start * lesson.decay), f32(lesson.negatives / lesson.shared)
    for i in range(4):
        for k in range(0, len(targets), LANES):
            places = counting(k)
            as_true = abs(places - i) < 1
            slope = gradient(load(steps, i, k), as_true, as_noise * (places >= 4), lesson.certain)
            store(steps, i, k, rate * slope)
    coming = lesson.noise[draw + 2 * lesson.shared : draw + 3 * lesson.shared]
    learn(hidden, model.outputs, targets, steps, coming)


@inlined
def _note_changes(windows: Windows, room: Room, start: int, origin: int) -> None:
    """A window's change begins at its first token, skips its centre, and stops at its end."""
    jumps = room.jumps
    for i in range(4):
        first, centre, end = _bounds(windows, start + i, origin)
        for column in range(0, jumps.shape[1], LANES):
            change = load(room.hidden, i, column)
            add_to(jumps, first, column, change)
            add_to(jumps, centre, column, 0 - change)
            add_to(jumps, centre + 1, column, change)
            add_to(jumps, end, column, 0 - change)


@inlined
def _hand_out(inputs: np.ndarray, parts: Parts, first: int, end: int, jumps: np.ndarray) -> None:
    """Add up the jumps to each token's change. They are left zero for the next stretch."""
    for column in range(0, jumps.shape[1], LANES):
        change = spread(0)
        for token in range(end - first):
            change += load(jumps, token, column)
            store(jumps, token, column, change)
    add_to_parts(inputs, parts, first, end, jumps)
    for token in range(end - first + 1):
        for column in range(0, jumps.shape[1], LANES):
            store(jumps, token, column, spread(0))
