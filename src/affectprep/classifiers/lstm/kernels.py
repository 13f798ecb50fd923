"""The LSTM's passes over a packed batch, in float32.

Texts are sorted longest first and stored step by step: rows `starts[t]` to `starts[t + 1]` are
step t of the texts that are still running. No text is padded. The units fill whole vectors.
"""

from typing import Any

import numpy as np

from affectprep.classifiers.lstm.products import (
    add_outer_products,
    multiply,
    panels,
    room_for,
)
from affectprep.compiled import inlined, kernel, sigmoid, tanh
from affectprep.simd import LANES, LINE, add_to, aligned_zeros, load, prefetch, store

f32 = np.float32
ONE = f32(1)
TINY = f32(1e-25)  # below this a gradient is zero; subnormal floats are many times slower
AHEAD = 6  # tokens, by which a word's row is asked for before it is needed


@kernel
def pack(ids: np.ndarray, lengths: np.ndarray, order: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The tokens step by step, and where each step starts."""
    firsts = np.cumsum(lengths) - lengths
    starts = np.full(lengths[order[0]] + 1, len(ids))
    packed = np.empty_like(ids)
    row = 0
    for t in range(len(starts) - 1):
        starts[t] = row
        for text in order:
            if lengths[text] <= t:
                break
            packed[row] = ids[firsts[text] + t]
            row += 1
    return packed, starts


@kernel
def forward(
    projected: np.ndarray,
    ids: np.ndarray,
    starts: np.ndarray,
    recurrent: np.ndarray,
    bias: np.ndarray,
    gates: np.ndarray,
    cells: np.ndarray,
    states: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Of each text's states: the last, the sum, the maximum, and the step of that maximum.

    Fills in each token's gates, cell and state, unless those arrays are empty.
    """
    texts, n = starts[1], len(recurrent)
    each = aligned_zeros((5, texts, n))
    state, cell, total, top, top_step = each[0], each[1], each[2], each[3], each[4]
    top[:] = -2
    strips, mixed = panels(recurrent), room_for(texts, 4 * n)
    for t in range(len(starts) - 1):
        start, end = starts[t], starts[t + 1]
        if t:  # the rows past these belong to shorter texts, which have ended
            multiply(state[: end - start], strips, mixed)
        for row in range(start, end):
            text, word = row - start, ids[row]
            _ask_for(projected, ids, row + AHEAD)
            for j in range(0, n, LANES):
                write = sigmoid(_input(mixed, text, projected, word, bias, j))
                keep = sigmoid(_input(mixed, text, projected, word, bias, n + j))
                new = tanh(_input(mixed, text, projected, word, bias, 2 * n + j))
                show = sigmoid(_input(mixed, text, projected, word, bias, 3 * n + j))
                held = keep * load(cell, text, j) + write * new
                shown = show * tanh(held)
                store(cell, text, j, held)
                store(state, text, j, shown)
                best, step = load(top, text, j), load(top_step, text, j)
                add_to(total, text, j, shown)
                store(top, text, j, max(shown, best))
                store(top_step, text, j, max(step, (best < shown) * f32(t)))
                if len(gates):
                    for i, gate in enumerate((write, keep, new, show)):
                        store(gates, row, i * n + j, gate)
                    store(cells, row, j, held)
                    store(states, row, j, shown)
    return state, total, top, top_step


@inlined
def _input(
    mixed: np.ndarray, text: int, projected: np.ndarray, word: int, bias: np.ndarray, j: int
) -> Any:
    return load(mixed, text, j) + load(projected, word, j) + load(bias, 0, j)


@inlined
def _ask_for(by_word: np.ndarray, ids: np.ndarray, row: int) -> None:
    word = ids[min(row, len(ids) - 1)]
    for j in range(0, by_word.shape[1], LINE):
        prefetch(by_word, word, j)


@kernel
def backward(
    d_state: np.ndarray,
    d_total: np.ndarray,
    d_top: np.ndarray,
    top_step: np.ndarray,
    ids: np.ndarray,
    starts: np.ndarray,
    recurrent: np.ndarray,
    gates: np.ndarray,
    cells: np.ndarray,
    states: np.ndarray,
    d_projected: np.ndarray,
) -> np.ndarray:
    """From the gradients of what `forward` gave. Adds to `d_projected`; returns `recurrent`'s."""
    texts, n = d_state.shape
    d_cell, d_gates = aligned_zeros((texts, n)), aligned_zeros((texts, 4 * n))
    strips, mixed, d_recurrent = panels(recurrent.T), room_for(texts, n), room_for(n, 4 * n)
    for t in range(len(starts) - 2, -1, -1):
        start, end, before = starts[t], starts[t + 1], starts[max(t - 1, 0)]
        going_on = starts[min(t + 2, len(starts) - 1)] - end  # the other texts end at this step
        for row in range(start, end):
            text, word = row - start, ids[row]
            _ask_for(d_projected, ids, row + AHEAD)
            for j in range(0, n, LANES):
                write, keep = load(gates, row, j), load(gates, row, n + j)
                new, show = load(gates, row, 2 * n + j), load(gates, row, 3 * n + j)
                squashed = tanh(load(cells, row, j))
                past = f32(t > 0) * load(cells, before + text, j)
                d_later = load(mixed, text, j) if text < going_on else load(d_state, text, j)
                is_top = ONE - (load(top_step, text, j) != f32(t))
                d_shown = _flushed(d_later + load(d_total, text, j) + is_top * load(d_top, text, j))
                d_held = _flushed(
                    load(d_cell, text, j) + d_shown * show * (ONE - squashed * squashed)
                )
                store(d_cell, text, j, d_held * keep)
                d_inputs = (
                    d_held * new * write * (ONE - write),
                    d_held * past * keep * (ONE - keep),
                    d_held * write * (ONE - new * new),
                    d_shown * squashed * show * (ONE - show),
                )
                for i, d_input in enumerate(d_inputs):
                    store(d_gates, text, i * n + j, d_input)
                    add_to(d_projected, word, i * n + j, d_input)
        if t:
            multiply(d_gates[: end - start], strips, mixed)
            add_outer_products(states[before : before + end - start], d_gates, d_recurrent)
    return d_recurrent[:n]


@inlined
def _flushed(x: Any) -> Any:
    """Of a number or a vector."""
    return x * (abs(x) >= TINY)


@kernel
def drop_out(values: np.ndarray, draws: np.ndarray, share: float) -> None:
    """`draws` are random numbers of 16 bits."""
    least, scale = np.uint16(share * 2**16), f32(1 / (1 - share))
    for j in range(len(values)):
        values[j] *= scale if draws[j] >= least else f32(0)


@kernel
def adam(
    weights: np.ndarray, gradient: np.ndarray, mean: np.ndarray, square: np.ndarray, rate: float
) -> None:
    """Keras's form, with the correction of bias already in the rate."""
    for j in range(len(weights)):
        m = mean[j] + f32(0.1) * (gradient[j] - mean[j])
        mean[j] = _flushed(m)
        square[j] += f32(0.001) * (gradient[j] * gradient[j] - square[j])
        weights[j] -= f32(rate) * m / (np.sqrt(square[j]) + f32(1e-7))
