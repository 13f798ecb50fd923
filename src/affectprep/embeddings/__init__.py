"""The embedding models. Each is one module with two functions.

`train(job)` writes a model into `job.folder`. `load(settings, folder)` gives a `Static` or a
`Contextual` embedding.
"""

from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, Generic, Protocol, TypeVar, runtime_checkable

import numpy as np

from affectprep.embeddings.settings import Model
from affectprep.text.blocks import Corpus

S = TypeVar("S", bound=Model)


@dataclass(frozen=True)
class Training(Generic[S]):
    settings: S
    corpus: Corpus
    seed: int
    threads: int
    folder: Path
    checkpoints: Path  # outlives a killed job, and belongs to these settings and this text alone
    prepared: list[Path]  # GloVe's co-occurrences, by shard


@runtime_checkable
class Static(Protocol):
    def vectors(self, words: list[str]) -> np.ndarray:
        """A row for each word; zeros for an unknown one."""


class Contextual(Protocol):
    def features(self, texts: list[list[str]]) -> np.ndarray:
        """A row for each token, text after text. No text affects another's."""


def module_of(settings: Model) -> ModuleType:
    return import_module(f"{__name__}.{settings.module}")


def load(settings: Model, folder: Path, threads: int = 1) -> Any:
    if settings.contextual:
        from affectprep.devices import use_device

        with use_device(settings.device, threads).scope():  # type: ignore[attr-defined]
            return module_of(settings).load(settings, folder)
    return module_of(settings).load(settings, folder)
