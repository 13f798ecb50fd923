"""How far a run is, by the estimated cost of its jobs and the time that the finished ones took."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from affectprep.costs import START
from affectprep.study.calibration import Calibration

SETTLING = 15  # seconds, after which the cores that a run has kept busy count more than its limit


class Job(NamedTuple):
    name: str  # for people
    output: str
    kind: str
    estimate: float
    threads: int = 1
    log: Path = Path()


class Forecast:
    def __init__(
        self, jobs: dict[int, Job], calibration: Calibration, cores: int, now: float
    ) -> None:
        self.jobs, self.calibration, self.cores, self.began = jobs, calibration, cores, now
        self.running: dict[int, float] = {}  # when each began
        self.finished, self._busy = 0, 0.0
        self._waiting = defaultdict[str, float](float)  # the estimates, by kind
        for job in jobs.values():
            self._waiting[job.kind] += job.estimate + START

    def start(self, number: int, now: float) -> None:
        job = self.jobs[number]
        if number not in self.running:
            self._waiting[job.kind] -= job.estimate + START
        self.running[number] = now

    def end(self, number: int, now: float, succeeded: bool = True) -> None:
        if number not in self.running:
            return
        job = self.jobs[number]
        took = (now - self.running.pop(number)) * job.threads
        self._busy += took
        if succeeded:
            self.finished += 1
            self.calibration.observe(job.kind, job.estimate + START, took)
        else:  # it may be tried again
            self._waiting[job.kind] += job.estimate + START

    def at(self, now: float) -> tuple[float, float]:
        """The share of the work that is done, and the seconds left."""
        done, longest = self._busy, 0.0
        left = sum(self.calibration.factor(kind) * each for kind, each in self._waiting.items())
        for number, began in self.running.items():
            job = self.jobs[number]
            spent = (now - began) * job.threads
            # One that has overrun is taken to need a fifth more.
            rest = max(self.calibration.factor(job.kind) * job.estimate - spent, spent / 5)
            done, left, longest = done + spent, left + rest, max(longest, rest / job.threads)
        cores = (done + self.cores * SETTLING) / (now - self.began + SETTLING)
        return done / max(done + left, 1e-9), max(left / cores, longest)
