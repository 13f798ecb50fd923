"""Which recipe to use, and where: chosen on validation rows, then judged on test rows."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from affectprep.evaluation.comparisons import Estimate, Sample
from affectprep.study.cells import Cell, evaluate
from affectprep.study.results import Results
from affectprep.study.tables import CONTROL, RANDOM, Scores


@dataclass(frozen=True)
class Recommendation:
    """For one dataset and model. Under cross-validation, it judges choosing anew in each fold."""

    cell: Cell  # the best on validation, in most folds
    baseline: Cell
    folds: tuple[int, int]  # in how many it was the best, of how many
    score: Sample  # on test rows
    gain: Estimate  # over the baseline
    most: float | None  # the highest upper end of any other row's gain
    learned: bool  # whether it tells the classes apart better than any guess, beyond chance
    over_random: Estimate | None  # the baseline's lead over random vectors

    @property
    def is_weak(self) -> bool:
        return self.over_random is not None and self.over_random.sign <= 0

    @property
    def recommended(self) -> Cell | None:
        clear = self.learned and not self.is_weak and self.gain.sign > 0
        return self.cell if clear and self.cell is not self.baseline else None


@dataclass(frozen=True)
class Advice:
    """Models meet on test rows only, since stopping or tuning on validation rows flatters."""

    table: str
    dataset: str
    missing: int = 0  # cells; nothing is chosen until there are none
    by_model: list[Recommendation] = field(default_factory=list)  # in the study's order
    leads: dict[str, Estimate] = field(default_factory=dict)  # of the others over the first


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

    def stored(model: str, row: str, metric: str = metric) -> Sample:
        sample = results.sample(table, model, row, dataset, metric)
        assert sample
        return sample

    def learned(balanced_accuracy: Sample) -> bool:
        # Any guess has the same balanced accuracy, while one at random can gain in F1.
        guess = stored(CONTROL, "majority", "balanced_accuracy")
        return (balanced_accuracy - guess).estimate().sign > 0

    def recommend(model: str) -> Recommendation:
        rows = {cell.row: cell for cell in cells if cell.model == model}
        random, baseline = rows.pop(RANDOM, None), rows[results.baseline(table, model)]
        candidates = {
            f"{row} {r}": runs for row, c in rows.items() for r, runs in c.candidates.items()
        }
        best, base = evaluate(candidates, metric), stored(model, baseline.row)
        gains = map(results.gain, rows.values())
        row, count = Counter(name.split()[0] for name in best.choices).most_common(1)[0]
        return Recommendation(
            rows[row],
            baseline,
            (count, len(best.choices)),
            best.samples[metric],
            (best.samples[metric] - base).estimate(),
            max((gain.high for gain in gains if gain and gain.has_interval), default=None),
            learned(best.samples["balanced_accuracy"]),
            (base - stored(model, RANDOM)).estimate() if random else None,
        )

    models = dict.fromkeys(cell.model for cell in cells if cell.model != CONTROL)
    found = list(map(recommend, models))
    others = {other.cell.model: other.score for other in found[1:]}
    has_ngrams = any(results.study.classifier(f.cell.classifier).type == "ngrams" for f in found)
    if found and not has_ngrams and learned(stored(CONTROL, "tfidf", "balanced_accuracy")):
        others[f"{CONTROL}/tfidf"] = stored(CONTROL, "tfidf")
    leads = {model: (score - found[0].score).estimate() for model, score in others.items()}
    return Advice(table, dataset, 0, found, leads)
