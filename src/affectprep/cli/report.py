from pathlib import Path

from affectprep import extras
from affectprep.report.writing import is_complete, write
from affectprep.store.entry import RECORD
from affectprep.study.cells import Cell, write_cell
from affectprep.study.ledger import ANSWER, SUMMARIES, Ledger
from affectprep.study.plan import Plan
from affectprep.study.results import Results
from affectprep.workflow.locks import is_locked


def report(configfile: Path) -> None:
    extras.require(["study"], "the report")
    plan = Plan.of(configfile)
    ledger = Ledger(plan)
    ledger.forget_stale(is_locked(plan.folder))
    # A run that finished for one table also fills its cells in the others.
    for cell in plan.cells.values():
        if _can_be_renewed(cell, plan.cell_path(cell)):
            write_cell(cell, plan.cell_path(cell))

    results = Results(plan)
    for output in (*plan.study.tables, *SUMMARIES):
        is_wanted = output in SUMMARIES or output in plan.default_tables
        # What was finished stays, though the store may since have lost its entries.
        if is_complete(results, output) or (is_wanted and not ledger.is_finished(output)):
            write(results, ledger, output)
    done = sum(results.of(cell) is not None for cell in plan.default_cells)
    print(*plan.notes_on_data(), (plan.folder / ANSWER).read_text("utf-8"), sep="\n")
    page = plan.folder / "report.html"
    print(f"{page}: {done:,} of {len(plan.default_cells):,} cells are finished.")


def _can_be_renewed(cell: Cell, path: Path) -> bool:
    if not cell.can_be_scored:
        return False
    trained = max((run.path / RECORD).stat().st_mtime_ns for run in cell.runs)
    return not path.exists() or path.stat().st_mtime_ns < trained
