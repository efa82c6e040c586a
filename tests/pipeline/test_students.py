"""Rosters, and the data, sheet and key that each student gets."""

import csv
import hashlib
from statistics import NormalDist

import numpy as np
import pandas as pd
import pikepdf
import pytest
from helpers import pdf_pages, snapshot
from scipy import stats

from fitsheet import InputError
from fitsheet.config.schema import Document
from fitsheet.pipeline.roster import read_roster

TEMPLATE = "{{ ready.data(m) }}{{ ready.line(m) }}{{ ready.test(m) }}{{ ready.intervals(m) }}"


@pytest.fixture
def homework(build):
    """Build sheets for these ids, one to a line, and return the class set's folder."""

    def homework(ids="007\nann@uni.example", settings="", template=TEMPLATE):
        roster = {"data/roster.csv": f"id\n{ids}\n"}
        reports = build(template, roster, formats=["pdf"], document=f"roster: data/roster.csv, {settings}")
        return reports / "private/sheet"

    return homework


def columns(path):
    table = np.genfromtxt(path, delimiter=",", names=True)
    return table["Weight"], table["WingLength"]


def test_answers_come_from_the_printed_data(homework):
    folder = homework()
    x, y = columns(folder / "data/007.csv")
    assert all(f"{value:.1f}" in pdf_pages(folder / "sheets/007.pdf")[0] for value in (*x, *y))
    line = stats.linregress(x, y)
    s = line.stderr * np.sqrt(((x - x.mean()) ** 2).sum())
    leverage = 1 / 12 + (140 - x.mean()) ** 2 / (12 * x.var())
    upper = line.intercept + 140 * line.slope + stats.t.ppf(0.975, 10) * s * np.sqrt(1 + leverage)
    rows = csv.DictReader((folder / "answers.csv").open(encoding="utf-8-sig"))
    answers = {row["item"]: row for row in rows if row["id"] == "007"}
    for item, value in {
        "Slope b_1": line.slope,
        "Test statistic t": line.slope / line.stderr,
        "Prediction interval, upper limit": upper,
    }.items():
        assert float(answers[item]["answer"]) == pytest.approx(value, rel=6e-4)
    assert "using z for t" in answers["Prediction interval, upper limit"]["common_mistakes"]


def test_issued_data_never_changes(homework):
    """Derived from the recipe in docs/students.md and R's fit.

    If this fails, released sheets have changed.
    """

    def uniform(index):
        digest = hashlib.sha256(f'[1, "sheet", "student", "007", 0, 0, {index}]'.encode()).hexdigest()
        return (int(digest[:12], 16) + 0.5) / 2**48

    x = [round(105.6 + uniform(row) * (181.2 - 105.6), 1) for row in range(12)]
    errors = [0.917279 * NormalDist().inv_cdf(uniform(12 + row)) for row in range(12)]
    y = [round(8.42304 + 0.125047 * weight + error, 1) for weight, error in zip(x, errors, strict=True)]
    assert [list(column) for column in columns(homework("007") / "data/007.csv")] == [x, y]


def test_a_late_enrolment_or_a_redraw_changes_nobody_else(homework):
    def personal(folder):
        return {path: content for path, content in snapshot(folder).items() if "/" in path}

    before = personal(homework("b\nc"))
    after = personal(homework("a\nb\nc", "redraw: {c: 1}"))
    assert {path for path in before if before[path] != after[path]} == {
        "sheets/c.pdf",
        "keys/c.pdf",
        "data/c.csv",
    }
    assert personal(homework("b")).keys() == {"sheets/b.pdf", "keys/b.pdf", "data/b.csv"}


def test_conditions_hold_for_everyone(homework):
    folder = homework("a\nb\nc", "variant: {require: [slope > 0.135, max_x < 175]}", "{{ m.n }}")
    for path in folder.glob("data/*.csv"):
        x, y = columns(path)
        assert stats.linregress(x, y).slope > 0.135
        assert x.max() < 175


def test_a_sample_takes_real_rows_once_each(homework, tmp_path):
    drawn = (homework("a", "variant: {draw: sample, rows: 6}", "{{ m.n }}") / "data/a.csv").read_text()
    rows = {tuple(map(float, line.split(",")))[::-1] for line in drawn.split()[1:]}
    assert len(rows) == 6
    assert rows <= set(zip(*columns(tmp_path / "data/birds.csv"), strict=True))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        pytest.param(
            "variant: {require: [max_x > 999]}", "None of 2,000 draws.*max_x > 999", marks=pytest.mark.slow
        ),
        ("variant: {require: [slop > 0]}", "Did you mean 'slope'"),
        ("variant: {draw: sample}", "Cannot sample 12 rows from 8"),
        ("redraw: {nobody: 1}", "not on the roster"),
    ],
)
def test_impossible_settings(homework, settings, message):
    with pytest.raises(InputError, match=f"config.yaml, line 10: .*{message}"):
        homework("a", settings, "{{ m.n }}")


def test_a_sheet_cannot_show_its_own_answer(homework):
    with pytest.raises(InputError, match="would show"):
        homework("a", template="{{ m.hand.slope }}" + TEMPLATE)


