"""The second paper's techniques for the habits of social media."""

import re
from itertools import product

import numpy as np

from affectprep.text.edits import Edit, prefix, rewrite
from affectprep.text.factors.filters import negators
from affectprep.text.lexicons import Lexicons
from affectprep.text.tokens import ALL_CAPS, NEGATED, PUNCTUATION, WORDS, Kind, Tokens

_REPEATED = re.compile(r"([!?]{2,}|\.{2,})")
_ELONGATED = re.compile(r"([a-z])\1{2,}", re.IGNORECASE)
_ROMAN = re.compile(r"(?i)m{0,3}(c[md]|d?c{0,3})(x[cl]|l?x{0,3})(i[xv]|v?i{0,3})")


def mark_urls(tokens: Tokens, lexicons: Lexicons) -> Edit:
    def marker(text: str) -> str:
        return "AT_USER" if text.startswith("@") else "URL"

    return rewrite(tokens, [Kind.URL, Kind.MENTION], marker, into=Kind.MARKER)


def isolate_repeats(tokens: Tokens, lexicons: Lexicons) -> Edit:
    """Part the repeated marks from a quote or bracket in the same run."""
    return rewrite(tokens, [Kind.RUN], lambda run: " ".join(filter(None, _REPEATED.split(run))))


def mark_repeats(tokens: Tokens, lexicons: Lexicons) -> Edit:
    """A run that mixes `?` and `!` gets both markers."""
    markers = {"!": "multiExclamationMark", "?": "multiQuestionMark", ".": "multiStopMark"}

    def marker(run: str) -> str:
        return (
            " ".join(map(markers.__getitem__, dict.fromkeys(run)))
            if _REPEATED.fullmatch(run)
            else run
        )

    return rewrite(tokens, [Kind.RUN], marker, into=Kind.MARKER)


def mark_capitals(tokens: Tokens, lexicons: Lexicons, *, letters: int = 3) -> Edit:
    shouted = [text.isupper() and sum(map(str.isalpha, text)) >= letters for text in tokens.types]
    return prefix(tokens, np.array(shouted, bool) & tokens.of_kind([Kind.WORD]), ALL_CAPS)


def replace_slang(tokens: Tokens, lexicons: Lexicons) -> Edit:
    slang = lexicons.table("slang")
    return rewrite(tokens, [Kind.WORD], lambda word: slang.get(word.lower(), word))


def shorten_elongations(tokens: Tokens, lexicons: Lexicons) -> Edit:
    """Each run of three or more letters becomes one or two, whichever makes the commoner word."""

    def likelihood(word: str) -> tuple[int, float, int]:
        zipf = lexicons.zipf(word.lower())
        # Between two everyday words, `toooo` is rather `too` than `to`.
        return len(word) if zipf >= 4.5 else 0, zipf, len(word)

    def shorten(word: str) -> str:
        runs = sum(1 for _ in _ELONGATED.finditer(word))
        if not runs or len(set(word.lower())) == 1 or _ROMAN.fullmatch(word):
            return word
        if runs > 6 or len(word) > 200:
            return _ELONGATED.sub(r"\1\1", word)
        template = _ELONGATED.sub("{}", word)
        letters = [run[1] for run in _ELONGATED.finditer(word)]
        spellings = product(*[(letter, letter * 2) for letter in letters])
        return max((template.format(*spelling) for spelling in spellings), key=likelihood)

    return rewrite(tokens, [Kind.WORD], shorten)


def mark_negated(tokens: Tokens, lexicons: Lexicons) -> Edit:
    """Every word from a cue to the next punctuation mark, within the sentence."""
    cue = negators(tokens, lexicons).take(tokens.ids)
    ends = tokens.of_kind(set(PUNCTUATION) - {Kind.JOINER})
    ends |= tokens.of_kind([Kind.MARKER]) & np.array(
        [t.startswith("multi") for t in tokens.types], bool
    )

    place = np.arange(1, len(tokens.ids) + 1)
    last_cue = np.maximum.accumulate(np.where(cue, place, 0))
    last_end = np.maximum.accumulate(np.where(ends.take(tokens.ids), place, 0))
    sentence_start = np.repeat(tokens.sentences[:-1], np.diff(tokens.sentences))
    in_scope = (last_cue > np.maximum(last_end, sentence_start)) & ~cue
    return prefix(tokens, tokens.of_kind(WORDS), NEGATED, where=in_scope)
