"""What a study found, in plain words."""

from collections.abc import Iterator

from affectprep.evaluation.comparisons import Estimate
from affectprep.evaluation.scores import METRICS
from affectprep.report.score_tables import mean_gains
from affectprep.study import claims
from affectprep.study.cells import Cell
from affectprep.study.recommendation import Advice, Recommendation, advice
from affectprep.study.results import Results
from affectprep.study.tables import RANDOM, Scores


def answer(results: Results, verdicts: list[claims.Verdict]) -> list[tuple[str, str]]:
    """Paragraphs, each with its opening words apart. Several lines are a list."""
    found = [part for given in advice(results) for part in _advice(results, given)]
    found += _verdicts(verdicts)
    return found or list(_tables(results))


def _advice(results: Results, given: Advice) -> Iterator[tuple[str, str]]:
    if given.missing:
        yield (
            f"{given.dataset}: no recommendation yet.",
            f"{given.missing} of its cells are missing.",
        )
    for found in given.by_model:
        opening, rest = _recommendation(results, found)
        if found.learned and found.over_random and found.over_random.value <= 0:
            rest += (
                f" Beware: these {found.cell.model} vectors do no better than random ones"
                f" ({found.over_random.value:+.1f}), so this may not hold with a larger corpus."
            )
        yield f"{given.dataset}: {opening}.", rest
    if given.tfidf_lead:
        yield (
            f"{given.dataset}: TF-IDF with logistic regression beats every embedding",
            "on validation rows, and needs no corpus. On test rows its lead over the best of them"
            f" is {_points(given.tfidf_lead)}.",
        )


def _recommendation(results: Results, found: Recommendation) -> tuple[str, str]:
    metric = METRICS[found.cell.metric]
    baseline, choice, (times, folds) = found.baseline.row, _choice(results, found.cell), found.folds
    tested = "it" if times == folds else "choosing anew in each fold"
    how_often = f", in {times} of {folds} folds" if folds > 1 else ""
    evidence = (
        f"The best on validation rows was {choice}{how_often}."
        f" On test rows, {tested} gives {found.score.estimate().value:.1f} {metric}"
    )
    if found.cell is found.baseline and times == folds and found.learned:
        return f"nothing beats {baseline}", f"{evidence}."
    evidence += f", which is {_points(found.gain)} over {baseline}."
    if not found.gain.has_interval:
        return "no recommendation", f"One replicate gives no interval. {evidence}"
    if not found.learned:
        return "no recommendation", (
            f"With {found.cell.model}, even the best run is not clearly more accurate than always"
            " naming the commonest class. Check the labels, or add rows."
        )
    if found.recommended:
        return f"use {choice}", evidence
    shown = f"A true gain of {found.gain.detectable:.1f} points would probably have shown."
    return f"nothing clearly beats {baseline}", f"{evidence} {shown}"


def _choice(results: Results, cell: Cell) -> str:
    baseline = results.study.cell_table(cell.table).baseline
    sides = {
        "the corpus": cell.corpus_recipe or baseline,
        "the labelled data": " or ".join(cell.candidates),
    }
    changed = {side: recipe for side, recipe in sides.items() if recipe != baseline}
    if len(changed) == 2 and len(set(changed.values())) == 1:
        return f"{cell.corpus_recipe} on both the corpus and the labelled data, with {cell.model}"
    return (
        f"{' and '.join(f'{r} on {side}' for side, r in changed.items()) or baseline}, with"
        f" {cell.model}"
    )


def _verdicts(verdicts: list[claims.Verdict]) -> Iterator[tuple[str, str]]:
    openings = {
        claims.SUPPORTED: "Supported:",
        claims.CONTRADICTED: "Contradicted:",
        claims.UNDECIDED: "Undecided at this size:",
        claims.UNTESTED: "Untested:",
    }
    for verdict, opening in openings.items():
        if said := [_said(found) for found in verdicts if found.verdict == verdict]:
            yield opening, "\n".join(said)


def _said(found: claims.Verdict) -> str:
    only = f" (for {', '.join(found.models)} only)" if found.models and found.left_out else ""
    return found.claim.says.rstrip(".") + only


def _tables(results: Results) -> Iterator[tuple[str, str]]:
    for name in results.plan.default_tables:
        if isinstance(table := results.study.tables[name], Scores):
            groups: dict[str, list[str]] = {}
            for (model, row), gain in mean_gains(results, name).items():
                if row != RANDOM:
                    kind = (
                        "Missing"
                        if not gain
                        else "Without an interval"
                        if not gain.has_interval
                        else {1: "Better", 0: "Not clearly different", -1: "Worse"}[gain.sign]
                    )
                    groups.setdefault(kind, []).append(
                        f"{row} with {model}" + (f" ({gain.value:+.1f})" if gain else "")
                    )
            text = " ".join(f"{kind}: {', '.join(rows)}." for kind, rows in sorted(groups.items()))
            yield f"{table.title or name}, on average and against {table.baseline}.", text


def _points(gain: Estimate) -> str:
    interval = f" (95% interval {gain.low:+.1f} to {gain.high:+.1f})" if gain.has_interval else ""
    return f"{gain.value:+.1f} points{interval}"
