"""English contractions, taken apart."""

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import dropwhile

import numpy as np

from affectprep.text.edits import Edit, recase, rewrite, rewrite_in_context
from affectprep.text.grammar import (
    ACTIVE_PARTICIPLES,
    CLITICS,
    NEGATIVE,
    OBJECT_STARTS,
    QUESTION_WORDS,
    is_inner_adverb,
    is_participle,
)
from affectprep.text.lexicons import Lexicons
from affectprep.text.tokens import TAGS, Kind, Tokens

_CLITIC = re.compile(rf"(.+?)({'|'.join(CLITICS)})$")
_AINT = frozenset(word for word in NEGATIVE if word.startswith("ai"))
# After any other word, 's is a possessive as often as not.
_TAKE_IS = QUESTION_WORDS | {"he", "she", "it", "that", "there", "here"}
_PLURALS = frozenset("you u ya we they y'all yall these those people men women children".split())
_PRONOUNS = frozenset("i you u we they he she it that this".split())
# An object or a clause after one of these does not make it active: "it's called a joke".
_PASSIVE_BEFORE_OBJECT = frozenset(
    """
    called named titled entitled considered deemed rated labeled labelled allowed worried scared
    excited surprised shocked pleased annoyed disappointed convinced concerned amazed pissed
    """.split()
)


def expand_negatives(tokens: Tokens, lexicons: Lexicons) -> Edit:
    edit = _expand(tokens, _expand_negative, _AINT.__contains__)
    return replace(edit, tags=np.full(len(edit.after), TAGS.index("RB"), np.uint8))


def expand_contractions(tokens: Tokens, lexicons: Lexicons) -> Edit:
    return _expand(tokens, _expand_any, lambda word: word in _AINT or word.endswith(("'s", "'d")))


def _expand(
    tokens: Tokens, expand: Callable[[str], str], is_ambiguous: Callable[[str], bool]
) -> Edit:
    """Only the ambiguous types need a look at each token's neighbours."""
    ambiguous = np.fromiter(map(is_ambiguous, map(str.lower, tokens.types)), bool)
    ambiguous &= tokens.of_kind([Kind.WORD])
    if not ambiguous.any():
        return rewrite(tokens, [Kind.WORD], expand)
    at = ambiguous.take(tokens.ids)
    alone = rewrite(tokens, [Kind.WORD], expand, where=~at)
    return Edit.union([alone, rewrite_in_context(tokens, at, _expand_ambiguous)])


def _expand_negative(word: str) -> str:
    if word[-1] not in "tT":
        return word
    lower = word.lower()
    if lower in NEGATIVE:
        return recase(word, f"{NEGATIVE[lower]} not")
    return recase(word, "not") if lower == "n't" else word


def _expand_any(word: str) -> str:
    """As far as the word alone tells."""
    lower = word.lower()
    if lower == "let's":
        return recase(word, "let us")
    if lower in NEGATIVE or "'" not in word or not (parts := _CLITIC.match(lower)):
        return _expand_negative(word)
    if parts[2] == "'s" and parts[1] not in _TAKE_IS:
        return word
    host = word[: -len(parts[2])]
    return _joined(_expand_any(host) if word.count("'") < 4 else host, CLITICS[parts[2]], word)


def _expand_ambiguous(before: list[str], word: str, after: list[str]) -> str:
    if word.lower() in _AINT:
        return recase(word, f"{_meaning_of_aint(before, after)} not")
    host, clitic = word[:-2], word[-2:].lower()
    verb = (_meaning_of_s if clitic == "'s" else _meaning_of_d)(host.lower(), after)
    return _joined(host, verb, word) if verb else _expand_any(word)


def _joined(host: str, verb: str, word: str) -> str:
    return f"{host} {verb.upper() if word.isupper() else verb}".lstrip()


def _meaning_of_aint(before: list[str], after: list[str]) -> str:
    subject, _ = _next_words(before[::-1])
    if subject not in _PRONOUNS and after[:1] and after[0] in _PRONOUNS and not subject.isalpha():
        subject, *after = after  # "ain't you glad?"
    is_plural = subject in _PLURALS or re.fullmatch(r"[a-z]+[^isua']s", subject) is not None
    verb, following = _next_words(after)
    if verb in ("got", "been", "had", "seen", "heard") or _takes_object(verb, following):
        return "have" if is_plural or subject == "i" else "has"
    if subject == "i":
        return "am"
    return "are" if is_plural else "is"


def _meaning_of_s(host: str, after: list[str]) -> str | None:
    if host in QUESTION_WORDS and after[:1] and after[0] in _PRONOUNS:
        after = after[1:]  # "how's it been?"
    verb, following = _next_words(after)
    if host not in _TAKE_IS:
        return "has" if verb in ("been", "got", "gotten") else None
    if verb in ACTIVE_PARTICIPLES or _takes_object(verb, following):
        return "has"
    if host in ("he", "she") and is_participle(verb) and after[0] in ("never", "ever"):
        return "has"
    return None


def _meaning_of_d(host: str, after: list[str]) -> str | None:
    verb, _ = _next_words(after)
    if is_participle(verb) or verb in ("better", "best"):
        return "had"
    if host in QUESTION_WORDS and verb in _PRONOUNS and after[1:2] != ["like"]:
        return "did"
    return None


def _takes_object(verb: str, following: str) -> bool:
    """Then a participle is no passive: "she's lost her bag", but "she's lost"."""
    is_object = following in OBJECT_STARTS or following.isdigit()
    return is_object and is_participle(verb) and verb not in _PASSIVE_BEFORE_OBJECT


def _next_words(words: list[str]) -> tuple[str, str]:
    """The first word that is no adverb, and the word after it. Either may be empty."""
    first, second, *_ = *dropwhile(is_inner_adverb, words), "", ""
    return first, second
