"""From sources to raw text, splits and lexicons."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from affectprep.errors import UserError
from affectprep.files import content_digest, link_files, read_json, write_json
from affectprep.sources import corpora, reading, splits
from affectprep.sources.archives import members
from affectprep.sources.own import read_own
from affectprep.sources.records import sources
from affectprep.sources.rows import Row
from affectprep.sources.wikitext import plain
from affectprep.study import editions
from affectprep.study.store import FILES, RECORD, Entry
from affectprep.text.raw import read_documents, write_documents


def fetch(entry: Entry, folder: Path, threads: int) -> None:
    files, edition = fetch_edition(entry)
    link_files(files, folder / FILES)  # its own links, so that the cache may be emptied
    if edition != entry.settings.get("edition", ""):
        raise UserError(f"{entry.name} changed while the study ran. Run it again.")


def fetch_edition(entry: Entry) -> tuple[Path, str]:
    """A source's files and, unless it has a fingerprint, their edition. The store notes that."""
    from affectprep.sources.fetch import fetch, fetch_model

    settings = entry.settings
    if "hub" in settings:
        known = settings["edition"] != editions.UNKNOWN
        files = fetch_model(settings["hub"], settings["edition" if known else "revision"])
        name, edition = f"{settings['hub']}@{settings['revision']}", files.name
    else:
        files = fetch(sources()[entry.name])
        if "edition" not in settings:
            return files, ""
        name, edition = entry.name, content_digest(files)
    editions.note(name, entry.store, edition)
    return files, edition


def lexicons(entry: Entry, folder: Path, threads: int) -> None:
    from affectprep.text.lexicons.build import build_lexicons

    build_lexicons({name: entry.input(name) / FILES for name in entry.inputs}, folder)


def read(entry: Entry, folder: Path, threads: int) -> dict[str, Any]:
    settings, path = entry.settings, entry.job.get("path")
    if settings["kind"] == "corpus":
        return _read_corpus(entry, folder)

    if path:
        data = read_own(path, settings["text"], settings["label"], settings["split"])
    else:
        data = reading.read_dataset(sources()[entry.name], entry.input("source") / FILES)
    write_documents((row.text for row in data.rows), folder)
    _, labels, parts = zip(*data.rows, strict=True)
    write_json(folder / "labels.json", {"labels": labels, "parts": parts})
    return {"summary": data.summary(), "notes": data.notes}


def split(entry: Entry, folder: Path, threads: int) -> dict[str, Any]:
    text = entry.input("text")
    known = read_json(text / "labels.json")
    rows = list(map(Row, read_documents(text), known["labels"], known["parts"]))
    try:
        made = splits.split(rows, **{k: v for k, v in entry.settings.items() if k != "tokenizer"})
    except UserError as error:
        name = entry.inputs["text"][0].job.get("path", entry.name)
        raise UserError(f"{name}: {error}") from None
    made.save(folder)
    read = entry.inputs["text"][0].record()
    return {
        "rows": {part: len(made.rows(0, role)) for role, part in enumerate(splits.PARTS)},
        "left_out": read["summary"]["left_out"] | made.left_out,
        "notes": read["notes"],
    }


def _read_corpus(entry: Entry, folder: Path) -> dict[str, Any]:
    settings, share, facts = entry.settings, (entry.shard, entry.shards), {}
    if path := entry.job.get("path"):
        documents = corpora.documents(members(path, "*", *share), settings["text"])
    else:
        source = entry.input("source")
        documents = reading.read(sources()[entry.name], source / FILES, *share)
        # Fetched again, a source may be packed otherwise, and its bytes then fall to other shards.
        facts["fetched"] = (source / RECORD).stat().st_mtime_ns
    return facts | {"documents": write_documents(_up_to(settings["words"], documents), folder)}


def _up_to(words: int | None, documents: Iterable[str]) -> Iterator[str]:
    if words is None:
        yield from documents
        return
    for document in map(plain, documents):
        yield document
        words -= len(document.split())
        if words <= 0:
            return
