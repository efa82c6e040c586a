"""Builds this project with `snakemake` or `fitsheet build`. Add rules of your own at the end."""

import fitsheet


include: fitsheet.WORKFLOW


rule all:
    input:
        FITSHEET.targets,
    default_target: True
