"""What the models that Keras runs have in common."""

import os
from abc import abstractmethod
from math import log10
from pathlib import Path
from typing import Any, Self

from pydantic import Field, PositiveInt, model_validator

from affectprep import costs
from affectprep.costs import Cost
from affectprep.embeddings import rates
from affectprep.embeddings.base import Embedding, copy_embedding
from affectprep.embeddings.token_vectors import Contextual
from affectprep.extras import of_backend
from affectprep.settings import Backend, Device, with_a_backend_for_its_device

# The settings that change the features, but not the model.
READING = {"mix", "feature_layers", "first_layer"}


class Neural(Embedding):
    usage = Embedding.usage | READING | {"max_features_gb", "checkpoint_every"}

    backend: Backend = "tensorflow"
    """What Keras runs on. On a TPU, JAX unless set."""
    device: Device = "cpu"
    """Where it runs. A device that is absent is an error."""
    devices: PositiveInt = 1
    """How many share a batch."""
    max_features_gb: float = Field(16, ge=0)
    """A dataset's features are stored up to this size. Larger ones are computed for each batch."""

    _backend = model_validator(mode="before")(with_a_backend_for_its_device)

    @property
    @abstractmethod
    def parameters(self) -> float:
        """Those that every token passes through."""

    @property
    def overhead(self) -> float:
        """What a token costs besides those, as if more of them."""
        return 0.9e6

    @abstractmethod
    def load_model(self, folder: Path) -> Contextual: ...

    @property
    def extras(self) -> set[str]:
        return of_backend(self.backend)

    @property
    def accelerator(self) -> tuple[str, int]:
        return self.device, 0 if self.device == "cpu" else self.devices

    @property
    def reader(self) -> Self:
        return self

    def features_identity(self) -> dict[str, Any]:
        return self.model_dump(include={*READING, "backend", "device"})

    def keeps_features(self, words: int) -> bool:
        return words * 1.2 * self.width * 2 <= self.max_features_gb * 1e9

    def start_process(self) -> None:
        os.environ["KERAS_BACKEND"] = self.backend

    def load(self, folder: Path, threads: int = 1) -> Contextual:
        from affectprep.devices import use_device

        with use_device(self.device, threads).scope():
            return self.load_model(folder)

    def export(self, stored: Path, target: Path) -> None:
        copy_embedding(stored, target)

    def load_export(self, folder: Path) -> Contextual:
        os.environ.setdefault("KERAS_BACKEND", self.backend)
        return self.model_copy(update={"device": "cpu"}).load(folder / "embedding")

    def reading_cost(self, tokens: float) -> Cost:
        flops = 2.6 * tokens * (self.parameters + self.overhead)
        return Cost(3, 2000 + 12e-6 * self.parameters) + self.arithmetic(flops, 1)

    @property
    def flops_a_token(self) -> float:
        """In training, forward and back."""
        return 6 * (self.parameters + self.overhead)

    @property
    def rate_key(self) -> str:
        """A measured rate holds only for models of about that size."""
        return f"{self.type} 1e{round(log10(self.parameters + self.overhead))}"

    def training_cost(self, words: int, tokens: float, softmax: float, activations: float) -> Cost:
        """`softmax` is its number of parameters, and `activations` the numbers in one step."""
        flops = tokens * self.flops_a_token
        memory = 2000 + costs.block_mb(words) + 20e-6 * (self.parameters + softmax)
        if self.device == "cpu":
            memory += 4e-6 * activations
        return Cost(10, memory, 4e-6 * self.parameters) + self.arithmetic(flops, self.devices)

    def arithmetic(self, flops: float, devices: int) -> Cost:
        seconds = flops / rates.of(self.rate_key, self.device)
        return (
            Cost(seconds, 0, 0)
            if self.device == "cpu"
            else Cost(0, 0, 0, device_seconds=seconds / devices)
        )
