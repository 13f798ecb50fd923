from pathlib import Path

from affectprep.errors import UserError


def export(configfile: Path, name: str, replicate: int, target: Path) -> None:
    from affectprep.exports import write
    from affectprep.study.cells import by_replicate, evaluate
    from affectprep.study.plan import Plan
    from affectprep.study.recommendation import advice
    from affectprep.study.results import Results

    plan = Plan.of(configfile)
    if name:
        cell = plan.cell(name.rpartition("cells/")[2].removesuffix(".json"))
    else:
        found = list(advice(Results(plan)))
        if len({given.dataset for given in found}) != 1:
            example = plan.cell_path(plan.default_cells[0]) if plan.default_cells else "its path"
            raise UserError(
                f"this study has no single recommendation. Name a cell, such as {example}."
            )
        if not found[0].by_model:
            raise UserError("the study is not finished. Run snakemake first.")
        cell = found[0].by_model[0].recommended or found[0].by_model[0].baseline
    if not all(run.path.exists() for run in cell.runs):
        raise UserError(
            f"that cell is not finished. Run: snakemake {plan.cell_path(cell)} --cores 4"
        )
    count = len(by_replicate(next(iter(cell.candidates.values()))))
    if replicate > count:
        raise UserError(f"that cell has {count} replicates.")
    chosen = evaluate(cell.candidates, cell.metric).chosen  # one for all, or one for each
    runs = cell.candidates[chosen[(replicate - 1) % len(chosen)][0]]
    write.export(by_replicate(runs)[replicate - 1][0], target)
    print(
        f"Wrote {cell.name} (replicate {replicate}) to {target}. Next: affectprep predict {target}"
        " FILE"
    )
