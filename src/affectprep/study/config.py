"""The one model of a study. It is checked whole before any job is planned."""

from collections.abc import Callable, Mapping
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any

import yaml
from pydantic import (
    Field,
    InstanceOf,
    NonNegativeInt,
    PositiveInt,
    ValidationError,
    ValidationInfo,
    field_validator,
)

from affectprep.classifiers.base import Classifier, classifier_types
from affectprep.embeddings.base import Embedding, embedding_types
from affectprep.errors import UserError, unknown
from affectprep.files import decode, state
from affectprep.settings import Name, Settings
from affectprep.sources.records import sources
from affectprep.study.cookbook import Cookbook
from affectprep.study.data import Corpus, Dataset, OwnRecipe, PythonFactor
from affectprep.study.tables import KINDS, CellTable, Claim, Datasets, Part, Table
from affectprep.text.descriptions import TOKENS
from affectprep.text.recipes import Recipe

# For each section whose entries come in types: the key that says which, and the types.
_TYPED: dict[str, tuple[str, Callable[[], Mapping[str, type[Settings]]]]] = {
    "models": ("type", embedding_types),
    "classifiers": ("type", classifier_types),
    "tables": ("kind", lambda: KINDS),
}


class Study(Settings):
    name: Name
    """Its results go to `results/<name>/`."""
    replicates: PositiveInt = 3
    """How often each embedding and classifier is trained, each time with another seed."""
    classifier_seeds: PositiveInt = 3
    """Classifiers on each embedding that is trained. A replicate's score is their mean."""
    seed: NonNegativeInt = 1
    """The seed of the first replicate. The others count up from it."""
    max_tokens: PositiveInt = 400
    """A labelled text is cut to so many, before any recipe."""
    store: Path = Path("results/store")
    """The folder for all that is costly to compute. Studies may share it."""

    corpora: dict[Name, Corpus] = Field(default_factory=dict)
    """Unlabelled texts, by name."""
    datasets: dict[Name, Dataset] = Field(default_factory=dict)
    """Labelled texts, by name."""
    models: dict[Name, Embedding] = Field(default_factory=dict)
    """Embeddings, by name. The name is also the type, unless it has the key `type`."""
    classifiers: dict[Name, InstanceOf[Classifier]] = Field(default_factory=dict)
    """Classifiers with settings of your own, named in the same way."""
    recipes: dict[Name, OwnRecipe] = Field(default_factory=dict)
    """Your own recipes, by name."""
    factors: dict[Name, PythonFactor] = Field(default_factory=dict)
    """Your own factors, by name."""
    lists: dict[str, Path] = Field(default_factory=dict)
    """Files in place of built-in word lists, for every recipe that reads them."""
    tables: dict[Name, Table] = Field(min_length=1)
    """Tables by name. Each name is also a target."""
    claims: dict[Name, Claim] = Field(default_factory=dict)
    """Claims by name."""
    second_classifier: str = ""
    """A classifier under which each claim is judged again."""
    second_tables: list[Part] = Field(default_factory=list)
    """The parts of tables that it runs. Unless set, the rows that the claims need."""

    @field_validator("corpora", "datasets", mode="before")
    @classmethod
    def _names_alone(cls, section: Any) -> Any:
        return _as_mapping(section)

    @field_validator("models", "classifiers", "tables", mode="before")
    @classmethod
    def _by_type(cls, section: Any, info: ValidationInfo) -> Any:
        """An entry's type is its name, unless it says otherwise."""
        section = _as_mapping(section)
        if not isinstance(section, dict):
            return section
        return {
            name: _typed(str(info.field_name), str(name), given) for name, given in section.items()
        }

    @cached_property
    def cookbook(self) -> Cookbook:
        return Cookbook(self.recipes, self.factors, self.lists)

    def corpus(self, name: str) -> Corpus:
        return self.corpora.get(name) or Corpus()

    def dataset(self, name: str) -> Dataset:
        return self.datasets.get(name) or Dataset()

    def task(self, name: str) -> str:
        dataset = self.dataset(name)
        return dataset.task or (
            "sentiment" if dataset.path else sources()[dataset.source or name].task
        )

    def classifier(self, name: str) -> Classifier[Any]:
        return self.classifiers.get(name) or default_classifier(name)

    def embedding(self, model: str) -> Embedding | None:
        """None for a classifier that needs none, or a baseline that the study does not list."""
        if model in self.models:
            return self.models[model]
        if self.stands_alone(model) or embedding_types()[model].opt_in:
            return None
        return _by_default("models", model)

    def stands_alone(self, model: str) -> bool:
        """Whether a table's model is a classifier by itself, and no embedding."""
        is_classifier = model in self.classifiers or model in classifier_types()
        return is_classifier and model not in self.models

    def reads_raw(self, table: CellTable, model: str) -> bool:
        classifier = self.classifier(model if self.stands_alone(model) else table.classifier)
        embedding = self.embedding(model)
        return classifier.reads_raw and (embedding is None or embedding.reads_raw)

    def baseline_recipe(self, table: CellTable, model: str) -> str:
        """A model that cannot read `raw` text gets the nearest thing."""
        is_raw = self.cookbook.recipe(table.baseline).raw
        return TOKENS if is_raw and not self.reads_raw(table, model) else table.baseline

    def corpus_of(self, table: CellTable) -> str:
        return table.corpus or next(iter(self.corpora), "")

    def models_in(self, part: Part) -> list[str]:
        return part.models or self.models_of(self.cell_table(part.table))

    def models_of(self, table: CellTable) -> list[str]:
        return list(dict.fromkeys(self.models if table.models is None else table.models))

    def datasets_of(self, table: CellTable | Datasets) -> list[str]:
        return list(dict.fromkeys(self.datasets if table.datasets is None else table.datasets))

    def cell_table(self, name: str) -> CellTable:
        found = {n: t for n, t in self.tables.items() if isinstance(t, CellTable)}
        if name not in found:
            raise UserError(unknown("table of scores", name, found))
        return found[name]


