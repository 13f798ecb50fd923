"""What is left to chance: which tokens stay, how far a window reaches, and the noise words."""

from typing import NamedTuple

import numpy as np

from affectprep.compiled import inlined, kernel

u64 = np.uint64  # an unsigned index needs no test for being negative
ALWAYS = 2**32 - 1  # a chance is kept as a whole number, to compare with 32 random bits


class Windows(NamedTuple):
    """The tokens that stayed. Token p sees the others from `firsts[p]` up to `ends[p]`.

    They come in fours. The last four is filled up with tokens that see only themselves.
    """

    words: np.ndarray
    firsts: np.ndarray
    ends: np.ndarray


def chances_to_stay(frequencies: np.ndarray, subsample: float) -> np.ndarray:
    """A word with well over the share `subsample` of the tokens is thinned out. 0 keeps all."""
    if not subsample:
        return np.full(len(frequencies), ALWAYS, np.uint32)
    rarity = subsample * frequencies.sum() / frequencies
    return (np.minimum(1, np.sqrt(rarity) + rarity) * ALWAYS).astype(np.uint32)


def noise_table(frequencies: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """Each word in proportion to its frequency ** 0.75, shuffled, so any slice is a fair draw."""
    bounds = np.cumsum(frequencies**0.75)
    ends = np.rint(bounds * (size / bounds[-1])).astype(np.int64)
    table = np.repeat(np.arange(len(ends), dtype=np.uint32), np.diff(ends, prepend=0))
    rng.shuffle(table)
    return table


@inlined
def _next_random(state: np.uint64) -> tuple[np.uint64, np.uint64]:
    """The next state and 32 bits, by Knuth's linear generator. NumPy's are slower in a kernel."""
    state = state * u64(6364136223846793005) + u64(1442695040888963407)
    return state, state >> u64(32)


@kernel
def draw_windows(
    piece: np.ndarray, chances: np.ndarray, shortest: int, longest: int, seed: int
) -> Windows:
    """Thin the piece out, and give each token that stays a reach between the two limits.

    A token that is left alone in its sentence is dropped.
    """
    words = np.empty(len(piece) + 3, np.uint32)
    firsts, ends = np.empty(len(words), np.int32), np.empty(len(words), np.int32)
    state = u64(seed)
    first = end = 0  # of the sentence at hand
    for turn in range(len(piece)):
        token = piece[turn]
        words[u64(end)] = word = u64(max(token, ~token))
        state, bits = _next_random(state)
        end += bits <= chances[word]  # the processor would often guess an `if` wrongly
        if token < 0 or turn == len(piece) - 1:
            if end - first < 2:
                end = first
            for place in range(first, end):
                state, bits = _next_random(state)
                reach = shortest + (int(np.int64(bits)) * (longest - shortest + 1) >> 32)
                firsts[u64(place)] = max(first, place - reach)
                ends[u64(place)] = min(end, place + reach + 1)
            first = end
    while end % 4:
        words[end], firsts[end], ends[end] = 0, end, end + 1
        end += 1
    return Windows(words[:end], firsts[:end], ends[:end])


@inlined
def joint_window(windows: Windows, start: int, stop: int) -> tuple[int, int]:
    """From the first to the end of all that these tokens see."""
    first, end = start, stop
    for place in range(start, stop):
        first, end = min(first, windows.firsts[u64(place)]), max(end, windows.ends[u64(place)])
    return first, end
