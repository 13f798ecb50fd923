"""report.html: one file, which asks the network for nothing."""

import base64
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from affectprep.files import whole_folder, write_text
from affectprep.report import figures, outputs, text_tables
from affectprep.report.answer import answer
from affectprep.report.examples import examples
from affectprep.report.grid import Grid, Item
from affectprep.report.html import render
from affectprep.report.sizes import sizes
from affectprep.store.building import downloads
from affectprep.study.claims import judge
from affectprep.study.results import Results


def write_report(results: Results) -> Path:
    plan, verdicts = results.plan, judge(results)
    with whole_folder(plan.folder / "figures") as folder, matplotlib.rc_context(figures.STYLE):
        sections = []
        for table in plan.default_tables:
            grids = outputs.grids(results, table)
            drawn = [
                _save(figure, folder / file)
                for file, figure in figures.of_table(results, table, grids[0])
            ]
            sections.append(
                {"name": table, "grids": [g for g in grids if g.on_page], "figures": drawn}
            )
        claims = figures.of_claims(verdicts)
        claims_figure = _save(claims, folder / "claims") if claims else None

    page = render(
        "study.html",
        name=results.study.name,
        cells=len(plan.default_cells),
        missing=sum(results.of(cell) is None for cell in plan.default_cells),
        notes=plan.notes_on_data(),
        answer=answer(results, verdicts),
        claims=outputs.claims(verdicts, results.study.second_classifier) if verdicts else None,
        claims_figure=claims_figure,
        sections=sections,
        sizes=sizes(results),
        audit=text_tables.audit(results),
        examples=list(examples(results)),
        sources=Grid("Sources", ["source", "makers", "terms"], list(_sources(results)), 3),
    )
    write_text(path := plan.folder / "report.html", page)
    return path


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
