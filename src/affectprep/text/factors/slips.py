"""How unlikely a writer is to type one word for another, in powers of ten."""

import re
from math import inf

from rapidfuzz.distance import Levenshtein

SILENT = 0.8  # doubled letters, an apostrophe, or an e within a long word
SWAP = 1.2  # of two neighbours
BY_EAR = 1.5  # a vowel or a like-sounding consonant: wrong, lost or added
LOST = 1.8  # any other letter
STRAY = 2.7  # any other letter, wrong or added
AT_EDGE = 1.2  # more, for the first letter or for an ending: those are rather other words
SECOND_SLIP = -0.5  # a writer who made one is likely to make two

VOWELS = "aeiouy"
ALIKE = (VOWELS, "cks", "sz", "st", "gj", "fv", "mn", "dt", "bp", "cq")

_UNHEARD = re.compile(r"(.)(?=\1)|(?<=..[^aeio])e(?=[^aeiou].|[ai]..)")


def slip_cost(typed: str, meant: str, distance: int) -> float:
    if (
        len(typed) > 5
        and _UNHEARD.sub("", typed) == _UNHEARD.sub("", meant)
        and (distance == 1 or typed.count("e") == meant.count("e"))
    ):
        return SILENT
    if distance == 1 and sorted(typed) == sorted(meant):
        return SWAP + AT_EDGE * (typed[0] != meant[0])
    costs = [_cost(typed, meant, *edit) for edit in Levenshtein.editops(typed, meant)]
    if len(costs) > distance:  # a swap, which these edits count twice
        costs = [SWAP, sorted(costs)[0] if len(typed) != len(meant) else BY_EAR]
        costs[1] += AT_EDGE * (typed[0] != meant[0])
    if distance > 1 and len(typed) < 8 and sum(costs) > SILENT + BY_EAR:
        return inf  # too little of a short word would be left
    return sum(costs) + SECOND_SLIP * (distance - 1)


def _cost(typed: str, meant: str, edit: str, i: int, j: int) -> float:
    if edit == "replace":
        alike = any(typed[i] in group and meant[j] in group for group in ALIKE)
        return (BY_EAR if alike else STRAY) + AT_EDGE * (i in (0, len(typed) - 1))
    word, at = (meant, j) if edit == "insert" else (typed, i)
    letter = word[at]
    if letter == "'" or letter in word[max(0, at - 1) : at] + word[at + 1 : at + 2]:
        return SILENT
    cost = BY_EAR if letter in "aeiouh" else LOST if edit == "insert" else STRAY
    silent_e = letter == "e" and at > 0
    return cost + AT_EDGE * (at in (0, len(word) - 1)) * (0.4 if silent_e else 1)
