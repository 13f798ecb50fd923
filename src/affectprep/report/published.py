"""What the papers print, to show beside our own figures."""

import csv
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from affectprep.sources.records import sources
from affectprep.study.config import Study
from affectprep.study.plan import Cell

HERE = Path(__file__).parent


def score(study: Study, cell: Cell) -> float | None:
    key = (
        cell.table.removeprefix("table"),
        original(study, cell.corpus),
        cell.model,
        cell.row,
        original(study, cell.dataset),
    )
    return _scores().get(key)


def facts(section: str, study: Study, name: str) -> dict[str, Any]:
    return dict(_facts()[section].get(original(study, name), {}))


def original(study: Study, name: str) -> str:
    """The paper's source for which this one stands. A user's own file stands for none."""
    if study.corpus(name).path or study.dataset(name).path:
        return "own"
    return (sources()[name].stands_for or name) if name else ""


@cache
def _scores() -> dict[tuple[str, ...], float]:
    with (HERE / "published-scores.csv").open() as file:
        return {tuple(row[:-1]): float(row[-1]) for row in list(csv.reader(file))[1:]}


@cache
def _facts() -> dict[str, Any]:
    return dict(yaml.safe_load((HERE / "published.yaml").read_bytes()))
