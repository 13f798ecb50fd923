"""A BERT, DistilBERT or RoBERTa that others trained, in Hugging Face's layout."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Literal, Self

from pydantic import PositiveInt, model_validator

from affectprep.embeddings import transformers
from affectprep.embeddings.base import Pretrained
from affectprep.embeddings.neural import Neural
from affectprep.embeddings.token_vectors import Contextual
from affectprep.settings import Facts
from affectprep.sources.records import Hub

SHAPES = {  # by a part of the name
    "minilm-l3": (3, 384),
    "minilm-l6": (6, 384),
    "minilm": (12, 384),
    "distil": (6, 768),
    "tiny": (2, 128),
    "mini": (4, 256),
    "small": (12, 384),
    "large": (24, 1024),
    "": (12, 768),
}


class PretrainedBert(Neural, Pretrained):
    reads_raw = True

    type: Literal["pretrained-bert"]
    name: str = ""
    """A model on Hugging Face."""
    revision: str = "main"
    """Its branch, tag or commit."""
    path: Path | None = None
    """A folder in Hugging Face's layout, in place of `name`."""
    dimensions: PositiveInt | None = None
    """Its width, for `plan`, if the name does not give that away."""
    feature_layers: PositiveInt = 4
    """A piece's vector is the mean of so many of the last layers."""

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        if bool(self.name) == bool(self.path):
            raise ValueError("give either a `name` or a `path`")
        return self

    @property
    def origin(self) -> Path | Hub:
        return self.path or Hub(self.name, self.revision)

    @property
    def width(self) -> int:
        return self.dimensions or self._shape[1]

    @property
    def parameters(self) -> float:
        return 12 * self._shape[0] * self.width**2

    @property
    def _shape(self) -> tuple[int, int]:
        """Its layers and dimensions. Planning asks no network, so a name must give them away."""
        with suppress(OSError, ValueError, KeyError):
            if self.path:
                config = json.loads((self.path / "config.json").read_bytes())
                names = (
                    ("n_layers", "dim") if "dim" in config else ("num_hidden_layers", "hidden_size")
                )
                return config[names[0]], config[names[1]]
        if stated := re.search(r"L-?(\d+)[-_]H-?(\d+)", self.name):
            return int(stated[1]), int(stated[2])
        return next(shape for hint, shape in SHAPES.items() if hint in self.name.lower())

    def take(self, origin: Path, folder: Path) -> Facts:
        # A user's folder may be edited in place, which a link would pass on.
        transformers.take(origin, folder, self.name or origin, may_link=not self.path)
        return {}

    def check(self) -> None:
        """By its config alone. If that is out of reach, the job that fetches it will say so."""
        from affectprep.sources.fetch import Unreachable, fetch_config

        with suppress(Unreachable):
            origin = self.origin
            folder = origin if isinstance(origin, Path) else fetch_config(origin)
            transformers.family(folder / "config.json", self.name or origin)

    def load_model(self, folder: Path) -> Contextual:
        from affectprep.embeddings.bert.features import Features

        tokenizer = transformers.load_tokenizer(folder, word_by_word=True)
        backbone = transformers.load_backbone(folder)
        return Features(backbone, tokenizer, self.feature_layers, backbone.hidden_dim)
