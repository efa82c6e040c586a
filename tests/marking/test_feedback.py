"""A student's feedback says what they answered, what it earned and why."""

from copy import deepcopy

import numpy as np
import pytest
from helpers import ROOT
from marking.marked_class import key_of, script_of
from projects import new_project
from scipy import stats

from fitsheet.document import tree
from fitsheet.document.tree import Document, find, plain
from fitsheet.marking.returning.feedback import feedback
from fitsheet.marking.returning.typed import shortened, visible

X, Y = np.loadtxt(ROOT / "data/birds.csv", delimiter=",", skiprows=1, unpack=True)
LINE = stats.linregress(X, Y)
SHEET = """# Birds
{{ m.table("data", id="data") }}

A note.[^n]

{% question "The line", points=4 %}
Use {{ ref("data") }}.[^n]

{{ numeric("Slope", m.slope, tolerance=0.002, id="b") }}{{ numeric("Intercept", m.intercept, id="a") }}
{% answer %}Divide to get {{ m.slope }}.{% endanswer %}
{% endquestion %}
{% question %}
{% part points=1 %}{{ numeric("At 150 g", m.predict(150).estimate, "cm", id="fit") }}{% endpart %}
{% part points=1 %}{{ numeric("R2", m.r_squared, id="r2") }}{% endpart %}
{% endquestion %}
{% question points=2 %}Explain.{% answer %}Because.{% endanswer %}{% endquestion %}

[^n]: Wings are in centimetres."""


@pytest.fixture(scope="module")
def key(tmp_path_factory):
    with new_project(tmp_path_factory) as build:
        return Document.load(build(SHEET).parent / "results/documents/sheet-key.json")


def made(key, script):
    return feedback(key, script, can_show=str.isascii)


def lines(key, script):
    return [plain([answer]) for answer in find([made(key, script)], tree.MarkedAnswer)]


def test_a_wrong_number_is_told_what_was_accepted_and_a_carried_one_its_source(key):
    a = Y.mean() - 0.15 * X.mean()
    script = script_of(key, {"b": "0.15", "a": f"{a:.3f}", "fit": f"{a + 22.5:.2f}"})
    slope, intercept, fit, r_squared, _ = lines(key, script)
    right = round(LINE.slope, 4)
    assert slope == (
        f"Slope: you answered “0.15”. Wrong: 0 of 2 points. The answer is {right:.4f}, "
        f"and anything from {right - 0.002:.4f} to {right + 0.002:.4f} was accepted."
    )
    assert (
        "Carried forward: 2 of 2 points. It follows correctly from your answer for “Slope” (0.15),"
        in intercept
    )
    assert "your answer for “Slope” (0.15, in question 1)," in fit
    assert fit.endswith(f"the answer is {LINE.intercept + 150 * LINE.slope:.2f} cm.")
    assert r_squared.startswith("R2: No answer: 0 of 1 point. The answer is 0.")


def test_a_mark_carried_from_two_slips_names_both(key):
    _, _, fit, _, _ = lines(key, script_of(key, {"b": "0.15", "a": "2.5", "fit": "25.00"}))
    assert "“Slope” (0.15, in question 1) and “Intercept” (2.5, in question 1)" in fit


def test_a_known_mistake_is_named_and_a_right_answer_needs_no_reason(key):
    slope, _, _, r_squared, _ = lines(
        key, script_of(key, {"b": f"{LINE.slope:.4f}", "r2": f"{LINE.rvalue:.4f}"})
    )
    assert slope.endswith("Right: 2 of 2 points.")
    assert "Wrong: 0 of 1 point. This is what comes of reporting r." in r_squared


def test_it_says_why_nothing_was_carried(key):
    intercept = lines(key, script_of(key, {"b": "0", "a": f"{Y.mean():.2f}"}))[1]
    assert "Nothing could be carried forward from your answer for “Slope” (0)" in intercept


def test_an_answer_may_be_carried_from_an_item_that_was_struck(key):
    script = script_of(key, {"b": "0.15", "a": f"{Y.mean() - 0.15 * X.mean():.3f}"})
    del script.marks[0]
    assert "from your answer for an item that no longer counts" in lines(key, script)[0]


