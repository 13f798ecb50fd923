"""A one-node Slurm cluster on loopback. All of it, its configuration too, lies in one folder."""

import os
import secrets
import shutil
import socket
import stat
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tests import tiny


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def _configure(folder):
    host = socket.gethostname().partition(".")[0]
    settings = {
        "ClusterName": "test",
        "SlurmctldHost": f"{host}(127.0.0.1)",
        "SlurmctldPort": _free_port(),
        "SlurmdPort": _free_port(),
        "CommunicationParameters": "NoInAddrAny,NoCtldInAddrAny",
        "SlurmUser": "root",
        "AuthInfo": f"socket={folder}/munge.socket",
        "StateSaveLocation": folder,
        "SlurmdSpoolDir": folder / "spool",
        "SlurmctldPidFile": folder / "slurmctld.pid",
        "SlurmdPidFile": folder / "slurmd.pid",
        "ProctrackType": "proctrack/linuxproc",
        "MailProg": "/bin/true",
        "SelectType": "select/cons_tres",
        "SelectTypeParameters": "CR_Core_Memory",
        "SlurmdParameters": "config_overrides",
        "SchedulerParameters": "batch_sched_delay=0,sched_interval=1",
        "KillWait": 1,
        "MinJobAge": 3600,
        "GresTypes": "gpu,tpu",
        "NodeName": f"{host} NodeAddr=127.0.0.1 CPUs=8 RealMemory=16000 Gres=gpu:2,tpu:1",
    }
    lines = [f"{key}={value}" for key, value in settings.items()]
    # The accelerators' partitions take requests and run none: their devices are not real.
    lines += [
        f"PartitionName={name} Nodes={host} State={state}"
        for name, state in (("cpu", "UP"), ("gpu", "DOWN"), ("tpu", "DOWN"))
    ]
    (folder / "slurm.conf").write_text("\n".join(lines) + "\n")
    for number in range(2):
        os.mknod(folder / f"gpu{number}", stat.S_IFCHR | 0o666, os.makedev(1, 3))
    (folder / "gres.conf").write_text(
        f"Name=gpu File={folder}/gpu[0-1]\nName=tpu Count=1 Flags=CountOnly\n"
    )
    (folder / "munge.key").write_bytes(secrets.token_bytes(128))
    (folder / "munge.key").chmod(0o600)

    # The plugin unsets SLURM_CONF before it calls srun, which would then read the system's.
    (folder / "bin").mkdir()
    (folder / "bin/srun").write_text(
        f'#!/bin/sh\nSLURM_CONF={folder}/slurm.conf exec {shutil.which("srun")} "$@"\n'
    )
    (folder / "bin/srun").chmod(0o755)


@contextmanager
def cluster():
    """Gives the environment in which Slurm's commands reach it."""
    assert socket.gethostbyname(socket.gethostname()).startswith("127."), (
        "the host must be loopback"
    )
    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        folder = Path(name)
        folder.chmod(0o755)
        _configure(folder)
        environment = tiny.environment(SLURM_CONF=str(folder / "slurm.conf"))
        environment["PATH"] = f"{folder}/bin:{environment['PATH']}"
        # Jobs use the kernels that other tests have compiled, and not a cache of the node's own.
        environment["NUMBA_CACHE_LOCATOR_CLASSES"] = "InTreeCacheLocator"
        log = stack.enter_context((folder / "daemons.log").open("w"))

        def start(*command):
            daemon = stack.enter_context(
                subprocess.Popen(command, env=environment, stdout=log, stderr=log)
            )
            stack.callback(daemon.terminate)

        def wait_until(ready):
            deadline = time.monotonic() + 60
            while not ready():
                assert time.monotonic() < deadline, (folder / "daemons.log").read_text()
                time.sleep(0.2)

        files = {
            "key-file": "munge.key",
            "socket": "munge.socket",
            "pid-file": "munge.pid",
            "seed-file": "munge.seed",
        }
        start(
            "munged",
            "--foreground",
            *(f"--{option}={folder / file}" for option, file in files.items()),
        )
        wait_until((folder / "munge.socket").exists)
        start("slurmctld", "-D")
        start("slurmd", "-D")
        wait_until(
            lambda: (
                b"idle"
                in subprocess.run(["sinfo", "-ho%T"], env=environment, capture_output=True).stdout
            )
        )
        stack.callback(subprocess.run, ["scancel", "--user=root"], env=environment)
        yield environment
