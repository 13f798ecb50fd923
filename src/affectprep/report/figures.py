"""The figures, sized for a paper's page."""

from collections.abc import Iterator, Mapping
from itertools import cycle
from textwrap import fill
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from affectprep.evaluation.comparisons import Estimate
from affectprep.report import derived_tables, score_tables
from affectprep.report.grid import BLUE, GREY, ORANGE, Grid, Value, mark
from affectprep.report.words import BASELINE, InShort, row_in_short
from affectprep.study import tables
from affectprep.study.claims import CONTRADICTED, SUPPORTED, Verdict
from affectprep.study.results import Results
from affectprep.study.tables import CONTROLS, RANDOM

COLOURS = {1: BLUE, 0: GREY, -1: ORANGE}
GROUP_STYLES: list[dict[str, Any]] = [
    {"fmt": marker, "color": colour}
    for marker, colour in zip("osD^v", [BLUE, ORANGE, "#1b9e77", "black", "#984ea3"], strict=True)
]
WIDTH = 7.0  # inches
STYLE: Any = {
    "font.size": 8,
    "axes.titlesize": 8.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "text.parse_math": False,
    "svg.hashsalt": "affectprep",
    "pdf.fonttype": 42,
}

Panels = Mapping[str, Mapping[str, Estimate | None]]


def of_table(results: Results, name: str, grid: Grid) -> Iterator[tuple[str, Figure]]:
    """Each with a file name. A table with nothing finished has none."""
    table = results.study.tables[name]
    panels: dict[str, dict[str, Estimate | None]] = {}
    if isinstance(table, tables.Scores):
        for (model, row), gain in score_tables.mean_gains(results, name).items():
            if gain:
                panels.setdefault(model, {})[row] = gain
        for model, gains in panels.items():
            gains |= score_tables.controls_against(results, name, model)
        if panels:
            label = f"Mean gain over {table.baseline} (points, with 95% interval)"
            yield f"{name}-effects", forest(panels, label, names=_row_labels(results, name))
        if figure := heat_map(results, name, table):
            yield f"{name}-heat-map", figure
    elif isinstance(table, tables.Factorial):
        for (model, dataset), effects in derived_tables.factorial_effects(
            results, name, table
        ).items():
            if effects:
                panels[f"{model}\n{dataset}"] = {" × ".join(term): e for term, e in effects.items()}
        if panels:
            yield f"{name}-effects", forest(panels, "Effect (points, with 95% interval)")
    elif isinstance(table, tables.Tasks):
        if figure := by_task(results, name, table):
            yield name, figure
    elif isinstance(table, tables.Gains | tables.Sizes):
        by_text = isinstance(table, tables.Sizes)
        if figure := bars(grid, [[4], [2]] if by_text else [[2, 3], [4]], by_text):
            yield name, figure


def _row_labels(results: Results, table: str) -> dict[str, str]:
    """With a few words, where a row does the same under every model."""
    said: dict[str, set[InShort]] = {}
    for cell in results.plan.cells_of(table):
        if results.of(cell):
            said.setdefault(cell.row, set()).add(row_in_short(results.study, cell))
    labels = {}
    for row, each in said.items():
        first, *others = sorted(each - {BASELINE} or each)  # one model's baseline may be a row
        if not others or (not first.where and all(other.what == first.what for other in others)):
            labels[row] = f"{row}: {first}"
    return labels


def of_claims(verdicts: list[Verdict]) -> Figure | None:
    tested = [verdict for verdict in verdicts if verdict.estimate]
    signs = {v.name: {SUPPORTED: 1, CONTRADICTED: -1}.get(v.verdict, 0) for v in tested}
    if not tested:
        return None
    label = (
        "Difference in the claim's favour (points, with 95% interval). It must pass the red mark.\n"
        "Blue: supported. Orange: contradicted. Grey: negligible or undecided."
    )
    says = {v.name: v.claim.says for v in tested}
    figure = forest({"": {v.name: v.estimate for v in tested}}, label, signs, says)
    figure.axes[0].plot([-v.claim.margin for v in tested], range(len(tested)), "|", color="#b2182b")
    return figure


