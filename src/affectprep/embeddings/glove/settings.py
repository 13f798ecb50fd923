"""What a study can set about GloVe. The defaults are the first paper's."""

from typing import Literal

from pydantic import Field, PositiveFloat, PositiveInt

from affectprep import costs
from affectprep.costs import Cost
from affectprep.embeddings.base import Trained, table_mb
from affectprep.errors import UserError


class GloveSettings(Trained):
    version = 2
    usage = Trained.usage | {"memory_mb"}
    corpus_settings = frozenset({"min_count"})

    backend: Literal["numba", "glove-python"] = "numba"
    """Only `numba` trains. What 0.1.0 stored under `glove-python` can still be used."""
    dimensions: PositiveInt = 300
    """The size of a word's vector."""
    window: int = Field(10, ge=1, le=20)
    """The most words on either side that count as a word's context."""
    min_count: PositiveInt = 5
    """A word that occurs less often gets no vector."""
    epochs: PositiveInt = 100
    """Passes over the co-occurrences."""
    learning_rate: PositiveFloat = 0.05
    """AdaGrad's rate."""
    x_max: PositiveFloat = 100
    """A pair that co-occurs so often has full weight."""
    alpha: PositiveFloat = 0.75
    """The power by which a rarer pair's weight falls."""
    memory_mb: PositiveInt = 1024
    """Memory for co-occurrences. Those that do not fit wait on disk."""

    @property
    def width(self) -> int:
        return self.dimensions

    @property
    def best_set_a(self) -> str:
        return "all"

    def check(self) -> None:
        if self.backend == "glove-python":
            raise UserError(
                "glove-python has no build for this Python. Remove `backend: glove-python`"
                " to use our own trainer of GloVe."
            )

    def cost(self, words: int) -> Cost:
        seconds = 0.5 + pairs(words) * self.epochs * (20 + 0.4 * self.dimensions) * 1e-9
        table = table_mb(words, self.min_count, self.dimensions)
        return Cost(seconds, 500 + costs.block_mb(words) + 6 * table + self.memory_mb, table)


def pairs(words: int) -> float:
    """Distinct pairs of words within ten of each other."""
    return 70 * words**0.77
