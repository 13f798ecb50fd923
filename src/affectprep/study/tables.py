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
    def placed(cls, recipe: str, placement: Placement) -> Row:
        return cls(
            corpus="" if placement == "post" else recipe,
            dataset="" if placement == "pre" else recipe,
        )


class Table(Settings):
    kind: str
    title: str = ""
    """Its title in the report."""
    optional: bool = False
    """Whether it is built only when it is named as a target."""


class CellTable(Table):
    """A table whose cells are runs."""

    corpus: str = ""
    """What the embeddings learn from. Unless set, the study's first corpus."""
    models: list[str] | None = None
    """Embeddings, and classifiers that read text, such as `ngrams`. Unless set, all under
    `models`."""
    datasets: list[str] | None = None
    """Unless set, all of the study's datasets."""
    classifier: str = "lstm"
    """The one that reads the embeddings: a type, or a name under `classifiers`."""
    baseline: str = "basic"
    """The recipe that the other rows are compared with. Beside `finetuned`, `raw` unless set."""
    metric: Metric = "weighted_f1"
    """The score that it shows, and chooses by."""
    controls: bool = True
    """Whether it has the cells `control/majority`, `control/tfidf` and `<model>/random`."""
    replicates: dict[Name, PositiveInt] = Field(default_factory=dict)
    """Other numbers of replicates for some models, such as `{ bert: 1 }`."""
    recommend: bool | None = None
    """`false` keeps its rows out of the study's answer."""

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
    """Each makes a row in each placement."""
    placements: list[Placement] = Field(["pre"], min_length=1)
    """Where the recipes go: on the corpus (pre), on the dataset (post), or on both."""
    rows: dict[Name, Row] = Field(default_factory=dict)
    """Any other rows by name, each with a recipe for its `corpus`, its `dataset` or both."""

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
    """Two to six, which are tried in every combination."""
    placement: Placement = "post"
    """Where they go."""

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
    texts: dict[str, list[str]]
    """The recipes of each corpus or dataset."""


class Datasets(Table):
    kind: Literal["datasets"]
    datasets: list[str] | None = None
    """Unless set, all of the study's datasets."""
    habits: bool = False
    """Whether it also counts emoticons, slang, drawn-out words and the like."""


class Gains(Table):
    """Per dataset, one row of another table beside its baseline, averaged over the models."""

    kind: Literal["gains"]
    table: str
    """The other table."""
    row: str
    """Its row."""


class Part(Settings):
    """A table, or some models' part of one."""

    table: str
    """The table."""
    models: list[str] | None = Field(None, min_length=1)
    """Only these of its models."""

    @model_validator(mode="before")
    @classmethod
    def _from_target(cls, data: Any) -> Any:
        """`table5`, or `table5:cbow`"""
        if isinstance(data, str):
            table, _, model = data.partition(":")
            return {"table": table, "models": [model] if model else None}
        return data


class Tasks(Table):
    """The gain of other tables' rows for each task, on average over its datasets."""

    kind: Literal["tasks"]
    groups: dict[str, Part] = Field(min_length=1)
    """Parts of tables, each under a name to show. A group's gain is the mean over its models."""
    trend: bool = False
    """Whether it also shows the last group's gain minus the first's."""


class Categories(Table):
    """The second paper's five grades, for the rows of another table."""

    kind: Literal["categories"]
    table: str
    """The other table."""


class Probes(Table):
    """Word similarity, analogies and the happy-joy-sad probe, for other tables' static vectors."""

    kind: Literal["probes"]
    tables: list[str]
    """The tables whose vectors are probed."""


KINDS: dict[str, type[Table]] = {
    "scores": Scores,
    "factorial": Factorial,
    "sizes": Sizes,
    "datasets": Datasets,
    "gains": Gains,
    "tasks": Tasks,
    "categories": Categories,
    "probes": Probes,
}


class Side(Settings):
    """The mean of some cells. Models and datasets are those that both sides have, unless set."""

    table: str
    """The table of its cells."""
    rows: list[str] = Field(min_length=1)
    """The rows whose mean it is."""
    minus: str = ""
    """A row to subtract, which makes the side a gain."""
    models: list[str] | None = None
    """Only these models. The other side must then name its own too."""
    tasks: list[Task] | None = None
    """Only the datasets of these tasks. The other side must then name its own too."""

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
    """The claim in words."""
    better: Side
    """`table/row`, or a side with the keys below."""
    worse: Side
    """What it is compared with, in the same form."""
    margin: float = Field(0, ge=0)
    """With one, it claims only that `better` is less than so many points below."""
    each: bool = False
    """Whether it must beat each row of `worse`, and not only their mean."""
    negligible: PositiveFloat | None = None
    """A difference within so many points either way is negligible. Unless set, the margin, or
    0.25."""

    @property
    def band(self) -> float:
        return self.negligible or self.margin or 0.25
