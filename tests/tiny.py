"""A study of made-up reviews that runs in seconds, and ways to run it."""

import copy
import csv
import os
import random
import re
import shutil
import signal
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
import yaml

from affectprep.cli.init import SNAKEFILE
from affectprep.errors import UserError
from affectprep.sources.fetch import fetch
from affectprep.sources.reading import read
from affectprep.sources.records import sources
from affectprep.store.building import build_all as build_all
from affectprep.study.running import run as run
from tests import forked

ROOT = Path(__file__).parents[1]
BIN = Path(sys.executable).parent
EVERYTHING = bool(os.environ.get("AFFECTPREP_TEST_ALL"))  # as in CI: nothing may be skipped

THINGS = "film meal flight hotel book phone show song room trip".split()
OPINIONS = {
    "positive": "good great lovely excellent nice wonderful".split(),
    "negative": "bad awful ugly terrible nasty horrible".split(),
}
REACTIONS = {
    "positive": "loved enjoyed praised".split(),
    "negative": "hated regretted blamed".split(),
}

STUDY = {
    "name": "tiny",
    "replicates": 2,
    "classifier_seeds": 1,
    "corpora": {"forum": {"path": "forum.txt"}},
    "datasets": {"reviews": {"path": "reviews.csv"}},
    "models": {"cbow": {"dimensions": 12, "epochs": 8, "min_count": 2}},
    "classifiers": {"lstm": {"units": 8, "epochs": 4, "batch": 16, "learning_rate": 0.02}},
    "tables": {"main": {"recipes": ["neg"], "placements": ["pre", "post"], "recommend": True}},
    "claims": {"post-helps": {"says": "Post helps", "better": "main/post", "worse": "main/basic"}},
}


def config(**changes):
    """`models__cbow__epochs=1` changes one setting."""
    study = copy.deepcopy(STUDY)
    for path, value in changes.items():
        *sections, key = path.split("__")
        section = study
        for name in sections:
            section = section.setdefault(name, {})
        section[key] = value
    return study


def review(rng):
    label, other = rng.sample(list(OPINIONS), 2)
    opinion = (
        rng.choice(OPINIONS[label]) if rng.random() < 0.7 else f"not {rng.choice(OPINIONS[other])}"
    )
    tail = " ".join(rng.choices(THINGS, k=rng.randint(0, 4)))
    return f"The {rng.choice(THINGS)} was {opinion}, {tail}{rng.choice('.!')}", label


def forum(count, seed=0):
    rng = random.Random(seed)
    for text, label in (review(rng) for _ in range(count)):
        yield (
            f"{text} We {rng.choice(REACTIONS[label])} the {rng.choice(OPINIONS[label])}"
            f" {rng.choice(THINGS)}."
        )


def write_data(folder):
    rng = random.Random(1)
    (folder / "forum.txt").write_text("\n".join(forum(1500)))
    with (folder / "reviews.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *(review(rng) for _ in range(400))])
    (folder / "Snakefile").write_text(SNAKEFILE)
    write_config(config(), folder / "config.yaml")


def write_config(study, path=Path("config.yaml")):
    path.write_text(yaml.safe_dump(study, sort_keys=False))


def enter_copy(template, folder, monkeypatch):
    def copy_file(source, target):
        big = Path(source).stat().st_size > 2**20  # the lexicons, which no test edits in place
        (os.link if big else shutil.copy2)(source, target)

    shutil.copytree(template, folder, dirs_exist_ok=True, copy_function=copy_file)
    monkeypatch.chdir(folder)
    return folder


def environment(**extra):
    return os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"} | extra


def command(*arguments, ok=True, **options):
    options.setdefault("env", environment())
    done = subprocess.run(list(map(str, arguments)), capture_output=True, text=True, **options)
    return _checked(done, ok)


def _checked(done, ok):
    done.output = done.stdout + done.stderr
    assert (done.returncode == 0) == ok, done.output[-6000:]
    return done


def start(*arguments):
    """In a process group of its own, as a terminal starts it."""
    return subprocess.Popen(
        arguments,
        env=environment(),
        start_new_session=True,
        # A test run that was started in the background would hand on its deafness to Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def stop(process, how):
    """And do what the docs say to do after it."""
    os.killpg(process.pid, how)
    assert process.wait(300) != 0
    if how == signal.SIGKILL:
        snakemake("--unlock")


def snakemake(*arguments, ok=True):
    """For the program itself, as with another PYTHONPATH, use `command`."""
    return _checked(forked.snakemake([*map(str, arguments), "--cores", "2"], environment()), ok)


def planned(*arguments):
    """The jobs of a dry run, by rule."""
    return Counter(re.findall(r"(?m)^(?:local)?rule ([\w-]+):", snakemake(*arguments, "-n").output))


def unavailable(reason):
    (pytest.fail if EVERYTHING else pytest.skip)(reason)


def real(name):
    """The rows or documents of one of the papers' sources, if a mirror has it."""
    if os.environ.get("AFFECTPREP_MIRROR", "conda-forge") == "conda-forge":
        unavailable(f"{name} needs AFFECTPREP_MIRROR to name a mirror of the papers' data")
    try:
        return read(sources()[name], fetch(sources()[name]))
    except UserError as error:
        unavailable(f"{name} is out of reach: {error}")


def nltk_text():
    return read(sources()["nltk-text"], fetch(sources()["nltk-text"]))
