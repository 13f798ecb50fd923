"""Judge the claims that a study fixed beforehand."""

from dataclasses import dataclass, field, replace

from affectprep.evaluation.comparisons import LEVEL, Estimate, Sample, holm, mean
from affectprep.study.results import Results
from affectprep.study.tables import RANDOM, Claim, Side

SUPPORTED, CONTRADICTED, UNDECIDED, UNTESTED = "supported", "contradicted", "undecided", "untested"


@dataclass(frozen=True)
class Verdict:
    name: str
    claim: Claim
    verdict: str = UNTESTED
    estimate: Estimate | None = None
    p_value: float | None = None  # after Holm's correction
    against: str = ""  # under `each`, the row that decides
    models: list[str] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)  # models, and why


def judge(results: Results) -> list[Verdict]:
    """The family is every claim of the study, so finishing more of it makes no verdict stricter."""
    verdicts = [_measure(results, name, claim) for name, claim in results.study.claims.items()]
    tested = {
        i: verdict.p_value for i, verdict in enumerate(verdicts) if verdict.p_value is not None
    }
    for i, p_value in zip(tested, holm(list(tested.values()), len(verdicts)), strict=True):
        decided = verdicts[i].verdict if p_value < 1 - LEVEL else UNDECIDED
        verdicts[i] = replace(verdicts[i], verdict=decided, p_value=p_value)
    return verdicts


def gain_over_random(results: Results, table: str, model: str) -> Estimate | None:
    """Of a model's baseline row, on average over the table's datasets."""
    datasets = results.study.datasets_of(results.study.cell_table(table))
    trained = results.samples(table, [model], [results.baseline(table, model)], datasets)
    random = results.samples(table, [model], [RANDOM], datasets)
    return (mean(trained) - mean(random)).estimate() if trained and random else None


def _measure(results: Results, name: str, claim: Claim) -> Verdict:
    """The verdict that the claim gets if its p-value, not yet adjusted, holds up."""
    study, sides = results.study, (claim.better, claim.worse)
    tables = [study.cell_table(side.table) for side in sides]
    shared_datasets = [d for d in study.datasets_of(tables[0]) if d in study.datasets_of(tables[1])]
    shared_models = [m for m in study.models_of(tables[0]) if m in study.models_of(tables[1])]
    datasets = [
        [d for d in shared_datasets if not s.tasks or study.task(d) in s.tasks] for s in sides
    ]
    models = [side.models or shared_models for side in sides]

    left_out = {
        model: reason
        for side, candidates, names in zip(sides, models, datasets, strict=True)
        for model in candidates
        if (reason := _unfit(results, side, model, names))
    }
    models = [[model for model in candidates if model not in left_out] for candidates in models]
    if not all(models):
        return Verdict(name, claim, left_out=left_out)

    better = _side(results, claim.better, claim.better.rows, models[0], datasets[0])
    rivals = [[row] for row in claim.worse.rows] if claim.each else [claim.worse.rows]
    estimates = {
        rows[0]: (better - _side(results, claim.worse, rows, models[1], datasets[1])).estimate()
        for rows in rivals
    }
    p_values = {row: estimate.p_value(-claim.margin) for row, estimate in estimates.items()}
    if failing := [row for row, estimate in estimates.items() if estimate.value <= -claim.margin]:
        # One rival that wins refutes it, and each had a chance to.
        row = min(failing, key=p_values.__getitem__)
        verdict, p_value = CONTRADICTED, min(1.0, p_values[row] * len(rivals))
    else:  # it must beat them all, so the weakest result decides
        row = max(p_values, key=p_values.__getitem__)
        verdict, p_value = SUPPORTED, p_values[row]
    used = list(dict.fromkeys([*models[0], *models[1]]))
    return Verdict(
        name, claim, verdict, estimates[row], p_value, row if claim.each else "", used, left_out
    )


def _unfit(results: Results, side: Side, model: str, datasets: list[str]) -> str:
    samples = results.samples(
        side.table, [model], [*side.rows, *filter(None, [side.minus])], datasets
    )
    if not samples:
        return "not run"
    if not samples[0].estimate().has_interval:
        return "one replicate"
    settings = results.study.models.get(model)
    if results.cell(side.table, model, RANDOM, datasets[0]) and not (
        settings and settings.pretrained
    ):
        gain = gain_over_random(results, side.table, model)
        if gain is None:
            return "its control is not run"
        if gain.value <= 0:
            return "no better than random vectors"
    return ""


def _side(
    results: Results, side: Side, rows: list[str], models: list[str], datasets: list[str]
) -> Sample:
    total = mean(results.samples(side.table, models, rows, datasets))
    return (
        total - mean(results.samples(side.table, models, [side.minus], datasets))
        if side.minus
        else total
    )
