"""Train a classifier on each fold of a dataset, and keep every prediction."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from affectprep import embeddings
from affectprep.analysis.scores import scores
from affectprep.classifiers import inputs, lstm
from affectprep.classifiers.predictions import Predictions
from affectprep.classifiers.settings import Linear, Lstm
from affectprep.files import map_array, pack_words, read_arrays, write_arrays
from affectprep.sources.splits import TEST, TRAIN, VALIDATION, Splits
from affectprep.study.store import Entry
from affectprep.text.blocks import Corpus
from affectprep.text.tokens import Tokens

Scorer = Callable[[np.ndarray], np.ndarray]  # from rows to a score for each class
Fitting = Callable[[np.ndarray, np.ndarray], tuple[Scorer, dict[str, Any], dict[str, Any]]]


def classify(entry: Entry, folder: Path, threads: int) -> dict[str, Any]:
    splits = Splits.load(entry.input("splits"))
    tokens = Corpus(entry.shards_of("tokens")).whole()
    classifier = entry.job["classifier"]
    facts: dict[str, Any] = {}
    if isinstance(classifier, Lstm):
        vectors, facts["unknown_share"] = _vectors(entry, tokens, splits, threads)
        facts["embedding"] = (
            entry.inputs["features"][0].record()["embedding"]
            if "features" in entry.inputs
            else entry.inputs["embedding"][0].contents()
        )
        fit = _lstm(classifier, tokens, vectors, splits.labels, entry.settings["seed"])
    elif isinstance(classifier, Linear):
        fit = _linear(classifier, tokens, splits.labels)
    else:
        fit = _majority(splits.labels)

    parts, folds = [], []
    with threadpool_limits(threads):
        for fold in range(len(splits.roles)):
            scorer, weights, about = fit(splits.rows(fold, TRAIN), splits.rows(fold, VALIDATION))
            if fold == 0:  # for `affectprep export`
                write_arrays(folder / "classifier.npz", **weights)
            for role in (VALIDATION, TEST):
                if len(rows := splits.rows(fold, role)):
                    given = scorer(rows).astype(np.float32)
                    fold_of, role_of = (
                        np.full(len(rows), fold, np.uint8),
                        np.full(len(rows), role, np.uint8),
                    )
                    predicted = given.argmax(axis=1).astype(np.int16)
                    parts.append(
                        Predictions(
                            rows.astype(np.int32),
                            fold_of,
                            role_of,
                            splits.labels[rows],
                            predicted,
                            given,
                        )
                    )
            folds.append(about | {"one_class": len(np.unique(parts[-1].predicted)) == 1})

    predictions = Predictions.join(parts)
    predictions.save(folder)
    test = predictions.where(predictions.role == TEST)
    one_class = any(fold["one_class"] for fold in folds)
    return (
        scores(test.label, test.predicted)
        | facts
        | {"one_class": one_class, "classes": splits.classes, "folds": folds}
    )


def _vectors(
    entry: Entry, tokens: Tokens, splits: Splits, threads: int
) -> tuple[inputs.Inputs, float]:
    """The dataset as the LSTM reads it, and the share of its tokens that have no vector."""
    model, unknown = entry.job["model"], 0.0
    found: inputs.Inputs
    if "features" in entry.inputs:
        table = map_array(entry.input("features") / "features.npy")
        offsets = read_arrays(entry.input("features") / "offsets.npz")["offsets"]
        found = inputs.Lookup.of(table, np.arange(offsets[-1]), offsets)
    elif model.contextual:
        found = inputs.Streamed.of(
            tokens, embeddings.load(model, entry.input("embedding"), threads).features
        )
    else:
        table = embeddings.load(model, entry.input("embedding")).vectors(tokens.types)
        found = inputs.static_inputs(tokens, table)
        unknown = float(tokens.counts[~table.any(axis=1)].sum() / max(1, len(tokens.ids)))
    if entry.settings["random"]:
        train = splits.rows(0, TRAIN)
        table = inputs.random_vectors(len(tokens.types), found, train, entry.settings["seed"])
        return inputs.static_inputs(tokens, table), 0.0
    return found, unknown


def _lstm(
    settings: Lstm, tokens: Tokens, vectors: inputs.Inputs, labels: np.ndarray, seed: int
) -> Fitting:
    def fit(train: np.ndarray, validation: np.ndarray) -> Any:
        texts = vectors
        if settings.type == "authors":
            texts = inputs.as_the_authors(tokens, vectors, train, int(labels.max()) + 1)
        fitted = lstm.fit(settings, texts, labels, train, validation, seed)

        def scorer(rows: np.ndarray) -> np.ndarray:
            return np.exp(lstm.log_probabilities(lstm.logits(fitted.trainer, texts, rows)))

        return (
            scorer,
            fitted.trainer.get_weights(),
            {"validation_losses": fitted.losses, "best_epoch": fitted.best_epoch},
        )

    return fit


def _linear(settings: Linear, tokens: Tokens, labels: np.ndarray) -> Fitting:
    from affectprep.classifiers.linear import count_matrix, fit_linear

    counts = count_matrix(tokens)

    def fit(train: np.ndarray, validation: np.ndarray) -> Any:
        model = fit_linear(settings.type, counts[train], labels[train])
        words = pack_words([tokens.types[i] for i in model.features])
        weights = {"words": words, "idf": model.idf, "weights": model.weights, "bias": model.bias}
        return lambda rows: model.scores(counts[rows]), weights, {"features": len(model.features)}

    return fit


def _majority(labels: np.ndarray) -> Fitting:
    def fit(train: np.ndarray, validation: np.ndarray) -> Any:
        shares = np.bincount(labels[train]) / len(train)
        return lambda rows: np.tile(shares, (len(rows), 1)), {"shares": shares}, {}

    return fit
