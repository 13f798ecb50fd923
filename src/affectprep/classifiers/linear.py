"""scikit-learn's linear classifiers on TF-IDF.

The counts come from our own tokens, since scikit-learn's vectoriser would lower-case them and
drop punctuation, and so hide the effects under study.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import BernoulliNB
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from affectprep.text.tokens import Tokens


@dataclass(frozen=True)
class LinearModel:
    """All three classifiers as plain arrays, so that none needs a pickle."""

    features: np.ndarray  # the types that the training rows have
    idf: np.ndarray  # empty if a feature counts only as present or absent
    weights: np.ndarray  # per feature and class
    bias: np.ndarray

    def scores(self, counts: csr_matrix) -> np.ndarray:
        known = counts[:, self.features]
        values = normalize(known.multiply(self.idf)) if len(self.idf) else known > 0
        return np.asarray(values @ self.weights + self.bias)


def count_matrix(tokens: Tokens) -> csr_matrix:
    parts = np.ones(len(tokens.ids)), tokens.ids.copy(), tokens.document_offsets
    counts = csr_matrix(parts, shape=(len(tokens.documents) - 1, len(tokens.types)))
    counts.sum_duplicates()
    return counts


def fit_linear(kind: str, counts: csr_matrix, labels: np.ndarray) -> LinearModel:
    features = np.flatnonzero(counts.getnnz(axis=0))
    tfidf = TfidfTransformer()
    values = tfidf.fit_transform(counts[:, features])
    model: Any
    if kind == "naive-bayes":
        model = BernoulliNB().fit(values, labels)
        absent = np.log1p(-np.exp(model.feature_log_prob_))
        bias = model.class_log_prior_ + absent.sum(axis=1)
        return LinearModel(features, np.zeros(0), (model.feature_log_prob_ - absent).T, bias)

    # The default of 100 iterations stops short on large sets, by an amount that varies by recipe.
    model = LinearSVC(random_state=0) if kind == "linear-svc" else LogisticRegression(max_iter=1000)
    model.fit(values, labels)
    weights, bias = model.coef_.T, model.intercept_
    if len(bias) == 1:
        weights, bias = np.column_stack([0 * weights, weights]), np.append(0, bias)
    return LinearModel(features, tfidf.idf_, weights, bias)
