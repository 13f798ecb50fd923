"""Snakemake in a fork of a process that has imported it, since that is most of a short call."""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

FORKS = multiprocessing.get_context("forkserver")
# Nothing of ours, which may read the environment as it is imported.
FORKS.set_forkserver_preload(
    ["snakemake.cli", "snakemake.report.html_reporter", "smart_open", "bs4", "joblib", "tqdm"]
)


def snakemake(arguments, environment):
    """In the current folder. It returns what `subprocess.run` would."""
    with tempfile.TemporaryDirectory() as folder:
        outputs = Path(folder, "stdout"), Path(folder, "stderr")
        process = FORKS.Process(target=_main, args=(arguments, environment, outputs))
        process.start()
        process.join()
        said = (output.read_text() for output in outputs)
        return subprocess.CompletedProcess(arguments, process.exitcode, *said)


def _main(arguments, environment, outputs):
    from snakemake.cli import main

    for number, output in enumerate(outputs, 1):
        with output.open("wb") as file:
            os.dup2(file.fileno(), number)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv = ["snakemake", *arguments]
    main()
