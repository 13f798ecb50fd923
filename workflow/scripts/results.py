from affectprep.report.writing import write_finished
from affectprep.workflow.jobs import logged

with logged(snakemake.log[0]):
    output = snakemake.wildcards.get("table", snakemake.rule).replace("/", ":")
    write_finished(snakemake.params.study, output)
