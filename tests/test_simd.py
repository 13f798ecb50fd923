import numba
import numpy as np
import pytest
from numba.core.errors import TypingError
from scipy.special import expit

from affectprep import simd
from affectprep.compiled import sigmoid, tanh
from affectprep.simd import LANES, load, store


def test_each_operation_equals_numpys():
    @numba.njit
    def compute(given, out):
        a, b = load(given, 0, 1), load(given, 1, 1)
        results = (
            a * b + 2,
            1 - a / b,
            max(min(abs(a), b), 0.25),
            (a < b) + 2 * (a >= 0) + 4 * (simd.counting(5) != 6),
            simd.spread(simd.total(a)),
            tanh(20 * a),
            sigmoid(5 * a),
            simd.rough_inverse_root(abs(a)),
        )
        for row, result in enumerate(results):
            store(out, row, 0, result)
        simd.store_totals(out, 8, 0, (a, b, a * a, b * b))

    given = np.random.default_rng(0).standard_normal((2, LANES + 1), np.float32)
    out, (a, b) = np.zeros((9, LANES), np.float32), given[:, 1:]
    compute(given, out)
    expected = [
        a * b + 2,
        1 - a / b,
        np.maximum(np.minimum(abs(a), b), 0.25),
        (a < b) + 2 * (a >= 0) + 4 * (np.arange(LANES) != 1),
        np.full(LANES, a.sum()),
        np.tanh(20 * a),
        expit(5 * a),
    ]
    np.testing.assert_allclose(out[:7], expected, rtol=1e-5, atol=1e-6)
    np.testing.assert_allclose(out[7], abs(a) ** -0.5, rtol=0.04)
    np.testing.assert_allclose(out[8, :4], [a.sum(), b.sum(), a @ a, b @ b], rtol=1e-5)
    assert not out[8, 4:].any()


def test_a_nan_comes_through_tanh():
    assert np.isnan(tanh(np.float32("nan")))


def test_a_vector_must_lie_within_a_row_of_contiguous_float32():
    @numba.njit(boundscheck=True)
    def read(matrix, row, column):
        return simd.total(load(matrix, row, column))

    matrix = np.ones((2, LANES + 1), np.float32)
    assert read(matrix, 1, 1) == LANES
    for row, column in (0, 2), (2, 0), (-1, 0), (1, -1):
        with pytest.raises(IndexError):
            read(matrix, row, column)
    for other in matrix.astype(float), matrix[:, 1:], matrix[0]:
        with pytest.raises(TypingError):
            read(other, 0, 0)


@pytest.mark.parametrize("shape", [(1, 8), (3, 104), (2, 5000, 2, 104)])
def test_aligned_zeros_start_on_a_cache_line(shape):
    array = simd.aligned_zeros(shape)
    assert (array.shape, array.dtype, array.ctypes.data % 64) == (shape, "float32", 0)
    assert array.flags.c_contiguous and not array.any()
