"""The one rule, just inside and just outside what it accepts."""

from decimal import Decimal

import pytest

from fitsheet.hand.acceptance import ChoiceRule, NumberRule, Range, TextRule

NUMBER = NumberRule(
    Decimal("-11.7"),
    Range(Decimal("-11.72"), Decimal("-11.68")),
    also=(Range(Decimal(0), Decimal(0)), Range(Decimal("1.1"), Decimal("1.3"))),
    mistakes={"a slip": Decimal("-11.73")},
)


@pytest.mark.parametrize("number", [-11.72, -11.68, 0, 1.1, 1.3, Decimal("1.2")])
def test_a_range_includes_its_ends_whatever_the_nearest_float(number):
    assert NUMBER.credit(number) == 1


@pytest.mark.parametrize("number", [-11.7201, -11.6799, 1e-30, 1.3001, 11.7, float("nan"), float("inf")])
def test_no_other_number_earns_anything(number):
    assert NUMBER.credit(number) == 0


@pytest.mark.parametrize(("number", "name"), [(-11.75, "a slip"), (-11.752, None), (-11.72, None)])
def test_a_mistake_is_named_within_the_margin_unless_the_number_is_right(number, name):
    assert NUMBER.mistake(number) == name


def test_a_lopsided_interval_is_its_shorter_side_as_a_margin_and_then_all_of_it():
    accepted = Range(Decimal("1.99"), Decimal("2.05"))
    rule = NumberRule(Decimal("2.00"), accepted)
    assert (rule.margin, rule.beyond_margin) == (Decimal("0.01"), [accepted])
    assert NumberRule(Decimal("2.02"), accepted).beyond_margin == []


def test_a_mistake_far_larger_than_the_answer_is_named_when_rounded_to_as_many_figures():
    rule = NumberRule(Decimal("0.125"), Range(Decimal("0.1249"), Decimal("0.1251")), {"x": Decimal("7.3235")})
    assert [rule.mistake(number) for number in (7.324, 7.330)] == ["x", None]


def test_of_two_mistakes_with_like_values_the_nearer_is_named():
    mistakes = {"first": Decimal("0.02187"), "second": Decimal("0.02241")}
    rule = NumberRule(Decimal("0.04481"), Range(Decimal("0.044"), Decimal("0.0456")), mistakes)
    assert [rule.mistake(number) for number in (0.0219, 0.0224)] == ["first", "second"]


def test_words_are_matched_whole_in_any_case_and_as_a_keyboard_gives_them():
    rule = TextRule(("Cook’s distance", "−1", "é*"))
    assert all(map(rule.credit, ["cook's DISTANCE", " Cook’s distance ", "-1", "e\u0301*"]))
    assert not any(map(rule.credit, ["Cooks distance", "Cook’s", "1", "éa", ""]))


@pytest.mark.parametrize(("picked", "credit"), [([2, 0], 1), ([0], 0), ([0, 1, 2], 0), ([], 0)])
def test_a_choice_needs_every_right_option_and_no_other(picked, credit):
    assert ChoiceRule((0, 2)).credit(picked) == credit
