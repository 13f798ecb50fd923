"""Set Snakemake's workflow object up for a study, so that the plain commands do the right thing."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil

from affectprep.errors import UserError
from affectprep.study.config import read_config
from affectprep.study.ledger import Ledger
from affectprep.study.plan import Plan
from affectprep.study.workflow import Workflow


def start(config: dict[str, Any], snakemake: Any) -> Workflow:
    with _one_message():
        for path in snakemake.configfiles:
            read_config(Path(path))  # stricter than Snakemake's own reading
        workflow = Workflow(Plan.of(config))
    os.environ["AFFECTPREP_PATH"] = str(Path(__file__).parents[2])  # for envs/
    prepare_dag = snakemake._prepare_dag

    # The targets and the executor are not known while a Snakefile is read, and there is no
    # public hook between that and the DAG. Snakemake's version is pinned.
    def before_dag(*arguments: Any, **options: Any) -> None:
        with _one_message():
            _configure(workflow, snakemake)
        prepare_dag(*arguments, **options)
        if snakemake.dryrun:  # which deletes nothing, but must show what a real run would do
            snakemake.dag.forcefiles.update(Ledger(workflow.plan).stale())
        # These look for each job's script, which is always one of our three.
        snakemake.dag.dag_processors.clear()

    snakemake._prepare_dag = before_dag
    return workflow


def _configure(workflow: Workflow, snakemake: Any) -> None:
    options, plan = snakemake.dag_settings, workflow.plan
    for target in options.targets:
        if "/cells/" in target and target.endswith(".json"):
            if not Path(target).resolve().is_relative_to(plan.folder.resolve()):
                raise UserError(
                    f"{target} is not of the study '{plan.study.name}'. Name its study with"
                    " --configfile."
                )
            plan.cell(target.rpartition("/cells/")[2].removesuffix(".json"))

    snakemake.default_target = "all"  # also where another Snakefile includes ours
    # Digests say whether an entry is current; an edited script or a moved input does not.
    options.rerun_triggers = {t for t in options.rerun_triggers if t.name == "MTIME"}
    options.force_incomplete = True  # nothing half-written is worth keeping
    workflow.force(options.forcerun, options.forceall)
    if snakemake.is_main_process and snakemake.executor_plugin:
        if not snakemake.dryrun:
            Ledger(plan).forget_stale()
            _schedule_cheaply(snakemake.scheduling_settings)
        if snakemake.local_exec and not snakemake.dryrun:
            _fit_this_machine(snakemake)


def _schedule_cheaply(settings: Any) -> None:
    """Snakemake's defaults take time in proportion to the square of the number of jobs.

    Its limit of 100 jobs a second leaves a timer behind for each job, and each timer has every
    waiting job weighed anew, each second. A lower limit is the user's own, and stands.
    """
    limit = settings.max_jobs_per_timespan
    if limit and limit.max_jobs >= 100 * limit.timespan:
        settings.max_jobs_per_timespan = None
    settings.subsample = settings.subsample or 100


def _fit_this_machine(snakemake: Any) -> None:
    """`--cores 32` on a laptop would start 32 jobs. A limit given with --resources stands."""
    from joblib import cpu_count  # it heeds a container's limit

    snakemake.register_resource("_cores", min(snakemake.cores, cpu_count()))
    memory = [psutil.virtual_memory().total]
    for file in ("memory.max", "memory/memory.limit_in_bytes"):
        with suppress(OSError, ValueError):
            memory.append(int(Path("/sys/fs/cgroup", file).read_text()))
    # Keras takes all the memory of the devices that it sees, so such jobs take turns.
    limits = {"mem_mb": int(0.9e-6 * min(memory)), "accelerator_jobs": 1}
    for name, limit in limits.items():
        if name not in snakemake.global_resources:
            snakemake.register_resource(name, limit)


@contextmanager
def _one_message() -> Iterator[None]:
    try:
        yield
    except UserError as error:
        sys.exit(f"affectprep: {error}")
