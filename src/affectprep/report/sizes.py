"""A study's sizes and settings, beside the papers'."""

from collections.abc import Iterator
from typing import Any

from affectprep.report import published
from affectprep.report.grid import Grid, Item
from affectprep.study.config import default_classifier
from affectprep.study.results import Results
from affectprep.study.tables import CONTROL

# The settings that say how or where a model runs.
LEFT_OUT = "set_a threads checkpoint_every max_features_gb memory_mb device devices".split()


def sizes(results: Results, beside_the_papers: bool = True) -> Grid:
    header, rows = ["", "here", "in the papers, or by default"], list(_rows(results))
    if beside_the_papers:
        return Grid("This study's sizes", header, rows, 3)
    classifiers = {cell.classifier for cell in results.plan.default_cells}
    return Grid(
        "This study's sizes", header[:2], [row[:2] for row in rows if row[0] not in classifiers], 2
    )


def _rows(results: Results) -> Iterator[list[Item]]:
    study, cells = results.study, results.plan.default_cells
    yield ["replicates", str(study.replicates), "1"]
    if any(run.repeat for cell in cells for run in cell.runs):
        yield ["classifier seeds in each", str(study.classifier_seeds), "1"]
    for name in dict.fromkeys(cell.corpus for cell in cells if cell.corpus):
        size = _corpus_size(results, name)
        theirs = published.facts("sizes", study, name).get("basic")
        yield [name, size, f"{theirs[1]} tokens" if theirs else ""]
    for name, corpus in dict.fromkeys((cell.model, cell.corpus) for cell in cells if cell.corpus):
        model = results.plan.entries.model_on(name, corpus)
        there = published.corpus_settings(study, corpus, model.corpus_settings)
        yield [f"{name} on {corpus}", *_differences(model, **there)]
    for name in dict.fromkeys(cell.classifier for cell in cells if cell.model != CONTROL):
        yield [name, *_differences(study.classifier(name))]
    for name in dict.fromkeys(cell.dataset for cell in cells):
        splits, theirs = results.plan.entries.splits(name), published.facts("datasets", study, name)
        record, folds = results.record(splits), splits.folds
        here = (
            ", ".join(f"{count:,} {part}" for part, count in record["rows"].items())
            if record
            else "missing"
        )
        yield [
            name,
            f"{here}, in each of {folds} folds" if record and folds else here,
            f"{theirs['rows']:,} rows in all" if theirs else "",
        ]


def _corpus_size(results: Results, name: str) -> str:
    """By its audits, which outlast `prune`, or else by its shards."""
    entries = results.plan.entries
    for audit in results.plan.audits:
        is_its = audit.annotated[0].digest == entries.annotated("corpus", name)[0].digest
        if is_its and (record := results.record(audit)):
            return f"{record['audit']['totals']['tokens_before']:,} tokens"
    shards = [results.record(shard) for shard in entries.annotated("corpus", name)]
    return f"{sum(r['tokens'] for r in shards if r):,} tokens" if all(shards) else "missing"


def _differences(ours: Any, **theirs: Any) -> list[str]:
    """The settings that are not the papers' or the defaults, and then those."""
    usual = default_classifier("lstm-paper") if ours.type == "lstm" else type(ours)(type=ours.type)
    defaults = dict(usual) | {"type": ours.type} | theirs
    changed = [key for key, value in ours if value != defaults[key] and key not in LEFT_OUT]
    return [
        ", ".join(f"{key} {values[key]}" for key in changed if values[key] is not None)
        or ("" if changed else "the same")
        for values in (dict(ours), defaults)
    ]
