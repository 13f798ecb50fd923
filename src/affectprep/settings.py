"""The base of everything that a study file can set."""

from typing import Any

from pydantic import BaseModel, ConfigDict, model_validator

from affectprep.errors import unknown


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
