"""The tables that are computed from other cells: effects, gains, gains by task, and grades."""

from itertools import chain

import numpy as np

from affectprep.evaluation import categories
from affectprep.evaluation.comparisons import Estimate, Sample, mean
from affectprep.evaluation.factorial import effects
from affectprep.report.grid import MISSING, Grid, Item, number
from affectprep.report.score_tables import UNADJUSTED, interval_columns, scores
from affectprep.study import tables
from affectprep.study.results import Results

ALL = "all datasets"


def factorial(results: Results, name: str, table: tables.Factorial) -> list[Grid]:
    rows: list[list[Item]] = []
    for (model, dataset), found in factorial_effects(results, name, table).items():
        rows += [
            [model, dataset, " × ".join(term), *interval_columns(e)] for term, e in found.items()
        ]
        if not found:
            rows.append([model, dataset, "", *interval_columns(None)])
    note = (
        "A main effect is the mean score with a factor minus the mean without it. An interaction is"
        f" one factor's effect with the other minus its effect without. {UNADJUSTED}"
    )
    header = ["model", "dataset", "term", "effect", "low", "high"]
    every = scores(results, name, table)[0]
    return [
        Grid(table.title or name, header, rows, 3, [note]),
        Grid("Every combination", every.header, every.rows, 2, every.notes),
    ]


def factorial_effects(
    results: Results, name: str, table: tables.Factorial
) -> dict[tuple[str, str], dict[tuple[str, ...], Estimate]]:
    """Per model and dataset; empty while a combination is missing."""
    datasets = results.study.datasets_of(table)
    groups = {d: [d] for d in datasets} | ({ALL: datasets} if len(datasets) > 1 else {})
    found = {}
    for model in results.study.models_of(table):
        for label, group in groups.items():
            samples = {
                c: results.samples(name, [model], [table.row_of(c)], group)
                for c in table.combinations()
            }
            whole = all(samples.values())
            found[model, label] = (
                effects(table.factors, {c: mean(s) for c, s in samples.items()}) if whole else {}
            )
    return found


def gains(results: Results, name: str, table: tables.Gains) -> list[Grid]:
    source = results.study.cell_table(table.table)
    models, rows = results.study.models_of(source), []
    for dataset in results.study.datasets_of(source):
        base, ours = (
            results.samples(table.table, models, [row], [dataset])
            for row in (source.baseline, table.row)
        )
        values: list[Item] = [MISSING] * 6
        if base and ours:
            before, gain = mean(base).estimate().value, (mean(ours) - mean(base)).estimate()
            values = [
                number(before, ".2f"),
                number(before + gain.value, ".2f"),
                number(100 * gain.value / before, "+.1f"),
                *interval_columns(gain),
            ]
        rows.append([dataset, results.study.task(dataset), *values])
    header = [
        "dataset",
        "task",
        source.baseline,
        table.row,
        "relative gain, %",
        "gain",
        "low",
        "high",
    ]
    return [
        Grid(
            table.title or name,
            header,
            rows,
            2,
            [
                f"The mean over {', '.join(models)} in {table.table}.",
                UNADJUSTED,
                "There is none if a model has one replicate.",
            ],
        )
    ]


def tasks(results: Results, name: str, table: tables.Tasks) -> list[Grid]:
    found = gains_by_task(results, table)
    if table.trend:
        first, last = next(iter(table.groups)), next(reversed(table.groups))
        for task, groups in found.items():
            found[task][f"{last} minus {first}"] = {
                row: gain - before if gain and (before := groups[first].get(row)) else None
                for row, gain in groups[last].items()
            }
    rows: list[list[Item]] = [
        [task, row, group, *interval_columns(gain.estimate() if (gain := gains[row]) else None)]
        for task, groups in found.items()
        for row in dict.fromkeys(row for gains in groups.values() for row in gains)
        for group, gains in groups.items()
        if row in gains
    ]
    notes = [
        f"{group} is the gain over {results.study.cell_table(part.table).baseline} in {part.table},"
        f" under {', '.join(results.study.models_in(part))}."
        for group, part in table.groups.items()
    ]
    header = ["task", "row", "group", "gain", "low", "high"]
    return [Grid(table.title or name, header, rows, 3, [" ".join(notes), UNADJUSTED])]


def gains_by_task(
    results: Results, table: tables.Tasks
) -> dict[str, dict[str, dict[str, Sample | None]]]:
    """By task, group and row."""
    study = results.study
    datasets = study.datasets_of(study.cell_table(next(iter(table.groups.values())).table))
    by_task: dict[str, list[str]] = {}
    for dataset in datasets:
        by_task.setdefault(study.task(dataset), []).append(dataset)
    if len(by_task) > 1:
        by_task[ALL] = datasets
    return {
        task: {group: _gains_of(results, part, names) for group, part in table.groups.items()}
        for task, names in by_task.items()
    }


def _gains_of(results: Results, part: tables.Part, datasets: list[str]) -> dict[str, Sample | None]:
    """Of each row that all of its models can take."""
    models, name = results.study.models_in(part), part.table
    bases = [results.samples(name, [m], [results.baseline(name, m)], datasets) for m in models]
    found = {}
    for row in results.study.cell_table(name).own_rows():
        if all(results.cell(name, model, row, datasets[0]) for model in models):
            ours = results.samples(name, models, [row], datasets)
            found[row] = mean(ours) - mean(list(chain(*bases))) if ours and all(bases) else None
    return found


def grades(results: Results, name: str, table: tables.Categories) -> list[Grid]:
    source = results.study.cell_table(table.table)
    models, datasets = results.study.models_of(source), results.study.datasets_of(source)
    found: dict[str, list[Estimate | None]] = {
        row: [
            results.gain(c) if (c := results.cell(table.table, m, row, d)) else None
            for d in datasets
            for m in models
        ]
        for row in source.own_rows()
    }
    graded = {}
    if found and all(all(row) for row in found.values()):  # the worst is known only among all
        graded = categories.grade(
            {
                row: np.reshape([e.value for e in gains if e], (len(datasets), -1))
                for row, gains in found.items()
            }
        )

    def line(row: str) -> list[Item]:
        theirs = categories.published_grade(row)
        if not graded:
            return [row, MISSING, theirs, MISSING, MISSING, MISSING, MISSING]
        estimates = [e for e in found[row] if e]
        counts = [
            sum(e.value > 0 for e in estimates),
            *(sum(e.sign == s for e in estimates) for s in (1, -1)),
        ]
        return [
            row,
            graded[row],
            theirs,
            number(float(np.mean([e.value for e in estimates])), "+.2f"),
            *map(number, counts),
        ]

    order = sorted(found, key=lambda row: categories.GRADES.index(graded.get(row, "best")))
    header = [
        "technique",
        "grade",
        "paper's grade",
        "mean gain",
        "cells above",
        "clearly above",
        "clearly below",
    ]
    notes = [
        categories.RULE,
        f"Each technique has {len(models) * len(datasets)} cells. {UNADJUSTED}",
    ]
    return [Grid(table.title or name, header, list(map(line, order)), 3, notes)]
