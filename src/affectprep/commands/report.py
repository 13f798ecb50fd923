from pathlib import Path

from affectprep.analysis.results import Results
from affectprep.jobs.cells import write_cell
from affectprep.report.outputs import write_claims, write_scores, write_table
from affectprep.report.page import write_report
from affectprep.study.ledger import Ledger
from affectprep.study.plan import Plan


def report(configfile: Path) -> None:
    plan = Plan.of(configfile)
    ledger = Ledger(plan)
    ledger.forget_stale()
    ledger.mark_unfinished()
    # A run that finished for one table also fills its cells in the others.
    for cell in plan.default_cells:
        if not plan.cell_path(cell).exists() and all(run.path.exists() for run in cell.runs):
            write_cell(cell, plan.cell_path(cell))
    results = Results(plan)
    for table in plan.default_tables:
        write_table(results, table)
    write_scores(results)
    write_claims(results)
    done = sum(results.of(cell) is not None for cell in plan.default_cells)
    print(f"{write_report(results)}: {done:,} of {len(plan.default_cells):,} cells are finished.")
