"""Set Snakemake's workflow object up for a study, so that the plain commands do the right thing."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import psutil

from affectprep.errors import UserError
from affectprep.files import check_writable
from affectprep.project import ROOT
from affectprep.store import editions
from affectprep.store.building import downloads, fetch_unknown
from affectprep.study.config import read_config
from affectprep.study.ledger import Ledger
from affectprep.study.plan import Plan
from affectprep.workflow.continuing import go_on_from_checkpoints
from affectprep.workflow.directives import Workflow
from affectprep.workflow.forks import use_forks
from affectprep.workflow.locks import is_locked
from affectprep.workflow.progress import following
from affectprep.workflow.summary import summary


def start(config: dict[str, Any], snakemake: Any) -> Workflow:
    from snakemake.utils import update_config

    with _one_message():
        for path in snakemake.configfiles:
            read_config(Path(path))  # stricter than Snakemake's own reading
        if not snakemake.overwrite_configfiles:
            # Not by `configfile:`, which reads only UTF-8, and would be merged into another study.
            update_config(config, read_config(Path("config.yaml")))
            update_config(config, snakemake.config_settings.overwrite_config)
        workflow = Workflow(Plan.of(config), snakemake)
    # For envs/: where the package is, and where its constraints are.
    os.environ |= {"AFFECTPREP_PATH": str(Path(__file__).parents[2]), "AFFECTPREP_ROOT": str(ROOT)}
    prepare_dag = snakemake._prepare_dag

    # The targets and the executor are not known while a Snakefile is read, and there is no
    # public hook between that and the DAG. Snakemake's version is pinned.
    def before_dag(*arguments: Any, **options: Any) -> None:
        with _one_message():
            _configure(workflow, snakemake)
        prepare_dag(*arguments, **options)
        if snakemake.is_main_process:
            with _one_message():
                _renew_outdated(workflow, snakemake)
        # These look for each job's script, which is always one of our three.
        snakemake.dag.dag_processors.clear()

    snakemake._prepare_dag = before_dag
    snakemake.execute = partial(_execute, workflow, snakemake, snakemake.execute)
    return workflow


def _execute(workflow: Workflow, snakemake: Any, execute: Any, **options: Any) -> None:
    """A real run is followed, and ends by showing what it made."""
    from snakemake.exceptions import WorkflowError

    kind, output = options["executor_plugin"].common_settings, snakemake.output_settings
    targets, quiet = (
        list(snakemake.dag_settings.targets),
        {each.name for each in output.quiet or ()},
    )
    if not snakemake.is_main_process:
        execute(**options)
        return
    with _one_message():
        for note in workflow.plan.notes(workflow.tables(targets)):
            print(note, file=sys.stderr)
        if long := workflow.too_long(workflow.goals(targets)):
            print(
                f"{len(long):,} jobs may not fit longest_runtime, and cannot go on from a"
                f" checkpoint. One is {long[0]}.",
                file=sys.stderr,
            )
    if kind.dryrun_exec or kind.touch_exec:
        execute(**options)
        return
    if not kind.local_exec:
        go_on_from_checkpoints(options["executor_plugin"].executor, workflow.plan.study.store)
    # A cluster's user needs the jobs' numbers, and conda's its long account of itself.
    is_plain = kind.local_exec and not snakemake.deployment_settings.deployment_method
    as_bar = is_plain and not (output.verbose or quiet & {"ALL", "PROGRESS"})
    try:
        with following(workflow, snakemake, as_bar) as progress:
            execute(**options)
    except WorkflowError:
        if as_bar and progress.forecast:
            sys.exit(progress.last_words())
        raise
    if as_bar and not progress.forecast:
        print("Nothing to be done: all of it is there already.", file=sys.stderr)
    with _one_message():
        if "ALL" not in quiet and (said := summary(workflow.plan, targets)):
            print(f"\n{said}")


def _configure(workflow: Workflow, snakemake: Any) -> None:
    options = snakemake.dag_settings
    goals = workflow.goals(options.targets) if snakemake.is_main_process else []
    snakemake.default_target = "all"  # also where another Snakefile includes ours
    # Digests say whether an entry is current; an edited script or a moved input does not.
    options.rerun_triggers = {t for t in options.rerun_triggers if t.name == "MTIME"}
    options.force_incomplete = True  # nothing half-written is worth keeping
    workflow.force(options.forcerun, options.forceall)
    if snakemake.executor_plugin:  # under --sdm conda, the jobs bring their own libraries
        workflow.plan.check_ahead(goals, extras=not snakemake.deployment_settings.deployment_method)
    if _will_run(snakemake):
        if fetch_unknown(goals):
            workflow.plan = Plan(workflow.plan.study)
        _schedule_cheaply(snakemake.scheduling_settings)
        if snakemake.local_exec:
            _fit_this_machine(snakemake)
            if not snakemake.deployment_settings.deployment_method:
                use_forks(snakemake, (ROOT / "workflow/scripts").resolve())


def _will_run(snakemake: Any) -> bool:
    return bool(snakemake.is_main_process and snakemake.executor_plugin and not snakemake.dryrun)


def _renew_outdated(workflow: Workflow, snakemake: Any) -> None:
    """Nothing is deleted before Snakemake has its lock, so a refused run changes nothing."""
    plan, ledger, lock = workflow.plan, Ledger(workflow.plan), snakemake.persistence.lock
    incomplete = [plan.cell_path(cell) for cell in plan.cells.values() if workflow.lost(cell)]
    snakemake.dag.forcefiles.update(map(str, [*ledger.outdated(), *incomplete]))

    @contextmanager
    def lock_and_forget() -> Iterator[None]:
        others_running = is_locked(plan.folder)
        with lock():
            with _one_message():
                check_writable(plan.folder, plan.study.store)  # or the first job has a traceback
                ledger.forget_stale(others_running)
                snakemake.iocache.clear()  # or Snakemake takes what is gone for write-protected
                for entry in downloads(plan.all_entries.values()):
                    editions.note(entry.source, entry.store, entry.edition)
            yield

    if _will_run(snakemake):
        snakemake.persistence.lock = lock_and_forget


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
    except (UserError, OSError) as error:
        sys.exit(f"affectprep: {error}")
