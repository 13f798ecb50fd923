"""Correct misspelt words, and nothing else.

Most words that a dictionary lacks are names, slang or coinages, and nearly all of them are within
two edits of some listed word. So a correction must also be a slip that writers really make.
"""

import re
from functools import cached_property

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import DamerauLevenshtein

from affectprep.files import map_array
from affectprep.text.edits import Edit, rewrite
from affectprep.text.factors.filters import is_interjection
from affectprep.text.factors.slips import SILENT, slip_cost
from affectprep.text.factors.word_forms import is_british, is_coined
from affectprep.text.lexicons import Lexicons
from affectprep.text.lexicons.spelling_index import build_index, near
from affectprep.text.tokens import Kind, Tokens

_PLAIN = re.compile(r"(?!.*(.)\1\1)[a-z]{3,30}")  # lower case, and not drawn out
# In powers of ten, as are the costs of slips. A short word is one edit from many others.
HEAD_START = {3: 2.2, 4: 1.3, 5: 0.5, 6: 0.0}
LONG_HEAD_START = -0.5
COINED = 0.5  # for each edit, against changing a word that is regularly made
PLAYFUL = 1.5  # the same, if it is made as reviewers coin words: `spoofy`, `actorish`, `defund`
_PLAYFUL = re.compile(r"^(?:un|re|de)|(?:[^lt]y|ily|ish|ers?|esque|ness|dom|ies|ings)$")
FARTHER = 1.0  # against a correction, for each edit
THREE_EDITS_FROM = 9  # letters
# Writers draw out vowels and last letters. Three of an inner consonant are a slip.
_TRIPLED = re.compile(r"(?<=[aeiou])([^aeiouhmrwyz])\1\1(?!\1)(?=[a-z])")


def correct_spelling(
    tokens: Tokens, lexicons: Lexicons, *, rare_below: float = 3.2, times_as_frequent: float = 10.0
) -> Edit:
    """`rare_below` is a Zipf frequency: 3 is once in a million words."""
    speller = Speller(lexicons, rare_below, float(np.log10(max(times_as_frequent, 1))))
    name = f"spell {float(rare_below)} {float(times_as_frequent)} {sorted(lexicons.own)}"
    return rewrite(tokens, [Kind.WORD], lexicons.remembering(name, speller.correct))


def _most_edits(word: str) -> int:
    if len(word) >= THREE_EDITS_FROM:
        return 3
    return 2 if len(word) >= 5 else 1


class Speller:
    def __init__(self, lexicons: Lexicons, rare_below: float, margin: float) -> None:
        self.lexicons, self.rare_below, self.margin = lexicons, rare_below, margin
        self.zipf = lexicons.zipf

    @cached_property
    def dictionary(self) -> frozenset[str]:
        return self.lexicons.words("dictionary")

    def correct(self, word: str) -> str:
        if word in self.dictionary or not word.islower():
            return word
        if word.endswith("'s") and word.count("'") == 1:
            return self.correct(word[:-2]) + "'s" if len(word) > 6 else word
        if (doubled := _TRIPLED.sub(r"\1\1", word)) in self.dictionary:
            return doubled
        return self._likeliest(word) if self._is_suspect(word) else word

    def _likeliest(self, word: str) -> str:
        needed = self.zipf(word) + self.margin
        # `storys` is a plural as often as a possessive, so no word gains an 's.
        options = [(c, d) for c, d in self._near(word) if self.zipf(c) >= needed and c[-2:] != "'s"]
        if not options:
            return word
        # The word as typed competes with its corrections, and has a head start if it looks meant.
        to_beat = self.zipf(word) + HEAD_START.get(len(word), LONG_HEAD_START)
        doubt = 0.0
        if is_coined(word, self.dictionary.__contains__, self._is_common):
            doubt = PLAYFUL if _PLAYFUL.search(word) else COINED
        likely = []
        for candidate, distance in options:
            cost = slip_cost(word, candidate, distance)
            score = self.zipf(candidate) - cost
            # `occured` looks coined too, but differs from `occurred` in nothing that is heard.
            handicap = doubt * distance if cost > SILENT else 0
            if score >= to_beat + handicap:
                likely.append((FARTHER * distance - score, candidate))
        return min(likely)[-1] if likely else word

    def _is_suspect(self, word: str) -> bool:
        return (
            _PLAIN.fullmatch(word) is not None
            and self.zipf(word) < self.rare_below
            and word not in self.lexicons.words("rare-words")
            and word not in self.lexicons.table("slang")
            and not (word.endswith("in") and len(word) > 4 and word + "g" in self.dictionary)
            and not is_interjection(word, self.lexicons)
            and not is_british(word, self.dictionary.__contains__)
        )

    def _is_common(self, word: str) -> bool:
        return word in self.dictionary and self.zipf(word) >= (4.5 if len(word) == 3 else 3.5)

    def _near(self, word: str) -> list[tuple[str, int]]:
        words, index = self._index
        found = process.extract(
            word,
            [words[place] for place in near(index, word)],
            scorer=DamerauLevenshtein.distance,
            score_cutoff=_most_edits(word),
            limit=None,
        )
        return [(candidate, int(distance)) for candidate, distance, _ in found]

    @cached_property
    def _index(self) -> tuple[list[str], np.ndarray]:
        words = self.lexicons.cells("dictionary")
        if self.lexicons.own.keys() & {"dictionary", "frequencies"}:
            return words, build_index(words, self.lexicons.table("frequencies"))
        return words, map_array(self.lexicons.folder_with("spelling-index") / "spelling-index.npy")
