"""The tables that are computed from other cells: effects, gains and grades."""

import numpy as np

from affectprep.evaluation import categories
from affectprep.evaluation.comparisons import Estimate, mean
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
