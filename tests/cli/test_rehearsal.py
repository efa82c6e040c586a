"""The preview's checks give the very error that a build gives, and leave the project as it is."""

import shutil
from contextlib import chdir, closing
from pathlib import Path

import pytest
from helpers import edit, snapshot, write
from projects import BIRDS, start_project

from fitsheet import InputError
from fitsheet.cli.project import load_plan
from fitsheet.cli.rehearsal import Rehearsal, paths_to_rehearse
from fitsheet.pipeline import issuing
from fitsheet.pipeline.runner import Runner
from fitsheet.pipeline.workers import Workers

CONFIG = "config/config.yaml"
ROSTER = {"data/roster.csv": "id\nann\nbob\ncy\n"}
QUESTION = "{% question %}Slope: {{ blank(m.slope) }}{% endquestion %}\n\n"
LEAK = QUESTION + "It is {{ m.slope }}."
EXAM = "versions: [A, B, C], variant: {rows: 12}"
HOMEWORK = "roster: data/roster.csv"


def config(document):
    return {CONFIG: BIRDS.replace("sheet.md.j2", f"sheet.md.j2, {document}")}


def test_a_class_is_rehearsed_by_its_first_student_and_an_exam_by_every_version(build, tmp_path):
    exam = f"  exam: {{template: sheet.md.j2, {EXAM}}}\n  notes: {{template: sheet.md.j2}}\n"
    write(tmp_path, ROSTER | {CONFIG: config(HOMEWORK)[CONFIG] + exam})
    write(tmp_path, {"templates/sheet.md.j2": "{% set m = models.birds %}" + QUESTION})
    paths = paths_to_rehearse(load_plan(), watched=["public/notes.html", "public/notes.pdf"])
    assert [path for path in paths if "/keys/" in path] == [
        "private/sheet/keys/ann.pdf",
        *(f"private/exam/keys/{version}.pdf" for version in "ABC"),
    ]
    assert "private/sheet/answers.csv" not in paths
    assert "public/notes.html" in paths
    assert "public/notes.pdf" not in paths


@pytest.fixture(scope="module")
def shared_rehearsal(tmp_path_factory):
    """Workers are slow to start and keep to one folder, so these tests take turns in it."""
    project, results, stage = map(tmp_path_factory.mktemp, ("project", "results", "stage"))
    with (
        chdir(project),
        closing(Workers(project)) as workers,
        closing(Rehearsal(Runner(workers, results), stage)) as rehearsal,
    ):
        yield project, rehearsal


@pytest.fixture
def course(shared_rehearsal, monkeypatch):
    """Functions that build a new project whole, and that give the errors of its rehearsal."""
    project, rehearsal = shared_rehearsal
    for folder in project.iterdir():
        shutil.rmtree(folder)
    build = start_project(project, monkeypatch)

    def build_whole(template=None, files=()):
        return build(template, files, only=(), formats=("html", "pdf"), strict=False)

    def errors():
        plan = load_plan()
        # Printing the model's report would only slow the tests down.
        watched = [path for path in plan.graph.outputs if path.startswith("private/analyses/birds/")]
        before = snapshot(project)
        messages = rehearsal.errors(plan, watched)
        assert snapshot(project) == before
        return messages

    return build_whole, errors


BY = "  groups: {data: birds, formula: WingLength ~ Weight, by: Kind}\ndocuments:"
FAULTS = {
    "roster": (QUESTION, ROSTER | config("roster: data/rooster.csv"), "no file 'data/rooster.csv'"),
    "version": (QUESTION + "{% if version == 'C' %}{{ oops }}{% endif %}", config(EXAM), "oops"),
    "homework": (LEAK, ROSTER | config(HOMEWORK), "would show"),
    "handout": (LEAK, {}, "would show"),
    "slides": (
        QUESTION + "{% slides %}It is {{ m.slope }}.{% endslides %}",
        config("slides: true"),
        "would show",
    ),
    "bank": (
        "{{ m.formula }}",
        config("lms: {versions: 2}, variant: {rows: 12}"),
        "question",
    ),
    "practice": (QUESTION + "{{ oops }}", config("practice: 2"), "oops"),
    "require": (QUESTION, {CONFIG: BIRDS.replace("predict:", "require: [n > 5000], predict:")}, "5000"),
    "by": (QUESTION, {CONFIG: BIRDS.replace("documents:", BY)}, "Kind"),
    "column": (QUESTION, {CONFIG: BIRDS.replace("columns: {", "columns: {Wieght: {unit: g}, ")}, "Wieght"),
}


@pytest.mark.slow
@pytest.mark.parametrize("fault", FAULTS)
def test_a_rehearsal_gives_the_error_of_a_build(course, fault):
    build, errors = course
    template, files, words = FAULTS[fault]
    with pytest.raises(InputError, match=words) as failure:
        build(template, files)
    assert errors() == [str(failure.value)]


@pytest.mark.slow
def test_a_missing_roster_hides_no_other_error(course):
    _build, errors = course
    write(Path(), {CONFIG: config(HOMEWORK)[CONFIG] + "  notes: {template: notes.md.j2}\n"})
    write(Path(), {"templates/sheet.md.j2": "{{ models.birds.n }}", "templates/notes.md.j2": "{{ oops }}"})
    roster, template = errors()
    assert "roster.csv" in roster
    assert "oops" in template


@pytest.mark.slow
def test_a_sound_project_passes_until_its_issued_paper_changes(course):
    build, errors = course
    build(QUESTION, config("versions: [A], variant: {rows: 12}"))
    plan = load_plan()
    issuing.record(plan, "sheet", plan.papers["sheet"])
    assert errors() == []

    edit(Path("templates/sheet.md.j2"), "m.slope", "m.sigma")
    with pytest.raises(InputError, match="issued") as failure:
        build()
    assert errors() == [str(failure.value)]
