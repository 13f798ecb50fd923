import numpy as np
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import BernoulliNB
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import LinearSVC
from sklearn.utils.class_weight import compute_sample_weight

from affectprep.classifiers.base import Fold, Texts
from affectprep.classifiers.linear import Linear, Ngrams
from affectprep.classifiers.linear.terms import keys_of, terms_of
from affectprep.classifiers.linear.tuning import STRENGTHS, Labelled, _logistic
from affectprep.errors import UserError
from affectprep.text import engine
from affectprep.text.recipes import RECIPES
from affectprep.text.tokenizer import tokenize
from tests import tiny

PEERS = {
    "linear-svc": LinearSVC(random_state=0),
    "naive-bayes": BernoulliNB(),
    "logistic-regression": LogisticRegression(),
}
TOKENS = tokenize([*tiny.forum(297), "", "a a a é", "Unseen WORDS !"]).written()
LINES, ROWS = list(TOKENS.lines()), np.arange(300)


def fit(classifier, labels, validation=ROWS[:0], texts=None):
    x = classifier.encode(texts or Texts(TOKENS))
    fitted = classifier.fit(x, Fold(ROWS[:200], validation, labels, labels.max() + 1), 0)
    return fitted, classifier.scores(fitted.weights, x, ROWS[200:])


def arbitrary(classes):
    return np.array([len(line) % classes for line in LINES])


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("kind", PEERS)
def test_at_a_regularisation_of_one_it_is_scikit_learns_default(kind, classes):
    labels = arbitrary(classes)
    peer = make_pipeline(TfidfVectorizer(analyzer=str.split), PEERS[kind])
    peer.fit(LINES[:200], labels[:200])
    fitted, scores = fit(Linear(type=kind, regularisation=1), labels)
    assert np.mean(scores.argmax(axis=1) == peer.predict(LINES[200:])) >= 0.99
    assert fitted.facts["features"] == len(peer[0].vocabulary_)


@pytest.mark.parametrize("classes", [2, 3, 19])
@pytest.mark.parametrize("strength", [0.3, 10])
def test_ngrams_gives_the_decision_values_of_scikit_learn(classes, strength):
    options, labels = {"sublinear_tf": True, "lowercase": False}, arbitrary(classes)
    features = make_union(
        TfidfVectorizer(ngram_range=(1, 2), token_pattern=r"\S+", **options),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), min_df=2, **options),
    )
    x, costs = features.fit_transform(LINES[:200]), compute_sample_weight("balanced", labels[:200])
    peer = LinearSVC(C=1 / strength, dual=False, tol=1e-8).fit(x, labels[:200], costs)
    expected = peer.decision_function(features.transform(LINES[200:])).reshape(100, -1)
    fitted, scores = fit(Ngrams(regularisation=strength), labels)
    assert fitted.facts["features"] == x.shape[1]
    np.testing.assert_allclose(scores[:, -expected.shape[1] :], expected, atol=0.03)


@pytest.mark.parametrize("validation", [ROWS[200:250], ROWS[:0]], ids=["validation", "none"])
@pytest.mark.parametrize("kind", PEERS)
def test_a_tuned_model_is_the_one_at_its_chosen_strength(kind, validation):
    tuned, scores = fit(Linear(type=kind), arbitrary(3), validation)
    fixed = Linear(type=kind, regularisation=tuned.facts["regularisation"])
    np.testing.assert_allclose(scores, fit(fixed, arbitrary(3))[1], atol=0.05)


def test_on_many_rows_each_strength_of_logistic_regression_gets_its_own_solution():
    rng = np.random.default_rng(0)
    values = sparse.random_array((30_000, 10_000), density=3e-4, rng=rng).tocsr()
    labels = (values @ rng.normal(size=10_000) + rng.normal(size=30_000) > 0).astype(int)
    strengths = STRENGTHS["logistic-regression"]
    found = _logistic(Labelled(values, labels), np.ones(30_000), strengths)
    for strength, (weights, _) in zip(strengths, found, strict=True):
        exact = LogisticRegression(alpha=strength, solver="newton-cg", tol=1e-9).fit(values, labels)
        assert np.linalg.norm(weights.T - exact.coef_) < 0.1 * np.linalg.norm(exact.coef_)


def test_the_strength_follows_the_validation_rows():
    """A rare class is told by one word, which a strongly regularised model does not dare trust."""
    lines = [f"w{i % 7} x{i % 11} y{i % 13} {'rare' * (i % 25 == 0)}" for i in range(300)]
    texts, labels = Texts(tokenize(lines).written()), (ROWS % 25 == 0).astype(int)
    svc = Linear(type="linear-svc")
    assert fit(svc, labels, ROWS[200:], texts)[0].facts["regularisation"] <= 1
    labels[200:] = 0
    assert fit(svc, labels, ROWS[200:], texts)[0].facts["regularisation"] >= 10


def test_ngrams_finds_the_words_of_raw_text_between_its_marks(lexicons):
    def words(classifier, text):
        tokens = engine.tokens_of([text], RECIPES["raw"], lexicons, 400)
        return set(classifier.encode(Texts(tokens, raw=True)).keys)

    ngrams, good = Ngrams(character_ngrams=0), keys_of(["good"])[0]
    assert words(ngrams, "So (good)!") == words(ngrams, "So ( good ) !")
    assert good in words(ngrams, "good!") - words(ngrams, "Good!")
    assert good not in words(Linear(type="linear-svc"), "good!")


def test_an_empty_text_gets_the_bias_and_a_dataset_of_them_is_refused():
    ngrams = Ngrams()
    weights, nothing = fit(ngrams, arbitrary(3))[0].weights, Texts(tokenize([""] * 300))
    assert (ngrams.scores(weights, ngrams.encode(nothing), ROWS[:1]) == weights["bias"]).all()
    with pytest.raises(UserError, match="leaves no word"):
        fit(ngrams, arbitrary(3), texts=nothing)


def test_the_keys_that_exports_hold_stay_the_same():
    keys = terms_of(tokenize(["é a"]), words=2, characters=2).sorted().keys
    assert [f"{key:016x}" for key in keys] == [
        "10986a4d53b27eeb",
        "290e36e591c43d67",
        "4169f6533cde4b77",
        "92f27ca95724b537",
        "c083ed460ec8a578",
        "c0b483e68c772e7e",
        "dc9b9ae6f7d164e2",
    ]


def test_a_run_that_predicts_one_class_is_flagged(finished):
    results = tiny.run(tiny.config())
    flags = {cell.row: results.of(cell).data["one_class"] for cell in results.plan.default_cells}
    assert flags["majority"]
    assert not flags["tfidf"]
