from pathlib import Path

from affectprep.jobs import logged
from affectprep.jobs.cells import write_cell

with logged(snakemake.log[0]):
    write_cell(snakemake.params.cell, Path(snakemake.output[0]))
