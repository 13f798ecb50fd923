"""Hashtags as the words that they are made of."""

from itertools import pairwise

import regex

from affectprep.text.edits import Edit, rewrite
from affectprep.text.lexicons import Lexicons
from affectprep.text.tokens import Kind, Tokens

# `USAToday2nd` has three parts: capitals before a capitalised word, that word, and a number.
_PART = regex.compile(
    r"\d++(?:(?:st|nd|rd|th|s|ST|ND|RD|TH)(?!\p{Ll})|th|nd)?"
    r"|\p{Lu}{2,}s(?!\p{Ll})|(?:\p{Lu}(?![\p{Ll}\p{M}]))++|\p{Lu}?[^\p{Lu}\d_]++"
)
LONGEST_TAG = 80  # letters; a longer run is no phrase
LONGEST_WORD = 20
# Zipf frequencies
KNOWN = 3.0  # a name or coinage counts as a word
WELL_KNOWN = 3.5  # and stays whole even if everyday words spell it: `facebook`, but not `thankyou`
EVERYDAY = 4.2
COMMON = 4.5  # parts in which a capital outweighs a known whole: `NotAble`, but not `YouTube`
# Nearly any few letters are some abbreviation, so a short piece must be this frequent.
SHORT_PIECES = {1: 6.3, 2: 4.7, 3: 3.6}
CERTAIN = 9  # the Zipf frequency of a word that had a probability of 1


def part_hashtags(tokens: Tokens, lexicons: Lexicons) -> Edit:
    return rewrite(tokens, [Kind.HASHTAG], _Parter(lexicons).part, into=Kind.WORD)


class _Parter:
    def __init__(self, lexicons: Lexicons) -> None:
        self.lexicons, self.zipf = lexicons, lexicons.zipf

    def part(self, hashtag: str) -> str:
        """The writer's own underscores, capitals and digits come first, then word frequencies."""
        words = []
        for phrase in hashtag.removeprefix("#").split("_"):
            parts = _PART.findall(phrase)
            if len(parts) > 1 and self._is_one_word(phrase.lower(), parts):
                words.append(phrase)
            else:
                words += [word for part in parts for word in self._segment(part)]
        return " ".join(words)

    def _is_one_word(self, phrase: str, parts: list[str]) -> bool:
        """`iPhone`, `YouTube` and `gr8` are. `NotAble` is not."""
        if phrase in self.lexicons.table("slang"):
            return True
        if not all(self.zipf(part.lower()) >= COMMON and part[0].isupper() for part in parts):
            return self.zipf(phrase) >= KNOWN
        return self.zipf(phrase) >= WELL_KNOWN and phrase not in self.lexicons.words("dictionary")

    def _segment(self, part: str) -> list[str]:
        """The likeliest words that spell it, or the part itself if no words do."""
        letters = part.lower()
        if not part.isascii() or len(part) > LONGEST_TAG or self._is_word(letters, WELL_KNOWN):
            return [part]
        best: dict[int, tuple[float, list[int]]] = {0: (0.0, [0])}  # by end: a score and its cuts
        for end in range(1, len(letters) + 1):
            options = [
                (best[start][0] + self.zipf(piece) - CERTAIN, [*best[start][1], end])
                for start in range(max(0, end - LONGEST_WORD), end)
                if start in best and self._is_piece(piece := letters[start:end])
            ]
            if options:
                best[end] = max(options)
        if len(letters) not in best:
            return [part]
        score, cuts = best[len(letters)]
        # An unknown name can be spelt with short, rare words too, but they are unlikely together.
        if score < -1.25 * len(letters) - 1:
            return [part]
        words = [part[start:end] for start, end in pairwise(cuts)]
        # What people also write without a `#` is rather a misspelling than `diss a pointed`.
        if self.zipf(letters) and any(self.zipf(word.lower()) < EVERYDAY for word in words):
            return [part]
        return words

    def _is_word(self, word: str, least: float) -> bool:
        return (
            self.zipf(word) >= least
            or word in self.lexicons.words("dictionary")
            or word in self.lexicons.table("slang")
        )

    def _is_piece(self, piece: str) -> bool:
        if len(piece) in SHORT_PIECES:
            return piece in ("im", "u", "ur") or self.zipf(piece) >= SHORT_PIECES[len(piece)]
        return self._is_word(piece, KNOWN)
