"""The record of an issue knows its own forms, whenever they were made, and no others."""

import shutil
from pathlib import Path

import pytest
from courses import BIRDS, CONFIG, COURSE, EXAM, HOMEWORK, TREES, WORKSHEET, build, issue
from helpers import edit, snapshot, write

from fitsheet.config.loading import load_project
from fitsheet.marking.collecting.forms import read_form
from fitsheet.marking.scheme import Scheme
from fitsheet.pipeline.issuing import plan_with_records
from fitsheet.record.papers import Paper
from fitsheet.record.store import open_set

pytestmark = pytest.mark.slow
SHEETS = {
    "homework": "reports/private/homework/sheets/0042.pdf",
    "exam": "reports/private/exam/sheets/A.pdf",
    "worksheet": "reports/public/worksheet.pdf",
}


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, COURSE))


def turn_forms_on():
    for name in SHEETS:
        edit(CONFIG, f"template: {name}.md.j2", f"template: {name}.md.j2\n    form: true")


def form(name):
    return read_form(Path(SHEETS[name]).read_bytes())


def difference(form):
    """From the paper that it would be marked against."""
    name = form.stamp.document
    plan = plan_with_records(load_project(Path()))
    planned = next(paper for paper in plan.papers[name] if paper.holder.id == form.stamp.id)
    issued = next(paper for paper in open_set(Path(), name).papers() if paper.holder.id == form.stamp.id)
    scheme = Scheme()
    scheme.add(Paper.load(Path(planned.key.outputs["paper"])), issued)
    return form.difference_from(scheme.papers[issued.holder.stem])


def test_turning_forms_on_after_an_issue_is_a_change_of_prose(project, monkeypatch):
    for name in SHEETS:
        issue(name, monkeypatch)
    record = snapshot(Path("issued")) | snapshot(Path("config/seals"))
    turn_forms_on()
    build(*SHEETS)
    assert [difference(form(name)) for name in SHEETS] == ["", "", ""]
    assert snapshot(Path("issued")) | snapshot(Path("config/seals")) == record
    assert not Path("archive").exists()

    printed = [Path(path).read_bytes() for path in SHEETS.values()]
    for folder in ("results", "reports", ".snakemake"):
        shutil.rmtree(folder)
    build(*SHEETS)
    assert [Path(path).read_bytes() for path in SHEETS.values()] == printed


def test_forms_from_before_and_after_the_edits_that_an_issue_allows(project, monkeypatch):
    turn_forms_on()
    for name in SHEETS:
        issue(name, monkeypatch)
    before = [form(name) for name in SHEETS]
    for template in (HOMEWORK, EXAM, WORKSHEET):
        edit(template, "Some prose.", "Due on 3 May.")
    edit(CONFIG, "seed: 1", "seed: 2")
    edit(CONFIG, "template: worksheet.md.j2", "template: worksheet.md.j2\n    drop: [second]")
    BIRDS.write_text(BIRDS.read_text() + "150,30\n")
    TREES.write_bytes(TREES.read_bytes().replace(b"\n", b"\r\n"))
    build(*SHEETS)
    assert [difference(each) for each in (*before, *map(form, SHEETS))] == [""] * 6


def test_a_correction_keeps_the_earlier_forms_and_a_redraw_does_not(project, monkeypatch):
    turn_forms_on()
    issue("homework", monkeypatch)
    first = form("homework")
    edit(HOMEWORK, "red green", "pink green")
    issue("homework", monkeypatch, correct=True)
    assert first.stamp != form("homework").stamp
    assert (difference(first), difference(form("homework"))) == ("", "")

    edit(CONFIG, "name_column: name", 'name_column: name\n    redraw: {"0042": 1}')
    build("homework")
    issue("homework", monkeypatch)
    assert (difference(first), difference(form("homework"))) == ("It is a sheet with other data.", "")
