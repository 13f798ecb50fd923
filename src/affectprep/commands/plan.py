import json
from pathlib import Path
from typing import Any

from tabulate import tabulate

from affectprep.analysis.results import Results
from affectprep.errors import UserError, unknown
from affectprep.study import costs
from affectprep.study.plan import Plan
from affectprep.study.stages import RULES, STAGES
from affectprep.study.store import ancestry


def plan(configfile: Path, tables: list[str], as_json: bool) -> None:
    found = estimate(Plan.of(configfile), tables)
    if as_json:
        print(json.dumps(found, indent=2))
        return
    header = ["rule", "jobs", "core-hours", "accelerator-hours", "most memory, GB", "disk, GB"]
    print(
        tabulate(
            [[rule, *row.values()] for rule, row in found.items()],
            header,
            floatfmt=",.2f",
            intfmt=",",
        )
    )
    print("\nThe jobs that are still to run, by the rules' own estimates, which are rough.")


def estimate(plan: Plan, tables: list[str]) -> dict[str, dict[str, Any]]:
    """By rule, and in total."""
    for name in set(tables) - set(plan.targets):
        raise UserError(unknown("table", name, plan.targets))
    names = tables or plan.default_tables
    cells = {cell.name: cell for name in names for cell in plan.cells_of(name)}.values()
    results = Results(plan)
    goals = plan.goals(names) + ([] if tables else plan.audits)
    jobs = [
        (STAGES[entry.stage].rule, costs.cost(entry), costs.accelerators(entry))
        for entry in ancestry(goals, through_finished=False)
        if not entry.path.exists()
    ]
    jobs += [("cell", costs.CELL, 0) for cell in cells if not results.of(cell)]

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
        for rule in (*RULES, "cell", "total")
        if rule == "total" or total(rule)["jobs"]
    }
