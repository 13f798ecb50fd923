"""English contractions, taken apart."""

import re
from dataclasses import replace

import numpy as np

from affectprep.text.edits import Edit, recase, rewrite
from affectprep.text.lexicons import Lexicons
from affectprep.text.tokens import TAGS, Kind, Tokens

_AUXILIARIES = "do does did is are was were has have had could should would must need might ought"
_IRREGULAR = {"wo": "will", "ca": "can", "sha": "shall", "ai": "is"}
_BASES = {verb: verb for verb in _AUXILIARIES.split()} | _IRREGULAR
# Each with and without its apostrophe, to the auxiliary that it negates.
NEGATIVE = {base + ending: verb for base, verb in _BASES.items() for ending in ("n't", "nt")}
NEGATIVE["cannot"] = "can"

CLITICS = {"'m": "am", "'re": "are", "'ve": "have", "'ll": "will", "'d": "would", "'s": "is"}
_CLITIC = re.compile(rf"(.+?)({'|'.join(CLITICS)})$")
# After any other word, 's is a possessive as often as not.
_TAKE_IS = frozenset("he she it that there here what who where when why how".split())


def expand_negatives(tokens: Tokens, lexicons: Lexicons) -> Edit:
    edit = rewrite(tokens, [Kind.WORD], _expand_negative)
    return replace(edit, tags=np.full(len(edit.after), TAGS.index("RB"), np.uint8))


def expand_contractions(tokens: Tokens, lexicons: Lexicons) -> Edit:
    def expand(word: str) -> str:
        lower = word.lower()
        if lower == "let's":
            return recase(word, "let us")
        if lower in NEGATIVE or "'" not in word or not (parts := _CLITIC.match(lower)):
            return _expand_negative(word)
        if parts[2] == "'s" and parts[1] not in _TAKE_IS:
            return word
        host = expand(word[: -len(parts[2])]) if word.count("'") < 4 else word[: -len(parts[2])]
        return f"{host} {CLITICS[parts[2]].upper() if word.isupper() else CLITICS[parts[2]]}"

    return rewrite(tokens, [Kind.WORD], expand)


def _expand_negative(word: str) -> str:
    auxiliary = NEGATIVE.get(word.lower())
    return recase(word, f"{auxiliary} not") if auxiliary else word
