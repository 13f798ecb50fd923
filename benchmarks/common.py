"""What the benchmarks share. They time the workflow's own jobs."""

import pickle
import random
import resource
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from affectprep.embeddings.word2vec.gensim_backend import Sentences
from affectprep.sources.fetch import fetch
from affectprep.sources.lexicons import cached_lexicons
from affectprep.sources.reading import read_dataset
from affectprep.sources.records import sources
from affectprep.study.plan import Plan
from affectprep.text.blocks import Corpus


def plan(**sections: Any) -> Plan:
    study = {"name": "bench", "replicates": 1, "datasets": ["airline"], "models": ["cbow"]}
    made = Plan.of(study | {"tables": {"main": {"controls": False}}} | sections)
    if not (lexicons := made.entries.lexicons()).path.exists():
        shutil.copytree(cached_lexicons(), lexicons.path)
        lexicons.seal(lexicons.path, {})
    return made


def labelled(names: str, rows: int | None = None) -> tuple[list[str], list[str]]:
    """The distinct texts of one dataset, or of several joined by +, shuffled. And their labels."""
    chosen = [sources()[name] for name in names.split("+")]
    read = [row for source in chosen for row in read_dataset(source, fetch(source)).rows]
    distinct = list({row.text: row for row in read if row.text}.values())
    random.Random(0).shuffle(distinct)
    return [row.text for row in distinct[:rows]], [row.label for row in distinct[:rows]]


def peer_ngrams(cleaned: bool = False) -> Any:
    """scikit-learn's TF-IDF of words and characters. Cleaned text keeps its tokens and case."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_union

    options = {"sublinear_tf": True, "lowercase": not cleaned}
    words = {"token_pattern": r"\S+"} if cleaned else {}
    return make_union(
        TfidfVectorizer(ngram_range=(1, 2), **words, **options),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), min_df=2, **options),
    )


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
