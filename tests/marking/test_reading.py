"""Responses are read as students really write them, and what is ambiguous is left to the instructor."""

from decimal import Decimal

import pytest

from fitsheet.marking.numbers import Unreadable, read_number
from fitsheet.marking.options import read_options

OPTIONS = ["It rises, slowly.", "It falls.", "It is flat."]


@pytest.mark.parametrize(
    ("text", "unit", "readings"),
    [
        (" 0.125 ", "", ["0.125"]),
        ("0,125", "", ["0.125"]),
        (".5", "", ["0.5"]),
        ("12.", "", ["12"]),
        ("−3.2", "", ["-3.2"]),
        ("– 3.2", "", ["-3.2"]),
        ("+3", "", ["3"]),
        ("１２．５", "", ["12.5"]),
        ("1/2", "", ["0.5"]),
        ("-3 / 4", "", ["-0.75"]),
        ("½", "", ["0.5"]),
        ("1.2e-3", "", ["0.0012"]),
        ("1,2E-03", "", ["0.0012"]),
        ("1,234e-3", "", ["0.001234"]),
        ("1.2 x 10^-3", "", ["0.0012"]),
        ("1.2*10^(-3)", "", ["0.0012"]),
        ("1.2 × 10⁻³", "", ["0.0012"]),
        ("1,234", "", ["1234", "1.234"]),
        ("1,234.5", "", ["1234.5"]),
        ("1.234,5", "", ["1234.5"]),
        ("1 234,5", "", ["1234.5"]),
        ("1'234.5", "", ["1234.5"]),
        ("1,234,567", "", ["1234567"]),
        ("b1 = 0.125", "", ["0.125"]),
        ("t ≈ 6.8.", "", ["6.8"]),
        ("0.5/2 = 0.25", "", ["0.25"]),
        ("26.2 cm", "cm", ["26.2"]),
        ("26.2CM", "cm", ["26.2"]),
        ("0.12 cm/g", "cm per g", ["0.12"]),
        ("0.12 cm per g", "", ["0.12"]),
        ("3 years", "year", ["3"]),
        ("30.2 ft^3", "ft³", ["30.2"]),
        ("-$1,429.80", "US$", ["-1429.80"]),
        ("$-5", "", ["-5"]),
        ("87%", "", ["0.87"]),
        ("87 percent", "", ["0.87"]),
        ("87 %", "%", ["87"]),
    ],
)
def test_a_number_is_read_in_its_usual_spellings(text, unit, readings):
    assert read_number(text, unit, answer=0.5).readings == list(map(Decimal, readings))


@pytest.mark.parametrize(
    ("text", "bound"), [("< 0.001", "<"), ("p<.001", "<"), ("p ≤ 1e-3", "<"), (">0,001", ">")]
)
def test_a_bound_is_told_from_a_number(text, bound):
    number = read_number(text, "", answer=0.5)
    assert (number.bound, number.readings) == (bound, [Decimal("0.001")])


@pytest.mark.parametrize(
    "text",
    [
        *(
            "1.2 or 1.3",
            "1.2, 1.3",
            "1.2 1.3",
            "1,23,4",
            "1.2.3",
            "1 1/2",
            "1/0",
            "(0.5)",
            "2 ± 1",
            "--2",
            "1-2",
        ),
        *(
            "2 thousand",
            "3k",
            "2 pi",
            "5 less",
            "2-Jan",
            "nan",
            "inf",
            "=SUM(A1)",
            "see my sheet",
            "1e",
            "9" * 201,
        ),
    ],
)
def test_what_is_not_one_number_is_unreadable(text):
    with pytest.raises(Unreadable):
        read_number(text, "", answer=0.5)


@pytest.mark.parametrize("text", ["262 mm", "26.2 inches", "$26.2"])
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
