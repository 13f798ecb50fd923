from itertools import chain, islice

import pytest
from hypothesis import given
from hypothesis import strategies as st

from affectprep.sources.raw import raw_blocks, write_documents
from affectprep.text import engine
from affectprep.text.audit import Audit
from affectprep.text.blocks import Corpus, blocks_of, write_shard
from affectprep.text.factors import FACTORS
from affectprep.text.recipes import RECIPES, combine
from tests import tiny

PIECES = [
    "not ",
    "don't ",
    " good",
    " like",
    "teh",
    "!!",
    ":)",
    "<br>",
    "&#10;",
    "&#0;",
    "\\u0020",
    "\n",
    " ",
    "😀",
    "\u200d",
    "İ",
    "ß",
    "'",
    "-",
    "{",
    "sooo",
    "very ",
    "#SoTired",
    "#",
    "_",
    " n't",
    "ain't ",
    "'s",
    "\\x00",
    "Ã©",
    "Felt ",
]
texts = st.lists(
    st.one_of(st.sampled_from(PIECES), st.text(st.characters(), max_size=4)), max_size=12
).map("".join)
recipes = st.one_of(
    st.sampled_from(["all", "set-c-lemma", "tweet-basic"]).map(RECIPES.get),
    st.sets(st.sampled_from(FACTORS)).map(combine),
)


@given(st.lists(texts, max_size=5), recipes)
def test_each_document_gives_its_own_line_whatever_its_neighbours(lexicons, documents, recipe):
    tokens = engine.apply(engine.annotate(documents, lexicons), recipe, lexicons)
    assert all(text.split() == [text] and text.encode() for text in tokens.types)
    assert list(tokens.lines()) == [engine.clean([text], recipe, lexicons)[0] for text in documents]


def test_blocks_and_shards_change_nothing(lexicons, tmp_path):
    documents = list(islice(tiny.nltk_text(), 150))
    write_documents(documents, tmp_path, size=30_000)
    assert len(blocks_of(tmp_path)) > 4
    expected = engine.clean(documents, RECIPES["all"], lexicons)
    for shards in (1, 3, 20):
        folders = [tmp_path / f"{shard}of{shards}" for shard in range(shards)]
        for shard, folder in enumerate(folders):
            folder.mkdir()
            blocks = raw_blocks([tmp_path])[shard::shards]
            annotated = ((b.name, engine.annotate(b, lexicons)) for b in blocks)
            write_shard(
                ((name, engine.apply(t, RECIPES["all"], lexicons)) for name, t in annotated), folder
            )
        assert list(Corpus(folders).whole().lines()) == expected
        assert sum(Corpus(folders).counts.values()) == len(" ".join(expected).split())


@given(st.lists(st.lists(st.text("ab\n", max_size=9), max_size=8), min_size=2), st.integers(1, 30))
def test_several_readers_give_the_blocks_of_one(tmp_path_factory, shares, size):
    def written(documents):
        write_documents(documents, folder := tmp_path_factory.mktemp("text"), size)
        return folder

    one, several = [written(chain(*shares))], list(map(written, shares))
    assert [(b.name, list(b)) for b in raw_blocks(several, size)] == [
        (b.name, list(b)) for b in raw_blocks(one)
    ]


def test_the_hash_seed_changes_nothing(lexicons):
    text = "\n".join(
        document.replace("\n", " ") for document in islice(tiny.nltk_text(), 2000, 2300)
    )
    outputs = {
        tiny.command(
            "affectprep",
            "clean",
            "--recipe",
            "all",
            input=text,
            env=tiny.environment(PYTHONHASHSEED=seed),
        ).stdout
        for seed in "12"
    }
    assert len(outputs) == 1


@pytest.mark.parametrize(
    "unit",
    [
        "<",
        "<a ",
        "<!--",
        "a",
        "a.",
        "a'",
        "1,",
        ":)",
        ")",
        "&",
        "&amp;",
        "\\u00",
        "www.",
        "not ",
        "ha",
        "\n",
        "#1",
        "aaab",
        "\\",
        "\\xe2",
        "<b>",
        "a:(",
        "-_",
        "1.",
        "w/",
        "ahttp://",
        "Ã©",
        "𝗯",
        "is n't ",
        "i like ",
        "it's ",
        "not good ",
        "aB",
        "😀\u200d",
    ],
)
def test_a_long_repetition_finishes(lexicons, unit):
    """Anything quadratic would take hours here."""
    assert len(engine.clean([unit * 100_000 + "x"], combine(FACTORS), lexicons)) == 1


def test_the_audit_counts_what_happened(lexicons):
    audit, tokens = (
        Audit(),
        engine.annotate(["It is not good!", "It is, it is", "One more film"], lexicons),
    )
    result = audit.apply(tokens, combine(["basic", "neg", "stop", "punc"]), lexicons, max_tokens=4)
    assert list(result.lines()) == ["bad", "", "one film"]
    found = audit.as_json()
    assert found["totals"] == {
        "texts": 3,
        "tokens_before": 13,
        "cut": 2,
        "tokens_after": 3,
        "empty": 1,
    }
    assert found["factors"]["neg"] == {"changed": 2, "rewrites": [["not good", "bad", 1]]}
    assert found["factors"]["stop"]["rewrites"][0] == ["it", "", 3]
