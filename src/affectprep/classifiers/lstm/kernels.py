"""The LSTM's passes over a packed batch, in float32.

Texts are sorted longest first and stored step by step: rows `starts[t]` to `starts[t + 1]` are
step t of the texts that are still running. Nothing is padded.
"""

import numpy as np

from affectprep.classifiers.lstm.small_products import multiply, panels, room_for
from affectprep.compiled import inlined, kernel, sigmoid, tanh

f32, u64 = np.float32, np.uint64  # an unsigned index needs no test for being negative
ONE = f32(1)
TINY = f32(1e-25)  # below this a gradient is zero; subnormal floats are many times slower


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
    previous: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Of each text's states: the last, the sum, the maximum, and the step of that maximum.

    Fills in each token's gates and cell, and the state before it.
    """
    n = u64(len(recurrent))
    f, g, o = n, n + n, n + n + n  # where the gates after the input gate start
    state = np.empty((starts[1], len(recurrent)), f32)
    cell, total = np.zeros_like(state), np.zeros_like(state)
    top, top_step = np.full_like(state, -2), np.zeros(state.shape, np.int32)
    strips = panels(recurrent)
    mixed = room_for(len(state), strips)
    for t in range(len(starts) - 1):
        start, end = starts[t], starts[t + 1]
        if t:  # the rows past these belong to shorter texts, which have ended
            multiply(state[: end - start], strips, mixed)
        for text in range(u64(end - start)):
            row = u64(start) + text
            word = u64(ids[row])
            for j in range(g):
                gates[row, j] = sigmoid(mixed[text, j] + projected[word, j] + bias[j])
            for j in range(g, o):
                gates[row, j] = tanh(mixed[text, j] + projected[word, j] + bias[j])
            for j in range(o, o + n):
                gates[row, j] = sigmoid(mixed[text, j] + projected[word, j] + bias[j])
            for j in range(n):
                previous[row, j] = state[text, j]
            for j in range(n):
                cell[text, j] = (
                    gates[row, f + j] * cell[text, j] + gates[row, j] * gates[row, g + j]
                )
                cells[row, j] = cell[text, j]
            for j in range(n):
                state[text, j] = gates[row, o + j] * tanh(cell[text, j])
            for j in range(n):
                value, best, step = state[text, j], top[text, j], top_step[text, j]
                total[text, j] += value
                top[text, j] = max(value, best)
                top_step[text, j] = np.int32(t) if value > best else step
    return state, total, top, top_step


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
    d_projected: np.ndarray,
) -> None:
    """From the gradients of what `forward` gave. `gates` is overwritten by that of its inputs."""
    n = u64(d_state.shape[1])
    f, g, o = n, n + n, n + n + n
    d_cell = np.zeros_like(d_state)
    d_projected[:] = 0
    strips = panels(recurrent.T)
    mixed = room_for(len(d_state), strips)
    for t in range(len(starts) - 2, -1, -1):
        start, end = starts[t], starts[t + 1]
        has_past = f32(t > 0)
        for text in range(u64(end - start)):
            row, before = u64(start) + text, u64(starts[max(t - 1, 0)]) + text
            for j in range(n):
                is_top = f32(top_step[text, j] == np.int32(t))
                d_state[text, j] += d_total[text, j] + is_top * d_top[text, j]
            for j in range(n):
                squashed, gate, d = (
                    tanh(cells[row, j]),
                    gates[row, o + j],
                    _flushed(d_state[text, j]),
                )
                d_cell[text, j] = _flushed(d_cell[text, j] + d * gate * (ONE - squashed * squashed))
                gates[row, o + j] = d * squashed * gate * (ONE - gate)
            for j in range(n):
                gate, new = gates[row, j], gates[row, g + j]
                gates[row, j] = d_cell[text, j] * new * gate * (ONE - gate)
                gates[row, g + j] = d_cell[text, j] * gate * (ONE - new * new)
            for j in range(n):
                gate = gates[row, f + j]
                d_cell[text, j] *= gate
                gates[row, f + j] = d_cell[text, j] * has_past * cells[before, j] * (ONE - gate)
            word = u64(ids[row])
            for j in range(o + n):
                d_projected[word, j] += gates[row, j]
        if t:  # the rows past these belong to shorter texts, whose turn is yet to come
            multiply(gates[start:end], strips, mixed)
            for text in range(u64(end - start)):
                for j in range(n):
                    d_state[text, j] = mixed[text, j]


@inlined
def _flushed(x: np.float32) -> np.float32:
    return f32(0) if abs(x) < TINY else x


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
