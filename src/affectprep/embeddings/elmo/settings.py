"""What a study can set about ELMo. The defaults are the first paper's."""

from typing import Literal

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from affectprep import costs
from affectprep.costs import Cost
from affectprep.embeddings.base import Trained
from affectprep.embeddings.neural import Neural


class ElmoSettings(Neural, Trained):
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
    max_vocabulary: PositiveInt = 793_471
    dropout: float = Field(0.1, ge=0, lt=1)
    learning_rate: PositiveFloat = 0.2
    unroll: PositiveInt = 20
    batch: PositiveInt = 128
    epochs: PositiveFloat = 10
    tokens: PositiveInt | None = None  # a budget in place of epochs, equal for every recipe
    mix: Literal["average", "learned"] = "average"
    checkpoint_every: PositiveInt = 1000  # steps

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
        return self.training_cost(words, tokens, softmax, self.batch * self.unroll * a_token)
