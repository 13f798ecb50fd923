"""Each kind of fault, once inside every rule. It takes a quarter of an hour: `make faults`."""

import os
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import pytest

from affectprep.store.stages import STAGES
from tests import tiny, tiny_encoder
from tests.embeddings.test_contextual import SMALL

pytestmark = pytest.mark.faults

STUDY = tiny.config(
    replicates=1,
    corpora__forum__shards=2,
    models={
        "glove": {"dimensions": 8, "epochs": 3},
        "bert": SMALL["bert"] | {"tokens": 20_000},
    },
    classifiers__encoder={"path": "bert"},
    tables={
        "main": {"controls": False},
        "frozen": {"controls": False, "models": ["encoder"]},
        "sets": {"kind": "datasets"},
        "vectors": {"kind": "probes", "tables": ["main"]},
    },
    claims={},
)
# What shows that a job of each rule has begun.
SIGNS = [
    *(f"store/{stage.stage}/.*.partial" for stage in STAGES.values()),
    *(f"tiny/logs/{log}.log" for log in ("cells/*/*/*/*", "tables/*", "scores", "claims", "audit")),
    "tiny/.figures.*.partial",
]


def write_study():
    tiny.write_config(STUDY)
    tiny_encoder.write(Path("bert"))


def outputs(folder):
    files = [*folder.glob("results/tiny/*.csv"), *folder.glob("results/tiny/tables/*")]
    return {file.name: file.read_text() for file in files}


@pytest.fixture(scope="session")
def undisturbed(once, template):
    def make(folder):
        with pytest.MonkeyPatch.context() as patch:
            tiny.enter_copy(template, folder, patch)
            write_study()
            tiny.snakemake()

    return outputs(once("undisturbed", make))


def run_with(fault):
    """Run the same command until it ends well. Each rule's first job meets the fault."""
    tiny.write_data(Path())
    write_study()
    waiting = list(SIGNS)
    while waiting:
        # Some jobs take milliseconds, so this loop must get the processor before they do.
        process = tiny.start("nice", "-n", "19", "snakemake", "--cores", "1")
        while not (begun := [sign for sign in waiting if any(Path("results").glob(sign))]):
            assert process.poll() is None, f"never seen: {waiting}"
            time.sleep(0.001)
        fault(process)
        assert process.returncode != 0, begun
        waiting.remove(begun[0])
    tiny.snakemake()
    return outputs(Path())


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_signal_in_every_rule(tmp_path, monkeypatch, undisturbed, how):
    monkeypatch.chdir(tmp_path)
    assert run_with(lambda process: tiny.stop(process, how)) == undisturbed


@pytest.mark.skipif(os.geteuid() != 0, reason="mounts a small disk, as root")
def test_a_full_disk_in_every_rule(tmp_path, monkeypatch, undisturbed):
    def fill(process):
        with Path("ballast").open("wb", buffering=0) as ballast:
            os.killpg(process.pid, signal.SIGSTOP)
            with suppress(OSError):
                while ballast.write(bytes(2**20)):
                    pass
            os.killpg(process.pid, signal.SIGCONT)
            process.wait(300)
        Path("ballast").unlink()

    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=200m", "tmpfs", tmp_path], check=True)
    try:
        monkeypatch.chdir(tmp_path)
        assert run_with(fill) == undisturbed
    finally:
        subprocess.run(["umount", "--lazy", tmp_path], check=True)
