"""A build says how its models moved, whatever part of the project it was asked for."""

import re
import shutil
from pathlib import Path

import pytest
from helpers import fitsheet, snapshot, write

from fitsheet.publish.summary import describe, read_outcome

CONFIG = """\
datasets:
  rows: {file: data/rows.csv}
models:
  main: {data: rows, formula: y ~ x}
documents:
  sheet: {template: sheet.md.j2, private: true}
"""
MEMO = "There are {{ models.main.n }} rows."


def data(slope):
    """The errors add up to zero at each x, so the fitted slope is the one that is given."""
    rows = (f"{x},{slope * x + error}\n" for x in range(10) for error in (-1, 1))
    return {"config/config.yaml": CONFIG, "data/rows.csv": "x,y\n" + "".join(rows)}


@pytest.fixture
def rerun(build):
    """Build with data of some slope, and return the old and new slopes that the summary tells of."""

    def rerun(slope, only=()):
        build(MEMO, data(slope), only=only)
        summary = describe(read_outcome(), [], Path()).replace("−", "-")
        moved = re.findall(r"for x \(per unit\): (\S+) \(.*\) -> (\S+) \(", summary)
        return [(float(old), float(new)) for old, new in moved]

    return rerun


def test_only_reports_need_remain_and_they_have_no_past(rerun):
    assert rerun(2) == []
    first = snapshot(Path("reports"))
    shutil.rmtree("results")
    shutil.rmtree(".snakemake")
    assert rerun(-3) == [(2, -3)]
    assert rerun(-3) == []
    assert rerun(2) == [(-3, 2)]
    assert snapshot(Path("reports")) == first


def test_a_fit_that_changed_under_a_memo_is_told_and_again_when_its_results_follow(rerun):
    rerun(2)
    assert rerun(3, only=["sheet"]) == [(2, 3)]
    assert rerun(3, only=["sheet"]) == []
    assert rerun(4, only=["sheet"]) == [(3, 4)]
    assert rerun(4) == [(2, 4)]
    assert rerun(5, only=["sheet"]) == [(4, 5)]
    assert rerun(4) == [(5, 4)]


@pytest.mark.slow
def test_a_damaged_result_is_replaced(rerun):
    rerun(2)
    write(Path(), {"reports/private/analyses/main/results.json": "{"})
    assert rerun(3) == []
    assert rerun(4) == [(3, 4)]


@pytest.mark.slow
def test_hiding_answers_leaves_only_a_count(tmp_path):
    def build(slope, *options):
        write(tmp_path, data(slope) | {"templates/sheet.md.j2": MEMO})
        return fitsheet("build", tmp_path, "--format", "html", *options)

    assert "Models:" not in build(2)
    assert "Models: 1 changed.\n  main: The estimate changed sign.\n    n: still 20\n" in build(-3)
    hidden = build(7, "--hide-answers")
    assert "Models: 1 changed.\n" in hidden
    assert "sign" not in hidden
    assert "->" not in hidden


@pytest.mark.slow
def test_each_group_is_told_by_its_label(build):
    def summary(**slopes):
        rows = [
            f"{site},{x},{slope * x + error}\n"
            for site, slope in slopes.items()
            for x in (range(10) if slope else [1])
            for error in (-0.5, 0.5)
        ]
        config = CONFIG.replace("y ~ x", "y ~ x, by: site")
        files = {"config/config.yaml": config, "data/rows.csv": "site,x,y\n" + "".join(rows)}
        build("A memo.", files, only=(), formats=(), strict=False)
        return describe(read_outcome(), [], Path())

    summary(North=2, South=2, West=2, East=2)
    told = summary(North=2, South=-3, West=0, Centre=2)
    assert "Models: 2 changed, 1 new, 1 gone and 1 unchanged." in told
    assert re.findall(r"(?m)^  main, (\w+): ([\w ]+)", told) == [
        ("West", "It could not be fitted"),
        ("South", "The estimate changed sign"),
        ("East", "It is gone"),
        ("Centre", "It is new"),
    ]
