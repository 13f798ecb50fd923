"""Every factor, in the one order in which a recipe's factors are applied."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from affectprep.text.edits import Edit
from affectprep.text.factors import (
    contractions,
    emoji,
    filters,
    hashtags,
    morphology,
    negation,
    social,
    spelling,
    surface,
)


@dataclass(frozen=True)
class Step:
    """A factor, or a part of one."""

    factor: str
    edit: Callable[..., Edit]  # of the tokens, the lexicons and any keyword-only options
    lists: tuple[str, ...] = ()  # the word lists that it reads
    reads_tags: bool = False
    retag: Literal["", "words", "sentences"] = ""  # what needs new tags, of what it changes

    @cached_property
    def options(self) -> dict[str, inspect.Parameter]:
        parameters = inspect.signature(self.edit).parameters
        return {name: p for name, p in parameters.items() if p.kind is p.KEYWORD_ONLY}


# The first paper's order is spell, neg, pos, stop, then lemma or stem. `punc` and `basic` come
# after `neg`, since the factors up to there read the case, numbers and marks that those two remove.
STEPS = (
    Step("tweet-urls", social.mark_urls),
    Step(
        "hashtags",
        hashtags.part_hashtags,
        ("dictionary", "frequencies", "slang"),
        retag="sentences",
    ),
    Step("tweet-repeats", social.isolate_repeats),
    Step("tweet-repeats", social.mark_repeats),
    Step("tweet-elongated", social.shorten_elongations, ("frequencies",), retag="sentences"),
    Step("tweet-slang", social.replace_slang, ("slang",), retag="sentences"),
    Step(
        "spell",
        spelling.correct_spelling,
        ("dictionary", "rare-words", "frequencies", "slang", "interjections"),
        retag="sentences",
    ),
    Step("tweet-contractions", contractions.expand_contractions, retag="sentences"),
    Step("neg", contractions.expand_negatives),
    Step(
        "neg",
        negation.replace_negations,
        ("antonyms", "intensifiers", "pseudo-negations"),
        reads_tags=True,
    ),
    Step("tweet-caps", social.mark_capitals),
    Step("tweet-not", social.mark_negated, ("negators",)),
    Step("emojis", emoji.name_emojis, ("emojis",)),
    Step("emojis", emoji.name_emoticons, ("emoticons",)),
    Step("punc", surface.drop_punctuation),
    Step("k-punc", surface.keep_runs),
    Step("basic", surface.drop_numbers),
    Step("basic", surface.lowercase),
    Step("basic", surface.split_marks),
    Step("tweet-numbers", surface.drop_numbers),
    Step("tweet-lowercase", surface.lowercase),
    Step("pos", filters.keep_content, reads_tags=True),
    Step(
        "pos-ext", filters.keep_content_and_affect, ("interjections", "negators"), reads_tags=True
    ),
    Step("stop", filters.drop_stopwords, ("stopwords",)),
    Step("stop-c", filters.drop_neutral_stopwords, ("stopwords", "intensifiers", "negators")),
    Step("lemma", morphology.lemmatize, ("lemmas",), reads_tags=True),
    Step("stem", morphology.snowball),
    Step("tweet-stem", morphology.porter),
)
# `pos` comes first, and would otherwise drop the negators that `stop-c` is there to keep.
POS_BEFORE_STOP_C = Step("pos", filters.keep_content_and_negators, ("negators",), reads_tags=True)
FACTORS = tuple(dict.fromkeys(step.factor for step in STEPS))

# They change the vocabulary, so corpus and dataset must have the same ones.
SHARED_BY_BOTH_SIDES = ("lemma", "stem", "tweet-stem")
