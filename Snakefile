# affectprep. Targets: all (the default), a table, table:model, or the path of a cell.

from affectprep.workflow.launch import start

# config.yaml, or the study that --configfile names in its place
study = start(config, workflow)


include: "workflow/rules/store.smk"
include: "workflow/rules/results.smk"


rule all:
    default_target: True
    input:
        study.all_cells,
        study.all_tables,
        rules.scores.output,
        rules.claims.output,
        rules.audit.output,
        rules.report.output,
    localrule: True


for name in study.plan.targets:

    rule:
        name:
            name
        input:
            study.target_files(name),
        localrule: True
