"""Test texts whose prediction a recipe changed."""

from collections.abc import Iterator

import numpy as np

from affectprep.evaluation.predictions import Predictions
from affectprep.report.grid import Grid, Item
from affectprep.report.words import row_in_short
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
            yield _changed(results, cell, baseline)
        else:
            yield Grid(cell.name, [], [], notes=["Its texts or runs are no longer in the store."])


def _changed(results: Results, cell: Cell, baseline: Cell) -> Grid:
    """Only rows on which all replicates agree, so that chance alone is unlikely to explain one."""
    run = cell.runs[0]
    (test, after), (_, before) = _unanimous(cell), _unanimous(baseline)
    classes, texts = run.record()["classes"], list(read_documents(run.splits.text.path))
    # The few that are shown are cleaned again, since the stored tokens may have been pruned.
    recipe, lexicons, max_tokens = run.tokens.recipe, run.tokens.word_lists(), run.tokens.max_tokens

    tested = [texts[row] for row in test.row]
    ways = changed_rows(tested, test.label, before, after)
    rows: list[list[Item]] = []
    for way, (_, places) in ways.items():
        for i in places:
            tokens = engine.tokens_of([tested[i]], recipe, lexicons, max_tokens)
            said = (classes[each[i]] for each in (test.label, before, after))
            rows.append([way, *map(clipped, [tested[i], *tokens.lines()]), *said])
    note = (
        f"Of {len(test.row):,} test rows, every run agrees that, against the baseline, it mended"
        f" {ways['mended'][0]:,} and broke {ways['broken'][0]:,}."
    )
    return Grid(
        f"{cell.dataset}, under {cell.model}: {row_in_short(results.study, cell)} ({cell.row})",
        ["", "text", "as the classifier read it", "true label", "said before", "said after"],
        rows,
        6,
        [note],
    )


def changed_rows(
    texts: list[str], labels: np.ndarray, before: np.ndarray, after: np.ndarray
) -> dict[str, tuple[int, list[int]]]:
    """How many were mended and broken, and the places of a few short ones. -1 is no prediction."""
    differs = (before != after) & (before >= 0) & (after >= 0)
    found = {}
    for way, right in {"mended": after, "broken": before}.items():
        places = np.flatnonzero(differs & (right == labels)).tolist()
        found[way] = len(places), sorted(places, key=lambda i: len(texts[i]) > LONGEST)[:EACH_WAY]
    return found


def _unanimous(cell: Cell) -> tuple[Predictions, np.ndarray]:
    """-1 where the replicates disagree."""
    tests = [p.where(p.tested) for p in (run.predictions() for run in cell.runs)]
    predicted = np.array([test.predicted for test in tests])
    return tests[0], np.where((predicted == predicted[0]).all(axis=0), predicted[0], -1)


def clipped(text: str) -> str:
    return text if len(text) <= LONGEST else text[:LONGEST] + "…"
