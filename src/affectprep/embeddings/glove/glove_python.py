"""GloVe by glove-python's maintained fork. It holds all counts in memory, and has one matrix."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from affectprep.embeddings.base import Training
from affectprep.embeddings.glove.settings import GloveSettings
from affectprep.embeddings.vectors import check_read, frequent, save_vectors
from affectprep.errors import UserError, check_converged
from affectprep.text.blocks import Corpus


def train(job: Training[GloveSettings]) -> dict[str, Any]:
    import glove

    words = list(frequent(job.corpus.counts, job.settings.min_count))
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
    try:
        model.fit(counts.matrix, epochs=settings.epochs, no_threads=job.threads)
    except Exception as error:  # the library raises no narrower kind when its vectors turn NaN
        raise UserError(f"GloVe failed ({error}). Lower its learning_rate.") from error
    _check_loss(model, counts.matrix, settings)
    save_vectors(job.folder, words, np.asarray(model.word_vectors))
    return {}


def sentences(corpus: Corpus, index: dict[str, int]) -> Iterator[list[str]]:
    read = 0
    for block in corpus:
        for words in map(str.split, block.lines(block.sentences)):
            read += len(words)
            yield [word for word in words if word in index]
    check_read(read, sum(corpus.counts.values()))


def _check_loss(model: Any, counts: Any, settings: GloveSettings) -> None:
    """The library reports none, so it is taken on a sample of the pairs."""
    sample = slice(None, None, counts.nnz // 20_000 + 1)
    a, b, count = counts.row[sample], counts.col[sample], counts.data[sample]
    weight, target = np.minimum(1, count / settings.x_max) ** settings.alpha, np.log(count)
    fitted = (model.word_vectors[a] * model.word_vectors[b]).sum(axis=1)
    fitted += model.word_biases[a] + model.word_biases[b]
    check_converged("GloVe", weight @ (fitted - target) ** 2, weight @ target**2)
