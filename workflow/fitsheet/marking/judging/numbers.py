"""Read a number as a student wrote it: with a unit, a decimal comma, a power of ten or a bound."""

import re
import unicodedata
from decimal import Decimal
from typing import NamedTuple

from fitsheet import formatting as fmt

MAX_LENGTH = 200
_SIGNS = str.maketrans("−–—‐≤≥≈·×’", "----<>=**'")
_SUPERSCRIPT_POWER = re.compile(r"(?<=10)[⁻⁺]?[⁰¹²³⁴-⁹]+")
_DIGITS = r"(?: [0-9] (?: [0-9.,'] | \s(?=[0-9]{3}\b) )* | [.,][0-9]+ )"
_RESPONSE = re.compile(
    rf"""
    (?: .* (?<![<>]) = | about | approx\.? | ~ )? \s*            # as in "b1 = 0.5"
    (?: (?: p (?: [-\s]? value )? \s* )? (?P<bound> [<>] ) =? )? \s*
    (?P<sign> [-+]? ) \s* (?P<currency> US\$ | [$€£¥] )? \s* (?P<inner_sign> -? )
    (?P<digits> {_DIGITS} )
    (?: \s* (?: e | [*x] \s* 10 \s* (?: \^ | \*\* ) ) \s* [({{]? (?P<power> [-+]? [0-9]{{1,3}} ) [)}}]?
      | \s* / \s* (?P<divisor> [0-9]+ (?: \.[0-9]+ )? ) )?
    \s* (?P<unit> .*? ) \.?
    """,
    re.VERBOSE | re.IGNORECASE,
)
# What may follow a number where the sheet names no unit, such as "cm per g" or "kg/m^2".
_ANY_UNIT = re.compile(r"[^\W\d_](?:[^\W\d_]|[\s/.$]|\^-?[123]|(?<=[a-z])[23])*|°[cf]?|[$€£¥]")
# These change what the number before them means.
_QUALIFIERS = re.compile(
    r"\b(?:e|k|bn|hundreds?|thousands?|millions?|billions?|pi|squared|or|to|and|not|less|more|lower|higher"
    r"|below|above|negative|minus|decreased?|maybe)\b|π"
)
_PERCENT = ("%", "percent", "per cent")


class Unreadable(Exception):
    """A response that only the instructor can judge. The message says why."""


class Number(NamedTuple):
    """What a response to a numeric blank may mean."""

    # More than one where the writing has two usual meanings, as "1,234" has.
    readings: list[Decimal]
    # Meanings that are unusual. If only one of these is right, the instructor must decide.
    doubtful: list[Decimal]
    # "<" or ">" if it is a bound, such as "p < 0.001".
    bound: str = ""


def read_number(text: str, unit: str, answer: float) -> Number:
    """Return the meanings of a response, or raise Unreadable. `unit` and `answer` are the blank's."""
    match = _RESPONSE.fullmatch(_tidied(text)) if len(text) <= MAX_LENGTH else None
    if not match or (match["sign"] and match["inner_sign"]):
        raise Unreadable("It is not one number.")
    factor = Decimal(-1 if "-" in (match["sign"], match["inner_sign"]) else 1)
    if match["power"]:
        factor = factor.scaleb(int(match["power"]))
    divisor = Decimal(match["divisor"] or 1)
    if not divisor:
        raise Unreadable("It divides by zero.")
    meanings = _values(match["digits"], has_power=bool(match["power"]))
    readings, doubtful = ([value * factor / divisor for value in values] for values in meanings)

    written_unit = match["unit"].lower()
    is_in_percent = _tidied(unit).lower() in _PERCENT
    if written_unit not in _PERCENT:
        _check_unit(written_unit, unit)
        _check_unit(match["currency"] or "", unit)
        # A share may have been given as a percentage with no sign, or the other way round.
        if is_in_percent or 0 < abs(answer) < 1:
            doubtful += [value.scaleb(2 if is_in_percent else -2) for value in readings]
    elif not is_in_percent:
        shares = [value.scaleb(-2) for value in readings]
        # The sheet may print a percent sign after the blank.
        if abs(answer) > 1:
            readings += shares
        else:
            doubtful += readings
            readings = shares
    return Number(readings, doubtful, match["bound"] or "")


def _tidied(text: str) -> str:
    with_powers = _SUPERSCRIPT_POWER.sub(lambda power: f"^{power[0]}", text)
    return " ".join(unicodedata.normalize("NFKC", with_powers).replace("⁄", "/").translate(_SIGNS).split())


def _values(digits: str, has_power: bool) -> tuple[list[Decimal], list[Decimal]]:
    """The usual and the doubtful values of some digits with points, commas and spaces among them."""
    digits = digits.rstrip(".")
    with_point = _with_decimal_mark(digits, mark=".", between_thousands=",")
    with_comma = _with_decimal_mark(digits, mark=",", between_thousands=".")
    if with_point is None and with_comma is None:
        raise Unreadable("It is not one number.")
    if with_point is not None and with_comma is not None:
        if has_power:
            return [min(with_point, with_comma)], []
        if "," not in digits:
            # Sheets print a decimal point, so "1.234" is seldom over a thousand.
            return [with_point], [with_comma]
    return [value for value in (with_point, with_comma) if value is not None], []


def _with_decimal_mark(digits: str, mark: str, between_thousands: str) -> Decimal | None:
    whole = rf"[0-9]*|[1-9][0-9]{{0,2}}(?:[{between_thousands}' ][0-9]{{3}})+"
    match = re.fullmatch(rf"(?P<whole>{whole})(?:[{mark}](?P<decimals>[0-9]+))?", digits)
    if not match:
        return None
    whole_digits = re.sub(r"\D", "", match["whole"])
    return Decimal(f"{whole_digits or 0}.{match['decimals'] or ''}")


def _check_unit(written: str, asked: str) -> None:
    if not written or _spelling(written) == _spelling(asked):
        return
    if _QUALIFIERS.search(written) or not (_ANY_UNIT.fullmatch(written.lower()) or asked):
        raise Unreadable("It is not one number.")
    if asked:
        raise Unreadable(f"It is not one number in {asked}.")


def _spelling(unit: str) -> str:
    """A unit in a form that its usual spellings share."""
    words = _tidied(fmt.CURRENCIES.get(unit.upper(), unit)).lower().replace(" per ", "/")
    return re.sub(r"[\s.^]|(?<=[a-z]{2})s\b", "", words)
