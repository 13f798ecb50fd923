"""From a cell's runs to its score and interval."""

from pathlib import Path
from typing import Any

import numpy as np

from affectprep.analysis.selection import evaluate
from affectprep.files import write_arrays, write_json
from affectprep.study.plan import Cell


def write_cell(cell: Cell, path: Path) -> None:
    """Beside the cell lie its resampled scores, from which any comparison is a plain sum."""
    for run in cell.runs:
        run.verify()
    evaluation = evaluate(cell.candidates, cell.metric)
    records = [
        run.record() for name in dict.fromkeys(evaluation.chosen) for run in cell.candidates[name]
    ]
    folds = [fold for record in records for fold in record["folds"]]

    result: dict[str, Any] = {
        name: getattr(cell, name)
        for name in (
            "table",
            "corpus",
            "model",
            "row",
            "dataset",
            "classifier",
            "corpus_recipe",
            "digest",
        )
    }
    result["dataset_recipe"] = " or ".join(dict.fromkeys(evaluation.chosen))
    for metric, sample in evaluation.samples.items():
        estimate = sample.estimate()
        result[metric] = estimate.value
        result[f"{metric}_interval"] = (
            [estimate.low, estimate.high] if estimate.has_interval else None
        )
        result[f"{metric}_replicates"] = sample.replicates.tolist()
        result[f"validation_{metric}"] = evaluation.validation.get(metric)
    result |= {
        "test_rows": evaluation.test_rows,
        "deterministic": evaluation.deterministic,
        "unknown_share": None if _is_contextual(cell) else _mean(records, "unknown_share"),
        "features": _mean(folds, "features"),
        "one_class": any(record["one_class"] for record in records),
        "seeds": list(
            dict.fromkeys(r["settings"]["seed"] for r in records if "seed" in r["settings"])
        ),
        "threads": max(record["threads"] for record in records),
        "versions": records[0]["versions"],
        "runs": [run.key for run in cell.runs],
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    resamples = {metric: sample.resamples for metric, sample in evaluation.samples.items()}
    write_arrays(path.with_suffix(".npz"), digest=cell.digest, **resamples)
    write_json(path, result)


def _is_contextual(cell: Cell) -> bool:
    """Such a model gives every token a vector, also one that it has never seen."""
    return bool(getattr(cell.runs[0].job.get("model"), "contextual", False))


def _mean(records: list[dict[str, Any]], key: str) -> float | None:
    return float(np.mean([record[key] for record in records])) if key in records[0] else None
