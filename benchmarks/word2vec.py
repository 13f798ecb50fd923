"""A whole embedding job, beside gensim's own training on a file that is ready."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from affectprep.embeddings.probes import RATINGS, probes
from affectprep.sources.lexicons import cached_lexicons
from affectprep.store.building import build, build_all
from affectprep.store.tokens import corpus_of
from affectprep.text.lexicons import Lexicons
from affectprep.text.recipes import RECIPES
from benchmarks.common import as_process, figures, plan, seconds, times, write_sentences

MODELS = {
    "cbow": {},
    "fasttext-cbow": {},
    **{
        f"{kind}-numba": {"type": kind, "backend": "numba", "dimensions": 100}
        for kind in ("cbow", "skipgram", "fasttext-cbow", "fasttext-skipgram")
    },
}


@dataclass(frozen=True)
class GensimVectors:
    trained: Any

    def vectors(self, words: list[str]) -> np.ndarray:
        """Unlike a look-up, a mean gives zeros for an unknown word."""
        return np.array([self.trained.get_mean_vector([word]) for word in words])


def run() -> None:
    from gensim.models import FastText, Word2Vec

    study = plan(corpora={"news-sample": {"words": 4_000_000}}, models=MODELS)
    for name in MODELS:
        job = study.cell(f"main/{name}/basic/airline").runs[0].embedding
        build_all(job.upstream)
        corpus, ours = corpus_of(job.tokens), job.model
        write_sentences(corpus, Path("ready.txt"))
        alike = {"vector_size": ours.dimensions, "sg": "skipgram" in name, "workers": 1}
        model = FastText(min_n=3, max_n=3, **alike) if "fasttext" in name else Word2Vec(**alike)
        model.build_vocab_from_freq(corpus.counts)
        peer = seconds(
            model.train, corpus_file="ready.txt", total_words=sum(corpus.counts.values()), epochs=5
        )
        times(f"{name}, 4 M words: gensim's train()", as_process(build, job), peer)
        _quality(name, job.load(), GensimVectors(model.wv))


def _quality(name: str, *both: Any) -> None:
    """A faster trainer is of use only if its vectors are as good."""
    basic = RECIPES["basic"]
    found = [probes(vectors, basic, Lexicons(cached_lexicons(), basic.lists)) for vectors in both]
    for rating in RATINGS:
        figures(f"{name}, Spearman on {rating}", *(scores[rating] for scores in found))
