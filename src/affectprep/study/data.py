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
    path: Path | None = None
    """Your own file or folder. Without it, the name is that of a built-in corpus."""
    sources: tuple[str, ...] = ()
    """Built-in corpora to make it of. Each gives an equal share of its `words`."""
    text: Column = ""
    """The column or key that holds the text, where that is not evident."""
    words: PositiveInt | None = None
    """Only the first documents are read, up to so many words."""
    shards: PositiveInt = 1
    """Jobs that share the reading and the cleaning. It changes no result."""
    # On this corpus, in place of a model's own
    min_count: PositiveInt | None = None
    """Each model's `min_count` on this corpus, in place of its own."""
    window: PositiveInt | None = None
    """word2vec's and fastText's `window` on this corpus, in place of their own."""

    @model_validator(mode="after")
    def _consistent(self) -> Corpus:
        if self.sources and self.path:
            raise ValueError("give either a `path` or `sources`")
        if self.sources and not self.words:
            raise ValueError("`sources` needs `words`, which they share")
        if len(set(self.sources)) < len(self.sources):
            raise ValueError("a source is named twice")
        return self

    def built_in(self, name: str) -> tuple[str, ...]:
        """The sources that it is read from."""
        return () if self.path else self.sources or (name,)


class Dataset(Settings):
    path: Path | None = None
    """Your own file or folder. Without it, the name is that of a built-in dataset."""
    source: str = ""
    """A built-in dataset, to have it under a second name with other settings."""
    text: Column = ""
    """The column of the texts, where that is not evident."""
    label: Column = ""
    """The column of the labels, where that is not evident."""
    split: Column = ""
    """A column that says train, validation or test."""
    task: Task | None = None
    """It picks Set C. Unless set, a built-in dataset's own, or else sentiment."""
    folds: int | None = Field(None, ge=0, le=100)
    """0 for a single split. Folds test every row, which narrows the intervals. Unless set, as in
    the papers."""
    test: float = Field(0.2, gt=0, lt=1)
    """The share of all rows that is tested on, in a single split."""
    validation: float = Field(0.1, ge=0, lt=1)
    """The share of the other rows that is kept to stop and choose on. The LSTM needs some."""
    train_rows: PositiveInt | None = None
    """A limit on the training rows alone."""
    split_seed: NonNegativeInt = 0
    """The seed of the split."""

    @model_validator(mode="after")
    def _consistent(self) -> Dataset:
        if self.folds == 1:
            raise ValueError("`folds` is 0, for a single split, or at least 2")
        if self.path and self.source:
            raise ValueError("give either a `path` or a `source`")
        if not self.path and (self.text or self.label or self.split):
            raise ValueError("`text`, `label` and `split` name the columns of a file at `path`")
        return self

    def built_in(self, name: str) -> tuple[str, ...]:
        """The source that it is read from, if any."""
        return () if self.path else (self.source or name,)


class OwnRecipe(Settings):
    factors: list[str]
    """Its factors. A recipe's name stands for that recipe's."""
    options: dict[str, dict[str, Any]] = Field(default_factory=dict)
    """The options of its factors, by factor."""
    lists: dict[str, Path] = Field(default_factory=dict)
    """Files in place of built-in word lists, by list."""

    @model_validator(mode="before")
    @classmethod
    def _from_list(cls, data: Any) -> Any:
        return {"factors": data} if isinstance(data, list) else data


class PythonFactor(Settings):
    file: Path
    """A Python file."""
    function: str = ""
    """Unless set, the factor's name, with underscores."""
    after: str = "basic"
    """The built-in factor whose place in the order it follows."""
    takes: Literal["word", "sentence"] = "word"
    """Whether the function gets a word, or a sentence's tokens."""
    needs: tuple[Path, ...] = ()
    """The other files and folders that it reads or imports."""
