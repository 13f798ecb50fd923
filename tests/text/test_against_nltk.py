from itertools import islice, pairwise

import pytest

from affectprep.text import engine
from affectprep.text.factors import morphology
from affectprep.text.recipes import RECIPES
from affectprep.text.tagger import COMPILE_FROM
from affectprep.text.tokenizer import tokenize
from affectprep.text.tokens import TAGS, Kind
from benchmarks.peers import nltk_data
from tests import tiny


@pytest.fixture(scope="module")
def nltk():
    with nltk_data() as module:
        yield module


@pytest.fixture(scope="module")
def tokens():
    return tokenize(islice(tiny.nltk_text(), 0, None, 2))


@pytest.mark.parametrize(
    "size", [COMPILE_FROM // 2, 100_000, pytest.param(1_000_000, marks=pytest.mark.faults)]
)
def test_tags_equal_nltks(nltk, lexicons, tokens, size):
    assert len(tokens.ids) > size
    part = tokens.part(0, int(tokens.sentences.searchsorted(size)))
    ours = [TAGS[tag] for tag in lexicons.tagger.tag_words(part.types, part.ids, part.sentences)]
    words = [part.types[i] for i in part.ids]
    theirs = nltk.pos_tag_sents(words[start:end] for start, end in pairwise(part.sentences))
    assert ours == [tag for sentence in theirs for _, tag in sentence]


def test_a_contraction_takes_its_first_parts_tag_and_emoji_are_hidden(nltk, lexicons):
    tags = [TAGS[tag] for tag in engine.annotate(["I don't 😀 :) think it's fine"], lexicons).tags]
    theirs = [tag for _, tag in nltk.pos_tag(["I", "do", "n't", "think", "it", "'s", "fine"])]
    assert tags == [theirs[0], theirs[1], "", "", theirs[3], theirs[4], theirs[6]]


def test_stems_equal_nltks_on_every_type(nltk, lexicons, tokens):
    lower = engine.apply(tokens, RECIPES["basic"], lexicons)
    words = lower.used([Kind.WORD])[1]
    assert len(words) > 30_000
    for factor, stemmer in (
        (morphology.snowball, nltk.SnowballStemmer("english")),
        (morphology.porter, nltk.PorterStemmer()),
    ):
        edit = factor(lower, lexicons)
        ours = dict(zip(edit.before, edit.after, strict=True))
        assert [ours.get(word, word) for word in words] == list(map(stemmer.stem, words))


def test_a_lemma_is_the_word_itself_or_one_that_wordnet_allows(nltk, lexicons):
    for letter, word_class in zip("nvar", ("noun", "verb", "adjective", "adverb"), strict=True):
        ours = lexicons.by_form("lemmas")[word_class]
        common = [word for word in ours if lexicons.zipf(word) >= 3]
        assert common
        assert [w for w in common if ours[w] not in nltk.corpus.wordnet._morphy(w, letter)] == []


@pytest.mark.parametrize(
    ("word_class", "pairs"),
    [
        ("verb", "hated:hate hopping:hop bathing:bathe singing:sing felt:feel seed:seed was:be"),
        ("noun", "boss:boss us:us was:was uses:use buses:bus men:man news:news years:year"),
        ("adjective", "cutest:cute best:good modest:modest"),
    ],
)
def test_the_lemma_is_the_right_one_of_wordnets(lexicons, word_class, pairs):
    expected, ours = dict(p.split(":") for p in pairs.split()), lexicons.by_form("lemmas")
    assert {word: ours[word_class].get(word, word) for word in expected} == expected


def test_spell_hardly_touches_edited_news(lexicons):
    news = tokenize(islice(tiny.real("news-sample"), 500))
    [change] = engine.changes(news, RECIPES["tweet-spell"], lexicons)
    assert 0 < len(change.edit.at) / len(news.ids) < 0.0005


def test_the_peer_finds_its_data_each_time():
    """NLTK remembers where it first found a corpus, and two benchmarks share one process."""
    found = []
    for _ in range(2):
        with nltk_data() as module:
            found.append(module.corpus.stopwords.words("english"))
    assert "the" in found[0]
    assert found[0] == found[1]
