"""Marking as part of a build: what is planned, published, repeated and kept."""

import csv
import json
import shutil
from pathlib import Path

import pytest
from courses import build, clone, issue
from helpers import ROOT, edit, fitsheet, jobs_in, pdf_pages, run, snakemake, write

from fitsheet import InputError
from fitsheet.config.loading import load_project
from fitsheet.pipeline.hashes import hash_of
from fitsheet.pipeline.planning.plan import Plan

CONFIG = Path("config/config.yaml")
TEMPLATE = Path("templates/quiz.md.j2")
RESPONSES = Path("data/responses.csv")
MARKS = Path("data/marks.csv")
GRADES = Path("reports/private/quiz/marks/grades.csv")
# The area is carried from the side. The third question is 2 points of writing.
QUIZ = """\
{% set side = models.m.slope %}
{% question points=3 %}{{ numeric("Side", side, id="side") }}{{ numeric("Area", side * side, id="area") }}
{{ true_false("Squares are square.", true, id="square") }}{% endquestion %}
{% question points=2 %}Why?{% answer %}They are.{% endanswer %}{% endquestion %}"""
# The residuals 1, -2, 0, 2, -1 are orthogonal to x, so the slope is exactly 2.5.
PROJECT = {
    "config/config.yaml": """\
datasets:
  d: {file: data/d.csv}
models:
  m: {data: d, formula: y ~ x}
documents:
  quiz:
    template: quiz.md.j2
    responses: data/responses.csv
    marks: data/marks.csv
""",
    "data/d.csv": "x,y\n2,6\n4,8\n6,15\n8,22\n10,24\n",
    str(TEMPLATE): QUIZ,
    str(RESPONSES): "id,side,area,square,2-written\nann,2.5,6.25,True,Because\nbob,3,9,False,\n",
}
WITH_ROSTER = "    template: quiz.md.j2\n    roster: data/class.csv\n"
MOODLE = (
    "Identifier,id,Grade,Maximum Grade,Last modified (grade),Feedback comments\n"
    "Participant 7,ann,,10.00,-,Hello\nParticipant 8,bob,,10.00,-,\n"
)
CANVAS = "Student,ID,id,Section,Quiz (5),Week 2 (6)\nAnn,1,ann,A,,\n"


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path / "project", PROJECT))
    return tmp_path / "project"


def plan():
    return Plan(load_project(Path()))


def mark():
    return build("quiz", formats=["html"])


def grades(path=GRADES):
    with path.open(encoding="utf-8-sig") as stream:
        return {row["id"]: (row["total"], row["out_of"], row["unmarked"]) for row in csv.DictReader(stream)}


def with_roster(roster, settings=""):
    edit(CONFIG, "    template: quiz.md.j2\n", WITH_ROSTER + settings)
    Path("data/class.csv").write_text(roster)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("data/responses.csv", "reports/private/quiz/responses.csv", "line 8: .* lies in reports/"),
        ("data/marks.csv", "./Results/marks.csv", "line 9: .* lies in results/"),
        ("data/responses.csv", ".", "line 8: .* the whole project"),
        ("data/responses.csv", "data", "line 8: 'data' also holds data/d.csv"),
        ("data/responses.csv", "../responses.csv", "line 8: .* outside the project"),
        ("data/d.csv}", "data/responses.csv, share: true}", "line 8: .* must not be handed out"),
        ("    responses: data/responses.csv\n", "", "line 8: .*`marks` needs `responses`"),
        ("marks: data/marks.csv", "grade_column: Grade", "line 9: .* needs a `roster`"),
    ],
)
def test_a_setting_that_cannot_be_honoured_is_refused_at_its_line(project, old, new, message):
    edit(CONFIG, old, new)
    with pytest.raises(InputError, match=message):
        plan()


def test_a_document_that_asks_nothing_cannot_be_marked(project):
    TEMPLATE.write_text("Just prose.")
    with pytest.raises(InputError, match=r"line 8: .*nothing to mark"):
        plan()


@pytest.mark.parametrize(
    ("name", "is_a_slip"), [("Responses.xlsx", True), ("response.csv", True), ("responses2.csv", False)]
)
def test_absent_responses_stop_nothing_and_are_named(project, name, is_a_slip):
    RESPONSES.rename(f"data/{name}")
    planned = plan()
    assert "private/quiz/responses.csv" in planned.graph.outputs
    assert not planned.graph.jobs_of("mark")
    assert planned.remarks == {
        "quiz": ["quiz is not marked, since there is nothing at data/responses.csv yet."]
    }
    warning = f"config/config.yaml, line 8: There is no 'data/responses.csv'. Did you mean 'data/{name}'?"
    assert planned.notices == ([warning] if is_a_slip else [])


@pytest.mark.parametrize(
    ("roster", "settings", "upload", "remark"),
    [
        (MOODLE, "", ("moodle", "Grade"), ""),
        (MOODLE.replace("Grade", "Note"), "    grade_column: Note\n", ("moodle", "Note"), ""),
        (MOODLE.replace("Grade", "Note"), "", None, "set `grade_column`"),
        (CANVAS, "", ("canvas", "Quiz (5)"), ""),
        (CANVAS, "    grade_column: week 2\n", ("canvas", "Week 2 (6)"), ""),
        (CANVAS.replace("Quiz", "Week 1"), "", ("canvas", "quiz"), "a new assignment"),
        ("id\nann\n", "", None, ""),
    ],
)
def test_the_roster_decides_what_is_uploaded(project, roster, settings, upload, remark):
    with_roster(roster, settings)
    planned = plan()
    jobs = planned.graph.jobs_of("upload")
    assert [(job.settings.system, job.settings.grade_column) for job in jobs] == ([upload] if upload else [])
    assert remark in planned.remarks["quiz"][-1]


