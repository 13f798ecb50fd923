"""What is known about each built-in source. The records themselves are in records.yaml."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

import yaml
from pydantic import BaseModel, ConfigDict

Task = Literal["sentiment", "sarcasm", "emotion"]


class Source(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str
    kind: Literal["corpus", "dataset", "language", "vectors"]
    reader: str
    makers: str
    terms: str

    files: list[str]  # `{00..99}` stands for a range
    origin: str = ""  # a file's address is this and its name...
    addresses: dict[str, str] = {}  # ...unless it has one here
    login: str = ""  # the page to download it from by hand
    folder: str = ""  # in a mirror, if it is not the source's name
    repacked: list[str] = []  # other files with the same content, which a mirror may hold instead
    conda: list[str] = []  # the folders of conda-forge's nltk_data that hold it

    members: str = "*"  # the files, or archive members, that are read
    options: dict[str, str | int | list[str]] = {}  # for the reader
    fingerprint: str = ""  # of what the reader gives, so it holds for any wrapping
    count: int = 0  # of rows or documents; a lower bound for a source that has no fingerprint

    task: Task = "sentiment"
    folds: int = 0  # 0 for a single split
    words: int = 0  # roughly, for estimates of time and memory
    stands_for: str = ""  # the paper's source that this one replaces

    @property
    def is_divisible(self) -> bool:
        """Whether several jobs can each read a part of it."""
        return self.reader == "documents" and "first" not in self.options

    def file_names(self) -> list[str]:
        names = []
        for name in self.files:
            if span := re.search(r"\{(\d+)\.\.(\d+)\}", name):
                numbers = range(int(span[1]), int(span[2]) + 1)
                names += [name.replace(span[0], str(n).zfill(len(span[1]))) for n in numbers]
            else:
                names.append(name)
        return names

    def address(self, file: str) -> str:
        return self.addresses.get(file, self.origin + file)


@dataclass(frozen=True)
class Hub:
    """A model on Hugging Face."""

    name: str
    revision: str
    as_encoder: bool = False  # which needs other files than Keras does
    makers: str = "See its page on Hugging Face."
    terms: str = "See there."
    words: int = 0


@cache
def sources() -> dict[str, Source]:
    records = yaml.safe_load(Path(__file__).with_name("records.yaml").read_bytes())
    return {name: Source(name=name, **record) for name, record in records.items()}


def names_of(kind: str) -> list[str]:
    return [name for name, source in sources().items() if source.kind == kind]
