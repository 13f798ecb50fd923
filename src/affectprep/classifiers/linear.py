"""scikit-learn's linear classifiers on TF-IDF, with its defaults.

The counts come from our own tokens, since scikit-learn's vectoriser would lower-case them and
drop punctuation, and so hide the effects under study.
"""

from typing import Any, Literal, NamedTuple

import numpy as np

from affectprep.classifiers.base import Classifier, Fitted, Fold, Texts, Weights
from affectprep.files import pack_words, unpack_words


class Counts(NamedTuple):
    matrix: Any  # per text and word, with a last, empty column for any word that is not met here
    words: list[str]


class Linear(Classifier[Counts]):
    seeded = False
    reads_raw = True

    type: Literal["linear-svc", "naive-bayes", "logistic-regression"]

    def encode(self, texts: Texts) -> Counts:
        from scipy.sparse import csr_matrix

        tokens = texts.tokens
        parts = np.ones(len(tokens.ids)), tokens.ids.copy(), tokens.document_offsets
        matrix = csr_matrix(parts, shape=(len(tokens.documents) - 1, len(tokens.types) + 1))
        matrix.sum_duplicates()
        return Counts(matrix, tokens.types)

    def fit(self, x: Counts, fold: Fold, seed: int) -> Fitted:
        from sklearn.feature_extraction.text import TfidfTransformer

        counts, tfidf = x.matrix[fold.train], TfidfTransformer()
        features = np.flatnonzero(counts.getnnz(axis=0))
        weights = self._solve(tfidf.fit_transform(counts[:, features]), fold.labels[fold.train])
        words = pack_words([x.words[i] for i in features])
        return Fitted({"words": words, "idf": tfidf.idf_} | weights, {"features": len(features)})

    def scores(self, weights: Weights, x: Counts, rows: np.ndarray) -> np.ndarray:
        from sklearn.preprocessing import normalize

        column = {word: i for i, word in enumerate(x.words)}
        known = x.matrix[rows][:, [column.get(w, -1) for w in unpack_words(weights["words"])]]
        values = normalize(known.multiply(weights["idf"])) if len(weights["idf"]) else known > 0
        return np.asarray(values @ weights["weights"] + weights["bias"])

    def _solve(self, values: Any, labels: np.ndarray) -> Weights:
        from sklearn.linear_model import LogisticRegression
        from sklearn.naive_bayes import BernoulliNB
        from sklearn.svm import LinearSVC

        if self.type == "naive-bayes":  # a word counts only as present or absent, so it has no IDF
            model = BernoulliNB().fit(values, labels)
            absent = np.log1p(-np.exp(model.feature_log_prob_))
            bias = model.class_log_prior_ + absent.sum(axis=1)
            return {
                "idf": np.zeros(0),
                "weights": (model.feature_log_prob_ - absent).T,
                "bias": bias,
            }

        # The default of 100 iterations stops short on large sets, and more so under some recipes.
        is_svc = self.type == "linear-svc"
        model = LinearSVC(random_state=0) if is_svc else LogisticRegression(max_iter=1000)
        model.fit(values, labels)
        weights, bias = model.coef_.T, model.intercept_
        if len(bias) == 1:
            weights, bias = np.column_stack([0 * weights, weights]), np.append(0, bias)
        return {"weights": weights, "bias": bias}
