"""The answers that the Snakefile's rules need, in plain Python where tests can reach them."""

import os
import sys
from collections.abc import Callable, Collection
from functools import cached_property
from pathlib import Path
from types import MappingProxyType
from typing import Any

from affectprep.errors import UserError, unknown
from affectprep.files import digest, read_json, write_json
from affectprep.study import costs, machine
from affectprep.study.plan import Plan
from affectprep.study.store import Entry, ancestry

REPORT_VERSION = 1
RULES = {
    "sources": "fetch",
    "lexicons": "lexicons",
    "texts": "read",
    "splits": "split",
    "annotated": "annotate",
    "tokens": "apply",
    "audits": "measure",
    "statistics": "describe",
    "cooccurrences": "cooccur",
    "embeddings": "embed",
    "probes": "probe",
    "features": "features",
    "runs": "classify",
}
TABLE_FORMATS = ("md", "csv", "tex")


def start(config: dict[str, Any], snakemake: Any) -> "Workflow":
    """Check and plan the study, and set Snakemake's workflow object up for it."""
    options = snakemake.dag_settings
    try:
        plan = Plan.of(config)
        for target in options.targets if options else ():
            if "/cells/" in target and target.endswith(".json"):
                if not Path(target).resolve().is_relative_to(plan.folder.resolve()):
                    raise UserError(f"{target} is not of the study '{plan.study.name}'. Name its study with --configfile.")
                plan.cell(target.partition("/cells/")[2].removesuffix(".json"))
    except UserError as error:
        sys.exit(f"affectprep: {error}")
    if options is None:  # a command that runs nothing, such as --lint
        return Workflow(plan)

    # Digests, not the files' times or a script's, say whether an entry is current.
    options.rerun_triggers = {t for t in options.rerun_triggers if t.name in ("MTIME", "PARAMS")}
    options.force_incomplete = True  # an entry appears whole or not at all
    workflow = Workflow(plan, options.forcerun, options.forceall or options.forcetargets)
    if snakemake.is_main_process and snakemake.executor_plugin:
        if not snakemake.dryrun:
            workflow.forget_stale()
        if snakemake.local_exec:
            _fit_this_machine(snakemake)
    os.environ["AFFECTPREP_PACKAGE"] = str(Path(__file__).parents[1])  # for envs/
    return workflow


def _fit_this_machine(snakemake: Any) -> None:
    """`--cores 32` on a laptop would start 32 jobs. A limit given with --resources stands."""
    limits = {"processors": machine.processors(), "mem_mb": int(0.9 * machine.memory_mb())}
    for name, limit in limits.items():
        if name not in snakemake.global_resources:
            snakemake.register_resource(name, limit)


