"""`drop` strikes a single item, and every other keeps its id and its points."""

from pathlib import Path

import pytest
from helpers import words

from fitsheet import InputError
from fitsheet.record.differences import differences
from fitsheet.record.papers import Paper

# Question 1 spreads 3 points over two parts. Question 2 sets 2 of its 5 aside for writing.
SHEET = """\
Out of {{ total_points }}.
{% question points=3 %}
{% part %}The slope is {{ blank(m.slope) }}. {{ numeric("Intercept", m.intercept) }}
{{ true_false("It is 17 cm.", true) }}{% endpart %}
{% part %}{{ numeric("Spread", m.sigma, id="spread") }}{% answer %}Divide.{% endanswer %}{% endpart %}
{% endquestion %}
{% question points=5 %}
{{ interval("95% interval", m.slope - 0.5, m.slope + 0.5, id="ci") }} {{ choice("12", "34", correct="A") }}
{% answer points=2 %}It is wide.{% endanswer %}
{% endquestion %}
{% question points=2 %}{{ matching({"Slope": "b1", "Intercept": "b0"}) }}{% endquestion %}
"""
POINTS = {
    "1a-1": 0.5,
    "1a-2": 0.5,
    "1a-3": 0.5,
    "spread": 1.5,
    "ci-lower": 1,
    "ci-upper": 1,
    "2-2": 1,
    "2-written": 2,
    "3-1": 1,
    "3-2": 1,
}
PAPER = Path("results/papers/sheet-key.json")


@pytest.mark.parametrize(
    ("drop", "struck"),
    [
        ("1a-1, 2-2, 3-1", ["1a-1", "2-2", "3-1"]),
        ("spread, 1a-3, ci-lower, 2-written", ["spread", "1a-3", "ci-lower", "2-written"]),
        ("ci, 2-2, 3, 3-1", ["ci-lower", "ci-upper", "2-2", "3-1", "3-2"]),
    ],
)
def test_the_other_items_keep_their_ids_and_points(build, drop, struck):
    reports = build(SHEET, document=f"drop: [{drop}], lms: {{}}")
    paper = Paper.load(PAPER)
    left = {item_id: points for item_id, points in POINTS.items() if item_id not in struck}
    assert {item.item_id: item.points for item in paper.items} == left
    assert {item.item_id: item.points for item in paper.whole.items} == POINTS
    assert differences(paper.whole, paper) == []
    for page in ("public/sheet.html", "private/sheet-key.html"):
        text = words((reports / page).read_text())
        assert f"Out of {sum(left.values()):g}." in text
        assert "(not marked)" in text


def test_a_name_that_no_item_has_is_refused_at_its_line(build):
    with pytest.raises(InputError, match=r"line 10: `drop` lists 'spred'.*Did you mean 'spread'"):
        build(SHEET, document="drop: spred")


def test_an_item_of_a_pool_can_be_dropped_whichever_member_is_picked(build):
    members = "".join(
        f'{{% question points=2 %}}{{{{ numeric("A", {n}, id="a{n}") }}}}{{{{ numeric("B", 7{n}) }}}}'
        "{% endquestion %}"
        for n in (11, 22, 33)
    )
    build(f"{{% pool 1 %}}{members}{{% endpool %}}", document="drop: [a11, a22, a33]")
    assert [(item.item_id, item.points) for item in Paper.load(PAPER).items] == [("1-2", 1)]
