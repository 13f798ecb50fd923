"""GloVe's co-occurrence counts, in bounded memory.

A pair at distance d adds 1/d. Counts are whole multiples of a common unit, so their sums are exact
and no order of shards or blocks changes them. Each pair is stored once, with its rarer word first.
"""

import math
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from affectprep.compiled import kernel
from affectprep.embeddings.vectors import check_read, frequent, numbered
from affectprep.text.blocks import Corpus
from affectprep.text.tokens import Tokens

PAIR = np.dtype([("key", "<i8"), ("count", "<i8")])  # the key is `row << 32 | column`
FILE = "pairs.bin"
BYTES_PER_PAIR = 160  # with the copies that merging and dealing make


def unit(window: int) -> int:
    return math.lcm(*range(1, window + 1))


def count_shard(
    corpus: Corpus, shard: Corpus, folder: Path, window: int, min_count: int, memory_mb: int
) -> None:
    index = {word: i for i, word in enumerate(frequent(corpus.counts, min_count))}
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        runs, read = [], 0
        for number, block in enumerate(shard):
            runs.append(Path(scratch, str(number)))
            _write(runs[-1], count_block(block, index, window, memory_mb))
            read += len(block.ids)
        check_read(read, sum(shard.counts.values()))
        if len(runs) == 1:
            runs[0].rename(folder / FILE)
        else:
            _write(folder / FILE, merge(runs, memory_mb))


def count_block(
    block: Tokens, index: dict[str, int], window: int, memory_mb: int
) -> Iterator[np.ndarray]:
    """Its pairs in order, a piece at a time. Rare words go before distances are counted."""
    ids = np.insert(*numbered(block, index), -1)  # no window crosses a -1
    places, starts = _places_by_word(ids, len(index))
    weights = np.array([0] + [unit(window) // d for d in range(1, window + 1)])
    buffer = np.empty(
        (max(min(memory_mb * 2**20 // BYTES_PER_PAIR, 2**20), len(index)), 2), np.int64
    )
    row = 0
    while row < len(index):
        row, filled = _count_rows(ids, places, starts, weights, row, buffer)
        yield buffer[:filled].view(PAIR).ravel()


def merge(runs: list[Path], memory_mb: int) -> Iterator[np.ndarray]:
    """The sums of some sorted files, in order, a piece at a time."""
    share = max(1, min(memory_mb * 2**20 // BYTES_PER_PAIR, 2**22) // max(1, len(runs)))
    with ExitStack() as stack:
        files = [stack.enter_context(run.open("rb")) for run in runs]
        held = [np.empty(0, PAIR) for _ in files]
        while True:
            held = [
                np.append(h, np.fromfile(f, PAIR, share - len(h)))
                for h, f in zip(held, files, strict=True)
            ]
            if not any(map(len, held)):
                return
            # Up to the lowest of the last keys, no file has anything more to add.
            limit = min(pairs["key"][-1] for pairs in held if len(pairs))
            cuts = [np.searchsorted(pairs["key"], limit, "right") for pairs in held]
            piece = np.concatenate([pairs[:cut] for pairs, cut in zip(held, cuts, strict=True)])
            held = [pairs[cut:] for pairs, cut in zip(held, cuts, strict=True)]
            yield _summed(piece) if len(files) > 1 else piece


def _summed(pairs: np.ndarray) -> np.ndarray:
    order = np.argsort(pairs["key"], kind="stable")
    keys = pairs["key"][order]
    firsts = np.flatnonzero(np.diff(keys, prepend=-1))
    summed = np.empty(len(firsts), PAIR)
    summed["key"], summed["count"] = keys[firsts], np.add.reduceat(pairs["count"][order], firsts)
    return summed


def _write(path: Path, pieces: Iterator[np.ndarray]) -> None:
    with path.open("wb") as file:
        file.writelines(piece.data for piece in pieces)


@kernel
def _places_by_word(ids: np.ndarray, words: int) -> tuple[np.ndarray, np.ndarray]:
    """A counting sort: word w stands at `places[starts[w] : starts[w + 1]]`."""
    starts = np.zeros(words + 2, np.int64)
    for word in ids:
        if word >= 0:
            starts[word + 2] += 1
    starts = np.cumsum(starts)
    places = np.empty(starts[-1], np.int32)
    for place, word in enumerate(ids):
        if word >= 0:
            places[starts[word + 1]] = place
            starts[word + 1] += 1
    return places, starts[:-1]


@kernel
def _count_rows(
    ids: np.ndarray,
    places: np.ndarray,
    starts: np.ndarray,
    weights: np.ndarray,
    first: int,
    out: np.ndarray,
) -> tuple[int, int]:
    """Whole rows, while `out` has room. Returns the next row, and how much of `out` is filled."""
    words = len(starts) - 1
    sums = np.zeros(words + 1, np.int64)  # the last takes what belongs to another row
    seen = np.zeros(words // 64 + 1, np.bool_)  # by 64 columns, to skip the empty stretches
    filled = 0
    for row in range(first, words):
        if filled + row + 1 > len(out):
            return row, filled
        for place in places[starts[row] : starts[row + 1]]:
            for direction in (-1, 1):
                for distance in range(1, len(weights)):
                    other = ids[place + direction * distance]
                    if other < 0:
                        break
                    column = other if other <= row else words
                    sums[column] += weights[distance]
                    seen[column >> 6] = True
        for stretch in range((row >> 6) + 1):
            if seen[stretch]:
                seen[stretch] = False
                for column in range(stretch << 6, min((stretch + 1) << 6, row + 1)):
                    if sums[column]:
                        out[filled, 0], out[filled, 1] = (row << 32) | column, sums[column]
                        sums[column] = 0
                        filled += 1
    return words, filled
