from affectprep.jobs import logged
from affectprep.jobs.results import write_finished

with logged(snakemake.log[0]):
    write_finished(snakemake.params.study, snakemake.wildcards.get("table", snakemake.rule))
