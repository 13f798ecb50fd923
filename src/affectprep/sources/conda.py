"""NLTK's data by way of conda-forge, for networks that reach package registries only."""

import asyncio
import json
import pickle
import tarfile
import zipfile
from contextlib import ExitStack
from pathlib import Path, PurePosixPath
from typing import Any

from filelock import FileLock
from tqdm import tqdm

from affectprep.errors import UserError
from affectprep.files import cache_folder, file_digest, whole_folder
from affectprep.sources.download import download
from affectprep.sources.records import sources

PACKAGE = "nltk_data ==2022.05.27 ha770c72_0"
SHA256 = "d29646b53ef23631c7ce77058ef4523531b31b307e960c5225a4af2c0690ef3e"
ROOT = "lib/nltk_data/"


def mirror() -> Path:
    """A folder with the archives that NLTK's own site has. The package is unpacked once."""
    folder = cache_folder() / "conda-forge"
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            download(package_address(), package := folder.with_name("nltk_data.tar.bz2"))
            try:
                # This check also vouches for the pickle inside.
                if file_digest(package) != SHA256:
                    raise UserError("conda-forge's nltk_data was altered: its digest differs.")
                with whole_folder(folder) as partial:
                    _repack(package, partial / "nltk")
            finally:
                package.unlink()
    return folder


def package_address() -> str:
    """Found by channel name. It is a linux-64 package, but holds only data."""
    from rattler import Gateway

    try:
        query = Gateway().query(["conda-forge"], ["linux-64"], [PACKAGE], recursive=False)
        return str(asyncio.run(query)[0][0].url)
    except Exception as error:  # rattler's errors share no base class
        raise UserError(f"conda-forge's nltk_data could not be found ({error}).") from error


def _repack(package: Path, folder: Path) -> None:
    folder.mkdir()
    with ExitStack() as stack:
        archives = {
            f"{ROOT}{part}/": stack.enter_context(zipfile.ZipFile(folder / file, "w"))
            for source in sources().values()
            for part, file in zip(source.conda, source.files, strict=False)
        }
        size = package.stat().st_size
        raw = stack.enter_context(package.open("rb"))
        stream: Any = stack.enter_context(
            tqdm.wrapattr(raw, "read", size, desc="unpacking", delay=2)
        )
        tar = stack.enter_context(tarfile.open(fileobj=stream, mode="r:bz2"))
        for entry in tar:
            prefix = "/".join(entry.name.split("/")[:4]) + "/"
            if prefix in archives and (file := tar.extractfile(entry)):
                _add(archives[prefix], entry.name.split("/", 3)[3], file.read())


def _add(archive: zipfile.ZipFile, name: str, data: bytes) -> None:
    if not name.endswith(".pickle"):
        archive.writestr(name, data)
        return
    # The package predates NLTK's move from a pickled tagger to JSON.
    stem = PurePosixPath(name).stem + "_eng"
    weights, tagdict, classes = pickle.loads(data)
    for part, value in {"weights": weights, "tagdict": tagdict, "classes": sorted(classes)}.items():
        archive.writestr(f"{stem}/{stem}.{part}.json", json.dumps(value))
