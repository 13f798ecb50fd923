"""What a study can set about word2vec and fastText. The defaults are the first paper's."""

from typing import Annotated, Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from affectprep import costs
from affectprep.costs import Cost
from affectprep.embeddings.base import Trained, table_mb
from affectprep.settings import Added

WORK = {  # relative to gensim's CBOW; for the skip-grams, at a window of five
    "cbow": {"gensim": 1, "numba": 0.35},
    "skipgram": {"gensim": 3.4, "numba": 0.8},
    "fasttext-cbow": {"gensim": 2.2, "numba": 1.15},
    "fasttext-skipgram": {"gensim": 4.5, "numba": 0.95},
}


class Word2VecSettings(Trained):
    version = 2
    corpus_settings = frozenset({"min_count", "window"})

    backend: Annotated[Literal["gensim", "numba"], Added(was="gensim")] = "numba"
    dimensions: PositiveInt = 300
    window: PositiveInt = 5
    min_count: PositiveInt = 5
    epochs: PositiveInt = 5
    negatives: PositiveInt = 5
    learning_rate: Annotated[PositiveFloat, Added(was=0.025)] = 0.025
    # Words with more than this share of the tokens are thinned out. 0 keeps all.
    subsample: Annotated[float, Field(ge=0, lt=1), Added(was=0.001)] = 0.001

    @property
    def last_rate(self) -> float:
        """To which the rate falls: gensim's 0.0001, at the default."""
        return self.learning_rate / 250

    @property
    def is_cbow(self) -> bool:
        return self.type.endswith("cbow")

    @property
    def width(self) -> int:
        return self.dimensions

    @property
    def best_set_a(self) -> str:
        return "all-stem" if self.is_cbow else "all-stop"

    @property
    def extras(self) -> set[str]:
        return {"study"} if self.backend == "gensim" else set()

    def cost(self, words: int) -> Cost:
        work = WORK[self.type][self.backend] * (1 if self.is_cbow else self.window / 5)
        seconds = 2 + words * self.epochs * work * (1.3 + self.dimensions / 120) * 1e-6
        table = table_mb(words, self.min_count, self.dimensions)
        return Cost(seconds, 500 + costs.block_mb(words) + 3 * table, table)


class FastTextSettings(Word2VecSettings):
    min_n: PositiveInt = 3
    max_n: PositiveInt = 3
    buckets: PositiveInt = 2_000_000

    @model_validator(mode="after")
    def _gensim_survives(self) -> Self:
        if self.backend == "gensim" and self.is_cbow and self.learning_rate > 0.5:
            raise ValueError("at this rate gensim diverges and crashes. Lower its learning_rate.")
        return self

    def cost(self, words: int) -> Cost:
        return super().cost(words) + Cost(0, 1.5 * self.dimensions, 0.075 * self.dimensions)