class Workflow:
    light = MappingProxyType({"mem_mb": 700, "runtime": 30, "processors": 1})

    def __init__(self, plan: Plan, forced: Collection[str] = (), force_all: bool = False) -> None:
        self.plan, self.folder = plan, plan.folder
        self.forced = {name.removesuffix("_gpu").removesuffix("_tpu") for name in forced}
        self.force_all = force_all or any("/" in name for name in forced)
        self._reached: dict[Path, bool] = {}

    @cached_property
    def entries(self) -> dict[tuple[str, str], Entry]:
        goals = self.plan.goals(list(self.plan.study.tables)) + self.plan.audits
        return {(entry.stage, entry.key): entry for entry in ancestry(goals)}

    def entry(self, stage: str, key: str) -> Entry:
        if (stage, key) not in self.entries:
            raise UserError(unknown("entry", key, [k for s, k in self.entries if s == stage]))
        return self.entries[stage, key]

    def stage(self, name: str) -> "Stage":
        return Stage(self, name)

    @staticmethod
    def on(device: str) -> str:
        """A pattern for the names of the entries that run on this device."""
        return r"[^/.]+(?:\.\d+of\d+)?" if device == "cpu" else rf"[^/.]+\.{device}-[0-9a-f]+"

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
            self._reached[entry.path] = RULES[entry.stage] in self.forced or any(map(self._is_forced, entry.upstream))
        return self._reached[entry.path]

    def table_files(self, table: str) -> list[str]:
        return [str(self.folder / "tables" / f"{table}.{suffix}") for suffix in TABLE_FORMATS]

    def table_needs(self, table: str) -> list[str]:
        cells = [self.plan.cell_path(cell) for cell in self.plan.cells_of(table)]
        return [str(path) for path in (*cells, *(e.path for e in self.plan.entries_of(table).values()))]

    def table_digest(self, table: str) -> str:
        layout = self.plan.study.tables[table].model_dump(mode="json")
        cells = [cell.digest for cell in self.plan.cells_of(table)]
        return digest([REPORT_VERSION, layout, cells, self.table_needs(table)])

    @cached_property
    def all_cells(self) -> list[str]:
        return [str(self.plan.cell_path(cell)) for cell in self.plan.default_cells]

    @cached_property
    def all_audits(self) -> list[str]:
        return [str(audit.path) for audit in self.plan.audits]

    @cached_property
    def all_tables(self) -> list[str]:
        return [file for table in self.plan.default_tables for file in self.table_files(table)]

    @cached_property
    def study_digest(self) -> str:
        claims = {name: claim.model_dump(mode="json") for name, claim in self.plan.study.claims.items()}
        return digest([claims, [self.table_digest(name) for name in self.plan.default_tables]])

    def summary(self) -> str:
        """The first table that is finished, and where the rest is."""
        tables = [Path(self.table_files(name)[0]) for name in self.plan.study.tables]
        shown = [path.read_text("utf-8").partition("\n## ")[0] for path in tables if path.exists()]
        report = self.folder / "report.html"
        return "\n".join(["", *shown[:1], f"The results are in {self.folder}." + f" Open {report}." * report.exists()])

    def forget_stale(self) -> None:
        """Remove the cells and tables that other settings made, so none passes for this study's.

        Their paths do not say what they are, as the store's do, and they are cheap to make again.
        """
        now = {str(self.plan.cell_path(cell)): cell.digest for cell in self.plan.cells.values()}
        for table in self.plan.study.tables:
            now |= dict.fromkeys(self.table_files(table), self.table_digest(table))
        for name in ("scores.csv", "claims.md", "claims.csv", "audit.md", "audit.csv", "report.html"):
            now[str(self.folder / name)] = self.study_digest
        ledger = self.folder / ".digests.json"
        before = read_json(ledger)["files"] if ledger.exists() else {}
        if before != now:
            for path in before.keys() | now.keys():
                if before.get(path) != now.get(path) and Path(path).is_relative_to(self.folder):
                    Path(path).unlink(missing_ok=True)
            write_json(ledger, {"files": now})


class Stage:
    """The directives of the rule that builds one stage's entries."""

    def __init__(self, workflow: Workflow, name: str) -> None:
        self.workflow, self.name = workflow, name
        store = workflow.plan.study.store
        self.output = f"{store}/{name}/{{entry}}"
        self.log = f"{store}/logs/{name}/{{entry}}.log"
        self.benchmark = f"{store}/benchmarks/{name}/{{entry}}.tsv"

    def entry(self, wildcards: Any) -> Entry:
        return self.workflow.entry(self.name, wildcards.entry)

    def input(self, wildcards: Any) -> list[str]:
        return self.workflow.needs(self.entry(wildcards))

    def threads(self, wildcards: Any) -> int:
        return costs.threads(self.entry(wildcards))

    def accelerators(self, wildcards: Any) -> int:
        return costs.accelerators(self.entry(wildcards))

    @property
    def resources(self) -> dict[str, Callable[..., int]]:
        def cost(wildcards: Any) -> costs.Cost:
            return costs.cost(self.entry(wildcards))

        return {
            "mem_mb": lambda wildcards, attempt: cost(wildcards).megabytes(attempt),
            "runtime": lambda wildcards, threads, attempt: cost(wildcards).minutes(threads, attempt),
            "processors": lambda wildcards, threads: threads,
        }
