"""A whole embedding job, beside gensim's own training on a file that is ready."""

from pathlib import Path

from affectprep.embeddings.word2vec import write_sentences
from affectprep.jobs import build
from affectprep.text.blocks import Corpus
from benchmarks.common import as_process, plan, ready, seconds, times

MODELS = {
    "cbow": {},
    "fasttext-cbow": {},
    **{
        f"{kind}-numba": {"type": kind, "backend": "numba", "dimensions": 100}
        for kind in ("cbow", "skipgram", "fasttext-cbow", "fasttext-skipgram")
    },
}


def run() -> None:
    from gensim.models import FastText, Word2Vec

    study = plan(corpora={"news-sample": {"words": 4_000_000}}, models=MODELS)
    for name in MODELS:
        (job,) = study.cell(f"main/{name}/basic/airline").runs[0].inputs["embedding"]
        ready(*job.upstream)
        corpus, ours = Corpus(job.shards_of("tokens")), job.job["model"]
        write_sentences(corpus, Path("ready.txt"))
        alike = {"vector_size": ours.dimensions, "sg": "skipgram" in name, "workers": 1}
        model = FastText(min_n=3, max_n=3, **alike) if "fasttext" in name else Word2Vec(**alike)
        model.build_vocab_from_freq(corpus.counts)
        peer = seconds(
            model.train, corpus_file="ready.txt", total_words=sum(corpus.counts.values()), epochs=5
        )
        times(f"{name} job on 4 M words: gensim's train()", as_process(build, job), peer)
