from pathlib import Path

import pytest

from affectprep.sources.lexicons import cached_lexicons
from affectprep.study.config import recipe_of
from affectprep.text.engine import clean, explain
from affectprep.text.factors import FACTORS
from affectprep.text.lexicons import Lexicons, file_name
from affectprep.text.recipes import RECIPES, Recipe, combine

CASES = [
    ("basic", "Good<br />bad", "good bad"),
    ("basic", "Tea &amp; cake", "tea & cake"),
    ("basic", "My 2nd visit cost 40.50", "my 2nd visit cost"),
    ("basic", "I won’t go", "i won't go"),
    ("basic", "Great!!!", "great ! ! !"),
    ("punc", "Well, it's fine :)", "well it's fine"),
    ("neg", "I am not happy today", "i am sad today"),
    ("neg", "I feel not good", "i feel bad"),
    ("neg", "I won't walk again", "i will not walk again"),
    ("neg", "I don't like it", "i dislike it"),
    ("neg", "I do not like it", "i dislike it"),
    ("neg", "It is not very good", "it is bad"),
    ("neg", "I do not know", "i do not know"),
    ("neg", "It is not just good", "it is not just good"),
    ("neg", "Not only good but great", "not only good but great"),
    ("neg", "No one came", "no one came"),
    ("neg", "Why not? Good idea", "why not ? good idea"),
    ("spell", "I recieve teh news", "i receive the news"),
    ("spell", "lol yay meh", "lol yay meh"),
    ("spell", "The FBI told CNN about Brexit", "the fbi told cnn about brexit"),
    ("spell", "my favourite colour", "my favourite colour"),
    ("spell", "xqzjkw @bobb #happyy", "xqzjkw @bobb #happyy"),
    ("pos", "It's a fine day", "fine day"),
    ("all-stop", "Read teh book", "read book"),
    ("stop", "We won the game", "won game"),
    ("set-b", "Wow, great!!!", "wow , great !!!"),
    ("set-b", "Tired😫", "tired tired face"),
    ("set-b", "Nice 👍🏽", "nice thumbs up"),
    ("set-b", "Nice ;)", "nice wink face"),
    ("set-c-sentiment", "It is too easy", "too easi"),
    ("tweet-repeats", "Really???", "Really multiQuestionMark"),
    ("tweet-caps", "I HATE it", "I ALL_CAPS_HATE it"),
    ("tweet-slang", "omg ty", "oh my god thank you"),
    ("tweet-elongated", "greeeeat goooood", "great good"),
    ("tweet-contractions", "I won't go", "I will not go"),
    ("tweet-not", "I don't like it, sadly", "I don't NOT_like NOT_it , sadly"),
    ("tweet-urls", "@ann see http://example.com/a", "AT_USER see URL"),
    # Markup
    ("basic", "I <3 you but 5 > 4", "i < you but >"),
    ("basic", 'a <sigh> b <a href="x">c</a> x <b and c> d', "a < sigh > b c x < b and c > d"),
    (
        "basic",
        "&nothing &amp;amp; &lt;b&gt; http://a.com/?x=1&copy=2",
        "& nothing & < b > http://a.com/?x=1&copy=2",
    ),
    ("basic", "a<script>var x;</script>b<!-- c -->", "a b"),
    ("basic", "", ""),
    (
        "tweet-basic",
        r"Yes\u002c I\u2019m 4\x07 :-) \ud83d\ude00".replace(r"\x07", "\x07"),
        "Yes , I'm 4 :-) 😀",
    ),
    ("basic", r"line one\nline two", "line one line two"),
    # Tokens
    (
        "basic",
        "Mr. Lee's well-known U.S. e-mail: a@b.com.",
        "mr . lee's well - known u.s. e - mail : a@b.com .",
    ),
    ("basic", "(see http://a.com/x), @Ann #Tag1 #1", "( see http://a.com/x ) , @ann #tag1 #"),
    ("punc", "Fine :D xD <3 😀 ok", "fine ok"),
    ("set-b", "Great!!!:-))) 🇺🇸 ❤️", "great !!! smiling face flag united states red heart"),
    # spell
    (
        "spell",
        "definately seperate wierd occured untill",
        "definitely separate weird occurred until",
    ),
    ("spell", "sooooo goood", "sooooo goood"),
    (
        "spell",
        "defund retweets paywall uninvolving softcore",
        "defund retweets paywall uninvolving softcore",
    ),
    ("spell", "cliche femme fatale dreck cryin", "cliche femme fatale dreck cryin"),
    ("spell", "Recieve analysed centres travellers", "recieve analysed centres travellers"),
    # neg
    ("neg", "It will not be easy", "it will not be easy"),
    ("neg", "She doesn't like it. I didn't win", "she dislikes it . i lost"),
    ("neg", "It is NOT GOOD", "it is bad"),
    ("neg", "It is not good enough", "it is not good enough"),
    ("neg", "It is not well-known", "it is not well - known"),
    ("neg", "It is not good or bad", "it is not good or bad"),
    ("neg", "hard if not impossible", "hard if not impossible"),
    ("neg", "I could not agree more", "i could not agree more"),
    ("neg", "He has not made it", "he has not made it"),
    ("neg", "There is no good reason", "there is no good reason"),
    ("neg", "It is not perfect and not funny", "it is imperfect and unfunny"),
    ("neg-negex", "I am not happy today", "i am sad today"),
    ("neg-negex", "No, I love it", "no , i love it"),
    ("neg-negex", "Not only good but great", "not only good but great"),
    ("neg-negex", "It is hard if not impossible", "it is hard if possible"),  # negspacy's list
    # The others
    ("all-stop", "It won't work", "not work"),
    ("stop", "I'm sure he'd say it isn't a haven", "sure say haven"),
    ("set-c-sentiment", "I don't know it", "not know"),
    ("set-b", "Ugh, the yaaay hahaha day", "ugh , yaaay hahaha day"),
    ("set-c-lemma", "The cats were running", "cat be run"),
    ("tweet-stem", "Running HORSES cats", "Run HORS cat"),
    (
        "tweet-repeats",
        'What?!? "Well..." ok!',
        'What multiQuestionMark multiExclamationMark " Well multiStopMark " ok !',
    ),
    ("tweet-elongated", "toooo sooo III www Yessss", "too so III www Yes"),
    (
        "tweet-contractions",
        "It's Ann's; they're gone, can't",
        "It is Ann's ; they are gone , can not",
    ),
    ("tweet-numbers", "Top 10 of 2nd", "Top of 2nd"),
    ("tweet-lowercase", "Top 10 :D", "top 10 :d"),
    ("tweet-not", "Not now\nLater then", "Not NOT_now Later then"),
]


