"""What a study can set about each embedding model. The defaults are those of the papers."""

from pathlib import Path
from typing import ClassVar, Literal, Self

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from affectprep.settings import Settings, unlisted_default


class Model(Settings):
    module: ClassVar[str]
    contextual: ClassVar[bool] = False
    pretrained: ClassVar[bool] = False
    # These say how a study uses the model, and so are no part of an embedding's identity.
    usage: ClassVar[set[str]] = {
        "set_a",
        "replicates",
        "max_features_gb",
        "mix",
        "feature_layers",
        "checkpoint_every",
        "memory_mb",
    }

    type: str
    set_a: str = "all-stop"  # the recipe that `set-a` means for this model in a table
    replicates: PositiveInt | None = None  # the study's, unless set
    threads: PositiveInt = 1  # several are faster, but not repeatable to the bit

    @property
    def version(self) -> int:
        """Raise it when this model's output changes, and no other's."""
        return 1


class Word2Vec(Model):
    module = "word2vec"
    type: Literal["cbow", "skipgram"]
    backend: Literal["gensim", "numba"] = unlisted_default("gensim")
    dimensions: PositiveInt = 300
    window: PositiveInt = 5
    min_count: PositiveInt = 5
    epochs: PositiveInt = 5
    negatives: PositiveInt = 5


class FastText(Word2Vec):
    module = "fasttext"
    type: Literal["fasttext-cbow", "fasttext-skipgram"]  # type: ignore[assignment]
    min_n: PositiveInt = 3
    max_n: PositiveInt = 3
    buckets: PositiveInt = 2_000_000


class Glove(Model):
    module = "glove"
    type: Literal["glove"]
    backend: Literal["numba", "glove-python"] = "numba"
    dimensions: PositiveInt = 300
    window: int = Field(10, ge=1, le=20)
    min_count: PositiveInt = 5
    epochs: PositiveInt = 100
    learning_rate: PositiveFloat = 0.05
    x_max: PositiveFloat = 100
    alpha: PositiveFloat = 0.75
    memory_mb: PositiveInt = 1024  # for co-occurrences; what is more waits on disk


class Neural(Model):
    """Run by Keras."""

    contextual = True
    backend: Literal["tensorflow", "jax"] = "tensorflow"
    device: Literal["cpu", "gpu", "tpu"] = "cpu"
    devices: PositiveInt = 1
    max_features_gb: float = Field(16, ge=0)  # a dataset with more features has them streamed


class Elmo(Neural):
    module = "elmo"
    type: Literal["elmo"]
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
    def dimensions(self) -> int:
        return 2 * self.projection


class Bert(Neural):
    module = "bert"
    type: Literal["bert"]
    layers: PositiveInt = 24
    dimensions: PositiveInt = 1024
    heads: PositiveInt = 16
    vocabulary: int = Field(30_000, ge=100)
    length: int = Field(512, ge=8)
    dropout: float = Field(0.1, ge=0, lt=1)
    masking: float = Field(0.15, gt=0, lt=1)
    next_sentence: bool = True
    head_start: bool = unlisted_default(False)
    batch: PositiveInt = 256
    tokens: PositiveInt = 1_000_000 * 256 * 512  # the budget, in word pieces
    learning_rate: PositiveFloat = 1e-4
    warmup: float = Field(0.01, ge=0, lt=1)  # as a share of the steps
    weight_decay: float = Field(0.01, ge=0)
    feature_layers: PositiveInt = 4  # the last ones, averaged
    checkpoint_every: PositiveInt = 1000  # steps

    @model_validator(mode="after")
    def _heads_divide_the_width(self) -> Self:
        if self.dimensions % self.heads:
            raise ValueError(f"{self.heads} heads do not divide {self.dimensions} dimensions")
        return self


class PublishedVectors(Model):
    """A baseline that is a source record."""

    module = "pretrained"
    pretrained = True
    dimensions: ClassVar[int] = 300  # only for estimates
    type: Literal["sswe", "ewe", "deepmoji"]


class VectorFile(Model):
    module = "pretrained"
    pretrained = True
    dimensions: ClassVar[int] = 300  # only for estimates
    type: Literal["vectors"]
    path: Path  # word2vec (text or binary), GloVe or fastText (.vec or .bin)


class PretrainedBert(Neural):
    module = "pretrained_bert"
    pretrained = True
    type: Literal["pretrained-bert"]
    name: str = ""  # on Hugging Face...
    revision: str = "main"
    path: Path | None = None  # ...or a folder in its layout
    dimensions: PositiveInt = 768  # only for estimates
    feature_layers: PositiveInt = 4

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        if bool(self.name) == bool(self.path):
            raise ValueError("give either a `name` or a `path`")
        return self


TYPES: dict[str, type[Model]] = {
    "cbow": Word2Vec,
    "skipgram": Word2Vec,
    "fasttext-cbow": FastText,
    "fasttext-skipgram": FastText,
    "glove": Glove,
    "elmo": Elmo,
    "bert": Bert,
    "sswe": PublishedVectors,
    "ewe": PublishedVectors,
    "deepmoji": PublishedVectors,
    "vectors": VectorFile,
    "pretrained-bert": PretrainedBert,
}
# The best Set A recipe of each model in the first paper's Table 6; `all-stop` for the others.
BEST_SET_A = {"cbow": "all-stem", "fasttext-cbow": "all-stem", "glove": "all"}
