from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from gensim.models.fasttext import ft_ngram_hashes
from gensim.models.fasttext_inner import ft_hash_bytes

from affectprep.embeddings.glove import cooccurrence
from affectprep.embeddings.probes import analogy_questions, probes, rated_pairs
from affectprep.embeddings.vectors import WordVectors, frequent, save_vectors
from affectprep.embeddings.word2vec.fasttext import buckets_of
from affectprep.errors import UserError
from affectprep.text.recipes import RECIPES
from tests import tiny
from tests.embeddings.helpers import corpus, job, trained

KINDS = ["cbow", "skipgram", "fasttext-cbow", "fasttext-skipgram", "glove"]
DOCUMENTS = list(tiny.forum(1500))


def cosine(a, b):
    return a @ b / np.linalg.norm(a) / np.linalg.norm(b)


@pytest.mark.parametrize("kind", KINDS)
def test_it_learns_and_only_the_seed_changes_it(tmp_path, kind):
    words, options = ["meal", "hotel", "loved", "meals"], {"dimensions": 16, "epochs": 20}
    one, three = (
        corpus(tmp_path / "1", DOCUMENTS),
        corpus(tmp_path / "3", DOCUMENTS, shards=3, block=9000),
    )
    found = trained(tmp_path / "a", one, kind, **options)[0].vectors(words)
    assert cosine(found[0], found[1]) > cosine(found[0], found[2]) + 0.1
    assert found[3].any() == kind.startswith("fasttext")
    assert (trained(tmp_path / "b", three, kind, **options)[0].vectors(words) == found).all()
    assert (trained(tmp_path / "c", one, kind, seed=2, **options)[0].vectors(words) != found).any()


def test_an_unseen_ngram_gets_no_vector_from_a_shared_bucket(tmp_path):
    options = {"dimensions": 4, "epochs": 1, "buckets": 8}  # so that every bucket is trained
    model, _ = trained(tmp_path / "model", corpus(tmp_path, DOCUMENTS), "fasttext-cbow", **options)
    found = model.vectors(["§", "zqé", "meals"])
    assert found.any(axis=1).tolist() == [False, False, True]
    seen = [ft_hash_bytes(ngram) % 8 for ngram in (b"<me", b"mea", b"eal")]
    assert found[2] == pytest.approx(model.subwords[seen].sum(axis=0) / 5, abs=1e-6)


