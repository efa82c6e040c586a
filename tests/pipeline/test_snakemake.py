"""Snakemake's own options, and rules that an author adds."""

import json
import os
import re
import shutil
import zipfile

import pytest
from helpers import ROOT, edit, fitsheet, jobs_in, snakemake, snapshot, watching, words, write

from fitsheet.config.loading import load_project
from fitsheet.pipeline.planning.plan import Plan
from fitsheet.pipeline.planning.publication import publish_job
from fitsheet.pipeline.planning.request import Request

HTML = ("--config", "format=html")
OWN_RULES = """

rule doubled:
    input:
        "data/trees.csv",
    output:
        "results/data/doubled.csv",
    params:
        factor=float(config["custom"]["factor"]),
    run:
        import pandas as pd

        trees = pd.read_csv(input[0])
        trees.assign(Volume=trees["Volume"] * params.factor).to_csv(output[0], index=False)


rule extras:
    input:
        "results/models/main/results.json",
    output:
        "results/values.json",
        "results/drawing.svg",
    run:
        import json, pathlib

        slope = json.load(open(input[0]))["coefficients"][1]["estimate"]
        pathlib.Path(output[0]).write_text(json.dumps({"tenfold": 10 * slope, "note": "*a* <b>"}))
        pathlib.Path(output[1]).write_text(
            f'<svg xmlns="http://www.w3.org/2000/svg" width="90" height="20">'
            f'<text y="9">{slope:.3f}</text></svg>'
        )
"""
OWN_PROJECT = {
    "config/config.yaml": """\
datasets:
  doubled: {file: results/data/doubled.csv}
models:
  main: {data: doubled, formula: Volume ~ Girth}
artifacts: {values: results/values.json, drawing: results/drawing.svg, means: data/means.csv}
documents:
  worksheet: {template: worksheet.md.j2}
custom: {factor: 2}
""",
    "data/means.csv": "group,n,mean\n007,3,1.23456789\n=b,12,20.5\n",
    "templates/worksheet.md.j2": """\
Tenfold is {{ artifacts.values.tenfold }}, {{ artifacts.values.note }}.
{{ artifacts.means.table(caption="Means") }} {{ artifacts.means | sum(attribute="n") }} in all.
{{ image(artifacts.drawing, "A number", caption="Drawn") }}
""",
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    project = tmp_path_factory.mktemp("built")
    fitsheet("init", project)
    snakemake(*HTML, cwd=project)
    return project


@pytest.fixture(scope="module")
def built_with_rules(tmp_path_factory):
    project = tmp_path_factory.mktemp("rules")
    fitsheet("init", project)
    write(project, OWN_PROJECT | {"Snakefile": (project / "Snakefile").read_text() + OWN_RULES})
    fitsheet("build", project, "--format", "html")
    return project


@pytest.fixture
def project(built, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(built, tmp_path / "copy"))
    return tmp_path / "copy"


@pytest.fixture
def with_rules(built_with_rules, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(built_with_rules, tmp_path / "copy"))
    return tmp_path / "copy"


def page(project):
    return words((project / "reports/public/worksheet.html").read_text())


def test_the_rules_and_the_plan_name_the_same_files(tmp_path):
    fitsheet("init", tmp_path, "--example")
    plan = Plan(load_project(tmp_path))
    listed = snakemake("--dry-run", cwd=tmp_path)
    in_rules = {
        log: (set(inputs.split(", ")) - {""}, set(outputs.split(", ")))
        for inputs, outputs, log in re.findall(r"(?:input: (.*)\n +)?output: (.*)\n +log: (.*)", listed)
    }
    in_plan = {
        job.log: ({*job.inputs.values(), *job.files}, set(job.outputs.values()))
        for job in plan.graph.closure([publish_job(plan, Request())])
    }
    # Publishing waits for a student's files through the class's gradebook.
    named, _ = in_rules.pop("results/logs/publish.log")
    read, _ = in_plan.pop("results/logs/publish.log")
    assert in_rules == in_plan
    assert named <= read
    assert all(path.startswith("results/variants/") for path in read - named)


@pytest.mark.slow
def test_forcerun_reruns_what_follows_and_until_stops(project):
    forced = jobs_in(snakemake("--dry-run", "--forcerun", "fit", *HTML))
    assert {"fit/main", "diagnose/main", "html/worksheet-key", "publish"} <= forced
    assert "load/trees" not in forced
    before = snapshot(project / "reports")
    edit(project / "data/trees.csv", "10.3", "11.3")
    assert jobs_in(snakemake("--until", "fit")) == {"load/trees", "fit/main"}
    assert snapshot(project / "reports") == before


@pytest.mark.slow
def test_summary_dag_lint_and_report(project):
    assert re.search(r"results/documents/worksheet.html\t.*\tok\tno update", snakemake("--summary", *HTML))
    assert "digraph" in snakemake("--dag")
    assert "good condition" in snakemake("--lint")
    snakemake("--report", "report.zip", *HTML)
    names = {name.rpartition("/")[2] for name in zipfile.ZipFile("report.zip").namelist()}
    assert {"worksheet.html", "main.report.html"} <= names
    assert "worksheet-key.html" not in names


@pytest.mark.slow
def test_config_and_configfile_override_the_config(project):
    write(project, {"autumn.yaml": "course: {term: 1.10}\nmodels:\n  main:\n    level: 0.9\n"})
    fitsheet("build", "--format", "html", "--", "--configfile", "autumn.yaml", "--config", "seed=9")
    assert json.loads((project / "reports/private/manifest.json").read_text())["seed"] == 9
    assert re.search("Statistics · 1.10 .* 90% confidence", page(project))
    assert not list(project.glob("reports/public/*.pdf"))
    assert "--config sede: 'sede' is not a known key" in snakemake("--config", "sede=9", status=2)
    edit(project / "autumn.yaml", "0.9", "90")
    assert "autumn.yaml, line 4" in snakemake("--configfile", "autumn.yaml", status=2)
    write(project, {"code.yaml": "__use_yte__: true\nseed: ?open('ran', 'w').write('')"})
    assert "as code" in fitsheet("build", "--", "--configfile", "code.yaml", status=2)
    assert not (project / "ran").exists()


@pytest.mark.slow
def test_one_file_as_a_target(project):
    target = "reports/public/worksheet.html"
    template = project / "templates/worksheet.md.j2"
    edit(template, "# Predicting", "# Guessing")
    assert "html/worksheet-key" not in jobs_in(snakemake(target))
    assert "Guessing" in page(project)
    assert "Nothing to be done" in snakemake(target)
    before = snapshot(project / "reports")
    edit(template, "Guessing", "{{ oops }}")
    assert "templates/worksheet.md.j2, line 2" in snakemake(target, status=2)
    assert snapshot(project / "reports") == before
    assert "Did you mean" in snakemake("reports/public/workshet.pdf", status=2)


@pytest.mark.slow
def test_a_project_without_a_snakefile_in_an_awkward_environment(project, tmp_path):
    (project / "Snakefile").unlink()
    shutil.rmtree(project / "profiles")
    (project / "data/trees.csv").rename(project / "data/{trees}.csv")
    edit(project / "config/config.yaml", "data/trees.csv", "'data/{trees}.csv'")
    scratch = tmp_path / ("t" * 150)  # too long for the path of a socket
    scratch.mkdir()
    env = {"TMPDIR": str(scratch), "SNAKEMAKE_PROFILE": "someone-elses-cluster"}
    assert "worksheet.html" in fitsheet("build", "--format", "html", env=env)
    assert not list(scratch.glob("fitsheet*"))


@pytest.mark.slow
def test_rules_make_data_and_give_values_a_table_and_a_figure(with_rules):
    # R gives a slope of 5.0659 for the trees, which the rule doubles.
    text = page(with_rules)
    assert (
        "Tenfold is 101.3, *a* <b>. Table 1. Means group n mean 007 3 1.235 =b 12 20.500 15 in all." in text
    )
    assert "Figure 1. Drawn" in text
    assert 'alt="A number"' in (with_rules / "reports/public/worksheet.html").read_text()
    assert "Nothing to do" in fitsheet("build", "--format", "html")
    snakemake("--config", "format=html", "custom={factor: 3}")
    assert "Tenfold is 152.0" in page(with_rules)


@pytest.mark.slow
def test_a_made_file_that_changes_under_an_old_date_is_noticed(with_rules):
    shutil.copyfile(ROOT / "data/trees.csv", with_rules / "results/data/doubled.csv")
    os.utime(with_rules / "results/data/doubled.csv", ((with_rules / "data/trees.csv").stat().st_mtime,) * 2)
    fitsheet("build", "--format", "html")
    assert "Tenfold is 50.66" in page(with_rules)
    assert "differs: reports/public/worksheet.html" in fitsheet("verify", status=1)


@pytest.mark.slow
def test_a_rules_figure_is_checked_for_leaks(with_rules):
    edit(
        with_rules / "templates/worksheet.md.j2",
        "Tenfold",
        '{{ numeric("Slope", models.main.slope) }} Tenfold',
    )
    assert "would show '10.132'" in fitsheet("build", "--format", "html", status=2)


@pytest.mark.slow
def test_a_failing_rule_is_named_without_a_traceback(with_rules):
    edit(with_rules / "Snakefile", 'trees["Volume"] *', 'trees["Volumes"] *')
    output = fitsheet("build", "--format", "html", status=2)
    assert re.search(r"(?s)KeyError.*Snakefile.*line \d+.*Volumes.*rule doubled", output)


@pytest.mark.slow
def test_a_file_that_the_config_names_cannot_be_temporary(with_rules):
    edit(with_rules / "Snakefile", '"results/data/doubled.csv"', 'temp("results/data/doubled.csv")')
    assert "the rule doubled must keep it" in fitsheet("build", status=2)


@pytest.mark.slow
def test_watch_runs_the_rules(with_rules):
    with watching(with_rules) as shows:
        shows("Tenfold is 101.3")
        edit(with_rules / "config/config.yaml", "factor: 2", "factor: 3")
        shows("Tenfold is 152.0")


@pytest.mark.slow
def test_an_own_rule_reruns_for_a_changed_file_with_an_old_date(tmp_path):
    fitsheet("init", tmp_path, "--data", ROOT / "data/trees.csv", "--formula", "Volume ~ Girth")
    write(tmp_path, OWN_PROJECT | {"Snakefile": (tmp_path / "Snakefile").read_text() + OWN_RULES})
    fitsheet("build", tmp_path, "--format", "html")
    edit(tmp_path / "data/trees.csv", "8.3,", "9.35,")
    os.utime(tmp_path / "data/trees.csv", (1e9, 1e9))
    fitsheet("build", tmp_path, "--format", "html")
    assert "9.35," in (tmp_path / "results/data/doubled.csv").read_text()
    assert "Nothing to do" in fitsheet("build", tmp_path, "--format", "html")
