"""What a study can set about BERT. The defaults are the first paper's."""

from typing import Annotated, Self

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from affectprep.costs import Cost
from affectprep.embeddings.neural.settings import LanguageModelSettings
from affectprep.settings import Added


class BertSettings(LanguageModelSettings):
    version = 3

    layers: PositiveInt = 24
    """Transformer blocks."""
    dimensions: PositiveInt = 1024
    """The size of a piece's vector."""
    heads: PositiveInt = 16
    """Heads of attention. They must divide `dimensions`."""
    vocabulary: int = Field(30_000, ge=100)
    """The most word pieces."""
    length: int = Field(512, ge=8)
    """Pieces in a sequence."""
    dropout: float = Field(0.1, ge=0, lt=1)
    """The share of values that training drops."""
    masking: float = Field(0.15, gt=0, lt=1)
    """The share of pieces that it must predict."""
    next_sentence: bool = True
    """Whether it also learns if two sentences follow each other."""
    head_start: Annotated[bool, Added(was=False)] = False
    """Whether it starts out knowing the pieces' frequencies, and looking at their neighbours."""
    negatives: Annotated[PositiveInt | None, Added(was=None)] = None
    """Pieces that the softmax is estimated from. Unless set, it is computed whole."""
    batch: PositiveInt = 256
    """Sequences in a step."""
    accumulate: Annotated[PositiveInt, Added(was=1)] = 1
    """A batch is gone through in so many parts, to save memory."""
    tokens: PositiveInt = 1_000_000 * 256 * 512
    """The budget of its training, in word pieces."""
    learning_rate: PositiveFloat = 1e-4
    """AdamW's rate at its peak."""
    warmup: float = Field(0.01, ge=0, lt=1)
    """The share of the steps in which the rate rises. It then falls to zero."""
    weight_decay: float = Field(0.01, ge=0)
    """AdamW's decay of the weights."""
    feature_layers: PositiveInt = 4
    """A piece's vector is the mean of so many of the last layers."""
    first_layer: float = Field(0, ge=0, lt=1)
    """The share of a piece's own vector, which knows no context, in its features."""
    checkpoint_every: PositiveInt = 1000
    """The most steps between two checkpoints."""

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
