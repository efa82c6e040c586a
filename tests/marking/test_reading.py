"""Responses are read as students really write them, and what is ambiguous is left to the instructor."""

from decimal import Decimal

import pytest
from written_numbers import BOUNDS, NOT_IN_CM, NOT_ONE_NUMBER, READINGS

from fitsheet.marking.judging.numbers import Unreadable, read_number
from fitsheet.marking.judging.options import read_options

OPTIONS = ["It rises, slowly.", "It falls.", "It is flat."]


@pytest.mark.parametrize(("text", "unit", "readings"), READINGS)
def test_a_number_is_read_in_its_usual_spellings(text, unit, readings):
    assert read_number(text, unit, answer=0.5).readings == list(map(Decimal, readings))


@pytest.mark.parametrize(("text", "bound"), BOUNDS)
def test_a_bound_is_told_from_a_number(text, bound):
    number = read_number(text, "", answer=0.5)
    assert (number.bound, number.readings) == (bound, [Decimal("0.001")])


@pytest.mark.parametrize("text", NOT_ONE_NUMBER)
def test_what_is_not_one_number_is_unreadable(text):
    with pytest.raises(Unreadable):
        read_number(text, "", answer=0.5)


@pytest.mark.parametrize("text", NOT_IN_CM)
def test_another_unit_than_the_sheets_is_unreadable(text):
    with pytest.raises(Unreadable, match="in cm"):
        read_number(text, "cm", answer=26.2)


@pytest.mark.parametrize(
    ("text", "kind", "picked"),
    [
        *((text, "one", [1]) for text in ("b", "B", "(b)", "B.", "b) it falls", "It Falls", "Option B")),
        *(
            (text, "all", [0, 2])
            for text in ("A, C", "ca", "a;c", "A and C", "It rises, slowly., It is flat.")
        ),
    ],
)
def test_options_are_read_by_letter_or_by_words(text, kind, picked):
    assert read_options(text, OPTIONS, kind) == picked


@pytest.mark.parametrize(("text", "picked"), [("TRUE", [0]), ("t", [0]), ("F", [1]), ("no", [1])])
def test_true_or_false_is_read_in_any_case(text, picked):
    assert read_options(text, ["True", "False"], "true_false") == picked


@pytest.mark.parametrize(
    ("text", "options"),
    [("D", OPTIONS), ("A, B", OPTIONS), ("a) it falls", OPTIONS), ("2", OPTIONS), ("A", ["B", "A"])],
)
def test_a_response_that_picks_no_one_option_is_unreadable(text, options):
    with pytest.raises(Unreadable):
        read_options(text, options, "one")