@pytest.mark.parametrize(("recipe", "text", "expected"), CASES)
def test_case(lexicons, recipe, text, expected):
    assert clean([text], RECIPES[recipe], lexicons) == [expected]


def table(name):
    """Each row has a kind of trouble, a recipe, a text and the right outputs."""
    lines = Path(__file__).with_name(name).read_text("utf-8").splitlines()
    return [line.split("\t") for line in lines[1:]]


@pytest.mark.parametrize(
    ("kind", "recipe", "text", "right"), table("cases.tsv") + table("more_cases.tsv")
)
def test_text_as_people_have_it(lexicons, kind, recipe, text, right):
    assert clean([text], recipe_of(recipe, None), lexicons)[0] in right.split("|")


@pytest.mark.parametrize(
    ("factors", "text", "expected"),
    [
        ("hashtags basic stem", "#fuming #Top10Delays", "fume top delay"),
        ("hashtags spell", "#so_dissapointed", "so disappointed"),
        ("hashtags neg", "I am #nothappy", "I am sad"),
        ("hashtags stop", "#OverTheMoon", "Moon"),
        ("hashtags pos", "#thebestofdays", "best days"),
        ("pos stop-c", "We had no towels", "no towels"),
        ("pos stop", "We had no towels", "towels"),
    ],
)
def test_factors_together(lexicons, factors, text, expected):
    assert clean([text], combine(factors.split()), lexicons) == [expected]


