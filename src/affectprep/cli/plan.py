import json
import sys
from pathlib import Path
from typing import Any, NamedTuple

from tabulate import tabulate

from affectprep.costs import START, Cost, duration
from affectprep.errors import UserError, unknown
from affectprep.store.building import unfinished
from affectprep.store.stages import STAGES
from affectprep.study.calibration import Calibration, slowness
from affectprep.study.plan import Plan
from affectprep.study.results import Results


class _Job(NamedTuple):
    rule: str
    cost: Cost
    factor: float
    devices: int


def plan(configfile: Path, tables: list[str], as_json: bool) -> None:
    planned = Plan.of(configfile)
    found = estimate(planned, tables)
    if as_json:
        print(json.dumps(found, indent=2))
    else:
        header = ["rule", "jobs", "core-hours", "accelerator-hours", "most memory, GB", "disk, GB"]
        rows = [[rule, *row.values()] for rule, row in found.items()]
        print(tabulate(rows, header, floatfmt=",.3f", intfmt=","))
        hours = found["total"]["core_hours"]
        print(f"\nWhat is left takes about {duration(3600 * hours)} of one core of this machine.")
    for note in planned.notes(tables or planned.default_tables):
        print(note, file=sys.stderr if as_json else sys.stdout)
    planned.check_ahead(planned.goals(tables or planned.default_tables))


def estimate(plan: Plan, tables: list[str]) -> dict[str, dict[str, Any]]:
    """By rule, and in total."""
    if name := min(set(tables) - set(plan.targets), default=""):
        raise UserError(unknown("table", name, plan.targets))
    names = tables or plan.default_tables
    cells = {cell.name: cell for name in names for cell in plan.cells_of(name)}.values()
    results = Results(plan)
    goals = [*plan.goals(names), *([] if tables else plan.audits)]
    calibration = Calibration(plan.all_entries.values())
    jobs = [
        _Job(e.rule, e.cost(), calibration.factor(e.kind), e.accelerators)
        for e in unfinished(goals)
    ]
    jobs += [_Job("cell", cell.cost(), slowness(), 0) for cell in cells if not results.of(cell)]
    closing = slowness() * plan.report_seconds if jobs and not tables else 0

    def total(rule: str) -> dict[str, Any]:
        own = [job for job in jobs if rule in (job.rule, "total")]
        seconds = sum(job.factor * job.cost.seconds + slowness() * START for job in own)
        on_devices = sum(job.factor * job.cost.device_seconds * job.devices for job in own)
        return {
            "jobs": len(own),
            "core_hours": (seconds + (closing if rule == "total" else 0)) / 3600,
            "accelerator_hours": on_devices / 3600,
            "memory_gb": max((job.cost.memory_mb for job in own), default=0) / 1000,
            "disk_gb": sum(job.cost.disk_mb for job in own) / 1000,
        }

    return {
        rule: total(rule)
        for rule in (*STAGES, "cell", "total")
        if rule == "total" or total(rule)["jobs"]
    }
