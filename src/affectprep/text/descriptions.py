"""What factors and recipes do, in words that need no looking up."""

from collections.abc import Iterable

from affectprep.text.recipes import Recipe

TOKENS = "tweet-basic"  # the name of what every recipe but `raw` begins with
WORDS = {
    TOKENS: "split into tokens, without HTML",
    "tweet-urls": "mask links and @names",
    "hashtags": "split hashtags into words",
    "tweet-repeats": "name repeated marks",
    "tweet-elongated": "shorten drawn-out words",
    "tweet-slang": "spell out slang",
    "spell": "correct spelling",
    "tweet-contractions": "expand contractions",
    "neg": "turn negations into antonyms",
    "tweet-caps": "mark words in capitals",
    "tweet-not": "mark negated words",
    "emojis": "turn emoji into words",
    "punc": "remove punctuation and emoji",
    "k-punc": "keep runs of marks whole",
    "basic": "lower-case and remove numbers",
    "tweet-numbers": "remove numbers",
    "tweet-lowercase": "lower-case",
    "pos": "keep only content words",
    "pos-ext": "keep content words and negators",
    "stop": "remove stop words",
    "stop-c": "remove neutral stop words",
    "lemma": "lemmatise",
    "stem": "stem (Snowball)",
    "tweet-stem": "stem (Porter)",
}
UNTOUCHED = "leave the text alone"


def step_in_words(factor: str) -> str:
    return WORDS.get(factor, f"your factor {factor}")


def steps_in_words(factors: Iterable[str]) -> str:
    return "; ".join(map(step_in_words, factors)) or UNTOUCHED


def in_words(recipe: Recipe) -> str:
    return UNTOUCHED if recipe.raw else steps_in_words(recipe.ordered or [TOKENS])
