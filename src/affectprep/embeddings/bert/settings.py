"""What a study can set about BERT. The defaults are the first paper's."""

from typing import Annotated, Self

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from affectprep.costs import Cost
from affectprep.embeddings.neural.settings import LanguageModelSettings
from affectprep.settings import Added


class BertSettings(LanguageModelSettings):
    version = 3

    layers: PositiveInt = 24
    dimensions: PositiveInt = 1024
    heads: PositiveInt = 16
    vocabulary: int = Field(30_000, ge=100)
    length: int = Field(512, ge=8)
    dropout: float = Field(0.1, ge=0, lt=1)
    masking: float = Field(0.15, gt=0, lt=1)
    next_sentence: bool = True
    head_start: Annotated[bool, Added(was=False)] = False
    negatives: Annotated[PositiveInt | None, Added(was=None)] = None  # to sample the softmax
    batch: PositiveInt = 256
    accumulate: Annotated[PositiveInt, Added(was=1)] = 1  # parts of a batch, to save memory
    tokens: PositiveInt = 1_000_000 * 256 * 512  # the budget, in word pieces
    learning_rate: PositiveFloat = 1e-4
    warmup: float = Field(0.01, ge=0, lt=1)  # as a share of the steps
    weight_decay: float = Field(0.01, ge=0)
    feature_layers: PositiveInt = 4  # the last ones, averaged
    first_layer: float = Field(0, ge=0, lt=1)  # the share of a piece's own vector in its features
    checkpoint_every: PositiveInt = 1000  # steps

    @model_validator(mode="after")
    def _heads_divide_the_width(self) -> Self:
        if self.dimensions % self.heads:
            raise ValueError(f"{self.heads} heads do not divide {self.dimensions} dimensions")
        if self.accumulate > 1 and self.batch % (self.accumulate * self.devices):
            raise ValueError("`accumulate` times `devices` must divide the batch")
        return self

    @property
    def width(self) -> int:
        """Beside skip-gram's vectors, a quarter holds the positions, which are of no use later."""
        return self.dimensions * 3 // 4 if self.from_skipgram else self.dimensions

    @property
    def parameters(self) -> float:
        return 12 * self.layers * self.dimensions**2

    def cost(self, words: int) -> Cost:
        softmax = self.vocabulary * self.dimensions
        activations = (
            self.batch / self.accumulate * self.length * self.layers * self.dimensions * 30
        )
        training = self.training_cost(words, self.tokens, softmax, activations)
        return self.starting_cost(words, self.width) + training + Cost(0, 0, 4e-6 * softmax)
