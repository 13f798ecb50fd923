"""All folds at once give what a fit on each does, and so use nothing of a held-out row."""

import numpy as np
import pytest

from affectprep.classifiers.base import Fold, Texts
from affectprep.classifiers.encoder import Combined, Encoder
from affectprep.classifiers.linear import Ngrams, folds
from affectprep.embeddings.sentences import SentenceEncoder
from affectprep.embeddings.sentences.converting import cached_encoder
from affectprep.text.tokenizer import at_spaces
from tests import tiny

LINES = [f"{text} rare{i % 97} only{i}" for i, text in enumerate(tiny.forum(200))]
TRAINING = np.arange(200) % 5 != np.arange(5)[:, None]


@pytest.fixture(autouse=True)
def exactly(monkeypatch):
    monkeypatch.setattr(folds, "TOLERANCE", 1e-4)


@pytest.mark.parametrize("classes", [2, 3, 7])
@pytest.mark.parametrize("kind", [Ngrams, Encoder, Combined])
def test_each_fold_is_a_fit_on_its_training_rows(encoder, kind, classes):
    labels = np.array([len(line) % classes for line in LINES])
    texts = Texts(at_spaces(LINES), None, True, SentenceEncoder(cached_encoder(encoder)))
    classifier, at_once = kind(regularisation=1), folds.Folds(labels, classes, TRAINING, "balanced")
    at_once.scores(
        classifier.for_folds(Texts(at_spaces(LINES[::-1]), None, True, texts.encoder)), 1
    )
    found = at_once.scores(classifier.for_folds(texts), 1)  # from that other solution
    x = classifier.encode(texts)
    for training in TRAINING:
        train, test = np.flatnonzero(training), np.flatnonzero(~training)
        weights = classifier.fit(x, Fold(train, train[:0], labels, classes), 0).weights
        # Not exactly, since the folds share the vectors' centre and the bias is regularised.
        np.testing.assert_allclose(found[test], classifier.scores(weights, x, test), atol=0.01)


def test_a_folds_own_labels_do_not_reach_its_scores():
    features, labels = Ngrams().for_folds(Texts(at_spaces(LINES))), np.arange(200) % 3
    other = np.where(TRAINING[0], labels, 0)
    first, second = (
        folds.Folds(y, 3, TRAINING, "balanced").scores(features, 1) for y in (labels, other)
    )
    assert (first != second).any(axis=1).tolist() == TRAINING[0].tolist()
