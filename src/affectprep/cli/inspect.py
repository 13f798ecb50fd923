import json
from pathlib import Path

from affectprep.errors import UserError, unknown
from affectprep.sources.fetch import fetch
from affectprep.sources.own import read_own
from affectprep.sources.reading import read_dataset
from affectprep.sources.records import names_of, sources
from affectprep.sources.rows import Labelled


def inspect(name: str, columns: dict[str, str], as_json: bool) -> None:
    data = read_named(name, columns)
    print(json.dumps(data.summary(), indent=2, ensure_ascii=False) if as_json else describe(data))


def read_named(name: str, columns: dict[str, str]) -> Labelled:
    """A built-in name wins over a file of that name, which `./name` reaches."""
    if name in names_of("dataset"):
        if any(columns.values()):
            raise UserError(
                f"{name} is built in, and its columns are fixed. For a file, write ./{name}."
            )
        return read_dataset(sources()[name], fetch(sources()[name]))
    if Path(name).exists() or {".", "/"} & set(name):
        return read_own(Path(name), **columns)
    raise UserError(unknown("dataset", name, names_of("dataset")))


def describe(data: Labelled) -> str:
    summary = data.summary()
    lines = {f"{role} column": repr(name) for role, name in data.columns.items()} | {
        "rows": f"{summary['rows']:,}",
        "labels": ", ".join(f"{label!r} {count:,}" for label, count in summary["labels"].items()),
        "own split": _counts(summary["parts"]),
        "duplicates": f"{summary['duplicates']:,} (equal texts stay on one side of a split)",
        "empty": f"{summary['empty']:,}",
        "left out": _counts(summary["left_out"]),
        "fingerprint": summary["fingerprint"],
    }
    shown = [*lines.items(), *(("note", note) for note in data.notes)]
    return "\n".join(f"{name:13} {value}" for name, value in shown)


def _counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts.items()) or "none"
