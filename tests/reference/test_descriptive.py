"""Tests, tables and plots of data that have no model, against R. descriptive.R makes the expected values."""

import json
import re
from html import unescape

import numpy as np
import pandas as pd
import pytest
from helpers import REFERENCE, data_file
from projects import new_project

from fitsheet.document.tree import Blank, Document, Table, find, plain
from fitsheet.stats.descriptive import summaries

EXPECTED = json.loads((REFERENCE / "descriptive.json").read_text())
FILES = sorted({case["file"] for case in EXPECTED["tests"]})


def project(template):
    config = {
        "datasets": {file.removesuffix(".csv"): {"file": f"data/{file}"} for file in FILES},
        "documents": {"sheet": {"template": "sheet.md.j2"}},
    }
    files = {f"data/{file}": data_file(file).read_bytes() for file in FILES}
    return files | {"config/config.yaml": json.dumps(config), "templates/sheet.md.j2": template}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """For each test, the lines of its printout and its numbers."""
    template = ""
    for case in EXPECTED["tests"]:
        numbers = " ".join(f'{{{{ "%.14g" | format(test.{name}) }}}}' for name in case["numbers"])
        template += (
            f"{{% set d = datasets.{case['file'].removesuffix('.csv')} %}}{{% set test = {case['call']} %}}"
            f"{{{{ test.printout() }}}}\n\nNumbers: {numbers}\n\n"
        )
    with new_project(tmp_path_factory) as build:
        page = (build(files=project(template)) / "public/sheet.html").read_text()
    printouts = re.findall(r'(?s)<pre class="printout">(.*?)</pre>', page)
    return list(zip(printouts, re.findall(r"Numbers: (.*?)</p>", page), strict=True))


def tidy(lines):
    text = "\n".join(line.expandtabs().rstrip() for line in lines)
    return text.replace("−", "-").strip("\n").splitlines()


@pytest.mark.parametrize(
    "index", range(len(EXPECTED["tests"])), ids=[case["call"] for case in EXPECTED["tests"]]
)
def test_a_test_agrees_with_r_and_prints_as_it_does(results, index):
    case = EXPECTED["tests"][index]
    printout, numbers = results[index]
    assert list(map(float, numbers.split())) == pytest.approx(list(case["numbers"].values()), rel=1e-8, abs=0)
    assert tidy(unescape(printout).splitlines()) == tidy(case["printout"])


def key_of(build, template):
    reports = build(files=project(template))
    return Document.load(reports.parent / "results/documents/sheet-key.json")


def answers_in(table):
    return [blank.value for blank in find([table], Blank)]


def test_a_summary_by_group_agrees_with_r(build):
    template = """{% for median in (false, true) %}
    {{- datasets.airquality.table("summary", "Ozone", by="Month", decimals=6, blank=true, median=median) }}
    {%- endfor %}"""
    means, medians = map(answers_in, find([key_of(build, template)], Table))
    ozone = EXPECTED["ozone"]
    with_sds = np.column_stack([ozone["mean"], ozone["sd"]]).ravel()
    assert means == pytest.approx([*ozone["n"], *with_sds, *ozone["missing"]], abs=1e-6)
    assert medians == pytest.approx([*ozone["n"], *np.ravel(ozone["quartiles"]), *ozone["missing"]])


@pytest.mark.parametrize("over", ["row", "column", "total"])
def test_a_cross_table_agrees_with_r(build, over):
    template = f'{{{{ datasets.birthwt.table("counts", "race", "smoke", "{over}", blank=true) }}}}'
    [table] = find([key_of(build, template)], Table)
    counts = np.array(EXPECTED["race_by_smoke"])
    bases = {"row": counts[:, -1:], "column": counts[-1:], "total": counts[-1, -1]}
    expected = np.dstack([counts, 100 * counts / bases[over]]).ravel()
    assert answers_in(table) == pytest.approx(expected, abs=0.05)
    assert [plain(cell) for cell in table.header] == ["race", "0", "1", "Total"]


@pytest.mark.parametrize("case", EXPECTED["plots"], ids=lambda case: case["column"])
def test_box_plots_and_histograms_are_those_of_r(case):
    values = pd.read_csv(data_file(case["file"]))[case["column"]].dropna().to_numpy(float)
    box = summaries.box(values)
    assert (box.marks, box.outliers) == (pytest.approx(case["box"]), pytest.approx(case["outliers"]))
    for bins, histogram in zip((None, 5, 25), case["histograms"], strict=True):
        breaks = summaries.histogram_breaks(values, bins)
        assert breaks == pytest.approx(histogram["breaks"])
        assert summaries.histogram_counts(values, breaks) == histogram["counts"]
