"""What a study can set about a classifier."""

from typing import Literal

from pydantic import Field, PositiveFloat, PositiveInt

from affectprep.settings import Settings

Device = Literal["cpu", "gpu", "tpu"]


class Lstm(Settings):
    type: Literal["lstm"] = "lstm"
    trainer: Literal["numba", "keras"] = "numba"
    device: Device = "cpu"  # of the Keras trainer
    units: PositiveInt | None = None  # 128 for two classes and 100 for more, unless set
    dropout: float = Field(0.2, ge=0, lt=1)
    batch: PositiveInt = 64
    epochs: PositiveInt = 10
    patience: PositiveInt = 3
    min_delta: float = Field(0.0001, ge=0)
    learning_rate: PositiveFloat = 0.001
    threads: PositiveInt = 1


class Authors(Lstm):
    """As in the code of the first paper's authors: 5,000 words, and padding with no mask."""

    type: Literal["authors"] = "authors"  # type: ignore[assignment]
    trainer: Literal["keras"] = "keras"
    batch: PositiveInt = 128


class Linear(Settings):
    """On TF-IDF of our own tokens, with scikit-learn's defaults."""

    type: Literal["linear-svc", "naive-bayes", "logistic-regression"]


class Majority(Settings):
    type: Literal["majority"] = "majority"


LINEAR = ("linear-svc", "naive-bayes", "logistic-regression")
TYPES: dict[str, type[Settings]] = {
    "lstm": Lstm,
    "authors": Authors,
    **dict.fromkeys(LINEAR, Linear),
}
