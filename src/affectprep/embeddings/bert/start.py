"""Starting weights for a BERT with a small budget. They are then trained like any others.

From random weights, BERT spends thousands of steps at a unigram model's loss: first to learn the
pieces' frequencies, and then until attention finds a piece's neighbours. It needs both to move on.
"""

from typing import Any

import numpy as np
from keras import ops

from affectprep.embeddings.neural.pretraining import log_frequencies

GOLDEN = 0.618034  # its multiples spread evenly, so no two positions get like waves


def know_frequencies(head: Any, counts: np.ndarray) -> None:
    _weight(head, "output_bias").assign(log_frequencies(counts))


def attend_to_neighbours(backbone: Any) -> None:
    """In the first layer, one head looks at the piece before, and one at the piece after.

    The first dimensions of a position start as waves, which a query's weights shift by a step.
    """
    layer, names = backbone.transformer_layers[0], ("query", "key", "value", "attention_output")
    weights = [
        backbone.position_embedding.position_embeddings,
        *(_weight(layer, f"{name}/kernel") for name in names),
    ]
    values = [np.array(ops.convert_to_numpy(weight)) for weight in weights]
    positions, query, key, value, output = values
    width, heads, head_width = query.shape
    waves = min(head_width // 2, width // 4)
    size, speeds = 2 * waves, np.pi * (np.arange(1, waves + 1) * GOLDEN % 1)
    angles = np.outer(np.arange(len(positions)), speeds)
    positions[:, :size] = 0.1 * np.hstack([np.cos(angles), np.sin(angles)])  # tokens have 0.02
    for head, step in zip(range(heads), (-1, 1), strict=False):
        cos, sin = np.diag(np.cos(step * speeds)), np.diag(np.sin(step * speeds))
        query[:size, head, :size] = np.block([[cos, sin], [-sin, cos]])
        key[:size, head, :size] = 0.6 * np.eye(size)

    # The heads pass on the pieces that they see, not their positions, and as loudly as the input.
    value *= 3 / (value.std() * width**0.5)
    value[:size] = 0
    output /= output.std() * width**0.5
    for weight, start in zip(weights, values, strict=True):
        weight.assign(start)


def _weight(layer: Any, name: str) -> Any:
    (found,) = (weight for weight in layer.weights if weight.path.endswith(name))
    return found
