from pathlib import Path

from affectprep.analysis.results import Results
from affectprep.jobs.cells import write_cell
from affectprep.report.outputs import write_audit, write_claims, write_scores, write_table
from affectprep.report.page import write_report
from affectprep.study.ledger import Ledger
from affectprep.study.plan import Plan
from affectprep.study.store import Entry


def report(configfile: Path) -> None:
    plan = Plan.of(configfile)
    ledger = Ledger(plan)
    ledger.forget_stale()
    whole = [table for table in plan.study.tables if _exist(plan.goals([table]))]
    # A table that is still there was finished, though the store may since have lost its entries.
    partial = [
        table
        for table in plan.default_tables
        if table not in whole and not all(Path(file).exists() for file in plan.table_files(table))
    ]
    ledger.mark_unfinished(partial, summaries=bool(partial) or not _exist(plan.audits))
    # A run that finished for one table also fills its cells in the others.
    for cell in plan.cells.values():
        if not plan.cell_path(cell).exists() and _exist(cell.runs):
            write_cell(cell, plan.cell_path(cell))
    results = Results(plan)
    for table in whole + partial:
        write_table(results, table)
    if _exist(plan.audits):
        write_audit(results)
    write_scores(results)
    write_claims(results)
    done = sum(results.of(cell) is not None for cell in plan.default_cells)
    print(f"{write_report(results)}: {done:,} of {len(plan.default_cells):,} cells are finished.")


def _exist(entries: list[Entry]) -> bool:
    return all(entry.path.exists() for entry in entries)
