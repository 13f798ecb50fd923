from affectprep.jobs import logged
from affectprep.jobs.results import write

with logged(snakemake.log[0]):
    write(snakemake.params.study, snakemake.rule, snakemake.wildcards.get("table"))
