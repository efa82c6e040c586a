"""Running jobs: in warm workers, under Snakemake or directly."""
