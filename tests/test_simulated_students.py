"""Keys accept honest work and refuse wrong methods, and the simulated students calculate as R does."""

import math
import re

import numpy as np
import pandas as pd
import pytest
import simulated_students as simulation
import student_work as students
from helpers import CHECKS, ROOT, run

HONEST_TARGET = 0.995
# Unlike z for t, these are far from the right answer on any data that has some scatter.
GROSS_ERRORS = ("x and y swapped", "No back-transform", "A one-sided p")


def of_work(answers, work):
    return [answer for answer in answers if answer.work == work]


def refused(answers):
    return simulation.listing([answer for answer in answers if not answer.is_accepted][:40])


@pytest.fixture(scope="module")
def few():
    return simulation.measure(["birds", "ozone"], count=1)


@pytest.fixture(scope="module")
def everyone():
    return simulation.measure()


@pytest.mark.parametrize("work", simulation.WORKS)
def test_honest_answers_on_ordinary_data_are_accepted(few, work):
    honest = of_work(few.honest, work)
    assert {answer.question for answer in honest} >= {*simulation.FROM_DATA, "vif", "nested"}
    assert simulation.share(honest) >= HONEST_TARGET, refused(honest)


@pytest.mark.parametrize("method", GROSS_ERRORS)
def test_gross_errors_on_ordinary_data_are_refused(few, method):
    assert simulation.share([answer for answer in few.wrong if answer.route == method]) == 0


@pytest.mark.slow
@pytest.mark.parametrize("work", simulation.WORKS)
def test_work_that_follows_the_sheets_instruction_is_accepted_on_ten_data_sets(everyone, work):
    honest = of_work(everyone.careful, work)
    assert len({answer.case for answer in honest}) == 10
    assert simulation.share(honest) >= HONEST_TARGET, refused(honest)


@pytest.mark.slow
def test_six_figures_throughout_are_accepted_unless_the_data_are_extreme(everyone):
    honest = [answer for answer in of_work(everyone.honest, "hand") if answer.case not in simulation.EXTREME]
    assert simulation.share(honest) >= HONEST_TARGET, refused(honest)


@pytest.mark.slow
def test_every_key_accepts_full_precision(everyone):
    exact = [answer for answer in everyone.honest if answer.route == "full precision"]
    assert simulation.share(exact) == 1, refused(exact)


def test_six_figures_are_carried_through_each_step():
    x = np.array([1001.0, 1002.0, 1004.0])
    # The mean is 1002.33. The squares are 1002000, 1004000 and 1008020, and 3007² is 9042050.
    assert students.SUMS_OF_PRODUCTS["deviations"](x, x, students.six) == 4.6667  # 1.33² + 0.33² + 1.67²
    assert students.SUMS_OF_PRODUCTS["shortcut totals"](x, x, students.six) == 0  # 3014020 − 3014020
    assert students.t_multipliers(38) == {"t from a table": 2.042, "exact t": 2.02439}


def in_r(case, commands):
    """Run R on a case's whole data set, and return the data and what R printed."""
    columns = [simulation.column_of(term) for term in (case.response, *case.predictors)]
    data = pd.read_csv(ROOT / case.file).dropna(subset=columns)
    formula = f"{case.response} ~ {' + '.join(case.predictors)}"
    script = f"d <- read.csv(commandArgs(TRUE)); f <- {formula}; {commands}"
    return data, run(CHECKS / "bin/Rscript", "-e", script, ROOT / case.file)


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name, case in simulation.CASES.items() if not case.is_logistic])
def test_students_see_the_digits_that_r_prints(name):
    case = simulation.CASES[name]
    data, output = in_r(case, "m <- lm(f, d); summary(m); anova(m)")
    summary, anova = output.split("Coefficients:")[1].split("Analysis of Variance Table")
    X, y = simulation.design(case, data)
    fit = students.LeastSquares(X, y)
    assert [*students.r_coefficients(fit.b, fit.se)] == simulation.read_coefficients(summary)
    rows = re.findall(r"(?m)^\S+ +\d+ +(\S+) +(\S+)", anova)
    task = students.Task(X, y, back=float, points={}, row=0, step=1)
    assert [*students.r_anova(task)] == [list(map(float, column)) for column in zip(*rows, strict=True)]


@pytest.mark.slow
def test_students_get_the_limits_that_r_profiles():
    case = simulation.CASES["birthwt"]
    data, output = in_r(case, "cat(suppressMessages(confint(glm(f, binomial, d)))[3, ])")
    routes = students.logistic_with_r(*simulation.design(case, data), says_wald=False)
    limits = [math.exp(float(limit)) for limit in output.split()]
    assert list(routes["copied from confint, by profiling"].values()) == pytest.approx(limits, rel=1e-4)
