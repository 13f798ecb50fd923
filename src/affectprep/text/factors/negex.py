"""The detector of the first paper's footnote: negspacy decides what is negated."""

from functools import cache
from typing import Any

import negspacy.negation  # noqa: F401  (registers the component)
import spacy
from negspacy.termsets import termset
from spacy.tokens import Doc

TERMS = termset("en").get_patterns()
CUES = frozenset(cue for cue in TERMS["preceding_negations"] if " " not in cue)
SPANS = "candidates"


def is_negated(words: list[str], candidate: int) -> bool:
    nlp = _pipeline()
    document = Doc(nlp.vocab, words=words, sent_starts=[True] + [False] * (len(words) - 1))
    document.spans[SPANS] = [document[candidate : candidate + 1]]
    return bool(nlp(document).spans[SPANS][0]._.negex)


@cache
def _pipeline() -> Any:
    nlp = spacy.blank("en")
    nlp.add_pipe("negex", config={"neg_termset": TERMS, "span_keys": [SPANS]})
    return nlp
