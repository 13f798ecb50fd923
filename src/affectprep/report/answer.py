"""What a study found, in plain words."""

from collections.abc import Iterator

from affectprep.analysis import claims
from affectprep.analysis.comparisons import Estimate
from affectprep.analysis.recommendation import Recommendation, recommendations
from affectprep.analysis.results import Results
from affectprep.report.score_tables import METRIC_NAMES, mean_gains
from affectprep.study.plan import RANDOM, Cell
from affectprep.study.tables import Scores


def answer(results: Results, verdicts: list[claims.Verdict]) -> list[tuple[str, str]]:
    """Paragraphs, each with its opening words apart."""
    found = [part for r in recommendations(results) for part in _advice(results, r)]
    found += _verdicts(verdicts)
    return found or list(_tables(results))


def _advice(results: Results, found: Recommendation) -> Iterator[tuple[str, str]]:
    if not (found.cell and found.baseline and found.gain):
        yield (
            f"{found.dataset}: no recommendation yet.",
            f"{found.missing} of its cells are missing.",
        )
        return
    metric = (
        METRIC_NAMES[results.study.cell_table(found.table).metric]
        .replace("Weighted", "weighted")
        .replace("Acc", "acc")
    )
    baseline, choice = found.baseline.row, _choice(results, found.cell)
    evidence = (
        f"On test rows its {metric} is {found.score:.1f}, and its gain over {baseline}"
        f" {_points(found.gain)}."
    )
    if not found.gain.has_interval:
        yield (
            f"{found.dataset}: no recommendation.",
            f"One replicate gives no interval. Best on validation was {choice}. {evidence}",
        )
    elif found.recommended:
        yield f"{found.dataset}: use {choice}.", f"It was the best on validation rows. {evidence}"
    elif not found.learned:
        yield (
            f"{found.dataset}: no recommendation.",
            "Even the best run is not clearly more accurate than always naming the commonest"
            " class. Check the labels, or add rows.",
        )
    elif found.cell is found.baseline:
        yield (
            f"{found.dataset}: nothing beats {baseline}.",
            f"It was itself the best on validation rows. On test rows its {metric} is"
            f" {found.score:.1f}.",
        )
    else:
        yield (
            f"{found.dataset}: nothing clearly beats {baseline}.",
            f"The best on validation rows was {choice}. {evidence} A true gain of"
            f" {found.gain.detectable:.1f} points would probably have shown.",
        )
    if found.tfidf and found.tfidf_gain:
        yield (
            f"{found.dataset}: TF-IDF with logistic regression beats every embedding",
            "on validation rows, and needs no corpus. On test rows its lead over the best of them"
            f" is {_points(found.tfidf_gain)}.",
        )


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
        if said := [found.claim.says.rstrip(".") for found in verdicts if found.verdict == verdict]:
            yield opening, "; ".join(said) + "."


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
