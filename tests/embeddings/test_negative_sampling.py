from collections import Counter

import numpy as np
import pytest
from gensim.models import Word2Vec as Gensim
from scipy.special import expit

from affectprep.compiled import aligned_zeros
from affectprep.embeddings.word2vec import Word2Vec, negative_sampling
from affectprep.embeddings.word2vec.negative_sampling import Examples
from tests import tiny
from tests.embeddings.helpers import corpus, trained

DOCUMENTS = list(tiny.forum(1500))


def update(inputs, outputs, tokens, span, targets):
    """One example, at a rate of a half."""
    turns = np.array([0, len(targets)])
    examples = Examples(*np.array(span)[:, None], turns, np.zeros(len(targets), int))
    text = np.int32(np.concatenate(tokens)), np.int32(np.cumsum([0, *map(len, tokens)]))
    targets, rates = np.int32(targets), np.float32([0.5])
    negative_sampling.update(inputs, outputs, *text, examples, targets, rates, np.float32(6))


def step(inputs, outputs, rows, targets):
    mean = inputs[rows].mean(axis=0)
    steps = 0.5 * (np.eye(len(targets))[0] - expit(outputs[targets] @ mean))
    np.add.at(inputs, rows, steps @ outputs[targets])
    outputs[targets] += np.outer(steps, mean)


def test_a_step_follows_the_formula():
    found = np.random.default_rng(0).normal(0, 0.3, (2, 9, 8)).astype(np.float32)
    found[1, 8] = 1000 * found[0, [1, 2, 7, 1]].mean(axis=0)  # so certain that it takes no step
    expected = found.copy()
    update(*found, [[0], [1], [2, 7], [3, 6], [1], [4]], (1, 5, 3), [[3, 5, 3, 8, 6]])
    step(*expected, [1, 2, 7, 1], [3, 5, 6])
    assert found == pytest.approx(expected, abs=1e-6)


def test_several_turns_of_a_word_with_parts_equal_as_many_whole_steps():
    found = np.random.default_rng(0).normal(0, 0.3, (2, 9, 8)).astype(np.float32)
    expected, turns = found.copy(), [[3, 5, 6], [4, 3, 2], [3, 2, 0]]
    update(*found, [[0, 7], [1, 6, 7, 8], [0, 7]], (1, 2, -1), turns)
    for targets in turns:
        step(*expected, [1, 6, 7, 8], targets)
    assert found == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("kind", ["cbow", "skipgram"])
def test_nearer_words_are_seen_more_often_and_none_of_another_sentence(kind):
    sentences, times = np.array([0, 2, 2, 3, 9]), 3000
    examples = negative_sampling.draw_examples(
        np.tile(np.arange(9), times),
        sentences,
        Word2Vec(type=kind, window=3),
        np.random.default_rng(0),
    )
    read = [
        [place for place in range(first, end) if place != hidden]
        for first, end, hidden in zip(*examples[:3], strict=True)
    ]
    predicted = np.split(examples.predicted, examples.turns[1:-1])
    centres, windows = (predicted, read) if kind == "cbow" else (read, predicted)
    assert set(map(len, centres)) == {1}
    assert set(map(len, windows)) == {1, 2, 3, 4, 5}
    seen = Counter((a, b) for (a,), window in zip(centres, windows, strict=True) for b in window)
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


@pytest.mark.parametrize("kind", ["cbow", "skipgram", "fasttext-cbow", "fasttext-skipgram"])
def test_it_learns_what_gensim_learns(tmp_path, kind):
    text, options = corpus(tmp_path, DOCUMENTS), {"dimensions": 20, "epochs": 20}
    theirs = trained(tmp_path / "a", text, kind, **options)[0]
    ours = trained(tmp_path / "b", text, kind, backend="numba", **options)[0]
    assert ours.words == list(text.counts)[: len(theirs.words)]
    words = ours.words + [f"{word}ish" for word in ours.words]  # only fastText has the latter
    products = [v @ v.T for v in (ours.vectors(words), theirs.vectors(words))]
    assert np.corrcoef(products[0].ravel(), products[1].ravel())[0, 1] > 0.95
    # gensim's fastText skip-gram trains on more than the mean, so its vectors come out shorter.
    longer = 1.2 if kind == "fasttext-skipgram" else 1
    assert products[0].trace() == pytest.approx(longer * products[1].trace(), rel=0.1)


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


@pytest.mark.parametrize("shape", [(1, 8), (3, 104), (2, 5000, 2, 104)])
def test_the_vectors_start_on_a_cache_line(shape):
    array = aligned_zeros(shape)
    assert (array.shape, array.dtype, array.ctypes.data % 64) == (shape, "float32", 0)
    assert array.flags.c_contiguous and not array.any()
