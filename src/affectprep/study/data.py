"""What a study can set about its corpora, datasets, recipes and factors."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, NonNegativeInt, PositiveInt, model_validator

from affectprep.settings import Settings
from affectprep.sources.records import Task


def _number_as_text(column: Any) -> Any:
    """Not `text: yes`, which YAML reads as a boolean."""
    return str(column) if type(column) is int else column


Column = Annotated[str, BeforeValidator(_number_as_text)]  # its name, or its number from 1


class Corpus(Settings):
    path: Path | None = None  # of the user's own; otherwise the name is a built-in source's
    text: Column = ""  # the column or key, where it is not evident
    words: PositiveInt | None = None  # read only the first documents, up to so many words
    shards: PositiveInt = 1
    # On this corpus, in place of a model's own
    min_count: PositiveInt | None = None
    window: PositiveInt | None = None  # for word2vec and fastText


class Dataset(Settings):
    path: Path | None = None
    source: str = ""  # a built-in one, to have it under another name with other settings
    text: Column = ""
    label: Column = ""
    split: Column = ""  # a column that says train, validation or test
    task: Task | None = None
    folds: int | None = Field(None, ge=0, le=100)  # 0 for one split; unset, as in the papers
    test: float = Field(0.2, gt=0, lt=1)
    validation: float = Field(0.1, ge=0, lt=1)  # of what is not test
    train_rows: PositiveInt | None = None
    split_seed: NonNegativeInt = 0

    @model_validator(mode="after")
    def _consistent(self) -> "Dataset":
        if self.folds == 1:
            raise ValueError("`folds` is 0, for a single split, or at least 2")
        if self.path and self.source:
            raise ValueError("give either a `path` or a `source`")
        if not self.path and (self.text or self.label or self.split):
            raise ValueError("`text`, `label` and `split` name the columns of a file at `path`")
        return self


class OwnRecipe(Settings):
    factors: list[str]
    options: dict[str, dict[str, Any]] = Field(default_factory=dict)  # by factor
    lists: dict[str, Path] = Field(default_factory=dict)

    @model_validator(mode="before")
    @classmethod
    def _from_list(cls, data: Any) -> Any:
        return {"factors": data} if isinstance(data, list) else data


class PythonFactor(Settings):
    file: Path
    function: str = ""  # the factor's name with underscores, unless set
    after: str = "basic"
    takes: Literal["word", "sentence"] = "word"
    needs: tuple[Path, ...] = ()  # the modules and lists that it reads, so that editing one counts
