from affectprep.store.building import build
from affectprep.workflow.jobs import logged

with logged(snakemake.log[0]):
    build(snakemake.params.entry, snakemake.threads)
