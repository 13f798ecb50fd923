"""Tell where an antonym would not say what a negation said, because of the words around it."""

from itertools import takewhile
from typing import NamedTuple

from affectprep.text.grammar import AUXILIARIES, CONJUNCTIONS, QUESTION_WORDS

_ANY = frozenset("any anything anyone anybody anywhere anymore anytime ever".split())
_COMPARING = frozenset("so such more harder better".split())
_CLAUSE_ENDS = (CONJUNCTIONS - {"so"}) | {"at_user"}


class Clause(NamedTuple):
    """A negation within its sentence, in lower case."""

    before: list[str]
    negation: list[str]  # from the cue to the negated word
    after: list[str]
    next_tag: str


def is_no_denial(clause: Clause) -> bool:
    return _is_superlative(clause) or _is_question(clause) or _reaches_any(clause)


def _is_superlative(clause: Clause) -> bool:
    """Both "never so glad" and "never laughed so hard" say how very much."""
    cue, *rest = clause.negation
    if cue != "never":
        return False
    following = _same_clause(clause.after[:3])
    compared = not _COMPARING.isdisjoint(following)
    return compared or "so" in rest or "too" in rest


def _is_question(clause: Clause) -> bool:
    """What follows "isn't" in a question is the subject, and the asker expects a yes."""
    lead = _same_clause(clause.before[::-1])[::-1]
    asks = any("?" in word or word == "multiquestionmark" for word in clause.after)
    if lead and lead[-1] in AUXILIARIES:
        if len(lead) > 1 and lead[-2] in QUESTION_WORDS - {"who", "what"}:
            return True
        before_subject = clause.next_tag.startswith("NN") and lead[-1] not in ("do", "does", "did")
        if before_subject and (asks or len(lead) == 1 == len(clause.before)):
            return True
    return asks and bool(lead) and (lead[0] in AUXILIARIES or _opens_question(lead))


def _opens_question(lead: list[str]) -> bool:
    return len(lead) == 2 and lead[0] in ("so", "well", "then", "now") and lead[1] in AUXILIARIES


def _reaches_any(clause: Clause) -> bool:
    """To "not win anything" is not to "lose anything"."""
    return not _ANY.isdisjoint(_same_clause(clause.after[:6]))


def _same_clause(words: list[str]) -> list[str]:
    """The first words, up to a mark, a mention or a conjunction."""
    return list(takewhile(lambda word: word[0].isalnum() and word not in _CLAUSE_ENDS, words))
