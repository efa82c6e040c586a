PYTHON ?= python3
BIN := .venv/bin
TOOLS := $(CURDIR)/.tools
COMPILE := uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate

.PHONY: all test test-slow calibrate pictures bench lock schema clean

all: .venv/installed
	@$(BIN)/fitsheet build

.venv/installed: requirements/runtime.txt pyproject.toml
	$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "fitsheet needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --no-deps -r requirements/runtime.txt
	$(BIN)/python -m pip install --quiet --no-deps --editable .
	$(BIN)/python -m compileall -q workflow
	touch $@

.venv/dev-installed: requirements/dev.txt .venv/installed
	$(BIN)/python -m pip install --quiet --no-deps -r requirements/dev.txt
	touch $@

# Listings run where a student would run them.
.tools/student/installed: requirements/student.txt
	$(PYTHON) -m venv .tools/student
	.tools/student/bin/python -m pip install --quiet --no-deps -r requirements/student.txt
	touch $@

.tools/checks/installed: tests/environment.yml
	micromamba create --quiet --yes --prefix "$(TOOLS)/checks" --file $<
	touch $@

.tools/peer/installed: benchmarks/peer/environment.yml
	micromamba create --quiet --yes --prefix "$(TOOLS)/peer" --file $<
	touch $@

test: .venv/dev-installed .tools/student/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/python -m pytest --numprocesses auto --dist loadfile

test-slow: .venv/dev-installed .tools/student/installed .tools/checks/installed
	$(BIN)/python -m pytest -m slow --numprocesses auto --dist loadfile

calibrate: .venv/installed
	OPENBLAS_NUM_THREADS=1 $(BIN)/python tests/calibration.py $(SETS)

pictures: .venv/dev-installed .tools/checks/installed
	$(BIN)/python tests/manual.py

# What is timed is the wheel, installed as a user has it.
bench: .venv/dev-installed .tools/peer/installed
	$(PYTHON) -m venv .tools/wheel
	.tools/wheel/bin/python -m pip install --quiet --no-deps -r requirements/runtime.txt -r requirements/student.txt
	.tools/wheel/bin/python -m pip install --quiet --no-deps --force-reinstall .
	$(BIN)/python benchmarks/run.py $(CASES)

lock:
	$(COMPILE) pyproject.toml -o requirements/runtime.txt
	$(COMPILE) pyproject.toml --group dev --constraint requirements/runtime.txt -o requirements/dev.txt
	$(COMPILE) --group student --constraint requirements/runtime.txt -o requirements/student.txt
	$(COMPILE) pyproject.toml --extra slurm --constraint requirements/runtime.txt -o requirements/slurm.txt

schema: .venv/installed
	$(BIN)/python -c 'from fitsheet.cli.init import json_schema; print(json_schema(), end="")' > config/schema.json

clean:
	rm -rf results .snakemake reports/public reports/private
