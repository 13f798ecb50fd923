import json
from pathlib import Path
from typing import Any

from tabulate import tabulate

from affectprep.costs import duration
from affectprep.store.building import unfinished
from affectprep.study.ledger import Ledger
from affectprep.study.plan import Plan
from affectprep.workflow import heartbeat
from affectprep.workflow.jobs import failure_in

SHOWN = 8  # jobs, of those that run and of those that failed


def status(configfile: Path, as_json: bool) -> None:
    found = survey(Plan.of(configfile))
    if as_json:
        print(json.dumps(found, indent=2, ensure_ascii=False))
        return
    rows = [
        [
            name,
            table["state"],
            f"{table['cells_finished']} of {table['cells']}" if table["cells"] else "",
            table["jobs_left"],
            table["running"],
            table["failed"],
        ]
        for name, table in found["tables"].items()
    ]
    print(
        tabulate(
            rows,
            ["table", "state", "cells", "jobs left", "running", "failed"],
            disable_numparse=[0],
        ),
        end="\n\n",
    )
    for run in found["runs"]:
        print(f"Snakemake has done {run['share']:.0%}, and has {duration(run['left'])} left.")
    if not found["runs"]:
        print("Snakemake is not running this study here.")
    lines = {
        "Running, or in a cluster's queue": found["running"],
        "Failed": [
            f"{job['job']}: {job['cause']}\n    Its log is {job['log']}." for job in found["failed"]
        ],
    }
    for title, jobs in lines.items():
        more = [f"and {len(jobs) - SHOWN} more"] if jobs[SHOWN:] else []
        if jobs:
            print(f"{title}:", *jobs[:SHOWN], *more, sep="\n  ")


def survey(plan: Plan) -> dict[str, Any]:
    """It changes nothing, and takes no lock."""
    ledger, runs = Ledger(plan), heartbeat.living(plan.study.name)
    busy = {output for run in runs for output in run["running"]}
    asked_for = {target.partition(":")[0] for run in runs for target in run["tables"]}
    running: dict[str, str] = {}
    failed: dict[str, dict[str, str]] = {}
    tables = {}
    for name, table in plan.study.tables.items():
        cells = plan.cells_of(name)
        open_cells = [cell for cell in cells if not ledger.has_cell(cell)]
        goals = [
            *(run for cell in open_cells for run in cell.runs),
            *plan.entries_of(name).values(),
        ]
        jobs = {str(e.path): (f"{e.rule} {e.name}", e.log) for e in unfinished(goals)}
        jobs |= {
            c.name: (f"cell {c.name}", plan.folder / f"logs/cells/{c.name}.log") for c in open_cells
        }
        if not (is_finished := ledger.is_finished(name) and not open_cells):
            jobs[f"table {name}"] = f"table {name}", plan.folder / f"logs/tables/{name}.log"
        for output, (job, log) in jobs.items():
            if output in busy:
                running[output] = job
            elif cause := failure_in(log):
                failed[output] = {"job": job, "cause": cause, "log": str(log)}
        counts = {"running": len(jobs.keys() & running), "failed": len(jobs.keys() & failed)}
        idle = "not finished" if len(open_cells) < len(cells) or not table.optional else "optional"
        state = (
            "finished"
            if is_finished
            else "failed"
            if counts["failed"]
            else "running"
            if counts["running"] or name in asked_for
            else idle
        )
        done = {"cells": len(cells), "cells_finished": len(cells) - len(open_cells)}
        tables[name] = {
            "state": state,
            **done,
            "jobs_left": 0 if is_finished else len(jobs),
            **counts,
        }
    return {
        "tables": tables,
        "runs": [{"share": run["share"], "left": run["left"]} for run in runs],
        "running": list(running.values()),
        "failed": list(failed.values()),
    }
