"""The operations a second of one device: as `affectprep check` measured them, or as assumed."""

from functools import lru_cache
from pathlib import Path

from affectprep.files import cache_folder, read_json, write_json

ASSUMED = {"cpu": 140e9, "gpu": 50e12, "tpu": 50e12}  # only the first was ever measured


def of(model: str, device: str) -> float:
    return _measured(_path()).get(f"{model} {device}", ASSUMED[device])


def note(model: str, device: str, flops: float) -> None:
    write_json(_path(), _measured(_path()) | {f"{model} {device}": flops})
    _measured.cache_clear()


def _path() -> Path:
    return cache_folder() / "rates.json"


@lru_cache(maxsize=1)
def _measured(path: Path) -> dict[str, float]:
    return read_json(path) if path.exists() else {}
