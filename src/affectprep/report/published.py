"""What the papers print, to show beside our own figures."""

import csv
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from affectprep.project import built_in_studies
from affectprep.sources.records import sources
from affectprep.study.cells import Cell
from affectprep.study.config import Study
from affectprep.study.plan import Plan

HERE = Path(__file__).parent


def score(study: Study, cell: Cell) -> float | None:
    """None unless it is the paper's cell in more than its name."""
    table, dataset = cell.table.removeprefix("table"), original(study, cell.dataset)
    aliases = study.cell_table(cell.table).aliases()
    for row in (cell.row, *(alias for alias, name in aliases.items() if name == cell.row)):
        printed = _scores().get((table, original(study, cell.corpus), cell.model, row, dataset))
        if printed is not None:
            theirs = _paper().cell(f"table{table}/{cell.model}/{row}/{dataset}")
            ours, papers = ((c.metric, c.corpus_recipe, list(c.candidates)) for c in (cell, theirs))
            if ours == papers:
                return printed
    return None


def is_of_the_papers(study: Study) -> bool:
    """Whether it has any of their datasets."""
    return any(original(study, name) in _paper().study.datasets for name in study.datasets)


def facts(section: str, study: Study, name: str) -> dict[str, Any]:
    return dict(_facts()[section].get(original(study, name), {}))


def original(study: Study, name: str) -> str:
    """The paper's source for which this one stands. A file or a mixture stands for none."""
    if study.corpus(name).path or study.corpus(name).sources or study.dataset(name).path:
        return "own"
    name = study.dataset(name).source or name
    return (sources()[name].stands_for or name) if name else ""


def corpus_settings(study: Study, corpus: str, keys: Iterable[str]) -> dict[str, Any]:
    """What the paper gives its models on the corpus that this one stands for."""
    theirs = _paper().study.corpus(original(study, corpus))
    return theirs.model_dump(include=set(keys), exclude_none=True)


@cache
def _paper() -> Plan:
    return Plan.of(built_in_studies()["paper"])


@cache
def _scores() -> dict[tuple[str, ...], float]:
    with (HERE / "published-scores.csv").open() as file:
        return {tuple(row[:-1]): float(row[-1]) for row in list(csv.reader(file))[1:]}


@cache
def _facts() -> dict[str, Any]:
    return dict(yaml.safe_load((HERE / "published.yaml").read_bytes()))
