import os
import re
import signal
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

from affectprep.files import read_json
from affectprep.store.building import build
from affectprep.study.plan import Plan
from tests import tiny
from tests.embeddings.test_contextual import SMALL
from tests.workflow.cluster import cluster

pytestmark = pytest.mark.skipif(
    not tiny.EVERYTHING, reason="starts a Slurm cluster, as root; set AFFECTPREP_TEST_ALL=1"
)

# It has no accounting to ask, and keeps finished jobs in `squeue` for an hour.
FOR_A_SMALL_CLUSTER = [
    "--slurm-status-command=squeue",
    "--slurm-init-seconds-before-status-checks=10",
]


@pytest.fixture
def slurm():
    with cluster() as environment:
        yield environment


@contextmanager
def running(slurm, profile, *arguments):
    Path(profile).symlink_to(tiny.ROOT / "profiles" / profile)
    with Path("snakemake.log").open("w") as log:
        command = ["snakemake", *arguments, "--profile", profile, *FOR_A_SMALL_CLUSTER]
        process = subprocess.Popen(
            command, env=slurm, stdout=log, stderr=log, start_new_session=True
        )
    try:
        yield process
    finally:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        print(Path("snakemake.log").read_text()[-8000:])


def wait_for(process, found):
    deadline = time.monotonic() + 900
    while not (result := found()):
        assert process.poll() is None and time.monotonic() < deadline
        time.sleep(0.05)
    return result


def jobs(slurm):
    listing = tiny.command("scontrol", "--oneliner", "show", "jobs", env=slurm).stdout
    return [
        dict(re.findall(r"(\S+?)=(\S*)", line)) for line in listing.splitlines() if "JobId=" in line
    ]


def test_a_study_on_a_cluster_equals_the_local_one_though_a_job_is_cancelled(
    project, finished_template, slurm
):
    tiny.write_config(
        tiny.config(
            tables={"main": {"controls": False, "recipes": ["neg"], "placements": ["post"]}},
            claims={},
        )
    )
    with running(slurm, "slurm") as process:
        begun = wait_for(process, lambda: next(Path("results/store/runs").glob(".*.partial"), None))
        entry = begun.name.split(".")[1]
        [cancelled] = [job for job in jobs(slurm) if entry in job.get("Comment", "")]
        tiny.command("scancel", cancelled["JobId"], env=slurm)
        assert process.wait(1200) == 0

    submitted = jobs(slurm)
    first, second = (job for job in submitted if entry in job.get("Comment", ""))
    assert (first["JobState"], second["JobState"]) == ("CANCELLED", "COMPLETED")
    assert int(second["MinMemoryNode"][:-1]) > 1.4 * int(first["MinMemoryNode"][:-1])
    assert {(job["Partition"], "gres" in job["TRES"]) for job in submitted} == {("cpu", False)}
    assert sum("cell" in job.get("Comment", "") for job in submitted) == 1  # both in one group
    rules = {job.get("Comment", "").partition("_wildcards")[0] for job in submitted}
    assert "rule_embed" in rules
    assert not rules & {"rule_claims", "rule_audit", "rule_report"}
    for row, same in (("basic", "basic"), ("neg", "post")):
        ours, local = (
            read_json(root / f"results/tiny/cells/main/cbow/{r}/reviews.json")
            for root, r in ((project, row), (finished_template, same))
        )
        assert ours["weighted_f1_replicates"] == local["weighted_f1_replicates"]
        assert ours["weighted_f1_interval"] == local["weighted_f1_interval"]


