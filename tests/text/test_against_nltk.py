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


@pytest.mark.parametrize("size", [COMPILE_FROM // 2, 1_000_000 if tiny.EVERYTHING else 100_000])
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


def test_stems_and_lemmas_equal_nltks_on_every_type(nltk, lexicons, tokens):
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
    lemmatize = nltk.WordNetLemmatizer().lemmatize
    for letter, word_class in zip("nvar", ("noun", "verb", "adjective", "adverb"), strict=True):
        ours = lexicons.by_form("lemmas")[word_class]
        assert [ours.get(word, word) for word in words] == [
            lemmatize(word, letter) for word in words
        ]


def test_spell_hardly_touches_edited_news(lexicons):
    news = tokenize(islice(tiny.real("news-sample"), 500))
    [change] = engine.changes(news, RECIPES["tweet-spell"], lexicons)
    assert 0 < len(change.edit.at) / len(news.ids) < 0.002


def test_the_peer_finds_its_data_each_time():
    """NLTK remembers where it first found a corpus, and two benchmarks share one process."""
    found = []
    for _ in range(2):
        with nltk_data() as module:
            found.append(module.corpus.stopwords.words("english"))
    assert "the" in found[0]
    assert found[0] == found[1]
