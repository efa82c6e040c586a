"""The one rule for what an answer accepts. The key, answers.csv and both banks take it from here.

A response earns all of an item's points or none. Numbers are decimals, so that the end of a range is exact.
"""

import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from decimal import ROUND_UP, Context, Decimal
from fractions import Fraction
from typing import NamedTuple

from fitsheet import formatting as fmt

# Has enough digits to add any two floats.
EXACT = Context(prec=700)
_AS_TYPED = str.maketrans("−–‘’“”", "--''\"\"")
# Rounding moves a number by up to half a unit, and this leaves a little to spare.
_ROUNDING_ERROR = 0.55
# The shares of a mistake's value between which its margin grows. The least allows for four figures.
_LEAST_OF_A_MISTAKE = Decimal("0.0005")
_MOST_OF_A_MISTAKE = Decimal("0.01")


def as_decimal(number: float | Decimal) -> Decimal:
    """Return a number as it would be typed, so that 0.1 is a tenth."""
    return number if isinstance(number, Decimal) else Decimal(fmt.plain(number))


class Range(NamedTuple):
    """The numbers from `low` to `high`, with both ends included."""

    low: Decimal
    high: Decimal

    def holds(self, number: Decimal) -> bool:
        """Whether a number lies in the range."""
        return number.is_finite() and self.low <= number <= self.high


ONLY_ZERO = Range(Decimal(0), Decimal(0))


@dataclass(frozen=True)
class NumberRule:
    """Accepts the numbers of one interval, which holds `value`."""

    value: Decimal
    accepted: Range
    # The wrong value that each common mistake gives, by the mistake's name.
    mistakes: Mapping[str, Decimal] = field(default_factory=dict)
    # A paper that release 0.2.0 issued keeps the further ranges that it went out with.
    also: tuple[Range, ...] = ()

    @property
    def margin(self) -> Decimal:
        """How far the interval reaches on both sides of the value."""
        return min(self.value - self.accepted.low, self.accepted.high - self.value).normalize()

    @property
    def is_symmetric(self) -> bool:
        """Whether the value and its margin give the whole interval."""
        return self.accepted == around(self.value, self.margin)

    @property
    def beyond_margin(self) -> list[Range]:
        """The ranges that a format must list, if it states an answer as a value with a margin."""
        return [*self.also] if self.is_symmetric else self.ranges

    @property
    def ranges(self) -> list[Range]:
        """Every accepted range, starting with the one that holds the value."""
        return [self.accepted, *self.also]

    def credit(self, response: float | Decimal) -> Fraction:
        """Return the share of the points that a number earns."""
        number = as_decimal(response)
        return Fraction(any(accepted.holds(number) for accepted in self.ranges))

    def mistake(self, response: float | Decimal) -> str | None:
        """Return the name of the first common mistake that explains a wrong number, if one does."""
        if self.credit(response):
            return None
        number = as_decimal(response)
        for name, wrong in self.mistakes.items():
            if around(wrong, self.margin_of_mistake(wrong)).holds(number):
                return name
        return None

    def margin_of_mistake(self, wrong: Decimal) -> Decimal:
        """Return how near a response must be to a mistake's value, and so nearer than to another's."""
        margin = (self.accepted.high - self.accepted.low) / 2
        if not margin:
            return Decimal(0)
        if self.value:
            # A larger number is rounded more.
            margin = max(margin, min(margin * abs(wrong / self.value), _MOST_OF_A_MISTAKE * abs(wrong)))
        halfway = [abs(other - wrong) / 2 for other in self.mistakes.values() if other != wrong]
        margin = max(min([margin, *halfway]), _LEAST_OF_A_MISTAKE * abs(wrong))
        return Context(prec=2, rounding=ROUND_UP).normalize(margin)


def rounding_advice(value: float, decimals: int, margin: float) -> str:
    """Say how to round an answer, if four or more figures, as sheets ask, could be marked wrong."""
    last_decimal = 10.0**-decimals
    needs_rounding = decimals > 0 and margin < last_decimal / 2
    if not needs_rounding:
        fourth_place = fmt.last_place(value, 4)
        if fourth_place >= decimals or margin > _ROUNDING_ERROR * 10.0**-fourth_place or not value:
            return ""
    return f"to {fmt.count(decimals, 'decimal place')}" if decimals else "as a whole number"


def around(centre: Decimal, margin: Decimal) -> Range:
    """Return the numbers within a margin of the centre."""
    return Range(EXACT.subtract(centre, margin), EXACT.add(centre, margin))


@dataclass(frozen=True)
class TextRule:
    """Accepts any of its wordings, in any letter case and with any space at either end."""

    wordings: tuple[str, ...]

    @property
    def spellings(self) -> list[str]:
        """Each wording as it is printed, and with its dashes and quotes as they come from a keyboard."""
        texts = []
        for wording in self.wordings:
            printed = _tidied(wording)
            texts += [printed, printed.translate(_AS_TYPED)]
        return list(dict.fromkeys(texts))

    def credit(self, response: str) -> Fraction:
        """Return the share of the points that some text earns."""
        typed = _tidied(response).lower()
        return Fraction(any(typed == spelling.lower() for spelling in self.spellings))


@dataclass(frozen=True)
class ChoiceRule:
    """Accepts the right options, all of them and no other.

    It serves for one choice, select-all, true or false, and each prompt of a matching question.
    """

    # The indices of the right options, in order.
    right: tuple[int, ...]

    def credit(self, response: Iterable[int]) -> Fraction:
        """Return the share of the points that picking the options with these indices earns."""
        return Fraction(set(response) == set(self.right))


def _tidied(text: str) -> str:
    """An accented letter can be one character or two, which look alike."""
    return unicodedata.normalize("NFC", text).strip()