def test_a_folder_is_marked_once_it_holds_something(project):
    edit(CONFIG, "data/responses.csv", "data/forms")
    write(project, {"data/forms/.gitkeep": ""})
    assert not plan().answered
    write(project, {"data/forms/ann.pdf": ""})
    assert plan().answered == {"quiz": "data/forms"}


def test_a_folder_has_another_hash_once_a_file_is_added_changed_or_renamed(tmp_path):
    hashes = [hash_of(tmp_path)]
    for content in ("one", "two"):
        hashes.append(hash_of(write(tmp_path, {"ann/sheet.pdf": content})))
    (tmp_path / "ann").rename(tmp_path / "bob")
    assert len({*hashes, hash_of(tmp_path)}) == 4


@pytest.mark.slow
def test_a_final_grade_that_changes_or_goes_is_archived_first(project):
    mark()
    assert grades() == {"ann": ("3", "5", "2"), "bob": ("1", "5", "0")}
    MARKS.write_text("id,item_id,points\nann,2-written,1.5\n")
    assert {job.partition("/")[0] for job in mark().ran} == {"mark", "marking_pages"}
    assert not Path("archive").exists()

    edit(MARKS, "1.5", "2")
    mark()
    assert grades()["ann"] == ("5", "5", "0")
    (kept,) = Path("archive").glob("*/private/quiz/marks/grades.csv")
    assert grades(kept)["ann"] == ("4.5", "5", "0")

    RESPONSES.unlink()
    mark()
    assert not GRADES.exists()
    assert {grades(path)["ann"][0] for path in Path("archive").rglob("grades.csv")} == {"4.5", "5"}


@pytest.mark.slow
@pytest.mark.parametrize("is_issued_first", [True, False])
def test_an_error_is_still_carried_from_a_dropped_item(project, monkeypatch, is_issued_first):
    MARKS.write_text("id,item_id,points\nann,2-written,2\nbob,side,1\n")
    mark()
    if is_issued_first:
        issue("quiz", monkeypatch)
    edit(CONFIG, "    marks:", "    drop: side\n    marks:")
    for _ in ("as it stands", "once it is sealed"):
        build("quiz")
        assert "side" in pdf_pages(GRADES.with_name("feedback") / "bob.pdf")[0].lower()
        assert grades() == {"ann": ("4", "4", "0"), "bob": ("1", "4", "0")}
        issue("quiz", monkeypatch)


@pytest.mark.slow
def test_answers_change_under_responses_only_by_a_correction(project, monkeypatch):
    mark()
    edit(TEMPLATE, "Why?", "Say why.")
    mark()
    edit(TEMPLATE, "true, id", "false, id")
    with pytest.raises(InputError, match="would change the answers that they are marked against"):
        mark()
    assert grades()["bob"] == ("1", "5", "0")

    edit(TEMPLATE, "false, id", "true, id")
    issue("quiz", monkeypatch)
    edit(TEMPLATE, "true, id", "false, id")
    issue("quiz", monkeypatch, correct=True)
    assert grades()["bob"] == ("2", "5", "0")

    issue("quiz", monkeypatch, retire=True)
    edit(TEMPLATE, "false, id", "true, id")
    with pytest.raises(InputError, match=r"move data/responses\.csv away"):
        mark()
    RESPONSES.unlink()
    mark()


@pytest.mark.slow
def test_a_class_from_the_command_line(project, tmp_path):
    with_roster(MOODLE)
    RESPONSES.write_text("id,square,side,area,2-written\nann,True,-,-,Because\nzed,True,,,\n")
    built = fitsheet("build", "--only", "quiz")
    for said in (built, fitsheet("build", "--only", "quiz")):
        assert "Marking quiz: 0 of 2 grades final." in said
        assert "data/responses.csv, line 3" in said
        assert "never issued" in said
    assert "zed" not in fitsheet("build", "--only", "quiz", "--hide-answers")

    edit(RESPONSES, "zed,True,,,\n", "")
    MARKS.write_text("id,item_id,points,comment\nann,2-written,2,\nbob,*,0,Too late\n")
    shutil.copy(ROOT / "Snakefile", project)
    shutil.copytree(ROOT / "profiles", "profiles")
    log = snakemake("--config", "only=quiz")
    assert "Marking quiz" not in log
    assert {"collect/quiz", "mark/quiz", "upload/quiz"} <= jobs_in(log)
    assert not any(job.startswith(("sheet/", "variant/", "scheme/")) for job in jobs_in(log))
    upload = GRADES.with_name("moodle-grades.csv").read_text("utf-8-sig").splitlines()
    assert upload[1:] == ["Participant 7,ann,6,10.00,-,Hello", "Participant 8,bob,0,10.00,-,"]
    assert "Too late" in pdf_pages(GRADES.with_name("feedback") / "bob.pdf")[0]
    manifest = json.loads(Path("reports/private/manifest.json").read_text())
    assert {str(RESPONSES), str(MARKS)} <= manifest["inputs"].keys()
    assert 'href="quiz/marks/moodle-grades.csv"' in Path("reports/private/index.html").read_text()
    assert "Every byte" in fitsheet("verify")

    with Path(".gitignore").open("a") as ignored:
        ignored.write("/reports\n/results\n/.snakemake\n")
    tracked = clone(project, tmp_path / "clone")
    assert [path for path in tracked if path.startswith("data/")] == ["data/d.csv"]
    run("git", "init", "--quiet", cwd=tmp_path / "clone")
    assert "quiz" not in fitsheet("build", "--only", "public", "--strict", cwd=tmp_path / "clone")
