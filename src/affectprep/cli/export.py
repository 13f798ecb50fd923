import shlex
import sys
from collections import Counter
from pathlib import Path

from affectprep.errors import UserError, unknown
from affectprep.exports import write
from affectprep.report import words
from affectprep.report.grid import points
from affectprep.study.cells import Cell, by_replicate, evaluate
from affectprep.study.plan import Plan
from affectprep.study.recommendation import answer_for, datasets_answered
from affectprep.study.results import Results


def export(configfile: Path, name: str, replicate: int, target: Path) -> None:
    results = Results(plan := Plan.of(configfile))
    is_answer = not name or name in datasets_answered(results)
    cell = _of_the_answer(results, name) if is_answer else _named(plan, name)
    if not cell.can_be_scored:
        raise UserError(
            f"that cell is not finished. Run: snakemake {plan.cell_path(cell)} --cores 4"
        )
    count = len(by_replicate(next(iter(cell.candidates.values()))))
    if replicate > count:
        raise UserError(f"that cell has {count} replicates.")
    chosen = evaluate(cell.candidates, cell.metric).chosen  # one for all, or one for each
    recipe = Counter(chosen[(replicate - 1) % len(chosen)]).most_common(1)[0][0]
    run = by_replicate(cell.candidates[recipe])[replicate - 1][0]
    write.export(run, target)
    if not is_answer and (doubt := _doubt(results, cell)):
        print(f"affectprep: {doubt}", file=sys.stderr)
    fitted = "fitted again on all rows" if run.splits.folds else "as it was tested"
    print(f"Wrote {cell.name} to {target}: {words.model_in_words(cell)}, {fitted}.")
    print(words.cleaning_in_words(plan.study, cell.with_only(recipe)))
    print(f"Next: affectprep predict {shlex.quote(str(target))} FILE")


def _of_the_answer(results: Results, dataset: str) -> Cell:
    datasets = [dataset] if dataset else datasets_answered(results)
    if len(datasets) != 1:
        raise UserError(f"name a cell, or one of the study's datasets: {', '.join(datasets)}.")
    answer = answer_for(results, datasets[0])
    if not answer.models:
        raise UserError("the study is not finished. Run snakemake first.")
    if not answer.best:
        reasons = "; ".join(f"{words.model_name(m.cell)}: {m.weakness}" for m in answer.models)
        raise UserError(f"the study gives no answer for {answer.dataset} ({reasons}). Name a cell.")
    if answer.missing:
        print("affectprep: the study is not finished; this is its answer so far.", file=sys.stderr)
    return answer.best.chosen


def _named(plan: Plan, name: str) -> Cell:
    """By its path, or by as many parts of its name as single it out."""
    name = name.rpartition("cells/")[2].removesuffix(".json")
    if cell := plan.find_cell(name):
        return cell
    fitting = [
        cell for cell in plan.cells.values() if _has_in_order(cell.name.split("/"), name.split("/"))
    ]
    # The same runs may stand in several tables.
    distinct = {tuple(run.key for run in cell.runs): cell for cell in reversed(fitting)}
    if not distinct:
        raise UserError(unknown("cell", name, plan.cells))
    if len(distinct) > 1:
        some = ", ".join(sorted(cell.name for cell in distinct.values())[:6])
        raise UserError(f"'{name}' fits {len(distinct)} cells, such as {some}. Name one.")
    return next(iter(distinct.values()))


def _has_in_order(parts: list[str], wanted: list[str]) -> bool:
    rest = iter(parts)
    return all(part in rest for part in wanted)


def _doubt(results: Results, cell: Cell) -> str:
    """Why a cell that was named may be a poor choice."""
    result = results.of(cell)
    if not result or cell.dataset not in datasets_answered(results):
        return ""
    answer = answer_for(results, cell.dataset)
    if (
        answer.best
        and (lead := (result.sample(answer.metric) - answer.best.score).estimate()).sign < 0
    ):
        return f"this cell is {points(lead)} from the answer, {answer.best.chosen.name}."
    model = cell.model, cell.corpus, cell.classifier
    own = (
        f
        for f in answer.models
        if f.weakness and (f.cell.model, f.cell.corpus, f.cell.classifier) == model
    )
    return next(
        (f"the study concludes nothing from {cell.model}: {found.weakness}." for found in own), ""
    )
