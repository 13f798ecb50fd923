"""The cross-entropy of a sigmoid or a softmax."""

import numpy as np


def log_probabilities(logits: np.ndarray) -> np.ndarray:
    """A sigmoid is the softmax of its logit and a zero, so one formula serves both losses."""
    if logits.shape[1] == 1:
        logits = np.column_stack([np.zeros_like(logits), logits])
    shifted = logits - logits.max(axis=1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))


def loss(logits: np.ndarray, labels: np.ndarray) -> tuple[float, np.ndarray]:
    """The mean cross-entropy, and its gradient by the logits."""
    logs = log_probabilities(logits)
    right = np.arange(len(labels)), labels
    gradient = np.exp(logs)
    gradient[right] -= 1
    return float(-logs[right].mean()), gradient[:, -logits.shape[1] :] / np.float32(len(labels))
