"""Mend the tagger's commonest errors on informal text. It learnt from a newspaper."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from affectprep.text.grammar import NEGATIVE, PASTS_LIKE_NOUNS, is_inner_adverb
from affectprep.text.tokens import TAGS, Tokens, tags_starting

_SUBJECTS = frozenset("i we they who".split())
_DO_OR_MODAL = frozenset("do does did would will can could should might may must shall".split())
_VERBS = tags_starting(("VB",))
_AFTER_A_VERB = tags_starting(("DT", "PRP", "JJ", "RB", "IN", "TO", "RP", "CD", "VBG", "WRB"))


def repair_like(tokens: Tokens, sentences: np.ndarray) -> Tokens:
    """In a newspaper, `like` is nearly always a preposition."""
    likes = [i for i, text in enumerate(tokens.types) if text in ("like", "Like", "LIKE")]
    at = np.flatnonzero(tokens.tags == TAGS.index("IN"))
    at = at[np.isin(tokens.ids[at], likes)]
    at = at[np.isin(np.searchsorted(tokens.sentences, at, "right") - 1, sentences)]
    tags = tokens.tags.copy()
    for start, place, _ in tokens.in_sentences(at):
        first = max(start, place - 4)
        words = [tokens.types[i].lower() for i in tokens.ids[first:place].tolist()]
        while words and is_inner_adverb(words[-1]):
            words.pop()
        if words and _leads_to_verb(words, tokens.tags[first:place]):
            tags[place] = TAGS.index("VBP")
    return replace(tokens, tags=tags)


def _leads_to_verb(words: list[str], tags: np.ndarray) -> bool:
    last = words[-1]
    if last in ("you", "u"):  # "if you like", but not "treat you like dirt"
        if len(words) == 1 or words[-2] in _DO_OR_MODAL | {"if", "hope", "that", *NEGATIVE}:
            return True
        return not TAGS[tags[len(words) - 2]].startswith(("VB", "IN", "TO", "NN"))
    return last in _SUBJECTS or NEGATIVE.get(last, last) in _DO_OR_MODAL or last.endswith("'d")


def repair_first_verbs(
    tokens: Tokens, sentences: np.ndarray, tag: Callable[[Tokens, np.ndarray], Tokens]
) -> Tokens:
    """`Hated the soup` begins with no name, if its first word is a verb when in lower case."""
    sentences = sentences[np.diff(tokens.sentences)[sentences] > 1]
    at = tokens.sentences[sentences]
    is_past = tokens.among(PASTS_LIKE_NOUNS)[tokens.ids[at]]
    is_name = tokens.tags[at] == TAGS.index("NNP")
    doubtful = (is_name | is_past) & _AFTER_A_VERB[tokens.tags[at + 1]]
    sentences, at = sentences[doubtful], at[doubtful]
    if not len(at):
        return tokens
    firsts, ids = tokens.ids[at], tokens.ids.copy()
    ids[at] = len(tokens.types) + np.arange(len(at))
    types = tokens.types + [tokens.types[i].lower() for i in firsts.tolist()]
    kinds = np.concatenate([tokens.kinds, tokens.kinds[firsts]])
    second = tag(replace(tokens, types=types, kinds=kinds, ids=ids), sentences).tags[at]
    second[is_past[doubtful]] = TAGS.index("VBD")
    is_verb = _VERBS[second]
    tags = tokens.tags.copy()
    tags[at[is_verb]] = second[is_verb]
    return replace(tokens, tags=tags)
