"""Whatever route a build takes, old answers are archived with their files, and none stays beside new ones."""

import errno
import json
import re
import shutil
from itertools import count
from pathlib import Path

import pytest
from helpers import edit, fitsheet, snakemake, snapshot, write
from projects import new_project

from fitsheet.config.loading import load_project
from fitsheet.errors import FitsheetError
from fitsheet.pipeline.planning.causes import reason_to_build
from fitsheet.pipeline.planning.plan import Plan
from fitsheet.publish.summary import describe, read_outcome

CONFIG = "config/config.yaml"
TEMPLATE = "templates/sheet.md.j2"
HANDOUTS = """\
datasets:
  birds: {file: data/birds.csv, share: true}
models:
  birds: {data: birds, formula: WingLength ~ Weight}
documents:
  notes: {template: notes.md.j2}
  sheet: {template: sheet.md.j2, lms: {}}
"""
EXAM = """\
seed: 1
datasets: {birds: {file: data/birds.csv}}
models: {birds: {data: birds, formula: WingLength ~ Weight}}
documents:
  sheet: {template: sheet.md.j2, versions: [A, B], variant: {rows: 8}}
"""
QUESTIONS = """Some prose.
{% question %}{{ numeric("Slope", m.slope) }}{{ numeric("Sum", 12.35, tolerance=0.01) }}{% endquestion %}
{% question %}{{ choice("Up", "Down", correct="A") }}{% endquestion %}
{% question %}It is {{ blank("steep") }}.{% answer %}Here $y = 77$.{% endanswer %}{% endquestion %}
"""
SHEET = "public/sheet.html"
KEY = "private/sheet-key.html"
BANKS = {"private/sheet/moodle.xml", "private/sheet/canvas.zip"}
WHOLE_SET = {SHEET, KEY, *BANKS, "public/birds.csv"}
BOTH = ("notes", "sheet")


class Killed(BaseException):
    """Stands for a signal, which no handler of errors sees."""


def documents(reports):
    """Every file but those that list the others, and those that wait to be moved in."""
    return {
        path: content
        for path, content in snapshot(reports).items()
        if not path.endswith(("index.html", "manifest.json")) and not path.startswith(".")
    }


def archived():
    return [snapshot(folder) for folder in sorted(Path("archive").glob("*-*"))]


def part(contents, paths):
    return {path: contents[path] for path in paths}


def correct_a_bird():
    edit(Path("data/birds.csv"), "32.4", "28.4")


@pytest.fixture(scope="module")
def built_handouts(tmp_path_factory):
    with new_project(tmp_path_factory) as build:
        files = {CONFIG: HANDOUTS, "templates/notes.md.j2": "There are {{ models.birds.n }} birds."}
        return build(QUESTIONS, files, only=BOTH).parent


@pytest.fixture(scope="module")
def built_exam(tmp_path_factory):
    with new_project(tmp_path_factory) as build:
        return build(QUESTIONS, {CONFIG: EXAM}, formats=["pdf"]).parent


@pytest.fixture
def handouts(build, built_handouts, tmp_path):
    """What reports/ holds in a fresh copy of a project with a worksheet and its banks."""
    shutil.copytree(built_handouts, tmp_path, dirs_exist_ok=True)
    return documents(tmp_path / "reports")


@pytest.fixture
def exam(build, built_exam, tmp_path):
    """The same for an exam with two versions."""
    shutil.copytree(built_exam, tmp_path, dirs_exist_ok=True)
    return documents(tmp_path / "reports")


def test_new_data_archive_a_worksheet_with_its_key_banks_and_data(build, handouts):
    correct_a_bird()
    build(only=BOTH)
    assert archived() == [part(handouts, WHOLE_SET)]
    summary = describe(read_outcome(), [], Path())
    assert re.search(r"Kept in archive/\S+: the earlier sheet and the earlier banks of sheet\.", summary)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("tolerance=0.01", "tolerance=0.02"),
        pytest.param('"Up", "Down"', '"Down", "Up"', marks=pytest.mark.slow),
        pytest.param("y = 77", "y = 78", marks=pytest.mark.slow),
        pytest.param("steep", "flat", marks=pytest.mark.slow),
    ],
)
def test_any_change_to_what_is_right_is_a_change_of_answers(build, handouts, old, new):
    edit(Path(TEMPLATE), old, new)
    build()
    assert archived() == [part(handouts, WHOLE_SET)]


def test_rewording_archives_and_removes_nothing(build, handouts):
    for old, new in (("Some prose", "In 2 parts"), ('"Slope"', '"Gradient"'), ("Here", "With $b_1$ known,")):
        edit(Path(TEMPLATE), old, new)
    reports = build(only=[SHEET])
    assert documents(reports).keys() == handouts.keys()
    build()
    assert archived() == []


