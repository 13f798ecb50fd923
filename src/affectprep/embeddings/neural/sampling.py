"""A softmax over a large vocabulary, estimated from a few of its words."""

from typing import Any

import keras
from keras import ops


def sampled_losses(
    states: Any, targets: Any, weights: Any, bias: Any, count: int, seeds: Any, first: int = 0
) -> Any:
    """Against negatives drawn by Zipf's law, which suits words numbered by frequency.

    The words before `first` are never a target, and are not drawn.
    """
    words = weights.shape[0] - first
    log_range = ops.log(words + 1.0)
    uniform = keras.random.uniform((count,), seed=seeds, dtype="float32")
    ranks = ops.minimum(ops.cast(ops.exp(uniform * log_range), "int32") - 1, words - 1)
    expected = count * ops.log1p(1 / (ops.cast(ranks, "float32") + 1)) / log_range
    negatives = first + ranks

    def rows(of: Any, numbers: Any) -> Any:
        return ops.cast(ops.take(of, numbers, axis=0), "float32")

    right = ops.sum(states * rows(weights, targets), -1) + rows(bias, targets)
    # Divided by their expected numbers, the other words' draws estimate the rest of the sum.
    wrong = ops.matmul(states, ops.transpose(rows(weights, negatives)))
    wrong += rows(bias, negatives) - ops.log(expected)
    wrong = ops.where(ops.equal(negatives, targets[:, None]), -1e9, wrong)
    return ops.logaddexp(right, ops.logsumexp(wrong, -1)) - right
