"""A BERT that others trained, in Hugging Face's layout."""

import json
import re
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Literal, Self

from pydantic import PositiveInt, model_validator

from affectprep.embeddings.base import Pretrained
from affectprep.embeddings.neural import Neural
from affectprep.embeddings.token_vectors import Contextual
from affectprep.errors import UserError
from affectprep.files import link
from affectprep.settings import Facts
from affectprep.sources.records import Hub

SHAPES = {  # by a part of the name
    "minilm-l3": (3, 384),
    "minilm-l6": (6, 384),
    "minilm": (12, 384),
    "tiny": (2, 128),
    "mini": (4, 256),
    "small": (12, 384),
    "large": (24, 1024),
    "": (12, 768),
}


class PretrainedBert(Neural, Pretrained):
    reads_raw = True

    type: Literal["pretrained-bert"]
    name: str = ""  # on Hugging Face...
    revision: str = "main"
    path: Path | None = None  # ...or a folder in its layout
    dimensions: PositiveInt | None = None  # only for estimates, where they guess wrongly
    feature_layers: PositiveInt = 4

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
                return config["num_hidden_layers"], config["hidden_size"]
        if stated := re.search(r"L-?(\d+)[-_]H-?(\d+)", self.name):
            return int(stated[1]), int(stated[2])
        return next(shape for hint, shape in SHAPES.items() if hint in self.name.lower())

    def take(self, origin: Path, folder: Path) -> Facts:
        name, weights = self.name or origin, sorted(origin.glob("model*.safetensors*"))
        if not weights or not all((origin / f).is_file() for f in ("config.json", "vocab.txt")):
            raise UserError(f"{name} needs config.json, vocab.txt and model.safetensors.")
        if (kind := json.loads((origin / "config.json").read_bytes()).get("model_type")) != "bert":
            raise UserError(f"{name} is a model of the type '{kind}', not a BERT.")
        for file in [*weights, *origin.glob("*config.json"), origin / "vocab.txt"]:
            # A user's folder may be edited in place, which a link would pass on.
            (shutil.copyfile if self.path else link)(file, folder / file.name)
        return {}

    def load_model(self, folder: Path) -> Contextual:
        from keras_hub.models import BertBackbone
        from tokenizers import BertWordPieceTokenizer

        from affectprep.embeddings.bert.features import Features

        file = folder / "tokenizer_config.json"
        options = json.loads(file.read_bytes()) if file.exists() else {}
        lowercase = options.get("do_lower_case", True)
        tokenizer = BertWordPieceTokenizer(str(folder / "vocab.txt"), lowercase=lowercase)
        backbone = BertBackbone.from_preset(str(folder.resolve()))
        return Features(backbone, tokenizer, self.feature_layers)
