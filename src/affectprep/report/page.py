"""report.html: one file, which asks the network for nothing."""

import base64
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from affectprep.files import whole_folder, write_text
from affectprep.report import answer, figures, outputs, published, text_tables
from affectprep.report.examples import examples
from affectprep.report.grid import Grid, Item
from affectprep.report.html import render
from affectprep.report.sizes import sizes
from affectprep.report.words import meanings
from affectprep.store.building import downloads
from affectprep.study.claims import judge
from affectprep.study.ledger import ANSWER
from affectprep.study.recommendation import answers
from affectprep.study.results import Results
from affectprep.study.tables import CONTROL


def write_report(results: Results) -> Path:
    plan, verdicts, found = results.plan, judge(results), answers(results)
    with whole_folder(plan.folder / "figures") as folder, matplotlib.rc_context(figures.STYLE):
        sections = [_section(results, table, folder) for table in plan.default_tables]
        drawn = figures.of_claims(verdicts)
        claims_figure = _save(drawn, folder / "claims") if drawn else None

    said = answer.on_datasets(results, found), answer.on_claims(results, verdicts)
    tested = [verdict for verdict in verdicts if verdict.estimate]
    of_the_papers = published.is_of_the_papers(results.study)
    page = render(
        "study.html",
        name=results.study.name,
        cells=len(plan.default_cells),
        missing=sum(results.of(cell) is None for cell in plan.default_cells),
        notes=[*plan.notes(plan.default_tables), *plan.notes_on_data()],
        answer=said[0],
        verdicts=said[1],
        summaries=[
            g
            for g in (answer.each_model(results, found), answer.each_class(results, found))
            if g.rows
        ],
        claims=outputs.claims(tested, results.study.second_classifier) if tested else None,
        claims_figure=claims_figure,
        sections=[section for section in sections if section["grids"]],
        not_begun=[section["name"] for section in sections if not section["grids"]],
        of_the_papers=of_the_papers,
        sizes=sizes(results, of_the_papers),
        audit=[grid.without_missing_rows() for grid in text_tables.audit(results)],
        examples=list(examples(results)),
        sources=Grid("Sources", ["source", "makers", "terms"], list(_sources(results)), 3),
    )
    write_text(plan.folder / ANSWER, answer.as_text([*said[0], *said[1]]))
    write_text(path := plan.folder / "report.html", page)
    return path


def _section(results: Results, table: str, folder: Path) -> dict[str, Any]:
    """With no grids if nothing of the table is finished but the controls, which others share."""
    plan = results.plan
    cells = [cell for cell in plan.cells_of(table) if results.of(cell)]
    has_entries = any(entry.path.exists() for entry in plan.entries_of(table).values())
    if not has_entries and all(cell.model == CONTROL for cell in cells):
        return {"name": table, "grids": []}
    whole = outputs.grids(results, table)
    grids = [grid.without_missing_rows() for grid in whole if grid.on_page]
    drawn = figures.of_table(results, table, whole[0])
    return {
        "name": table,
        "grids": [grid for grid in grids if grid.rows] if grids[0].rows else [],
        "figures": [_save(figure, folder / file) for file, figure in drawn],
        "meanings": meanings(plan, cells, with_example=True) if cells else None,
    }


def _save(figure: Figure, stem: Path) -> dict[str, Any]:
    # Laid out once. Left to `savefig`, each format would draw it twice.
    if engine := figure.get_layout_engine():
        engine.execute(figure)
    figure.set_layout_engine(None)
    svg = stem.with_name(f"{stem.name}.svg")
    figure.savefig(svg, metadata={"Date": None})
    figure.savefig(stem.with_name(f"{stem.name}.pdf"), metadata={"CreationDate": None})
    return {
        "name": stem.name,
        "svg": base64.b64encode(svg.read_bytes()).decode(),
        "width": round(figure.get_figwidth() * 125),
    }


def _sources(results: Results) -> Iterator[list[Item]]:
    for entry in downloads(results.plan.goals(results.plan.default_tables)):
        yield [entry.source.name, entry.source.makers, entry.source.terms]
