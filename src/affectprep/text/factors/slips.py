"""How unlikely a writer is to type one word for another, in powers of ten."""

import re
from functools import lru_cache
from math import inf

from rapidfuzz.distance import Levenshtein

SILENT = 0.8  # doubled letters, an apostrophe, or an e within a long word
SWAP = 1.2  # of two neighbours
BY_EAR = 1.5  # a vowel or a like-sounding consonant: wrong, lost or added
LOST = 1.2  # any other letter, left out
STRAY = 2.7  # any other letter, wrong or added
AT_START = 1.2  # more, for the first letter: that is rather another word
AT_END = 1.2  # and for a last letter that is wrong or added: `bestie` is not `best`
CUT_SHORT = 0.4  # but less for one that is missing, or is a silent e
SECOND_SLIP = -0.5  # a writer who made one is likely to make two
SAME_SOUND = 0.8  # for spelling a whole word by ear
PER_LETTER = 0.5  # and for each letter that this changes
SHORT_WORD_LIMIT = 3.4  # on two slips, or too little of a short word would be left

VOWELS = "aeiouy"
ALIKE = (VOWELS, "cks", "sz", "st", "gj", "fv", "mn", "dt", "bp", "cq")

_UNHEARD = re.compile(r"(.)(?=\1)|(?<=..[^aeio])e(?=[^aeiou].|[ai]..)")
_SOUNDS = [
    (re.compile(letters), sound)
    for letters, sound in [
        (r"ph", "f"),
        (r"(?<=.)(?:ss?|[tc])i(?=[aou])|sh", "X"),
        (r"s?c(?=[eiy])|z", "s"),
        (r"c(?!h)|q", "k"),
        (r"x", "ks"),
        (r"d?g(?=[eiy])", "j"),
        (r"(?<=[aeiou])gh|(?<=[^aeiou])e(?=$|ly$|ment|ful|less|ness)", ""),
        (r"[aeiouy]+", "a"),
        (r"(.)\1+", r"\1"),
    ]
]


def slip_cost(typed: str, meant: str, distance: int) -> float:
    if (
        len(typed) > 5
        and distance < 3
        and _UNHEARD.sub("", typed) == _UNHEARD.sub("", meant)
        and (distance == 1 or typed.count("e") == meant.count("e"))
    ):
        return SILENT
    cost = _letter_by_letter(typed, meant, distance)
    by_ear = SAME_SOUND + PER_LETTER * distance
    if by_ear < cost and len(typed) > 5 and _sound(typed) == _sound(meant):
        return by_ear
    return cost


@lru_cache(maxsize=4096)
def _sound(word: str) -> str:
    """Roughly, with all vowels alike."""
    for letters, sound in _SOUNDS:
        word = letters.sub(sound, word)
    return word


def _letter_by_letter(typed: str, meant: str, distance: int) -> float:
    at_start = AT_START if typed[0] != meant[0] else 0
    if distance == 1 and sorted(typed) == sorted(meant):
        return SWAP + at_start
    costs = [_cost(typed, meant, *edit) for edit in Levenshtein.editops(typed, meant)]
    if len(costs) > distance:  # a swap, which these edits count twice
        others = (
            sorted(costs)[: distance - 1] if len(typed) != len(meant) else [BY_EAR] * (distance - 1)
        )
        costs = [SWAP + at_start, *others]
    if distance > 1 and len(typed) < 8 and sum(costs) > SHORT_WORD_LIMIT:
        return inf
    return sum(costs) + SECOND_SLIP * (distance - 1)


def _cost(typed: str, meant: str, edit: str, i: int, j: int) -> float:
    if edit == "replace":
        alike = any(typed[i] in group and meant[j] in group for group in ALIKE)
        return (BY_EAR if alike else STRAY) + _edge_cost(typed, i)
    word, at = (meant, j) if edit == "insert" else (typed, i)
    letter = word[at]
    if letter == "'" or letter in word[max(0, at - 1) : at] + word[at + 1 : at + 2]:
        return SILENT
    cost = BY_EAR if letter in "aeiouh" else LOST if edit == "insert" else STRAY
    if at == len(word) - 1 and (edit == "insert" or (letter == "e" and word[-2] not in VOWELS)):
        return cost + CUT_SHORT
    return cost + _edge_cost(word, at)


def _edge_cost(word: str, at: int) -> float:
    if at == 0:
        return AT_START
    return AT_END if at == len(word) - 1 else 0
