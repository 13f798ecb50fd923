"""All that a study asks for: its cells, the entries behind them, and its files."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from affectprep.classifiers.settings import LINEAR, Linear, Majority
from affectprep.errors import UserError, unknown
from affectprep.files import digest
from affectprep.sources.records import names_of
from affectprep.study import tables
from affectprep.study.checks import check
from affectprep.study.config import Study, parse, read_config
from affectprep.study.cookbook import SET_A, SET_C
from affectprep.study.entries import Entries
from affectprep.study.store import Entry, ancestry
from affectprep.text.factors import SHARED_BY_BOTH_SIDES

CELL_VERSION = 2
TABLE_FORMATS = ("md", "csv", "tex")
CONTROL, RANDOM, PRETRAINED = "control", "random", "pretrained"


@dataclass(frozen=True)
class Cell:
    table: str
    corpus: str
    model: str
    row: str
    dataset: str
    classifier: str
    metric: str
    # Per dataset recipe, the replicates of its run. Validation chooses where there are two.
    candidates: dict[str, list[Entry]]
    corpus_recipe: str = ""

    @property
    def name(self) -> str:
        return f"{self.table}/{self.model}/{self.row}/{self.dataset}"

    @property
    def runs(self) -> list[Entry]:
        return [run for runs in self.candidates.values() for run in runs]

    @property
    def digest(self) -> str:
        return digest(
            [
                CELL_VERSION,
                self.corpus,
                self.classifier,
                self.metric,
                self.corpus_recipe,
                list(self.candidates),
                [run.key for run in self.runs],
            ]
        )


class Plan:
    def __init__(self, study: Study) -> None:
        check(study)
        self.study, self.entries = study, Entries(study)
        self.folder = Path("results", study.name)
        self.default_tables = [name for name, table in study.tables.items() if not table.optional]
        self.cells = {
            cell.name: cell
            for name, table in study.tables.items()
            if isinstance(table, tables.CellTable)
            for cell in self._cells(name, table)
        }

    @classmethod
    def of(cls, config: Any) -> "Plan":
        return cls(parse(read_config(config) if isinstance(config, Path) else config))

    def cell(self, name: str) -> Cell:
        if name not in self.cells:
            raise UserError(unknown("cell", name, self.cells))
        return self.cells[name]

    def cell_path(self, cell: Cell) -> Path:
        return self.folder / "cells" / f"{cell.name}.json"

    def table_files(self, table: str) -> list[str]:
        return [str(self.folder / "tables" / f"{table}.{suffix}") for suffix in TABLE_FORMATS]

    def table_needs(self, table: str) -> list[str]:
        cells = [self.cell_path(cell) for cell in self.cells_of(table)]
        return [str(path) for path in (*cells, *(e.path for e in self.entries_of(table).values()))]

    def row_name(self, model: str, row: str) -> str:
        """`set-a` is shown as the recipe that it means for the model."""
        settings = None if model in (*LINEAR, CONTROL) else self.study.model(model)
        return settings.set_a if row == SET_A and settings else row

    @cached_property
    def targets(self) -> list[str]:
        """Each table, and each model's part of it, such as `table5:cbow`."""
        parts = (f"{c.table}:{c.model}" for c in self.cells.values() if c.model != CONTROL)
        return [*self.study.tables, *dict.fromkeys(parts)]

    def cells_of(self, target: str) -> list[Cell]:
        """Those that a table shows, or is computed from. A model's part has the controls too."""
        name, _, model = target.partition(":")
        table = self.study.tables[name]
        source = table.table if isinstance(table, tables.Gains | tables.Categories) else name
        cells = [cell for cell in self.cells.values() if cell.table == source]
        if isinstance(table, tables.Gains):
            rows = (self.study.cell_table(source).baseline, table.row)
            return [
                cell for cell in cells if cell.row in [self.row_name(cell.model, r) for r in rows]
            ]
        return [cell for cell in cells if not model or cell.model in (model, CONTROL)]

    def entries_of(self, name: str) -> dict[tuple[str, ...], Entry]:
        """What a table shows other than cells, by what each entry is about."""
        table, entries = self.study.tables.get(name), self.entries
        if isinstance(table, tables.Sizes):
            return {
                (text, recipe): entries.audit(
                    entries.tokens(self._kind(text), text, recipe, recipe)
                )
                for text, recipes in table.texts.items()
                for recipe in recipes
            }
        if isinstance(table, tables.Datasets):
            return {
                (dataset,): entries.statistics(dataset) for dataset in self.study.datasets_of(table)
            }
        if isinstance(table, tables.Probes):
            embeddings = {
                (cell.model, cell.corpus, embedding.key): embedding
                for cell in self.cells.values()
                if cell.table in table.tables
                for run in cell.runs
                for embedding in run.inputs.get("embedding", [])
                if not embedding.job["model"].contextual
            }
            return {key: entries.probe(embedding) for key, embedding in embeddings.items()}
        return {}

    @cached_property
    def default_cells(self) -> list[Cell]:
        names = {cell.name for table in self.default_tables for cell in self.cells_of(table)}
        return [cell for cell in self.cells.values() if cell.name in names]

    @cached_property
    def audits(self) -> list[Entry]:
        """Of each recipe on each text that the default tables use."""
        shards: dict[str, dict[int, Entry]] = {}
        for entry in ancestry([run for cell in self.default_cells for run in cell.runs]):
            if entry.stage == "tokens":
                shards.setdefault(entry.digest, {})[entry.shard] = entry
        return [self.entries.audit([found[s] for s in sorted(found)]) for found in shards.values()]

    @cached_property
    def report_entries(self) -> list[Entry]:
        """What the report reads besides the cells. `prune` keeps all of it."""
        entries = [e for name in self.default_tables for e in self.entries_of(name).values()]
        for dataset in dict.fromkeys(cell.dataset for cell in self.default_cells):
            entries += [self.entries.splits(dataset), self.entries.text("dataset", dataset)]
        runs = [run for cell in self.default_cells for run in cell.runs]
        return list(dict.fromkeys([*entries, *self.audits, *runs, self.entries.lexicons()]))

    def notes_on_data(self) -> list[str]:
        """Which rows of the datasets are not used, and what else their reading passed over."""
        notes = []
        for name in dict.fromkeys(cell.dataset for cell in self.cells.values()):
            if not (splits := self.entries.splits(name)).path.exists():
                continue
            record = splits.record()
            if counts := record["left_out"]:
                reasons = "; ".join(f"{reason}: {count:,}" for reason, count in counts.items())
                notes.append(f"{name}: {sum(counts.values()):,} rows are left out ({reasons}).")
            notes += record["notes"]
        return notes

    def goals(self, table_names: list[str]) -> list[Entry]:
        """The last entries that some tables need."""
        runs = [run for name in table_names for cell in self.cells_of(name) for run in cell.runs]
        return runs + [entry for name in table_names for entry in self.entries_of(name).values()]

    @cached_property
    def all_entries(self) -> dict[tuple[str, str], Entry]:
        """Whatever any target can need, by stage and key."""
        goals = self.goals(list(self.study.tables)) + self.audits
        return {(entry.stage, entry.key): entry for entry in ancestry(goals)}

    def _kind(self, text: str) -> str:
        is_corpus = text in self.study.corpora or (
            text not in self.study.datasets and text in names_of("corpus")
        )
        return "corpus" if is_corpus else "dataset"

    def _cells(self, name: str, table: tables.CellTable) -> Iterator[Cell]:
        datasets = self.study.datasets_of(table)
        for model in self.study.models_of(table):
            for row_name, row in self._rows(table, model).items():
                for dataset in datasets:
                    yield self._cell(name, table, model, row_name, row, dataset)
        if table.controls:
            controls: dict[str, Linear | Majority] = {
                "majority": Majority(),
                "tfidf": Linear(type="logistic-regression"),
            }
            for row_name, classifier in controls.items():
                for dataset in datasets:
                    tokens = self.entries.tokens("dataset", dataset, table.baseline, table.baseline)
                    runs = {table.baseline: [self.entries.run(classifier, dataset, tokens)]}
                    yield Cell(
                        name, "", CONTROL, row_name, dataset, classifier.type, table.metric, runs
                    )

    def _rows(self, table: tables.CellTable, model: str) -> dict[str, tables.Row]:
        rows: dict[str, tables.Row] = {}
        for given, row in table.all_rows().items():
            resolved = tables.Row(**{side: self.row_name(model, recipe) for side, recipe in row})
            if rows.setdefault(name := self.row_name(model, given), resolved) != resolved:
                raise UserError(f"two different rows of {model} would be named '{name}'.")
        if model in LINEAR:
            return {name: row for name, row in rows.items() if not row.corpus}
        if not (settings := self.study.model(model)):
            return {}
        if settings.pretrained:  # its corpus is as it is, and so unstemmed
            post = {
                name: row
                for name, row in rows.items()
                if row.dataset and not row.corpus and not self._stems(row.dataset)
            }
            rows = {PRETRAINED: tables.Row()} | post
        return rows | ({RANDOM: tables.Row()} if table.controls else {})

    def _stems(self, recipe: str) -> bool:
        if recipe == SET_C:
            return True
        factors = self.study.cookbook.recipe(recipe).factors
        return not factors.isdisjoint(SHARED_BY_BOTH_SIDES)

    def _cell(
        self,
        name: str,
        table: tables.CellTable,
        model: str,
        row_name: str,
        row: tables.Row,
        dataset: str,
    ) -> Cell:
        study, entries = self.study, self.entries
        pre, post = row.corpus or table.baseline, row.dataset or table.baseline
        recipes = [post]
        if post == SET_C:
            recipes = (
                ["set-c-sentiment"]
                if study.task(dataset) == "sentiment"
                else ["set-c-lemma", "set-c-stem"]
            )

        if model in LINEAR:
            linear = study.classifier(model)
            candidates = {
                r: [entries.run(linear, dataset, entries.tokens("dataset", dataset, r, r))]
                for r in recipes
            }
            return Cell(name, "", model, row_name, dataset, model, table.metric, candidates)

        settings, classifier = study.model(model), study.classifier(table.classifier)
        corpus = "" if settings.pretrained else study.corpus_of(table)
        seeds = range(study.seed, study.seed + (settings.replicates or study.replicates))
        candidates = {
            recipe: [
                entries.run(
                    classifier,
                    dataset,
                    entries.tokens("dataset", dataset, recipe, pre),
                    entries.embedding(model, corpus, pre, recipe, seed),
                    row_name == RANDOM,
                    seed,
                )
                for seed in seeds
            ]
            for recipe in recipes
        }
        return Cell(
            name,
            corpus,
            model,
            row_name,
            dataset,
            table.classifier,
            table.metric,
            candidates,
            pre * bool(corpus),
        )
