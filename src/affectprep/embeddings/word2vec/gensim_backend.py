"""word2vec and fastText by gensim."""

import logging
import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from affectprep.embeddings.base import Training
from affectprep.embeddings.vectors import check_read, frequent, numbered
from affectprep.embeddings.word2vec.convergence import check_fit
from affectprep.embeddings.word2vec.pieces import with_ends_marked
from affectprep.text.blocks import Corpus
from affectprep.text.tokens import Tokens

log = logging.getLogger(__name__)

LONGEST_SENTENCE = 10_000  # gensim drops the rest of a longer one, and says nothing


def fit(kind: str, job: Training[Any], **extra: int) -> Any:
    """`kind` is the name of gensim's class."""
    from gensim import models

    settings, counts = job.settings, job.corpus.counts
    model = getattr(models, kind)(
        sg=not settings.is_cbow,
        vector_size=settings.dimensions,
        window=settings.window,
        min_count=settings.min_count,
        negative=settings.negatives,
        alpha=settings.learning_rate,
        min_alpha=settings.last_rate,
        sample=settings.subsample,
        workers=job.threads,
        seed=job.seed,
        **extra,
    )
    model.build_vocab_from_freq(frequent(counts, settings.min_count))
    given, start = sum(counts.values()), time.perf_counter()
    # Not `corpus_file`, which is faster on many threads but passes over parts of long sentences.
    _, read = model.train(Sentences(job.corpus), total_words=given, epochs=settings.epochs)
    check_read(read, given * settings.epochs)
    log.info("read %d tokens, %.0f a second", read, read / (time.perf_counter() - start))
    _check_fit(model, job)
    return model.wv


def _check_fit(model: Any, job: Training[Any]) -> None:
    blocks = (numbered(Tokens.load(path), model.wv.key_to_index) for path in job.corpus.blocks[-2:])
    ending = np.concatenate([with_ends_marked(*block) for block in blocks])
    frequencies = np.array([job.corpus.counts[word] for word in model.wv.index_to_key], float)
    check_fit(job.settings, ending, frequencies, model.wv.vectors, model.syn1neg)


@dataclass(frozen=True)
class Sentences:
    """Lists of words, as often as gensim asks for them."""

    corpus: Corpus

    def __iter__(self) -> Iterator[list[str]]:
        for tokens in self.corpus:
            words = np.array(tokens.types, object)[tokens.ids].tolist()
            for first, end in pairwise(tokens.sentences.tolist()):
                for start in range(first, end, LONGEST_SENTENCE):
                    yield words[start : min(start + LONGEST_SENTENCE, end)]
