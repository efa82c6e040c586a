"""A build archives what it would destroy: no less, and no more."""

import shutil

import pytest
from helpers import snapshot, write
from projects import new_project

CONFIG = """\
datasets: {birds: {file: data/birds.csv}}
models: {birds: {data: birds, formula: WingLength ~ Weight}}
documents:
  sheet: {template: sheet.md.j2, roster: data/roster.csv}
"""
# No answer depends on the data, so that each can change without the other.
SHEET = """Some prose on {{ m.n }} birds.
{% question %}{{ choice("Up", "Down", correct="A") }}{% endquestion %}
{% question %}{% answer %}It moves by 1.5.{% endanswer %}{% endquestion %}
"""
CLASS_FILES = {"answers.csv", "all-sheets.pdf", "mail-merge.csv", "responses.csv"}


def files_of(student):
    return {f"sheets/{student}.pdf", f"keys/{student}.pdf", f"data/{student}.csv"}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    with new_project(tmp_path_factory) as build:
        files = {"config/config.yaml": CONFIG, "data/roster.csv": "id\na\nb\n"}
        return build(SHEET, files, formats=["pdf"]).parent


@pytest.fixture
def archived_by(build, built, tmp_path):
    """Rebuild a copy of the class with a change, and name the old files that went whole into the archive."""
    shutil.copytree(built, tmp_path, dirs_exist_ok=True)
    before = snapshot(tmp_path / "reports/private/sheet")

    def archived_by(template=None, files=()):
        build(template, files, formats=["pdf"])
        archived = {}
        for folder in tmp_path.glob("archive/*/private/sheet"):
            archived |= snapshot(folder)
        assert archived.items() <= before.items()
        return archived.keys()

    return archived_by


def test_rewording_and_a_new_student_archive_nothing(archived_by):
    reworded = SHEET.replace("Some prose", "Other prose").replace("It moves", "It shifts")
    assert not archived_by(reworded, {"data/roster.csv": "id\na\nb\nc\n"})


def test_new_data_archive_that_student_and_the_classs_files(archived_by):
    config = CONFIG.replace("roster:", "redraw: {b: 1}, roster:")
    assert archived_by(files={"config/config.yaml": config}) == files_of("b") | CLASS_FILES


def test_a_student_who_leaves_is_archived(archived_by):
    assert archived_by(files={"data/roster.csv": "id\nb\n"}) == files_of("a") | CLASS_FILES


@pytest.mark.parametrize(("old", "new"), [('correct="A"', 'correct="B"'), ("by 1.5", "by -1.5")])
def test_a_new_answer_archives_everyone(archived_by, old, new):
    assert archived_by(SHEET.replace(old, new)) == files_of("a") | files_of("b") | CLASS_FILES


def test_a_class_stays_as_it_is_while_its_roster_is_absent(build, built, tmp_path):
    shutil.copytree(built, tmp_path, dirs_exist_ok=True)
    (tmp_path / "data/roster.csv").unlink()
    reports = build(only=["public"])
    assert snapshot(reports / "private/sheet") == snapshot(built / "reports/private/sheet")


def test_each_edit_to_a_published_file_is_archived_once_and_out_of_git(build, tmp_path):
    page = build("Some prose.") / "public/sheet.html"
    original = page.read_bytes()
    for text in ("First edit", "Second edit", "First edit"):
        write(page.parent, {page.name: text})
        build()
        assert page.read_bytes() == original
    archived = [path.read_text() for path in tmp_path.glob("archive/*/public/sheet.html")]
    assert sorted(archived) == ["First edit", "Second edit"]
    assert (tmp_path / "archive/.gitignore").read_text() == "*\n"
