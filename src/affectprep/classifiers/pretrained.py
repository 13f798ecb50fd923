"""What the classifiers share that are built on a pretrained transformer."""

from pathlib import Path
from typing import Any, Self

from pydantic import model_validator

from affectprep.classifiers.base import Classifier


class OnPretrained[X](Classifier[X]):
    reads_raw = True

    name: str
    """A model on Hugging Face. It stays as it was first fetched."""
    revision: str = "main"
    """Its branch, tag or commit."""
    path: Path | None = None
    """A folder in Hugging Face's layout, in place of `name`."""

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        if self.path and self.name != type(self).model_fields["name"].default:
            raise ValueError("give either a `name` or a `path`")
        return self

    def identity(self) -> dict[str, Any]:
        """The model's own files stand for where it is from."""
        origin = "name", "revision", "path"
        return {key: value for key, value in super().identity().items() if key not in origin}
