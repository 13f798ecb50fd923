"""The base of everything that a study file can set."""

import pkgutil
import re
from dataclasses import dataclass
from importlib import import_module
from typing import Annotated, Any, ClassVar, Literal, Self, get_args

from pydantic import AfterValidator, BaseModel, ConfigDict, model_validator

from affectprep.errors import unknown


def _path_safe(name: str) -> str:
    if not re.fullmatch(r"\w[\w.+-]{0,79}", name):
        raise ValueError(f"'{name}' is part of file names: use letters, digits and . _ + - only")
    return name


Name = Annotated[str, AfterValidator(_path_safe)]
Device = Literal["cpu", "gpu", "tpu"]
Backend = Literal["tensorflow", "jax"]
type Facts = dict[str, Any]  # what a job found out, for its record


def with_a_backend_for_its_device(settings: Any) -> Any:
    """TensorFlow's usual build has no kernels for a TPU."""
    is_on_tpu = isinstance(settings, dict) and settings.get("device") == "tpu"
    return {"backend": "jax"} | settings if is_on_tpu else settings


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


@dataclass(frozen=True)
class Added:
    """Marks a setting that is newer than some stored results: `Annotated[int, Added(was=1)]`.

    `was` is the value that gives the behaviour of before, whatever the default is or becomes.
    """

    was: Any


class Component(Settings):
    """An embedding or a classifier. Its fields are the keys of a study file."""

    version: ClassVar[int] = 1  # raise it when the output changes under the same settings
    usage: ClassVar[frozenset[str]] = frozenset()  # the settings that change no output

    type: str

    @property
    def extras(self) -> set[str]:
        """The pip extras that it needs."""
        return set()

    def identity(self) -> dict[str, Any]:
        """All that decides its output. No default has a part in it."""
        as_before = {name for name, was in self._added().items() if getattr(self, name) == was}
        found = self.model_dump(mode="json", exclude={*self.usage, *as_before})
        return found | {"version": self.version} if self.version > 1 else found

    @classmethod
    def as_stored(cls, settings: dict[str, Any]) -> Self:
        """From settings that an earlier version may have written."""
        return cls(**cls._added() | settings)

    @classmethod
    def _added(cls) -> dict[str, Any]:
        marks = ((name, mark) for name, f in cls.model_fields.items() for mark in f.metadata)
        return {name: mark.was for name, mark in marks if isinstance(mark, Added)}


def types_in[C: type[Component]](package: str, base: C) -> dict[str, C]:
    """The components that a package's modules define, by the names that their `type` allows."""
    found: dict[str, C] = {}
    for module in pkgutil.iter_modules(import_module(package).__path__, f"{package}."):
        for value in vars(import_module(module.name)).values():
            if isinstance(value, type(base)) and issubclass(value, base):
                names = get_args(value.model_fields["type"].annotation)
                found |= dict.fromkeys(names if value.__module__ == module.name else (), value)
    return found