@pytest.mark.parametrize(
    ("asked", "left"),
    [
        ("public", {SHEET}),
        pytest.param(KEY, {KEY}, marks=pytest.mark.slow),
        pytest.param("private/sheet/moodle.xml", BANKS, marks=pytest.mark.slow),
    ],
)
def test_a_partial_build_leaves_no_old_answers_beside_new_ones(build, handouts, asked, left):
    correct_a_bird()
    after = documents(build(only=[asked]))
    assert after.keys() & {SHEET, KEY, *BANKS} == left
    assert all(after[path] != handouts[path] for path in left)
    assert "removed for having the old answers" in describe(read_outcome(), [], Path())
    assert documents(build(only=BOTH)).keys() == handouts.keys()
    assert archived() == [part(handouts, WHOLE_SET)]


@pytest.mark.slow
def test_a_worksheet_is_archived_when_another_document_replaces_its_data(build, handouts):
    correct_a_bird()
    after = documents(build(only=["notes"]))
    assert part(after, [SHEET, KEY]) == part(handouts, [SHEET, KEY])
    build(only=BOTH)
    assert archived() == [part(handouts, WHOLE_SET)]


@pytest.mark.slow
def test_building_only_pages_removes_the_pdfs_that_have_old_answers(build, handouts):
    before = documents(build(formats=["html", "pdf"]))
    pdfs = {"public/sheet.pdf", "private/sheet-key.pdf"}
    correct_a_bird()
    assert documents(build()).keys() == before.keys() - pdfs
    assert archived() == [part(before, WHOLE_SET | pdfs)]


@pytest.mark.slow
@pytest.mark.parametrize("new", ["", "  renamed: {template: sheet.md.j2}\n"])
def test_a_removed_or_renamed_document_is_archived(build, handouts, new):
    edit(Path(CONFIG), "  sheet: {template: sheet.md.j2, lms: {}}\n", new)
    build(only=["public"])
    after = documents(build(only=(), formats=["html", "json"]))
    assert KEY not in after
    assert archived() == [part(handouts, WHOLE_SET)]


@pytest.mark.slow
def test_making_a_document_private_or_removing_one_without_a_key_archives_nothing(build, handouts):
    edit(Path(CONFIG), "lms: {}", "lms: {}, private: true")
    edit(Path(CONFIG), "  notes: {template: notes.md.j2}\n", "")
    assert "public/notes.html" not in documents(build(only=["sheet", "public"]))
    assert archived() == []


@pytest.mark.slow
def test_a_bank_with_data_of_its_own_is_archived_alone(build, handouts):
    edit(Path(CONFIG), "lms: {}", "lms: {versions: 2}, variant: {rows: 8}")
    build()
    assert archived() == [part(handouts, {*BANKS, "public/birds.csv"})]


@pytest.mark.slow
@pytest.mark.parametrize("fields", [None, ("sha256", "job", "title", "warnings")])
def test_keys_are_archived_if_the_manifest_is_lost_or_from_an_earlier_release(build, handouts, fields):
    path = Path("reports/private/manifest.json")
    manifest = json.loads(path.read_text())
    path.unlink()
    if fields:
        for name, entry in manifest["outputs"].items():
            manifest["outputs"][name] = {field: entry[field] for field in fields if field in entry}
        path.write_text(json.dumps(manifest))
    correct_a_bird()
    build(only=BOTH)
    assert archived() == [part(handouts, WHOLE_SET)]


@pytest.mark.slow
def test_a_set_is_archived_anew_if_its_copy_was_damaged(build, handouts):
    for old, new in (("12.35", "12.45"), ("12.45", "12.35"), ("12.35", "12.45")):
        for copy in Path().glob(f"archive/*/{KEY}"):
            copy.write_text("Scribbles")
        edit(Path(TEMPLATE), old, new)
        build()
    assert part(handouts, WHOLE_SET) in archived()


@pytest.mark.parametrize(
    ("asked", "left"),
    [
        ("sheets/A.pdf", r"(sheets|keys|data)/A"),
        pytest.param("data/A.csv", r"data/A", marks=pytest.mark.slow),
        pytest.param("answers.csv", r"sheets/|keys/|data/|answers", marks=pytest.mark.slow),
    ],
)
def test_one_file_of_a_class_after_a_new_seed(build, exam, asked, left):
    edit(Path(CONFIG), "seed: 1", "seed: 2")
    after = documents(build(only=[f"private/sheet/{asked}"], formats=["pdf"]))
    renewed = {path for path in exam if re.match(f"private/sheet/(?:{left})", path)}
    untouched = {path for path in exam if "/B." in path or path.endswith("responses.csv")} - renewed
    assert after.keys() == renewed | untouched
    assert {path for path in after if after[path] == exam[path]} == untouched
    assert documents(build(formats=["pdf"])).keys() == exam.keys()
    assert archived() == [exam]