@pytest.mark.parametrize(
    ("profile", "device", "request_"),
    [
        ("slurm", "gpu", "gres:gpu:2"),
        pytest.param("slurm-tpu", "tpu", "gres:tpu:1", marks=pytest.mark.faults),
    ],
)
def test_only_a_job_that_uses_an_accelerator_asks_for_one(
    finished, slurm, profile, device, request_
):
    """The study is in another file than config.yaml, which a job on a node must not read."""
    bert = SMALL["bert"] | {"device": device, "devices": 2, "replicates": 1, "threads": 2}
    models = {"bert": bert, "cbow": {"dimensions": 4, "replicates": 1}}
    tiny.write_config(
        tiny.config(models=models, tables={"main": {"controls": False}}, claims={}),
        Path("other.yaml"),
    )
    with running(slurm, profile, "main", "--configfile", "other.yaml") as process:
        wait_for(
            process,
            lambda: time.sleep(1) or any(job["JobState"] == "COMPLETED" for job in jobs(slurm)),
        )
        submitted = jobs(slurm)
    asking = [
        job
        for job in submitted
        if job["Partition"] != "cpu" or job.keys() & {"TresPerJob", "TresPerNode"}
    ]
    assert [
        (j["Partition"], j.get("TresPerJob") or j["TresPerNode"], j["CPUs/Task"]) for j in asking
    ] == [(device, request_, "2")]
    assert asking[0]["NumNodes"] == "1-1"
    assert [
        path.name.partition("-")[0] for path in Path("results/store/embeddings").glob("cbow*")
    ] == ["cbow"] * 5


def test_every_job_of_the_paper_fits_one_node_and_the_longest_runtime(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    study = [
        "--snakefile",
        tiny.ROOT / "Snakefile",
        "--configfile",
        tiny.ROOT / "studies/paper.yaml",
    ]
    profile = ["--profile", tiny.ROOT / "profiles/slurm"]
    said = tiny.command("snakemake", "table12", "-n", *study, *profile).output
    asked = [dict(re.findall(r"(\w+)=([^,]*)", line)) for line in re.findall("resources: .*", said)]
    assert max(int(job["runtime"]) for job in asked if "runtime" in job) == 1440
    assert {(job["gpu"], job["nodes"]) for job in asked if "gpu" in job} >= {("8", "1"), ("4", "1")}
    assert all(job["nodes"] == "1" for job in asked if "gpu" in job)


@pytest.mark.faults
def test_a_training_outlasts_the_partitions_limit(project, slurm):
    """The job is frozen once it has a checkpoint, so that it times out on any processor."""
    changes = {"models__cbow__epochs": 90_000, "replicates": 1, "claims": {}}
    tiny.write_config(tiny.config(tables={"main": {"controls": False}}, **changes))
    vectors = Plan.of(Path("config.yaml")).default_cells[0].runs[0].vectors
    tiny.build_all(vectors.upstream)
    tiny.command("scontrol", "update", "PartitionName=cpu", "MaxTime=1", env=slurm)
    limits = ["--retries=0", "--default-resources", "slurm_partition=cpu", "longest_runtime=1"]
    with running(slurm, "slurm", str(vectors.path), *limits) as process:
        wait_for(
            process, (Path("results/store/checkpoints") / vectors.key / "checkpoint.npz").exists
        )
        for job in psutil.process_iter(["cmdline"]):
            if any(
                str(project) in part and part.endswith("build.py")
                for part in job.info["cmdline"] or ()
            ):
                job.suspend()
        assert process.wait(1200) == 0
    first, *_, last = jobs(slurm)
    assert (first["JobState"], last["JobState"]) == ("TIMEOUT", "COMPLETED")
    assert first["MinMemoryNode"] == last["MinMemoryNode"]
    assert "resumed at step" in vectors.log.read_text()

    in_parts = vectors.contents()
    build(vectors)
    assert vectors.contents() == in_parts


@pytest.mark.faults
def test_a_job_on_several_gpus_runs_its_script_once(finished, slurm):
    """The cluster's GPUs are not real, so the script says that it sees none."""
    bert = SMALL["bert"] | {"device": "gpu", "devices": 2, "replicates": 1}
    tiny.write_config(
        tiny.config(models={"bert": bert}, tables={"main": {"controls": False}}, claims={})
    )
    tiny.command("scontrol", "update", "PartitionName=gpu", "State=UP", env=slurm)
    with running(slurm, "slurm", "main", "--retries=0") as process:
        assert process.wait(600) != 0
    (log,) = Path(".snakemake/slurm_logs").rglob("*.log")
    assert log.read_text().count("asks for 2 GPU") == 1
