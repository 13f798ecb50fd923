from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from gensim.models import Word2Vec as Gensim

from affectprep.embeddings.word2vec import pieces, sampling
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
    assert products[0].trace() == pytest.approx(longer * products[1].trace(), rel=0.15)


def test_only_the_seed_changes_it_and_threads_learn_too(tmp_path, monkeypatch):
    monkeypatch.setattr(pieces, "PIECE", 200)

    def matrix(name, shards=1, **options):
        text = corpus(tmp_path / name, DOCUMENTS, shards, block=9000)
        options |= {"backend": "numba", "dimensions": 16, "epochs": 20}
        return trained(tmp_path / name / "model", text, "cbow", **options)[0].matrix

    first, threaded = matrix("a"), matrix("d", threads=2)
    assert (matrix("b", shards=3) == first).all()
    assert (matrix("c", seed=2) != first).all()
    assert np.corrcoef(threaded.ravel(), first.ravel())[0, 1] > 0.9


@pytest.mark.parametrize("kind", ["cbow", "skipgram", "fasttext-cbow", "fasttext-skipgram"])
@pytest.mark.parametrize("rate", [5, 1e30])
def test_it_fails_when_it_diverges(tmp_path, kind, rate):
    options = {"dimensions": 16, "learning_rate": rate, "backend": "numba"}
    with pytest.raises(UserError, match="Lower its learning_rate"):
        trained(tmp_path / "model", corpus(tmp_path, DOCUMENTS), kind, **options)
    assert not list((tmp_path / "model").iterdir())


def test_a_word_said_over_and_over_does_not_make_cbow_diverge(tmp_path):
    text = corpus(tmp_path, DOCUMENTS * 3 + ["ha " * 300] * 30)
    options = {"dimensions": 100, "window": 10, "learning_rate": 0.1, "backend": "numba"}
    model, _ = trained(tmp_path / "model", text, "fasttext-cbow", **options)
    assert np.linalg.norm(model.matrix, axis=1).max() < 15
