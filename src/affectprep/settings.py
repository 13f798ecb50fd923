"""The base of everything that a study file can set."""

import re
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from affectprep.errors import unknown


def _path_safe(name: str) -> str:
    if not re.fullmatch(r"\w[\w.+-]{0,79}", name):
        raise ValueError(f"'{name}' is part of file names: use letters, digits and . _ + - only")
    return name


Name = Annotated[str, AfterValidator(_path_safe)]


def unlisted_default(value: Any) -> Any:
    """At this default a setting is no part of a digest, so entries stored without it stay valid."""
    return Field(value, exclude_if=lambda given: given == value)


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: Any) -> Any:
        """`name:` with nothing after it asks for the defaults."""
        for key in data if isinstance(data, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(unknown("key", str(key), cls.model_fields))
        return {} if data is None else data
