"""One edit, and exactly which jobs it calls for."""

import os
import re
import shutil
import sys
import time

import pytest
from helpers import ROOT, edit, fitsheet, jobs_in, run, snapshot, write

PROJECT = {
    "config/config.yaml": """\
course: {title: Birds}
seed: 1
datasets:
  birds:
    file: data/birds.csv
    columns: {Weight: {label: weight}}
  trees: {file: data/trees.csv}
models:
  birds: {data: birds, formula: WingLength ~ Weight}
  trees: {data: trees, formula: Volume ~ Girth}
simulations:
  sim: {errors: [normal], n: [5], replicates: 200}
documents:
  quiz: {template: quiz.md.j2}
  notes: {template: notes.md.j2}
""",
    "data/birds.csv": (ROOT / "data/birds.csv").read_text(),
    "data/trees.csv": (ROOT / "data/trees.csv").read_text(),
    "templates/quiz.md.j2": "{% set m = models.birds %}Some prose. {{ m.figure() }}{{ ready.line(m) }}",
    "templates/notes.md.j2": '{% include "intro.md" %} {{ models.trees.n }} {{ simulations.sim.table() }}',
    "templates/intro.md": "Welcome.",
    "templates/custom.css": "h1 { color: teal }",
}
ONLY = ("--only", "quiz", "--only", "notes", "--format", "html")
QUIZ = "compose/quiz compose/quiz-key html/quiz html/quiz-key response_table/quiz"
NOTES = "compose/notes html/notes"
FIGURE = "draw_figure/models/birds/scatter"
BIRDS = f"fit/birds diagnose/birds {FIGURE} {QUIZ}"
CONFIG = "config/config.yaml"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    project = write(tmp_path_factory.mktemp("built"), PROJECT)
    fitsheet("build", project, *ONLY)
    return project


@pytest.fixture
def project(built, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(built, tmp_path / "copy"))
    return tmp_path / "copy"


def pending():
    """The jobs that a build would run, apart from publishing."""
    return jobs_in(fitsheet("build", *ONLY, "--", "--dry-run")) - {"publish"}


@pytest.mark.parametrize(
    ("file", "old", "new", "jobs"),
    [
        (CONFIG, "seed: 1", "seed: 1  # a comment", ""),
        (
            CONFIG,
            "{data: birds, formula: WingLength ~ Weight}",
            "{formula: WingLength ~ Weight, data: birds}",
            "",
        ),
        (CONFIG, "{title: Birds}", "{title: Birds, paper: a4}", ""),
        ("data/birds.csv", "24.9", "24.9", ""),
        ("data/birds.csv", "24.9", "24.8", f"load/birds {BIRDS}"),
        (CONFIG, "WingLength ~ Weight", "WingLength ~ log(Weight)", BIRDS),
        (CONFIG, "Volume ~ Girth", "Volume ~ Height", f"fit/trees diagnose/trees {NOTES}"),
        (CONFIG, "label: weight", "label: mass", f"{FIGURE} {QUIZ}"),
        (CONFIG, "[normal]", "[normal, uniform]", f"simulate/sim/uniform {NOTES}"),
        (CONFIG, "seed: 1", "seed: 2", f"simulate/sim/normal {NOTES}"),
        ("templates/quiz.md.j2", "Some prose", "More prose", QUIZ),
        ("templates/intro.md", "Welcome", "Hello", NOTES),
        ("templates/custom.css", "teal", "navy", "html/quiz html/quiz-key html/notes"),
    ],
)
def test_one_edit(project, file, old, new, jobs):
    edit(project / file, old, new)
    # The date is made to mislead: a changed file looks old, and an unchanged one looks new.
    date = time.time() + 99 if old == new else 0
    os.utime(project / file, (date, date))
    assert pending() == set(jobs.split())


@pytest.mark.parametrize(
    ("changed", "jobs"),
    [
        ("matplotlib", f"{FIGURE} {QUIZ} {NOTES}"),
        ("document/**/*.py", f"{QUIZ} {NOTES}"),
        ("weasyprint", ""),
    ],
)
def test_a_library_or_our_own_code(project, changed, jobs):
    code = f"""
from fitsheet import cli
from fitsheet.pipeline import fingerprint
for name in ("_installed_version", "_code_hash"):
    real = getattr(fingerprint, name)
    setattr(fingerprint, name, lambda key, real=real: "other" if key == {changed!r} else real(key))
cli.main()"""
    log = run(sys.executable, "-c", code, "build", *ONLY, "--", "--dry-run")
    assert jobs_in(log) - {"publish"} == set(jobs.split())


@pytest.mark.slow
def test_a_missing_empty_or_altered_result_is_rebuilt(project):
    before = snapshot(project / "results")
    (project / "results/models/trees/plots.json").unlink()
    (project / "results/simulations/sim/normal.json").write_text("")
    edit(project / "results/models/birds/fit.json", "0.125", "0.925")
    os.utime(project / "results/models/birds/fit.json", (0, 0))
    assert "No file in reports/ changed" in fitsheet("build", *ONLY)
    assert snapshot(project / "results") == before


@pytest.mark.slow
def test_results_are_not_trusted_without_snakemakes_records(project):
    shutil.rmtree(project / ".snakemake")
    edit(project / "templates/intro.md", "Welcome", "Hello")
    os.utime(project / "templates/intro.md", (time.time() + 9999,) * 2)
    fitsheet("build", *ONLY)
    assert "Hello" in (project / "reports/public/notes.html").read_text()


@pytest.mark.slow
def test_a_rebuild_says_why_and_what_changed_and_equals_a_clean_one(project):
    assert "Nothing to do" in fitsheet("build", *ONLY)
    edit(project / "data/birds.csv", "32.4", "28.4")
    output = fitsheet("build", *ONLY)
    assert "because data/birds.csv changed" in output
    assert re.search(r"Slope b_1: 0.125 -> 0.079", output)
    assert "birds, linearity: mild -> ok" in output
    in_steps = snapshot(project / "reports")
    for folder in ("results", "reports", ".snakemake"):
        shutil.rmtree(project / folder)
    fitsheet("build", *ONLY)
    assert snapshot(project / "reports") == in_steps


def test_only_our_own_files_are_removed(project):
    write(project, {"reports/public/mine.txt": "mine", "reports/private/quiz-key.html": "my notes"})
    edit(project / CONFIG, "  quiz: {template: quiz.md.j2}\n", "")
    fitsheet("build", "--only", "notes", "--only", "public/quiz.html", "--format", "html")
    assert {path.name for path in project.glob("reports/public/*")} == {
        "index.html",
        "notes.html",
        "mine.txt",
    }
    assert (project / "reports/private/quiz-key.html").read_text() == "my notes"
    assert not list(project.glob("results/documents/quiz*"))


@pytest.mark.slow
def test_a_file_that_we_did_not_write_is_not_overwritten(project):
    write(project, {"reports/public/notes.pdf": "mine"})
    assert "did not write it" in fitsheet("build", "--only", "notes", status=2)
    assert (project / "reports/public/notes.pdf").read_text() == "mine"


@pytest.mark.slow
def test_an_edited_output_is_archived_and_restored(project):
    before = snapshot(project / "reports")
    (project / "reports/public/quiz.html").write_text("oops")
    assert "your edited public/quiz.html" in fitsheet("build", *ONLY)
    assert [path.read_text() for path in project.glob("archive/*/public/quiz.html")] == ["oops"]
    assert snapshot(project / "reports") == before
