"""Each blank and choice is known by the author's id, or else by its place."""

import pytest
from document.composing import composed

from fitsheet import InputError
from fitsheet.document.tree import Blank, Choice, find
from fitsheet.writers.items import items

SHEET = """{{ blank(1) }}
{% question points=4 %}
{{ numeric("a", 1.5, id="slope") }}{{ interval("b", 1, 2) }}{{ interval("c", 3, 4, id="ci") }}
{{ true_false("d", true) }}
{% endquestion %}
{% question %}
{% part points=1 %}Explain.{% answer %}So.{% endanswer %}{% endpart %}
{% part points=3 %}{{ matching({"a": "b", "c": "d"}, id="pairs") }}{{ short_text("e", "f") }}{% endpart %}
{% endquestion %}"""
IDS = ["0-1", "slope", "1-2-lower", "1-2-upper", "ci-lower", "ci-upper", "1-4", "pairs-1", "pairs-2", "2b-3"]


@pytest.mark.parametrize("is_key", [False, True])
def test_both_copies_name_their_items_alike(is_key):
    assert [item.item_id for item in find([composed(SHEET, is_key)], (Blank, Choice))] == IDS


def test_a_written_answer_is_an_item_and_the_points_add_up():
    marked = items(composed(SHEET, is_key=True))
    assert [item.id for item in marked] == [*IDS[:7], "2a-written", *IDS[7:]]
    assert sum(item.points for item in marked) == 8


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ('{{ blank(1, id="a.b") }}', "cannot be an item's id"),
        ('{{ blank(1, id="") }}', "cannot be an item's id"),
        ('{{ blank(1, id="ID") }}', "reserved"),
        ('{{ blank(1, id="t") }}{{ true_false("a", true, id="T") }}', "Two items have the id 'T'"),
        ('{{ blank(1, id="0-2") }}{{ blank(2) }}', "Two items have the id '0-2'"),
        ('{{ blank("more than three words", id="a") }}', "has no id of its own"),
    ],
)
def test_an_id_that_would_not_name_one_item_is_refused(template, message):
    with pytest.raises(InputError, match=message):
        composed(template)
