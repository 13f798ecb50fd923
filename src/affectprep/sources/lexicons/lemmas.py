"""Choose each inflected word's lemma among those that WordNet allows.

NLTK takes the shortest, which makes `hat` of `hated` and leaves `felt` as it is.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any

CLASSES = {"n": "noun", "v": "verb", "a": "adjective", "r": "adverb"}
RARER = 25  # times, at most, for a singular: `does` and `was` are no plurals of `doe` and `wa`
NOISE = 100  # uses per billion words, below which frequencies say little

_ONE_SHORT_SYLLABLE = re.compile(r"(?:qu|[^aeiou])*[aeiou][^aeiouwxy]")
_TAKES_ES = ("s", "x", "z", "ch", "sh", "o")


def lemma_rows(wordnet: Any, frequencies: Mapping[str, int]) -> Iterator[tuple[str, str, str]]:
    """WordNet undoes one ending or looks up an exception, so all forms can be listed beforehand."""
    for letter, name in CLASSES.items():
        chooser = _Chooser(wordnet, letter, frequencies)
        forms = set(wordnet._exception_map[letter])
        for lemma in wordnet.all_lemma_names(letter):
            for ending, base in wordnet.MORPHOLOGICAL_SUBSTITUTIONS[letter]:
                if lemma.endswith(base):
                    forms.add(lemma.removesuffix(base) + ending)
        for form in sorted(forms):
            # No token is a phrase or a compound.
            if "_" not in form and "-" not in form and (lemma := chooser.lemma(form)) != form:
                yield form, name, lemma


class _Chooser:
    def __init__(self, wordnet: Any, letter: str, frequencies: Mapping[str, int]) -> None:
        self.wordnet, self.letter, self.frequencies = wordnet, letter, frequencies

    def lemma(self, form: str) -> str:
        candidates = self.wordnet._morphy(form, self.letter)
        is_lemma = form in candidates
        others = [word for word in candidates if word != form and word.isalpha()]
        if form not in self.wordnet._exception_map[self.letter]:
            if is_lemma and self.letter == "v":  # `seed` is no form of `see`
                return form
            others = [word for word in others if self._inflects_to(word, form, others)]
        if not others:
            return form
        best = max(others, key=self._commonness) if len(others) > 1 else others[0]
        if is_lemma and not self._outweighs(best, form):
            return form
        return str(best)

    def _inflects_to(self, lemma: str, form: str, rivals: list[str]) -> bool:
        """Whether the rules of spelling allow it."""
        if form.endswith("ss"):
            return False
        if form == lemma + "es":
            return lemma.endswith(_TAKES_ES)
        if not form.endswith("s"):  # `hat` would give `hatted`
            return not (lemma + "e" in rivals and _ONE_SHORT_SYLLABLE.fullmatch(lemma))
        if self.letter != "n":
            return True
        if len(lemma) == 1 or (len(lemma) == 2 and not self._uses(lemma)):  # `vs` and `gps`
            return False
        return self._frequency(lemma) * RARER >= self._frequency(form) - NOISE

    def _outweighs(self, lemma: str, form: str) -> bool:
        """For a form that is also a word of its own, such as `years`, `species` or `felt`."""
        if self.letter != "n":
            return self._uses(lemma) > self._uses(form)
        if form.endswith("a") or self._is_name(lemma):  # `media`, `cola` and `roberts`
            return False
        if self._uses(lemma):
            return self._uses(lemma) * 4 >= self._uses(form)
        return self._frequency(lemma) * 2 > self._frequency(form) and not self._is_name(form)

    def _is_name(self, word: str) -> bool:
        return all(sense.name().istitle() for sense in self.wordnet.lemmas(word, self.letter))

    def _commonness(self, word: str) -> tuple[int, int]:
        return self._uses(word), self._frequency(word)

    def _uses(self, word: str) -> int:
        """In the sense-tagged texts that come with WordNet, as a word of this class."""
        return sum(sense.count() for sense in self.wordnet.lemmas(word, self.letter))

    def _frequency(self, word: str) -> int:
        return self.frequencies.get(word, 0)