@pytest.mark.slow
def test_a_table_of_answers_is_archived_though_no_sheet_is_beside_it(build, exam):
    for folder in ("sheets", "keys", "data"):
        shutil.rmtree(f"reports/private/sheet/{folder}")
    before = documents(Path("reports"))
    correct_a_bird()
    build(formats=["pdf"])
    assert archived() == [before]


@pytest.mark.slow
@pytest.mark.parametrize("command", ["fitsheet", "snakemake"])
def test_one_sheet_as_the_target_of_a_command(tmp_path, command):
    fitsheet("init", tmp_path)
    birds = Path(__file__).parents[2] / "data/birds.csv"
    project = {CONFIG: EXAM, TEMPLATE: "{% set m = models.birds %}" + QUESTIONS}
    write(tmp_path, project | {"data/birds.csv": birds.read_bytes()})
    fitsheet("build", "--only", "sheet", cwd=tmp_path)
    before = documents(tmp_path / "reports")
    edit(tmp_path / CONFIG, "seed: 1", "seed: 2")
    target = "reports/private/sheet/sheets/A.pdf"
    if command == "fitsheet":
        fitsheet("build", "--", target, cwd=tmp_path)
    else:
        snakemake(target, cwd=tmp_path)
    key = "private/sheet/keys/A.pdf"
    assert documents(tmp_path / "reports")[key] != before[key]
    fitsheet("build", "--only", "sheet", cwd=tmp_path)
    assert [snapshot(folder) for folder in tmp_path.glob("archive/*-*")] == [before]


def failing_rename(monkeypatch, number, failure, is_lasting=False):
    """Make a rename into reports/ fail, counted from 0, and with `is_lasting` every later one too."""
    replace = Path.replace
    numbers = count()

    def failing(source, target):
        if Path(target).parts[:2] in (("reports", "public"), ("reports", "private")):
            current = next(numbers)
            if current == number or (is_lasting and current > number):
                raise failure
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", failing)


# The data, two pages, the key, two banks and the manifest are renamed into place.
RENAMES = [number if number == 4 else pytest.param(number, marks=pytest.mark.slow) for number in range(7)]


@pytest.mark.parametrize("number", RENAMES)
def test_a_failed_rename_leaves_reports_as_it_was(build, handouts, number):
    before = snapshot(Path("reports"))
    correct_a_bird()
    with pytest.MonkeyPatch.context() as patch:
        failing_rename(patch, number, OSError(errno.EACCES, "Permission denied"))
        with pytest.raises(FitsheetError, match=r"reports/p"):
            build(only=BOTH)
    assert snapshot(Path("reports")) == before


@pytest.mark.parametrize(
    ("number", "failure"),
    [
        (4, Killed()),
        *(pytest.param(number, Killed(), marks=pytest.mark.slow) for number in (0, 2, 3, 6)),
        pytest.param(4, OSError(errno.EIO, "Input/output error"), marks=pytest.mark.slow),
    ],
)
def test_a_build_that_stops_in_mid_publish_mixes_and_loses_nothing(build, handouts, number, failure):
    edit(Path(TEMPLATE), "12.35", "23.45")
    correct_a_bird()
    with pytest.MonkeyPatch.context() as patch:
        failing_rename(patch, number, failure, is_lasting=True)
        with pytest.raises((Killed, FitsheetError)):
            build(only=BOTH)
    seen = documents(Path("reports"))
    assert SHEET in seen
    assert len({seen[path] == handouts[path] for path in seen.keys() & {SHEET, KEY, *BANKS}}) == 1
    assert archived() == [part(handouts, WHOLE_SET)]

    shutil.rmtree("results")
    edit(Path(TEMPLATE), "23.45", "34.55")
    assert documents(build(only=BOTH)).keys() == handouts.keys()
    [interrupted] = [each for each in archived() if each != part(handouts, WHOLE_SET)]
    assert interrupted.keys() == WHOLE_SET
    assert all(interrupted[path] != handouts[path] for path in WHOLE_SET)
    assert b"23.45" in interrupted["private/sheet/moodle.xml"]
    assert not Path("reports/.incoming").exists()


@pytest.mark.slow
def test_an_edit_after_a_kill_is_kept(build, handouts):
    correct_a_bird()
    with pytest.MonkeyPatch.context() as patch:
        failing_rename(patch, 0, Killed())
        with pytest.raises(Killed):
            build()
    write(Path("reports"), {SHEET: "My edit."})
    build()
    assert {SHEET: b"My edit."} in archived()


def test_a_change_is_named_as_the_cause_until_it_has_reached_every_file(build, handouts):
    def reason():
        return reason_to_build(Plan(load_project(Path())))

    edit(Path(TEMPLATE), "Some prose", "Other prose")
    build(only=["notes"])
    assert reason() == f"{TEMPLATE} changed"
    build()
    assert "changed" not in reason()
