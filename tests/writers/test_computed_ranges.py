"""Whatever range fitsheet works out for an answer, every output has the same one, and no listed mistake."""

from decimal import Decimal

import numpy as np
import pytest
from helpers import ROOT, text_outside_margins
from projects import new_project
from scipy import stats
from writers.graders import (
    OUTPUTS,
    accepted_by,
    answer_rows,
    build_every_output,
    csv_answer,
    key_answers,
    read_answers,
)

SHEET = """
{% set point = m.points[0].hand %}
{{ numeric("typed", 25.93456) }}
{{ numeric("two decimals", 3.14159, decimals=2) }}
{{ numeric("slope", m.hand.slope) }}
{{ numeric("intercept", m.hand.intercept) }}
{{ numeric("R squared", m.hand.r_squared) }}
{{ numeric("t", m.hand.t) }}
{{ numeric("negative t", -m.hand.t) }}
{{ numeric("distance from t", 5 + abs(m.hand.t - 8)) }}
{{ numeric("small", m.hand.se_slope / 100) }}
{{ numeric("lopsided", qt(0.975, 119)) }}
{{ numeric("tiny p", 2 * pt(-9, 20)) }}
{{ interval("slope", m.hand.slope_lower, m.hand.slope_upper) }}
{{ interval("mean", point.ci_lower, point.ci_upper) }}
{{ interval("new case", point.pi_lower, point.pi_upper) }}

It is {{ blank(2 * pt(-9.5, 20), label="tiny p in a sentence") }}.

It is {{ blank(m.hand.t, label="t in a sentence") }}.

It is {{ blank(m.hand.s, label="in a sentence") }}.

{{ m.table("anova", blank=["Mean square", "F", "p"]) }}
{{ m.printout("coefficients", blank=true) }}
"""


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    with new_project(tmp_path_factory) as build:
        return build_every_output(build, SHEET)


@pytest.fixture(scope="module")
def answers(reports):
    return read_answers(reports)


def numbers_at_the_ends(ranges):
    """Each end of each range, and a number just to either side of it."""
    ends = [end for span in ranges for end in span]
    step = Decimal(10) ** (min(end.as_tuple().exponent for end in ends) - 1)
    return [end + offset for end in ends for offset in (-step, 0, step)]


@pytest.mark.parametrize("output", ["key", "moodle", "canvas"])
def test_each_output_accepts_what_answers_csv_does_at_both_ends_of_every_range(answers, output):
    for label, answer in answers.items():
        spreadsheet = answer["answers.csv"]
        for number in numbers_at_the_ends(spreadsheet.ranges + answer[output].ranges):
            assert answer[output].accepts(number) == spreadsheet.accepts(number), (label, number)


def test_every_answer_accepts_one_interval(answers):
    for label, answer in answers.items():
        assert len(answer["key"].ranges) == len(answer["canvas"].ranges) == 1, label


def test_a_lopsided_interval_reaches_every_output(answers):
    # The exact t is 1.980, and a table's row for 60 has 2.000. As far on the other side is z.
    assert [accepted_by(answers["lopsided"], t) for t in ("1.98", "2")] == [OUTPUTS, OUTPUTS]
    assert [accepted_by(answers["lopsided"], t) for t in ("1.96", "1.97", "2.01")] == [(), (), ()]


def test_the_key_keeps_the_ranges_of_a_tables_blanks_within_the_page(build):
    reports = build_every_output(build, '{{ m.table("anova", blank=true) }}')
    in_csv = [csv_answer(row).ranges[-1] for row in answer_rows(reports)]
    assert [answer.ranges[-1] for answer in key_answers(reports)] == in_csv
    assert not text_outside_margins(reports / "private/sheet-key.pdf")


@pytest.mark.parametrize(
    ("label", "inside", "outside"),
    [
        ("typed", ["25.92", "25.94"], ["25.919", "25.941"]),
        ("two decimals", ["3.13", "3.15"], ["3.129", "3.151"]),
    ],
)
def test_a_typed_number_accepts_one_unit_in_its_last_place(answers, label, inside, outside):
    assert [accepted_by(answers[label], number) for number in inside] == [OUTPUTS, OUTPUTS]
    assert [accepted_by(answers[label], number) for number in outside] == [(), ()]


def test_a_tiny_p_value_may_be_given_as_zero_by_hand(answers):
    p = 2 * stats.t.sf(9, 20)
    assert accepted_by(answers["tiny p"], f"{p:.3g}") == OUTPUTS
    assert accepted_by(answers["tiny p"], 0) == OUTPUTS
    assert accepted_by(answers["tiny p"], 2 * p) == ()


def common_mistakes():
    """The label of a blank, the name of a mistake and its value, worked from the birds' data."""
    x, y = np.loadtxt(ROOT / "data/birds.csv", delimiter=",", skiprows=1, unpack=True)
    line = stats.linregress(x, y)
    swapped = stats.linregress(y, x)
    s = line.stderr * np.sqrt(np.sum((x - x.mean()) ** 2))
    leverage = 1 / 8 + (140 - x.mean()) ** 2 / np.sum((x - x.mean()) ** 2)
    fitted = line.intercept + line.slope * 140
    t = stats.t.ppf(0.975, 6)
    z = stats.norm.ppf(0.975)
    return [
        ("slope", "swapping x and y", swapped.slope),
        ("intercept", "swapping x and y", swapped.intercept),
        ("R squared", "reporting r", line.rvalue),
        ("slope, lower limit", "using z for t", line.slope - z * line.stderr),
        ("slope, upper limit", "using z for t", line.slope + z * line.stderr),
        ("mean, lower limit", "using the PI formula", fitted - t * s * np.sqrt(1 + leverage)),
        ("mean, upper limit", "using the PI formula", fitted + t * s * np.sqrt(1 + leverage)),
        ("new case, lower limit", "using the CI formula", fitted - t * s * np.sqrt(leverage)),
        ("new case, upper limit", "using the CI formula", fitted + t * s * np.sqrt(leverage)),
        ("new case, upper limit", "using z for t", fitted + z * s * np.sqrt(1 + leverage)),
    ]


@pytest.mark.parametrize(("label", "name", "value"), common_mistakes())
def test_a_common_mistake_is_named_with_its_value_and_earns_nothing(answers, label, name, value):
    answer = answers[label]
    listed = answer["answers.csv"].mistakes[name]
    assert float(listed) == pytest.approx(value, rel=1e-3)
    assert answer["key"].mistakes[name] == listed
    assert answer["moodle"].mistakes[f"This comes from {name}."] == listed
    assert accepted_by(answer, listed) == ()
    assert accepted_by(answer, value) == ()


def test_no_output_accepts_any_listed_mistake(answers):
    for label, answer in answers.items():
        for name, value in answer["answers.csv"].mistakes.items():
            assert accepted_by(answer, value) == (), (label, name)
