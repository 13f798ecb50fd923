"""The tables whose cells are runs."""

from collections.abc import Callable, Iterator
from math import isnan

from affectprep.evaluation.comparisons import Estimate, mean, paired_t_test
from affectprep.evaluation.scores import METRICS
from affectprep.report import published
from affectprep.report.grid import (
    DOWN,
    MISSING,
    NOT_RUN,
    UP,
    Grid,
    Item,
    Value,
    difference,
    mark,
    number,
)
from affectprep.study import tables
from affectprep.study.cells import Cell
from affectprep.study.claims import gain_over_random
from affectprep.study.results import Result, Results
from affectprep.study.tables import CONTROL, CONTROLS, RANDOM

UNADJUSTED = "Intervals are 95% and not adjusted for the number of cells."


def scores(results: Results, name: str, table: tables.CellTable) -> list[Grid]:
    study = results.study
    datasets, cells = study.datasets_of(table), results.plan.cells_of(name)

    def rows(
        value: Callable[[Cell], Item], keep: Callable[[Cell], object] = bool
    ) -> list[list[Item]]:
        lines: dict[tuple[str, str], list[Item]] = {}
        for cell in filter(keep, cells):
            lines.setdefault((cell.model, cell.row), [cell.model, cell.row]).append(value(cell))
        return list(lines.values())

    def features(cell: Cell) -> Item:
        return number(result.data["features"]) if (result := results.of(cell)) else MISSING

    header = ["model", "row", *datasets]
    absent = [
        m for m in study.models_of(table) if not (study.stands_alone(m) or study.embedding(m))
    ]
    main: list[list[Item]] = [[model, "pretrained", *[NOT_RUN] * len(datasets)] for model in absent]
    main += rows(lambda cell: _score(results, cell, table))
    grids = [Grid(table.title or name, header, main, 2, list(_notes(results, name, table)))]

    if gains := rows(
        lambda cell: difference(results.gain(cell)), lambda cell: _has_gain(results, cell)
    ):
        grids.append(
            Grid(f"Gain over {table.baseline}", header, gains, 2, [UNADJUSTED], on_page=False)
        )
        grids.append(_mean_gains(results, name, datasets))
    if counts := rows(features, lambda cell: study.stands_alone(cell.model)):
        grids.append(Grid("Features, per fold", header, counts, 2, on_page=False))
    printed = {(c.model, c.row) for c in cells if published.score(study, c) is not None}
    if printed:
        theirs = rows(
            lambda c: number(published.score(study, c), ".2f"),
            lambda c: (c.model, c.row) in printed,
        )
        grids.append(
            Grid("As the paper prints it, at its own sizes", header, theirs, 2, on_page=False)
        )
    return grids


def mean_gains(results: Results, name: str) -> dict[tuple[str, str], Estimate | None]:
    """Per model and row, over all of a table's datasets."""
    datasets = results.study.datasets_of(results.study.cell_table(name))
    found: dict[tuple[str, str], Estimate | None] = {}
    for model, row in dict.fromkeys(
        (c.model, c.row) for c in results.plan.cells_of(name) if _has_gain(results, c)
    ):
        ours, base = (
            results.samples(name, [model], [r], datasets)
            for r in (row, results.baseline(name, model))
        )
        found[model, row] = (mean(ours) - mean(base)).estimate() if ours and base else None
    return found


def controls_against(results: Results, name: str, model: str) -> dict[str, Estimate]:
    """Their leads over a model's baseline, on average over a table's datasets."""
    datasets = results.study.datasets_of(results.study.cell_table(name))
    base = results.samples(name, [model], [results.baseline(name, model)], datasets)
    each = {row: results.samples(name, [CONTROL], [row], datasets) for row in reversed(CONTROLS)}
    leads = {row: (mean(own) - mean(base)).estimate() for row, own in each.items() if own and base}
    return {row: lead for row, lead in leads.items() if lead.value}  # or it is the baseline itself


