# Programs for `make test-slow`. Chromium and Slurm come from the system.
name: fitsheet-checks
channels: [conda-forge]
dependencies: [actionlint, r-base=4.5, r-car, r-emmeans, r-jsonlite, r-lmtest, r-sandwich, verapdf]
