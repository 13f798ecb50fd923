"""Which recipe to use, and where: chosen on validation rows, then judged on test rows."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from affectprep.evaluation.comparisons import Estimate, Sample
from affectprep.evaluation.selection import Evaluation
from affectprep.study.cells import Cell, evaluate
from affectprep.study.results import Results
from affectprep.study.tables import CONTROL, RANDOM, Scores


@dataclass(frozen=True)
class Recommendation:
    """For one dataset and model. Under cross-validation, it judges choosing anew in each fold."""

    cell: Cell  # the best on validation, in most folds
    baseline: Cell
    folds: tuple[int, int]  # in how many it was the best, of how many
    validation: float
    score: Sample  # on test rows
    gain: Estimate  # over the baseline
    learned: bool  # whether it is more accurate than the majority class, beyond chance
    over_random: Estimate | None  # the baseline's lead over random vectors

    @property
    def recommended(self) -> Cell | None:
        clear = self.learned and self.gain.sign > 0 and self.cell is not self.baseline
        return self.cell if clear else None


@dataclass(frozen=True)
class Advice:
    table: str
    dataset: str
    missing: int = 0  # cells; nothing is chosen until there are none
    by_model: list[Recommendation] = field(default_factory=list)  # the best on validation first
    tfidf_lead: Estimate | None = None  # on test rows, if it beats every model on validation


def advice(results: Results) -> Iterator[Advice]:
    for name in results.plan.default_tables:
        table = results.study.tables[name]
        if isinstance(table, Scores) and table.recommend:
            yield from (_advise(results, name, d) for d in results.study.datasets_of(table))


def _advise(results: Results, table: str, dataset: str) -> Advice:
    cells = [cell for cell in results.plan.cells_of(table) if cell.dataset == dataset]
    if missing := sum(results.of(cell) is None for cell in cells):
        return Advice(table, dataset, missing)
    metric = results.study.cell_table(table).metric
    controls = {c.row: evaluate(c.candidates, metric) for c in cells if c.model == CONTROL}

    def learned(evaluation: Evaluation) -> bool:
        # By accuracy: guessing at random can beat the majority class's weighted F1.
        lead = evaluation.samples["accuracy"] - controls["majority"].samples["accuracy"]
        return lead.estimate().sign > 0

    def recommend(model: str) -> Recommendation:
        rows = {cell.row: cell for cell in cells if cell.model == model}
        random, baseline = rows.pop(RANDOM, None), rows[results.baseline(table, model)]
        candidates = {
            f"{row} {r}": runs for row, c in rows.items() for r, runs in c.candidates.items()
        }
        best, base = (
            evaluate(candidates, metric),
            evaluate(baseline.candidates, metric).samples[metric],
        )
        row, count = Counter(name.split()[0] for name in best.chosen).most_common(1)[0]
        return Recommendation(
            rows[row],
            baseline,
            (count, len(best.chosen)),
            best.validation.get(metric, 0),
            best.samples[metric],
            (best.samples[metric] - base).estimate(),
            learned(best),
            (base - evaluate(random.candidates).samples[metric]).estimate() if random else None,
        )

    models = dict.fromkeys(cell.model for cell in cells if cell.model != CONTROL)
    found = sorted(map(recommend, models), key=lambda choice: -choice.validation)
    tfidf, lead = controls["tfidf"], None
    if (
        found
        and found[0].cell.corpus
        and tfidf.validation.get(metric, 0) > found[0].validation
        and learned(tfidf)
    ):
        lead = (tfidf.samples[metric] - found[0].score).estimate()
    return Advice(table, dataset, 0, found, lead)
