import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import BernoulliNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from affectprep.classifiers.linear import count_matrix, fit_linear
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
    lines, counts = list(tokens.lines()), count_matrix(tokens)
    labels = np.array([len(line) % classes for line in lines])
    peer = make_pipeline(TfidfVectorizer(analyzer=str.split), PEERS[kind]).fit(
        lines[:200], labels[:200]
    )
    model = fit_linear(kind, counts[:200], labels[:200])
    assert (model.scores(counts[200:]).argmax(axis=1) == peer.predict(lines[200:])).all()
    assert len(model.features) == len(peer[0].vocabulary_)


def test_a_run_that_predicts_one_class_is_flagged(finished):
    results = tiny.run(tiny.config())
    flags = {cell.row: results.of(cell).data["one_class"] for cell in results.plan.default_cells}
    assert flags["majority"]
    assert not flags["tfidf"]
