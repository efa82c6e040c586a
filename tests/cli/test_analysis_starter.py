"""`fitsheet init --analysis` writes a private memo that builds, and a workflow that says what moved."""

import os
import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
import yaml
from helpers import BIN, CHECKS, ROOT, fitsheet, run, snapshot, words, write

from fitsheet.cli import run as run_here

ODD = 'dose "mg" {{ 1 }} $x|y*'
WORKFLOW = ".github/workflows/analysis.yml"


@pytest.fixture
def start(tmp_path):
    """Start an analysis of some made-up visits in this process, and return its models."""
    random = np.random.default_rng(1)
    x, z, noise = random.normal(size=(3, 96)).round(2)
    columns = {
        "y": (10 + x + z + noise).round(2),
        "x": x,
        "z": z,
        ODD: z**2,
        "arm": ["a", "b", "b"] * 32,
        "unit": np.repeat(list("ABCDEFGHIJKL"), 8),
        "cured": np.where(x + 2 * noise > 0, "yes", "no"),
        "visits": random.poisson(5, 96),
        "years": random.integers(1, 4, 96),
    }
    pd.DataFrame(columns).to_csv(tmp_path / "2024 visits.csv", index=False, sep=";")

    def start(formula, *options):
        data = ["--data", str(tmp_path / "2024 visits.csv"), "--separator", "semicolon"]
        assert run_here(["init", str(tmp_path), "--analysis", *data, "--formula", formula, *options]) == 0
        return yaml.safe_load((tmp_path / "config/config.yaml").read_text())["models"]

    return start


@pytest.mark.parametrize(
    ("formula", "smaller"),
    [
        ("y ~ x", {}),
        ("y ~ x + z + I(x^2)", {"unadjusted": "y ~ x + I(x^2)"}),
        ("y ~ arm * x", {"unadjusted": "y ~ arm"}),
        ("y ~ x | unit", {"unadjusted": "y ~ x"}),
        ("y ~ x + z | unit", {"unadjusted": "y ~ x", "within": "y ~ x | unit"}),
    ],
)
def test_the_models_lead_from_the_effect_alone_to_the_formula(start, formula, smaller):
    models = start(formula)
    assert {name: model["formula"] for name, model in models.items()} == smaller | {"main": formula}
    assert all(model["require"] == ["n >= 76"] for model in models.values())
    assert models.get("unadjusted", {}).get("cluster") == ("unit" if "|" in formula else None)


def test_the_family_the_exposure_and_the_reading_options_are_kept(start, tmp_path):
    models = start("visits ~ arm + x + offset(log(years))", "--family", "poisson")
    assert models["unadjusted"]["formula"] == "visits ~ arm + offset(log(years))"
    assert [model["family"] for model in models.values()] == ["poisson", "poisson"]
    [dataset] = yaml.safe_load((tmp_path / "config/config.yaml").read_text())["datasets"].values()
    assert dataset["separator"] == "semicolon"
    assert "share" not in dataset


def test_table_one_is_by_the_effect_and_counts_the_codes_of_a_factor(start, tmp_path):
    start("y ~ arm + factor(years) + visits")
    memo = (tmp_path / "templates/memo.md.j2").read_text()
    assert '"summary", "y", "years", "visits", categories=["years"], by="arm",' in memo


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        (["--analysis", "--example"], "only one of them"),
        (["--family", "poisson"], "Give it with --analysis"),
        (["--example", "--decimal", "comma"], "reads no file of yours"),
        (
            ["--analysis", "--data", str(ROOT / "data/trees.csv"), "--formula", "Volume ~ 1"],
            "Add a predictor",
        ),
    ],
)
def test_what_cannot_be_honoured_is_refused(tmp_path, capsys, options, problem):
    assert run_here(["init", str(tmp_path), *options]) == 2
    assert problem in capsys.readouterr().err
    assert snapshot(tmp_path) == {}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "finding"),
    [
        (["y ~ x"], "difference in mean y"),
        (["cured ~ arm + x + factor(years)"], "odds ratio for"),
        (["visits ~ x + arm + offset(log(years))", "--family", "poisson"], "rate ratio for"),
        (["y ~ x + z | unit"], "the fixed effects of unit"),
        ([f"y ~ `{ODD}` + x"], ODD),
    ],
)
def test_the_memo_builds_and_nothing_is_public(build, start, tmp_path, arguments, finding):
    shutil.rmtree(tmp_path / "config")
    start(*arguments)
    reports = build(only=["memo"])
    memo = words((reports / "private/memo.html").read_text())
    assert finding in memo
    assert all(label in memo for label in ("Table 1.", "Table 2.", "Figure 1."))
    assert list(snapshot(reports / "public")) == ["index.html"]


