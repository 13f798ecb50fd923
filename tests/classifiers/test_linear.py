import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import BernoulliNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from affectprep.classifiers.base import Fold, Texts
from affectprep.classifiers.linear import Linear
from affectprep.text.tokenizer import tokenize
from tests import tiny

PEERS = {
    "linear-svc": LinearSVC(random_state=0),
    "naive-bayes": BernoulliNB(),
    "logistic-regression": LogisticRegression(),
}


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("kind", PEERS)
def test_predictions_equal_a_plain_pipelines(kind, classes):
    tokens = tokenize([*tiny.forum(298), "", "Unseen WORDS !"]).written()
    lines, classifier = list(tokens.lines()), Linear(type=kind)
    labels = np.array([len(line) % classes for line in lines])
    peer = make_pipeline(TfidfVectorizer(analyzer=str.split), PEERS[kind]).fit(
        lines[:200], labels[:200]
    )
    x, rows = classifier.encode(Texts(tokens)), np.arange(300)
    fitted = classifier.fit(x, Fold(rows[:200], rows[:0], labels, classes), 0)
    predicted = classifier.scores(fitted.weights, x, rows[200:]).argmax(axis=1)
    assert (predicted == peer.predict(lines[200:])).all()
    assert fitted.facts["features"] == len(peer[0].vocabulary_)


def test_a_run_that_predicts_one_class_is_flagged(finished):
    results = tiny.run(tiny.config())
    flags = {cell.row: results.of(cell).data["one_class"] for cell in results.plan.default_cells}
    assert flags["majority"]
    assert not flags["tfidf"]