def forest(
    panels: Panels,
    label: str,
    signs: Mapping[str, int] | None = None,
    names: Mapping[str, str] | None = None,
) -> Figure:
    """A filled point's interval leaves out zero. A point with no line has no interval.

    A control that lies far from the other rows is an arrow at the edge, with its value.
    """
    rows = list(dict.fromkeys(row for panel in panels.values() for row in panel))
    controls = set() if signs else {RANDOM, *CONTROLS}
    rows.sort(key=controls.__contains__)
    labels = [fill((names or {}).get(row, row), 36) for row in rows]
    height = 0.26 if any("\n" in label for label in labels) else 0.18
    own = [e for panel in panels.values() for row, e in panel.items() if e and row not in controls]
    reach = max(
        5, 2 * max((abs(e.value) + (e.margin if e.has_interval else 0) for e in own), default=50)
    )
    columns = min(len(panels), 4)
    lines = -(-len(panels) // columns)
    figure = Figure(
        (WIDTH if columns > 1 else 5.5, 0.35 + lines * (0.6 + height * len(rows))),
        layout="constrained",
    )
    grid = figure.subplots(lines, columns, sharex=True, sharey=True, squeeze=False).ravel()
    for axes, (title, panel) in zip(grid, panels.items(), strict=False):
        for name, estimate in panel.items():
            y = rows.index(name)
            if estimate is None:
                continue
            if abs(estimate.value) > reach:
                is_left = estimate.value < 0
                text = f"◀ {estimate.value:+.1f}" if is_left else f"{estimate.value:+.1f} ▶"
                place: Any = {
                    "ha": "left" if is_left else "right",
                    "transform": axes.get_yaxis_transform(),
                }
                axes.text(
                    0 if is_left else 1,
                    y,
                    text,
                    va="center",
                    size=7,
                    color=COLOURS[estimate.sign],
                    **place,
                )
                continue
            sign = signs[name] if signs else estimate.sign
            error = estimate.margin if estimate.has_interval else None
            axes.errorbar(
                estimate.value,
                y,
                xerr=error,
                fmt="o",
                ms=4,
                lw=1.1,
                color=COLOURS[sign],
                mfc=COLOURS[sign] if sign else "white",
            )
        _frame(axes, title, labels)
    for axes in grid[len(panels) :]:
        axes.set_visible(False)
    figure.supxlabel(label, size=8)
    return figure


def by_task(results: Results, name: str, table: tables.Tasks) -> Figure | None:
    """A panel for each task, in which each row has a point for each group."""
    found = derived_tables.gains_by_task(results, table)
    found.pop(derived_tables.ALL, None)
    points = [
        (task, group, row, gain.estimate())
        for task, groups in found.items()
        for group, gains in groups.items()
        for row, gain in gains.items()
        if gain
    ]
    if not points:
        return None
    rows = list(dict.fromkeys(row for _, _, row, _ in points))
    groups = [group for group in table.groups if any(point[1] == group for point in points)]
    styles = dict(zip(groups, cycle(GROUP_STYLES), strict=False))
    height = max(0.34, 0.1 + 0.1 * len(groups))
    figure = Figure((WIDTH, 1 + height * len(rows)), layout="constrained")
    line = figure.subplots(1, len(found), sharex=True, sharey=True, squeeze=False)[0]
    panels, handles = dict(zip(found, line, strict=True)), {}
    for task, group, row, gain in points:
        handles[group] = panels[task].errorbar(
            gain.value,
            rows.index(row) + 0.7 * ((groups.index(group) + 0.5) / len(groups) - 0.5),
            xerr=gain.margin if gain.has_interval else None,
            ms=3.5,
            lw=1,
            **styles[group],
        )
    names = _row_labels(results, name)
    for task, axes in panels.items():
        _frame(axes, task, [fill(names.get(row, row), 30) for row in rows])
        axes.locator_params(axis="x", nbins=5, steps=[1, 2, 5, 10])
    figure.legend(
        [handles[group] for group in groups],
        groups,
        loc="outside upper right",
        ncols=4,
        frameon=False,
    )
    figure.supxlabel("Mean gain (points, with 95% interval)", size=8)
    return figure


def _frame(axes: Axes, title: str, labels: list[str]) -> None:
    """For a panel with a line for each label."""
    axes.axvline(0, color="black", linewidth=0.6, zorder=1.9)  # behind the points
    axes.set_title(title)
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.tick_params(labelbottom=True)
    axes.grid(axis="y", color="#ececec", linewidth=0.6)
    axes.spines["left"].set_visible(False)


def heat_map(results: Results, name: str, table: tables.Scores) -> Figure | None:
    datasets = results.study.datasets_of(table)
    rows = {
        f"{model}  {row}": [
            results.gain(results.plan.cell(f"{name}/{model}/{row}/{d}")) for d in datasets
        ]
        for model, row in score_tables.mean_gains(results, name)
    }
    rows = {label: gains for label, gains in rows.items() if any(gains)}
    if not rows or len(datasets) < 2:
        return None
    values = np.array(
        [[gain.value if gain else np.nan for gain in gains] for gains in rows.values()]
    )
    limit = max(1.0, float(np.nanpercentile(np.abs(values), 95)))
    colours = matplotlib.colors.LinearSegmentedColormap.from_list("gain", [ORANGE, "white", BLUE])
    figure = Figure(
        (min(WIDTH, 2.8 + 0.9 * len(datasets)), 0.8 + 0.2 * len(rows)), layout="constrained"
    )
    axes = figure.subplots()
    axes.pcolormesh(
        values, cmap=colours, vmin=-limit, vmax=limit, edgecolors="white", linewidth=0.5
    )
    for y, gains in enumerate(rows.values()):
        for x, gain in enumerate(gains):
            text = f"{gain.value:+.1f}{mark(gain)}" if gain else "missing"
            dark = gain and abs(gain.value) > 0.7 * limit
            axes.text(
                x + 0.5,
                y + 0.53,
                text,
                ha="center",
                va="center",
                size=6.5,
                color="white" if dark else "black",
                in_layout=False,
            )
    axes.set_xticks(np.arange(len(datasets)) + 0.5, datasets, size=7)
    axes.set_yticks(np.arange(len(rows)) + 0.5, list(rows))
    axes.invert_yaxis()
    axes.xaxis.tick_top()
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    figure.supxlabel(
        f"Gain over {table.baseline}, in points. ▲▼: the 95% interval leaves out zero.", size=8
    )
    return figure


def bars(grid: Grid, panels: list[list[int]], by_first: bool = False) -> Figure | None:
    """A panel for each list of a grid's columns, and a line of panels for each first label."""
    groups: dict[str, dict[str, list[Any]]] = {}
    for row in grid.rows:
        groups.setdefault(str(row[0]) if by_first else "", {})[str(row[by_first])] = row
    if not any(
        isinstance(item, Value) and item.number is not None for row in grid.rows for item in row
    ):
        return None
    figure = Figure((WIDTH, 0.6 * len(groups) + 0.19 * len(grid.rows)), layout="constrained")
    heights = [len(rows) for rows in groups.values()]
    lines = figure.subplots(
        len(groups), len(panels), sharey="row", squeeze=False, height_ratios=heights
    )
    for line, (group, rows) in zip(lines, groups.items(), strict=True):
        for axes, columns in zip(line, panels, strict=True):
            thickness = 0.75 / len(columns)
            for i, column in enumerate(columns):
                places = np.arange(len(rows)) + (i - (len(columns) - 1) / 2) * thickness
                values = [row[column] for row in rows.values()]
                colour = BLUE if i == len(columns) - 1 else "#b5b5b5"
                drawn = axes.barh(
                    places,
                    [v.number or 0 for v in values],
                    thickness,
                    color=colour,
                    label=grid.header[column],
                )
                axes.bar_label(
                    drawn, [v.text for v in values], padding=2, size=6 if len(columns) == 1 else 5.5
                )
            axes.set_title(
                ": ".join(
                    filter(None, [group, " (grey) and ".join(grid.header[c] for c in columns)])
                ),
                loc="left",
            )
            axes.set_yticks(range(len(rows)), list(rows))
            axes.set_ylim(len(rows) - 0.4, -0.6)
            axes.margins(x=0.2)
            axes.set_xticks([])
            axes.tick_params(length=0)
            axes.spines[:].set_visible(False)
    return figure
