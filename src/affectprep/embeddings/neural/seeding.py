"""Starting vectors from skip-gram, on the same corpus under the same recipe.

They take seconds, and hold more of the words' meanings than a small model learns in all its time.
"""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from affectprep.embeddings.base import Training
from affectprep.embeddings.neural.settings import skipgram
from affectprep.embeddings.word2vec import negative_sampling


def skipgram_vectors(
    job: Training[Any],
    counts: dict[str, int],
    parts: np.ndarray,
    starts: np.ndarray,
    shape: tuple[int, int],
) -> np.ndarray:
    """One for each part, where a word is the mean of `parts[starts[word] : starts[word + 1]]`.

    They are centred, and their values are about 1 in size. A part of no word gets zeros.
    """
    sizes, (rows, width) = np.diff(starts), shape
    shares = np.repeat(1 / sizes, sizes).astype(np.float32)
    # With a spare row, since a square table would be taken for one of whole words.
    table = csr_array((shares, parts, starts), (len(counts), rows + (rows == len(counts))))
    own = replace(job, settings=skipgram(width), checkpoints=job.checkpoints / "skipgram")
    vectors = negative_sampling.fit(own, counts, table)[:rows]
    is_used = np.bincount(parts, minlength=rows) > 0
    vectors = (vectors - vectors[is_used].mean(axis=0)) * is_used[:, None]
    return vectors / vectors[is_used].std()
