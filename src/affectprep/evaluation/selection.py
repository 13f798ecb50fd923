"""Score a run, or the best of several. The choice never sees a test row."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from affectprep.errors import UserError
from affectprep.evaluation.comparisons import Sample
from affectprep.evaluation.predictions import Predictions
from affectprep.evaluation.scores import METRICS, scores
from affectprep.evaluation.splits import VALIDATION

type Replicates = list[list[Predictions]]  # per replicate and seed of its classifier


@dataclass(frozen=True)
class Evaluation:
    chosen: list[list[str]]  # the candidate, per drawing of the folds and per fold
    validation: dict[str, float]  # its scores there, by metric; none without validation rows
    labels: np.ndarray  # of the test rows, in the dataset's order
    groups: np.ndarray  # of those rows; equal texts have one, and count as one
    predicted: np.ndarray  # per replicate, seed of its classifier, and test row
    test_set: str
    model: str | None  # whose seeds the replicates have

    @property
    def choices(self) -> list[str]:
        return list(chain(*self.chosen))

    @property
    def distinct_texts(self) -> int:
        return len(np.unique(self.groups))

    @property
    def runs(self) -> np.ndarray:
        return self.predicted.reshape(-1, len(self.labels))

    @cached_property
    def replicates(self) -> dict[str, np.ndarray]:
        each = [scores(self.labels, replicate) for replicate in self.predicted]
        return {metric: np.array([one[metric] for one in each]) for metric in METRICS}

    @cached_property
    def samples(self) -> dict[str, Sample]:
        from affectprep.evaluation.bootstrap import resampled

        again = resampled(self.labels, self.runs, self.groups, seed=int(self.test_set, 16))
        rows = {self.test_set: self.distinct_texts}
        return {
            m: Sample.of(self.replicates[m], again[m].mean(axis=1), rows, self.model)
            for m in METRICS
        }


def evaluate_predictions(
    candidates: Mapping[str, Replicates],
    groups: np.ndarray,
    test_set: str,
    model: str | None,
    metric: str = "weighted_f1",
) -> Evaluation:
    """Each fold chooses for itself, because its validation rows are other folds' test rows.

    Replicates choose together where they have the same rows, and apart where each has its folds.
    `groups` has a number for each row of the dataset.
    """
    first = next(iter(candidates.values()))
    drawings: dict[bytes, list[int]] = {}
    for number, (run, *_) in enumerate(first):
        drawings.setdefault(run.row.tobytes() + run.role.tobytes(), []).append(number)

    chosen, validation = [], []
    predicted: dict[int, np.ndarray] = {}
    for numbers in drawings.values():
        shared = first[numbers[0]][0]
        said = {
            name: np.array([[run.predicted for run in replicates[n]] for n in numbers])
            for name, replicates in candidates.items()
        }
        best_said, chosen_here = np.empty_like(next(iter(said.values()))), []
        for fold in np.unique(shared.fold):
            in_fold = shared.fold == fold
            best, merit = _choose(said, shared, in_fold & (shared.role == VALIDATION), metric)
            best_said[..., in_fold] = said[best][..., in_fold]
            chosen_here.append(best)
            validation += [merit] if merit else []
        chosen.append(chosen_here)
        predicted |= dict(zip(numbers, best_said[..., shared.tested], strict=True))

    return Evaluation(
        chosen,
        {m: float(np.mean([merit[m] for merit in validation])) for m in METRICS if validation},
        shared.label[shared.tested],
        groups[shared.row[shared.tested]],
        np.array([predicted[number] for number in range(len(first))]),
        test_set,
        model,
    )


def _choose(
    said: dict[str, np.ndarray], shared: Predictions, rows: np.ndarray, metric: str
) -> tuple[str, dict[str, float]]:
    """The best candidate on these rows, and its scores there."""
    if not rows.any():
        if len(said) > 1:
            raise UserError(f"choosing among {', '.join(said)} needs validation rows.")
        return next(iter(said)), {}
    labels = shared.label[rows]
    merit = {
        name: scores(labels, runs[..., rows].reshape(-1, len(labels)))
        for name, runs in said.items()
    }
    best = max(merit, key=lambda name: merit[name][metric])
    return best, merit[best]
