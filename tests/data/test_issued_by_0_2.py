"""What earlier releases drew and issued outlasts an upgrade. The tests run those releases themselves."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pyreadstat
import pytest
from courses import CONFIG, build, issue
from helpers import ROOT, edit, run, snapshot, write

from fitsheet import InputError
from fitsheet.record.store import open_set

RELEASE = "afaeb27"
FIRST_RELEASE = "0fb634a"
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        subprocess.run(["git", "cat-file", "-e", RELEASE], cwd=ROOT, capture_output=True).returncode != 0,
        reason="needs the repository's history",
    ),
]
SHUFFLED = """{% question "Odd" %}{{ choice("p q r s".split(), correct="A", shuffle=true) }}{% endquestion %}
{% question "Meaning" %}{{ choice("a b c d e f g h".split(), correct="A", shuffle=true) }}{% endquestion %}
{% pool 2 %}{% for n in range(5) %}
{% question "Pooled" %}{{ numeric("y" ~ n, n + 100.5) }}{% endquestion %}{% endfor %}{% endpool %}"""
PROJECT = {
    str(CONFIG): """\
course: {title: R & us, term: Spring 2027}
seed: 1
datasets:
  drawn: {file: data/accents.csv}
  common: {file: data/accents.csv}
  birds: {file: data/birds.csv}
  stata: {file: data/months.dta}
models:
  drawn: {data: drawn, formula: acc ~ x}
  common: {data: common, formula: acc ~ x}
  birds: {data: birds, formula: WingLength ~ Weight}
  stata: {data: stata, formula: y ~ month + scale}
documents:
  issued: {template: both.md.j2, roster: data/roster.csv, variant: {model: drawn, rows: 60}}
  draft: {template: drawn.md.j2, roster: data/roster.csv, variant: {model: drawn, rows: 60}}
  homework: {template: homework.md.j2, roster: data/roster.csv, lms: {versions: 2}}
  exam: {template: exam.md.j2, versions: [A, B]}
