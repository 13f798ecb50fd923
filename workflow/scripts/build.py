from affectprep.jobs import build, logged

with logged(snakemake.log[0]):
    build(snakemake.params.entry, snakemake.threads)
