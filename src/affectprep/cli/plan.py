import json
from pathlib import Path
from typing import Any

from tabulate import tabulate

from affectprep.costs import START, Cost
from affectprep.errors import UserError, unknown
from affectprep.store.building import unfinished
from affectprep.store.stages import STAGES
from affectprep.study.cells import CELL_COST
from affectprep.study.plan import Plan
from affectprep.study.results import Results


def plan(configfile: Path, tables: list[str], as_json: bool) -> None:
    planned = Plan.of(configfile)
    found = estimate(planned, tables)
    if as_json:
        print(json.dumps(found, indent=2))
    else:
        header = ["rule", "jobs", "core-hours", "accelerator-hours", "most memory, GB", "disk, GB"]
        rows = [[rule, *row.values()] for rule, row in found.items()]
        print(tabulate(rows, header, floatfmt=",.2f", intfmt=","))
        print("\nThe jobs that are still to run, by the rules' own estimates, which are rough.")
    planned.require_extras(planned.goals(tables or planned.default_tables))


def estimate(plan: Plan, tables: list[str]) -> dict[str, dict[str, Any]]:
    """By rule, and in total."""
    if name := min(set(tables) - set(plan.targets), default=""):
        raise UserError(unknown("table", name, plan.targets))
    names = tables or plan.default_tables
    cells = {cell.name: cell for name in names for cell in plan.cells_of(name)}.values()
    results = Results(plan)
    goals = [*plan.goals(names), *([] if tables else plan.audits)]
    jobs = [(e.rule, e.cost() + Cost(START, 0, 0), e.accelerators) for e in unfinished(goals)]
    jobs += [("cell", CELL_COST, 0) for cell in cells if not results.of(cell)]

    def total(rule: str) -> dict[str, Any]:
        own = [(cost, devices) for name, cost, devices in jobs if rule in (name, "total")]
        return {
            "jobs": len(own),
            "core_hours": sum(cost.seconds for cost, _ in own) / 3600,
            "accelerator_hours": sum(cost.seconds * devices for cost, devices in own) / 3600,
            "memory_gb": max((cost.memory_mb for cost, _ in own), default=0) / 1000,
            "disk_gb": sum(cost.disk_mb for cost, _ in own) / 1000,
        }

    return {
        rule: total(rule)
        for rule in (*STAGES, "cell", "total")
        if rule == "total" or total(rule)["jobs"]
    }
