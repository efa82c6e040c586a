"""Nothing that students were given is lost, and what has been issued does not change."""

import re
import shlex
import shutil

import pytest
import yaml
from helpers import ROOT, edit, fitsheet, run, snakemake, snapshot, write

CONFIG = "config/config.yaml"
ROSTER = "data/class [A].csv"
PROJECT = {
    CONFIG: f"""\
seed: 1
datasets:
  birds: {{file: data/birds.csv}}
  trees: {{file: data/trees.csv}}
models:
  birds: {{data: birds, formula: WingLength ~ Weight}}
  trees: {{data: trees, formula: Volume ~ Girth}}
documents:
  homework:
    template: homework.md.j2
    roster: {ROSTER}
    variant: {{model: birds}}
""",
    ROSTER: "id\na\nb\n",
    "data/birds.csv": (ROOT / "data/birds.csv").read_text(),
    "data/trees.csv": (ROOT / "data/trees.csv").read_text(),
    "templates/homework.md.j2": """\
Some prose. {% question %}{{ numeric("Slope", models.birds.slope) }}{{ numeric("Other", models.trees.slope) }}
{% endquestion %}""",
}
BUILD = ("build", "--only", "homework")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    project = write(tmp_path_factory.mktemp("built"), PROJECT)
    fitsheet(*BUILD, cwd=project)
    return project


@pytest.fixture
def project(built, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(built, tmp_path / "copy"))
    return tmp_path / "copy"


def class_set(project):
    return snapshot(project / "reports/private/homework")


def archived(project):
    return [snapshot(folder / "private/homework") for folder in project.glob("archive/*-*")]


@pytest.mark.slow
def test_a_set_is_archived_once_when_its_data_change_and_never_for_wording(project):
    edit(project / "templates/homework.md.j2", "Some prose", "Other prose")
    fitsheet(*BUILD)
    assert not (project / "archive").exists()
    first = class_set(project)
    edit(project / "data/birds.csv", "32.4", "28.4")
    assert re.search(r"Kept in archive/.*2 earlier sheets", fitsheet(*BUILD))
    assert archived(project) == [first]
    for old, new in (("28.4", "32.4"), ("32.4", "28.4")):
        edit(project / "data/birds.csv", old, new)
        fitsheet(*BUILD)
    assert len(archived(project)) == 2


def test_new_answers_on_the_same_data_are_archived(project):
    before = class_set(project)
    edit(project / "data/trees.csv", "10.3", "19.3")
    fitsheet(*BUILD)
    assert archived(project) == [before]


def test_a_dropped_student_and_typed_marks_are_kept(project):
    edit(project / "reports/private/homework/answers.csv", "Slope", "Slope: full marks")
    before = class_set(project)
    write(project, {ROSTER: "id\na\n"})
    assert "your edited private/homework/answers.csv" in fitsheet(*BUILD)
    assert archived(project) == [{path: content for path, content in before.items() if "/a." not in path}]
    assert "data/b.csv" not in class_set(project)


@pytest.mark.slow
def test_the_commands_issue_correct_and_retire_a_set(project):
    before = class_set(project)
    assert "Did you mean 'homework'" in fitsheet("issue", "homwork", status=2)
    printed = {path: path.stat().st_mtime_ns for path in project.glob("results/variants/*/student-*/*")}
    assert "Recorded 2 students" in fitsheet("issue", "homework")
    assert {path: path.stat().st_mtime_ns for path in printed} == printed
    assert "Nothing to do" in fitsheet(*BUILD)

    edit(project / CONFIG, "seed: 1", "seed: 2")
    edit(project / "data/trees.csv", "10.3", "19.3")
    assert "item 1-2 (Other) had the answer" in snakemake(
        "--snakefile", ROOT / "Snakefile", "--cores", "2", status=2
    )
    assert class_set(project) == before
    assert "Corrected 2 papers" in fitsheet("issue", "homework", "--correct")
    assert class_set(project)["data/a.csv"] == before["data/a.csv"]
    assert class_set(project)["answers.csv"] != before["answers.csv"]
    assert "Every byte" in fitsheet("verify")

    fitsheet("issue", "homework", "--undo")
    fitsheet(*BUILD)
    assert class_set(project)["data/a.csv"] != before["data/a.csv"]
    assert list(project.glob("archive/*/issued/homework/student-a.json"))


def commit(project):
    """Commit everything that git does not ignore, and return the tracked files."""
    run("git", "init", "--quiet", cwd=project)
    run("git", "add", "--all", cwd=project)
    author = ("-c", "user.name=test", "-c", "user.email=test@example.org")
    run("git", *author, "commit", "--quiet", "--message", "Test", cwd=project)
    return run("git", "ls-files", cwd=project).splitlines()


@pytest.mark.slow
def test_git_ignores_a_roster_under_any_name_and_what_was_issued(project):
    fitsheet("issue", "homework")
    edit(project / "reports/private/homework/answers.csv", "Slope", "Marked")
    fitsheet(*BUILD)
    tracked = commit(project)
    assert {"data/birds.csv", "config/seals/homework.json"} <= set(tracked)
    assert not [path for path in tracked if path.startswith(("data/class", "issued", "archive"))]


@pytest.mark.slow
def test_the_workflow_builds_a_fresh_clone_and_its_failure_quotes_no_answer(tmp_path):
    course = tmp_path / "course"
    clone = tmp_path / "clone"
    fitsheet("init", course, "--example")
    assert not [path for path in commit(course) if path.startswith(("data/roster", "data/homework"))]
    run("git", "clone", "--quiet", course, clone)
    steps = yaml.safe_load((clone / ".github/workflows/handouts.yml").read_text())["jobs"]["build"]["steps"]
    [command] = (shlex.split(step["run"])[1:] for step in steps if step.get("name") == "Build")
    fitsheet(*command, cwd=clone)
    assert (clone / "reports/public/worksheet.pdf").exists()
    assert {path.name for path in clone.glob("reports/private/*")} == {"index.html", "manifest.json"}

    edit(clone / "templates/lecture.md.j2", "Today we fit", "Remember 25.93. Today we fit")
    log = fitsheet(*command, cwd=clone, status=2)
    assert re.search(r"templates/lecture.md.j2, line 7: .*lecture.html would show .* of worksheet", log)
    assert "25.9" not in log


@pytest.mark.slow
def test_a_setting_that_an_issued_set_cannot_follow_is_named(project):
    fitsheet("issue", "homework")
    edit(project / CONFIG, "WingLength ~ Weight", "WingLength ~ Weight, level: 0.9")
    assert "keep their earlier models.birds.level" in fitsheet(*BUILD)
