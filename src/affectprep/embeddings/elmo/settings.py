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
    character_dimensions: PositiveInt = 16
    filters: list[PositiveInt] = Field(
        [32, 32, 64, 128, 256, 512, 1024], min_length=1, max_length=8
    )  # of width 1, 2, ...
    highways: NonNegativeInt = 2
    layers: PositiveInt = 2
    cells: PositiveInt = 4096
    projection: PositiveInt = 512
    negatives: PositiveInt = 8192
    min_count: PositiveInt = 3
    max_vocabulary: int = Field(793_471, ge=4)
    dropout: float = Field(0.1, ge=0, lt=1)
    learning_rate: PositiveFloat = 0.2
    unroll: PositiveInt = 20
    batch: PositiveInt = 128
    epochs: PositiveFloat = 10
    tokens: PositiveInt | None = None  # a budget in place of epochs, equal for every recipe
    mix: Literal["average", "learned"] = "average"
    first_layer: float | None = Field(None, ge=0, lt=1)  # its share of the average, if not equal
    checkpoint_every: PositiveInt = 1000  # steps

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
