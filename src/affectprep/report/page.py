"""report.html: one file, which asks the network for nothing."""

import base64
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import matplotlib
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from matplotlib.figure import Figure

from affectprep import __version__
from affectprep.analysis.claims import judge
from affectprep.analysis.results import Results
from affectprep.classifiers.settings import LINEAR
from affectprep.embeddings.settings import TYPES
from affectprep.files import whole_folder, write_text
from affectprep.report import figures, outputs, published, text_tables
from affectprep.report.answer import answer
from affectprep.report.examples import examples
from affectprep.report.grid import Grid, Item, Value
from affectprep.sources.records import sources
from affectprep.study.store import ancestry

FULL_SHADE = 5  # points of gain at which a cell's colour is strongest
# The settings that say how or where a model runs, which the table of sizes leaves out.
NO_SIZES = "set_a threads checkpoint_every max_features_gb memory_mb device devices backend".split()


def write_report(results: Results, name: str = "report.html") -> Path:
    plan, verdicts = results.plan, judge(results)
    with whole_folder(plan.folder / "figures") as folder, matplotlib.rc_context(figures.STYLE):
        sections = []
        for table in plan.default_tables:
            grids = outputs.grids(results, table)
            drawn = [
                _save(figure, folder / file)
                for file, figure in figures.of_table(results, table, grids[0])
            ]
            sections.append(
                {"name": table, "grids": [g for g in grids if g.on_page], "figures": drawn}
            )
        claims = figures.of_claims(verdicts)
        claims_figure = _save(claims, folder / "claims") if claims else None

    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"value": _as_value, "colour": _colour}
    page = templates.get_template("page.html").render(
        name=results.study.name,
        version=__version__,
        cells=len(plan.default_cells),
        missing=sum(results.of(cell) is None for cell in plan.default_cells),
        answer=answer(results, verdicts),
        claims=outputs.claims(verdicts) if verdicts else None,
        claims_figure=claims_figure,
        sections=sections,
        sizes=Grid("This study's sizes", ["", "here", "in the papers"], list(_sizes(results)), 3),
        audit=text_tables.audit(results),
        examples=list(examples(results)),
        sources=Grid("Sources", ["source", "makers", "terms"], list(_sources(results)), 3),
    )
    write_text(plan.folder / name, page)
    return plan.folder / name


def _save(figure: Figure, stem: Path) -> dict[str, Any]:
    svg = stem.with_name(f"{stem.name}.svg")
    figure.savefig(svg, metadata={"Date": None})
    figure.savefig(stem.with_name(f"{stem.name}.pdf"), metadata={"CreationDate": None})
    return {
        "name": stem.name,
        "svg": base64.b64encode(svg.read_bytes()).decode(),
        "width": round(figure.get_figwidth() * 125),
    }


def _sizes(results: Results) -> Iterator[list[Item]]:
    study, cells = results.study, results.plan.default_cells
    yield ["replicates", str(study.replicates), "1"]
    for name in dict.fromkeys(cell.corpus for cell in cells if cell.corpus):
        shards = [results.record(e) for e in results.plan.entries.annotated("corpus", name)]
        size = f"{sum(r['tokens'] for r in shards if r):,} tokens" if all(shards) else "missing"
        theirs = published.facts("sizes", study, name).get("basic")
        yield [name, size, f"{theirs[1]} tokens" if theirs else ""]
    for name in dict.fromkeys(
        cell.model for cell in cells if cell.corpus and cell.model not in LINEAR
    ):
        ours = study.model(name)
        defaults = dict(TYPES[ours.type](type=ours.type))
        changed = [key for key, value in ours if value != defaults[key] and key not in NO_SIZES]
        yield [
            name,
            *(
                ", ".join(f"{key} {values[key]}" for key in changed if values[key] is not None)
                or "the same"
                for values in (dict(ours), defaults)
            ),
        ]
    for name in dict.fromkeys(cell.dataset for cell in cells):
        splits, theirs = results.plan.entries.splits(name), published.facts("datasets", study, name)
        record, folds = results.record(splits), splits.settings["folds"]
        here = (
            ", ".join(f"{count:,} {part}" for part, count in record["rows"].items())
            if record
            else "missing"
        )
        yield [
            name,
            here + f", in each of {folds} folds" * bool(record and folds),
            f"{theirs['rows']:,} rows in all" if theirs else "",
        ]


def _sources(results: Results) -> Iterator[list[Item]]:
    for entry in ancestry(results.plan.goals(results.plan.default_tables)):
        if "hub" in entry.settings:
            yield [entry.settings["hub"], "See its page on Hugging Face.", "See there."]
        elif entry.stage == "sources":
            yield [entry.name, sources()[entry.name].makers, sources()[entry.name].terms]


def _as_value(item: Item) -> Value:
    return Value(item) if isinstance(item, str) else item


def _colour(gain: float) -> str:
    alpha = round(110 * min(1, abs(gain) / FULL_SHADE))
    return f"{figures.BLUE if gain > 0 else figures.ORANGE}{alpha:02x}"
