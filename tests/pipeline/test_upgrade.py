"""A project that release 0.1.0 built, rebuilt in place."""

import io
import shutil
import subprocess
import sys

import pandas as pd
import pytest
from helpers import ROOT, edit, fitsheet, run, snapshot, write

RELEASE = "0fb634a"
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        subprocess.run(["git", "cat-file", "-e", RELEASE], cwd=ROOT, capture_output=True).returncode != 0,
        reason="needs the repository's history",
    ),
]
MORE_CLASSES = """\
  sampled: {template: count.md.j2, roster: data/roster.csv, variant: {model: mixed, draw: sample, rows: 30}}
  simulated: {template: count.md.j2, roster: data/roster.csv, variant: {model: mixed, rows: 40}}
  dated: {template: dated.md.j2, roster: data/roster.csv, redraw: {"001042": 2}}
"""
MORE_MODELS = """\
models:
  mixed: {data: mixed, formula: log(y) ~ x * g + flag + factor(k), weights: 1 / x, where: x > 1.5}
  dated: {data: mixed, formula: sqrt(y) ~ day}
"""
MIXED = "x,g,flag,k,day,y\n" + "".join(
    f"{1 + i * 37 % 41 / 7:.2f},{['-ve', 'b', 'É'][i % 3]},{i % 5 < 2},{i % 2 * 4},"
    f"2024-03-{1 + i % 28:02},{9 + i * i % 23}\n"
    for i in range(90)
)


def test_it_rebuilds_in_place_and_students_keep_their_data(tmp_path):
    run("git", "archive", "--output", tmp_path / "old.tar", RELEASE, cwd=ROOT)
    shutil.unpack_archive(tmp_path / "old.tar", tmp_path / "old")
    project = tmp_path / "course"
    old_release = {"PYTHONPATH": str(tmp_path / "old/workflow")}
    run(sys.executable, "-m", "fitsheet", "init", project, "--example", env=old_release)
    config = project / "config/config.yaml"
    edit(config, "\ndatasets:\n", "\ndatasets:\n  mixed: {file: data/mixed.csv}\n")
    edit(config, "\nmodels:\n", f"\n{MORE_MODELS}")
    edit(config, "documents:\n", f"documents:\n{MORE_CLASSES}")
    templates = {
        "templates/count.md.j2": "{{ models.mixed.n }}",
        "templates/dated.md.j2": "{{ models.dated.n }}",
    }
    write(project, {"data/mixed.csv": MIXED, **templates})
    # As an author would have, to change the look.
    for name in ("components.html.j2", "page.html.j2", "report.md.j2", "ready.md.j2", "listings/r.j2"):
        write(project, {f"templates/{name}": (tmp_path / "old/templates" / name).read_bytes()})
    run(sys.executable, "-m", "fitsheet", "build", project, env=old_release)
    before = snapshot(project / "reports")
    assert list(project.glob("results/*/*/job.done"))

    fitsheet("build", project, "--strict")
    after = snapshot(project / "reports")
    assert {path for path in after if not path.endswith(("mail-merge.csv", "responses.csv"))} == before.keys()
    tables = [path for path in before if path.endswith(".csv")]
    assert len(tables) == 3 + 4 * 7
    assert [path for path in tables if after[path] != before[path] and "answers" not in path] == []
    old_answers = pd.read_csv(io.BytesIO(before["private/homework/answers.csv"]))
    new_answers = pd.read_csv(io.BytesIO(after["private/homework/answers.csv"]))
    assert list(new_answers.answer[new_answers["item"] != "Written answer"]) == list(old_answers.answer)
    # The old manifest cannot show that the accepted ranges are the same, so the old keys are kept.
    [archived] = map(snapshot, project.glob("archive/*-*"))
    assert archived.items() <= before.items()
    assert {"private/homework/answers.csv", "private/worksheet-key.pdf"} <= archived.keys()
    assert not list(project.glob("results/*/*/job.done"))
    assert "Every byte" in fitsheet("verify", project)
