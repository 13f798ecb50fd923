"""The tables about texts and vectors."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, cast

import numpy as np

from affectprep.report import published
from affectprep.report.grid import MISSING, Grid, Item, Value, number
from affectprep.store.embeddings import Probe
from affectprep.store.tokens import Measure
from affectprep.study import tables
from affectprep.study.results import Results


def sizes(results: Results, name: str, table: tables.Sizes) -> list[Grid]:
    records = {key: results.record(entry) for key, entry in results.plan.entries_of(name).items()}
    rows: list[list[Item]] = []
    for (text, recipe), record in records.items():
        first = records[text, table.texts[text][0]]
        row: list[Item] = [text, recipe]
        for size in ("vocabulary_after", "tokens_after"):
            count, whole = (r["audit"]["totals"][size] if r else 0 for r in (record, first))
            row.append(number(count) if record else MISSING)
            row.append(number(100 * count / whole, ".1f") if record and whole else MISSING)
        rows.append(row + published.facts("sizes", results.study, text).get(recipe, ["", ""]))
    header = [
        "text",
        "recipe",
        "vocabulary",
        "vocabulary, %",
        "tokens",
        "tokens, %",
        "paper's vocabulary",
        "paper's tokens",
    ]
    width = 8 if any(row[-1] for row in rows) else 6
    note = (
        "The vocabulary is every distinct token, with no minimum count. A labelled text counts"
        f" only its first {results.study.max_tokens} tokens."
    )
    return [Grid(table.title or name, header[:width], [row[:width] for row in rows], 2, [note])]


def datasets(results: Results, name: str, table: tables.Datasets) -> list[Grid]:
    columns = ["rows", "classes", "duplicates", "tokens", "tokens a row", "vocabulary"]
    records = {
        dataset: results.record(entry)
        for (dataset,), entry in results.plan.entries_of(name).items()
    }
    if table.habits:
        columns += next((record["habits"] for record in records.values() if record), [])
    rows: list[list[Item]] = []
    for dataset, record in records.items():
        values: list[Item] = [MISSING] * len(columns)
        if record:
            found = (
                record
                | record["habits"]
                | {
                    "classes": len(record["labels"]),
                    "tokens a row": record["tokens"] / record["rows"],
                }
            )
            theirs = published.facts("datasets", results.study, dataset)
            values = [
                Value(
                    f"{found[c]:,.{int(c == 'tokens a row')}f}",
                    found[c],
                    f"paper {theirs[c]:,}" if c in theirs else "",
                )
                for c in columns
            ]
        rows.append([dataset, results.study.task(dataset), *values])
    return [Grid(table.title or name, ["dataset", "task", *columns], rows, 2)]


def probes(results: Results, name: str, table: tables.Probes) -> list[Grid]:
    replicates = defaultdict(list)
    for (model, corpus, _), entry in results.plan.entries_of(name).items():
        tokens = cast(Probe, entry).embedding.tokens
        recipe = results.plan.entries.names[tokens[0].digest][1] if tokens else "pretrained"
        replicates[model, corpus, recipe, tokens[0].digest if tokens else ""].append(
            results.record(entry)
        )
    forms = {
        "wordsim353": ".3f",
        "wordsim353 covered": ".0%",
        "simlex999": ".3f",
        "simlex999 covered": ".0%",
        "analogies": ".1%",
        "analogies covered": ".0%",
        "happy-joy": ".3f",
        "happy-sad": ".3f",
    }

    def values(records: list[Any]) -> Iterator[Item]:
        for column, form in forms.items():
            found = [record["probes"][column] for record in records]
            yield "no vector" if None in found else number(float(np.mean(found)), form)
        verdicts = [record["probes"]["nearer to joy"] for record in records]
        yield "no vector" if None in verdicts else f"{sum(verdicts)} of {len(verdicts)}"

    rows = [
        [*key[:3], *(values(records) if all(records) else [MISSING] * (len(forms) + 1))]
        for key, records in replicates.items()
    ]
    note = (
        "Spearman's correlation with people's ratings, over the pairs that have vectors; the share"
        " of analogies answered rightly, of those within the 30,000 commonest words; and cosines."
        " All are means over replicates. WordSim-353 is by Finkelstein and others, SimLex-999 by"
        " Hill, Reichart and Korhonen, and the analogies by Mikolov and others."
    )
    return [
        Grid(
            table.title or name,
            ["model", "corpus", "recipe", *forms, "nearer to joy"],
            rows,
            3,
            [note],
        )
    ]


def audit(results: Results) -> list[Grid]:
    """What each recipe did to each text."""
    totals = {
        "tokens before": "tokens_before",
        "tokens after": "tokens_after",
        "vocabulary before": "vocabulary_before",
        "vocabulary after": "vocabulary_after",
        "texts": "texts",
        "cut": "cut",
        "left empty": "empty",
    }

    def names(entry: Measure) -> tuple[str, str]:
        return results.plan.entries.names[entry.tokens[0].digest]

    overview: list[list[Item]] = []
    changes: list[list[Item]] = []
    for entry in sorted(results.plan.audits, key=names):
        record = results.record(entry)
        overview.append(
            [
                *names(entry),
                *(
                    number(record["audit"]["totals"].get(t, 0)) if record else MISSING
                    for t in totals.values()
                ),
            ]
        )
        for factor, found in record["audit"]["factors"].items() if record else ():
            commonest = "; ".join(
                f"{old[:40]} → {new[:40] or '∅'} ({n:,})" for old, new, n in found["rewrites"][:8]
            )
            changes.append([*names(entry), factor, commonest, number(found["changed"])])
    note = (
        f"Before is the text as tokenised. A labelled text is cut to {results.study.max_tokens}"
        " tokens first; one left empty is kept, as a placeholder."
    )
    return [
        Grid("What each recipe did", ["text", "recipe", *totals], overview, 2, [note]),
        Grid(
            "What each factor did",
            ["text", "recipe", "factor", "commonest rewrites", "tokens affected"],
            changes,
            4,
        ),
    ]
