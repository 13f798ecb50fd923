"""A cell: one place of a table, with the runs behind it, and its score and interval."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from affectprep.costs import Cost
from affectprep.evaluation.scores import class_scores
from affectprep.evaluation.selection import Evaluation, evaluate_predictions
from affectprep.files import digest, write_arrays, write_json
from affectprep.store.entry import Entry
from affectprep.store.runs import Run

CELL_VERSION = 4


@dataclass(frozen=True)
class Cell:
    table: str
    corpus: str
    model: str
    row: str
    dataset: str
    classifier: str
    metric: str
    # Per dataset recipe, its runs by replicate. Validation chooses where there are two.
    candidates: dict[str, list[Run]]
    corpus_recipe: str = ""

    @property
    def name(self) -> str:
        return f"{self.table}/{self.model}/{self.row}/{self.dataset}"

    @property
    def runs(self) -> list[Run]:
        return [run for runs in self.candidates.values() for run in runs]

    @property
    def inputs(self) -> list[Entry]:
        """Its runs, and the split that says which texts are equal."""
        return [*self.runs, self.runs[0].splits]

    @property
    def can_be_scored(self) -> bool:
        return all(entry.path.exists() for entry in self.inputs)

    def with_only(self, recipe: str) -> Cell:
        """Of its candidates."""
        return replace(self, candidates={recipe: self.candidates[recipe]})

    def cost(self) -> Cost:
        splits = self.runs[0].splits
        rows = splits.text.rows * (1 if splits.folds else splits.test)
        scores = 4e-6 * len(self.runs) * splits.text.rows * splits.classes  # MB
        return Cost(0.03 + (7e-6 + 3e-7 * len(self.runs)) * rows, 700 + 2 * scores, 0.1)

    @cached_property
    def digest(self) -> str:
        shown = [self.corpus, self.classifier, self.metric, self.corpus_recipe]
        return digest([CELL_VERSION, *shown, list(self.candidates), [run.key for run in self.runs]])


def evaluate(candidates: Mapping[str, list[Run]], metric: str = "weighted_f1") -> Evaluation:
    """Each candidate is the runs of one model, all on one dataset."""
    first = next(iter(candidates.values()))[0]
    predictions = {
        name: [[run.predictions() for run in replicate] for replicate in by_replicate(runs)]
        for name, runs in candidates.items()
    }
    groups = first.splits.load().groups
    return evaluate_predictions(predictions, groups, first.splits.test_set, first.chance, metric)


def by_replicate(runs: list[Run]) -> list[list[Run]]:
    return [list(replicate) for _, replicate in groupby(runs, lambda run: run.seed)]


def write_cell(cell: Cell, path: Path) -> None:
    """Beside the cell lie its resampled scores, from which any comparison is a plain sum."""
    for entry in cell.inputs:
        entry.verify()
    evaluation = evaluate(cell.candidates, cell.metric)
    runs = [run for name in dict.fromkeys(evaluation.choices) for run in cell.candidates[name]]
    records = [run.record() for run in runs]
    folds = [fold for record in records for fold in record["folds"]]

    names = "table corpus model row dataset classifier corpus_recipe digest".split()
    result: dict[str, Any] = {name: getattr(cell, name) for name in names}
    result["dataset_recipe"] = " or ".join(dict.fromkeys(evaluation.choices))
    for metric, sample in evaluation.samples.items():
        estimate = sample.estimate()
        result[metric] = estimate.value
        result[f"{metric}_interval"] = (
            [estimate.low, estimate.high] if estimate.has_interval else None
        )
        result[f"{metric}_replicates"] = evaluation.replicates[metric].tolist()
        result[f"validation_{metric}"] = evaluation.validation.get(metric)
    each_class = class_scores(evaluation.labels, evaluation.runs)
    result |= {
        "classes": dict(zip(records[0]["classes"], each_class, strict=True)),
        "test_rows": len(evaluation.labels),
        "distinct_test_texts": evaluation.distinct_texts,
        "deterministic": evaluation.model is None,
        "unknown_share": _mean(records, "unknown_share"),
        "features": _mean(folds, "features"),
        "one_class": any(record["one_class"] for record in records),
        "seeds": list(dict.fromkeys(run.seed for run in runs if run.seed is not None)),
        "classifier_seeds": evaluation.predicted.shape[1],
        "threads": max(record["threads"] for record in records),
        "versions": records[0]["versions"],
        "runs": [run.key for run in cell.runs],
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    resamples = {metric: sample.resamples for metric, sample in evaluation.samples.items()}
    write_arrays(path.with_suffix(".npz"), digest=cell.digest, **resamples)
    write_json(path, result)


def _mean(records: list[dict[str, Any]], key: str) -> float | None:
    values = [record[key] for record in records if record.get(key) is not None]
    return float(np.mean(values)) if values else None
