"""What each file in a study's folder was made from, which its path does not show."""

from functools import cached_property
from pathlib import Path

from affectprep.files import digest, read_json, write_json
from affectprep.study.plan import Plan

REPORT_VERSION = 3
LEDGER = ".digests.json"
SUMMARIES = ("scores.csv", "claims.md", "claims.csv", "report.html")
OF_THE_WHOLE = (*SUMMARIES, "audit.md", "audit.csv")


class Ledger:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.folder = plan, plan.folder

    def stale(self) -> list[str]:
        """The cells and tables that other settings made."""
        ledger = self.folder / LEDGER
        before = read_json(ledger)["files"] if ledger.exists() else {}
        changed = (
            p for p in before.keys() | self._digests.keys() if before.get(p) != self._digests.get(p)
        )
        return [p for p in changed if Path(p).is_relative_to(self.folder) and Path(p).exists()]

    def forget_stale(self) -> None:
        """So that none passes for this study's. They are cheap to make again."""
        for path in self.stale():
            Path(path).unlink()
        write_json(self.folder / LEDGER, {"files": self._digests})

    def mark_unfinished(self, tables: list[str], summaries: bool) -> None:
        """Files that are written from a part of what they show must not pass for done."""
        paths = [path for table in tables for path in self.plan.table_files(table)]
        paths += [str(self.folder / name) for name in SUMMARIES] * summaries
        unfinished = dict.fromkeys(paths, "unfinished")
        write_json(self.folder / LEDGER, {"files": self._digests | unfinished})

    @cached_property
    def _digests(self) -> dict[str, str]:
        found = {str(self.plan.cell_path(cell)): cell.digest for cell in self.plan.cells.values()}
        tables = {name: self.table_digest(name) for name in self.plan.study.tables}
        for name, table in tables.items():
            found |= dict.fromkeys(self.plan.table_files(name), table)
        claims = [(name, c.model_dump(mode="json")) for name, c in self.plan.study.claims.items()]
        whole = digest([claims, [tables[name] for name in self.plan.default_tables]])
        return found | {str(self.folder / name): whole for name in OF_THE_WHOLE}

    def table_digest(self, table: str) -> str:
        study = self.plan.study
        names = [table, getattr(study.tables[table], "table", table)]
        layouts = [study.tables[name].model_dump(mode="json") for name in names]
        tasks = {name: study.task(name) for name in study.datasets}
        cells = [cell.digest for cell in self.plan.cells_of(table)]
        return digest([REPORT_VERSION, layouts, tasks, cells, self.plan.table_needs(table)])
