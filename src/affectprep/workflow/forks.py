"""Run a rule's script in a fork of a warm process, where Snakemake would start a new Python."""

import atexit
import os
import subprocess
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from inspect import signature
from multiprocessing import Pipe
from pathlib import Path
from queue import Empty, SimpleQueue
from types import SimpleNamespace
from typing import Any

import psutil

# A fork copies only one thread, so a lock that another held would never be released.
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
ONE_THREAD["JE_ARROW_MALLOC_CONF"] = "background_thread:false"  # pyarrow's, which Keras imports


class Warm:
    """A process of `affectprep.workflow.warm`. It ends when its connection does."""

    def __init__(self, with_keras: bool) -> None:
        self.connection, theirs = Pipe()
        command = [sys.executable, "-P", "-m", "affectprep.workflow.warm", str(theirs.fileno())]
        with theirs:
            self.process = subprocess.Popen(
                [*command, "keras"] if with_keras else command,
                pass_fds=[theirs.fileno()],
                env=os.environ | ONE_THREAD,
            )
        atexit.register(self.close)

    def close(self) -> None:
        """Waited for, so that its jobs count in the time that the run is said to have used."""
        self.connection.close()
        self.process.wait()

    def run(self, script: str, snakemake: SimpleNamespace, benchmark: Any) -> int:
        from snakemake.benchmark import benchmarked

        self.connection.send((script, snakemake))
        job = self.connection.recv()
        with ExitStack() as stack:
            with suppress(psutil.NoSuchProcess):  # it has finished already
                stack.enter_context(benchmarked(job if benchmark else False, benchmark))
            return int(self.connection.recv())


type Idle = dict[bool, SimpleQueue[Warm]]  # by whether they have loaded Keras


def use_forks(snakemake: Any, scripts: Path) -> None:
    """Only on Linux: a fork of a process with system libraries loaded is not safe on macOS."""
    idle: Idle = {False: SimpleQueue(), True: SimpleQueue()}
    for rule in snakemake.rules if sys.platform == "linux" else ():
        if (
            rule.script
            and (script := Path(str(rule.basedir), rule.script).resolve()).parent == scripts
        ):
            rule.run_func = _forking(rule.run_func, str(script), idle)


def _forking(plain: Callable[..., None], script: str, idle: Idle) -> Callable[..., None]:
    from snakemake.exceptions import WorkflowError

    parameters = list(signature(plain).parameters)

    def run(*arguments: Any) -> None:
        job = SimpleNamespace(**dict(zip(parameters, arguments, strict=False)))
        entry = job.params.get("entry")
        extras = entry.extras if entry else set()
        with_keras = "neural" in extras
        # Threads, Keras's backend and a device's drivers are all set up as the libraries load.
        if job.threads > 1 or "jax" in extras or (with_keras and entry.device != "cpu"):
            plain(*arguments)
            return
        try:
            warm = idle[with_keras].get_nowait()
        except Empty:
            warm = Warm(with_keras)
        try:
            code = warm.run(script, _for_the_script(job), job.bench_record)
        except EOFError, ConnectionError:
            raise WorkflowError("The process that starts the jobs has ended.") from None
        idle[with_keras].put(warm)
        if code:
            raise WorkflowError(
                f"The job was killed by signal {-code}." if code < 0 else "The job failed."
            )

    return run


def _for_the_script(job: SimpleNamespace) -> SimpleNamespace:
    """In plain types, so that the job need not import Snakemake."""
    return SimpleNamespace(
        rule=job.rule,
        threads=job.threads,
        tmpdir=str(job.resources.tmpdir),
        log=list(map(str, job.log)),
        output=list(map(str, job.output)),
        wildcards=dict(job.wildcards.items()),
        params=SimpleNamespace(**dict(job.params.items())),
    )
