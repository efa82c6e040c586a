"""An answer accepts what honest work gives, for the way that students work, and little else.

tests/simulated_students.py measures the same on many data sets.
"""

import re

import numpy as np
import pytest
from helpers import ROOT, words
from projects import BIRDS
from scipy import stats
from writers.graders import key_answers

import fitsheet
from fitsheet import InputError

# Calendar years lose figures in the shortcut formulas.
YEARS = np.arange(1950, 2010, 4.0)
RAINFALL = np.array(
    [12.1, 14.3, 13.2, 17.9, 15.4, 19.8, 18.1, 22.6, 20.3, 25.2, 22.9, 27.7, 26.1, 30.4, 28.8]
)
ON_YEARS = {
    "data/birds.csv": "Weight,WingLength\n"
    + "".join(f"{x:g},{y}\n" for x, y in zip(YEARS, RAINFALL, strict=True))
}
SLOPE = '{{ numeric("Slope", m.slope) }}'
BY_HAND = "Carry at least six significant figures between steps"


def to_figures(value, figures):
    return float(f"{value:.{figures}g}")


def slope_by_shortcut(figures):
    def centred(u, v):
        return to_figures(u @ v, figures) - to_figures(
            to_figures(u.sum() * v.sum(), figures) / len(u), figures
        )

    return to_figures(centred(YEARS, RAINFALL) / centred(YEARS, YEARS), 4)


def sheet_text(reports):
    return words((reports / "public/sheet.html").read_text())


@pytest.mark.parametrize(
    ("template", "work", "is_by_hand"),
    [
        ('{{ m.table("data") }}' + SLOPE, None, True),
        (SLOPE + '\n\n{{ m.table("data") }}', None, True),
        ("{{ m.x.values | list | series }}; {{ m.y.values | list | series }}" + SLOPE, None, True),
        (SLOPE, None, False),
        (SLOPE + '{% answer %}{{ m.table("data") }}{% endanswer %}', None, False),
        (SLOPE, "hand", True),
        ('{{ m.table("data") }}' + SLOPE, "software", False),
    ],
)
def test_the_way_of_working_sets_the_tolerance_and_the_instruction(build, template, work, is_by_hand):
    reports = build(template, ON_YEARS, document=work and f"work: {work}")
    [answer] = key_answers(reports)
    exact = stats.linregress(YEARS, RAINFALL).slope
    assert abs(slope_by_shortcut(6) - exact) > 0.0005
    assert answer.accepts(to_figures(exact, 4))
    assert answer.accepts(slope_by_shortcut(6)) == is_by_hand
    assert not answer.accepts(1.05 * exact)
    assert (BY_HAND in sheet_text(reports)) == is_by_hand
    assert "Give each answer to four significant figures" in sheet_text(reports)


def test_results_json_has_the_same_rule_for_work_by_hand():
    worked = fitsheet.fit({"x": YEARS, "y": RAINFALL}, "y ~ x").worked["slope"]
    assert abs(slope_by_shortcut(6) - worked.value) <= worked.tolerance < 0.05 * worked.value
    assert [mistake.name for mistake in worked.mistakes] == ["swapped"]


def test_an_error_in_the_slope_cancels_in_a_prediction_among_the_data(build):
    template = '{{ m.table("data") }}{{ numeric("a", m.intercept + m.slope * 1980) }}'
    [answer] = key_answers(build(template, ON_YEARS))
    [(low, high)] = answer.ranges
    assert high - low < 0.1


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("{{ choice('a', 'b', correct='A') }}", 0),
        ("{{ blank(2.5) }} and {{ blank(3.5) }}", 1),
        ("{{ blank(2.5) }}\n\n{{ precision() }}", 1),
    ],
)
def test_a_sheet_states_its_precision_once_if_it_asks_for_a_number(build, template, expected):
    assert sheet_text(build(template)).count("four significant figures") == expected


def test_a_sheet_asks_for_any_decimals_that_four_figures_would_miss(build):
    reports = build("{{ numeric('a', 1250.468, decimals=2) }}{{ numeric('b', 1250.468) }}")
    asked, usual = key_answers(reports)
    assert sheet_text(reports).count("(to 2 decimal places)") == 1
    assert (asked.accepts(1250), usual.accepts(1250)) == (False, True)


def test_software_may_calculate_from_what_r_prints(build):
    [answer] = key_answers(build("{{ numeric('a', 1000 * (m.intercept - 8.4)) }}", document="work: software"))
    # R prints the intercept, 8.422983, as 8.42298.
    x, y = np.loadtxt(ROOT / "data/birds.csv", delimiter=",", skiprows=1, unpack=True)
    intercept = stats.linregress(x, y).intercept
    assert answer.accepts(to_figures(1000 * (round(intercept, 5) - 8.4), 4))
    assert not answer.accepts(20)


