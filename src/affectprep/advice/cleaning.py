"""The texts of a sample under any recipe."""

from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import cached_property
from typing import NamedTuple

from affectprep.advice.request import Steps, recipe_from
from affectprep.classifiers.base import Texts
from affectprep.embeddings.sentences import SentenceEncoder
from affectprep.sources.lexicons import shared_lexicons
from affectprep.study.cookbook import Cookbook
from affectprep.text import engine
from affectprep.text.descriptions import TOKENS
from affectprep.text.factors import FACTORS
from affectprep.text.tokenizer import at_spaces
from affectprep.text.tokens import Tokens

LONGEST_EXAMPLE = 36  # characters, before and after together


class Change(NamedTuple):
    """What one step does to the texts."""

    share: float
    before: str = ""
    after: str = ""


@dataclass(frozen=True)
class Cleaner:
    texts: list[str]
    cookbook: Cookbook
    encoder: SentenceEncoder | None = None
    _done: dict[Steps, Texts] = field(default_factory=dict)

    @property
    def factors(self) -> list[str]:
        return [TOKENS, *FACTORS, *self.cookbook.factors]

    def under(self, steps: Steps) -> Texts:
        if steps not in self._done:
            recipe, lexicons = (
                recipe_from(steps, self.cookbook),
                shared_lexicons(self.cookbook.lists),
            )
            tokens = (
                engine.apply(self._annotated, recipe, lexicons) if steps else at_spaces(self.texts)
            )
            self._done[steps] = Texts(tokens, None, recipe.raw, self.encoder)
        return self._done[steps]

    def change(self, factor: str) -> Change:
        """Beyond the splitting into tokens, which is a step of its own."""
        before = self.under(() if factor == TOKENS else (TOKENS,)).strings()
        pairs = [
            (a, b) for a, b in zip(before, self.under((factor,)).strings(), strict=True) if a != b
        ]
        return Change(len(pairs) / len(before), *_example(pairs))

    @cached_property
    def _annotated(self) -> Tokens:
        return engine.annotate(self.texts, shared_lexicons(self.cookbook.lists))


def _example(pairs: list[tuple[str, str]]) -> tuple[str, str]:
    """A few words around the commonest change in some of the texts."""
    found: dict[tuple[str, str], list[tuple[str, str]]] = {}
    for before, after in pairs[:: 1 + len(pairs) // 30]:
        old, new = before.split()[:400], after.split()[:400]
        for kind, a, b, c, d in SequenceMatcher(None, old, new).get_opcodes():
            if kind != "equal":
                shown = " ".join(old[max(a - 1, 0) : b + 1]), " ".join(new[max(c - 1, 0) : d + 1])
                found.setdefault((" ".join(old[a:b]), " ".join(new[c:d])), []).append(shown)
    if not found:
        return "", ""

    def merit(change: tuple[str, str]) -> tuple[bool, bool, int]:
        only_expands = (
            "not" in change[1].split()
        )  # as `neg` does most often, on its way to antonyms
        return len("".join(change)) < LONGEST_EXAMPLE, not only_expands, len(found[change])

    change = max(found, key=merit)
    fitting = [pair for pair in found[change] if len("".join(pair)) <= LONGEST_EXAMPLE]
    return max(fitting, key=lambda pair: sum(map(str.isalpha, pair[0])), default=change)
