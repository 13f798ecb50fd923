"""Factors that keep some words and drop the rest."""

import re

import numpy as np

from affectprep.errors import UserError, unknown
from affectprep.text.edits import Edit, drop
from affectprep.text.grammar import CLITICS, NEGATIVE
from affectprep.text.lexicons import Lexicons
from affectprep.text.tokens import PUNCTUATION, TAGS, Kind, Tokens

CONTENT_TAGS = ("NN", "VB", "JJ", "RB")


def keep_content(
    tokens: Tokens, lexicons: Lexicons, *, tags: tuple[str, ...] = CONTENT_TAGS
) -> Edit:
    """Keep the words whose tag starts with one of `tags`. Punctuation is another factor's job."""
    return _drop_untagged(tokens, tags, tokens.of_kind([*PUNCTUATION, Kind.MARKER]))


def keep_content_and_negators(
    tokens: Tokens, lexicons: Lexicons, *, tags: tuple[str, ...] = CONTENT_TAGS
) -> Edit:
    exempt = tokens.of_kind([*PUNCTUATION, Kind.MARKER]) | negators(tokens, lexicons)
    return _drop_untagged(tokens, tags, exempt)


def keep_content_and_affect(
    tokens: Tokens, lexicons: Lexicons, *, tags: tuple[str, ...] = (*CONTENT_TAGS, "UH")
) -> Edit:
    """The tagger almost never says UH, so interjections are also looked up."""
    exempt = tokens.of_kind([*PUNCTUATION, Kind.MARKER, Kind.EMOJI_WORD])
    indices, words = tokens.used([Kind.WORD])
    exempt[indices] = [is_interjection(word.lower(), lexicons) for word in words]
    return _drop_untagged(tokens, tags, exempt | negators(tokens, lexicons))


def negators(tokens: Tokens, lexicons: Lexicons) -> np.ndarray:
    """Per type, whether it negates. The tagger calls `no` a determiner and `won't` a modal."""
    return tokens.among(lexicons.words("negators") | NEGATIVE.keys())


def is_interjection(word: str, lexicons: Lexicons) -> bool:
    """Also when drawn out, as in `wooow` and `hahaha`."""
    listed = lexicons.words("interjections")
    if word in listed or _LAUGH.fullmatch(word):
        return True
    return bool(_DRAWN_OUT.search(word)) and any(
        _DRAWN_OUT.sub(r"\1" * n, word) in listed for n in (1, 2)
    )


_LAUGH = re.compile(r"(?:mu|bw|mw|b)?a*+(?:h++[ae]++){2,}h*|(?:lo++){2,}l*")
_DRAWN_OUT = re.compile(r"(.)\1{2,}")


def drop_stopwords(tokens: Tokens, lexicons: Lexicons) -> Edit:
    return _drop_listed(tokens, lexicons.words("stopwords"))


def drop_neutral_stopwords(tokens: Tokens, lexicons: Lexicons) -> Edit:
    kept = lexicons.words("intensifiers") | lexicons.words("negators") | {"more", "most", "such"}
    return _drop_listed(tokens, lexicons.words("stopwords") - kept)


def _drop_untagged(tokens: Tokens, tags: tuple[str, ...], exempt: np.ndarray) -> Edit:
    for start in tags:
        if not any(tag.startswith(start) for tag in TAGS):
            raise UserError(unknown("tag", start, TAGS[1:]))
    return drop(tokens, ~exempt, where=~tokens.tagged(tags))


def _drop_listed(tokens: Tokens, stopwords: frozenset[str]) -> Edit:
    """A contraction goes if its halves would. NLTK's list has `'d` as `d`, and no `would`."""
    negatives: set[str] = set()
    if "not" in stopwords:  # `cant` and `wont` are also other words
        negatives = {word for word in NEGATIVE if "'" in word} | {"cannot", "n't"}
    clitics = [c for c, full in CLITICS.items() if c[1:] in stopwords or full in stopwords]
    contractions = {word + clitic for word in ("", *stopwords) for clitic in clitics}
    return drop(tokens, tokens.among(stopwords | negatives | contractions))
