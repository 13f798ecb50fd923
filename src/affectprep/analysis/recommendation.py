"""Which recipe to use, and where: chosen on validation rows, then judged on test rows."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from affectprep.analysis.comparisons import Estimate
from affectprep.analysis.results import Results
from affectprep.analysis.selection import Evaluation, evaluate
from affectprep.study.plan import CONTROL, RANDOM, Cell
from affectprep.study.tables import Scores


@dataclass(frozen=True)
class Recommendation:
    dataset: str
    table: str
    missing: int = 0  # cells; nothing is chosen until there are none
    cell: Cell | None = None  # the best on validation
    baseline: Cell | None = None
    score: float = 0
    gain: Estimate | None = None  # over the baseline, on test rows
    learned: bool = False  # whether it is more accurate than the majority class, beyond chance
    tfidf: Cell | None = None  # if that control beats every embedding on validation
    tfidf_gain: Estimate | None = None  # its test score minus that of `cell`

    @property
    def recommended(self) -> Cell | None:
        return self.cell if self.learned and self.gain and self.gain.sign > 0 else None


def recommendations(results: Results) -> Iterator[Recommendation]:
    for name in results.plan.default_tables:
        table = results.study.tables[name]
        if isinstance(table, Scores) and table.recommend:
            yield from (recommend(results, name, d) for d in results.study.datasets_of(table))


def recommend(results: Results, table: str, dataset: str) -> Recommendation:
    cells = [c for c in results.plan.cells_of(table) if c.dataset == dataset and c.row != RANDOM]
    if missing := sum(results.of(cell) is None for cell in cells):
        return Recommendation(dataset, table, missing)
    controls = {cell.row: cell for cell in cells if cell.model == CONTROL}
    by_model: dict[str, Evaluation] = {}
    for model in dict.fromkeys(cell.model for cell in cells if cell.model != CONTROL):
        own = [cell for cell in cells if cell.model == model]
        by_model[model] = evaluate(
            {f"{c.name} {r}": runs for c in own for r, runs in c.candidates.items()}
        )
    model = max(by_model, key=lambda name: by_model[name].validation or 0)
    best = by_model[model]
    cell = results.plan.cell(Counter(best.chosen).most_common(1)[0][0].split()[0])
    baseline = results.plan.cell(f"{table}/{model}/{results.baseline(table, model)}/{dataset}")

    metric = results.study.cell_table(table).metric
    score, base = best.samples[metric], evaluate(baseline.candidates).samples[metric]
    tfidf, majority = (evaluate(controls[row].candidates) for row in ("tfidf", "majority"))

    def learned(evaluation: Evaluation) -> bool:
        # By accuracy: guessing at random can beat the majority class's weighted F1.
        return (evaluation.samples["accuracy"] - majority.samples["accuracy"]).estimate().sign > 0

    tfidf_wins = (tfidf.validation or 0) > (best.validation or 0) and learned(tfidf)
    return Recommendation(
        dataset,
        table,
        cell=cell,
        baseline=baseline,
        score=score.estimate().value,
        gain=(score - base).estimate(),
        learned=learned(best),
        tfidf=controls["tfidf"] if tfidf_wins else None,
        tfidf_gain=(tfidf.samples[metric] - score).estimate(),
    )
