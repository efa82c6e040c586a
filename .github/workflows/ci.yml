name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0  # one check upgrades a project that an earlier release built
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: requirements/*.txt
      - uses: mamba-org/setup-micromamba@v3
        with:
          micromamba-binary-path: /home/runner/.local/bin/micromamba
      - run: .ci/run

  example:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: requirements/runtime.txt
      # A result counts only while it matches its receipt, so any earlier cache is safe to start from.
      - uses: actions/cache@v5
        with:
          path: |
            results
            .snakemake
          key: results-${{ github.sha }}
          restore-keys: results-
      - run: |
          sudo apt-get update
          sudo apt-get install -y libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0
      - run: make .venv/installed
      - run: .venv/bin/fitsheet build --strict
      # The example's keys are no secret. A real course should use the workflow that `fitsheet init` writes.
      - uses: actions/upload-artifact@v7
        with:
          name: reports
          path: reports
