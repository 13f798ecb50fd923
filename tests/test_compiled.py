"""What needs a process of its own: the cache of kernels, other processors, and bounds checks."""

import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from affectprep import simd

ROOT = Path(__file__).parents[1]
HELPER = """
from affectprep.compiled import inlined

@inlined
def helper():
    return 100
"""
CALLER = """
from affectprep import simd
from affectprep.compiled import kernel
from helper import helper

@kernel
def lanes():
    return helper() + simd.total(simd.spread(1))

print(int(lanes()), "cached" if lanes.stats.cache_hits else "compiled")
"""


def python(*arguments, folder, **environment):
    command, environment = [sys.executable, "-B", *arguments], os.environ | environment
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.strip()


def test_the_cache_never_serves_a_stale_kernel(tmp_path):
    package = shutil.copytree(
        Path(simd.__file__).parent,
        tmp_path / "affectprep",
        ignore=shutil.ignore_patterns("__pycache__"),
    )
    (tmp_path / "helper.py").write_text(HELPER)
    (tmp_path / "caller.py").write_text(CALLER)

    def run(**environment):
        return python("caller.py", folder=tmp_path, **environment)

    assert run() == f"{100 + simd.LANES} compiled"
    assert run(NUMBA_CPU_NAME="generic") == "104 compiled"
    assert run(NUMBA_BOUNDSCHECK="1") == f"{100 + simd.LANES} compiled"
    assert run() == f"{100 + simd.LANES} cached"
    on_a_node = {"SLURM_JOB_ID": "1", "AFFECTPREP_CACHE": str(tmp_path / "cache")}
    assert run(**on_a_node) == f"{100 + simd.LANES} compiled"
    assert list(tmp_path.glob(f"cache/numba/{socket.gethostname()}/*/caller.*.nbi"))
    (tmp_path / "helper.py").write_text(HELPER.replace("100", "200"))
    assert run() == f"{200 + simd.LANES} compiled"
    with (package / "simd.py").open("a") as file:
        file.write("# an edit\n")
    assert run() == f"{200 + simd.LANES} compiled"


@pytest.mark.parametrize(
    "processor",
    [{}, pytest.param({"NUMBA_CPU_NAME": "generic"}, marks=pytest.mark.faults)],
    ids=["this one", "generic"],
)
def test_the_kernels_are_right_and_within_bounds_on_each_processor(processor):
    """A generic processor has four lanes, as ARM's have."""
    tests = [
        "tests/test_simd.py::test_each_operation_equals_numpys",
        "tests/embeddings/test_kernels.py",
        "tests/classifiers/test_lstm.py::test_products_equal_numpys",
        "tests/classifiers/test_lstm.py::test_it_learns_repeats_by_seed_and_restores_the_best_epoch",
    ]
    options = ["-q", "-p", "no:cacheprovider"]
    python("-m", "pytest", *options, *tests, folder=ROOT, NUMBA_BOUNDSCHECK="1", **processor)