def test_no_interval_crosses_a_decision_that_honest_work_does_not(build):
    # To four figures t is 2.000, and one unit less would not be rejected.
    number = "{% set t = sqrt(4.0004) %}{{ numeric('t', t) }}"
    decision = "{{ choice('Reject', 'Retain', correct='A' if t >= 1.9995 else 'B') }}"
    [alone] = key_answers(build(number))
    with_decision = key_answers(build(number + decision))[0]
    assert alone.accepts(1.999)
    assert [with_decision.accepts(t) for t in (1.999, 2, 2.0001)] == [False, True, True]


def test_no_interval_holds_its_neighbours_answer(build):
    first, second = key_answers(build("{{ numeric('a', sqrt(0.75603)) }}{{ numeric('b', sqrt(0.7562)) }}"))
    assert [first.accepts(r) for r in (0.8695, 0.8696)] == [True, False]
    assert [second.accepts(r) for r in (0.8695, 0.8696)] == [False, True]


def test_a_rough_p_value_stays_on_its_side_of_the_level(build):
    p = 2 * stats.t.sf(2.095, 20)
    [answer] = key_answers(build("{{ numeric('p', 2 * pt(-2.095, 20), decimals=3) }}"))
    assert round(p, 3) == 0.049
    assert [answer.accepts(value) for value in (0.049, p, 0.05)] == [True, True, False]


def test_a_value_that_only_the_key_prints_roughly_widens_nothing(build):
    start = "{% set s = sqrt(0.85) %}{{ numeric('a', s / 3 * 7) }}"
    rough = "{{ s | number(1) }}"
    for only_in_key in (f"{{% answer %}}{rough}{{% endanswer %}}", f"{{% if key %}}{rough}{{% endif %}}"):
        [answer] = key_answers(build(start + only_in_key))
        assert not answer.accepts(0.9 / 3 * 7)


def test_a_logistic_sheet_names_walds_interval_and_takes_a_p_value_from_printed_deviances(build):
    config = """\
datasets: {d: {file: data/d.csv}}
models:
  small: {data: d, formula: y ~ x, family: binomial}
  large: {data: d, formula: y ~ x + z, family: binomial}
comparisons: {c: [small, large]}
documents: {sheet: {template: sheet.md.j2}}
"""
    rng = np.random.default_rng(1)
    x, z = rng.normal(size=(2, 3000)).round(2)
    y = rng.random(3000) < 1 / (1 + np.exp(-x - 0.08 * z))
    data = {"x": x, "z": z, "y": y.astype(int)}
    rows = "".join(f"{a},{b},{c}\n" for a, b, c in zip(*data.values(), strict=True))
    template = """{% set b = models.large.coefficient("x") %}
{{ interval("Odds ratio", exp(b.lower), exp(b.upper)) }}{{ numeric("p", comparisons.c.p) }}"""
    reports = build(template, {"config/config.yaml": config, "data/d.csv": "x,z,y\n" + rows})
    small, large = (
        fitsheet.fit(data, formula, family="binomial").fit.deviance for formula in ("y ~ x", "y ~ x + z")
    )
    # R prints a deviance to five figures.
    from_printed = stats.chi2.sf(to_figures(small, 5) - to_figures(large, 5), 1)
    assert abs(from_printed / stats.chi2.sf(small - large, 1) - 1) > 0.003
    assert key_answers(reports)[2].accepts(to_figures(from_printed, 4))
    assert not key_answers(reports)[2].accepts(2 * from_printed)
    assert "Give Wald intervals: the estimate ± z" in sheet_text(reports)


def test_each_r_squared_rejects_and_names_the_other(build):
    config = BIRDS.replace("sheet.md.j2", "sheet.md.j2, work: software")
    template = "{{ numeric('a', m.r_squared) }}{{ numeric('b', m.adj_r_squared) }}"
    plain, adjusted = key_answers(build(template, {"config/config.yaml": config}))
    # R² is 0.9158 on eight birds, so the adjusted one is 1 − 0.0842 × 7 / 6.
    assert float(plain.mistakes["reporting the adjusted R²"]) == pytest.approx(0.9018, abs=2e-4)
    assert float(adjusted.mistakes["reporting the unadjusted R²"]) == 0.9158
    assert not plain.accepts(0.9017)
    assert not adjusted.accepts(0.9158)


def test_a_derived_answer_follows_the_values_as_the_sheet_prints_them(build):
    template = "{% set s = sqrt(0.85) %}It is {{ s | number(1) }}. {{ numeric('a', s / 3 * 7) }}"
    [rough] = key_answers(build(template))
    [fine] = key_answers(build(template.replace("| number(1)", "")))
    assert rough.accepts(0.9 / 3 * 7)
    assert not rough.accepts(0.8 / 3 * 7)
    assert not rough.accepts(1.0 / 3 * 7)
    assert fine.accepts(to_figures(0.921954 / 3 * 7, 4))
    assert not fine.accepts(0.9 / 3 * 7)


