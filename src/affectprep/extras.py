"""The parts that the base install leaves out, and what to tell someone who lacks one."""

import shlex
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from affectprep.errors import UserError
from affectprep.project import ROOT

MODULES = {  # by extra; pyproject.toml has the packages
    "study": ("snakemake", "matplotlib", "mwparserfromhell", "h5py", "rattler"),
    "neural": ("tensorflow", "keras", "keras_hub"),
    "negex": ("spacy", "negspacy"),
    "parquet": ("pyarrow",),
    "jax": ("jax", "keras", "keras_hub"),
    "gensim": ("gensim",),  # no extra of pip's, as it has no wheel for this Python
}


def of_backend(backend: str | None) -> set[str]:
    """For a Keras model. A machine that is set up for JAX often has no TensorFlow."""
    return {"jax" if backend == "jax" else "neural"}


def missing(extras: Iterable[str]) -> list[str]:
    return sorted(extra for extra in set(extras) if not all(map(find_spec, MODULES[extra])))


def install_command(extras: list[str]) -> str:
    commands = []
    if for_pip := [extra for extra in extras if extra != "gensim"]:
        commands.append(f"pip install 'affectprep[{','.join(for_pip)}]'")
    if "gensim" in extras:
        commands.append(shlex.join(["bash", str(ROOT / "envs/build-gensim.sh"), sys.executable]))
    return " && ".join(commands)


def require(extras: Iterable[str], what: str) -> None:
    if absent := missing(extras):
        raise UserError(f"{what} needs more than is installed. Run: {install_command(absent)}")


@contextmanager
def naming_extras() -> Iterator[None]:
    """For what no plan foresees, such as a file that turns out to be Parquet."""
    try:
        yield
    except ModuleNotFoundError as error:
        module = str(error.name).partition(".")[0]
        if extras := [extra for extra, modules in MODULES.items() if module in modules]:
            raise UserError(f"this needs {module}. Run: {install_command(extras[:1])}") from None
        raise
