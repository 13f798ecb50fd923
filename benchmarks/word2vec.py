"""A whole embedding job, beside gensim's own training on a file that is ready."""

from pathlib import Path

from affectprep.embeddings.word2vec import write_sentences
from affectprep.jobs import build
from affectprep.text.blocks import Corpus
from benchmarks.common import as_process, plan, ready, seconds, times


def run() -> None:
    from gensim.models import FastText, Word2Vec

    peers = {"cbow": Word2Vec, "fasttext-cbow": FastText}
    study = plan(corpora={"news-sample": {"words": 4_000_000}}, models=list(peers))
    for name, kind in peers.items():
        (job,) = study.cell(f"main/{name}/basic/airline").runs[0].inputs["embedding"]
        ready(*job.upstream)
        corpus = Corpus(job.shards_of("tokens"))
        write_sentences(corpus, Path("ready.txt"))
        model = kind(
            vector_size=300, workers=1, **({"min_n": 3, "max_n": 3} if kind is FastText else {})
        )
        model.build_vocab_from_freq(corpus.counts)
        peer = seconds(
            model.train, corpus_file="ready.txt", total_words=sum(corpus.counts.values()), epochs=5
        )
        times(f"{name} job on 4 M words: gensim's train()", as_process(build, job), peer)
