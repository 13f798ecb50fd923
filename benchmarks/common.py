"""What the benchmarks share. They time the workflow's own jobs."""

import pickle
import resource
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from affectprep.embeddings.word2vec.gensim_backend import Sentences
from affectprep.sources.lexicons import cached_lexicons
from affectprep.study.plan import Plan
from affectprep.text.blocks import Corpus


def plan(**sections: Any) -> Plan:
    study = {"name": "bench", "replicates": 1, "datasets": ["airline"], "models": ["cbow"]}
    made = Plan.of(study | {"tables": {"main": {"controls": False}}} | sections)
    if not (lexicons := made.entries.lexicons()).path.exists():
        shutil.copytree(cached_lexicons(), lexicons.path)
        lexicons.seal(lexicons.path, {})
    return made


def write_sentences(corpus: Corpus, path: Path) -> None:
    """For gensim, which is fastest on a plain file."""
    with path.open("w", encoding="utf-8") as file:
        file.writelines(" ".join(words) + "\n" for words in Sentences(corpus))


def seconds(work: Callable[..., object], *arguments: Any, **options: Any) -> float:
    start = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - start


def as_process(function: Callable[..., object], *arguments: Any) -> float:
    """The seconds of a whole process that does nothing else."""
    code = (
        "import pickle, sys; function, arguments = pickle.load(sys.stdin.buffer);"
        " function(*arguments)"
    )
    command, job = [sys.executable, "-c", code], pickle.dumps((function, arguments))
    return seconds(subprocess.run, command, input=job, check=True, stderr=subprocess.DEVNULL)


def processor_seconds(work: Callable[..., object], *arguments: Any, **options: Any) -> float:
    """Of this process and its children. Unlike the clock's, these leave out waiting for a core."""

    def used() -> float:
        usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
        return sum(usage.ru_utime + usage.ru_stime for usage in usages)

    before = used()
    work(*arguments, **options)
    return used() - before


def times(what: str, ours: float, peer: float) -> None:
    print(f"{what:52}{ours:10.1f} s{peer:10.1f} s{peer / ours:8.2f}x", flush=True)


def figures(what: str, ours: float, peer: float) -> None:
    print(f"{what:52}{ours:12.3f}{peer:12.3f}{ours / peer:8.2f}x", flush=True)
