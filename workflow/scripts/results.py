from affectprep.report.writing import write_finished
from affectprep.workflow.jobs import logged

with logged(snakemake.log[0]):
    write_finished(snakemake.params.study, snakemake.wildcards.get("table", snakemake.rule))
