from pathlib import Path

import pytest
from helpers import ROOT, fitsheet, write
from hypothesis import settings

import fitsheet as package
from fitsheet import InputError
from fitsheet.config.loading import load_project
from fitsheet.pipeline import steps
from fitsheet.pipeline.plan import Plan, Request

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

BIRDS = """\
datasets:
  birds:
    file: data/birds.csv
    share: true
    case: bird
    columns: {Weight: {label: weight, unit: g}, WingLength: {label: wing length, unit: cm}}
models:
  birds: {data: birds, formula: WingLength ~ Weight, predict: [{Weight: 140}, {Weight: 210}]}
documents:
  sheet: {template: sheet.md.j2}
"""


@pytest.fixture
def fit(tmp_path):
    """Fit a CSV given as text, with / between its lines."""

    def fit(csv, formula="y ~ x", **options):
        content = csv if isinstance(csv, bytes) else csv.replace(" / ", "\n").encode()
        (tmp_path / "data.csv").write_bytes(content)
        return package.fit(tmp_path / "data.csv", formula, **options)

    return fit


@pytest.fixture
def build(tmp_path, monkeypatch):
    """Build a project in this process, without Snakemake, and return its reports folder."""
    monkeypatch.chdir(tmp_path)
    write(tmp_path, {"config/config.yaml": BIRDS, "data/birds.csv": (ROOT / "data/birds.csv").read_bytes()})

    def build(template=None, files=(), only=("sheet",), formats=("html",), strict=True, document=None):
        write(tmp_path, dict(files))
        if template is not None:
            write(
                tmp_path,
                {
                    "templates/sheet.md.j2": "{% set m = models.birds %}"
                    * ("m." in template or "(m" in template)
                    + template
                },
            )
        if document:
            write(tmp_path, {"config/config.yaml": BIRDS.replace("sheet.md.j2", f"sheet.md.j2, {document}")})
        plan = Plan(load_project(Path()))
        jobs = plan.graph.closure([plan.publication(Request(only, formats, strict))])
        plan.require_files(jobs)
        for job in jobs:
            try:
                if strict and job.rule == "publish":
                    job.settings[0].refuse_warnings()
                steps.run(job.step, job.inputs, job.outputs, job.recipe, job.log)
            except InputError as error:
                raise job.placed(error) from None
        return tmp_path / "reports"

    return build


@pytest.fixture(scope="session")
def example(tmp_path_factory):
    """The example course, built whole by the command line."""
    project = tmp_path_factory.mktemp("example") / "My Course"
    fitsheet("init", project, "--example")
    fitsheet("build", project, "--strict")
    return project
