"""A build says what it wrote, removed, kept and changed, and keeps git off the roster."""

import re

import numpy as np
import pytest
from helpers import fitsheet, run, write
from projects import new_project

CONFIG = """\
datasets:
  birds: {file: data/birds.csv, share: true}
models:
  birds: {data: birds, formula: WingLength ~ Weight}
documents:
  sheet: {template: sheet.md.j2}
  quiz: {template: quiz.md.j2, roster: "data/class [A].csv"}
  behind: {template: behind.md.j2}
  gone: {template: behind.md.j2}
"""
QUIZ = '{% question %}{{ choice("Up", "Down", correct="A", shuffle=true) }}{% endquestion %}'
SHEET = """There are {{ models.birds.n }} birds.
{% question %}{{ numeric("Same", 11) }}{{ numeric("Moved", 22) }}{% endquestion %}
{% question %}{% answer %}From 3 to 4.{% endanswer %}{% endquestion %}"""


def birds(bend):
    errors = np.random.default_rng(0).normal(0, 1, 40)
    rows = (f"{x},{x + bend * x**2 + error:.1f},secret\n" for x, error in enumerate(errors))
    return "Weight,WingLength,Owner\n" + "".join(rows)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """A project that was built, and then changed in every way that the summary speaks of."""
    files = {
        "config/config.yaml": CONFIG,
        "data/class [A].csv": "id\na\nb\nc\n",
        "data/birds.csv": birds(bend=0),
        "templates/quiz.md.j2": QUIZ,
        "templates/behind.md.j2": "Old.",
    }
    with new_project(tmp_path_factory) as build:
        build(SHEET, files, only=["sheet", "behind", "gone"])
        project = build(only=["quiz"], formats=["pdf"]).parent
    changes = {
        "config/config.yaml": CONFIG.replace("  gone: {template: behind.md.j2}\n", ""),
        "data/birds.csv": birds(bend=0.05),
        "data/class [A].csv": "id\na\n",
        "templates/sheet.md.j2": SHEET.replace("22", "33").replace("to 4", "to 5"),
        "templates/behind.md.j2": "New.",
        "reports/public/sheet.html": "My edit.",
    }
    run("git", "init", "--quiet", cwd=write(project, changes))
    return project


@pytest.fixture(scope="module")
def summary(project):
    return fitsheet("build", "--only", "sheet", "--only", "quiz", "--only", "public/gone.html", cwd=project)


def paragraph(summary, heading):
    """The indented lines under a heading."""
    return re.search(rf"(?m)^{heading}:\n((?:  .*\n)+)", summary)[1]


def test_built_and_removed_files_are_told_apart(summary):
    built = paragraph(summary, "Built")
    removed = paragraph(summary, "Removed")
    assert re.search(r"reports/public/ .*birds.csv.*sheet.html", built)
    assert re.search(r"reports/private/ .*sheet-key.html", built)
    assert "gone.html" not in built
    assert "reports/public/  gone.html\n" in removed
    assert "reports/private/quiz/sheets/  b.pdf, c.pdf\n" in removed


def test_changed_verdicts_and_then_answers_go_from_old_to_new(summary):
    changes = paragraph(summary, "Answers and verdicts that changed").splitlines()
    *verdicts, blank, written = changes
    assert "  birds, linearity: ok -> violated" in verdicts
    assert blank == "  sheet, question 1, Moved: 22 -> 33"
    assert written == "  sheet, question 2: 4 -> 5"
    assert "Same" not in summary


def test_the_archives_folder_and_contents_are_named(project, summary):
    folder, contents = re.search(r"Kept in (\S+): (.*)", summary).groups()
    assert contents == "your edited public/sheet.html, the earlier sheet and the files of 2 earlier sheets."
    assert (project / folder / "public/sheet.html").read_text() == "My edit."


def test_the_columns_that_students_get_are_named(summary):
    assert "Students get these columns in reports/public/birds.csv: Weight, WingLength\n" in summary


def test_outputs_that_were_left_behind_are_counted(summary):
    assert "now out of date: 1 output." in summary


def test_git_ignores_the_roster_and_the_archive_but_not_the_data(project, summary):
    untracked = run("git", "ls-files", "--others", "--exclude-standard", "data", "archive", cwd=project)
    assert untracked.splitlines() == ["data/birds.csv"]
