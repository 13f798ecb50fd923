"""Follow a run by the records of Snakemake's logger, and show one bar in their place."""

import logging
import os
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Event, Thread
from typing import Any

from tqdm import tqdm

from affectprep.costs import duration
from affectprep.study.calibration import Calibration
from affectprep.workflow import heartbeat
from affectprep.workflow.directives import Workflow
from affectprep.workflow.forecast import Forecast
from affectprep.workflow.jobs import UNDER_A_BAR, failure_in, note_failure

TICK, BEAT = 0.4, 2  # seconds
# With no terminal, a line needs this much news and time; or the longer time alone.
NEWS, SOON, AT_THE_LATEST = 0.1, 10, 600


@contextmanager
def following(workflow: Workflow, snakemake: Any, as_bar: bool) -> Iterator[Progress]:
    """Without the bar, Snakemake speaks for itself, and this only keeps `status` informed."""
    from snakemake.logging import logger

    progress = Progress(workflow, snakemake, as_bar)
    streams = [h for h in logger.handlers if as_bar and h.name == "DefaultStreamHandler"]
    logger.handlers = [
        progress,
        *(handler for handler in logger.handlers if handler not in streams),
    ]
    if as_bar:
        os.environ[UNDER_A_BAR] = "1"
    (ticker := Thread(target=progress.tick_until_ended, daemon=True)).start()
    try:
        yield progress
    finally:
        progress.ended.set()
        ticker.join()
        logger.handlers = [*streams, *(h for h in logger.handlers if h is not progress)]
        os.environ.pop(UNDER_A_BAR, None)


class Progress(logging.Handler):
    def __init__(self, workflow: Workflow, snakemake: Any, as_bar: bool) -> None:
        super().__init__()
        self.workflow, self.snakemake, self.as_bar = workflow, snakemake, as_bar
        self.forecast: Forecast | None = None
        self._tables = workflow.tables(list(snakemake.dag_settings.targets))
        self.ended, self.interrupted, self.failed = Event(), False, set[int]()
        self.errors: list[str] = []  # Snakemake's own, since the last job that failed
        self._failures: list[tuple[float, int, str]] = []
        self._beaten, self._said, self._said_at = 0.0, 0.0, time.monotonic()
        self._bar = tqdm(
            total=1,
            bar_format="Planning…",
            leave=False,
            dynamic_ncols=True,
            disable=None if as_bar else True,
        )

    @property
    def log(self) -> str:
        return os.path.relpath(next(iter(self.snakemake.logger_manager.get_logfile()), "."))

    def last_words(self) -> str:
        """Of a run that did not get to its end."""
        assert self.forecast
        why = (
            "Interrupted"
            if self.interrupted
            else f"{len(self.failed)} failed"
            if self.failed
            else "\n".join([*self.errors, "Stopped"])
        )
        finished = f"{self.forecast.finished:,} of {len(self.forecast.jobs):,} jobs are finished"
        return f"{why}; {finished}. The same command goes on from there.\nThe log is {self.log}."

    def emit(self, record: Any) -> None:
        event, now = getattr(getattr(record, "event", None), "name", ""), time.monotonic()
        if event == "RUN_INFO":
            self._begin(now)
        elif self.forecast and event == "JOB_INFO":
            self.forecast.start(record.jobid, now)
            self.failed.discard(record.jobid)
        elif self.forecast and event == "JOB_FINISHED":
            self.forecast.end(record.job_id, now)
        elif self.forecast and event == "JOB_ERROR" and record.jobid in self.forecast.running:
            self.forecast.end(record.jobid, now, succeeded=False)
            said = record.rule_msg or (self.errors or ["It failed."])[-1]
            lines = [
                line for line in said.splitlines() if line.strip() and not line.startswith("  ")
            ]
            self._failures.append(
                (now, record.jobid, " ".join(lines).removeprefix("WorkflowError: "))
            )
            self.errors.clear()
        elif record.getMessage().startswith("Terminating processes on user request"):
            self.interrupted = True
        elif record.levelno >= logging.ERROR:
            self.errors.append(record.getMessage())
        elif record.levelno >= logging.WARNING:
            self._say(record.getMessage())

    def tick_until_ended(self) -> None:
        while not self.ended.wait(TICK):
            self.acquire()
            try:
                self._tick(time.monotonic())
            finally:
                self.release()
        self._report_failures(float("inf"))
        self._bar.close()
        heartbeat.stop()

    def _begin(self, now: float) -> None:
        dag, plan = self.snakemake.dag, self.workflow.plan
        cores = self.snakemake.global_resources.get("_cores") if self.snakemake.local_exec else None
        cores = int(getattr(cores, "value", cores) or min(self.snakemake.nodes or 1, len(dag)))
        jobs = {
            dag.jobid(job): self.workflow.job(job.rule.name, job.wildcards_dict, cores)._replace(
                log=Path(next(iter(job.log), self.log))
            )
            for job in dag.needrun_jobs()
        }
        self.forecast = Forecast(jobs, Calibration(plan.all_entries.values()), cores, now)
        self._said_at = now
        takes = f"{duration(self.forecast.at(now)[1])} on {cores} core{'s' * (cores > 1)}"
        self._say(f"{plan.study.name}: {len(jobs):,} jobs, about {takes}. The log is {self.log}.")

    def _tick(self, now: float) -> None:
        # A little late, as Ctrl-C also makes jobs fail, and may reach them first.
        self._report_failures(now - TICK)
        if not self.forecast:
            return
        share, left = self.forecast.at(now)
        running = [self.forecast.jobs[number] for number in self.forecast.running]
        if now - self._beaten > BEAT:
            self._beaten, outputs = now, [job.output for job in running]
            heartbeat.beat(
                study=self.workflow.plan.study.name,
                share=share,
                left=left,
                running=outputs,
                tables=self._tables,
            )
        more = f", and {len(running) - 2} more" if running[2:] else ""
        doing = ", ".join(job.name for job in running[:2]) + more
        if self.interrupted or (self.failed and not self.snakemake.execution_settings.keep_going):
            state = f"stopping, once these have ended: {doing}"
        else:
            state = f"{duration(left)} left: {doing}"
        if not self._bar.disable:
            width = min(30, shutil.get_terminal_size().columns // 4)
            self._bar.bar_format = f"{{percentage:3.0f}}% |{{bar:{width}}}| {{desc}}"
            self._bar.n = share
            self._bar.set_description_str(state)
        elif now - self._said_at > (SOON if share - self._said > NEWS else AT_THE_LATEST):
            self._said, self._said_at = share, now
            self._say(f"{share:4.0%} done, {state}")

    def _report_failures(self, before: float) -> None:
        while self._failures and self._failures[0][0] < before:
            _, number, said = self._failures.pop(0)
            if self.interrupted or not self.forecast:
                continue
            job = self.forecast.jobs[number]
            if not failure_in(job.log):  # it was killed, and could not say so itself
                note_failure(job.log, said)
            self.failed |= {number} - self.forecast.running.keys()  # unless it is being tried again
            cause = failure_in(job.log) or said
            self._say(f"Failed: {job.name}\naffectprep: {cause}\nIts log is {job.log}.")

    def _say(self, line: str) -> None:
        if self.as_bar:
            tqdm.write(line, sys.stderr)