# Answers the two calls of the workflow from a folder, in which each successful run has its artifacts.
GH = """\
#!/bin/bash
case "$1 $2" in
  "run list") [[ "$*" == *"--status success"* ]] && ls "$RUNS" | tail -n 1 ;;
  "run download") cp -r "$RUNS/$3/$5" "$7" ;;
  *) exit 1 ;;
esac
"""


class Runner:
    """Stands in for GitHub, on a machine that has fitsheet and Pandoc already."""

    def __init__(self, folder, repository):
        self.folder = write(folder, {"bin/gh": GH})
        self.repository = repository
        self.runs = folder / "runs"
        self.runs.mkdir()
        (folder / "bin/gh").chmod(0o755)

    def run_job(self, number):
        """Run the steps on a fresh clone until one fails, and return the last one's status and log."""
        clone = self.folder / f"clone{number}"
        run("git", "clone", "--quiet", self.repository, clone)
        workflow = yaml.safe_load((clone / WORKFLOW).read_text())
        log = ""
        for step in workflow["jobs"]["build"]["steps"]:
            assert "if" not in step
            assert "continue-on-error" not in step
            if "upload-artifact" in step.get("uses", ""):
                shutil.copytree(clone / step["with"]["path"], self.runs / str(number) / step["with"]["name"])
            elif "run" in step and step["name"] != "Install":
                done = self.run_step(step, number)
                log += done.stdout + done.stderr
                if done.returncode:
                    return done.returncode, log
        return 0, log

    def run_step(self, step, number):
        self.summary = write(self.folder, {"summary.md": ""}) / "summary.md"
        temporary = self.folder / "temp"
        shutil.rmtree(temporary, ignore_errors=True)
        temporary.mkdir()
        variables = {
            "PATH": os.pathsep.join(map(str, (self.folder / "bin", BIN, os.environ["PATH"], CHECKS / "bin"))),
            "RUNS": str(self.runs),
            "RUNNER_TEMP": str(temporary),
            "GITHUB_STEP_SUMMARY": str(self.summary),
        }
        command = ["bash", "-e", "-c", step["run"]]
        clone = self.folder / f"clone{number}"
        return subprocess.run(command, cwd=clone, env=os.environ | variables, capture_output=True, text=True)


def commit(repository, data):
    write(repository, {"data/ozone.csv": data})
    run("git", "add", "--all", cwd=repository)
    run(
        "git",
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.org",
        "commit",
        "-qm",
        "Data",
        cwd=repository,
    )


@pytest.mark.slow
def test_the_workflow_on_a_clone_over_two_months(tmp_path):
    repository = tmp_path / "repository"
    fitsheet("init", repository, "--analysis")
    assert run(CHECKS / "bin/actionlint", repository / WORKFLOW) == ""
    workflow = yaml.safe_load((repository / WORKFLOW).read_text())
    assert workflow["permissions"] == {"contents": "read", "actions": "read"}
    run("git", "init", "--quiet", cwd=repository)
    github = Runner(tmp_path / "github", repository)
    september = (ROOT / "data/ozone-september.csv").read_text()

    commit(repository, (ROOT / "data/ozone.csv").read_text())
    status, log = github.run_job(1)
    assert status == 0, log
    assert "nothing to compare with" in github.summary.read_text()
    kept = snapshot(github.runs / "1/reports")
    assert {"private/memo.html", "private/memo.pdf", "private/memo.docx"} <= kept.keys()
    assert [path for path in kept if path.startswith("public/")] == ["public/index.html"]

    commit(repository, "".join(september.splitlines(keepends=True)[:40]))
    status, log = github.run_job(2)
    assert status == 2
    assert "n >= 6" in log
    assert not (github.runs / "2").exists()

    commit(repository, september)
    status, log = github.run_job(3)
    assert status == 0, log
    summary = github.summary.read_text().replace("−", "-")
    # From R: nobs(m) and 100 * expm1(coef(m)["wind"]), for airquality before Month 9 and for all of it.
    for model, rows, percentages in (
        ("unadjusted", "| n | 87 | 116 |", [-12.694912, -12.221300]),
        ("main", "| n | 82 | 111 |", [-6.951134, -5.970580]),
    ):
        section = summary.partition(f"### {model}\n")[2].partition("##")[0]
        assert rows in section
        printed = re.search(r"wind \(per unit\) \| (\S+)% .* \| (\S+)% ", section).groups()
        assert list(map(float, printed)) == pytest.approx(percentages, abs=0.05)
    assert "memo.docx" in summary.partition("changed:")[2]

    shutil.rmtree(github.runs / "3/reports")
    [comparing] = [step for step in workflow["jobs"]["build"]["steps"] if "diff" in step.get("run", "")]
    assert github.run_step(comparing, 3).returncode == 0
    assert "run 3 could not be fetched" in github.summary.read_text()
