"""The recipes of one study: the built-in ones and the user's own."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from affectprep.errors import UserError, unknown
from affectprep.study.data import OwnRecipe, PythonFactor
from affectprep.text.factors import FACTORS
from affectprep.text.lexicons import COLUMNS
from affectprep.text.own_factors import OwnFactor
from affectprep.text.recipes import RECIPES, Recipe, combine

# In a table, these stand for the model's own Set A recipe and for the task's Set C.
SET_A, SET_C = "set-a", "set-c"
SET_C_BY_TASK = {  # validation rows choose where there are two
    "sentiment": ["set-c-sentiment"],
    "sarcasm": ["set-c-lemma", "set-c-stem"],
    "emotion": ["set-c-lemma", "set-c-stem"],
}


class Cookbook:
    def __init__(
        self,
        recipes: Mapping[str, OwnRecipe],
        factors: Mapping[str, PythonFactor],
        lists: Mapping[str, Path],
    ) -> None:
        if name := min({*recipes, *factors} & {*RECIPES, *FACTORS, SET_A, SET_C}, default=""):
            raise UserError(f"'{name}' is built in; give yours another name.")
        if name := min(lists.keys() - COLUMNS.keys(), default=""):
            raise UserError(f"lists: {unknown('word list', name, COLUMNS)}")
        for name, factor in factors.items():
            if factor.after not in FACTORS:
                raise UserError(f"factors.{name}.after: {unknown('factor', factor.after, FACTORS)}")
        self.lists = lists
        self.factors = {
            name: OwnFactor(
                name,
                factor.file,
                factor.function or name.replace("-", "_"),
                factor.after,
                factor.needs,
                factor.takes,
            )
            for name, factor in factors.items()
        }
        self.recipes = dict(RECIPES)
        for name, recipe in recipes.items():
            try:
                self.recipes[name] = self._own(recipe)
            except UserError as error:
                raise UserError(f"recipes.{name}: {error}") from None

    def recipe(self, name: str) -> Recipe:
        """By its name, or as a recipe with further factors: `basic+neg+stop`."""
        base, *added = [name] if name in self.recipes else name.split("+")
        if base not in self.recipes:
            raise UserError(unknown("recipe", base, self.recipes))
        recipe, more = self.recipes[base], self.combine(added)
        return Recipe(
            recipe.factors | more.factors,
            {**recipe.options, **more.options},
            {**self.lists, **recipe.lists},
            tuple(dict.fromkeys([*recipe.own, *more.own])),
            raw=recipe.raw and not added,  # any factor needs tokens
        )

    def label(self, name: str, applied: Recipe) -> str:
        """For a recipe as it was applied. Two of the user's may differ only in options or lists."""
        if name.partition("+")[0] in RECIPES:
            return applied.label
        return "+".join([name, *sorted(applied.factors - self.recipe(name).factors)])

    def combine(self, names: list[str]) -> Recipe:
        valid = dict.fromkeys([*FACTORS, *self.factors, *RECIPES])
        for name in names:
            if name not in valid:
                raise UserError(unknown("factor", name, valid))
        own = tuple(factor for name, factor in self.factors.items() if name in names)
        built_in = combine(name for name in names if name not in self.factors)
        return replace(built_in, own=own, lists=self.lists, raw=names == ["raw"])

    def _own(self, given: OwnRecipe) -> Recipe:
        recipe = self.combine(given.factors)
        if name := min(given.lists.keys() - recipe.reads, default=""):
            raise UserError(
                f"{unknown('word list', name, sorted(recipe.reads))} Only those that its factors"
                " read count."
            )
        options = {
            factor: _options(recipe, factor, values) for factor, values in given.options.items()
        }
        return replace(recipe, options={**recipe.options, **options}, lists=given.lists)


def _options(recipe: Recipe, factor: str, values: dict[str, Any]) -> dict[str, Any]:
    if factor not in recipe.ordered:
        raise UserError(f"options: {unknown('factor', factor, recipe.ordered)}")
    valid = {
        n: o for step in recipe.steps if step.factor == factor for n, o in step.options.items()
    }
    checked = {}
    for name, value in values.items():
        if name not in valid:
            raise UserError(unknown(f"option of {factor}", name, valid))
        try:
            checked[name] = TypeAdapter(valid[name].annotation).validate_python(value)
        except ValidationError as error:
            raise UserError(f"options.{factor}.{name}: {error.errors()[0]['msg']}") from None
    return checked
