from collections.abc import Callable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np

from affectprep import extras
from affectprep.classifiers.lstm import Lstm
from affectprep.embeddings import rates
from affectprep.embeddings.base import embedding_types
from affectprep.errors import UserError, unknown
from affectprep.project import built_in_studies
from affectprep.study import trials
from affectprep.study.calibration import slowness
from affectprep.study.config import parse, read_config

NAMES = {"elmo": "ELMo", "bert": "BERT", "lstm": "the LSTM"}
# Of a step's loss from the CPU's, as a share of the first. Accelerators compute in bfloat16.
TOLERANCE = {"cpu": 0.002, "gpu": 0.03, "tpu": 0.03}


def check(device: str, backend: str, devices: int, configfile: Path | None) -> None:
    if device not in TOLERANCE:
        raise UserError(unknown("device", device, TOLERANCE))
    if backend not in ("", "tensorflow", "jax"):
        raise UserError(unknown("backend", backend, ["tensorflow", "jax"]))
    if 32 % devices:
        raise UserError("--devices must be 1, 2, 4, 8, 16 or 32.")
    path = configfile or built_in_studies()["laptop" if device == "cpu" else "paper"]
    study = parse(read_config(path))
    own: dict[str, Any] = {
        model.type: model for model in reversed(study.models.values()) if model.type in NAMES
    }
    given = [model.backend for model in own.values() if configfile]
    backend = backend or next(iter(given), "jax" if device == "tpu" else "tensorflow")
    extras.require(extras.of_backend(backend), "the check")

    print(
        f"On {devices} {device.upper()} under {backend}, at the sizes of '{study.name}':",
        flush=True,
    )
    found = {}
    for kind, name in NAMES.items():
        sized = _shared_among(own[kind], device, backend, devices) if kind in own else None
        found[kind] = trial = _apart(
            name, trials.trial, _small(kind, device, backend, devices), sized
        )
        rate = (
            f"{trial.tokens_a_second:,.0f} tokens a second"
            if trial.tokens_a_second
            else "not in the study"
        )
        memory = (
            f", at most {trial.memory_mb:,.0f} MB"
            if trial.memory_mb and trial.tokens_a_second
            else ""
        )
        print(f"  {name}: {rate}{memory}", flush=True)

    on_cpu = _apart(
        "the CPU's run", trials.losses_of, [_small(k, "cpu", backend, 1) for k in NAMES]
    )
    print(f"Small models' losses over {trials.STEPS} steps, beside those on one CPU:")
    faults = [
        NAMES[kind]
        for kind, expected in zip(NAMES, on_cpu, strict=True)
        if not _agrees(NAMES[kind], found[kind].losses, expected, TOLERANCE[device])
    ]
    if faults:
        raise UserError(f"on this device, {' and '.join(faults)} did not train as on the CPU.")
    for kind, model in own.items():
        flops = found[kind].tokens_a_second * model.flops_a_token
        # Estimates for the processor are for one core of the reference, and are scaled later.
        rates.note(
            model.rate_key,
            device,
            flops * slowness() / model.threads if device == "cpu" else flops / devices,
        )
    print("They agree. `plan` and the jobs' requests now go by ELMo's and BERT's rates.")


def _small(kind: str, device: str, backend: str, devices: int) -> Any:
    settings = trials.SMALL[kind] | {"type": kind, "device": device, "backend": backend}
    if kind == "lstm":
        return Lstm(**settings)
    return embedding_types()[kind].model_validate(settings | {"devices": devices})


def _shared_among(model: Any, device: str, backend: str, devices: int) -> Any:
    """Each device gets as many rows as it would in the study."""
    batch = model.batch // model.devices * devices
    return model.model_copy(
        update={"device": device, "backend": backend, "devices": devices, "batch": batch}
    )


def _agrees(name: str, losses: list[float], expected: list[float], tolerance: float) -> bool:
    apart = np.abs(np.subtract(losses, expected)).max() / expected[0]
    print(f"  {name}: {losses[0]:.3f} to {losses[-1]:.3f}, at most {apart:.2%} apart")
    return bool(apart <= tolerance and losses[-1] < losses[0])


def _apart(name: str, work: Callable[..., Any], *arguments: Any) -> Any:
    """In a new process, since one keeps its first devices and its highest memory."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        try:
            return pool.submit(work, *arguments).result()
        except BrokenExecutor:
            raise UserError(f"{name} was killed, perhaps for lack of memory.") from None
        except Exception as error:  # each backend has errors of its own
            if "RESOURCE_EXHAUSTED" not in str(error) and "Exhausted" not in type(error).__name__:
                raise
            cure = "Raise its `accumulate`" if name == "BERT" else "Lower its `batch`"
            raise UserError(f"{name} does not fit the device's memory. {cure}.") from None
