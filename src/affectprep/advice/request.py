"""What `advise` is asked, besides the data."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from pathlib import Path
from typing import Any

from affectprep.advice.data import FEWEST_TEXTS
from affectprep.classifiers.encoder import DEFAULT, Combined, Encoder
from affectprep.classifiers.linear import Ngrams
from affectprep.errors import UserError, unknown
from affectprep.evaluation.scores import METRICS
from affectprep.study.config import parse, read_config
from affectprep.study.cookbook import Cookbook
from affectprep.study.data import PythonFactor
from affectprep.text.recipes import Recipe

MODELS = {  # with their names in prose
    "ngrams": "word and character n-grams",
    "encoder": "a sentence encoder",
    "combined": "n-grams and a sentence encoder together",
}
type Searched = Ngrams | Encoder
type Steps = tuple[str, ...]  # a recipe, as its factors; none for the raw text
type Factor = str | Callable[[str], str]
Factors = Sequence[Factor] | Mapping[str, Factor]


@dataclass(frozen=True)
class Request:
    """`affectprep.advise` says what each is."""

    model: str | Sequence[str] | None = None
    metric: str = "weighted_f1"
    encoder: str | Path | None = None
    factors: Factors = ()
    study: str | Path | None = None
    rows: int | None = None
    seed: int = 0

    def check(self) -> None:
        for name in self.models:
            if name not in MODELS:
                raise UserError(unknown("model", name, MODELS))
        if self.measure not in METRICS:
            raise UserError(unknown("metric", self.metric, METRICS))
        if self.rows is not None and self.rows < FEWEST_TEXTS:
            raise UserError(f"the search needs at least {FEWEST_TEXTS} rows.")
        if not isinstance(self.seed, Integral) or self.seed < 0:
            raise UserError(f"the seed is a whole number from 0, not {self.seed!r}.")

    @property
    def models(self) -> list[str]:
        given = [self.model] if isinstance(self.model, str) else self.model or MODELS
        return list(dict.fromkeys(name.strip() for each in given for name in each.split(",")))

    @property
    def measure(self) -> str:
        return self.metric.lower().replace("-", "_").replace(" ", "_")

    def classifier(self, model: str, **settings: Any) -> Searched:
        if model == "ngrams":
            return Ngrams(**settings)
        given = str(self.encoder or DEFAULT)
        # What cannot be a model's name is a folder, so that a slip in a path asks no server.
        is_name = (
            not isinstance(self.encoder, Path) and given.count("/") < 2 and given[:1].isalnum()
        )
        if self.encoder and (Path(given).exists() or not is_name):
            settings["path"] = Path(given).expanduser()
        else:
            name, _, revision = given.partition("@")
            settings |= {"name": name, "revision": revision or "main"}
        return (Combined if model == "combined" else Encoder)(**settings)

    def cookbook(self) -> Cookbook:
        """With the user's factors, and those and the word lists of their study file."""
        config = read_config(Path(self.study)) if self.study else {}
        study = parse({"name": "advice", "tables": {"none": None}} | config)
        own = named(self.factors)
        factors = study.factors | {name: _as_setting(given) for name, given in own.items()}
        cookbook = Cookbook({}, factors, study.lists)
        for path in (
            path for factor in study.factors.values() for path in (factor.file, *factor.needs)
        ):
            if not path.exists():
                raise UserError(f"{self.study} names {path}, which is not in the current folder.")
        for name, factor in cookbook.factors.items():
            given = own.get(name)
            cookbook.factors[name] = replace(
                factor, strict=True, given=given if callable(given) else None
            )
        return cookbook


def recipe_from(steps: Sequence[str], cookbook: Cookbook) -> Recipe:
    return cookbook.combine(list(steps) or ["raw"])


def named(factors: Factors) -> dict[str, Factor]:
    if isinstance(factors, Mapping):
        return dict(factors)
    found: dict[str, Factor] = {}
    for given in [factors] if isinstance(factors, str) or callable(factors) else factors:
        if (name := _as_setting(given).function) in found:
            raise UserError(f"two of your factors are called {name}. Give each a name of its own.")
        found[name] = given
    return found


def _as_setting(given: Factor) -> PythonFactor:
    if callable(given):
        name = getattr(given, "__name__", "function").strip("<>")
        return PythonFactor(file=Path(f"<{name}>"), function=name)
    file, _, function = given.rpartition(":")
    if not (file and function.isidentifier()):
        raise UserError(
            f"expected a factor of your own, as FILE.py:FUNCTION, not '{given}'. The built-in ones"
            " are all tried anyway."
        )
    if not Path(file).is_file():
        raise UserError(f"{file} does not exist.")
    return PythonFactor(file=Path(file), function=function)