@pytest.mark.parametrize("name", [name for name in RECIPES if name != "neg-negex"])
def test_a_recipe_needs_only_the_lists_that_it_declares(lexicons, tmp_path, name):
    """As in an export."""
    recipe = RECIPES[name]
    patterns = ["digests.json", "spelling-index.npy", *map(file_name, recipe.reads)]
    if any(step.reads_tags for step in recipe.steps):
        patterns.append("tagger*")
    for pattern in patterns:
        for file in cached_lexicons().glob(pattern):
            (tmp_path / file.name).symlink_to(file)
    text = ["It's been no fun, we ain't happy w/o teh beds >:( 😀 #sotired sooo"]
    assert clean(text, recipe, Lexicons(tmp_path)) == clean(text, recipe, lexicons)


def test_packaged_lists_need_no_build(tmp_path, monkeypatch):
    monkeypatch.setenv("AFFECTPREP_CACHE", str(tmp_path))
    assert clean(["no thx"], combine(["tweet-slang", "tweet-not"]), Lexicons(cached_lexicons)) == [
        "no NOT_thanks"
    ]
    assert list(tmp_path.iterdir()) == []


def test_no_later_factor_alters_a_marker(lexicons):
    recipe = combine(
        ["tweet-urls", "tweet-repeats", "tweet-caps", "tweet-not", "basic", "punc", "pos", "stem"]
    )
    [line] = clean(["@ann HATES waiting!!! Never liked http://a.com"], recipe, lexicons)
    assert line == "AT_USER ALL_CAPS_hate wait multiExclamationMark never NOT_like URL"


def test_every_factor_combines_with_all_the_others(lexicons):
    assert clean(["I don't like teh FILMS"], combine(FACTORS), lexicons) == ["dislik ALL_CAPS_film"]


def test_options_and_own_lists(lexicons, tmp_path):
    (tmp_path / "stop.txt").write_bytes("# mine\r\nFilm\r\n\r\n".encode("utf-16"))
    recipe = Recipe(frozenset(["basic", "pos", "stop"]), {"pos": {"tags": ("NN", "DT")}})
    own = Lexicons(cached_lexicons(), {"stopwords": tmp_path / "stop.txt"})
    assert clean(["The film is a good story"], recipe, own) == ["the a story"]


def test_own_frequencies_decide_between_corrections(lexicons, tmp_path):
    (tmp_path / "counts.tsv").write_text("the 1000000\nbleak 5000\nbreak 1\n")
    own = Lexicons(cached_lexicons(), {"frequencies": tmp_path / "counts.tsv"})
    assert clean(["bxeak"], RECIPES["spell"], own) == ["bleak"]
    assert clean(["bxeak"], RECIPES["spell"], lexicons) == ["break"]


def test_no_antonym_is_a_phrase_or_the_word_itself(lexicons):
    pairs = [pair for table in lexicons.by_form("antonyms").values() for pair in table.items()]
    assert len(pairs) > 1500
    assert [(w, a) for w, a in pairs if a == w or not a.isalpha()] == []


def test_explain_shows_each_factor(lexicons):
    assert explain(["Teh film isn't good!"], RECIPES["all-stop"], lexicons) == {
        "tokens": ["Teh film isn't good !"],
        "spell": ["Teh film isn't good !"],
        "neg": ["Teh film is bad !"],
        "punc": ["Teh film is bad"],
        "basic": ["teh film is bad"],
        "pos": ["teh film is bad"],
        "stem": ["teh film is bad"],
    }
