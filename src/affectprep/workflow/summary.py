"""What a run says at its end: whatever its targets made."""

from collections.abc import Iterator
from pathlib import Path

from affectprep.evaluation.scores import METRICS
from affectprep.report import outputs, words
from affectprep.report.answer import as_text, on_claims
from affectprep.report.grid import plain, points
from affectprep.study.cells import Cell
from affectprep.study.claims import judge
from affectprep.study.ledger import ANSWER, SUMMARIES, Ledger
from affectprep.study.plan import Plan
from affectprep.study.results import Results


def summary(plan: Plan, targets: list[str]) -> str:
    results, ledger = Results(plan), Ledger(plan)
    named = dict.fromkeys(map(ledger.target_named, targets or ["all"]))
    parts = [part for target in named for part in _of(results, ledger, target)]
    return "\n\n".join(["\n".join(notes), *parts] if (notes := plan.notes_on_data()) else parts)


def _of(results: Results, ledger: Ledger, target: str) -> Iterator[str]:
    """Nothing of what is unfinished, as under --until, or of the user's own rules."""
    plan = results.plan
    if cell := plan.find_cell(target):
        yield from _of_cell(results, cell, plan.folder / "cells" / f"{target}.json")
    elif target not in ledger.digests or not ledger.is_finished(target):
        return
    elif target == "report":
        yield (plan.folder / ANSWER).read_text("utf-8").rstrip()
        yield f"The report is {plan.folder / 'report.html'}."
    elif target in SUMMARIES:
        if target == "claims":
            yield as_text(on_claims(results, judge(results))).rstrip()
        yield f"It is in {' and '.join(map(str, ledger.files_of(target)))}."
    else:
        yield plain(outputs.grids(results, target)[0].without_empty_columns())
        if cells := plan.cells_of(target):
            yield words.as_lines(words.meanings(plan, cells, with_example=True))
        yield f"It is in {plan.table_files(target)[0]}, and beside that as .csv and .tex."


def _of_cell(results: Results, cell: Cell, path: Path) -> Iterator[str]:
    if not (result := results.at(cell, path)):
        return
    score = result.sample(cell.metric).estimate()
    interval = (
        f"95% interval {score.low:.2f} to {score.high:.2f}"
        if score.has_interval
        else "one replicate, so no interval"
    )
    lines = [f"{cell.name}: {score.value:.2f} {METRICS[cell.metric]} ({interval})."]
    if gain := results.gain(cell):
        lines.append(f"That is {points(gain)} over {results.baseline(cell.table, cell.model)}.")
    if result.data["one_class"]:
        lines.append("A run gave every row the same label.")
    yield "\n".join(lines)
    yield words.as_lines(words.meanings(results.plan, [cell], with_example=True))
    yield f"It is in {path}."