def interval_columns(estimate: Estimate | None) -> list[Item]:
    """The value and its interval."""
    if estimate is None:
        return [MISSING] * 3
    value = Value(f"{estimate.value:+.2f}{mark(estimate)}", estimate.value, shade=estimate.value)
    if not estimate.has_interval:
        return [value, "", ""]
    return [
        value,
        number(estimate.low, "+.2f"),
        number(estimate.high, "+.2f"),
    ]


def _has_gain(results: Results, cell: Cell) -> bool:
    return cell.model != CONTROL and cell.row != results.baseline(cell.table, cell.model)


def _has_collapsed(result: Result) -> bool:
    return bool(result.data["one_class"]) and not result.cell.runs[0].classifier.is_control


def _score(results: Results, cell: Cell, table: tables.CellTable) -> Value:
    target = str(results.plan.cell_path(cell))
    if not (result := results.of(cell)):
        return Value(MISSING.text, target=target)
    gain, unknown = results.gain(cell), result.data["unknown_share"]
    flag = " !" if _has_collapsed(result) else ""
    return Value(
        f"{result.data[table.metric]:.2f}{mark(gain)}{flag}",
        result.data[table.metric],
        aside=f"{unknown:.1%}" if unknown is not None and cell.row != RANDOM else "",
        details=tuple(_details(results, result, gain)),
        shade=gain.value if gain else None,
        target=target,
    )


def _details(results: Results, result: Result, gain: Estimate | None) -> Iterator[str]:
    if gain:
        yield f"{gain.value:+.2f}" + (f" ± {gain.margin:.2f}" if gain.has_interval else "")
    if (theirs := published.score(results.study, result.cell)) is not None:
        yield f"paper {theirs:.2f}"
    if result.data["features"] and result.cell.model != CONTROL:
        yield f"{result.data['features']:,.0f} features"
    if len(result.cell.candidates) > 1:
        yield result.data["dataset_recipe"].replace("set-c-", "")


def _mean_gains(results: Results, name: str, datasets: list[str]) -> Grid:
    rows: list[list[Item]] = []
    for (model, row), estimate in mean_gains(results, name).items():
        each = [results.gain(cell) for d in datasets if (cell := results.cell(name, model, row, d))]
        p_value = paired_t_test([gain.value for gain in each if gain]) if estimate else float("nan")
        rows.append(
            [
                model,
                row,
                *interval_columns(estimate),
                "" if isnan(p_value) else number(p_value, ".3f"),
            ]
        )
    notes = [UNADJUSTED, "High is the largest true gain that the results leave room for."]
    if len(datasets) > 1:
        notes.append(
            "The p is a paired t-test's. The datasets share one embedding, so it only describes."
        )
    header = ["model", "row", "gain", "low", "high", "p over datasets"]
    return Grid("Mean gain over the datasets", header, rows, 2, notes, on_page=len(datasets) > 1)


def _notes(results: Results, name: str, table: tables.CellTable) -> Iterator[str]:
    cells = results.plan.cells_of(name)
    done = [result for cell in cells if (result := results.of(cell))]
    corpora = {cell.corpus for cell in cells} - {""}
    yield (
        f"The {METRICS[table.metric]} on test"
        f" rows{''.join(f', with embeddings from {c}' for c in corpora)}."
        f" {UP} and {DOWN}: the 95% interval of the gain over {table.baseline} leaves out zero (not"
        " adjusted for the number of cells)."
    )
    if corpora:
        yield "In round brackets: the share of the dataset's tokens that had no vector."
    if any(map(_has_collapsed, done)):
        yield "!: a replicate predicted only one class."
    if single := sorted({r.cell.model for r in done if not r.data[f"{table.metric}_interval"]}):
        yield f"One replicate gives a score but no interval: {', '.join(single)}."
    for model in dict.fromkeys(cell.model for cell in cells if cell.row == RANDOM and cell.corpus):
        if (
            (gain := gain_over_random(results, name, model))
            and gain.has_interval
            and gain.sign <= 0
        ):
            yield (
                f"At this size {model} is not clearly better than random vectors"
                f" ({gain.value:+.2f}), so nothing can be concluded from its rows."
            )
    if len(done) < len(cells):
        yield (
            f"{len(cells) - len(done)} of {len(cells)} cells are missing. No mean is taken over"
            " part of a row."
        )
