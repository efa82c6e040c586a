"""Numbers as R prints them, where a column shares its notation and its decimals."""

import math
import sys
from collections.abc import Sequence
from typing import NamedTuple

from fitsheet import formatting as fmt

# R prints any smaller p-value as a bound, such as <2e-16.
SMALLEST_P = sys.float_info.epsilon
# R formats the p-values below this apart from the rest.
SMALL_P = 1e-4
_STARS = ((0.001, "***"), (0.01, "**"), (0.05, "*"), (0.1, "."))


class _Size(NamedTuple):
    power_of_ten: int
    # How many significant figures are left once trailing zeros are dropped.
    figures: int


def _size(value: float, digits: int) -> _Size:
    mantissa, _, power = f"{abs(value):.{digits - 1}e}".partition("e")
    figures = len(mantissa.replace(".", "").rstrip("0"))
    return _Size(int(power), max(1, figures))


def column(values: Sequence[float], digits: int, exact: Sequence[float] = ()) -> list[str]:
    """Format values as R's format() does: in fixed notation, unless scientific notation is narrower.

    If the values have been rounded already, `exact` holds them as they were, for the check for leaks.
    """
    if not values:
        return []
    sizes = [_size(value, digits) for value in values]
    decimals = max(0, *(size.figures - size.power_of_ten - 1 for size in sizes))
    figures = max(size.figures for size in sizes)
    if _fixed_width(values, sizes, decimals) <= _scientific_width(values, sizes, figures):
        texts = [f"{value:z.{decimals}f}" for value in values]
    else:
        texts = [f"{value:z.{figures - 1}e}" for value in values]
    return list(map(noted, texts, exact or values))


def _fixed_width(values: Sequence[float], sizes: list[_Size], decimals: int) -> int:
    widths = []
    for value, size in zip(values, sizes, strict=True):
        sign = 1 if value < 0 else 0
        widths.append(sign + max(size.power_of_ten, 0) + 1)
    point = 1 if decimals else 0
    return max(widths) + point + decimals


def _scientific_width(values: Sequence[float], sizes: list[_Size], figures: int) -> int:
    sign = 1 if any(value < 0 for value in values) else 0
    point = 1 if figures > 1 else 0
    exponent = "e+100" if any(abs(size.power_of_ten) > 99 for size in sizes) else "e+00"
    return sign + figures + point + len(exponent)


def noted(text: str, value: float) -> str:
    """Record the full value behind a printed number, for the check for leaks, and return the text."""
    fmt.noted(text.partition("e")[0], value)
    return text


def zapsmall(values: Sequence[float], digits: int) -> list[float]:
    """Round as R's zapsmall() does, so that values far smaller than the largest become zero."""
    largest = max(map(abs, values), default=0)
    decimals = max(0, math.floor(digits - math.log10(largest) + 0.5)) if largest else digits
    return [round(value, decimals) for value in values]


def estimates(values: Sequence[float], digits: int) -> list[str]:
    """Format coefficients and their standard errors in one notation, as R's printCoefmat() does."""
    smallest = min((abs(value) for value in values if value), default=1)
    decimals = max(1, digits - 1 - math.floor(math.log10(smallest)))
    return column([round(value, decimals) for value in values], digits, values)


def p_values(values: Sequence[float], digits: int) -> list[str]:
    """Format p-values as R's format.pval() does."""
    small = [p for p in values if SMALLEST_P <= p < SMALL_P]
    ordinary = [p for p in values if p >= SMALL_P]
    texts: dict[float, str] = {}
    for group in (small, ordinary):
        texts |= zip(group, column(group, digits), strict=True)
    bound = _bound_on_p(digits, width=max(map(len, texts.values()), default=0))
    return [texts.get(p, bound) for p in values]


def _bound_on_p(digits: int, width: int) -> str:
    """R's text for a tiny p-value, which it shortens to suit the width of the other p-values."""
    digits = max(1, digits - 2)
    if width and digits > 1 and digits + 6 > width:
        digits = max(1, width - 7)
    gap = "" if digits == 1 and width <= 6 else " "
    return f"<{gap}{SMALLEST_P:.{digits - 1}e}"


def stars(p: float) -> str:
    """Return R's significance code for a p-value, which is empty above 0.1."""
    return next((code for limit, code in _STARS if p <= limit), "")
