"""A corpus as word numbers in one scratch file, from which any thread reads any piece.

Looking the words up again in every epoch would take half as long as training CBOW, and keeping
them in memory would make it grow with the corpus.
"""

import os
from typing import IO

import numpy as np

from affectprep.embeddings.vectors import numbered
from affectprep.text.blocks import Corpus

PIECE = 2**15  # tokens, on average


class Pieces:
    """Each is a run of whole sentences, with their ends marked as `with_ends_marked` does."""

    def __init__(self, corpus: Corpus, words: list[str], scratch: IO[bytes]) -> None:
        index = {word: i for i, word in enumerate(words)}
        written, cuts = 0, [np.zeros(1, np.int64)]
        for block in corpus:
            tokens, sentences = numbered(block, index)
            scratch.write(with_ends_marked(tokens, sentences).data)
            cuts.append(_cuts(written + sentences))
            written += len(tokens)
        scratch.flush()
        self.file = scratch
        self.offsets = np.unique(np.append(np.concatenate(cuts), written))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, number: int) -> np.ndarray:
        start, end = self.offsets[number : number + 2].tolist()
        return np.frombuffer(os.pread(self.file.fileno(), 4 * (end - start), 4 * start), np.int32)


def with_ends_marked(tokens: np.ndarray, sentences: np.ndarray) -> np.ndarray:
    """The last token of each sentence becomes `~number`, which is negative."""
    last = sentences[1:][np.diff(sentences) > 0] - 1
    tokens[last] = ~tokens[last]
    return tokens


def _cuts(sentences: np.ndarray) -> np.ndarray:
    """At the first sentence end after each multiple of PIECE, however the text lies in blocks.

    Only a sentence of more than half a piece can be cut in two.
    """
    marks = PIECE * np.arange(sentences[0] // PIECE + 1, sentences[-1] // PIECE + 1)
    return np.minimum(sentences[np.searchsorted(sentences, marks)], marks + PIECE // 2)
