"""Run a study in this process, one job after another, with no Snakemake."""

from typing import Any

from affectprep.store.building import build_all, fetch_unknown
from affectprep.study.cells import write_cell
from affectprep.study.plan import Plan
from affectprep.study.results import Results


def run(config: Any) -> Results:
    """The default tables, as far as their cells. `config` is a study's path, or its content."""
    plan = Plan.of(config)
    plan.check_ahead(plan.goals(plan.default_tables))
    if fetch_unknown(plan.goals(plan.default_tables)):
        plan = Plan(plan.study)
    build_all([*plan.goals(plan.default_tables), *plan.audits])
    for cell in plan.default_cells:
        write_cell(cell, plan.cell_path(cell))
    return Results(plan)
