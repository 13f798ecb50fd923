"""Judge the claims that a study fixed beforehand."""

from dataclasses import dataclass, field, replace

from affectprep.evaluation.comparisons import LEVEL, Estimate, Sample, holm, mean
from affectprep.study.results import Results
from affectprep.study.second_opinion import twin_claims
from affectprep.study.tables import RANDOM, Claim, Side

SUPPORTED, CONTRADICTED, NEGLIGIBLE = "supported", "contradicted", "negligible"
UNDECIDED, UNTESTED = "undecided", "untested"
MULTIPLES = 2, 3, 5, 10, 20, 50  # of a study's size, that a claim may need


@dataclass(frozen=True)
class Verdict:
    name: str
    claim: Claim
    verdict: str = UNTESTED
    estimate: Estimate | None = None
    p_value: float | None = None  # of its direction, after Holm's correction
    p_negligible: float | None = None  # of its lying within the band, likewise
    against: str = ""  # under `each`, the row that decides
    leads: dict[str, Estimate] = field(default_factory=dict)  # over each rival
    models: list[str] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)  # models, and why
    needs: str = ""  # to be decided
    second: Verdict | None = None  # under the second classifier

    @property
    def is_disputed(self) -> bool:
        both = {self.verdict, self.second.verdict if self.second else UNTESTED}
        return len(both) == 2 and UNTESTED not in both


def judge(results: Results) -> list[Verdict]:
    """The family is every claim of the study, so finishing more of it makes no verdict stricter.

    It is as large under the second classifier, so that only that can make the verdicts differ.
    """
    first, second = (
        decide([_measure(results, *named) for named in claims.items()], len(results.study.claims))
        for claims in (results.study.claims, twin_claims(results.study))
    )
    twins = {verdict.name: verdict for verdict in second}
    return [replace(verdict, second=twins.get(verdict.name)) for verdict in first]


def decide(verdicts: list[Verdict], family: int | None = None) -> list[Verdict]:
    directions = holm([1 if v.p_value is None else v.p_value for v in verdicts], family)
    bands = holm([1 if v.p_negligible is None else v.p_negligible for v in verdicts], family)
    return [
        replace(found, needs=_needs(found, family or len(verdicts)))
        if found.verdict == UNDECIDED
        else found
        for found in map(_decided, verdicts, directions, bands, strict=True)
    ]


def _decided(found: Verdict, p_value: float, p_negligible: float) -> Verdict:
    if found.verdict == UNTESTED:
        return found
    found = replace(found, p_value=p_value, p_negligible=p_negligible)
    if p_negligible < 1 - LEVEL:
        rival = min(found.leads, key=lambda row: found.leads[row].p_below(found.claim.band))
        against = rival if found.claim.each else ""
        return replace(found, verdict=NEGLIGIBLE, estimate=found.leads[rival], against=against)
    return found if p_value < 1 - LEVEL else replace(found, verdict=UNDECIDED)


def _needs(found: Verdict, family: int) -> str:
    """The least that would decide it if its differences hold, after Bonferroni's correction."""

    def decides(replicates: int, rows: int) -> bool:
        leads = {row: lead.with_more(replicates, rows) for row, lead in found.leads.items()}
        again = weigh(found.name, found.claim, leads)
        assert again.p_value is not None and again.p_negligible is not None
        return family * min(again.p_value, again.p_negligible) < 1 - LEVEL

    for times in MULTIPLES:
        if decides(times, 1):
            return f"{times} times the replicates"
    for times in MULTIPLES:
        if decides(times, times):
            return f"{times} times the replicates and test rows"
    return f"over {MULTIPLES[-1]} times the replicates and test rows"


def weigh(name: str, claim: Claim, estimates: dict[str, Estimate]) -> Verdict:
    """The verdict that the claim gets if its p-value, not yet adjusted, holds up.

    `estimates` has its lead over each rival. It must beat them all, so the weakest result decides.
    One rival that wins refutes it, and each had a chance to.
    """
    rivals = len(estimates)
    if failing := [row for row, estimate in estimates.items() if estimate.value <= -claim.margin]:
        row = min(failing, key=lambda row: estimates[row].p_below(-claim.margin))
        verdict, p_value = CONTRADICTED, rivals * estimates[row].p_below(-claim.margin)
    else:
        row = max(estimates, key=lambda row: estimates[row].p_above(-claim.margin))
        verdict, p_value = SUPPORTED, estimates[row].p_above(-claim.margin)
    p_negligible = max(
        max(estimate.p_above(-claim.band) for estimate in estimates.values()),
        rivals * min(estimate.p_below(claim.band) for estimate in estimates.values()),
    )
    against = row if claim.each else ""
    return Verdict(name, claim, verdict, estimates[row], p_value, p_negligible, against, estimates)


def gain_over_random(results: Results, table: str, model: str) -> Estimate | None:
    """Of a model's baseline row, on average over the table's datasets."""
    datasets = results.study.datasets_of(results.study.cell_table(table))
    trained = results.samples(table, [model], [results.baseline(table, model)], datasets)
    random = results.samples(table, [model], [RANDOM], datasets)
    return (mean(trained) - mean(random)).estimate() if trained and random else None


def _measure(results: Results, name: str, claim: Claim) -> Verdict:
    study, sides = results.study, (claim.better, claim.worse)
    tables = [study.cell_table(side.table) for side in sides]
    shared_datasets = [d for d in study.datasets_of(tables[0]) if d in study.datasets_of(tables[1])]
    shared_models = [m for m in study.models_of(tables[0]) if m in study.models_of(tables[1])]
    datasets = [
        [d for d in shared_datasets if not s.tasks or study.task(d) in s.tasks] for s in sides
    ]
    models = [side.models or shared_models for side in sides]

    is_gated = not any(RANDOM in side.all_rows for side in sides)  # or it could never fail
    left_out = {
        model: reason
        for side, candidates, names in zip(sides, models, datasets, strict=True)
        for model in candidates
        if (reason := _unfit(results, side, model, names, is_gated))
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
    used = list(dict.fromkeys([*models[0], *models[1]]))
    return replace(weigh(name, claim, estimates), models=used, left_out=left_out)


def _unfit(results: Results, side: Side, model: str, datasets: list[str], is_gated: bool) -> str:
    samples = results.samples(side.table, [model], side.all_rows, datasets)
    if not samples:
        return "not run"
    if not samples[0].estimate().has_interval:
        return "one replicate"
    settings = results.study.models.get(model)
    has_control = results.cell(side.table, model, RANDOM, datasets[0])
    if is_gated and has_control and not (settings and settings.pretrained):
        gain = gain_over_random(results, side.table, model)
        if gain is None:
            return "its control is not run"
        if gain.sign <= 0:
            return "not clearly better than random vectors"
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
