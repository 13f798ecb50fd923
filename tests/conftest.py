import os
import shutil
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings

from affectprep.sources.lexicons import cached_lexicons, shared_lexicons
from affectprep.study.plan import Plan
from tests import tiny, tiny_encoder

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each of hundreds of processes compiles us
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("JAX_DISABLE_MOST_OPTIMIZATIONS", "1")  # tiny models mostly wait to compile
if Path(mirror := os.environ.get("AFFECTPREP_MIRROR") or "none").is_dir():
    os.environ["AFFECTPREP_MIRROR"] = str(Path(mirror).resolve())  # tests change folder


def pytest_xdist_auto_num_workers():
    """One more than the cores, since the tests of Slurm and of recovery mostly wait."""
    return os.process_cpu_count() + 1


def pytest_collection_modifyitems(items):
    """The longest tests would leave cores idle at the end. The tutorial reuses others' kernels."""

    def turn(item):
        if item.path.name == "test_installed.py":
            return 2
        folders = {"workflow": 0, "advice": 1, "classifiers": 1, "embeddings": 1}
        return folders.get(item.path.parent.name, 3)

    items.sort(key=turn)


@pytest.fixture(scope="session")
def lexicons():
    return shared_lexicons()


@pytest.fixture(scope="session")
def once(tmp_path_factory, worker_id):
    """A folder that `make` fills once for all workers."""
    base = tmp_path_factory.getbasetemp()
    root = base if worker_id == "master" else base.parent

    def folder(name, make):
        with FileLock(root / f"{name}.lock"):
            if not (root / f"{name}.done").exists():
                shutil.rmtree(root / name, ignore_errors=True)
                (root / name).mkdir()
                make(root / name)
                (root / f"{name}.done").touch()
        return root / name

    return folder


@pytest.fixture(scope="session")
def template(once, lexicons):
    """The tiny study's files, and a store that has the lexicons, which are slow to build."""

    def make(folder):
        tiny.write_data(folder)
        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(folder)
            entry = Plan.of(tiny.config()).entries.lexicons()
            shutil.copytree(cached_lexicons(), entry.path)
            entry.seal(entry.path, {})

    return once("template", make)


@pytest.fixture
def project(template, tmp_path, monkeypatch):
    """The current folder, in which the tiny study can run. Its name has a space."""
    return tiny.enter_copy(template, tmp_path / "my study", monkeypatch)


@pytest.fixture(scope="session")
def finished_template(once, template):
    def make(folder):
        with pytest.MonkeyPatch.context() as patch:
            tiny.enter_copy(template, folder, patch)
            tiny.run(tiny.config())

    return once("finished", make)


@pytest.fixture
def finished(finished_template, tmp_path, monkeypatch):
    """The same, with every cell built."""
    return tiny.enter_copy(finished_template, tmp_path / "my study", monkeypatch)


@pytest.fixture(scope="session")
def encoder(once):
    """The folder of a tiny BERT."""
    return once("encoder", lambda folder: tiny_encoder.write(folder / "bert")) / "bert"
