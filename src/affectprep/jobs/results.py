"""From cells to what people read."""

from affectprep.analysis.results import Results
from affectprep.report import outputs
from affectprep.study.config import Study
from affectprep.study.plan import Plan


def write(study: Study, what: str, table: str | None = None) -> None:
    """`what` is the rule's name."""
    results = Results(Plan(study))
    if table:
        outputs.write_table(results, table)
    elif what == "report":
        from affectprep.report.page import write_report

        write_report(results)
    else:
        getattr(outputs, f"write_{what}")(results)
