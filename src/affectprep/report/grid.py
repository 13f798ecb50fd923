"""A table ready to be shown, and as Markdown and CSV. In each of them, text stays text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from tabulate import tabulate

from affectprep.evaluation.comparisons import Estimate

CLASS_HEADER = ["precision", "recall", "F1", "rows"]
UP, DOWN = "▲", "▼"
BLUE, ORANGE, GREY = "#2166ac", "#c75b12", "#6b6b6b"  # told apart under colour blindness too


@dataclass(frozen=True)
class Value:
    text: str
    number: float | None = None  # what CSV holds, if not the text
    aside: str = ""  # in brackets after the text
    details: tuple[str, ...] = ()  # further lines, on the page alone
    shade: float | None = None  # a gain in points, for the page's colours
    target: str = ""


MISSING, NOT_RUN = Value("missing"), Value("not run")
type Item = Value | str


@dataclass(frozen=True)
class Grid:
    title: str
    header: list[str]
    rows: list[list[Item]]
    labels: int = 1  # the columns on the left that name a row
    notes: list[str] = field(default_factory=list)
    on_page: bool = True  # the page folds some grids into the first one's cells

    def without_empty_columns(self) -> Grid:
        kept = [i for i in range(len(self.header)) if any(shown(row[i]) for row in self.rows)]
        rows = [[row[i] for i in kept] for row in self.rows]
        labels = sum(i < self.labels for i in kept)
        return replace(self, header=[self.header[i] for i in kept], rows=rows, labels=labels)

    def without_missing_rows(self) -> Grid:
        def has_something(row: list[Item]) -> bool:
            values = {shown(item) for item in row[self.labels :]}
            return MISSING.text not in values or not values <= {MISSING.text, ""}

        return replace(self, rows=list(filter(has_something, self.rows)))


def number(value: float | None, form: str = ",.0f") -> Value:
    return Value("") if value is None else Value(format(value, form), value)


def class_columns(scores: dict[str, float]) -> list[Item]:
    shares = (number(scores[name], ".1f") for name in ("precision", "recall", "f1"))
    return [*shares, number(scores["rows"])]


def mark(estimate: Estimate | None) -> str:
    return {1: f" {UP}", 0: "", -1: f" {DOWN}"}[estimate.sign if estimate else 0]


def difference(estimate: Estimate | None) -> Value:
    if estimate is None:
        return MISSING
    interval = f" [{estimate.low:+.2f}, {estimate.high:+.2f}]" if estimate.has_interval else ""
    return Value(
        f"{estimate.value:+.2f}{interval}{mark(estimate)}", estimate.value, shade=estimate.value
    )


def points(gain: Estimate) -> str:
    """With a second decimal where the first would show an end of the interval as zero."""
    if not gain.has_interval:
        return f"{gain.value:+.1f} points"
    form = "+.2f" if min(abs(gain.low), abs(gain.high)) < 0.05 else "+.1f"
    return f"{gain.value:{form}} points (95% interval {gain.low:{form}} to {gain.high:{form}})"


def markdown(grids: list[Grid]) -> str:
    def escape(text: str) -> str:
        return re.sub(r"[\\`*_|<>&~$]|\](?=[(\[:])", r"\\\g<0>", " ".join(text.split()))

    parts = []
    for depth, grid in enumerate(grids):
        rows = [[escape(shown(item)) for item in row] for row in grid.rows]
        align = ["left" if i < grid.labels else "right" for i in range(len(grid.header))]
        table = tabulate(
            rows,
            list(map(escape, grid.header)),
            "pipe",
            disable_numparse=True,
            colalign=align if rows else None,
        )
        parts += [f"{'##' if depth else '#'} {escape(grid.title)}", table, *map(escape, grid.notes)]
    return "\n\n".join(parts) + "\n"


def plain(grid: Grid) -> str:
    """For a terminal, with each gain beside its score."""

    def text(item: Item) -> str:
        has_gain = isinstance(item, Value) and item.details and item.shade is not None
        return (
            f"{shown(item)} [{item.details[0]}]"
            if isinstance(item, Value) and has_gain
            else shown(item)
        )

    align = ["left"] * len(grid.header) if grid.rows else None
    rows = [list(map(text, row)) for row in grid.rows]
    table = tabulate(rows, grid.header, "simple", disable_numparse=True, colalign=align)
    legend = ["In square brackets: the gain, and half its interval."] if " [" in table else []
    return "\n".join([grid.title, "", table, "", *grid.notes, *legend]).rstrip()


def comma_separated(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def field(item: object) -> object:
        if isinstance(item, Value):
            item = item.text if item.number is None else item.number
        if isinstance(item, float):
            return round(float(item), 4)
        # A spreadsheet would run it as a formula.
        return (
            f"'{item}"
            if isinstance(item, str) and re.match(r"(?!-[\d.]+$)\s*[=+@-]", item)
            else item
        )

    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(field, row) for row in [header, *rows])
    return text.getvalue()


def shown(item: Item) -> str:
    if isinstance(item, str):
        return item
    return f"{item.text} ({item.aside})" if item.aside else item.text
