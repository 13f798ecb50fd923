"""What a study can set about ELMo. The defaults are the first paper's."""

from typing import Literal, Self

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from affectprep import costs
from affectprep.costs import Cost
from affectprep.embeddings.neural.settings import LanguageModelSettings


class ElmoSettings(LanguageModelSettings):
    version = 2
    corpus_settings = frozenset({"min_count"})

    characters: int = Field(50, ge=8)
    """A word is cut to so many bytes, with a mark at each end."""
    character_dimensions: PositiveInt = 16
    """The size of a byte's vector."""
    filters: list[PositiveInt] = Field(
        [32, 32, 64, 128, 256, 512, 1024], min_length=1, max_length=8
    )
    """How many convolutions have the width 1, 2, and so on."""
    highways: NonNegativeInt = 2
    """Highway layers over the convolutions."""
    layers: PositiveInt = 2
    """LSTMs in each direction."""
    cells: PositiveInt = 4096
    """The cells of each LSTM."""
    projection: PositiveInt = 512
    """The width of an LSTM's input and output."""
    negatives: PositiveInt = 8192
    """Words that the softmax is estimated from."""
    min_count: PositiveInt = 3
    """A word that occurs less often is predicted only as unknown."""
    max_vocabulary: int = Field(793_471, ge=4)
    """The most words in the softmax."""
    dropout: float = Field(0.1, ge=0, lt=1)
    """The share of values that training drops."""
    learning_rate: PositiveFloat = 0.2
    """AdaGrad's rate."""
    unroll: PositiveInt = 20
    """Tokens of each row in a step."""
    batch: PositiveInt = 128
    """Rows in a step."""
    epochs: PositiveFloat = 10
    """Passes over the corpus."""
    tokens: PositiveInt | None = None
    """A budget in place of `epochs`, which is then equal for every recipe."""
    mix: Literal["average", "learned"] = "average"
    """Whether its layers are averaged, or the classifier learns their weights."""
    first_layer: float | None = Field(None, ge=0, lt=1)
    """The share of the first layer, which knows no context, in that average. Unless set, all are
    equal."""
    checkpoint_every: PositiveInt = 1000
    """The most steps between two checkpoints."""

    @model_validator(mode="after")
    def _one_way_to_mix(self) -> Self:
        if self.layers_apart and self.first_layer is not None:
            raise ValueError("under `mix: learned`, the classifier chooses `first_layer`")
        return self

    @property
    def layers_apart(self) -> bool:
        return self.mix == "learned"

    @property
    def width(self) -> int:
        return 2 * self.projection * (self.layers + 1 if self.layers_apart else 1)

    @property
    def parameters(self) -> float:
        filters, recurrent = sum(self.filters), 18 * self.layers * self.cells * self.projection
        return 2 * self.highways * filters**2 + filters * self.projection + recurrent

    def cost(self, words: int) -> Cost:
        softmax = min(self.max_vocabulary, costs.types(words) / 2) * self.projection
        a_token = self.layers * self.cells * 40 + sum(self.filters) * 150 + 4 * self.negatives
        tokens = self.tokens or 1.2 * words * self.epochs
        training = self.training_cost(words, tokens, softmax, self.batch * self.unroll * a_token)
        return self.starting_cost(words, self.projection) + training
