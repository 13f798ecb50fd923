"""The LSTM's passes over a packed batch, in float32.

Texts are sorted longest first and stored step by step: rows `starts[t]` to `starts[t + 1]` are
step t of the texts that are still running. Nothing is padded. BLAS does the products.
"""

import numpy as np

from affectprep.compiled import inlined, kernel

f32 = np.float32
ONE, HALF = f32(1), f32(0.5)
TINY = f32(1e-25)  # below this a gradient is zero; subnormal floats are many times slower


@inlined
def tanh(x: np.float32) -> np.float32:
    """A rational fit on [-9, 9] that is exact to float32 and, unlike libm's, vectorises."""
    x = f32(9) if x > f32(9) else f32(-9) if x < f32(-9) else x
    s = x * x
    p = f32(3.48658075e-3) + s * (f32(2.04718127e-5) + s * f32(1.31842012e-8))
    q = f32(2.58419748e-2) + s * (f32(3.27138356e-4) + s * f32(7.70265379e-7))
    return (
        x
        * (f32(0.999999906) + s * (f32(0.133731967) + s * p))
        / (ONE + s * (f32(0.467064936) + s * q))
    )


@kernel
def pack(ids: np.ndarray, lengths: np.ndarray, order: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The tokens step by step, and where each step starts. The last two starts are the end."""
    firsts = np.cumsum(lengths) - lengths
    starts = np.full(lengths[order[0]] + 2, len(ids))
    packed = np.empty_like(ids)
    row = 0
    for t in range(len(starts) - 2):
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
) -> np.ndarray:
    """Each text's last state. Fills in each token's gates and cell, and the state before it."""
    units = len(recurrent)
    final = np.empty((starts[1], units), f32)
    no_cell = np.zeros(units, f32)
    gates[: starts[1]] = 0
    for t in range(len(starts) - 2):
        start, end = starts[t], starts[t + 1]
        if t:
            np.dot(previous[start:end], recurrent, gates[start:end])
        for text in range(end - start):
            z, x = gates[start + text], projected[ids[start + text]]
            for j in range(4 * units):
                z[j] += x[j] + bias[j]
            i, f, g, o = z[:units], z[units : 2 * units], z[2 * units : 3 * units], z[3 * units :]
            _sigmoid(z[: 2 * units])
            _sigmoid(o)
            before = cells[starts[t - 1] + text] if t else no_cell
            cell = cells[start + text]
            for j in range(units):
                g[j] = tanh(g[j])
                cell[j] = f[j] * before[j] + i[j] * g[j]
            state = previous[end + text] if end + text < starts[t + 2] else final[text]
            for j in range(units):
                state[j] = o[j] * tanh(cell[j])
    return final


@inlined
def _sigmoid(values: np.ndarray) -> None:
    for j in range(len(values)):
        values[j] = HALF + HALF * tanh(HALF * values[j])


@kernel
def backward(
    d_state: np.ndarray,
    ids: np.ndarray,
    starts: np.ndarray,
    recurrent_t: np.ndarray,
    gates: np.ndarray,
    cells: np.ndarray,
    d_projected: np.ndarray,
) -> None:
    """From the gradient of the last states. `gates` is overwritten by its inputs' gradient."""
    units = d_state.shape[1]
    d_cell = np.zeros_like(d_state)
    no_cell = np.zeros(units, f32)
    d_projected[:] = 0
    for t in range(len(starts) - 3, -1, -1):
        start, end = starts[t], starts[t + 1]
        for text in range(end - start):
            z, cell, dh, dc = gates[start + text], cells[start + text], d_state[text], d_cell[text]
            i, f, g, o = z[:units], z[units : 2 * units], z[2 * units : 3 * units], z[3 * units :]
            before = cells[starts[t - 1] + text] if t else no_cell
            for j in range(units):
                squashed = tanh(cell[j])
                d = dh[j] if abs(dh[j]) > TINY else f32(0)
                total = dc[j] + d * o[j] * (ONE - squashed * squashed)
                dc[j] = total if abs(total) > TINY else f32(0)
                o[j] = d * squashed * o[j] * (ONE - o[j])
            for j in range(units):
                d_i = dc[j] * g[j] * i[j] * (ONE - i[j])
                g[j] = dc[j] * i[j] * (ONE - g[j] * g[j])
                i[j] = d_i
            for j in range(units):
                dc[j] *= f[j]
                f[j] = dc[j] * before[j] * (ONE - f[j])
            total_of_word = d_projected[ids[start + text]]
            for j in range(4 * units):
                total_of_word[j] += z[j]
        if t:  # the rows past these belong to shorter texts, whose turn is yet to come
            np.dot(gates[start:end], recurrent_t, d_state[: end - start])


@kernel
def adam(
    weights: np.ndarray, gradient: np.ndarray, mean: np.ndarray, square: np.ndarray, rate: float
) -> None:
    """Keras's form, with the correction of bias already in the rate."""
    for j in range(len(weights)):
        m = mean[j] + f32(0.1) * (gradient[j] - mean[j])
        mean[j] = f32(0) if abs(m) < TINY else m
        square[j] += f32(0.001) * (gradient[j] * gradient[j] - square[j])
        weights[j] -= f32(rate) * m / (np.sqrt(square[j]) + f32(1e-7))
