# Programs for `make test-slow`. Chromium, Firefox and Slurm come from the system.
name: fitsheet-checks
channels: [conda-forge]
dependencies: [actionlint, geckodriver, pandoc, r-base=4.5, r-car, r-emmeans, r-jsonlite, r-lmtest, r-sandwich, verapdf]
