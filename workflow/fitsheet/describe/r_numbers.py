"""Numbers as R prints them: a column shares its notation and its decimals."""

import math
import sys
from collections.abc import Sequence

from fitsheet import formatting as fmt

SMALLEST_P = sys.float_info.epsilon


def _figures(value: float, digits: int) -> tuple[int, int]:
    """The power of ten, and how many of the digits are needed."""
    mantissa, _, power = f"{abs(value):.{digits - 1}e}".partition("e")
    return int(power), len(mantissa.replace(".", "").rstrip("0")) or 1


def column(values: Sequence[float], digits: int, exact: Sequence[float] = ()) -> list[str]:
    """R's format(). `exact` holds the values from before any rounding."""
    sizes = [_figures(value, digits) for value in values]
    decimals = max((max(0, needed - power - 1) for power, needed in sizes), default=0)
    figures = max((needed for _, needed in sizes), default=1)
    sign = any(value < 0 for value in values)
    left = max(
        (max(power, 0) + 1 + (value < 0) for value, (power, _) in zip(values, sizes, strict=True)), default=0
    )
    scientific = sign + figures + (figures > 1) + 4 + any(abs(power) > 99 for power, _ in sizes)
    is_fixed = left + decimals + bool(decimals) <= scientific
    texts = [f"{value:z.{decimals}f}" if is_fixed else f"{value:z.{figures - 1}e}" for value in values]
    return list(map(noted, texts, exact or values))


def noted(text: str, value: float) -> str:
    mantissa, _, power = text.partition("e")
    fmt.noted(mantissa, value, int(power or 0))
    return text


def zapped(values: Sequence[float], digits: int) -> list[float]:
    """R's zapsmall()."""
    largest = max(map(abs, values), default=0)
    places = max(0, math.floor(digits - math.log10(largest) + 0.5)) if largest else digits
    return [round(value, places) for value in values]


def estimates(values: Sequence[float], digits: int) -> list[str]:
    """Coefficients and their standard errors, in one notation."""
    smallest = min((abs(value) for value in values if value), default=1)
    places = max(1, digits - 1 - math.floor(math.log10(smallest)))
    return column([round(value, places) for value in values], digits, values)


def p_values(values: Sequence[float], digits: int) -> list[str]:
    """R's format.pval()."""
    texts: dict[float, str] = {}
    for low, high in ((SMALLEST_P, 1e-4), (1e-4, 2)):
        group = [value for value in values if low <= value < high]
        texts |= zip(group, column(group, digits), strict=True)
    digits, width = max(1, digits - 2), max(map(len, texts.values()), default=0)
    digits = max(1, width - 7) if texts and digits > 1 and digits + 6 > width else digits
    gap = "" if digits == 1 and width <= 6 else " "
    return [texts.get(value, f"<{gap}{SMALLEST_P:.{digits - 1}e}") for value in values]


def stars(p: float) -> str:
    return next(
        (mark for limit, mark in ((0.001, "***"), (0.01, "**"), (0.05, "*"), (0.1, ".")) if p <= limit), ""
    )
