"""Tables as LaTeX that fits a page. It needs the booktabs and longtable packages."""

from collections.abc import Iterator, Sequence

from affectprep.report.grid import DOWN, UP, Grid, Item, shown

LINE, GAP = 86, 1.5  # in digits: the text of an `article`, and the space between two columns
SPECIAL = str.maketrans(
    {
        **{mark: f"\\{mark}" for mark in "&%$#_{}"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "[": "{[}",
        "]": "{]}",
        "*": "{*}",
        UP: r"$\uparrow$",
        DOWN: r"$\downarrow$",
    }
)


def latex(grids: list[Grid], name: str) -> str:
    """The first has the label `tab:name`, the second `tab:name-2`, and so on."""
    lines = [r"\par\begingroup\footnotesize\setlength{\tabcolsep}{3pt}", ""]
    for count, grid in enumerate(grids, 1):
        label = f"tab:{name}-{count}" if count > 1 else f"tab:{name}"
        for number, columns in enumerate(_parts(grid)):
            lines += _longtable(grid, columns, label, continued=number > 0)
    return "\n".join([*lines, r"\endgroup", ""])


def _parts(grid: Grid) -> Iterator[list[int]]:
    """The columns of each, with the labels first. LaTeX would cut off what the page cannot hold."""
    widths = [
        GAP + max(len(shown(item)) for item in column)
        for column in zip(grid.header, *grid.rows, strict=True)
    ]
    labels = columns = list(range(grid.labels))
    for column in range(grid.labels, len(widths)):
        if columns != labels and sum(widths[c] for c in [*columns, column]) > LINE:
            yield columns
            columns = labels
        columns = [*columns, column]
    yield columns


def _longtable(grid: Grid, columns: list[int], label: str, continued: bool) -> list[str]:
    def line(items: Sequence[Item]) -> str:
        return " & ".join(_escape(shown(items[column])) for column in columns) + r" \\"

    align = "".join("l" if column < grid.labels else "r" for column in columns)
    caption = _escape(" ".join([grid.title.rstrip(".") + ".", *grid.notes]))
    head = [r"\toprule", line(grid.header), r"\midrule"]
    return [
        *([r"\addtocounter{table}{-1}"] if continued else []),
        rf"\begin{{longtable}}{{{align}}}",
        r"\caption[]{Continued.} \\"
        if continued
        else rf"\caption{{{caption}}}\label{{{label}}} \\",
        *head,
        r"\endfirsthead",
        *head,
        r"\endhead",
        *map(line, grid.rows),
        r"\bottomrule",
        r"\end{longtable}",
        "",
    ]


def _escape(text: str) -> str:
    return " ".join(text.split()).translate(SPECIAL)
