"""Replace a cue and the word it negates by that word's antonym."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from affectprep.text.edits import Edit
from affectprep.text.factors.negation_scope import Clause, is_no_denial
from affectprep.text.lexicons import Lexicons
from affectprep.text.tokens import KIND_BITS, TAGS, Kind, Tokens

CUES = frozenset(["not", "never", "no"])  # the negators that can stand right before such a word
SUPPORT = {"do": "verb", "does": "verb-s", "did": "verb-past"}
MODALS = frozenset("will would shall should must may need".split())
BE = frozenset(
    "am is are was were be been being i'm it's that's he's she's you're we're they're".split()
)
LEAD_INS = frozenset(["", *", and but just still also really simply definitely".split()])
# Adjectives that also say how much, and those that say when or how after another adjective.
DEGREES = frozenset("pretty dead awful mighty plain damn bloody crazy stupid wicked real".split())
ADVERBIALS = frozenset("last next right overall most much due early late first other".split())
REACH = 5  # tokens on either side of a cue in which to look for a set phrase
CLAUSE = 25  # and for the ends of its clause

FORM_TAGS = {
    "adjective": "JJ",
    "adverb": "RB",
    "verb": "VB",
    "verb-s": "VBZ",
    "verb-past": "VBD",
    "verb-participle": "VBN",
    "verb-ing": "VBG",
}
# Where to look for the antonym of a word with this tag, in order.
TAG_FORMS = {
    "JJ": ("adjective",),
    "RB": ("adverb",),
    "VB": ("verb",),
    "VBP": ("verb",),
    "VBZ": ("verb-s",),
    "VBD": ("verb-past", "adjective"),
    "VBN": ("adjective", "verb-participle"),
    "VBG": ("adjective", "verb-ing"),
}


class Negation(NamedTuple):
    """The tokens from `start` to `target` become the antonym."""

    start: int
    target: int
    antonym: str
    form: str


def replace_negations(
    tokens: Tokens, lexicons: Lexicons, *, detector: Literal["rules", "negex"] = "rules"
) -> Edit:
    detect = _detect_by_negex if detector == "negex" else _detect
    return _as_edit(tokens, detect(Reader(tokens, lexicons)))


class Reader:
    """Reads the words around a cue."""

    def __init__(self, tokens: Tokens, lexicons: Lexicons) -> None:
        self.tokens = tokens
        self.antonyms = lexicons.by_form("antonyms")
        self.intensifiers = lexicons.words("intensifiers")
        self.pseudo = lexicons.words("pseudo-negations")
        self.lower = [text.lower() for text in tokens.types]

    def cues(self, words: frozenset[str]) -> Iterator[tuple[int, int, int]]:
        """Where these words closely precede one with an antonym: sentence start, place, end."""
        ids = self.tokens.ids
        at = np.flatnonzero(self._among(words).take(ids))
        replaceable = self._among(frozenset().union(*self.antonyms.values()))
        following = ids.take(at[:, None] + np.arange(1, 4), mode="clip") if len(at) else at[:, None]
        return self.tokens.in_sentences(at[replaceable[following].any(axis=1)])

    def words(self, start: int, end: int) -> list[str]:
        return [self.lower[i] for i in self.tokens.ids[start:end].tolist()]

    def negation(self, start: int, cue: int, end: int) -> Negation | None:
        """What the cue at this place in a sentence negates, if that has a good antonym."""
        found = self._candidate(start, cue, end)
        if found is None or self._is_modifier(found, end):
            return None
        first, last = max(start, cue - CLAUSE), min(end, found.target + CLAUSE)
        clause = Clause(
            before=self.words(first, cue),
            negation=self.words(cue, found.target + 1),
            after=self.words(found.target + 1, last),
            next_tag=self._tag(found.target + 1) if found.target + 1 < end else "",
        )
        return None if is_no_denial(clause) else found

    def _is_modifier(self, negation: Negation, end: int) -> bool:
        """In "not dead quiet" and "not kind of slow", it is the later word that is negated."""
        if negation.form not in ("adjective", "adverb") or negation.target + 1 == end:
            return False
        word, following = self.words(negation.target, negation.target + 2)
        tag = self._tag(negation.target + 1)
        if (word, following) == ("kind", "of") or following in ("looking", "sounding", "tasting"):
            return True
        if following in ADVERBIALS:
            return False
        if word in DEGREES and tag.startswith(("RB", "VB", "NN")):
            return True
        is_adjective = following in self.antonyms["adjective"] and tag not in ("VBG", "IN")
        return is_adjective or tag == "JJ"

    def _candidate(self, start: int, cue: int, end: int) -> Negation | None:
        previous = self.words(cue - 1, cue)[0] if cue > start else ""
        cue_word, *rest = self.words(cue, min(end, cue + REACH))
        skipped = 0
        while skipped < min(2, len(rest) - 1) and self._intensifies(rest, skipped, cue):
            skipped += 1
        target = cue + 1 + skipped
        # "Can not agree more" and "could not care less" are no denials.
        if not rest or previous in ("can", "could") or not self._stands_alone(target, end):
            return None

        word, tag = rest[skipped], self._tag(target)
        if cue_word == "not" and previous in SUPPORT:
            return self._conjugated(cue - 1, target, word, SUPPORT[previous])
        forms = TAG_FORMS.get(tag, ())
        if previous in MODALS:
            forms = ("verb",)
        elif self._is_shouted(target) or (previous in BE and tag in ("NN", "VB")):
            forms = ("adjective",)  # the tagger sees a name in capitals, and a verb after a cue
        elif previous in BE and tag in ("VBN", "VBD"):
            forms = ("adjective",)  # a passive: "is not lost on us" does not mean "is won"
        elif previous in LEAD_INS and tag in ("NN", "VB"):
            forms += ("adjective",)
        if cue_word == "no":  # in "no good reason", it is the noun that is negated
            before_noun = target + 1 < end and self._tag(target + 1).startswith(
                ("NN", "JJ", "VBG", "CC")
            )
            forms = ("adjective",) if tag == "JJ" and not before_noun else ()
        for form in forms:
            antonym = self.antonyms[form].get(word)
            if antonym and (
                form != "adjective" or self._is_adjective(previous, target, end, antonym)
            ):
                return Negation(cue, target, antonym, form)
        return None

    def _is_adjective(self, previous: str, target: int, end: int, antonym: str) -> bool:
        """Not in "not like the rest", "has not paid" or "is not expected to"."""
        following = self._tag(target + 1) if target + 1 < end else ""
        if following.startswith(("DT", "PRP")):
            return False
        if not self._tag(target).startswith(("VBN", "VBG", "VBD")):
            return True
        affixed = antonym.endswith(self.words(target, target + 1)[0])
        return previous in BE and affixed and not following.startswith(("NN", "RP", "TO"))

    def _intensifies(self, words: list[str], index: int, cue: int) -> bool:
        """In "not real good", but not in "not real money"."""
        following = self._tag(cue + index + 2)
        return words[index] in self.intensifiers and (
            words[index] != "real" or following.startswith(("JJ", "RB"))
        )

    def _stands_alone(self, target: int, end: int) -> bool:
        """Not in "not well-known", "not good enough" or "not good or bad"."""
        if self._kind(target) != Kind.WORD:
            return False
        if target + 1 == end:
            return True
        following = self.words(target + 1, target + 2)[0]
        return self._kind(target + 1) != Kind.JOINER and following not in ("enough", "or", "nor")

    def _conjugated(self, start: int, target: int, verb: str, form: str) -> Negation | None:
        """The supporting `do` goes, and hands its tense to the antonym."""
        if antonym := self.antonyms["verb"].get(verb):
            return Negation(start, target, self.antonyms[form].get(verb, antonym), form)
        return None

    def _among(self, words: frozenset[str]) -> np.ndarray:
        found = np.fromiter(map(words.__contains__, self.lower), bool, len(self.lower))
        return found & self.tokens.of_kind([Kind.WORD])

    def _tag(self, place: int) -> str:
        return TAGS[self.tokens.tags[place]]

    def _kind(self, place: int) -> int:
        return int(self.tokens.kinds[self.tokens.ids[place]]) & KIND_BITS

    def _is_shouted(self, place: int) -> bool:
        return self.tokens.types[self.tokens.ids[place]].isupper()


def _detect(reader: Reader) -> Iterator[Negation]:
    for start, cue, end in reader.cues(CUES):
        if negation := reader.negation(start, cue, end):
            first = max(start, cue - REACH)
            words, at = reader.words(first, min(end, cue + REACH)), cue - first
            phrases = (
                " ".join(words[i:j]) for i in range(at + 1) for j in range(at + 1, len(words) + 1)
            )
            if reader.pseudo.isdisjoint(phrases):
                yield negation


def _detect_by_negex(reader: Reader) -> Iterator[Negation]:
    """Offer negspacy the word after each of its one-word cues.

    Its scope is the whole clause, so it would call "love" negated in "No, I love it". The paper
    takes only the word that follows the cue, and so only that word is a candidate.
    """
    from affectprep.text.factors import negex

    for start, cue, end in reader.cues(negex.CUES):
        if negation := reader.negation(start, cue, end):
            first = max(start, cue - 1)
            words = reader.words(first, min(end, negation.target + REACH))
            if negex.is_negated(words, negation.target - first):
                yield negation


def _as_edit(tokens: Tokens, negations: Iterator[Negation]) -> Edit:
    at: list[int] = []
    before, after, tags = [], [], []
    for start, target, antonym, form in negations:
        if at and start <= at[-1]:
            continue
        phrase = [tokens.types[i] for i in tokens.ids[start : target + 1].tolist()]
        shouted = phrase[-1].isupper()
        cased = (
            antonym.upper() if shouted else antonym.capitalize() if phrase[0].istitle() else antonym
        )
        at += range(start, target + 1)
        before += [""] * (target - start) + [" ".join(phrase)]
        after += [""] * (target - start) + [cased]
        tags += [TAGS.index(FORM_TAGS[form])] * len(phrase)
    places = np.array(at, np.int64)
    kinds = tokens.kinds[tokens.ids[places]]
    return Edit(places, np.arange(len(at)), before, after, kinds, np.array(tags, np.uint8))
