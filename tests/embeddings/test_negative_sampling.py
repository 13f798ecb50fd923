from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from gensim.models import Word2Vec as Gensim

from affectprep.embeddings.word2vec import FastText, hot_rows, pieces, sampling
from affectprep.errors import UserError
from tests import tiny
from tests.embeddings.helpers import corpus, trained

DOCUMENTS = list(tiny.forum(1500))


def test_nearer_words_are_seen_more_often_and_none_of_another_sentence():
    times, chances = 3000, sampling.chances_to_stay(np.ones(9), 0)
    piece = np.tile(np.int32([0, ~1, ~2, 3, 4, 5, 6, 7, ~8]), times)
    words, firsts, ends = (part.tolist() for part in sampling.draw_windows(piece, chances, 1, 3, 0))
    seen = Counter(
        (word, words[other])
        for place, word in enumerate(words)
        for other in range(firsts[place], ends[place])
        if other != place
    )
    expected = {
        (a, b): (4 - abs(a - b)) / 3
        for sentence in (range(2), range(3, 9))
        for a in sentence
        for b in sentence
        if 0 < abs(a - b) <= 3
    }
    assert {pair: n / times for pair, n in seen.items()} == pytest.approx(expected, abs=0.03)


@pytest.mark.parametrize("subsample", [0, 1e-3, 1e-4])
def test_thinning_and_noise_are_gensims(subsample):
    counts = {str(rank): 100_000 // rank for rank in range(1, 2001)}
    theirs = Gensim(vector_size=1, sorted_vocab=0, sample=subsample)
    theirs.build_vocab_from_freq(counts)
    frequencies, rng = np.array(list(counts.values()), float), np.random.default_rng(0)
    expected = theirs.wv.expandos["sample_int"] / 2**32
    chances = sampling.chances_to_stay(frequencies, subsample)
    assert chances / 2**32 == pytest.approx(expected, rel=1e-5)
    piece = np.tile(np.int32([0, 9, 99, 1999]), 50_000)
    stayed = np.bincount(sampling.draw_windows(piece, chances, 1, 1, 0).words)[piece[:4]]
    assert stayed / 50_000 == pytest.approx(expected[piece[:4]], abs=0.006)

    noise, bounds = sampling.noise_table(frequencies, 10**6, rng), theirs.cum_table.astype(float)
    shares = np.diff(bounds, prepend=0) / bounds[-1]
    assert np.bincount(noise) / 10**6 == pytest.approx(shares, rel=0.01)
    assert noise[:20_000].mean() == pytest.approx(noise.mean(), rel=0.03)


@pytest.mark.parametrize("block", [300, 10**9])
def test_the_pieces_hold_all_the_text_and_cut_only_long_sentences(tmp_path, monkeypatch, block):
    monkeypatch.setattr(pieces, "PIECE", 40)
    sentences = [["a", "b", "c", "rare"][:n] * times for n in (1, 4, 3) for times in (1, 2, 5)] * 9
    sentences[40] = ["a", "b"] * 200
    text = corpus(tmp_path, ["rare", *map(" ".join, sentences)], block=block)
    with (tmp_path / "scratch").open("w+b") as scratch:
        cut = pieces.Pieces(text, ["a", "b", "c"], scratch)
        found = [cut[number] for number in range(len(cut))]
    tokens = np.concatenate(found)
    bounds = [0, *(np.flatnonzero(tokens < 0) + 1)]
    assert [np.maximum(tokens, ~tokens)[a:b].tolist() for a, b in pairwise(bounds)] == [
        ["abc".index(word) for word in sentence if word != "rare"] for sentence in sentences
    ]
    assert max(map(len, found)) <= 60
    assert sum(piece[-1] >= 0 for piece in found) in (9, 10)


@pytest.mark.parametrize("kind", ["cbow", "skipgram", "fasttext-cbow", "fasttext-skipgram"])
@pytest.mark.parametrize("options", [{}, {"learning_rate": 0.01, "subsample": 0.02}])
def test_it_learns_what_gensim_learns(tmp_path, kind, options):
    text, options = corpus(tmp_path, DOCUMENTS), {"dimensions": 20, "epochs": 20} | options
    theirs = trained(tmp_path / "a", text, kind, backend="gensim", **options)[0]
    ours = trained(tmp_path / "b", text, kind, **options)[0]
    assert ours.words == list(text.counts)[: len(theirs.words)]
    words = ours.words + [f"{word}ish" for word in ours.words]  # only fastText has the latter
    products = [v @ v.T for v in (ours.vectors(words), theirs.vectors(words))]
    assert np.corrcoef(products[0].ravel(), products[1].ravel())[0, 1] > 0.95
    # gensim's fastText skip-gram trains on more than the mean, so its vectors come out shorter.
    longer = 1.2 if kind == "fasttext-skipgram" else 1
    assert products[0].trace() == pytest.approx(longer * products[1].trace(), rel=0.15)


def test_only_the_seed_changes_it_and_threads_learn_too(tmp_path, monkeypatch):
    monkeypatch.setattr(pieces, "PIECE", 200)

    def matrix(name, shards=1, **options):
        text = corpus(tmp_path / name, DOCUMENTS, shards, block=9000)
        options |= {"dimensions": 16, "epochs": 20}
        return trained(tmp_path / name / "model", text, "cbow", **options)[0].matrix

    first, threaded = matrix("a"), matrix("d", threads=2)
    assert (matrix("b", shards=3) == first).all()
    assert (matrix("c", seed=2) != first).all()
    assert np.corrcoef(threaded.ravel(), first.ravel())[0, 1] > 0.9


@pytest.mark.parametrize("kind", ["cbow", "skipgram", "fasttext-cbow", "fasttext-skipgram"])
@pytest.mark.parametrize(("backend", "rate"), [("numba", 5), ("numba", 1e30), ("gensim", 0.5)])
def test_it_fails_when_it_diverges(tmp_path, kind, backend, rate):
    options = {"dimensions": 16, "learning_rate": rate, "subsample": 0, "backend": backend}
    with pytest.raises(UserError, match="Lower its learning_rate"):
        trained(tmp_path / "model", corpus(tmp_path, DOCUMENTS), kind, **options)
    assert not list((tmp_path / "model").iterdir())


@pytest.mark.parametrize("kind", ["cbow", "skipgram"])
def test_threads_learn_the_same_with_their_own_copies_of_hot_rows(tmp_path, monkeypatch, kind):
    monkeypatch.setattr(pieces, "PIECE", 500)
    monkeypatch.setattr(hot_rows, "OFTEN", 100)
    text, options = corpus(tmp_path, DOCUMENTS), {"dimensions": 16, "epochs": 40}
    assert 0 < hot_rows.how_many(np.array(list(text.counts.values())), 4) < len(text.counts)
    found = [trained(tmp_path / str(n), text, kind, threads=n, **options)[0] for n in (1, 4)]
    products = [(model.matrix @ model.matrix.T).ravel() for model in found]
    assert np.corrcoef(products)[0, 1] > 0.95


def test_the_shared_rows_take_the_mean_of_the_threads_changes():
    outputs = np.float32([[1], [2], [3], [0], [0], [0], [0]])
    hot = hot_rows.HotRows(outputs, count=2, threads=2)
    with hot.copies() as first, hot.copies() as second:
        assert outputs[3:].tolist() == [[1], [2], [1], [2]]
        outputs[first] += 10
        outputs[second] += 30
    assert outputs[:3].tolist() == [[21], [2], [3]]


def test_a_rate_that_crashes_gensim_is_refused():
    with pytest.raises(ValueError, match="Lower its learning_rate"):
        FastText(type="fasttext-cbow", backend="gensim", learning_rate=1)


def test_a_word_said_over_and_over_does_not_make_cbow_diverge(tmp_path):
    text = corpus(tmp_path, DOCUMENTS * 3 + ["ha " * 300] * 30)
    options = {"dimensions": 100, "window": 10, "learning_rate": 0.1}
    model, _ = trained(tmp_path / "model", text, "fasttext-cbow", **options)
    assert np.linalg.norm(model.matrix, axis=1).max() < 15
