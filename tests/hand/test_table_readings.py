"""An honest reading of a printed table is accepted in every output, and the next entry along is not."""

import numpy as np
import pytest
from projects import new_project
from scipy import stats
from writers.graders import OUTPUTS, SHEET_AND_EXAM, accepted_by, build_every_output, read_answers

# The calculation, what an honest student may read from a table, and wrong entries on either side.
READINGS = {
    "qt(0.975, 12)": ([2.179], [2.160, 2.201]),
    "qt(0.975, 29)": ([2.045], [2.042, 2.048]),
    # A table goes on from row 30 to rows 40, 60 and 120, and a student takes the row below.
    "qt(0.975, 39)": ([2.023, 2.042], [2.000, 2.048]),
    "qt(0.975, 40)": ([2.021], [2.000, 2.042]),
    "qt(0.975, 59)": ([2.001, 2.021], [1.960, 2.042]),
    "qt(0.995, 100)": ([2.626, 2.660], [2.576, 2.704]),
    "qt(0.995, 500)": ([2.586, 2.617], [2.326, 2.660]),
    "qt(0.05, 50)": ([-1.676, -1.684], [-1.697, -1.645]),
    "qt(0.01, 50, lower.tail=FALSE)": ([2.403, 2.423], [2.326, 2.457]),
    "10 + 3 * qt(0.975, 50)": ([16.03, 16.06], [15.88, 16.13]),
    "qnorm(0.99)": ([2.326, 2.33], [2.31, 2.34]),
    "qnorm(0.99, 100, 15)": ([134.9, 134.95], [134.5, 135.3]),
    "qf(0.95, 3, 20)": ([3.098, 3.10], [3.07, 3.13]),
    "qchisq(0.95, 4)": ([9.488, 9.49], [9.47, 9.51]),
    # A table of the normal distribution is entered at two decimals of z.
    "pnorm(1.234)": ([0.8914, 0.8907], [0.8888, 0.8944]),
    "pnorm(1.236, lower.tail=FALSE)": ([0.1082, 0.1075], [0.1056, 0.1112]),
    # Software prints three figures of a p-value, and a table four decimals.
    "pt(-1, 9)": ([0.1717, 0.172], [0.170, 0.174]),
    "pchisq(16, 4, lower.tail=FALSE)": ([0.003019, 0.0030], [0.0029, 0.0031]),
    "pf(5, 2, 12, lower.tail=FALSE)": ([0.02634, 0.0263], [0.0261, 0.0266]),
}

# With 57 degrees of freedom, a table's 99% multiplier is that of row 40.
ROWS = 59
REGRESSION = """
{{ numeric("multiplier", m.hand.t_critical) }}
{{ interval("slope", m.hand.slope_lower, m.hand.slope_upper) }}
{{ interval("intercept", m.intercept.lower, m.intercept.upper) }}
"""


@pytest.fixture(scope="module")
def data():
    """Numbers so near to zero that rounding the sums loses next to nothing."""
    rng = np.random.default_rng(0)
    x = rng.normal(0, 1, ROWS).round(1)
    y = (x + rng.normal(0, 3, ROWS)).round(1)
    return x, y


@pytest.fixture(scope="module")
def answers(tmp_path_factory, data):
    sheet = "".join(f'{{{{ numeric("item {index}", {call}) }}}}' for index, call in enumerate(READINGS))
    files = {
        "config/config.yaml": SHEET_AND_EXAM.replace("predict:", "level: 0.99, predict:").replace(
            "sheet.md.j2", "sheet.md.j2, work: hand"
        ),
        "data/birds.csv": "Weight,WingLength\n" + "".join(f"{x},{y}\n" for x, y in zip(*data, strict=True)),
    }
    with new_project(tmp_path_factory) as build:
        return read_answers(build_every_output(build, sheet + REGRESSION, files, strict=False))


@pytest.mark.parametrize(("index", "call"), list(enumerate(READINGS)))
def test_a_table_may_be_read_but_not_misread(answers, index, call):
    honest, wrong = READINGS[call]
    for number in honest:
        assert accepted_by(answers[f"item {index}"], number) == OUTPUTS, number
    for number in wrong:
        assert accepted_by(answers[f"item {index}"], number) == (), number


@pytest.mark.parametrize(("df", "outputs"), [(ROWS - 2, OUTPUTS), (40, OUTPUTS), (20, ())])
def test_a_regressions_interval_may_take_t_from_the_row_below(answers, data, df, outputs):
    line = stats.linregress(*data)
    t = round(stats.t.ppf(0.995, df), 3)
    assert accepted_by(answers["multiplier"], t) == outputs
    coefficients = {"slope": (line.slope, line.stderr), "intercept": (line.intercept, line.intercept_stderr)}
    for name, (estimate, se) in coefficients.items():
        assert accepted_by(answers[f"{name}, lower limit"], estimate - t * se) == outputs
        assert accepted_by(answers[f"{name}, upper limit"], estimate + t * se) == outputs
