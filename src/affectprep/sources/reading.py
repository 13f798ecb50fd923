"""Read a built-in source from its files, and check that it is what its record says."""

import csv
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from affectprep.errors import UserError
from affectprep.sources import corpora, published, vector_files
from affectprep.sources.archives import members
from affectprep.sources.records import Source
from affectprep.sources.rows import Labelled, fingerprint


def read(source: Source, folder: Path, shard: int = 0, shards: int = 1) -> Iterator[Any]:
    """A corpus's documents, a dataset's rows, or the parts of some language data."""
    reader = getattr(
        {"corpus": corpora, "vectors": vector_files}.get(source.kind, published), source.reader
    )
    options: dict[str, Any] = dict(source.options)
    skip = options.pop("skip", None)
    try:
        for item in reader(members(folder, source.members, shard, shards), **options):
            if not (skip and item.label in skip):
                yield item
    except (ValueError, LookupError, AttributeError, ZeroDivisionError, csv.Error) as error:
        raise UserError(f"it is not in the format of {source.name} ({error!r}).") from error


def verify(source: Source, items: Iterable[Any]) -> None:
    found, count = fingerprint(items) if source.fingerprint else ("", sum(1 for _ in items))
    what = {"corpus": "documents", "dataset": "rows", "vectors": "words"}.get(source.kind, "parts")
    if count < source.count or (count > source.count and source.kind == "dataset"):
        raise UserError(f"it has {count:,} {what}, but {source.name} has {source.count:,}.")
    if found != source.fingerprint:
        raise UserError(f"its content was altered: the digest of its {what} is not the pinned one.")


def read_dataset(source: Source, folder: Path) -> Labelled:
    try:
        rows = list(read(source, folder))
        verify(source, rows)
    except UserError as error:
        raise UserError(f"{folder}: {error} Delete that folder and run again.") from error
    return Labelled(rows)
