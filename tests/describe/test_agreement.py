"""A report's sentences agree with its tables, its saved results and a second calculation."""

import json
from functools import partial

import numpy as np
import pandas as pd
import pytest
from describe.agreement import Reading, check_against_textbook, check_report
from describe.claims import N, Page, X, noise, render, say, straight_line, tabulate
from describe.generated import FAULTS, KINDS, Case, Textbook, generate
from helpers import data_file

import fitsheet
from fitsheet.describe.text.trust import concerns
from fitsheet.results.diagnostics import Trust

EVERY_PAIR = len(KINDS) * len(FAULTS)
# One of each kind and fault, and then those that once failed.
QUICK_SEEDS = [*range(len(KINDS)), 19, 38, 430]


def check_case(case, report, first_line):
    check_report(report)
    textbook = Textbook(case)
    if textbook.is_sound and not (report.results["separation"] or report.results["exact"]):
        check_against_textbook(report, textbook, partial(Textbook, case), first_line)


def read(case):
    """The report of a case, once all its claims have been tested."""
    report = Reading.of(fitsheet.fit(case.data, case.formula, **case.options))
    check_case(case, report, first_line=1)
    return report


@pytest.mark.parametrize("seed", QUICK_SEEDS)
def test_a_sample_of_generated_models(seed):
    read(generate(seed))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(len(KINDS), 5 * EVERY_PAIR))
def test_many_generated_models(seed):
    read(generate(seed))


@pytest.mark.slow
@pytest.mark.parametrize("seed", [1, 5, 6, 19, 35, 38])
def test_the_built_page_against_its_results_file(build, seed):
    case = generate(seed)
    # A report has a table of predictions only when it is asked for one.
    point = {name: str(values[0]) for name, values in case.data.items() if name in case.formula.split("~")[1]}
    config = {
        "datasets": {"d": {"file": "data/d.csv"}},
        "models": {"m": {"data": "d", "formula": case.formula, "predict": [point], **case.options}},
    }
    files = {
        "config/config.yaml": json.dumps(config),
        "data/d.csv": pd.DataFrame(case.data).to_csv(index=False),
    }
    folder = build(files=files, only=["m"], strict=False) / "private/analyses/m"
    page = Page((folder / "report.html").read_text(), [])
    results = json.loads((folder / "results.json").read_text())
    check_case(case, Reading(page, page.tables, results), first_line=2)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "formula", "family"),
    [
        ("airquality", "Ozone ~ Temp + Wind", "gaussian"),
        ("anscombe", "y3 ~ x3", "gaussian"),
        ("anscombe", "y4 ~ x4", "gaussian"),
        ("birthwt", "low ~ lwt + smoke", "binomial"),
        ("cars", "sqrt(dist) ~ speed", "gaussian"),
        ("mtcars", "am ~ wt", "binomial"),
        ("warpbreaks", "breaks ~ wool * tension", "poisson"),
    ],
)
def test_real_data(name, formula, family):
    check_report(Reading.of(fitsheet.fit(data_file(f"{name}.csv"), formula, family=family)))


def test_the_largest_residual_of_the_penguins_is_that_of_the_table():
    """These are the values of R's rstudent and fitted."""
    formula = 'I(species == "Adelie") ~ bill + flipper'
    report = Reading.of(fitsheet.fit(data_file("penguins.csv"), formula, family="binomial"))
    check_report(report)
    assert "largest studentised residual is −2.72" in report.text
    assert [row["Fitted"] for row in report.unusual.values()] == ["0.933", "0.971"]


@pytest.mark.slow
def test_the_mistyped_diamond_is_the_first_row_named():
    """Line 24069 gives a width of 58.9 mm."""
    report = Reading.of(fitsheet.fit(data_file("diamonds.csv"), "price ~ ."))
    check_report(report)
    assert [line for line, _distance, _residual in report.named_rows] == [24069, 27417]
    assert "one row decides" not in report.text
    assert report.table("At")[0]["Mean"] == "–"


@pytest.mark.slow
def test_advice_on_a_large_file_ends_in_a_reliable_model():
    """So many rows show a curve even on the log scale, and yet that scale is the first step."""
    diamonds = data_file("diamonds.csv")
    first = fitsheet.fit(diamonds, "price ~ carat + cut + color + clarity")
    assert first.remedy.formula == "log(price) ~ log(carat) + cut + color + clarity"
    second = fitsheet.fit(diamonds, first.remedy.formula)
    third = fitsheet.fit(diamonds, second.remedy.formula)
    assert (third.trust["effect"].status, third.remedy) == ("yes", None)


def test_a_row_of_leverage_one_hides_no_mistake():
    g = np.array(["a"] * (N - 1) + ["b"])
    data = straight_line(1.7) | {"g": g}
    data["y"][X.argmax()] -= 5000
    matrix = np.column_stack([np.ones(N), X, g == "b"])
    report = read(Case(data, "y ~ x + g", matrix, data["y"]))
    assert report.find("Check line #") == [[X.argmax() + 1]]
    assert report.unusual[X.argmax() + 1]["Studentised residual"] == "below −1,000"


def test_a_row_that_sets_the_dispersion_cannot_hide_behind_it():
    x = np.linspace(0, 4, 400)
    y = np.random.default_rng(1).poisson(np.exp(5 - x))
    x[7] = 20
    y[7] = 30
    report = Reading.of(fitsheet.fit({"x": x, "y": y}, "y ~ x", family="poisson"))
    check_report(report)
    assert report.find("[Cc]heck line #")[0] == [8]
    assert "Line 8 alone makes" in report.text


def test_differences_between_percentages_are_in_points(build):
    template = "{{ m.slope.meaning }}\n\n" + say("finding", "explained") + tabulate("effects")
    page = render(build, template, "y ~ x", straight_line(1.7), {"x": {"unit": "%"}, "y": {"unit": "%"}})
    assert page.quotes("higher by 1 percentage point, the mean y is # percentage points higher") == [1.7]
    assert page.says("# percentage points (90% interval: # to #")
    assert page.says("standard deviation is # percentage points")
    assert page.tables[0].labels == ["x + 1 percentage point"]
    assert page.tables[0].caption.says("mean y (percentage points)")


@pytest.mark.parametrize("response", ["y", "log(y)"])
def test_a_step_in_time_is_always_later(build, response):
    days = np.arange(N)
    data = {"day": np.datetime64("2024-03-01") + days, "y": 41.3 + 0.3 * days + noise(days)}
    page = render(build, "{{ m.slope.meaning }}\n\n" + say("slope"), f"{response} ~ day", data)
    assert all(line.startswith("Where day is 1 day later") for line in page.splitlines() if "Where" in line)
    assert page.count("Where day") == 2


@pytest.mark.parametrize("status", ["caution", "no"])
@pytest.mark.parametrize("concern", ["parallel", "few_rows", "two_values", "long_memory"])
def test_a_concern_has_words_at_either_status(status, concern):
    result = fitsheet.fit(straight_line(1.7), "y ~ x")
    assert concerns(Trust(status=status, because=[concern]), result)
