"""GloVe by glove-python's maintained fork. It holds all counts in memory, and has one matrix."""

from collections.abc import Iterator

import numpy as np

from affectprep.embeddings import Training
from affectprep.embeddings.settings import Glove
from affectprep.errors import UserError
from affectprep.text.blocks import Corpus


def fit(job: Training[Glove], words: list[str]) -> np.ndarray:
    try:
        import glove
    except ImportError:
        raise UserError(
            "`backend: glove-python` needs the extra `glove-python` (Python 3.11 or 3.12)."
        ) from None
    settings, index = job.settings, {word: i for i, word in enumerate(words)}
    counts = glove.Corpus(index)
    counts.fit(sentences(job.corpus, index), window=settings.window)
    model = glove.Glove(
        settings.dimensions,
        settings.learning_rate,
        settings.alpha,
        settings.x_max,
        random_state=job.seed,
    )
    model.fit(counts.matrix, epochs=settings.epochs, no_threads=job.threads)
    return np.asarray(model.word_vectors)


def sentences(corpus: Corpus, index: dict[str, int]) -> Iterator[list[str]]:
    for block in corpus:
        yield from (
            [word for word in line.split() if word in index]
            for line in block.lines(block.sentences)
        )
