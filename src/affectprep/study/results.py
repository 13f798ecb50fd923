"""What a study has finished so far. Whatever other settings made counts as missing."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from affectprep.evaluation.comparisons import Estimate, Sample
from affectprep.files import damaged, read_arrays, read_json
from affectprep.store.entry import Entry
from affectprep.study.cells import Cell
from affectprep.study.plan import Plan
from affectprep.study.tables import CONTROL, PRETRAINED


@dataclass(frozen=True)
class Result:
    cell: Cell
    path: Path
    data: dict[str, Any]

    @cached_property
    def _resamples(self) -> dict[str, np.ndarray]:
        arrays = read_arrays(self.path.with_suffix(".npz"))
        if arrays.pop("digest") != self.cell.digest:
            raise damaged(self.path.with_suffix(".npz"), "it is another cell's")
        return arrays

    def sample(self, metric: str) -> Sample:
        run, replicates = self.cell.runs[0], np.array(self.data[f"{metric}_replicates"])
        rows = {run.splits.test_set: self.data["distinct_test_texts"]}
        return Sample.of(replicates, self._resamples[metric], rows, run.chance)


class Results:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.study = plan, plan.study
        self._loaded: dict[str, Result | None] = {}
        self._gains: dict[str, Estimate | None] = {}

    def of(self, cell: Cell) -> Result | None:
        if cell.name not in self._loaded:
            self._loaded[cell.name] = self.at(cell, self.plan.cell_path(cell))
        return self._loaded[cell.name]

    def at(self, cell: Cell, path: Path) -> Result | None:
        data = read_json(path) if path.exists() else {}
        return Result(cell, path, data) if data.get("digest") == cell.digest else None

    def cell(self, table: str, model: str, row: str, dataset: str) -> Cell | None:
        return self.plan.cells.get(f"{table}/{model}/{self.plan.row_name(model, row)}/{dataset}")

    def sample(
        self, table: str, model: str, row: str, dataset: str, metric: str = ""
    ) -> Sample | None:
        cell = self.cell(table, model, row, dataset)
        result = cell and self.of(cell)
        return result.sample(metric or self.study.cell_table(table).metric) if result else None

    def samples(
        self, table: str, models: list[str], rows: list[str], datasets: list[str]
    ) -> list[Sample]:
        """All of them, or none if any is missing: no mean is of what happens to be there."""
        found = [self.sample(table, m, r, d) for m in models for r in rows for d in datasets]
        return [] if None in found else [sample for sample in found if sample]

    def baseline(self, table: str, model: str) -> str:
        settings = self.study.models.get(model)
        return (
            PRETRAINED
            if settings and settings.pretrained
            else self.study.cell_table(table).baseline
        )

    def gain(self, cell: Cell) -> Estimate | None:
        """Over the baseline row of the same model."""
        if cell.name not in self._gains:
            self._gains[cell.name] = self._gain(cell)
        return self._gains[cell.name]

    def _gain(self, cell: Cell) -> Estimate | None:
        baseline = self.baseline(cell.table, cell.model)
        if cell.model == CONTROL or cell.row == baseline:
            return None
        pair = self.samples(cell.table, [cell.model], [cell.row, baseline], [cell.dataset])
        return (pair[0] - pair[1]).estimate() if pair else None

    def record(self, entry: Entry) -> dict[str, Any] | None:
        return entry.record() if entry.path.exists() else None