@pytest.mark.parametrize("backend", ["gensim", "numba"])
@pytest.mark.parametrize("kind", ["skipgram", "fasttext-skipgram"])
@pytest.mark.parametrize("length", [1_000, 5_000, 80_000])
def test_every_part_of_a_long_line_is_trained_on(tmp_path, kind, backend, length):
    """Each 500 tokens have ten words of their own, and no two words share an n-gram."""
    words = [chr(0x4E00 + i // 500 * 10 + i % 10) for i in range(80_000)]
    text = corpus(tmp_path, [" ".join(words[i : i + length]) for i in range(0, 80_000, length)])
    options = {"dimensions": 50, "epochs": 1, "backend": backend}
    model, _ = trained(tmp_path / "model", text, kind, **options)
    # Untrained, a word is no nearer to its neighbours than to any other.
    stretches = model.vectors(words[::500]), model.vectors(words[1::500])
    assert min(map(cosine, *stretches, strict=True)) > 0.5


@pytest.mark.parametrize(
    ("kind", "backend"),
    [
        ("cbow", "gensim"),
        ("cbow", "numba"),
        ("fasttext-skipgram", "gensim"),
        ("glove", "numba"),
    ],
)
def test_a_trainer_that_reads_less_than_it_was_given_fails(tmp_path, kind, backend):
    text = corpus(tmp_path, DOCUMENTS, block=9000)
    next(text.shards[0].glob("block-*")).unlink()
    with pytest.raises(UserError, match=r"read [\d,]+ tokens, but was given"):
        trained(tmp_path / "model", text, kind, dimensions=4, epochs=1, backend=backend)


def test_glove_fails_when_it_diverges(tmp_path):
    options = {"dimensions": 16, "epochs": 5, "learning_rate": 50}
    with pytest.raises(UserError, match="Lower its learning_rate"):
        trained(tmp_path / "model", corpus(tmp_path, DOCUMENTS), "glove", **options)
    assert not (tmp_path / "model/vectors.npy").exists()


@pytest.mark.parametrize(("shards", "block"), [(1, 10**9), (3, 2000)])
def test_cooccurrences_equal_a_brute_force_count(tmp_path, monkeypatch, shards, block):
    monkeypatch.setattr(cooccurrence, "BYTES_PER_PAIR", 2**14)  # so that 1 MB holds 64 pairs
    text = corpus(tmp_path, [*DOCUMENTS[:200], "the rare was unheard the the"], shards, block)
    index = {word: i for i, word in enumerate(frequent(text.counts, 5))}
    expected = Counter()
    for line in (line for tokens in text for line in tokens.lines(tokens.sentences)):
        ids = [index[word] for word in line.split() if word in index]
        for i, word in enumerate(ids):
            for j, other in enumerate(ids):
                if 0 < abs(i - j) <= 4 and other <= word:
                    expected[word << 32 | other] += Fraction(1, abs(i - j))

    training = job(tmp_path / "model", text, "glove", window=4, memory_mb=1)
    pieces = list(cooccurrence.merge([shard / cooccurrence.FILE for shard in training.prepared], 1))
    assert max(map(len, pieces)) <= 64
    found = [
        (key, Fraction(count, cooccurrence.unit(4)))
        for key, count in np.concatenate(pieces).tolist()
    ]
    assert found == sorted(expected.items())


def test_glove_fits_the_counts_on_several_threads_and_fails_on_nan(tmp_path):
    text = corpus(tmp_path, DOCUMENTS)
    losses = trained(tmp_path / "a", text, "glove", dimensions=16, epochs=30, threads=2)[1][
        "losses"
    ]
    assert losses[-1] < losses[0] / 10
    with pytest.raises(UserError, match="turned NaN"):
        trained(tmp_path / "b", text, "glove", dimensions=16, learning_rate=1e30)
    assert not (tmp_path / "b/vectors.npy").exists()


def test_probes_agree_with_gensim(tmp_path, lexicons):
    from gensim.models import KeyedVectors
    from gensim.test.utils import datapath

    words = sorted(
        {w.lower() for pair in rated_pairs("wordsim353")[:200] for w in pair[:2]}
        | {"happy", "joy", "sad"}
    )
    theirs = KeyedVectors(8)
    theirs.add_vectors(words, np.random.default_rng(0).standard_normal((len(words), 8)))
    save_vectors(tmp_path, words, theirs.vectors)
    found = probes(WordVectors(tmp_path), RECIPES["basic"], lexicons)
    _, spearman, unknown = theirs.evaluate_word_pairs(datapath("wordsim353.tsv"))
    assert found["wordsim353"] == pytest.approx(spearman.statistic, abs=1e-3)
    assert found["wordsim353 covered"] == pytest.approx(1 - unknown / 100)
    assert found["nearer to joy"] == (
        theirs.similarity("happy", "joy") > theirs.similarity("happy", "sad")
    )
    assert probes(WordVectors(tmp_path), RECIPES["stem"], lexicons)["happy-joy"] is None  # "happi"


@pytest.mark.parametrize("sizes", [(3, 3), (1, 2), (3, 6), (5, 3)])
def test_ngrams_fall_into_gensims_buckets(sizes):
    for word in ("a", "meals", "café", "😀x日本", "<a>"):
        assert buckets_of(word, *sizes, 1000) == ft_ngram_hashes(word, *sizes, 1000)


def test_analogies_agree_with_gensim(tmp_path, lexicons):
    from gensim.models import KeyedVectors
    from gensim.test.utils import datapath

    rng, asked = np.random.default_rng(0), analogy_questions()
    capitals = {(a.lower(), b.lower()) for a, b, _, _ in asked[:506]}
    vectors = {"walk": rng.standard_normal(8), "walked": rng.standard_normal(8)}
    for city, country in sorted(capitals):  # so that some of the answers are right
        vectors[city] = rng.standard_normal(8)
        vectors[country] = vectors[city] + rng.normal(1, 0.5, 8)
    theirs = KeyedVectors(8)
    theirs.add_vectors(list(vectors), list(vectors.values()))
    accuracy, sections = theirs.evaluate_word_analogies(datapath("questions-words.txt"))
    answered = len(sections[-1]["correct"]) + len(sections[-1]["incorrect"])
    # A form with a capital must not be taken for another word.
    words = [*vectors, *(word.title() for word in vectors)]
    save_vectors(tmp_path, words, np.tile(theirs.vectors, (2, 1)))
    found = probes(WordVectors(tmp_path), RECIPES["basic"], lexicons)
    assert 0.1 < accuracy < 0.9
    assert found["analogies"] == pytest.approx(accuracy)
    assert found["analogies covered"] == pytest.approx(answered / len(asked))


def test_stemming_leaves_out_the_analogies_that_it_makes_trivial(tmp_path, lexicons):
    words = ["walk", "jump", "read", "play", "look", "think"]
    save_vectors(tmp_path, words, np.eye(6))
    found = probes(WordVectors(tmp_path), RECIPES["stem"], lexicons)
    assert (found["analogies"], found["analogies covered"]) == (None, 0)


def test_glove_starts_again_when_an_epoch_blows_up(tmp_path, monkeypatch):
    from affectprep.embeddings.glove import training

    epoch, calls = training.epoch, []

    def unlucky(state, *others):
        calls.append(1)
        if len(calls) == 3:
            state[:, :, 0] *= 30
        return epoch(state, *others)

    text, options = corpus(tmp_path, DOCUMENTS), {"dimensions": 16, "epochs": 5}
    calm = trained(tmp_path / "calm", text, "glove", **options)[1]
    monkeypatch.setattr(training, "epoch", unlucky)
    again = trained(tmp_path / "again", text, "glove", **options)[1]
    assert (calm["restarts"], again["restarts"], len(calls)) == (0, 1, 8)
    assert again["losses"] != calm["losses"]
    assert again["losses"] == pytest.approx(calm["losses"], rel=0.2)
