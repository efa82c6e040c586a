"""A number together with its unit or currency."""

import re

from fitsheet.formatting.numbers import NO_BREAK, UNDEFINED
from fitsheet.formatting.printed import MINUS
from fitsheet.formatting.words import singular

# The symbol that is printed for each spelling of a currency.
CURRENCIES = {"$": "$", "US$": "$", "USD": "$", "€": "€", "EUR": "€", "£": "£", "GBP": "£", "¥": "¥"}
# As in $1000s or £000,000.
_SCALED_CURRENCY = re.compile(r"(?P<symbol>[$€£]) ?1?,?(?P<zeros>000|000,?000)s?")
# As in 1/s.
_RECIPROCAL_UNIT = re.compile(r"1 ?/")


def with_unit(text: str, unit: str | None) -> str:
    """Join a number that is already written to its unit, as in "$5.00", "80%" or "1 year"."""
    if not unit or text == UNDEFINED:
        return text
    if unit in CURRENCIES:
        sign = text[0] if text.startswith((MINUS, "+")) else ""
        return sign + CURRENCIES[unit] + text.removeprefix(sign)
    scaled = _SCALED_CURRENCY.fullmatch(unit)
    if scaled:
        multiple = "thousand" if scaled["zeros"] == "000" else "million"
        return f"{with_unit(text, scaled['symbol'])}{NO_BREAK}{multiple}"
    if unit[0].isdigit() and not _RECIPROCAL_UNIT.match(unit):
        return f"{text}{NO_BREAK}(in {unit})"
    if unit == "%":
        return text + unit
    if text == "1":
        unit = singular(unit)
    return f"{text}{NO_BREAK}{unit}"
