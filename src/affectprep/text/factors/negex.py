"""The detector of the first paper's footnote: negspacy decides what is negated."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import negspacy.negation  # noqa: F401  (registers the component)
import spacy
from negspacy.termsets import termset
from spacy.tokens import Doc

from affectprep.text.factors.negation import REACH, Negation, Reader

TERMS = termset("en").get_patterns()
SPANS = "candidates"


def detect(reader: Reader) -> Iterator[Negation]:
    """Offer negspacy the word after each of its one-word cues.

    Its scope is the whole clause, so it would call "love" negated in "No, I love it". The paper
    takes only the word that follows the cue, and so only that word is a candidate.
    """
    nlp = _pipeline()
    cues = frozenset(cue for cue in TERMS["preceding_negations"] if " " not in cue)
    for start, cue, end in reader.cues(cues):
        if negation := reader.negation(start, cue, end):
            first = max(start, cue - 1)
            words = reader.words(first, min(end, negation.target + REACH))
            starts = [True] + [False] * (len(words) - 1)
            document = Doc(nlp.vocab, words=words, sent_starts=starts)
            candidate = document[negation.target - first : negation.target - first + 1]
            document.spans[SPANS] = [candidate]
            if nlp(document).spans[SPANS][0]._.negex:
                yield negation


@cache
def _pipeline() -> Any:
    nlp = spacy.blank("en")
    nlp.add_pipe("negex", config={"neg_termset": TERMS, "span_keys": [SPANS]})
    return nlp