def test_the_total_is_provisional_until_all_is_marked(key):
    script = script_of(key, {"b": f"{LINE.slope:.4f}", "r2": "high", "3-written": "Since."})
    document = made(key, script)
    assert plain(document.title) == "Provisional feedback · Birds"
    assert plain(document.body[:1]).splitlines() == [
        "Provisional total: 2 of 8 points",
        "3 points are still to be marked, in questions 2(b) and 3. This is not your final grade.",
    ]
    scores = [holder.score for holder in find(document.body, (tree.Question, tree.Part))]
    assert scores == [
        "2 of 4 points",
        "0 of 2 points so far",
        "0 of 1 point",
        "not marked yet",
        "not marked yet",
    ]

    script.marks[3].points = 0
    script.marks[4].points = 1.25
    script.marks[4].comment = "Say why."
    document = made(key, script)
    assert plain(document.title) == "Feedback · Birds"
    assert plain(document.body[:1]) == "Total: 3.25 of 8 points"
    assert "rovisional" not in plain([document])
    assert lines(key, script)[4] == (
        "You answered “Since.” Marked by your instructor: 1.25 of 2 points. Comment: Say why."
    )


def test_it_has_the_worked_solutions_but_not_the_markers_notes_and_leaves_the_key_alone(key):
    before = deepcopy(key)
    document = made(key, script_of(key, {}))
    assert f"Worked solution. Divide to get {LINE.slope:.4f}." in plain([document])
    assert not any(find([document], (tree.AnswerLine, tree.Table, tree.Reference)))
    assert "Use Table 1. (Wings are in centimetres.)" in plain([document])
    assert key == before


def test_every_kind_of_item_is_marked_once_wherever_it_stands():
    key = key_of(
        """Six is {{ blank(6) }}.^[And one is {{ blank(1) }}.]

| Bird | Legs |
|---|---|
| Wren | {{ blank(2) }} |

{{ interval("Range", 1, 2) }}{{ short_text("Bird", "wren", "jenny") }}{{ true_false("Wrens fly.", true) }}
{{ select_all("Ant", "Bee", "Cow", correct=["A", "B"]) }}{{ matching({"Cat": "purrs", "Dog": "barks"}) }}"""
    )
    ids = [mark.item_id for mark in script_of(key, {}).marks]
    marked = lines(key, script_of(key, {id: f"<{id}>" for id in ids}))
    assert len(marked) == len(ids) == 10
    assert all(sum(f"“<{id}>”" in line for line in marked) == 1 for id in ids)


def test_only_those_who_handed_in_or_were_given_marks_get_any(key):
    absent = script_of(key, None)
    assert script_of(key, {}).has_feedback
    assert not absent.has_feedback
    absent.marks[0].points = 0
    assert absent.has_feedback
    assert "No answers of yours were collected" in plain([made(key, absent)])


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("$x^2$ <b> {{ 1 }} \\frac", "$x^2$ <b> {{ 1 }} \\frac"),
        ("a\0\x1b\u202eb\ue000", "a[U+0000][U+001B][U+202E]b[U+E000]"),
        ("e\u0301 漢 می\u200cشود", "é 漢 می\u200cشود"),
        (" a\r\n\r\n\n\tb\u2028c\n", "a\n\n b\nc"),
    ],
)
def test_typed_text_is_kept_and_hidden_characters_are_shown(typed, shown):
    assert visible(typed) == shown


def test_a_character_with_no_font_is_given_by_its_code_which_is_explained(key):
    assert "U+" not in plain([made(key, script_of(key, {"3-written": "Plain"}))])
    text = plain([made(key, script_of(key, {"3-written": "漢"}))])
    assert "“[U+6F22]”" in text
    assert "a character that this file cannot print" in text


def test_long_text_says_how_much_is_left_out():
    assert shortened("abcdef", 6) == "abcdef"
    assert shortened("abcdefgh", 6) == "abcdef… [2 more characters]"
    assert shortened("a\nb\nc", 9, most_lines=2) == "a\nb / c"
