"""All that a study asks for: its cells, the entries behind them, and its files."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from affectprep.classifiers.base import Classifier
from affectprep.errors import UserError, unknown
from affectprep.extras import require
from affectprep.sources.records import names_of
from affectprep.sources.rows import by_reason
from affectprep.store.building import unfinished
from affectprep.store.embeddings import Vectors
from affectprep.store.entry import Entry, ancestry
from affectprep.store.runs import Run
from affectprep.store.tokens import Cleaned, Measure
from affectprep.study import tables
from affectprep.study.aliases import with_own_names
from affectprep.study.cells import Cell
from affectprep.study.checks import checked
from affectprep.study.config import Study, default_classifier, parse, read_config
from affectprep.study.cookbook import SET_A, SET_C, SET_C_BY_TASK
from affectprep.study.entries import Entries
from affectprep.study.tables import CONTROL, CONTROLS, PRETRAINED, RANDOM
from affectprep.text.factors import SHARED_BY_BOTH_SIDES

TABLE_FORMATS = ("md", "csv", "tex")


class Plan:
    def __init__(self, study: Study) -> None:
        study, self._on_names = with_own_names(study)
        study = checked(study)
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
    def of(cls, config: Any) -> Plan:
        return cls(parse(read_config(config) if isinstance(config, Path) else config))

    def cell(self, name: str) -> Cell:
        if not (cell := self.find_cell(name)):
            raise UserError(unknown("cell", name, self.cells))
        return cell

    def find_cell(self, name: str) -> Cell | None:
        """Also by another name of its row."""
        if name in self.cells or name.count("/") != 3:
            return self.cells.get(name)
        table, model, row, dataset = name.split("/")
        if not isinstance(settings := self.study.tables.get(table), tables.CellTable):
            return None
        if model in self.study.models and row == self.row_name(model, SET_A):
            row = SET_A
        row = settings.aliases().get(row, row)
        row = self.row_name(model, row) if model in self.study.models else row
        return self.cells.get(f"{table}/{model}/{row}/{dataset}")

    def cell_path(self, cell: Cell) -> Path:
        return self.folder / "cells" / f"{cell.name}.json"

    def table_files(self, target: str) -> list[str]:
        stem = self.folder / "tables" / target.replace(":", "/")
        return [f"{stem}.{suffix}" for suffix in TABLE_FORMATS]

    def part(self, target: str) -> Plan:
        """The plan in which a table has only the one model that the target names."""
        name, _, model = target.partition(":")
        if not model:
            return self
        table = self.study.cell_table(name)
        own = {"models": [model], "replicates": table.replicates_of([model])}
        narrowed = table.model_copy(update=own | {"title": f"{table.title or name}: {model}"})
        alone = {
            "tables": {name: narrowed},
            "claims": {},
            "second_classifier": "",
            "second_tables": [],
        }
        return Plan(self.study.model_copy(update=alone))

    def table_needs(self, table: str) -> list[str]:
        cells = [self.cell_path(cell) for cell in self.cells_of(table)]
        return [str(path) for path in (*cells, *(e.path for e in self.entries_of(table).values()))]

    def row_name(self, model: str, row: str) -> str:
        """`set-a` is shown as the recipe that it means for the model."""
        embedding = self.study.embedding(model) if row == SET_A and model != CONTROL else None
        return embedding.set_a or embedding.best_set_a if embedding else row

    @cached_property
    def targets(self) -> list[str]:
        """Each table, and each model's part of it, such as `table5:cbow`."""
        parts = (f"{c.table}:{c.model}" for c in self.cells.values() if c.model != CONTROL)
        return [*self.study.tables, *dict.fromkeys(parts)]

    def cells_of(self, target: str) -> list[Cell]:
        """Those that a table shows, or is computed from. A model's part has the controls too."""
        name, _, model = target.partition(":")
        table = self.study.tables[name]
        if isinstance(table, tables.Tasks):
            parts = table.groups.values()
            models = {(part.table, model) for part in parts for model in self.study.models_in(part)}
            cells = [cell for cell in self.cells.values() if (cell.table, cell.model) in models]
            return [cell for cell in cells if cell.row != RANDOM]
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
        table, entries = self.study.tables.get(name), self.entries  # none for a model's part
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
                (cell.model, cell.corpus, run.vectors.key): run.vectors
                for cell in self.cells.values()
                if cell.table in table.tables
                for run in cell.runs
                if run.vectors and not run.vectors.model.reader
            }
            return {key: entries.probe(embedding) for key, embedding in embeddings.items()}
        return {}

    @cached_property
    def default_cells(self) -> list[Cell]:
        names = {cell.name for table in self.default_tables for cell in self.cells_of(table)}
        return [cell for cell in self.cells.values() if cell.name in names]

    @cached_property
    def audits(self) -> list[Measure]:
        """Of each recipe on each text that the default tables use."""
        shards: dict[str, dict[int, Cleaned]] = {}
        for entry in ancestry([run for cell in self.default_cells for run in cell.runs]):
            if isinstance(entry, Cleaned):
                shards.setdefault(entry.digest, {})[entry.shard] = entry
        return [
            self.entries.audit(tuple(found[s] for s in sorted(found))) for found in shards.values()
        ]

    @cached_property
    def report_entries(self) -> list[Entry]:
        """What the report reads besides the cells. `prune` keeps all of it."""
        entries = [e for name in self.default_tables for e in self.entries_of(name).values()]
        runs = [run for cell in self.default_cells for run in cell.runs]
        entries += [entry for run in runs for entry in (run, *run.lasting_inputs)]
        return list(dict.fromkeys([*entries, *self.audits]))

    @property
    def report_seconds(self) -> float:
        return 4 + 0.03 * len(self.default_cells)

    def notes(self, targets: list[str]) -> list[str]:
        """What the study asks for, of these tables, and does not get as it is written."""
        notes = list(self._on_names)
        for name, _, only in (target.partition(":") for target in targets):
            if not isinstance(table := self.study.tables[name], tables.CellTable):
                continue
            dropped: dict[tuple[str, str], list[str]] = {}
            for model in [only] if only else self.study.models_of(table):
                if self.study.baseline_recipe(table, model) != table.baseline:
                    notes.append(
                        f"In {name}, {model} gets the bare tokens where it cannot read raw text."
                    )
                for row, why in self._dropped(table, model).items():
                    dropped.setdefault((model, why), []).append(row)
            notes += [
                f"{name} leaves out {', '.join(rows)} for {model}, which {why}."
                for (model, why), rows in dropped.items()
            ]
        return notes

    def notes_on_data(self) -> list[str]:
        """Which rows of the datasets are not used, and what else their reading passed over."""
        notes = []
        for name in dict.fromkeys(cell.dataset for cell in self.cells.values()):
            if not (splits := self.entries.splits(name)).path.exists():
                continue
            record = splits.record()
            if counts := record["left_out"]:
                total = sum(counts.values())
                notes.append(f"{name}: {total:,} rows are left out ({by_reason(counts)}).")
            notes += record["notes"]
        return notes

    def goals(self, table_names: list[str]) -> list[Entry]:
        """The last entries that some tables need."""
        runs = [run for name in table_names for cell in self.cells_of(name) for run in cell.runs]
        return [*runs, *(e for name in table_names for e in self.entries_of(name).values())]

    def extras(self, goals: list[Entry]) -> set[str]:
        """The pip extras that the jobs still to run need."""
        return {extra for entry in unfinished(goals) for extra in entry.extras}

    def check_ahead(self, goals: list[Entry], extras: bool = True) -> None:
        """Now, and not when the job that would fail starts, hours later."""
        for entry in unfinished(goals):
            if isinstance(entry, Vectors):
                entry.model.check()
        if extras:
            require(self.extras(goals), f"the study '{self.study.name}'")

    @cached_property
    def all_entries(self) -> dict[tuple[str, str], Entry]:
        """Whatever any target can need, by stage and key."""
        goals = [*self.goals(list(self.study.tables)), *self.audits]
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
        for row_name, kind in CONTROLS.items() if table.controls else ():
            for dataset in datasets:
                runs = self._runs(default_classifier(kind), dataset, table.baseline)
                candidates = {table.baseline: runs}
                yield Cell(name, "", CONTROL, row_name, dataset, kind, table.metric, candidates)

    def _rows(self, table: tables.CellTable, model: str) -> dict[str, tables.Row]:
        dropped = self._dropped(table, model)
        rows = {name: row for name, row in self._asked(table, model).items() if name not in dropped}
        if self.study.stands_alone(model):
            return rows
        if not (embedding := self.study.embedding(model)):
            return {}
        if embedding.pretrained:
            rows = {PRETRAINED: tables.Row()} | {
                name: row for name, row in rows.items() if row.dataset
            }
        return rows | ({RANDOM: tables.Row()} if table.controls else {})

    def _asked(self, table: tables.CellTable, model: str) -> dict[str, tables.Row]:
        rows: dict[str, tables.Row] = {}
        for given, row in table.all_rows().items():
            resolved = tables.Row(**{side: self.row_name(model, recipe) for side, recipe in row})
            if rows.setdefault(name := self.row_name(model, given), resolved) != resolved:
                raise UserError(f"two different rows of {model} would be named '{name}'.")
        return rows

    def _dropped(self, table: tables.CellTable, model: str) -> dict[str, str]:
        """The rows that a model cannot take, and why."""
        rows, embedding = self._asked(table, model), self.study.embedding(model)
        if self.study.stands_alone(model):
            return {name: "has no corpus to clean" for name, row in rows.items() if row.corpus}
        if not (embedding and embedding.pretrained):
            return {}
        return {
            name: "is pretrained, so its corpus cannot be cleaned"
            if row.corpus
            else "is pretrained on whole words, and knows no stems or lemmas"
            for name, row in rows.items()
            if row.corpus or (row.dataset and self._stems(row.dataset))
        }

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
        baseline = self.study.baseline_recipe(table, model)
        pre, post = row.corpus or baseline, row.dataset or baseline
        recipes = SET_C_BY_TASK[self.study.task(dataset)] if post == SET_C else [post]
        embedding = self.study.embedding(model)
        classifier = table.classifier if embedding else model
        corpus = self.study.corpus_of(table) if embedding and not embedding.pretrained else ""
        settings, random = self.study.classifier(classifier), row_name == RANDOM
        candidates = {
            recipe: self._runs(
                settings,
                dataset,
                recipe,
                model if embedding else "",
                corpus,
                pre,
                random,
                table.replicates.get(model),
            )
            for recipe in recipes
        }
        place = name, corpus, model, row_name, dataset
        return Cell(*place, classifier, table.metric, candidates, pre if corpus else "")

    def _runs(
        self,
        classifier: Classifier[Any],
        dataset: str,
        recipe: str,
        model: str = "",
        corpus: str = "",
        pre: str = "",
        random: bool = False,
        replicates: int | None = None,
    ) -> list[Run]:
        """For each replicate and classifier seed, or a single one if nothing is left to chance."""
        study, entries = self.study, self.entries
        tokens = entries.tokens("dataset", dataset, recipe, pre if model else recipe)
        embedding = study.embedding(model) if model else None
        taken = entries.taken(model) if embedding and not corpus else None
        if not (classifier.seeded or corpus or random):
            return [entries.run(classifier, dataset, tokens, taken)]
        replicates = replicates or (embedding and embedding.replicates) or study.replicates
        # Without a corpus, a replicate is nothing but another seed of the classifier.
        repeats = range(study.classifier_seeds if corpus and classifier.seeded else 1)
        runs = []
        for seed in range(study.seed, study.seed + replicates):
            vectors = entries.trained(model, corpus, pre, recipe, seed) if corpus else taken
            runs += [
                entries.run(classifier, dataset, tokens, vectors, random, seed, r) for r in repeats
            ]
        return runs
