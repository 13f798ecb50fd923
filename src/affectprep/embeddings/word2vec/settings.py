"""What a study can set about word2vec and fastText. The defaults are the first paper's."""

from typing import Annotated, Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from affectprep import costs
from affectprep.costs import Cost
from affectprep.embeddings.base import Trained, table_mb
from affectprep.settings import Added

MICROSECONDS = {  # for each word and epoch, at 100 dimensions and a window of ten
    "cbow": {"gensim": 1.1, "numba": 0.1},
    "skipgram": {"gensim": 5.1, "numba": 0.15},
    "fasttext-cbow": {"gensim": 2.3, "numba": 0.2},
    "fasttext-skipgram": {"gensim": 6.8, "numba": 0.25},
}


class Word2VecSettings(Trained):
    version = 2
    corpus_settings = frozenset({"min_count", "window"})

    backend: Annotated[Literal["gensim", "numba"], Added(was="gensim")] = "numba"
    """Our own trainer, or gensim's."""
    dimensions: PositiveInt = 300
    """The size of a word's vector."""
    window: PositiveInt = 5
    """The most words on either side that count as a word's context."""
    min_count: PositiveInt = 5
    """A word that occurs less often gets no vector of its own."""
    epochs: PositiveInt = 5
    """Passes over the corpus."""
    negatives: PositiveInt = 5
    """Noise words for each true word."""
    learning_rate: Annotated[PositiveFloat, Added(was=0.025)] = 0.025
    """The rate at the start. It falls evenly to 1/250 of that."""
    # Words with more than this share of the tokens are thinned out. 0 keeps all.
    subsample: Annotated[float, Field(ge=0, lt=1), Added(was=0.001)] = 0.001
    """Words that make up well over this share of the corpus are thinned out. 0 keeps all."""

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
        return {"gensim"} & {self.backend}

    def cost(self, words: int) -> Cost:
        seconds = 0.3 + words * self.epochs * self._microseconds() * 1e-6
        table = table_mb(words, self.min_count, self.dimensions)
        noise = table_mb(words, self.min_count, 64)
        return Cost(seconds, 500 + costs.block_mb(words) + 3 * table + noise, table)

    def _microseconds(self) -> float:
        if self.backend == "gensim":  # much of its time goes on waiting, at any width
            for_width, for_window = 0.6 + self.dimensions / 250, self.window / 10
        else:  # its skip-gram has a least number of noise words, and more at a higher rate
            for_width = 0.2 + self.dimensions / 125
            for_window = max(1, self.window / 10 * self.learning_rate / 0.025)
        each = MICROSECONDS[self.type][self.backend] * for_width
        return each if self.is_cbow else each * for_window


class FastTextSettings(Word2VecSettings):
    min_n: PositiveInt = 3
    """The shortest n-gram of characters."""
    max_n: PositiveInt = 3
    """The longest n-gram of characters."""
    buckets: PositiveInt = 2_000_000
    """The n-grams are hashed to at most so many vectors."""

    @model_validator(mode="after")
    def _gensim_survives(self) -> Self:
        if self.backend == "gensim" and self.is_cbow and self.learning_rate > 0.5:
            raise ValueError("at this rate gensim diverges and crashes. Lower its learning_rate.")
        return self

    def cost(self, words: int) -> Cost:
        ngram_lists = table_mb(words, self.min_count, 250)
        subwords = Cost(0, 1.5 * self.dimensions + ngram_lists, 0.075 * self.dimensions)
        return super().cost(words) + subwords
