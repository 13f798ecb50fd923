"""The answers that the Snakefile's rules need, in plain Python where tests can reach them."""

import inspect
from collections.abc import Collection, Iterable
from functools import cache
from pathlib import Path
from textwrap import indent
from types import MappingProxyType
from typing import Any

from affectprep.costs import START, Cost
from affectprep.errors import UserError, unknown
from affectprep.report.answer import on_claims
from affectprep.store.entry import Entry
from affectprep.store.stages import STAGES
from affectprep.study.cells import CELL_COST, Cell
from affectprep.study.claims import judge
from affectprep.study.ledger import Ledger
from affectprep.study.plan import Plan
from affectprep.study.results import Results


class Workflow:
    light = MappingProxyType({"mem_mb": CELL_COST.megabytes(1), "runtime": 3, "slots": 1})

    def __init__(self, plan: Plan) -> None:
        self.plan, self.folder = plan, plan.folder
        self.force(())
        # All of these ask the plan anew, which is replaced once a new source has been fetched.
        self.cell = cell = _signed(lambda wildcards: self.plan.cell(wildcards.cell))
        self.cell_needs = _signed(
            lambda wildcards: _paths([*cell(wildcards).runs, *self.lost(cell(wildcards))])
        )

    def lost(self, cell: Cell) -> list[Entry]:
        """What `export` and the report need of a cell's finished runs, and the store has lost."""
        finished = [run for run in cell.runs if run.path.exists()]
        lasting = [entry for run in finished for entry in run.lasting_inputs]
        return [entry for entry in dict.fromkeys(lasting) if not entry.path.exists()]

    def goals(self, targets: Collection[str]) -> list[Entry]:
        """The last entries that Snakemake's targets need."""
        plan = self.plan
        goals: list[Entry] = []
        for target in targets or ["all"]:
            if "/cells/" in target and target.endswith(".json"):
                if not Path(target).resolve().is_relative_to(plan.folder.resolve()):
                    raise UserError(
                        f"{target} is not of the study '{plan.study.name}'. Name its study with"
                        " --configfile."
                    )
                goals += plan.cell(target.rpartition("/cells/")[2].removesuffix(".json")).runs
            elif (name := Path(target).stem if "/tables/" in target else target) in plan.targets:
                goals += plan.goals([name])
            elif not Path(target).is_relative_to(plan.study.store):
                goals += plan.goals(plan.default_tables)
        return goals

    def force(self, rules: Collection[str], everything: bool = False) -> None:
        self.forced = {name.removesuffix("_gpu").removesuffix("_tpu") for name in rules}
        self.force_all = everything or any("/" in name for name in rules)
        self._reached: dict[Path, bool] = {}

    def entry(self, stage: str, key: str) -> Entry:
        entries = self.plan.all_entries
        if (stage, key) not in entries:
            raise UserError(unknown("entry", key, [k for s, k in entries if s == stage]))
        return entries[stage, key]

    def jobs(self, rule: str, device: str) -> "Directives":
        return Directives(self, STAGES[rule].stage, device)

    def needs(self, entry: Entry) -> list[str]:
        """A finished entry needs nothing, unless a rerun is forced: its digest vouches for it.

        So neither file times nor the deletion of what it was made from can make it train again.
        """
        if entry.path.exists() and not self._is_forced(entry):
            return []
        return [str(earlier.path) for earlier in entry.upstream]

    def _is_forced(self, entry: Entry) -> bool:
        if self.force_all or not self.forced:
            return self.force_all
        if entry.path not in self._reached:
            self._reached[entry.path] = entry.rule in self.forced or any(
                map(self._is_forced, entry.upstream)
            )
        return self._reached[entry.path]

    def target_files(self, target: str) -> Any:
        """A part of a table is only its cells."""
        files = self.plan.table_files(target) if target in self.plan.study.tables else []
        return lambda wildcards: self.plan.table_needs(target) + files

    def all_cells(self, wildcards: Any) -> list[str]:
        return [str(self.plan.cell_path(cell)) for cell in self.plan.default_cells]

    def all_audits(self, wildcards: Any) -> list[str]:
        return _paths(self.plan.audits)

    def report_entries(self, wildcards: Any) -> list[str]:
        return _paths(self.plan.report_entries)

    def all_tables(self, wildcards: Any) -> list[str]:
        return [file for table in self.plan.default_tables for file in self.plan.table_files(table)]

    def summary(self) -> str:
        """The first table that is finished, the verdicts, and where the rest is."""
        ledger = Ledger(self.plan)
        tables = [ledger.files_of(n)[0] for n in self.plan.study.tables if ledger.is_finished(n)]
        shown = [path.read_text("utf-8").partition("\n## ")[0] for path in tables[:1]]
        if ledger.is_finished("claims") and all(map(ledger.has_cell, self.plan.default_cells)):
            results = Results(self.plan)
            for opening, lines in on_claims(results, judge(results)):
                shown += [opening, indent(lines, "  "), ""]
        where = f"The results are in {self.folder}."
        if ledger.is_finished("report"):
            where += f" Open {self.folder / 'report.html'}."
        return "\n".join(["", *shown, *self.plan.notes_on_data(), where])


def _paths(entries: Iterable[Entry]) -> list[str]:
    return [str(entry.path) for entry in entries]


class Directives:
    """Those of the rule that builds one stage's entries on one kind of device."""

    def __init__(self, workflow: Workflow, name: str, device: str) -> None:
        store = workflow.plan.study.store
        # An entry's key names its device, unless that is the processor.
        self.keys = r"[^/.]+(?:\.\d+of\d+)?" if device == "cpu" else rf"[^/.]+\.{device}-[0-9a-f]+"
        self.output = f"{store}/{name}/{{entry}}"
        self.log = f"{store}/logs/{name}/{{entry}}.log"
        self.benchmark = f"{store}/benchmarks/{name}/{{entry}}.tsv"

        cost = cache(lambda entry: entry.cost() + Cost(START, 0, 0))
        self.entry = entry = _signed(lambda wildcards: workflow.entry(name, wildcards.entry))
        self.input = _signed(lambda wildcards: workflow.needs(entry(wildcards)))
        self.threads = _signed(lambda wildcards: entry(wildcards).threads)
        self.resources = {
            "mem_mb": _signed(lambda wildcards, attempt: cost(entry(wildcards)).megabytes(attempt)),
            "runtime": _signed(
                lambda wildcards, threads, attempt: cost(entry(wildcards)).minutes(threads, attempt)
            ),
            "slots": 1,
        }
        if device != "cpu":
            self.resources["accelerator_jobs"] = 1
        if device == "gpu":
            self.resources["gpu"] = _signed(lambda wildcards: entry(wildcards).accelerators)


def _signed(function: Any) -> Any:
    """Snakemake inspects each function for each job, which took a sixth of a large dry run."""
    function.__signature__ = inspect.signature(function)
    return function
