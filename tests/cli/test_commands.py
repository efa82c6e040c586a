"""The commands `report`, `init`, `build` and `watch`, run as a user would run them."""

import json
import re
import shlex
import sys
import time

import pytest
from helpers import (
    ROOT,
    RUNAWAY,
    data_file,
    edit,
    fitsheet,
    pdf_pages,
    run,
    snapshot,
    wait_for,
    watching,
    write,
)

TREES = data_file("trees.csv")


def test_report_writes_three_files_and_nothing_else(tmp_path):
    for folder in ("home", "tmp", "work"):
        (tmp_path / folder).mkdir()
    write(tmp_path, {"work/my trees.csv": TREES.read_bytes()})
    places = {
        "cwd": tmp_path / "work",
        "env": {"HOME": str(tmp_path / "home"), "TMPDIR": str(tmp_path / "tmp")},
    }
    output = fitsheet(
        "report", "my trees.csv", "Volume ~ Girth", "--at", "Girth=15", "--level", "0.9", **places
    )
    written = {str(path.relative_to(tmp_path / "work")) for path in tmp_path.rglob("*") if path.is_file()}
    assert written == {"my trees.csv", "report/report.html", "report/report.pdf", "report/results.json"}
    assert "90% interval" in pdf_pages(tmp_path / "work/report/report.pdf")[0]
    # The command that it recommends runs, and may replace our own files.
    fitsheet(*shlex.split(re.search(r"fitsheet (report .*)", output)[1]), **places)
    results = json.loads((tmp_path / "work/report/results.json").read_text())
    assert results["formula"] == "log(Volume) ~ log(Girth)"
    assert results["level"] == 0.9
    assert results["predictions"][0]["at"] == {"Girth": 15}


@pytest.mark.parametrize("name", ["report.html", "report.pdf", "results.json"])
def test_report_keeps_a_file_that_it_did_not_write(tmp_path, name):
    write(tmp_path, {name: "mine"})
    assert "did not write it" in fitsheet("report", TREES, "Volume ~ Girth", "-o", tmp_path, status=2)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["report", "nothing.csv", "y ~ x"], "no file"),
        (["report", TREES, "Volume ~ Grith"], "Did you mean 'Girth'"),
        (["report", TREES, "Volume ~ Girth", "--at", "15"], "name=value"),
        (["report", TREES, "Volume ~ Girth", "--level", "95"], "0.95"),
        (["report", TREES, "Volume ~ Girth", "--format", "odt"], "not a format"),
        (["init", "new", "--data", TREES, "--formula", "Volume ~ x"], "no column 'x'"),
        (["build"], "fitsheet init"),
        (["build", ROOT, "--only", "lectures"], "Did you mean 'lecture'"),
    ],
)
def test_bad_input_exits_with_2_and_leaves_nothing(tmp_path, arguments, message):
    assert message in fitsheet(*arguments, cwd=tmp_path, status=2)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("formula", ["mpg ~ wt", "log(mpg) ~ wt + factor(am)"])
@pytest.mark.slow
def test_init_writes_a_worksheet_that_builds(tmp_path, formula):
    fitsheet("init", tmp_path, "--data", data_file("mtcars.csv"), "--formula", formula)
    fitsheet("build", tmp_path, "--strict", "--format", "html", "--only", "worksheet")
    assert "Question 3" in (tmp_path / "reports/private/worksheet-key.html").read_text()


def test_init_overwrites_nothing_and_keeps_secrets_out_of_git(tmp_path):
    write(tmp_path, {".gitignore": "mine\n"})
    fitsheet("init", tmp_path, "--example")
    run("git", "init", "--quiet", cwd=tmp_path)
    secrets = ["mine", "data/roster.csv", "reports/private/worksheet-key.pdf", "results/x"]
    assert run("git", "check-ignore", *secrets, cwd=tmp_path).split() == secrets
    edit(tmp_path / "config/config.yaml", "350", "351")
    assert "already has config/config.yaml" in fitsheet("init", tmp_path, "--example", status=2)


@pytest.mark.slow
def test_without_pango_html_still_builds(tmp_path):
    fitsheet("init", tmp_path)
    code = """
from fitsheet import cli
from fitsheet.pipeline import pango
pango.can_print = lambda: False
cli.main()"""
    assert "Only HTML was built" in run(sys.executable, "-c", code, "build", tmp_path)
    assert {path.suffix for path in tmp_path.glob("reports/public/*")} == {".html", ".csv"}