def default_classifier(kind: str) -> Classifier[Any]:
    return _by_default("classifiers", kind)


def parse(config: Any) -> Study:
    """The form of each setting. `checks` sees that the names in them resolve."""
    try:
        return Study.model_validate(config)
    except ValidationError as error:
        raise UserError(f"The study is not valid.\n  {_describe(error)}") from None


def read_config(path: Path) -> Any:
    try:
        text = decode(path, path.read_bytes())
        _refuse_repeated_keys(yaml.compose(text, yaml.SafeLoader), path)
        config = yaml.safe_load(text)
    except FileNotFoundError:
        raise UserError(f"{path} does not exist. Name a study with --configfile.") from None
    except yaml.YAMLError as error:
        raise UserError(f"{path} is not valid YAML: {error}") from None
    if not isinstance(config, dict):
        raise UserError(f"{path} is no study: expected lines of `key: value`.")
    return config


def _refuse_repeated_keys(node: Any, path: Path) -> None:
    """YAML would keep the last, and drop the rest without a word."""
    if isinstance(node, yaml.MappingNode):
        for index, (key, value) in enumerate(node.value):
            if any(key.value == earlier.value for earlier, _ in node.value[:index]):
                raise UserError(
                    f"{path}, line {key.start_mark.line + 1}: '{key.value}' is given twice."
                )
            _refuse_repeated_keys(value, path)


def _as_mapping(section: Any) -> Any:
    if isinstance(section, list) and all(isinstance(name, str) for name in section):
        return dict.fromkeys(section)
    return {} if section is None else section


@cache
def _by_default(section: str, name: str) -> Any:
    try:
        return _typed(section, name, None)
    except ValueError as error:
        raise UserError(f"{error} (see `{section}`)") from None


def _typed(section: str, name: str, given: Any) -> Any:
    key, types = _TYPED[section][0], _TYPED[section][1]()
    if not isinstance(given, dict | None):
        raise ValueError(f"{name}: expected its settings, as `key: value`")
    settings = {key: "scores" if section == "tables" else name} | (given or {})
    if str(settings[key]) not in types:
        what = "kind of table" if section == "tables" else section.removesuffix("s")
        raise ValueError(unknown(what, str(settings[key]), types))
    try:
        return types[settings[key]].model_validate(settings)
    except ValidationError as error:
        raise ValueError(_describe(error, name)) from None


def _describe(error: ValidationError, *within: str) -> str:
    lines = []
    for problem in error.errors():
        place = ".".join([*within, *(str(part) for part in problem["loc"] if part != "[key]")])
        message = problem["msg"].removeprefix("Value error, ")
        lines.append(f"{place}: {message}" if place else message)
    return "\n  ".join(lines)


def recipe_of(given: str | list[str], configfile: Path | None) -> Recipe:
    """A recipe by its name or its factors, which may be those that a study defines."""
    written = state(configfile) if configfile and configfile.exists() else None
    return _recipe_of(given if isinstance(given, str) else tuple(given), configfile, written)


@lru_cache(maxsize=64)
def _recipe_of(given: str | tuple[str, ...], configfile: Path | None, written: object) -> Recipe:
    cookbook = parse(read_config(configfile)).cookbook if configfile else Cookbook({}, {}, {})
    return cookbook.recipe(given) if isinstance(given, str) else cookbook.combine(list(given))
