"""Write a study's tables, scores, claims and audit."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from affectprep.files import FORMAT, write_text
from affectprep.report import derived_tables, published, score_tables, text_tables
from affectprep.report.grid import Grid, Item, comma_separated, markdown, number
from affectprep.report.latex import latex
from affectprep.report.words import meanings
from affectprep.study.claims import Verdict, judge
from affectprep.study.results import Results

BUILDERS: dict[str, Callable[[Results, str, Any], list[Grid]]] = {
    "scores": score_tables.scores,
    "factorial": derived_tables.factorial,
    "gains": derived_tables.gains,
    "tasks": derived_tables.tasks,
    "categories": derived_tables.grades,
    "sizes": text_tables.sizes,
    "datasets": text_tables.datasets,
    "probes": text_tables.probes,
}
SCORE_COLUMNS = """
table corpus model row dataset weighted_f1 classifier accuracy weighted_f1_low weighted_f1_high
metric gain gain_low gain_high detectable replicates test_rows unknown_share one_class
corpus_recipe dataset_recipe paper format macro_f1 balanced_accuracy
""".split()


def grids(results: Results, target: str) -> list[Grid]:
    """Of a table, or of a model's part of one."""
    name = target.partition(":")[0]
    if name != target:
        results = Results(results.plan.part(target))
    table = results.study.tables[name]
    return BUILDERS[table.kind](results, name, table)


def write_table(results: Results, target: str) -> None:
    found, cells = grids(results, target), results.plan.cells_of(target)
    md, csv, tex = map(Path, results.plan.table_files(target))
    write_text(md, markdown([*found, meanings(results.plan, cells)] if cells else found))
    write_text(csv, comma_separated(found[0].header, found[0].rows))
    write_text(tex, latex(found, target))


def score_rows(results: Results) -> list[dict[str, Any]]:
    """One for each finished cell of the default tables."""
    rows = []
    for cell in results.plan.default_cells:
        if result := results.of(cell):
            row = result.data | {
                "table": cell.table.removeprefix("table")
                if cell.table[5:].isdigit()
                else cell.table,
                "metric": results.study.cell_table(cell.table).metric,
                "replicates": len(result.data["accuracy_replicates"]),
                "paper": published.score(results.study, cell),
                "format": FORMAT,
            }
            if interval := result.data["weighted_f1_interval"]:
                row["weighted_f1_low"], row["weighted_f1_high"] = interval
            if gain := results.gain(cell):
                row["gain"] = gain.value
                if gain.has_interval:
                    row |= {
                        "gain_low": gain.low,
                        "gain_high": gain.high,
                        "detectable": gain.detectable,
                    }
            rows.append({column: row.get(column) for column in SCORE_COLUMNS})
    return rows


def write_scores(results: Results) -> None:
    rows = [list(row.values()) for row in score_rows(results)]
    write_text(results.plan.folder / "scores.csv", comma_separated(SCORE_COLUMNS, rows))


def claims(verdicts: list[Verdict], second: str) -> Grid:
    def row(found: Verdict) -> list[Item]:
        basis = [", ".join(found.models)] if found.models else []
        if found.against:
            basis.append(f"decided by {found.against}")
        if found.claim.margin:
            basis.append(f"must exceed -{found.claim.margin:g}")
        for reason in dict.fromkeys(found.left_out.values()):
            basis.append(
                f"left out, {reason}:"
                f" {', '.join(m for m, r in found.left_out.items() if r == reason)}"
            )
        if set(found.left_out.values()) == {"not run"} and not found.models:
            basis = ["not run"]
        return [
            found.name,
            found.claim.says,
            found.verdict,
            "; ".join(basis),
            *numbers(found),
            number(found.p_value, ".4f"),
            number(found.claim.band, "g"),
            number(found.p_negligible, ".4f"),
            found.needs,
            *(again(found.second) if second else ()),
        ]

    def numbers(found: Verdict) -> list[Item]:
        return score_tables.interval_columns(found.estimate) if found.estimate else [""] * 3

    def again(twin: Verdict | None) -> list[Item]:
        return [twin.verdict, *numbers(twin), twin.needs] if twin else ["does not apply", *[""] * 4]

    note = (
        "Each claim is one contrast, fixed beforehand. It is negligible if it lies within the band"
        " on both sides. The verdict follows the p-values, which Holm's correction adjusts for the"
        " number of claims; the 95% intervals are not adjusted. What an undecided claim needs is"
        " the least that would decide it if its difference stayed the same."
    )
    header = ["claim", "says", "verdict", "basis", "difference", "low", "high", "adjusted p"]
    header += ["band", "adjusted p of negligible", "needs"]
    if second:
        header += [
            f"{name} under {second}" for name in ("verdict", "difference", "low", "high", "needs")
        ]
    return Grid("The claims", header, list(map(row, verdicts)), 4, [note])


def write_claims(results: Results) -> None:
    _write_pair(results, "claims", [claims(judge(results), results.study.second_classifier)])


def write_audit(results: Results) -> None:
    _write_pair(results, "audit", text_tables.audit(results))


def _write_pair(results: Results, name: str, found: list[Grid]) -> None:
    write_text(results.plan.folder / f"{name}.md", markdown(found))
    write_text(results.plan.folder / f"{name}.csv", comma_separated(found[0].header, found[0].rows))
