"""From cells to what people read."""

from collections.abc import Sequence

from affectprep.errors import UserError
from affectprep.report import outputs
from affectprep.store.entry import Entry
from affectprep.study.config import Study
from affectprep.study.ledger import SUMMARIES, Ledger
from affectprep.study.plan import Plan
from affectprep.study.results import Results


def write_finished(study: Study, output: str) -> None:
    """As a job of Snakemake, which has built all that the output shows."""
    results = Results(Plan(study))
    if not is_complete(results, output):
        raise UserError("the study or its files changed while it ran. Run it again.")
    write(results, Ledger(results.plan), output)


def write(results: Results, ledger: Ledger, output: str) -> None:
    """A summary or a table, from whatever has finished."""
    finished = is_complete(results, output)  # asked first, since jobs may finish meanwhile
    if output == "report":
        from affectprep.report.page import write_report

        write_report(results)
    elif output in SUMMARIES:
        getattr(outputs, f"write_{output}")(results)
    else:
        outputs.write_table(results, output)
    ledger.stamp(output, finished)


def is_complete(results: Results, output: str) -> bool:
    plan = results.plan
    entries: Sequence[Entry]
    if output == "audit":
        cells, entries = [], plan.audits
    elif output == "report":
        cells, entries = plan.default_cells, plan.report_entries
    elif output in SUMMARIES:
        cells, entries = plan.default_cells, []
    else:
        cells, entries = plan.cells_of(output), list(plan.entries_of(output).values())
    return all(map(results.of, cells)) and all(entry.path.exists() for entry in entries)
