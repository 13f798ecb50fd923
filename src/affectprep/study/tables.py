"""Tables and claims, as a study describes them."""

from abc import abstractmethod
from itertools import combinations
from typing import Any, Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from affectprep.settings import Name, Settings
from affectprep.sources.records import Task

Placement = Literal["pre", "post", "both"]
Metric = Literal["weighted_f1", "accuracy", "macro_f1", "balanced_accuracy"]

CONTROL, RANDOM, PRETRAINED = "control", "random", "pretrained"  # a built-in model, and two rows
CONTROLS = {"majority": "majority", "tfidf": "ngrams"}  # its rows, and their types


class Row(Settings):
    """The recipe of each side. A side with none gets the table's baseline."""

    corpus: str = ""
    dataset: str = ""

    @classmethod
    def placed(cls, recipe: str, placement: Placement) -> "Row":
        return cls(
            corpus="" if placement == "post" else recipe,
            dataset="" if placement == "pre" else recipe,
        )


class Table(Settings):
    kind: str
    title: str = ""
    optional: bool = False  # built only when it is named as a target


class CellTable(Table):
    """A table whose cells are runs."""

    corpus: str = ""  # the study's first, unless set
    models: list[str] | None = None  # embedding models or linear classifiers; all, unless set
    datasets: list[str] | None = None  # all, unless set
    classifier: str = "lstm"
    baseline: str = "basic"  # always a row; the others are compared with it
    metric: Metric = "weighted_f1"
    controls: bool = True
    replicates: dict[Name, PositiveInt] = Field(default_factory=dict)  # by model, in this table
    recommend: bool | None = None  # false keeps its rows out of the study's answer

    @abstractmethod
    def own_rows(self) -> dict[str, Row]: ...

    def all_rows(self) -> dict[str, Row]:
        return {self.baseline: Row()} | self.own_rows()

    def replicates_of(self, models: list[str]) -> dict[str, int]:
        return {model: count for model, count in self.replicates.items() if model in models}

    def aliases(self) -> dict[str, str]:
        """Other names of its rows."""
        return {}


class Scores(CellTable):
    kind: Literal["scores"] = "scores"
    recipes: list[str] = Field(default_factory=list)
    placements: list[Placement] = Field(["pre"], min_length=1)
    rows: dict[Name, Row] = Field(default_factory=dict)  # any others, by name

    def own_rows(self) -> dict[str, Row]:
        return {name: Row.placed(*pair) for pair, name in self._names().items()} | self.rows

    def aliases(self) -> dict[str, str]:
        """Those that a row had when the table was smaller, and will have when it is larger."""
        found: dict[str, str] = {}
        for (recipe, placement), name in reversed(self._names().items()):  # so that the first wins
            found |= dict.fromkeys([recipe, placement, f"{recipe}-{placement}"], name)
        rows = self.all_rows()
        return {alias: name for alias, name in found.items() if alias not in rows}

    def is_ambiguous(self, alias: str) -> bool:
        return alias in self.aliases() and sum(alias in pair for pair in self._names()) > 1

    def _names(self) -> dict[tuple[str, Placement], str]:
        """By recipe, by placement, or by both where both vary."""
        recipes = [recipe for recipe in self.recipes if recipe != self.baseline]
        name = "{0}" if len(self.placements) == 1 else "{1}" if len(recipes) == 1 else "{0}-{1}"
        return {(r, p): name.format(r, p) for r in recipes for p in self.placements}

    @model_validator(mode="after")
    def _free_names(self) -> Self:
        if taken := {self.baseline, RANDOM, PRETRAINED} & self.own_rows().keys():
            raise ValueError(f"the row '{min(taken)}' is built in; give yours another name")
        if self.recommend and not self.controls:
            raise ValueError("a recommendation needs the controls")
        return self


class Factorial(CellTable):
    """Every combination of some factors, on top of the baseline."""

    kind: Literal["factorial"]
    factors: list[str] = Field(min_length=2, max_length=6)
    placement: Placement = "post"

    def row_of(self, chosen: tuple[str, ...]) -> str:
        return "+".join(chosen) or self.baseline

    def combinations(self) -> list[tuple[str, ...]]:
        return [c for n in range(len(self.factors) + 1) for c in combinations(self.factors, n)]

    def own_rows(self) -> dict[str, Row]:
        return {
            self.row_of(chosen): Row.placed("+".join([self.baseline, *chosen]), self.placement)
            for chosen in self.combinations()[1:]
        }

    @model_validator(mode="after")
    def _distinct(self) -> Self:
        if len(set(self.factors)) < len(self.factors):
            raise ValueError("a factor is named twice")
        return self


class Sizes(Table):
    """Vocabulary and tokens under each recipe. The first recipe is 100%."""

    kind: Literal["sizes"]
    texts: dict[str, list[str]]  # a corpus or dataset, and its recipes


class Datasets(Table):
    kind: Literal["datasets"]
    datasets: list[str] | None = None
    habits: bool = False  # also count emoticons, slang, elongations and the like


class Gains(Table):
    """Per dataset, one row of another table beside its baseline, averaged over the models."""

    kind: Literal["gains"]
    table: str
    row: str


class Categories(Table):
    """The second paper's five grades, for the rows of another table."""

    kind: Literal["categories"]
    table: str


class Probes(Table):
    """Word similarity, analogies and the happy-joy-sad probe, for other tables' static vectors."""

    kind: Literal["probes"]
    tables: list[str]


KINDS: dict[str, type[Table]] = {
    "scores": Scores,
    "factorial": Factorial,
    "sizes": Sizes,
    "datasets": Datasets,
    "gains": Gains,
    "categories": Categories,
    "probes": Probes,
}


class Side(Settings):
    """The mean of some cells. Models and datasets are those that both sides have, unless set."""

    table: str
    rows: list[str] = Field(min_length=1)
    minus: str = ""  # a row to subtract, which makes the side a gain
    models: list[str] | None = None
    tasks: list[Task] | None = None

    @property
    def all_rows(self) -> list[str]:
        return [*self.rows, self.minus] if self.minus else self.rows

    @model_validator(mode="before")
    @classmethod
    def _from_path(cls, data: Any) -> Any:
        """`table7/pre`"""
        if isinstance(data, str):
            table, _, row = data.partition("/")
            return {"table": table, "rows": [row]}
        return data


class Claim(Settings):
    """That `better` scores more than `worse`, or at least less than `margin` points below it."""

    says: str
    better: Side
    worse: Side
    margin: float = Field(0, ge=0)
    each: bool = False  # against each row of `worse` in turn, not against their mean
    negligible: PositiveFloat | None = None  # points either way; unless set, the margin or 0.25

    @property
    def band(self) -> float:
        return self.negligible or self.margin or 0.25
