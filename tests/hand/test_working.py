"""A key's saved working can be worked again from a student's own answers."""

import json
import math

import numpy as np
import pytest
from document.composing import composed
from helpers import ROOT
from scipy import stats

from fitsheet.document.tree import Blank, Choice, Document, find
from fitsheet.hand.cases import answers_after
from fitsheet.hand.working import Working

X, Y = np.loadtxt(ROOT / "data/birds.csv", delimiter=",", skiprows=1, unpack=True)
LINE = stats.linregress(X, Y)


def reworked(key, answers, item_id):
    """What an item comes to after these answers to others, from the key as JSON holds it."""
    working = Working.load(json.loads(json.dumps(key.working, allow_nan=False)))
    items = {item.item_id: item for item in find([key], (Blank, Choice))}
    values = working.with_answers({items[name].step: value for name, value in answers.items()})
    item = items[item_id]
    return answers_after(item.decision, working, values) if item.decision else values.get(item.step)


@pytest.fixture
def key_of(build):
    def compose(template):
        reports = build(template)
        return Document.load(reports.parent / "results/documents/sheet-key.json")

    return compose


def test_a_regressions_steps_are_linked_however_a_template_reaches_them(key_of):
    key = key_of("""
{{ numeric("b", m.slope, id="b") }}{{ numeric("a", m.hand.intercept, id="a") }}
{{ numeric("se", m.hand.se_slope, id="se") }}{{ numeric("t", m.slope.t, id="t") }}
{{ numeric("fit", m.predict(150).estimate, id="fit") }}
{{ choice("Reject", "Retain", correct="A" if m.slope.p < 0.05 else "B", id="test") }}""")
    assert reworked(key, {"b": 0.2}, "a") == pytest.approx([Y.mean() - 0.2 * X.mean()])
    assert reworked(key, {"b": 0.2, "a": 1}, "fit") == pytest.approx([31])
    assert reworked(key, {"se": 2 * LINE.stderr}, "t") == pytest.approx([LINE.slope / LINE.stderr / 2])
    assert reworked(key, {"t": 1}, "a") is None
    # On 6 degrees of freedom the critical value is 2.447.
    assert [reworked(key, {"t": t}, "test") for t in (2.44, 2.45, -2.45)] == [[[1]], [[0]], [[0]]]


def test_two_results_of_equal_value_stay_apart():
    key = composed(
        """{% set a, b = mean(c(1, 2, 3)), mean(c(0, 2, 4)) %}
{{ blank(a, id="a") }}{{ blank(b, id="b") }}{{ blank(10 * a + b, id="c") }}""",
        is_key=True,
    )
    assert reworked(key, {"a": 3}, "c") == [32]
    assert reworked(key, {"b": 3}, "c") == [23]


def test_the_authors_arithmetic_on_typed_numbers_is_kept():
    template = '{% set d = 52.5 - 50 %}{{ blank(d, id="d") }}{{ blank(d / (4 / sqrt(25)), id="t") }}'
    assert reworked(composed(template, is_key=True), {"d": 2}, "t") == [2.5]


def test_a_step_that_breaks_down_gives_nan_and_decides_nothing():
    template = """{% set v = 8 / 2 %}{{ blank(v, id="v") }}{{ blank(sqrt(v), id="s") }}
{{ true_false("It is large.", sqrt(v) > 1, id="large") }}"""
    key = composed(template, is_key=True)
    assert math.isnan(*reworked(key, {"v": -1}, "s"))
    assert reworked(key, {"v": -1}, "large") == []


@pytest.mark.parametrize(
    "decision",
    [
        '{{ choice("Yes", "No", correct="Yes" if t > 2 else "No", id="d") }}',
        '{{ choice("Yes", "No", correct="B" if 2 >= t else "A", id="d") }}',
        '{{ choice("Yes", "No", correct=["B", "A"][(t > 2) | int], id="d") }}',
        '{{ choice("Yes", "No", correct="A" if 2 < t < 99 and true else "B", id="d") }}',
        '{% set big = t > 2 %}{% set a = "A" if big else "B" %}{{ choice("Yes", "No", correct=a, id="d") }}',
        '{% if t > 2 %}{% set a = "A" %}{% else %}{% set a = "B" %}{% endif %}'
        '{{ choice("Yes", "No", correct=a, id="d") }}',
        '{{ true_false("Reject.", abs(t) > 2, id="d") }}',
        '{{ select_all("Yes", "No", correct=["A"] if t > 2 else ["B"], id="d") }}',
        '{% macro ask(x) %}{{ true_false("Reject.", x > 2, id="d") }}{% endmacro %}{{ ask(t) }}',
    ],
)
def test_a_decision_follows_the_number_behind_it_however_it_is_written(decision):
    key = composed('{% set t = sqrt(9) %}{{ blank(t, id="t") }}\n\n' + decision, is_key=True)
    assert [reworked(key, {"t": t}, "d") for t in (2.1, 1.9)] == [[[0]], [[1]]]


def test_a_decision_in_words_and_one_among_shuffled_options_follow_too():
    template = """{% set t = sqrt(9) %}{{ blank(t, id="t") }}
{{ short_text("We", "reject" if t > 2 else "retain", id="words") }}
{% set size = "low" if t < 1 else "middle" if t < 5 else "high" %}
{{ choice("low", "middle", "high", correct=size, shuffle=true, id="c") }}"""
    key = composed(template, is_key=True)
    options = [option[0].text for option in next(find([key], Choice)).options]
    assert reworked(key, {"t": 1}, "words") == [["retain"]]
    assert [options[reworked(key, {"t": t}, "c")[0][0]] for t in (0, 2, 6)] == ["low", "middle", "high"]


def test_a_name_whose_number_has_since_changed_decides_nothing():
    template = """{% set t = sqrt(9) %}{% set big = t > 2 %}{% set t = sqrt(16) %}
{{ blank(t) }}{{ true_false("Reject.", big) }}"""
    assert next(find([composed(template, is_key=True)], Choice)).decision == []


def test_an_authors_own_macro_named_choice_gets_its_plain_argument():
    template = """{% macro choice(correct) %}It is {{ correct }}.{% endmacro %}
{{ choice(correct="big" if sqrt(9) > 2 else "small") }}"""
    assert "big" in json.dumps(composed(template).body, default=vars)


def test_a_students_copy_holds_no_working():
    copy = composed('{% set t = sqrt(7) %}{{ blank(t) }}{{ true_false("Reject.", t > 2) }}')
    assert copy.working == []
    assert "2.64" not in json.dumps(copy, default=vars)
    assert next(find([copy], Choice)).decision == []


def test_a_long_chain_of_steps_is_no_deeper_than_python_allows():
    template = """{% set ns = namespace(x=sqrt(2)) %}{{ blank(ns.x, id="x") }}
{% for _ in range(1500) %}{% set ns.x = ns.x + 1 %}{% endfor %}{{ blank(ns.x, id="sum") }}"""
    assert reworked(composed(template, is_key=True), {"x": 0.5}, "sum") == [1500.5]
