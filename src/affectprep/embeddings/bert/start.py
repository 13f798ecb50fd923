"""Starting weights for a BERT with a small budget. They are then trained like any others.

From random weights, BERT spends thousands of steps at a unigram model's loss: first to learn the
pieces' frequencies, and then until attention finds a piece's neighbours. It needs both to move on.
"""

from typing import Any

import numpy as np
from keras import ops

GOLDEN = 0.618034  # its multiples spread evenly, so no two positions get like waves
PIECE = 0.1  # the size of a piece's values, where they start from skip-gram


def know_meanings(backbone: Any, vectors: np.ndarray) -> None:
    """They fill a piece's last dimensions, and leave the first ones to its position."""
    table = np.array(ops.convert_to_numpy(backbone.token_embedding.embeddings))
    is_known = vectors.any(axis=1)
    table[is_known, -vectors.shape[1] :] = PIECE * vectors[is_known]
    backbone.token_embedding.embeddings.assign(table)


def attend_to_neighbours(backbone: Any, beside_meanings: bool) -> None:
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
    waves = min(head_width // 2, width // (8 if beside_meanings else 4))
    # Fewer waves, among louder pieces, must be louder too for attention to be as sharp.
    loudness, sharpness = (2 * PIECE, 1.3) if beside_meanings else (0.1, 0.6)
    size, speeds = 2 * waves, np.pi * (np.arange(1, waves + 1) * GOLDEN % 1)
    angles = np.outer(np.arange(len(positions)), speeds)
    positions[:, :size] = loudness * np.hstack([np.cos(angles), np.sin(angles)])
    for head, step in zip(range(heads), (-1, 1), strict=False):
        cos, sin = np.diag(np.cos(step * speeds)), np.diag(np.sin(step * speeds))
        query[:size, head, :size] = np.block([[cos, sin], [-sin, cos]])
        key[:size, head, :size] = sharpness * np.eye(size)

    # The heads pass on the pieces that they see, not their positions, and as loudly as the input.
    value *= 3 / (value.std() * width**0.5)
    value[:size] = 0
    output /= output.std() * width**0.5
    for weight, start in zip(weights, values, strict=True):
        weight.assign(start)


def _weight(layer: Any, name: str) -> Any:
    (found,) = (weight for weight in layer.weights if weight.path.endswith(name))
    return found
