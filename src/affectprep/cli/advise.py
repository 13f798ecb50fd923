import json
import shlex
import sys
from pathlib import Path

from affectprep.advice import wording
from affectprep.advice.advising import find
from affectprep.advice.findings import Findings
from affectprep.advice.request import Request
from affectprep.advice.saving import save
from affectprep.cli.inspect import read_named
from affectprep.errors import UserError
from affectprep.exports.write import check_free
from affectprep.files import check_writable, write_text


def advise(
    name: str,
    columns: dict[str, str],
    request: Request,
    target: Path | None,
    report: Path | None,
    as_json: bool,
) -> None:
    _check_outputs(target, report)
    found = find(read_named(name, columns), request)
    try:
        if as_json and found.warning:
            print(f"affectprep: {found.warning}", file=sys.stderr)
        print(
            json.dumps(found.as_json(), indent=2, ensure_ascii=False)
            if as_json
            else wording.as_text(found),
            flush=True,
        )
    finally:  # a pipe may have closed, as under `| head`
        written = _write(found, target, report)
    if written:
        print("", *written, sep="\n", file=sys.stderr if as_json else sys.stdout)


def _write(found: Findings, target: Path | None, report: Path | None) -> list[str]:
    written = []
    if target:
        save(found, target)
        trust = " --trust-code" if found.trained.reader.recipe.own else ""
        written += [
            f"The model, fitted on all {len(found.data.texts):,} rows, is in {target}.",
            f"Next: affectprep predict {shlex.quote(str(target))} FILE{trust}",
        ]
    if report:
        from affectprep.advice.page import page

        write_text(report, page(found))
        written.append(f"The report is {report}.")
    return written


def _check_outputs(target: Path | None, report: Path | None) -> None:
    """Before the search, so that none is lost to a slip."""
    if target:
        check_free(target)
        check_writable(target.parent)
    if report:
        is_page = report.suffix.lower() in (".html", ".htm") and not report.is_dir()
        if report == target or (report.exists() and not is_page):
            raise UserError(
                f"the report would overwrite {report}. Name a file such as advice.html."
            )
        check_writable(report.parent)
