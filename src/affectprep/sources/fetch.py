"""Bring a source into the cache. It counts as there only once it is verified."""

import os
import re
import shutil
import sys
from collections.abc import Callable
from contextlib import nullcontext, suppress
from functools import partial
from pathlib import Path
from urllib.parse import quote

from filelock import FileLock

from affectprep.errors import UserError
from affectprep.extras import naming_extras
from affectprep.files import content_digest, digest, files_digest, link
from affectprep.sources import conda
from affectprep.sources.download import Missing, Unfinished, download
from affectprep.sources.places import by_hand, cached, files_at_hand
from affectprep.sources.reading import read, verify
from affectprep.sources.records import Hub, Source

type Route = Callable[[Source, Path], None]  # puts a source's files into a folder


class Unreachable(UserError):
    """A model could not be fetched."""


def fetch(source: Source) -> Path:
    """The cache's folder with the source's files."""
    folder = cached(source)
    folder.parent.mkdir(parents=True, exist_ok=True)
    # With no fingerprint to go by, the files that the user has put in place win over the cache.
    at_hand = {} if source.fingerprint else files_at_hand(source)
    routes = _routes(source)
    if at_hand:
        routes = {str(next(iter(at_hand.values())).parent): partial(_take_all, at_hand)}
    with FileLock(f"{folder}.lock"):
        with suppress(UserError):
            if not at_hand or files_digest(at_hand) == content_digest(folder):
                verify(source, read(source, folder))
                return folder
        failures, is_begun = [], False
        for name, route in routes.items():
            fresh = folder.with_name(
                f".{folder.name}.{digest([name, source.fingerprint])}.unfinished"
            )
            fresh.mkdir(exist_ok=True)
            try:
                route(source, fresh)
                verify(source, read(source, fresh))
            except UserError as error:
                failures.append(f"  From {name}: {str(error).replace(f'{fresh}{os.sep}', '')}")
                if isinstance(error, Unfinished) and any(f.is_file() for f in fresh.rglob("*")):
                    is_begun = True
                else:  # there is no telling which of the files is the bad one
                    shutil.rmtree(fresh)
                continue
            shutil.rmtree(folder, ignore_errors=True)
            fresh.rename(folder)
            for other in folder.parent.glob(f".{folder.name}.*.unfinished"):
                shutil.rmtree(other)
            return folder
    raise UserError(
        "\n".join([f"Could not get {source.name}.", *failures, _advice(source, is_begun)])
    )


def fetch_model(model: Hub) -> Path:
    """From Hugging Face, by that client and its own settings. The folder is named by commit."""
    if not model.as_encoder:
        wanted = [
            "config.json",
            "tokenizer_config.json",
            "vocab.txt",
            "tokenizer.json",
            "model*.safetensors*",
        ]
        return _snapshot(model, wanted)
    first = ["config.json", "tokenizer.json"]  # asked for again, or the client may warn of no match
    folder = _snapshot(model, first)
    if is_of_berts_family(folder):
        _snapshot(model, [*first, "model.safetensors"])
    if not (folder / "model.safetensors").exists() or not is_of_berts_family(folder):
        _snapshot(model, [*first, "model.onnx*", "onnx/model.onnx*"])
    return folder


def fetch_config(model: Hub) -> Path:
    return _snapshot(model, ["config.json"])


def is_of_berts_family(folder: Path) -> bool:
    config = folder / "config.json"
    kinds = rb'"model_type":\s*"(bert|distilbert|(xlm-)?roberta)"'
    return config.is_file() and bool(re.search(kinds, config.read_bytes()))


def _snapshot(model: Hub, wanted: list[str]) -> Path:
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils import disable_progress_bars

    try:
        with nullcontext() if sys.stderr.isatty() else disable_progress_bars():
            return Path(
                snapshot_download(model.name, revision=model.revision, allow_patterns=wanted)
            )
    except Exception as error:  # the client's errors share no base class
        cause = str(error).strip().partition("\n")[0]
        raise Unreachable(f"Could not get {model.name} from Hugging Face: {cause}") from error


def _routes(source: Source) -> dict[str, Route]:
    routes: dict[str, Route] = {}
    if source.login:
        routes[str(by_hand())] = partial(_from_mirror, str(by_hand()))
    mirror = os.environ.get("AFFECTPREP_MIRROR")
    if mirror and mirror != "conda-forge":
        return routes | {f"the mirror {mirror}": partial(_from_mirror, mirror)}
    if not mirror and not source.login:
        routes["its origin"] = _from_origin
    if mirror or source.conda:
        routes["conda-forge"] = _from_conda
    return routes


def _from_origin(source: Source, folder: Path) -> None:
    for name in source.file_names():
        (folder / name).parent.mkdir(exist_ok=True)
        download(source.address(name), folder / name)


def _from_conda(source: Source, folder: Path) -> None:
    if not source.conda:
        raise UserError("it has only NLTK's data.")
    with naming_extras():
        _from_mirror(str(conda.mirror()), source, folder)


def _take_all(files: dict[str, Path], source: Source, folder: Path) -> None:
    """A mirror's are copied, so that damage to the store leaves them whole."""
    for name, file in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (link if file.is_relative_to(by_hand()) else shutil.copyfile)(file, folder / name)


def _from_mirror(mirror: str, source: Source, folder: Path) -> None:
    def get(name: str) -> None:
        relative = f"{source.folder or source.name}/{name}"
        (folder / name).parent.mkdir(exist_ok=True)
        has_packed = (folder / f"{name}.gz").exists()  # from an earlier try
        for suffix in (".gz",) if has_packed else ("", ".gz"):
            if mirror.startswith(("http://", "https://")):
                with suppress(Missing):
                    address = f"{mirror.rstrip('/')}/{quote(relative)}{suffix}"
                    return download(address, folder / (name + suffix))
            elif (file := Path(mirror.removeprefix("file://"), relative + suffix)).is_file():
                shutil.copyfile(file, folder / (name + suffix))
                return None
        raise Missing(f"{relative} is missing.")

    try:
        for name in source.file_names():
            get(name)
    except Missing:
        if not source.repacked:
            raise
        for name in source.repacked:
            get(name)


def _advice(source: Source, is_begun: bool) -> str:
    if source.login:
        files = ", ".join(source.file_names())
        return (
            f"It needs a login. Get {files} from {source.login} and put in"
            f" {by_hand() / source.name}."
        )
    kept = (
        "What has come is kept. Run it again later" if is_begun else "Nothing was kept. Try again"
    )
    return (
        f"{kept}, or set AFFECTPREP_MIRROR to a folder or URL that has "
        f"{source.folder or source.name}/{source.file_names()[0]}."
    )
