"""What a study can set about an LSTM."""

import os
from typing import Annotated, Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from affectprep import costs
from affectprep.classifiers.base import Classifier, Size, Texts
from affectprep.costs import Cost
from affectprep.extras import of_backend
from affectprep.settings import Added, Backend, Device, with_a_backend_for_its_device

Normalise = Annotated[bool, Added(was=False)]
Pooling = Annotated[Literal["last", "mean-max"], Added(was="last")]
Share = Annotated[float, Field(ge=0, lt=1), Added(was=0)]
Steps = Annotated[PositiveInt, Added(was=1)]


class LstmSettings(Classifier[Texts]):
    version = 2
    seeded = True
    reads_vectors = True
    reads_raw = True

    trainer: Literal["numba", "keras"] = "numba"
    """`keras` is for an accelerator, or a learned mix of layers."""
    device: Device = "cpu"
    """Where the Keras trainer runs."""
    backend: Annotated[Backend | None, Added(was=None)] = None
    """What the Keras trainer runs on. Unless set, its embedding's backend, or JAX on a TPU."""
    normalise: Normalise = True
    """Whether the vectors are brought to one scale first."""
    units: PositiveInt | None = 32
    """The size of its state. With none, 128 for two classes and 100 for more."""
    pooling: Pooling = "mean-max"
    """Which of its states the last layer reads."""
    input_dropout: Share = 0.25
    """A word loses the same values throughout a batch."""
    dropout: float = Field(0.2, ge=0, lt=1)
    """The share that training drops of what the last layer reads."""
    average: Share = 0.98
    """The decay of the weights' moving average, which is what it validates and keeps."""
    batch: PositiveInt = 64
    """Texts in a step."""
    epochs: PositiveInt = 30
    """The most passes over the training rows."""
    epoch_steps: Steps = 20
    """An epoch goes through few rows again until it has so many steps."""
    patience: PositiveInt = 3
    """It stops after so many epochs with no lower loss on the validation rows."""
    min_delta: float = Field(0.0001, ge=0)
    """A loss must be lower by this much to count."""
    learning_rate: PositiveFloat = 0.016
    """Adam's rate."""
    threads: PositiveInt = 1
    """For the Keras trainer. Several are faster, but do not repeat to the bit."""

    _backend = model_validator(mode="before")(with_a_backend_for_its_device)

    @model_validator(mode="after")
    def _device_suits_the_trainer(self) -> Self:
        if self.trainer == "numba" and self.device != "cpu":
            raise ValueError(f"`device: {self.device}` needs `trainer: keras`.")
        return self

    @property
    def extras(self) -> set[str]:
        return of_backend(self.backend) if self.trainer == "keras" else set()

    def start_process(self) -> None:
        if self.trainer == "keras" and self.backend:
            os.environ["KERAS_BACKEND"] = self.backend

    @property
    def needs_validation(self) -> bool:
        return True

    @property
    def mixes_layers(self) -> bool:
        return self.trainer == "keras"

    @property
    def hardware(self) -> tuple[str, int]:
        return self.device, self.threads

    def cost(self, size: Size) -> Cost:
        assert size.embedding
        units, width = self.units or 128, size.embedding.width
        # A static vector meets the input weights only once in a batch.
        flops = 4 * units * (6 * units + (4 if size.embedding.reader else 1.6) * width)
        steps = size.folds * min(self.epochs, 8) * 0.8 * size.tokens * size.used
        seconds = 0.2 + steps * flops / 90e9
        memory = 500 + 60e-6 * size.tokens + 12e-6 * costs.types(size.tokens) * width
        if self.trainer == "keras":
            seconds, memory = 6 + 5 * seconds, memory + 1800
        return Cost(seconds, memory, 0.05 + 16e-6 * size.folds * units * (width + units))