@pytest.mark.slow
def test_watch_refreshes_and_survives_errors(tmp_path):
    fitsheet("init", tmp_path)
    template = tmp_path / "templates/worksheet.md.j2"
    config = tmp_path / "config/config.yaml"
    with watching(tmp_path) as shows:
        shows("Predicting volume", "/public/index.html")
        edit(template, "# Predicting", "# {{ oops }}")
        shows("worksheet.md.j2, line 2")
        edit(template, "{{ oops }}", RUNAWAY)
        time.sleep(1)
        edit(template, RUNAWAY, "Guessing")
        shows("Guessing")
        shows('"error": null')
        wait_for((tmp_path / "reports/private/manifest.json").exists, seconds=120)
        shows("worksheet.pdf", "/public/index.html")
        shows("403", Host="other.example")
        shows("404", "/../config/config.yaml")

        before = snapshot(tmp_path / "reports")
        config.write_text("")
        shows("asks for nothing")
    assert snapshot(tmp_path / "reports") == before


@pytest.mark.slow
def test_watch_previews_a_class_and_serves_nothing_stale(tmp_path):
    project = tmp_path / "course"
    data = tmp_path / "elsewhere.csv"
    fitsheet("init", project)
    (project / "data/trees.csv").rename(data)
    (project / "data/trees.csv").symlink_to(data)
    write(project, {"data/roster.csv": "id\na", "templates/own.md.j2": "{{ ready.line(models.main) }}"})
    write(project, {"templates/worksheet.md.j2": "Mean {{ models.main.hand.mean_y }} 漢"})
    with_class = "documents:\n  own: {template: own.md.j2, roster: data/roster.csv}\n"
    edit(project / "config/config.yaml", "documents:\n", with_class)
    with watching(project) as shows:
        shows("swapping x and y", "/private/own/sample-key.html")
        shows("Not up to date yet", "/public/worksheet.pdf")
        shows("%PDF", "/public/worksheet.pdf")
        shows("No font has the character")
        shows("Watching builds no class sets", "/private/own/sheets/a.pdf")
        edit(data, "10.3", "41.3")
        shows("Mean 32.17")
        edit(project / "templates/worksheet.md.j2", "Mean", "Average")
    assert "Average" in pdf_pages(project / "reports/public/worksheet.pdf")[0]
    assert not (project / "reports/private/own").exists()


@pytest.mark.slow
def test_a_previewed_edit_that_is_undone_leaves_nothing_stale(tmp_path):
    fitsheet("init", tmp_path)
    fitsheet("build", tmp_path, "--format", "html")
    with watching(tmp_path) as shows:
        edit(tmp_path / "templates/worksheet.md.j2", "# Predicting", "# Guessing")
        shows("Guessing")
    edit(tmp_path / "templates/worksheet.md.j2", "# Guessing", "# Predicting")
    fitsheet("build", tmp_path, "--format", "html")
    assert "Guessing" not in (tmp_path / "reports/public/worksheet.html").read_text()


@pytest.mark.slow
def test_what_reading_decided_is_said_in_the_terminal(tmp_path):
    config = (
        "datasets: {d: {file: data/d.csv, columns: {%s: {unit: kg}}}}\nmodels: {m: {data: d, formula: y ~ x}}"
    )
    write(tmp_path, {"data/d.csv": "x;y\n2020Q1;1\n2020Q2;..\n2020Q3;4\n2020Q4;4\n2021Q1;7\n"})
    write(tmp_path, {"config/config.yaml": config % "y"})
    for said in (
        fitsheet("report", tmp_path / "data/d.csv", "y ~ x", "-o", tmp_path / "out", "--format", "json"),
        fitsheet("build", tmp_path, "--format", "html", "--strict"),
    ):
        for phrase in ("semicolons", "1 marked ..", "in quarters"):
            assert phrase in " ".join(said.split())
    write(tmp_path, {"config/config.yaml": config % "yy"})
    assert "no column 'yy'. Did you mean 'y'?" in fitsheet("build", tmp_path, "--format", "html", status=2)
