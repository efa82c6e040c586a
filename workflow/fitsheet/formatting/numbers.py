"""Numbers as text, rounded for a reader or spelt for a file."""

import math
import re
from decimal import ROUND_HALF_UP, Context, Decimal

from fitsheet.formatting.printed import noted

UNDEFINED = "undefined"
NO_BREAK = "\u00a0"

# Beyond either of these, a number is written with a power of ten.
_MOST_DECIMALS = 10
_LARGEST_IN_FULL = 1e13
_LARGEST_IN_A_NARROW_COLUMN = 1e7
# Enough digits to round the largest float.
_DECIMAL_PRECISION = 400

_SMALLEST_P = 0.0001
CUSTOMARY_ALPHAS = (0.001, 0.01, 0.05, 0.1)

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_SPREADSHEET_FORMULA = re.compile(
    r"""
      [=@\t\r]
    | [-+] (?! \d*\.?\d* ([eE][-+]?\d+)? $ )  # a sign that starts anything but a number
    """,
    re.VERBOSE,
)


def decimals_for(value: float | None, digits: int = 4) -> int:
    """Return how many decimal places show `digits` significant figures of a value."""
    return max(0, last_place(value, digits))


def last_place(value: float | None, digits: int) -> int:
    """Return the decimal place of a value's last significant figure, which is -1 for the tens."""
    if not value or not math.isfinite(value):
        return 0
    exponent = int(f"{value:.{digits - 1}e}".partition("e")[2])
    return digits - 1 - exponent


def rounded(value: float, decimals: int) -> float:
    """Round as by hand: a half goes away from zero, whichever side of it the nearest float lies."""
    step = Decimal(1).scaleb(-decimals)
    result = Decimal(f"{value:.15g}").quantize(step, ROUND_HALF_UP, Context(prec=_DECIMAL_PRECISION))
    return float(result) + 0.0  # Adding zero turns -0.0 into 0.0.


def number(value: float | None, decimals: int | None = None, digits: int = 4) -> str:
    """Write a number with grouped digits and a true minus, to `decimals` places or else `digits` figures."""
    if value is None or not math.isfinite(value):
        return UNDEFINED
    places = decimals_for(value, digits) if decimals is None else decimals
    if value and (places > _MOST_DECIMALS or abs(value) >= _LARGEST_IN_FULL):
        return _scientific(value, digits)
    return noted(f"{rounded(value, places):z,.{places}f}", value)


def signed(text: str) -> str:
    """Put a plus before a number that is already written, if it is above zero."""
    return f"+{text}" if re.match(r"[0.,]*[1-9]", text) else text


def compact(value: float) -> str:
    """Write a number for a narrow column: from ten million up, as four figures and a power of ten."""
    return _scientific(value, 4) if abs(value) >= _LARGEST_IN_A_NARROW_COLUMN else number(value)


def _scientific(value: float, digits: int) -> str:
    mantissa, _, exponent = f"{value:.{digits - 1}e}".partition("e")
    power = int(exponent)
    superscript = str(power).translate(_SUPERSCRIPTS)
    return f"{noted(mantissa, value)}{NO_BREAK}×{NO_BREAK}10{superscript}"


def plain(value: float) -> str:
    """Write a value as someone would type it into a file, with no padding, grouping or exponent."""
    return format(Decimal(f"{value:z.15g}"), "f")


def exact(value: float, digits: int = 10) -> str:
    """Write a given value, such as a data point, with no padding and no comma in what may be a year."""
    whole_digits = len(f"{abs(value):.0f}")
    shortened = float(f"{value:.{max(digits, whole_digits)}g}")
    decimals = len(plain(shortened).partition(".")[2])
    text = number(value, decimals)
    return text.replace(",", "") if abs(value) < 10_000 else text


def percent(share: float | None, decimals: int | None = None) -> str:
    """Write a share as a percentage. Without `decimals`, a level such as 0.975 keeps exactly its digits."""
    if share is None or not math.isfinite(share):
        return UNDEFINED
    if decimals is None and round(share, 4) == share:
        return exact(100 * share) + "%"
    return number(100 * share, 1 if decimals is None else decimals) + "%"


def p_value(p: float | None) -> str:
    """Write a p-value so that it is never zero and never rounds onto a customary threshold."""
    if p is None or math.isnan(p):
        return UNDEFINED
    if p < _SMALLEST_P:
        return f"<{NO_BREAK}{_SMALLEST_P}"
    # This comes first so that it is always recorded, whichever text is returned.
    in_full = exact(p)
    for digits in range(2, 7):
        text = number(p, digits=digits)
        if float(text) not in CUSTOMARY_ALPHAS:
            return text
    return in_full


def p_statement(p: float | None) -> str:
    """Write a p-value for a sentence, as "p = 0.020" or "p < 0.0001"."""
    text = p_value(p)
    if text.startswith("<"):
        return f"p{NO_BREAK}{text}"
    return f"p{NO_BREAK}={NO_BREAK}{text}"


def level_key(level: float) -> str:
    """Spell a confidence level as the keys of saved results do: "0.90", "0.95" or "0.975"."""
    return f"{level:.2f}" if round(level, 2) == level else plain(level)


def inert(text: str) -> str:
    """Put an apostrophe before text that is no number and that a spreadsheet would run as a formula."""
    return f"'{text}" if _SPREADSHEET_FORMULA.match(text) else text