def test_each_sheet_starts_on_fresh_paper(homework):
    pages = ["{{ m.n }}", '{{ ref("q") }}', '{% question id="q" %}x{% endquestion %}']
    folder = homework("a\nb", template="{{ page_break() }}".join(pages))
    sheets = [pdf_pages(folder / f"sheets/{id}.pdf") for id in "ab"]
    assert pdf_pages(folder / "all-sheets.pdf") == [*sheets[0], "", *sheets[1], ""]
    with pikepdf.open(folder / "all-sheets.pdf") as pdf:
        assert pdf.check_pdf_syntax() == []


def test_a_name_is_never_a_spreadsheet_formula(build):
    roster = {"data/roster.csv": 'id,name\n1,"=HYPERLINK(""x"")"'}
    reports = build(TEMPLATE, roster, formats=["pdf"], document="roster: data/roster.csv, name_column: name")
    assert next(csv.DictReader((reports / "private/sheet/answers.csv").open()))["name"] == '\'=HYPERLINK("x")'


@pytest.mark.parametrize(
    ("export", "column"),
    [
        (
            "Student,ID,SIS User ID,Quiz (1)\n"
            ",,,Manual Posting\n"
            "    Points Possible,,,10.00\n"
            '"Núñez, A",5,007,\n'
            '"Student, Test",6,,\n',
            "SIS User ID",
        ),
        ('\ufeff"First name";"Last name";"ID number"\r\nA;Núñez;007\r\n;;\r\n', "id number"),
        ("Class list\n\nID\n007\n", "id"),
    ],
)
def test_rosters_as_exported(export, column):
    [student] = read_roster(export.encode(), Document(template="", roster="r.csv", id_column=column))
    assert student.id == "007"


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("ab,x\nAB,y", "line 3.*also on line 2"),
        ("../up,x", "line 2"),
        ("=1+1,x", "line 2"),
        ("a/b,x", "line 2"),
        (",x", "has no id"),
        ("", "1 to"),
    ],
)
def test_a_bad_roster(rows, message):
    with pytest.raises(InputError, match=message):
        read_roster(f"id,name\n{rows}".encode(), Document(template="", roster="r.csv"))


def several_models(build, models, template, variant="", students=("a",)):
    """A class set on data with a rare level, a date, and a column that no model uses."""
    rng = np.random.default_rng(3)
    x, z = rng.uniform(1, 9, (2, 60)).round(1)
    rows = zip(x, z, (5 + x + z + rng.normal(size=60)).round(1), ["rare"] * 6 + ["usual"] * 54, strict=True)
    files = {
        "data/d.csv": "x,z,y,g,day,owner\n"
        + "".join(
            f"{','.join(map(str, row))},2024-03-{1 + i % 28:02},secret\n" for i, row in enumerate(rows)
        ),
        "data/roster.csv": "\n".join(["id", *students]),
        "templates/sheet.md.j2": template,
        "config/config.yaml": f"""
datasets: {{d: {{file: data/d.csv}}}}
models:
  own: {{data: d, formula: y ~ x}}
  other: {{data: d, {models}}}
documents:
  sheet: {{template: sheet.md.j2, roster: data/roster.csv, variant: {{model: own, {variant}}}}}
""",
    }
    return build(files=files, formats=["pdf"]) / "private/sheet"


@pytest.mark.parametrize("draw", ["simulate", "sample"])
@pytest.mark.parametrize(
    ("other", "needed", "slope"),
    [
        ("formula: z ~ y", "z", lambda d: stats.linregress(d.y, d.z).slope),
        ("formula: y ~ x, where: z > 3", "z", lambda d: stats.linregress(d.x[d.z > 3], d.y[d.z > 3]).slope),
        ("formula: y ~ x, weights: z", "z", lambda d: np.polyfit(d.x, d.y, 1, w=np.sqrt(d.z))[0]),
        ("formula: y ~ day", "day", lambda d: stats.linregress(d.day.str[-2:].astype(int), d.y).slope),
    ],
)
def test_another_model_is_refitted_and_changes_no_data(build, draw, other, needed, slope):
    alone = pd.read_csv(several_models(build, other, "{{ models.own.n }}", f"draw: {draw}") / "data/a.csv")
    template = "{{ models.own.n }} {{ blank(models.other.results.coefficients[1].estimate) }}"
    folder = several_models(build, other, template, f"draw: {draw}")
    data = pd.read_csv(folder / "data/a.csv")
    assert list(data) == ["y", "x", needed]
    assert data[["y", "x"]].equals(alone)
    assert pd.read_csv(folder / "answers.csv").answer[0] == pytest.approx(slope(data), rel=6e-4)


def test_a_draw_that_another_model_cannot_use_is_refused_and_not_replaced(build):
    """Six rows often lack the rare level, and these students may hold their sheets already."""
    with pytest.raises(InputError, match=r"'other' cannot be fitted to the rows of \w.csv.*`redraw`"):
        several_models(build, "formula: y ~ g", "{{ models.own.n }}{{ models.other.n }}", "rows: 6", "abcdef")
