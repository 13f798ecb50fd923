"""Score a run, or the best of several. The choice never sees a test row."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from affectprep.errors import UserError
from affectprep.evaluation.comparisons import Sample
from affectprep.evaluation.predictions import Predictions
from affectprep.evaluation.scores import METRICS, resampled, scores
from affectprep.evaluation.splits import TEST, VALIDATION


@dataclass(frozen=True)
class Evaluation:
    chosen: list[str]  # the candidate of each fold
    validation: dict[str, float]  # its scores there, by metric; none without validation rows
    samples: dict[str, Sample]  # by metric
    test_rows: int
    deterministic: bool


def evaluate_predictions(
    candidates: Mapping[str, list[Predictions]],
    split: str,
    deterministic: bool,
    metric: str = "weighted_f1",
) -> Evaluation:
    """Each fold chooses for itself, because its validation rows are other folds' test rows."""
    shared = next(iter(candidates.values()))[0]
    is_test = shared.role == TEST
    predicted = np.array([run.predicted for run in next(iter(candidates.values()))])
    chosen, validation = [], []
    for fold in np.unique(shared.fold):
        in_fold = shared.fold == fold
        best, rows = next(iter(candidates)), in_fold & (shared.role == VALIDATION)
        if rows.any():
            merit = {
                name: _mean([scores(run.label[rows], run.predicted[rows]) for run in runs])
                for name, runs in candidates.items()
            }
            best = max(merit, key=lambda name: merit[name][metric])
            validation.append(merit[best])
        elif len(candidates) > 1:
            raise UserError(f"choosing among {', '.join(candidates)} needs validation rows.")
        predicted[:, in_fold] = [run.predicted[in_fold] for run in candidates[best]]
        chosen.append(best)

    labels, predicted = shared.label[is_test], predicted[:, is_test]
    replicates = [scores(labels, replicate) for replicate in predicted]
    resamples = resampled(labels, predicted, seed=int(split, 16))
    samples = {
        name: Sample(
            np.array([r[name] for r in replicates]),
            resamples[name],
            {split: len(labels)},
            deterministic,
        )
        for name in METRICS
    }
    return Evaluation(
        chosen,
        _mean(validation) if validation else {},
        samples,
        len(labels),
        deterministic,
    )


def _mean(several: list[dict[str, float]]) -> dict[str, float]:
    return {metric: float(np.mean([one[metric] for one in several])) for metric in METRICS}
