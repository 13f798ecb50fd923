"""A recipe is a set of factors, with their options and word lists."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from affectprep.errors import UserError, unknown
from affectprep.files import digest
from affectprep.text.factors import FACTORS, POS_BEFORE_STOP_C, SHARED_BY_BOTH_SIDES, STEPS, Step
from affectprep.text.own_factors import OwnFactor

SET_A_FACTORS = ("punc", "spell", "neg", "pos", "stop", "stem")
SET_B_FACTORS = ("basic", "spell", "neg", "pos-ext", "k-punc", "emojis")
# The second paper's techniques in its order, each with the factor that does it.
TECHNIQUES = {
    "tweet-numbers": "tweet-numbers",
    "tweet-repeats": "tweet-repeats",
    "tweet-caps": "tweet-caps",
    "tweet-lowercase": "tweet-lowercase",
    "tweet-slang": "tweet-slang",
    "tweet-elongated": "tweet-elongated",
    "tweet-contractions": "tweet-contractions",
    "tweet-antonyms": "neg",
    "tweet-not": "tweet-not",
    "tweet-stop": "stop",
    "tweet-stem": "tweet-stem",
    "tweet-lemma": "lemma",
    "tweet-urls": "tweet-urls",
    "tweet-spell": "spell",
    "tweet-punc": "punc",
}


@dataclass(frozen=True)
class Recipe:
    factors: frozenset[str]
    options: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # by factor
    lists: Mapping[str, Path] = field(default_factory=dict)  # the user's own
    own: tuple[OwnFactor, ...] = ()
    raw: bool = False  # the text untouched: not even tokenised

    @cached_property
    def steps(self) -> list[Step]:
        steps = []
        for factor in FACTORS:
            if factor == "pos" and {"pos", "stop-c"} <= self.factors:
                steps.append(POS_BEFORE_STOP_C)
            elif factor in self.factors:
                steps += [step for step in STEPS if step.factor == factor]
            steps += [own.step for own in self.own if own.after == factor]
        return steps

    @property
    def ordered(self) -> list[str]:
        return list(dict.fromkeys(step.factor for step in self.steps))

    @property
    def reads(self) -> set[str]:
        return {name for step in self.steps for name in step.lists}

    @property
    def reads_tags(self) -> bool:
        return any(step.reads_tags for step in self.steps)

    @property
    def extras(self) -> set[str]:
        return {"negex"} & {self.options.get("neg", {}).get("detector")}

    @property
    def label(self) -> str:
        """The name of the built-in recipe with the same steps, or else the factors' own names."""
        return _labels().get(digest([self.raw, self._doings])) or "+".join(self.ordered)

    def identity(self, digests: Mapping[Path, str]) -> dict[str, Any]:
        """All that decides what it does, given the digests of the user's files."""
        found = {
            "steps": self._doings,
            "lists": {name: digests[path] for name, path in self.lists.items()},
            "own": {f.name: [f.function, f.takes, *map(digests.get, f.files)] for f in self.own},
        }
        return found | {"raw": True} if self.raw else found

    @cached_property
    def _doings(self) -> list[Any]:
        return [[step.factor, self.options_of(step)] for step in self.steps]

    def options_of(self, step: Step) -> dict[str, Any]:
        given = self.options.get(step.factor, {})
        return {name: given.get(name, option.default) for name, option in step.options.items()}

    def matched_to(self, other: Recipe) -> Recipe:
        """With the other side's stemming or lemmatising, so that both have one vocabulary."""
        added = other.factors.intersection(SHARED_BY_BOTH_SIDES) - self.factors
        lists = (
            {"lemmas": other.lists["lemmas"]}
            if "lemma" in added and "lemmas" in other.lists
            else {}
        )
        return replace(self, factors=self.factors | added, lists={**self.lists, **lists})


def _recipe(*factors: str, **options: dict[str, Any]) -> Recipe:
    return Recipe(frozenset(factors), options)


RECIPES = {
    "raw": Recipe(frozenset(), raw=True),
    "basic": _recipe("basic"),
    **{factor: _recipe("basic", factor) for factor in SET_A_FACTORS},
    "all": _recipe("basic", *SET_A_FACTORS),
    **{f"all-{left}": _recipe("basic", *(set(SET_A_FACTORS) - {left})) for left in SET_A_FACTORS},
    "neg-negex": _recipe("basic", "neg", neg={"detector": "negex"}),
    "set-b": _recipe(*SET_B_FACTORS),
    "set-c-sentiment": _recipe("basic", "punc", "spell", "neg", "pos-ext", "stop-c", "stem"),
    "set-c-lemma": _recipe(*SET_B_FACTORS, "lemma"),
    "set-c-stem": _recipe(*SET_B_FACTORS, "stem"),
    "hashtags": _recipe("basic", "hashtags"),
    "tweet-basic": _recipe(),  # the tokenizer's own cleaning, and no more
    **{name: _recipe(factor) for name, factor in TECHNIQUES.items()},
}


@cache
def _labels() -> dict[str, str]:
    return {digest([r.raw, r._doings]): name for name, r in reversed(RECIPES.items())}


def combine(names: Iterable[str]) -> Recipe:
    """The recipe of these factors. A built-in recipe's name stands for all of its factors."""
    factors: set[str] = set()
    options: dict[str, Mapping[str, Any]] = {}
    for name in names:
        if name in FACTORS:
            factors.add(name)
        elif name in RECIPES:
            factors |= RECIPES[name].factors
            options |= RECIPES[name].options
        else:
            raise UserError(unknown("factor", name, dict.fromkeys([*FACTORS, *RECIPES])))
    return Recipe(frozenset(factors), options)
