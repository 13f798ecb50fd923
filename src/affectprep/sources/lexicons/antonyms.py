"""Choose each word's antonym from WordNet. A word with no good one gets none."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from importlib.resources import files
from typing import Any

NEGATIVE_PREFIXES = ("un", "in", "im", "il", "ir", "dis", "non", "a")
COMMON = 100  # uses per billion words that an antonym needs, or embeddings will not know it
RARER = 80  # times, at most, for an affixed antonym of a word with no known polarity
SENSES = {"a": 3, "r": 1, "v": 2}  # tried, commonest first; no reader has the later ones in mind
CLEAR_VALENCE = 0.5  # on VADER's scale of -4 to 4; nearer to 0, its raters disagree on the sign


def antonym_rows(wordnet: Any, frequencies: Mapping[str, int]) -> Iterator[tuple[str, str, str]]:
    chooser = _Chooser(wordnet, frequencies)

    def found(letter: str) -> Iterator[tuple[str, str]]:
        for word in sorted(wordnet.all_lemma_names(letter)):
            if word in frequencies and (antonym := chooser.antonym(word, letter)):
                yield word, antonym

    yield from ((word, "adjective", antonym) for word, antonym in found("a"))
    yield from ((word, "adverb", antonym) for word, antonym in found("r") if word.endswith("ly"))

    inflections = defaultdict(list)
    for form in (word for word, count in frequencies.items() if count >= COMMON):
        for verb in set(wordnet._morphy(form, "v")) - {form}:
            inflections[verb].append(form)
    for verb, antonym in found("v"):
        ours, theirs = (_conjugate(v, inflections[v], frequencies) for v in (verb, antonym))
        yield from ((ours[form], form, theirs[form]) for form in ours if form in theirs)
        # In "does not like" and "did not like", the bare verb stands for these forms.
        yield from (
            (verb, form, theirs[form]) for form in ("verb-s", "verb-past") if form in theirs
        )


class _Chooser:
    def __init__(self, wordnet: Any, frequencies: Mapping[str, int]) -> None:
        self.wordnet, self.frequencies = wordnet, frequencies
        lines = (files("vaderSentiment") / "vader_lexicon.txt").read_text("utf-8").splitlines()
        valences = ((word, float(mean)) for word, mean, *_ in (line.split("\t") for line in lines))
        self.valence = {word: mean for word, mean in valences if abs(mean) >= CLEAR_VALENCE}

    def antonym(self, word: str, letter: str) -> str | None:
        senses = self.wordnet.lemmas(word, letter)
        for sense in senses[: SENSES[letter]]:
            for antonym in self._commonest(sense.antonyms()):
                name = antonym.name()
                if self._opposed(word, name) or (letter != "v" and self._affixed(word, name)):
                    return self._plainest(word, antonym) if letter == "a" else name
        if letter != "a":
            return None
        for negative in self._commonest(self.wordnet.lemmas(f"un{word}", "a")):
            if self._affixed(word, negative.name()):  # WordNet does not link funny and unfunny
                return str(negative.name())
        return self._borrowed(word, senses[0].synset())

    def _borrowed(self, word: str, synset: Any) -> str | None:
        """Most adjectives have no antonym of their own, but are similar to one that has."""
        for head in synset.similar_tos() if synset.pos() == "s" else [synset]:
            for lemma in head.lemmas():
                for antonym in self._commonest(lemma.antonyms()):
                    name = antonym.name()
                    # If the word agrees with its head, the head's negative form serves it too.
                    through_head = (
                        self._agreement(word, lemma.name()) > 0
                        and _negates(name, lemma.name())
                        and self._agreement(word, name) <= 0
                    )
                    if self._opposed(word, name) or self._affixed(word, name) or through_head:
                        return self._plainest(word, antonym)
        return None

    def _plainest(self, word: str, antonym: Any) -> str:
        """`sad` for `unhappy`. Only among feelings does an also-see link keep the meaning."""
        options = [antonym]
        if _negates(antonym.name(), word) and _is_feeling(antonym.synset()):
            linked = [s.lemmas()[0] for s in antonym.synset().also_sees() if _is_feeling(s)]
            options += [lemma for lemma in linked if self._opposed(word, lemma.name())]
        return str(self._commonest(options)[0].name())

    def _commonest(self, lemmas: Iterable[Any]) -> list[Any]:
        common = [lemma for lemma in lemmas if self.frequencies.get(lemma.name(), 0) >= COMMON]
        return sorted(common, key=lambda lemma: (-self.frequencies[lemma.name()], lemma.name()))

    def _agreement(self, word: str, other: str) -> float:
        return self.valence.get(word, 0) * self.valence.get(other, 0)

    def _opposed(self, word: str, other: str) -> bool:
        return self._agreement(word, other) < 0

    def _affixed(self, word: str, other: str) -> bool:
        """Whether one is the other with a negative affix, and not of the same polarity.

        A far rarer form belongs to a rare sense: "not made" and "not even" are not about
        what is `unmade` or `uneven`.
        """
        usual = word in self.valence or self.frequencies[other] * RARER >= self.frequencies[word]
        related = _negates(word, other) or _negates(other, word)
        return usual and related and self._agreement(word, other) <= 0


def _negates(negative: str, word: str) -> bool:
    prefixed = any(negative == prefix + word for prefix in NEGATIVE_PREFIXES)
    return prefixed or negative == word.replace("ful", "less") != word


def _is_feeling(synset: Any) -> bool:
    nouns = [form.synset() for form in synset.lemmas()[0].derivationally_related_forms()]
    return any(noun.lexname() == "noun.feeling" for noun in nouns)


def _conjugate(verb: str, inflections: list[str], frequencies: Mapping[str, int]) -> dict[str, str]:
    """Of several spellings, such as `hateing` and `hating`, the commonest is the real one."""
    forms = {"verb": verb}
    for form in sorted(inflections, key=lambda form: (-frequencies[form], form)):
        if form.endswith("ing"):
            forms.setdefault("verb-ing", form)
        elif form.endswith("s"):
            forms.setdefault("verb-s", form)
        elif form.endswith(("en", "wn")):
            forms["verb-participle"] = form
        else:
            forms.setdefault("verb-past", form)
            forms.setdefault("verb-participle", form)
    return forms
