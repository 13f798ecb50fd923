"""What a study found, in plain words."""

from collections.abc import Iterator

from affectprep.evaluation.comparisons import LEVEL, holm
from affectprep.evaluation.scores import METRICS
from affectprep.report.grid import points
from affectprep.report.score_tables import mean_gains
from affectprep.study import claims
from affectprep.study.cells import Cell
from affectprep.study.recommendation import Advice, Recommendation, advice
from affectprep.study.results import Results
from affectprep.study.tables import RANDOM, Scores


def answer(results: Results, verdicts: list[claims.Verdict]) -> list[tuple[str, str]]:
    """Paragraphs, each with its opening words apart. Several lines are a list."""
    found = [part for given in advice(results) for part in _advice(results, given)]
    return found + on_claims(results, verdicts) or list(_tables(results))


def on_claims(results: Results, verdicts: list[claims.Verdict]) -> list[tuple[str, str]]:
    return [*_verdicts(verdicts), *_disputes(results.study.second_classifier, verdicts)]


def _advice(results: Results, given: Advice) -> Iterator[tuple[str, str]]:
    if given.missing:
        yield (
            f"{given.dataset}: no recommendation yet.",
            f"{given.missing} of its cells are missing.",
        )
    for found in given.by_model:
        opening, rest = _recommendation(results, found)
        yield f"{given.dataset}: {opening}.", rest
    if given.leads:
        yield _models(given)


def _models(given: Advice) -> tuple[str, str]:
    """Holm's correction, since the largest of several leads is the one that is named."""
    first, names = given.by_model[0].cell.model, list(given.leads)
    leads = [lead if lead.has_interval else None for lead in given.leads.values()]
    p_values = holm([lead.p_value() if lead else 1 for lead in leads])
    clear = [name for name, p in zip(names, p_values, strict=True) if p < 1 - LEVEL]
    if ahead := [name for name in clear if given.leads[name].value > 0]:
        opening = f"{' and '.join(ahead)} {'beat' if ahead[1:] else 'beats'} {first}"
    else:
        opening = (
            f"{first} is the best model" if clear == names else f"no model clearly beats {first}"
        )
    each = "; ".join(f"{name} {points(lead)}" for name, lead in given.leads.items())
    return f"{given.dataset}: {opening}.", f"On test rows, against {first}: {each}."


def _recommendation(results: Results, found: Recommendation) -> tuple[str, str]:
    metric = METRICS[found.cell.metric]
    baseline, choice, (times, folds) = found.baseline.row, _choice(results, found.cell), found.folds
    tested = "it" if times == folds else "choosing anew in each fold"
    how_often = f", in {times} of {folds} folds" if folds > 1 else ""
    evidence = (
        f"The best on validation rows was {choice}{how_often}."
        f" On test rows, {tested} gives {found.score.estimate().value:.1f} {metric}"
    )
    model, unchanged = found.cell.model, found.cell is found.baseline and times == folds
    evidence += "." if unchanged else f", which is {points(found.gain)} over {baseline}."
    if not found.gain.has_interval:
        return f"no recommendation for {model}", f"One replicate gives no interval. {evidence}"
    if not found.learned:
        return f"no recommendation for {model}", (
            "Even its best run is not clearly better than guessing. Check the labels, or add rows."
        )
    if found.over_random and found.is_weak:
        return f"no recommendation for {model}", (
            f"Its vectors lead random ones by only {points(found.over_random)}, so they are too"
            " weak to carry one. It needs vectors from more text, or from text more like this."
        )
    if found.recommended:
        return f"use {choice}", evidence
    if found.most is not None and found.most > 0:
        evidence += f" By their intervals, none of the recipes gains more than {found.most:.1f}."
    return f"nothing clearly beats {baseline}, with {model}", evidence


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
        claims.NEGLIGIBLE: "Too small to matter:",
        claims.UNDECIDED: "Undecided at this size:",
        claims.UNTESTED: "Untested:",
    }
    for verdict, opening in openings.items():
        if said := [_said(found) for found in verdicts if found.verdict == verdict]:
            yield opening, "\n".join(said)


def _said(found: claims.Verdict) -> str:
    only = f" (for {', '.join(found.models)} only)" if found.models and found.left_out else ""
    says = f"{found.claim.says.rstrip('.')}{only}"
    if not found.estimate:
        reasons = "; ".join(f"{model}: {why}" for model, why in found.left_out.items())
        return f"{says}? " + (
            "Not run." if set(found.left_out.values()) == {"not run"} else f"{reasons}."
        )
    against = f" against {found.against}" if found.against else ""
    measured = f"The difference{against} is {points(found.estimate)}"
    is_near = found.estimate.low > -found.claim.margin or found.estimate.high < -found.claim.margin
    doubt = ", which could be chance among so many comparisons" if is_near else ""
    return {
        claims.SUPPORTED: f"{says}. {measured}.",
        claims.CONTRADICTED: f"{says}? No. {measured}.",
        claims.NEGLIGIBLE: f"{says}? {measured}, within {found.claim.band:g} either way.",
        claims.UNDECIDED: f"{says}? {measured}{doubt}.",
    }[found.verdict]


def _disputes(second: str, verdicts: list[claims.Verdict]) -> Iterator[tuple[str, str]]:
    asked = [(found, found.second) for found in verdicts if found.estimate and found.second]
    disputed = [
        f"{found.claim.says.rstrip('.')}: {found.verdict} above, but {twin.verdict} under {second},"
        f" at {points(twin.estimate)}"
        + ("." if twin.models in (found.models, [second]) else f", for {', '.join(twin.models)}.")
        for found, twin in asked
        if found.is_disputed and twin.estimate
    ]
    if disputed:
        yield f"Where {second} disagrees:", "\n".join(disputed)
    if second:
        tested = sum(twin.estimate is not None for _, twin in asked)
        agreed = f"It gives the same verdict on {tested - len(disputed)}." if tested else ""
        yield f"{second} could test {tested} of the {len(verdicts)} claims.", agreed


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
