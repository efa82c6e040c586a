"""Quantiles, the binomial and the studentised range. calculator.R makes the expected values."""

import json

import pytest
from document.composing import composed
from helpers import REFERENCE
from marking.marked_class import key_of, script_of

from fitsheet import InputError
from fitsheet.document.vector import Vector

EXPECTED = json.loads((REFERENCE / "calculator.json").read_text())
COLUMNS = {"x": Vector.of(EXPECTED["x"]), "y": EXPECTED["y"], "gaps": Vector.of([5, None, 1, 8, 3])}


def calculated(call):
    results = []
    composed(f"{{{{ keep({call}) or '' }}}}", keep=results.append, **COLUMNS)
    [result] = results
    return list(result) if isinstance(result, Vector) else [result]


def marks(template, *responses):
    key = key_of(f"{{% question %}}{template}{{% endquestion %}}", **COLUMNS)
    return script_of(key, {f"1-{place}": str(text) for place, text in enumerate(responses, 1)}).marks


def outcomes(template, *responses):
    return [mark.outcome for mark in marks(template, *responses)]


@pytest.mark.parametrize("call", EXPECTED["values"])
def test_it_agrees_with_r(call):
    # R's own search for a studentised range stops early.
    precision = 1e-6 if "tukey" in call else 1e-10
    assert calculated(call) == pytest.approx(EXPECTED["values"][call], rel=precision, abs=0)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("quantile(x, 25)", "Write 25% as 0.25"),
        ("quantile(x, 0.25, 0.75)", r"Join several probabilities with c\(\)"),
        ("quantile(x, 0.5, type=10)", "from 1 to 9"),
        ("quantile(x, 0.5, names=FALSE)", "names"),
        ("quantile(gaps, 0.5)", "na.rm=TRUE"),
        ("quantile(x[x > 99], 0.5)", "at least 1 number"),
        ("quantile(x, 'half')", "needs numbers"),
        ("dbinom(1.5, 10, 0.3)", "`x` is a whole number"),
        ("dbinom(1, 10, 0.3, log=TRUE)", "log"),
        ("pbinom(1, 10.5, 0.3)", "`size` is a whole number"),
        ("pbinom(1, 10, 30)", "Write 30% as 0.3"),
        ("pbinom(x, 10, 0.3)", "list of values"),
        ("qbinom(90, 10, 0.3)", "between 0 and 1"),
        ("choose(-1, 2)", "`n` is a whole number"),
        ("choose(5000, 2500)", "too large"),
        ("qtukey(0.95, 1, 10)", "from 2 up"),
        ("qtukey(0.95, 3, 0)", "`df`"),
        ("ptukey(3, 3, 10, FALSE)", "nranges"),
    ],
)
def test_bad_input_is_refused_at_its_line(call, message):
    with pytest.raises(InputError, match=message) as refusal:
        calculated(call)
    assert "sheet.md.j2, line 1" in refusal.value.place


@pytest.mark.parametrize(
    ("call", "accepted", "rejected"),
    [
        ("qtukey(0.95, 3, 12)", [3.773, 3.77], [3.73, 3.82]),
        # A table has rows 24 and 30, and a student takes the one below.
        ("qtukey(0.95, 3, 27)", [3.506, 3.51, 3.53], [3.44, 3.58]),
        ("10 * qtukey(0.95, 3, 12)", [37.73, 37.7], [37.3, 38.2]),
        ("dbinom(8, 10, 0.3)", [0.001447, 0.0014], [0.0013, 0.0016]),
        ("qbinom(0.9, 20, 0.4)", [11], [10, 11.1]),
    ],
)
def test_a_reading_from_a_table_is_accepted(call, accepted, rejected):
    template = f"{{{{ numeric('It', {call}) }}}}"
    assert {outcomes(template, value)[0] for value in accepted} == {"right"}
    assert {outcomes(template, value)[0] for value in rejected} == {"wrong"}


@pytest.mark.parametrize(
    ("first", "second", "responses"),
    [
        ("quantile(x, c(0.25, 0.5)).row(1)", "IQR(x)", [15, 22.8 - 15]),
        ("mean(x)", "quantile([mean(x), 30], 0.25)", [22, 24]),
        ("choose(10, 3)", "choose(10, 3) / 1000", [720, 0.72]),
        ("mean(x) / 100", "dbinom(2, 2, mean(x) / 100)", [0.3, 0.09]),
        ("mean(x) / 100", "pbinom(0, 2, mean(x) / 100)", [0.3, 0.49]),
        # With two means, q is √2 times t, which is 2.571 on 5 degrees of freedom.
        ("length(x)", "qtukey(0.95, 2, length(x))", [5, 3.635]),
    ],
)
def test_a_slip_is_carried(first, second, responses):
    template = f"{{{{ numeric('A', {first}) }}}}{{{{ numeric('B', {second}) }}}}"
    assert outcomes(template, *responses) == ["wrong", "carried"]
    assert outcomes(template, responses[0], 1.1 * responses[1]) == ["wrong", "wrong"]


def test_t_for_q_is_a_mistake():
    assert outcomes("{{ numeric('Margin', 10 * qtukey(0.95, 3, 12)) }}", 21.79) == ["mistake"]
