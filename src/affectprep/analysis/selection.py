"""Score a run, or the best of several. The choice never sees a test row."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from affectprep.analysis.comparisons import Sample
from affectprep.analysis.scores import METRICS, resampled, scores
from affectprep.classifiers.predictions import Predictions
from affectprep.errors import UserError
from affectprep.sources.splits import TEST, VALIDATION
from affectprep.study.store import Entry


@dataclass(frozen=True)
class Evaluation:
    chosen: list[str]  # the candidate of each fold
    validation: float | None  # its weighted F1 there
    samples: dict[str, Sample]  # by metric
    test_rows: int
    deterministic: bool


def evaluate(candidates: Mapping[str, list[Entry]]) -> Evaluation:
    """Each candidate is the replicates of a run, all on one split."""
    first = next(iter(candidates.values()))[0]
    predictions = {
        name: [Predictions.load(run.path) for run in runs] for name, runs in candidates.items()
    }
    return evaluate_predictions(
        predictions, first.inputs["splits"][0].digest, "seed" not in first.settings
    )


def evaluate_predictions(
    candidates: Mapping[str, list[Predictions]], split: str, deterministic: bool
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
                name: np.mean(
                    [scores(run.label[rows], run.predicted[rows])["weighted_f1"] for run in runs]
                )
                for name, runs in candidates.items()
            }
            best = max(merit, key=merit.__getitem__)
            validation.append(merit[best])
        elif len(candidates) > 1:
            raise UserError(f"choosing among {', '.join(candidates)} needs validation rows.")
        predicted[:, in_fold] = [run.predicted[in_fold] for run in candidates[best]]
        chosen.append(best)

    labels, predicted = shared.label[is_test], predicted[:, is_test]
    replicates = [scores(labels, replicate) for replicate in predicted]
    resamples = resampled(labels, predicted, seed=int(split, 16))
    samples = {
        metric: Sample(
            np.array([r[metric] for r in replicates]),
            resamples[metric],
            {split: len(labels)},
            deterministic,
        )
        for metric in METRICS
    }
    return Evaluation(
        chosen,
        float(np.mean(validation)) if validation else None,
        samples,
        len(labels),
        deterministic,
    )
