rule cell:
    """Score one place of a table, with its interval."""
    input:
        study.cell_needs,
    output:
        study.folder / "cells/{cell}.json",
        study.folder / "cells/{cell}.npz",
    log:
        study.folder / "logs/cells/{cell}.log",
    conda:
        "../../envs/cpu.yaml"
    resources:
        **study.cell_resources,
    params:
        cell=study.cell,
    script:
        "../scripts/cell.py"


rule table:
    """Write a table, or a model's part of one, as Markdown, CSV and LaTeX."""
    input:
        study.table_needs,
    output:
        study.folder / "tables/{table}.md",
        report(study.folder / "tables/{table}.csv", category="Tables"),
        study.folder / "tables/{table}.tex",
    log:
        study.folder / "logs/tables/{table}.log",
    localrule: True
    conda:
        "../../envs/cpu.yaml"
    resources:
        **study.light,
    params:
        study=study.plan.study,
    script:
        "../scripts/results.py"


rule scores:
    """Gather every cell in one file."""
    input:
        study.all_cells,
    output:
        report(study.folder / "scores.csv", category="Study"),
    log:
        study.folder / "logs/scores.log",
    localrule: True
    conda:
        "../../envs/cpu.yaml"
    resources:
        **study.light,
    params:
        study=study.plan.study,
    script:
        "../scripts/results.py"


# `use rule` does not hand on `localrule`.
localrules:
    claims,
    audit,
    report,


use rule scores as claims with:
    input:
        rules.scores.output,
    output:
        study.folder / "claims.md",
        report(study.folder / "claims.csv", category="Study"),
    log:
        study.folder / "logs/claims.log",


use rule scores as audit with:
    input:
        study.all_audits,
    output:
        study.folder / "audit.md",
        report(study.folder / "audit.csv", category="Study"),
    log:
        study.folder / "logs/audit.log",


use rule scores as report with:
    input:
        rules.scores.output,
        study.report_entries,
        study.all_tables,
    output:
        report(study.folder / "report.html", category="Study"),
        report(directory(study.folder / "figures"), patterns=["{name}.svg"], category="Figures"),
        study.folder / "answer.txt",
    log:
        study.folder / "logs/report.log",
