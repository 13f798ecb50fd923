"""A process that loads the libraries once, then forks itself for each job that it is sent.

Most jobs take less time than Python and numba take to start. A fork starts in milliseconds and,
unlike a worker that is used again, leaves nothing behind for the next job.
"""

import gc
import logging
import os
import pickle
import runpy
import sys
import traceback
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NoReturn

LOADED = """
affectprep.classifiers.linear.svm affectprep.classifiers.linear.tfidf
affectprep.classifiers.lstm.normalising affectprep.classifiers.lstm.numba_trainer
affectprep.classifiers.lstm.training affectprep.embeddings.neural.halves
affectprep.evaluation.bootstrap affectprep.report.writing affectprep.workflow.jobs scipy.special
""".split()


def serve(connection: Connection, with_keras: bool) -> None:
    """Answers each job with its process's number, and later with its exit code."""
    with suppress(EOFError, ConnectionError, KeyboardInterrupt):  # Snakemake is ending
        if with_keras:
            _load_keras()
        _load()
        while True:
            request = connection.recv_bytes()
            if not (job := os.fork()):
                _run(request)
            connection.send(job)
            connection.send(os.waitstatus_to_exitcode(os.waitpid(job, 0)[1]))


def _load() -> None:
    from numba.core.registry import cpu_target

    for module in LOADED:
        import_module(module)
    cpu_target.target_context.refresh()  # as the first kernel that is called would
    gc.freeze()  # or each fork's collector would copy every page


def _load_keras() -> None:
    """TensorFlow starts its threads at its first operation, so it is still safe to fork."""
    os.environ["KERAS_BACKEND"] = "tensorflow"
    shown = os.dup(2)
    with Path(os.devnull).open("wb") as nowhere:  # its greetings would break into the progress bar
        os.dup2(nowhere.fileno(), 2)
    with suppress(Exception):  # the job imports them again, and so reports it
        for module in "keras", "keras_hub":
            import_module(module)
    os.dup2(shown, 2)
    os.close(shown)


def _run(request: bytes) -> NoReturn:
    code = 1
    try:
        script, snakemake = pickle.loads(request)
        os.environ["TMPDIR"] = snakemake.tmpdir
        runpy.run_path(script, {"snakemake": snakemake}, "__main__")
        code = 0
    except (SystemExit, KeyboardInterrupt) as stop:
        if isinstance(message := getattr(stop, "code", None), str):
            print(message, file=sys.stderr)
    except BaseException:
        traceback.print_exc()
    finally:
        with suppress(OSError):
            logging.shutdown()
            sys.stdout.flush()
        os._exit(code)


if __name__ == "__main__":
    serve(Connection(int(sys.argv[1])), with_keras="keras" in sys.argv[2:])
