"""Our trainer of word2vec (Mikolov et al., 2013) and fastText, with gensim's objective.

`fit` cuts the corpus into `pieces`. In each, `sampling` thins out the common words and draws the
windows, `parts` lists the tokens' input rows, and `cbow` or `skipgram` learns from those, with the
arithmetic of `tiles`. Threads take a piece each. They share the model without locks, but for
its `hot_rows`.
"""

import logging
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy.sparse import csr_array

from affectprep.embeddings.base import Training
from affectprep.embeddings.checkpoints import Checkpoint
from affectprep.embeddings.vectors import check_read
from affectprep.embeddings.word2vec import cbow, hot_rows, sampling, skipgram
from affectprep.embeddings.word2vec.convergence import check_fit
from affectprep.embeddings.word2vec.parts import parts_of
from affectprep.embeddings.word2vec.pieces import PIECE, Pieces
from affectprep.embeddings.word2vec.settings import Word2VecSettings
from affectprep.embeddings.word2vec.tiles import Lesson, Model
from affectprep.simd import aligned_zeros, padded

log = logging.getLogger(__name__)

CERTAIN = 6.0  # a logit beyond this takes no step
QUEUED = 1024  # pieces that wait for a thread at once


def fit(job: Training[Word2VecSettings], counts: dict[str, int], parts: csr_array) -> np.ndarray:
    """The input rows. `parts` says which of them each word is the mean of."""
    settings, began = job.settings, time.perf_counter()
    frequencies = np.array(list(counts.values()), float)
    with tempfile.TemporaryFile(dir=job.folder) as scratch:
        pieces = Pieces(job.corpus, list(counts), scratch)
        trainer = _Trainer(job, pieces, frequencies, parts)
        read, model = trainer.train(), trainer.model
        check_read(read, settings.epochs * sum(counts.values()))
        ending = np.concatenate([pieces[number] for number in range(len(pieces))[-2:]])
    check_fit(settings, ending, frequencies, parts @ model.inputs, model.outputs)
    log.info("read %d tokens, %.0f a second", read, read / (time.perf_counter() - began))
    return model.inputs[:, : settings.dimensions]


def untrained(parts: csr_array, size: int, rng: np.random.Generator, spare: int = 0) -> Model:
    """With some spare output rows. Zeros pad each row to whole vectors, and no step moves them."""
    words, rows = parts.shape
    inputs = aligned_zeros((rows, padded(size)))
    inputs[:, :size] = (2 * rng.random((rows, size), np.float32) - 1) / size
    outputs = aligned_zeros((words + spare, padded(size)))
    return Model(inputs, outputs)


class _Trainer:
    def __init__(
        self,
        job: Training[Word2VecSettings],
        pieces: Pieces,
        frequencies: np.ndarray,
        parts: csr_array,
    ) -> None:
        self.settings = settings = job.settings
        self.pieces, self.threads, self.rng = pieces, job.threads, np.random.default_rng(job.seed)
        self.parts, self.checkpoint = parts, Checkpoint(job.checkpoints)
        self.method = cbow if settings.is_cbow else skipgram
        hot = hot_rows.how_many(frequencies, job.threads)
        self.model = untrained(parts, settings.dimensions, self.rng, spare=hot * job.threads)
        self.hot_rows = hot_rows.HotRows(self.model.outputs, hot, job.threads)
        self.chances = sampling.chances_to_stay(frequencies, settings.subsample)
        self.shared = self.method.shared_noise(settings)
        # Enough to give a rare word its share, and several times what one piece takes.
        size = max(64 * len(frequencies), 8 * self._draws(PIECE))
        self.noise = sampling.noise_table(frequencies, size, self.rng)

    def train(self) -> int:
        """All epochs. Returns the number of tokens read."""
        turns, read = range(self.settings.epochs * len(self.pieces)), np.zeros((), np.int64)
        state = [read, self.model.inputs, self.model.outputs[: self.parts.shape[0]]]
        done = self.checkpoint.restore_into(state)
        with ThreadPoolExecutor(self.threads) as pool:
            for first in turns[::QUEUED]:
                queued = turns[first : first + QUEUED]
                seeds = self.rng.integers(2**63, size=len(queued)).tolist()
                if first >= done:
                    read += sum(pool.map(self._train_on_piece, queued, seeds))
                    if self.checkpoint.is_due:
                        self.checkpoint.save(queued.stop, state)
        return int(read)

    def _train_on_piece(self, turn: int, seed: int) -> int:
        settings, (epoch, number) = self.settings, divmod(turn, len(self.pieces))
        piece, shortest = self.pieces[number], self.method.shortest_reach(settings.window)
        windows = sampling.draw_windows(piece, self.chances, shortest, settings.window, seed)
        stayed = len(windows.words)
        draws = self._draws(stayed)
        start = seed % (len(self.noise) - draws)
        rate, next_rate = self._rate(epoch, number), self._rate(epoch, number + 1)
        with self.hot_rows.copies() as first_copy:
            lesson = Lesson(
                window=settings.window,
                negatives=settings.negatives,
                noise=self.noise[start : start + draws],
                shared=self.shared,
                rate=rate,
                decay=(rate - next_rate) / max(stayed, 1),
                certain=np.inf if settings.type == "fasttext-cbow" else CERTAIN,  # as in gensim
                hot=self.hot_rows.count,
                first_copy=first_copy,
            )
            self.method.train(self.model, windows, parts_of(windows.words, self.parts), lesson)
        return len(piece)

    def _draws(self, tokens: int) -> int:
        """The most noise words that so many tokens take."""
        return (tokens // self.method.TOKENS_PER_DRAW + 1) * (self.shared + 4)

    def _rate(self, epoch: int, number: int) -> float:
        """At the start of a piece. It falls evenly with the tokens read."""
        settings, offsets = self.settings, self.pieces.offsets
        progress = float(epoch + offsets[number] / offsets[-1]) / settings.epochs
        return settings.learning_rate + progress * (settings.last_rate - settings.learning_rate)
