from collections import Counter

import numpy as np
import pytest
from gensim.models import Word2Vec as Gensim
from scipy.special import expit

from affectprep.embeddings import negative_sampling
from affectprep.embeddings.settings import FastText, Word2Vec
from tests import tiny
from tests.embeddings.helpers import corpus, trained

DOCUMENTS = list(tiny.forum(1500))


def test_a_step_follows_the_formula():
    rng = np.random.default_rng(0)
    inputs, outputs = rng.normal(0, 0.3, (2, 9, 8)).astype(np.float32)
    outputs[8] = 1000 * inputs[[1, 2, 1]].mean(axis=0)  # so certain that it takes no step
    mean, before = inputs[[1, 2, 1]].mean(axis=0), (inputs.copy(), outputs.copy())
    steps = 0.5 * (np.array([1, 0, 0]) - expit(outputs[[3, 5, 6]] @ mean))

    ids, targets = np.array([0, 1, 2, 3, 1, 4], np.int32), np.array([[3, 5, 3, 8, 6]], np.int32)
    span = np.array([[1], [5], [3]])
    negative_sampling.update(inputs, outputs, ids, *span, targets, np.float32([0.5]))

    np.add.at(before[0], [1, 2, 1], steps @ before[1][[3, 5, 6]])
    before[1][[3, 5, 6]] += np.outer(steps, mean)
    assert inputs == pytest.approx(before[0], abs=1e-6)
    assert outputs == pytest.approx(before[1], abs=1e-6)


@pytest.mark.parametrize("kind", ["cbow", "skipgram"])
def test_nearer_words_are_seen_more_often_and_none_of_another_sentence(kind):
    sentences, times = np.array([0, 2, 2, 3, 9]), 3000
    examples = negative_sampling.draw_examples(
        np.tile(np.arange(9), times),
        sentences,
        Word2Vec(type=kind, window=3),
        np.random.default_rng(0),
    )
    contexts = [
        [(centre, place) for place in range(first, end) if place != centre]
        for first, end, centre in zip(*examples, strict=True)
    ]
    assert set(map(len, contexts)) == ({1} if kind == "skipgram" else {1, 2, 3, 4, 5})
    seen = Counter(pair for context in contexts for pair in context)
    expected = {
        (a, b): (4 - abs(a - b)) / 3
        for sentence in (range(2), range(3, 9))
        for a in sentence
        for b in sentence
        if 0 < abs(a - b) <= 3
    }
    assert {pair: n / times for pair, n in seen.items()} == pytest.approx(expected, abs=0.03)


def test_thinning_and_noise_are_gensims():
    counts = {str(rank): 100_000 // rank for rank in range(1, 2001)}
    theirs = Gensim(vector_size=1, sorted_vocab=0)
    theirs.build_vocab_from_freq(counts)
    frequencies = np.array(list(counts.values()), float)
    assert negative_sampling.chances_to_stay(frequencies) == pytest.approx(
        theirs.wv.expandos["sample_int"] / 2**32, rel=1e-5
    )
    bounds, rng = theirs.cum_table.astype(float), np.random.default_rng(0)
    # So few at once that most words get no draw: each must still have its share in the long run.
    drawn = np.array([negative_sampling.draw_noise(bounds, 1000, rng) for _ in range(5000)])
    assert np.bincount(drawn.ravel()) / drawn.size == pytest.approx(
        np.diff(bounds, prepend=0) / bounds[-1], rel=0.15
    )
    assert drawn[:, :10].mean() == pytest.approx(drawn.mean(), rel=0.03)


@pytest.mark.parametrize("kind", ["cbow", "skipgram"])
def test_it_learns_what_gensim_learns(tmp_path, kind):
    text, options = corpus(tmp_path, DOCUMENTS), {"dimensions": 20, "epochs": 20}
    theirs = trained(tmp_path / "a", text, kind, **options)[0]
    ours = trained(tmp_path / "b", text, kind, backend="numba", **options)[0]
    assert ours.words == list(text.counts)[: len(theirs.words)]
    products = [v @ v.T for v in (ours.vectors(ours.words), theirs.vectors(ours.words))]
    assert np.corrcoef(products[0].ravel(), products[1].ravel())[0, 1] > 0.95
    assert products[0].trace() == pytest.approx(products[1].trace(), rel=0.1)


def test_only_the_seed_changes_it_and_threads_learn_too(tmp_path, monkeypatch):
    monkeypatch.setattr(negative_sampling, "PIECE", 200)

    def matrix(name, shards=1, **options):
        text = corpus(tmp_path / name, DOCUMENTS, shards, block=9000)
        options |= {"backend": "numba", "dimensions": 16, "epochs": 20}
        return trained(tmp_path / name / "model", text, "cbow", **options)[0].matrix

    first, threaded = matrix("a"), matrix("d", threads=2)
    assert (matrix("b", shards=3) == first).all()
    assert (matrix("c", seed=2) != first).all()
    assert np.corrcoef(threaded.ravel(), first.ravel())[0, 1] > 0.9


def test_gensim_embeddings_keep_their_identity_and_fasttext_has_no_other_backend():
    assert "backend" not in Word2Vec(type="cbow").model_dump()
    assert Word2Vec(type="cbow", backend="numba").model_dump()["backend"] == "numba"
    with pytest.raises(ValueError, match="gensim"):
        FastText(type="fasttext-cbow", backend="numba")
