"""The answers that the Snakefile's rules need, in plain Python where tests can reach them."""

import inspect
from collections.abc import Collection, Iterable
from functools import cache
from pathlib import Path
from types import MappingProxyType
from typing import Any

from affectprep.costs import Cost
from affectprep.errors import UserError, unknown
from affectprep.store.building import unfinished
from affectprep.store.entry import Entry
from affectprep.store.runs import Run
from affectprep.store.stages import STAGES
from affectprep.study.cells import Cell
from affectprep.study.ledger import Ledger
from affectprep.study.plan import Plan
from affectprep.workflow.forecast import Job


class Workflow:
    light = MappingProxyType({"mem_mb": 700, "runtime": 3, "slots": 1})

    def __init__(self, plan: Plan, snakemake: Any = None) -> None:
        self.plan, self.folder, self._snakemake = plan, plan.folder, snakemake
        self.force(())
        # All of these ask the plan anew, which is replaced once a new source has been fetched.
        self.cell = cell = _signed(lambda wildcards: self.plan.cell(wildcards.cell))
        memory = _signed(lambda wildcards, attempt: cell(wildcards).cost().megabytes(attempt))
        self.cell_resources = self.light | {"mem_mb": memory}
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
        goals = plan.goals(self.tables(targets))
        for target in filter(_is_cell, targets):
            if not Path(target).resolve().is_relative_to(plan.folder.resolve()):
                raise UserError(
                    f"{target} is not of the study '{plan.study.name}'. Name its study with"
                    " --configfile."
                )
            goals += plan.cell(Ledger(plan).target_named(target)).runs
        return goals

    def tables(self, targets: Collection[str]) -> list[str]:
        """The tables and their parts that Snakemake's targets need whole."""
        plan, found = self.plan, []
        for target in targets or ["all"]:
            if (name := Ledger(plan).target_named(target)) in plan.targets:
                found.append(name)
            elif not (_is_cell(target) or Path(target).is_relative_to(plan.study.store)):
                found += plan.default_tables
        return list(dict.fromkeys(found))

    def force(self, rules: Collection[str], everything: bool = False) -> None:
        self.forced = set(map(_on_any_device, rules))
        self.force_all = everything or any("/" in name for name in rules)
        self._reached: dict[Path, bool] = {}

    def entry(self, stage: str, key: str) -> Entry:
        entries = self.plan.all_entries
        if (stage, key) not in entries:
            raise UserError(unknown("entry", key, [k for s, k in entries if s == stage]))
        return entries[stage, key]

    def jobs(self, rule: str, device: str) -> Directives:
        return Directives(self, STAGES[rule].stage, device)

    def longest_runtime(self, rule: str) -> int | None:
        """In minutes. A profile gives it as a resource, since partitions differ."""
        resources = self._snakemake.get_rule(rule).resources
        if "longest_runtime" not in resources:
            return None
        given = str(resources["longest_runtime"].raw)
        if not given.isdecimal():
            raise UserError(f"longest_runtime is a number of minutes, not '{given}'.")
        return int(given)

    def too_long(self, goals: list[Entry]) -> list[str]:
        """The jobs that have no checkpoints, and may not fit the longest runtime."""
        found = []
        for entry in unfinished(goals) if self.longest_runtime("classify") else ():
            rule = entry.rule if entry.device == "cpu" else f"{entry.rule}_{entry.device}"
            cost, longest = entry.cost(), self.longest_runtime(rule)
            minutes = 2 * (cost.seconds / entry.threads + cost.device_seconds) / 60
            if longest and minutes > longest and not entry.resumes:
                found.append(f"{entry.rule} {entry.name}")
        return found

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

    def table_needs(self, wildcards: Any) -> list[str]:
        """A model's part of a table is `table5/cbow` as a file, and `table5:cbow` as a target."""
        return self.plan.table_needs(wildcards.table.replace("/", ":"))

    def target_files(self, target: str) -> Any:
        return lambda wildcards: self.plan.table_needs(target) + self.plan.table_files(target)

    def all_cells(self, wildcards: Any) -> list[str]:
        return [str(self.plan.cell_path(cell)) for cell in self.plan.default_cells]

    def all_audits(self, wildcards: Any) -> list[str]:
        return _paths(self.plan.audits)

    def report_entries(self, wildcards: Any) -> list[str]:
        return _paths(self.plan.report_entries)

    def all_tables(self, wildcards: Any) -> list[str]:
        return [file for table in self.plan.default_tables for file in self.plan.table_files(table)]

    def job(self, rule: str, wildcards: dict[str, str], cores: int) -> Job:
        """One of Snakemake's, for the progress bar."""
        if stage := STAGES.get(_on_any_device(rule)):
            entry = self.entry(stage.stage, wildcards["entry"])
            threads = min(entry.threads, cores) if entry.device == "cpu" else 1
            name = f"{entry.rule} {entry.name}"
            return Job(name, str(entry.path), entry.kind, entry.cost().work, threads)
        if rule == "cell":
            cell = self.plan.cell(wildcards["cell"])
            return Job(f"cell {cell.name}", cell.name, rule, cell.cost().seconds)
        name = " ".join([rule, *wildcards.values()])
        return Job(name, name, rule, self.plan.report_seconds if rule == "report" else 0.2)


def _on_any_device(rule: str) -> str:
    return rule.removesuffix("_gpu").removesuffix("_tpu")


def _is_cell(target: str) -> bool:
    return "/cells/" in target and target.endswith(".json")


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

        # Anew once the dataset has been read, as only then is its number of classes known.
        known = cache(lambda entry, classes: entry.cost())

        def cost(entry: Entry) -> Cost:
            return known(entry, isinstance(entry, Run) and entry.splits.classes)

        self.entry = entry = _signed(lambda wildcards: workflow.entry(name, wildcards.entry))
        self.input = _signed(lambda wildcards: workflow.needs(entry(wildcards)))
        self.threads = _signed(lambda wildcards: entry(wildcards).threads)

        def runtime(wildcards: Any, threads: int, attempt: int, rulename: str) -> int:
            wanted = cost(entry(wildcards)).minutes(threads, attempt)
            return min(wanted, workflow.longest_runtime(rulename) or wanted)

        self.resources = {
            "mem_mb": _signed(lambda wildcards, attempt: cost(entry(wildcards)).megabytes(attempt)),
            "runtime": _signed(runtime),
            "slots": 1,
        }
        if device != "cpu":
            self.resources |= {"accelerator_jobs": 1, "nodes": 1}  # or Slurm may spread the devices
        if device == "gpu":
            self.resources["gpu"] = _signed(lambda wildcards: entry(wildcards).accelerators)


def _signed(function: Any) -> Any:
    """Snakemake inspects each function for each job, which took a sixth of a large dry run."""
    function.__signature__ = inspect.signature(function)
    return function
