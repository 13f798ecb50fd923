from pathlib import Path

from affectprep.study.cells import write_cell
from affectprep.workflow.jobs import logged

with logged(snakemake.log[0]):
    write_cell(snakemake.params.cell, Path(snakemake.output[0]))
