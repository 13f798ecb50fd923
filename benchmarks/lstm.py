"""The numba trainer's whole job, beside plain Keras and the first paper's classifiers."""

from itertools import pairwise

import numpy as np

from affectprep.classifiers.lstm import Authors, Lstm, PaperLstm
from affectprep.classifiers.lstm import training as lstm
from affectprep.embeddings.token_vectors import TokenVectors, by_type
from affectprep.evaluation.splits import TEST, TRAIN, VALIDATION
from affectprep.store.building import build, build_all
from affectprep.store.tokens import corpus_of
from benchmarks import keras_peer
from benchmarks.common import as_process, figures, plan, seconds, times

# Epochs and settings. IMDB is cut down, to keep the peer to a few minutes.
DATASETS = {
    "airline": (6, {}),
    "isear": (6, {"folds": 0}),
    "imdb": (2, {"train_rows": 1000, "test": 0.01, "validation": 0.005}),
}


def run() -> None:
    datasets = {name: settings for name, (_, settings) in DATASETS.items()}
    # One epoch gives vectors for the right words, which is all that speed depends on.
    corpora, models = {"news-sample": {"words": 4_000_000}}, {"cbow": {"epochs": 1}}
    study = plan(corpora=corpora, datasets=datasets, models=models)
    for name, (epochs, _) in DATASETS.items():
        given = study.cell(f"main/cbow/basic/{name}").runs[0]
        tokens, embedding = (given.tokens,), given.embedding
        job, authors = (
            study.entries.run(kind(epochs=epochs, patience=epochs), name, tokens, embedding, seed=1)
            for kind in (Lstm, Authors)
        )
        build_all(job.upstream)
        splits, text = job.splits.load(), corpus_of([job.tokens]).whole()
        vectors = embedding.load().vectors(text.types)
        parts = [splits.rows(0, role) for role in (TRAIN, VALIDATION, TEST)]
        if name == "airline":  # this also compiles the kernels
            _share_of_peak(by_type(text, vectors), splits.labels, parts[0])

        ours = as_process(build, job)
        texts = [(text.ids[a:b] + 1).tolist() for a, b in pairwise(text.document_offsets)]
        table = np.concatenate([vectors[:1] * 0, vectors])
        settings = job.classifier.model_dump()
        peer = as_process(keras_peer.train, texts, table, splits.labels, parts, settings)
        times(f"LSTM on {name}, {epochs} epochs: masked Keras", ours, peer)
        strong, paper = (
            study.entries.run(kind(), name, tokens, embedding, seed=1) for kind in (Lstm, PaperLstm)
        )
        times("  until it stops: lstm-paper", as_process(build, strong), as_process(build, paper))
        if name == "airline":
            times(
                f"LSTM on {name}, {epochs} epochs: the authors'", ours, as_process(build, authors)
            )


def _share_of_peak(texts: TokenVectors, labels: np.ndarray, rows: np.ndarray) -> None:
    """Counts only the matrix products that are really done, and all of the time."""
    trainer = lstm.make_trainer(PaperLstm(), lstm.initial_weights(PaperLstm(), (300,), 2, 0), 0)
    batches = np.array_split(np.random.default_rng(0).permutation(rows), len(rows) // 64)

    def epoch(count: int | None = None) -> None:
        for batch in batches[:count]:
            trainer.step(texts.batch(batch), labels[batch])

    epoch(1)
    sizes = [(len(b.ids) - len(b.lengths), len(b.table)) for b in map(texts.batch, batches)]
    flops = sum(2 * 512 * (3 * 128 * steps + 2 * 300 * words) for steps, words in sizes)
    square = np.ones((1500, 1500), np.float32)
    peak = 2 * 1500**3 / min(seconds(np.dot, square, square) for _ in range(5))
    figures("LSTM training, GFLOP/s: one large product", flops / seconds(epoch) / 1e9, peak / 1e9)