""",
    # Release 0.2.0 sorted Échec after Succès.
    "data/accents.csv": (Path(__file__).parent / "files/accents.csv").read_bytes(),
    "data/birds.csv": (ROOT / "data/birds.csv").read_bytes(),
    "data/roster.csv": "id\n007\nb\n",
    "templates/drawn.md.j2": """{% question %}
{{ numeric("Slope", models.drawn.coefficient("x").estimate) }}{% endquestion %}""",
    "templates/both.md.j2": """{% question %}
{{ numeric("Own", models.drawn.coefficient("x").estimate) }}
{{ numeric("Common", models.common.coefficient("x").estimate) }}
{{ numeric("At month 0", models.stata.coefficient("(Intercept)").estimate) }}{% endquestion %}""",
    "templates/homework.md.j2": "{% set m = models.birds %}{{ ready.data(m) }}"
    "{{ ready.line(m) }}{{ ready.test(m) }}{{ ready.intervals(m) }}",
    "templates/exam.md.j2": SHUFFLED,
}


def release(commit, folder):
    """Return a function that runs the commands of an earlier release."""
    run("git", "archive", "--output", folder / "old.tar", commit, cwd=ROOT)
    shutil.unpack_archive(folder / "old.tar", folder / "old")
    path = {"PYTHONPATH": str(folder / "old/workflow")}
    return lambda *command, cwd: run(sys.executable, "-m", "fitsheet", *command, cwd=cwd, env=path)


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    folder = tmp_path_factory.mktemp("old")
    project = write(folder / "course", PROJECT)
    # Stata's months, and a scale with a labelled code, were both plain numbers to that release.
    months = pd.DataFrame({"month": range(700, 730), "scale": [1, 2, 3, 4, 5, 6] * 5})
    pyreadstat.write_dta(
        months.assign(y=[n * n % 17 + n / 4 for n in range(30)]),
        project / "data/months.dta",
        variable_format={"month": "%tm"},
        variable_value_labels={"scale": {1: "Low", 5: "High", 6: "Refused"}},
    )
    fitsheet = release(RELEASE, folder)
    for name in ("issued", "homework", "exam"):
        fitsheet("issue", name, cwd=project)
    # That release followed a question to its new place by its words.
    write(project, {"templates/exam.md.j2": SHUFFLED.partition("\n")[2].replace("Meaning", "The meaning")})
    fitsheet("build", "--only", "exam", "--only", "draft", cwd=project)
    return project


@pytest.fixture
def project(old, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(old, tmp_path / "course"))
    return Path.cwd()


def answers(project, name):
    return pd.read_csv(project / f"reports/private/{name}/answers.csv", dtype={"id": str})


def data(project):
    return {path: content for path, content in snapshot(project / "reports").items() if "/data/" in path}


def ranges_in_bank(project):
    """The right options of each numerical gap, as their two ends."""
    gaps = re.findall(r":NUMERICAL:([^}]*)", (project / "reports/private/homework/moodle.xml").read_text())
    options = [re.findall(r"(?:^|~)=([^:~]+):([^~#]+)", gap) for gap in gaps]
    return [
        sorted((round(float(mid) - float(half), 9), round(float(mid) + float(half), 9)) for mid, half in gap)
        for gap in options
    ]


def assert_same_key(project, old, name):
    before = answers(old, name).dropna(subset="tolerance")
    after = answers(project, name).dropna(subset="lowest")
    assert list(answers(project, name).answer) == list(answers(old, name).answer)
    assert list(after.lowest) == pytest.approx(list(before.answer.astype(float) - before.tolerance))
    assert list(after.highest) == pytest.approx(list(before.answer.astype(float) + before.tolerance))
    assert list(map(str, after.also_accept)) == list(map(str, before.also_accept))


def test_issued_sets_keep_their_data_answers_and_ranges(old, project):
    # The answers are taken by the first build, whatever it is for.
    build("draft")
    assert list(answers(project, "draft").answer) == list(-answers(old, "draft").answer)
    for _round in range(2):
        shutil.rmtree("reports")
        shutil.rmtree("results")
        build("issued", "homework", "exam", "draft")
        assert data(project) == data(old)
        for name in ("issued", "homework", "exam"):
            assert_same_key(project, old, name)
        assert ranges_in_bank(project) == ranges_in_bank(old)
    assert answers(old, "homework").also_accept.any()
    assert not any(paper.is_partial for paper in open_set(project, "homework").papers())
    assert build("homework").ran == []


def test_an_edit_made_with_the_upgrade_is_noticed(project, monkeypatch):
    edit(Path("templates/both.md.j2"), 'common.coefficient("x").estimate', 'common.coefficient("x").se')
    with pytest.raises(InputError, match=r"Question 1 \(Common\) had the answer"):
        build("issued")
    assert "Corrected 2 papers" in issue("issued", monkeypatch, correct=True)


def test_a_new_term_that_comes_with_the_upgrade_is_noticed(project):
    edit(CONFIG, "Spring", "Fall")
    with pytest.raises(InputError, match="issued for the term 'Spring 2027'"):
        build("exam")


def test_ranges_are_found_in_the_archive(old, project):
    shutil.rmtree("results")
    Path("archive").mkdir(exist_ok=True)
    shutil.move("reports", "archive/2027-01-01-0123456789")
    assert "Not all the keys" not in build("homework").remarks
    assert_same_key(project, old, "homework")


def test_without_its_keys_a_set_keeps_its_data_and_says_so(old, project):
    for folder in ("results", "reports", "archive"):
        shutil.rmtree(folder, ignore_errors=True)
    edit(CONFIG, "common, formula: acc ~ x", "common, formula: acc ~ x, level: 0.9")
    with pytest.raises(InputError, match=r"a change to models\.common"):
        build("issued")
    edit(CONFIG, ", level: 0.9", "")
    assert "Not all the keys that issued went out with were found" in build("issued").remarks
    assert data(project).items() <= data(old).items()
    assert list(answers(project, "issued").answer) == list(answers(old, "issued").answer)


def test_a_damaged_pin_is_not_adopted(project):
    Path("issued/exam/shuffles.json").write_text("")
    with pytest.raises(InputError, match=r"shuffles\.json: The record of exam is damaged"):
        build("exam")


def test_issuing_first_keeps_the_baseline_that_the_first_release_gave_months(tmp_path, monkeypatch):
    rows = [f"{['Jan', 'Feb', 'Mar', 'Apr'][n % 4]},{n % 7},{n * n % 13 + 5 * (n % 4)}\n" for n in range(48)]
    course = {
        str(CONFIG): """\
datasets: {sales: {file: data/sales.csv}}
models: {sales: {data: sales, formula: y ~ x + month}}
documents: {homework: {template: homework.md.j2, roster: data/roster.csv, variant: {model: sales, rows: 30}}}
""",
        "data/sales.csv": "month,x,y\n" + "".join(rows),
        "data/roster.csv": "id\na\nb\n",
        "templates/homework.md.j2": """{% question %}
{{ numeric("Intercept", models.sales.intercept) }}{% endquestion %}""",
    }
    project = write(tmp_path / "course", course)
    release(FIRST_RELEASE, tmp_path)("build", "--only", "homework", cwd=project)
    before = shutil.copytree(project, tmp_path / "before")
    monkeypatch.chdir(project)
    issue("homework", monkeypatch)
    assert data(project) == data(before)
    assert list(answers(project, "homework").answer) == list(answers(before, "homework").answer)
    issue("homework", monkeypatch, retire=True)
    build("homework")
    assert list(answers(project, "homework").answer) != list(answers(before, "homework").answer)


def test_a_stop_after_the_upgrade_says_that_the_upgrade_may_be_its_cause(project):
    edit(Path("templates/both.md.j2"), 'common.coefficient("x").estimate', 'common.coefficient("x").se')
    with pytest.raises(InputError, match=r'(?s)the upgrade may be the cause.*using\("leading"\)'):
        build("issued")
