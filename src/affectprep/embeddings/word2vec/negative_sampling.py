"""Our trainer of word2vec (Mikolov et al., 2013) and fastText, with gensim's objective.

`fit` cuts the corpus into `pieces`. In each, `sampling` thins out the common words and draws the
windows, and `cbow` or `skipgram` learns from those, with the arithmetic of `tiles`.
"""

import logging
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from affectprep.embeddings.base import Training
from affectprep.embeddings.word2vec import cbow, sampling, skipgram
from affectprep.embeddings.word2vec.convergence import check_fit
from affectprep.embeddings.word2vec.pieces import PIECE, Pieces
from affectprep.embeddings.word2vec.tiles import Lesson, Model
from affectprep.embeddings.vectors import check_read
from affectprep.simd import aligned_zeros, padded

log = logging.getLogger(__name__)

LAST_RATE = 0.004  # as a share of the first, which is gensim's 0.0001 for its 0.025
CERTAIN = 6.0  # a logit beyond this takes no step
QUEUED = 1024  # pieces that wait for a thread at once


def fit(job: Training[Any], counts: dict[str, int], parts: csr_array) -> np.ndarray:
    """The input rows. `parts` says which of them each word is the mean of, its own row first."""
    settings, rng = job.settings, np.random.default_rng(job.seed)
    frequencies = np.array(list(counts.values()), float)
    model = untrained(parts, settings.dimensions, rng)
    began = time.perf_counter()
    with tempfile.TemporaryFile(dir=job.folder) as scratch:
        pieces = Pieces(job.corpus, list(counts), scratch)
        read = _train(job, model, pieces, frequencies, rng)
        check_read(read, settings.epochs * sum(counts.values()))
        check_fit(settings, pieces[0], frequencies, parts @ model.inputs, model.outputs)
    log.info("read %d tokens, %.0f a second", read, read / (time.perf_counter() - began))
    return model.inputs[:, : settings.dimensions]


def untrained(parts: csr_array, dimensions: int, rng: np.random.Generator) -> Model:
    """The rows are padded with zeros to whole vectors. No step changes those."""
    outputs, inputs = (aligned_zeros((rows, padded(dimensions))) for rows in parts.shape)
    inputs[:, :dimensions] = (
        2 * rng.random((len(inputs), dimensions), np.float32) - 1
    ) / dimensions
    ngrams = np.delete(parts.indices, parts.indptr[:-1])
    starts = parts.indptr - np.arange(len(parts.indptr))
    return Model(inputs, outputs, ngrams.astype(np.uint32), starts.astype(np.uint32))


def _train(
    job: Training[Any],
    model: Model,
    pieces: Pieces,
    frequencies: np.ndarray,
    rng: np.random.Generator,
) -> int:
    """All epochs. Returns the number of tokens read."""
    settings = job.settings
    method = cbow if settings.is_cbow else skipgram
    reaches = method.shortest_reach(settings.window), settings.window
    shared = method.shared_noise(settings.window, settings.negatives)
    certain = np.inf if settings.type == "fasttext-cbow" else CERTAIN  # as in gensim
    chances = sampling.chances_to_stay(frequencies, settings.subsample)
    noise = sampling.noise_table(frequencies, max(64 * len(frequencies), 2 * PIECE * shared), rng)
    tokens = int(pieces.offsets[-1])
    decay = settings.learning_rate * (1 - LAST_RATE) / (settings.epochs * frequencies.sum())

    def train_on(turn: int, seed: int) -> int:
        epoch, number = divmod(turn, len(pieces))
        piece = pieces[number]
        windows = sampling.draw_windows(piece, chances, *reaches, seed)
        stayed = len(windows.words)
        needed = (stayed // method.TOKENS_PER_DRAW + 1) * (shared + 4)
        start = seed % (len(noise) - needed)
        lesson = Lesson(
            window=settings.window,
            negatives=settings.negatives,
            noise=noise[start : start + needed],
            shared=shared,
            rate=settings.learning_rate - decay * (epoch * tokens + pieces.offsets[number]),
            decay=decay * len(piece) / max(stayed, 1),
            certain=certain,
        )
        method.train(model, windows, lesson)
        return len(piece)

    read, turns = 0, range(settings.epochs * len(pieces))
    with ThreadPoolExecutor(job.threads) as pool:  # the threads share the model, and use no locks
        for first in turns[::QUEUED]:
            queued = turns[first : first + QUEUED]
            read += sum(pool.map(train_on, queued, rng.integers(2**63, size=len(queued)).tolist()))
    return read
