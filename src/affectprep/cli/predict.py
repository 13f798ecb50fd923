import sys
from collections.abc import Iterable
from pathlib import Path

from affectprep.cli.given import read_given
from affectprep.exports.model import read_model
from affectprep.sources.own import texts_of
from affectprep.sources.tables.table import Table


def predict(folder: Path, file: Path | None, column: str, scores: bool, trust_code: bool) -> None:
    from affectprep.report.grid import comma_separated

    model = read_model(folder, trust_code)
    tables = read_given(file, column)
    found = model.scores(texts_of(tables))
    labels = [model.classes[index] for index in found.argmax(axis=1)]
    if scores:
        header, given = _joined(tables)
        answers = zip(given, labels, found.tolist(), strict=True)
        rows = ([*cells, label, *row] for cells, label, row in answers)
        sys.stdout.write(comma_separated(_distinct([*header, "predicted", *model.classes]), rows))
    else:
        sys.stdout.writelines(label + "\n" for label in labels)


def _joined(tables: list[Table]) -> tuple[list[str], list[list[str]]]:
    """The columns of all the tables, and each row's cells in them. Plain lines have none."""
    names = [
        _distinct(table.header if table.has_header else (f"column {n}" for n in table.header))
        for table in tables
    ]
    header = list(dict.fromkeys(name for each in names for name in each))
    rows = (
        dict(zip(each, cells, strict=False))
        for table, each in zip(tables, names, strict=True)
        for _, cells in table.lines
    )
    return header, [[row.get(name, "") for name in header] for row in rows]


def _distinct(names: Iterable[str]) -> list[str]:
    """A second `predicted` becomes `predicted_2`."""
    found: dict[str, str] = {}
    for name in names:
        free, count = name, 1
        while free in found:
            count += 1
            free = f"{name}_{count}"
        found[free] = name
    return list(found)
