"""What each file in a study's folder was made from, which its path does not show.

A cell records that itself. Any other output has a stamp, which the job that wrote it leaves. So no
file can pass for this study's because of what some other run meant to write.
"""

import shutil
from functools import cached_property
from pathlib import Path
from typing import Any

from affectprep.errors import UserError
from affectprep.files import Damaged, content_digest, digest, read_json, write_json
from affectprep.study.cells import Cell
from affectprep.study.plan import Plan
from affectprep.study.tables import Datasets

REPORT_VERSION = 5
STAMPS, ANSWER = ".stamps", "answer.txt"
SUMMARIES = {  # by the rule that writes them
    "scores": ["scores.csv"],
    "claims": ["claims.md", "claims.csv"],
    "audit": ["audit.md", "audit.csv"],
    "report": ["report.html", "figures", ANSWER],
}
# Version 0.1.0 listed its files in one ledger. Later versions cannot make them again.
OLD_LEDGER, OLD_RESULTS = ".digests.json", "affectprep-0.1.0"


class Ledger:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.folder = plan, plan.folder

    def files_of(self, output: str) -> list[Path]:
        """An output is a summary, a table, or a model's part of a table."""
        if output in SUMMARIES:
            return [self.folder / name for name in SUMMARIES[output]]
        return list(map(Path, self.plan.table_files(output)))

    def target_named(self, target: str) -> str:
        """The cell or output that one of Snakemake's targets means, which may be a file of it."""
        path, folder = Path(target).resolve(), self.folder.resolve()
        if not path.is_relative_to(folder):
            return "report" if target == "all" else target
        name = path.relative_to(folder).as_posix()
        kind, _, rest = name.rpartition(".")[0].partition("/")
        if kind in ("cells", "tables"):
            return rest if kind == "cells" else rest.replace("/", ":")
        return next((output for output, files in SUMMARIES.items() if name in files), target)

    def stamp(self, output: str, finished: bool) -> None:
        """Once its files are written. If it shows only a part, Snakemake will write it again."""
        files = {
            file.relative_to(self.folder).as_posix(): content_digest(file)
            for file in self.files_of(output)
        }
        made = {"digest": self.digests[output], "finished": finished, "files": files}
        write_json(self._stamp_path(output), made)

    def is_finished(self, output: str) -> bool:
        return bool(self._valid_stamp(output).get("finished"))

    def stale(self) -> list[Path]:
        """The files that other settings made, or that are no longer as they were written."""
        found = [
            file
            for path in self.folder.glob("cells/*/*/*/*.json")
            if not self._is_current(path)
            for file in (path, path.with_suffix(".npz"))
        ]
        for output in self.digests:
            if not self._valid_stamp(output):
                found += self.files_of(output)
        for stamp in self.folder.glob(f"{STAMPS}/*.json"):
            if (output := stamp.stem.replace("=", ":")) not in self.digests:  # no longer a table
                found += [*self.files_of(output), stamp]
        return [path for path in found if path.exists()]

    def outdated(self) -> list[Path]:
        """What Snakemake must write again if it is asked for."""
        unfinished = [output for output in self.digests if not self.is_finished(output)]
        files = [file for output in unfinished for file in self.files_of(output) if file.exists()]
        return files + self.stale()

    def forget_stale(self, others_running: bool) -> None:
        """They are cheap to make again."""
        stale = self.stale()
        if stale and others_running:
            raise UserError(
                f"Snakemake is writing {self.folder} from other settings. Let it finish or, if it"
                " was killed, run `snakemake --unlock`."
            )
        if (self.folder / OLD_LEDGER).exists():
            self._set_aside([*stale, *map(Path, read_json(self.folder / OLD_LEDGER)["files"])])
        for path in stale:
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)

    def has_cell(self, cell: Cell) -> bool:
        return self._is_current(self.plan.cell_path(cell))

    def _is_current(self, path: Path) -> bool:
        cell = self.plan.find_cell(
            path.relative_to(self.folder / "cells").as_posix()[: -len(".json")]
        )
        is_whole = path.with_suffix(".npz").exists()
        return bool(cell and is_whole and _read(path).get("digest") == cell.digest)

    @cached_property
    def digests(self) -> dict[str, str]:
        """Of all that each output shows."""
        plan = self.plan
        tables = {name: self._table_digest(name) for name in plan.targets}
        claims = [
            (name, claim.model_dump(mode="json")) for name, claim in plan.study.claims.items()
        ]
        whole = digest([claims, [(name, tables[name]) for name in plan.default_tables]])
        return tables | dict.fromkeys(SUMMARIES, whole)

    def _table_digest(self, table: str) -> str:
        study = self.plan.study
        own = table.partition(":")[0]
        names = [own, getattr(study.tables[own], "table", own)]
        others = set() if own == table else {"models"}  # which a model's part does not show
        layouts = [study.tables[name].model_dump(mode="json", exclude=others) for name in names]
        tasks = {cell.dataset: study.task(cell.dataset) for cell in self.plan.cells_of(table)}
        if isinstance(settings := study.tables[own], Datasets):
            tasks = {name: study.task(name) for name in study.datasets_of(settings)}
        cells = [(cell.name, cell.digest) for cell in self.plan.cells_of(table)]
        entries = [(about, entry.key) for about, entry in self.plan.entries_of(table).items()]
        return digest([REPORT_VERSION, layouts, tasks, cells, entries])

    def _stamp_path(self, output: str) -> Path:
        return self.folder / STAMPS / f"{output.replace(':', '=')}.json"

    def _valid_stamp(self, output: str) -> dict[str, Any]:
        stamp = _read(self._stamp_path(output))
        files = {self.folder / name: written for name, written in stamp.get("files", {}).items()}
        changed = any(path.exists() and content_digest(path) != files[path] for path in files)
        if changed or stamp.get("digest") != self.digests[output]:
            return {}
        return stamp if all(map(Path.exists, files)) else stamp | {"finished": False}

    def _set_aside(self, paths: list[Path]) -> None:
        for path in (*paths, self.folder / OLD_LEDGER):
            if path.is_relative_to(self.folder) and path.exists():
                kept = self.folder / OLD_RESULTS / path.relative_to(self.folder)
                kept.parent.mkdir(parents=True, exist_ok=True)
                path.replace(kept)
        print(f"The results of affectprep 0.1.0 are now in {self.folder / OLD_RESULTS}.")


def _read(path: Path) -> dict[str, Any]:
    """Nothing of a file that is absent or damaged. One of a newer format is an error."""
    try:
        return read_json(path)
    except Damaged:
        return {}
