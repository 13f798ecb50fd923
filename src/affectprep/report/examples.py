"""Test texts whose prediction a recipe changed."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from affectprep.evaluation.predictions import Predictions
from affectprep.report.grid import Grid, Item
from affectprep.sources.raw import read_documents
from affectprep.study.cells import Cell
from affectprep.study.results import Results
from affectprep.study.tables import RANDOM
from affectprep.text import engine

EACH_WAY, LONGEST = 3, 240


def examples(results: Results) -> Iterator[Grid]:
    """For each dataset, from the finished cell that is furthest from its baseline."""
    furthest: dict[str, tuple[float, Cell]] = {}
    for cell in results.plan.default_cells:
        gain = results.gain(cell) if cell.row != RANDOM and len(cell.candidates) == 1 else None
        if gain and abs(gain.value) > furthest.get(cell.dataset, (0, cell))[0]:
            furthest[cell.dataset] = abs(gain.value), cell
    for _, cell in furthest.values():
        baseline = results.plan.cell(
            f"{cell.table}/{cell.model}/{results.baseline(cell.table, cell.model)}/{cell.dataset}"
        )
        first = cell.runs[0]
        needed = [
            *cell.runs,
            *baseline.runs,
            first.splits,
            first.splits.text,
            first.tokens.lexicons,
        ]
        if all(entry.path.exists() for entry in needed):
            yield _changed(cell, baseline)
        else:
            yield Grid(cell.name, [], [], notes=["Its texts or runs are no longer in the store."])


def _changed(cell: Cell, baseline: Cell) -> Grid:
    """Only rows on which all replicates agree, so that chance alone is unlikely to explain one."""
    run = cell.runs[0]
    (test, after), (_, before) = _unanimous(cell), _unanimous(baseline)
    classes, texts = run.record()["classes"], list(read_documents(run.splits.text.path))
    # The few that are shown are cleaned again, since the stored tokens may have been pruned.
    recipe, lexicons, max_tokens = run.tokens.recipe, run.tokens.word_lists(), run.tokens.max_tokens

    differs = (before != after) & (before >= 0) & (after >= 0)
    ways = {"mended": differs & (after == test.label), "broken": differs & (before == test.label)}
    rows: list[list[Item]] = []
    for way, found in ways.items():
        short_first = sorted(np.flatnonzero(found), key=lambda i: len(texts[test.row[i]]) > LONGEST)
        for i in islice(short_first, EACH_WAY):
            text = texts[test.row[i]]
            tokens = engine.tokens_of([text], recipe, lexicons, max_tokens)
            shown = map(_clipped, [text, *tokens.lines()])
            rows.append([way, *shown, classes[before[i]], classes[after[i]]])
    note = (
        f"Of {len(test.row):,} test rows, every replicate agrees that it mended"
        f" {ways['mended'].sum():,} and broke {ways['broken'].sum():,}."
    )
    return Grid(
        cell.name,
        ["", "text", "as the classifier read it", baseline.row, cell.row],
        rows,
        5,
        [note],
    )


def _unanimous(cell: Cell) -> tuple[Predictions, np.ndarray]:
    """-1 where the replicates disagree."""
    tests = [p.where(p.tested) for p in (run.predictions() for run in cell.runs)]
    predicted = np.array([test.predicted for test in tests])
    return tests[0], np.where((predicted == predicted[0]).all(axis=0), predicted[0], -1)


def _clipped(text: str) -> str:
    return text if len(text) <= LONGEST else text[:LONGEST] + "…"
