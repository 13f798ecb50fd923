"""One answer for each dataset: which model to use, with which recipe, and where.

Validation rows put a candidate forward, and test rows only say whether it clearly beats what one
would do anyway: a model's baseline, and among the models `ngrams`, which needs no corpus.
"""

from collections import Counter
from dataclasses import dataclass

from affectprep.evaluation.comparisons import LEVEL, Estimate, Sample
from affectprep.evaluation.splits import VALIDATION
from affectprep.files import digest
from affectprep.study.cells import Cell, evaluate
from affectprep.study.config import default_classifier
from affectprep.study.results import Results
from affectprep.study.tables import CONTROL, CONTROLS, RANDOM


@dataclass(frozen=True)
class Recommendation:
    """For one dataset and model. Under cross-validation, it judges choosing anew in each fold."""

    baseline: Cell
    baseline_score: Sample
    others: dict[str, Estimate]  # the gain of each other row, on test rows
    cell: Cell  # the best on validation, in most folds
    recipe: str  # of that cell's, for the dataset
    folds: tuple[int, int]  # in how many it was the best, of how many
    best_score: Sample  # on test rows
    validation: float | None  # the best's score there
    weakness: str  # why it carries no verdict, if it does not

    @property
    def gain(self) -> Estimate:
        return (self.best_score - self.baseline_score).estimate()

    @property
    def is_recommended(self) -> bool:
        return not self.weakness and self.cell is not self.baseline and self.gain.sign > 0

    @property
    def chosen(self) -> Cell:
        return self.cell if self.is_recommended else self.baseline

    @property
    def advised(self) -> Cell:
        """The chosen cell, with only the recipe to use."""
        return self.cell.with_only(self.recipe) if self.is_recommended else self.baseline

    @property
    def most(self) -> float | None:
        """That another row can gain, by its interval."""
        return max((gain.high for gain in self.others.values() if gain.has_interval), default=None)

    @property
    def score(self) -> Sample:
        return self.best_score if self.is_recommended else self.baseline_score


@dataclass(frozen=True)
class Answer:
    dataset: str
    metric: str
    missing: int  # of the cells that it would rest on
    models: list[Recommendation]
    best: Recommendation | None  # none if no model carries a verdict

    def lead(self, other: Recommendation) -> Estimate:
        """Of another model over the best, on test rows."""
        assert self.best
        return (other.score - self.best.score).estimate()


def answers(results: Results) -> list[Answer]:
    return [answer_for(results, dataset) for dataset in datasets_answered(results)]


def datasets_answered(results: Results) -> list[str]:
    return list(dict.fromkeys(cell.dataset for cell in _eligible(results)))


def answer_for(results: Results, dataset: str) -> Answer:
    cells = [cell for cell in _eligible(results) if cell.dataset == dataset]
    by_model: dict[str, list[Cell]] = {}
    for cell in sorted(cells, key=lambda cell: cell.model == CONTROL):
        run = cell.runs[0]
        if not run.classifier.is_control:
            vectors = [cell.model, cell.corpus] if run.vectors else []
            key = digest([*vectors, run.classifier.model_dump(mode="json")])
            by_model.setdefault(key, []).append(cell)
    found = (_recommend(results, own, cells[0].metric, len(by_model)) for own in by_model.values())
    models = [each for each in found if each]
    missing = sum(not _is_finished(results, cell) for cell in cells)
    return Answer(dataset, cells[0].metric, missing, models, _best(models))


def _eligible(results: Results) -> list[Cell]:
    return [
        cell
        for cell in results.plan.default_cells
        if results.study.cell_table(cell.table).recommend is not False
    ]


def _seeds(cell: Cell) -> int:
    return len({run.seed for run in cell.runs})


def _is_finished(results: Results, cell: Cell) -> bool:
    return results.of(cell) is not None and cell.can_be_scored


def _best(models: list[Recommendation]) -> Recommendation | None:
    """Stopping and tuning flatter some models' validation scores, so those alone decide nothing."""
    if not (fit := [found for found in models if not found.weakness]):
        return None
    fit.sort(key=lambda found: -(found.validation or 0))
    plain = default_classifier(CONTROLS["tfidf"])
    usual = next((found for found in fit if found.cell.runs[0].classifier == plain), fit[0])
    for found in fit:  # with Bonferroni's correction, as each has its chance
        if (found.score - usual.score).estimate().p_above(0) * max(len(fit) - 1, 1) < 1 - LEVEL:
            return found
    return usual


def _recommend(
    results: Results, cells: list[Cell], metric: str, models: int
) -> Recommendation | None:
    def stored(cell: Cell, metric: str = metric) -> Sample:
        result = results.of(cell)
        assert result
        return result.sample(metric)

    def random_of(cell: Cell) -> Cell | None:
        return results.cell(cell.table, cell.model, RANDOM, cell.dataset)

    done = [cell for cell in cells if cell.row != RANDOM and _is_finished(results, cell)]
    baselines = [
        c for c in done if c.model == CONTROL or c.row == results.baseline(c.table, c.model)
    ]
    if not baselines:
        return None
    baseline = min(baselines, key=lambda cell: (-_seeds(cell), random_of(cell) is None))
    done = [cell for cell in done if _seeds(cell) == _seeds(baseline)]  # to choose among like rows
    rows: dict[tuple[str, ...], Cell] = {}  # the same runs may stand in several tables
    for cell in [baseline, *done]:
        rows.setdefault(tuple(run.key for run in cell.runs), cell)
    others = {
        c.name: (stored(c) - stored(baseline)).estimate()
        for c in rows.values()
        if c is not baseline
    }
    can_choose = (baseline.runs[0].predictions().role == VALIDATION).any()
    named = {cell.name: cell for cell in (rows.values() if can_choose else [baseline])}
    best = evaluate(
        {f"{n} {r}": runs for n, c in named.items() for r, runs in c.candidates.items()}, metric
    )
    name, count = Counter(choice.split()[0] for choice in best.choices).most_common(1)[0]
    choice = Counter(each for each in best.choices if each.split()[0] == name).most_common(1)[0][0]

    # Any guess has the same balanced accuracy, while one at random can gain in F1. Of several
    # models, one could pass by luck, so Bonferroni's correction applies.
    balanced, random = best.samples["balanced_accuracy"].estimate(), random_of(baseline)
    weakness = ""
    if not balanced.has_interval:
        weakness = "one replicate gives no interval"
    elif balanced.p_above(100 / len(set(best.labels.tolist()))) * models > 1 - LEVEL:
        weakness = "not clearly better than guessing"
    elif baseline.corpus and not random:
        weakness = "no table compares its vectors with random ones"
    elif random and not results.of(random):
        weakness = "its control on random vectors has not run"
    elif random and (stored(baseline) - stored(random)).estimate().sign <= 0:
        weakness = "its vectors are not clearly better than random ones"
    return Recommendation(
        baseline=baseline,
        baseline_score=stored(baseline),
        others=others,
        cell=named[name],
        recipe=choice.split()[1],
        folds=(count, len(best.choices)),
        best_score=best.samples[metric],
        validation=best.validation.get(metric),
        weakness=weakness,
    )