def test_t_and_its_p_value_may_be_worked_from_a_roughly_printed_coefficient(build):
    template = """{% set b = m.intercept %}
It is {{ b.estimate | number(1) }}, with error {{ b.se | number(1) }}.
{{ numeric("t", b.t) }}{{ numeric("p", b.p) }}"""
    t, p = key_answers(build(template))
    # In full they are 8.423 and 2.212, which give 3.807.
    assert t.accepts(8.4 / 2.2)
    assert p.accepts(2 * stats.t.sf(8.4 / 2.2, 6))
    assert not t.accepts(8.4 / 2.1)
    assert not p.accepts(stats.t.sf(8.4 / 2.2, 6))


@pytest.mark.parametrize("tail", ["1 - pt(t, 20)", "pt(-t, 20)", "pt(t, 20, lower.tail=FALSE)"])
def test_a_tiny_p_value_is_marked_by_its_figures(build, tail):
    [answer] = key_answers(
        build(f"{{% set t = sqrt(111) %}}{{{{ numeric('p', 2 * ({tail})) }}}}", document="work: software")
    )
    p = 2 * stats.t.sf(111**0.5, 20)
    assert answer.accepts(p)
    assert answer.accepts(f"{p:.3g}")
    assert not answer.accepts(0)
    assert not answer.accepts(0.98 * p)
    assert not answer.accepts(1.02 * p)


def test_by_hand_zero_is_accepted_only_for_a_p_value_that_is_zero_to_four_decimals(build):
    # These are 0.000032, 0.000072, and 0.000032 again but no probability.
    template = "{{ numeric('a', pnorm(-4)) }}{{ numeric('b', pnorm(-3.8)) }}{{ numeric('c', sqrt(1e-9)) }}"
    assert [answer.accepts(0) for answer in key_answers(build(template))] == [True, False, False]


def test_a_ready_made_question_takes_its_own_tolerance_or_the_courses(build, tmp_path):
    config = "course: {tolerance: 2%}\n" + (tmp_path / "config/config.yaml").read_text()
    template = "{{ ready.slope_interval(m) }}{{ ready.r_squared(m, tolerance=0.01) }}"
    answers = key_answers(build(template, {"config/config.yaml": config}))
    # The interval is from 0.0872 to 0.1629, and R² is 0.9158.
    assert [[float(end) for end in answer.ranges[0]] for answer in answers] == [
        [0.0854, 0.0890],
        [0.1596, 0.1662],
        [0.9058, 0.9258],
    ]


def test_the_courses_tolerance_must_be_a_share(build, tmp_path):
    config = "course: {tolerance: 0.02}\n" + (tmp_path / "config/config.yaml").read_text()
    with pytest.raises(InputError, match="Write one such as 1%"):
        build("{{ blank(1.5) }}", {"config/config.yaml": config})


def test_a_probability_accepts_nothing_below_0_or_above_1(build):
    template = """{{ numeric("a", m.slope.p, decimals=2) }}{{ numeric("b", m.slope.p, tolerance=0.01) }}
{{ numeric("c", 2 * (1 - pt(9.5, 40)), decimals=3) }}{{ numeric("d", pnorm(6.5), decimals=3) }}
{{ numeric("e", pt(-40.5, 60)) }}{{ numeric("f", 3 - 3 * pnorm(6.5), decimals=3) }}
{{ m.table("coefficients", blank=true) }}"""
    rows = "".join(f"{x},{2 * x + x % 3}\n" for x in range(30))
    reports = build(template, {"data/birds.csv": "Weight,WingLength\n" + rows})
    key = words((reports / "private/sheet-key.html").read_text())
    assert re.findall(r"[Aa]ccept (.*?)(?:\. |\.$| Table)", key)[:6] == [
        "0 to 0.01",
        "0 to 0.01",
        "0 to 0.001",
        "0.999 to 1.000",
        "0 to 2.220 × 10⁻¹⁶",
        "±0.001",
    ]
    assert "accept 0 to 0.0001" in key


def test_a_p_value_that_prints_as_a_bound_accepts_nothing_beyond_it(build):
    # pnorm(-3.8) is 0.0000723, which rounds up to the bound.
    [answer] = key_answers(build('{{ numeric("p", pnorm(-3.8), decimals=4) }}'))
    assert answer.accepts(0) and answer.accepts(0.0001)
    assert not answer.accepts(0.00015)


def test_a_p_value_with_no_formula_is_a_probability_too(build):
    rows = "".join(f"{group},{50 * index + y}\n" for index, group in enumerate("abc") for y in (1, 2, 4, 7))
    config = """\
datasets: {d: {file: data/d.csv}}
models: {groups: {data: d, formula: y ~ g}}
documents: {sheet: {template: sheet.md.j2}}
"""
    files = {"config/config.yaml": config, "data/d.csv": "g,y\n" + rows}
    template = '{{ models.groups.table("pairs", blank=true) }}'
    key = words((build(template, files) / "private/sheet-key.html").read_text())
    assert key.count("accept 0 to 0.0001") == 3
