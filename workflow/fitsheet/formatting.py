"""The one place that rounds numbers and joins words for display."""

import math
import re
from collections import ChainMap
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from decimal import ROUND_HALF_UP, Context, Decimal

MINUS = "−"
UNDEFINED = "undefined"
NO_BREAK = "\u00a0"
CURRENCIES = {"$": "$", "US$": "$", "USD": "$", "€": "€", "EUR": "€", "£": "£", "GBP": "£", "¥": "¥"}
_SPREADSHEET_FORMULA = re.compile(r"[=@\t\r]|[-+](?!\d*\.?\d*([eE][-+]?\d+)?$)")
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_DIGITS = re.compile(r"\d+(?:\.\d+)?")

# The sizes of values, by the digits that they were rounded to.
Printed = dict[str, list[float]]
_errors: ContextVar[dict[float, float] | None] = ContextVar("errors", default=None)
_printed: ContextVar[ChainMap[str, list[float]] | None] = ContextVar("printed", default=None)


@contextmanager
def recording() -> Iterator[Printed]:
    """Remember the full value behind each number that is rounded meanwhile."""
    settled: Printed = {}
    token, other = _printed.set(ChainMap({}, settled)), _errors.set({})
    try:
        yield settled
    finally:
        _printed.reset(token)
        _errors.reset(other)


_HEAD = re.compile(r"(?s)(.*?)(\S*)((?: (?:of|per|in|on|at|for|to|from) .*| ?\(.*)?)")
_SINGULAR = re.compile(r"(?i)(species|series|ics|gas|bias|lens|news|diabetes|status|siemens)$")
_PLURALS = (
    (r"(sheep|deer|fish|^perch|trout|salmon|^bass|^cod|species|series|craft|offspring|^moose)$", r"\1"),
    (r"person$", "people"), (r"child$", "children"), (r"(?<!hu)man$", "men"), (r"mouse$", "mice"),
    (r"goose$", "geese"), (r"tooth$", "teeth"), (r"^foot$", "feet"), (r"sis$", "ses"), (r"^quiz$", "quizzes"),
    (r"(lea|cal|hal|wol|loa|shel|wi|kni|^li)fe?$", r"\1ves"), (r"^(larv|alg|pup)a$", r"\1ae"),
    (r"([^aeiou])y$", r"\1ies"), (r"(s|x|z|sh|(?<!epo)ch|tato|mato)$", r"\1es"),
)  # fmt: skip


def noted(text: str, value: float, power: int = 0) -> str:
    """`text` is the value rounded, without any power of ten."""
    if (errors := _errors.get()) is not None:
        size, shown = abs(float(value)), float(text.lstrip(f"-{MINUS}").replace(",", "")) * 10.0**power
        key = float(f"{size:.11g}")
        # Nobody would calculate from a single figure.
        errors[key] = max(errors.get(key, 0), abs(shown - size) * (abs(shown - size) <= size / 20))
    if (printed := _printed.get()) is not None:
        printed.maps[0].setdefault(text.lstrip(f"-{MINUS}").replace(",", ""), []).append(abs(float(value)))
    return text.replace("-", MINUS)


def roughest(value: float) -> float:
    """The furthest from a value that it has been printed so far."""
    return (_errors.get() or {}).get(float(f"{abs(value):.11g}"), 0)


def settle() -> None:
    """From now on, a value that rounds like an earlier one takes its place instead of joining it."""
    if (printed := _printed.get()) is not None:
        printed.maps[1].update(printed.maps[0])
        printed.maps[0].clear()


def behind(text: str) -> Printed:
    """The full values of the numbers in some text that has just been written."""
    if (printed := _printed.get()) is None:
        return {}
    return {
        each: sorted({*printed[each]}) for each in _DIGITS.findall(text.replace(",", "")) if each in printed
    }


def decimals_for(value: float | None, digits: int = 4) -> int:
    """How many decimal places show `digits` significant figures of a value."""
    if not value or not math.isfinite(value):
        return 0
    return max(0, digits - 1 - int(f"{value:.{digits - 1}e}".partition("e")[2]))


def rounded(value: float, decimals: int) -> float:
    """Rounded as by hand: a half goes away from zero, whichever side of it the nearest float lies."""
    step = Decimal(1).scaleb(-decimals)
    return float(Decimal(f"{value:.15g}").quantize(step, ROUND_HALF_UP, Context(prec=400))) + 0.0


def number(value: float | None, decimals: int | None = None, digits: int = 4) -> str:
    """A number with grouped digits and a true minus, to `decimals` places or else `digits` figures."""
    if value is None or not math.isfinite(value):
        return UNDEFINED
    places = decimals_for(value, digits) if decimals is None else decimals
    if value and (places > 10 or abs(value) >= 1e13):
        return _scientific(value, digits)
    return noted(f"{rounded(value, places):z,.{places}f}", value)


def compact(value: float) -> str:
    """A number for a narrow column: from ten million up, four figures and a power of ten."""
    return _scientific(value, 4) if abs(value) >= 1e7 else number(value)


def _scientific(value: float, digits: int) -> str:
    mantissa, _, exponent = f"{value:.{digits - 1}e}".partition("e")
    power = str(int(exponent)).translate(_SUPERSCRIPTS)
    return f"{noted(mantissa, value, int(exponent))}{NO_BREAK}×{NO_BREAK}10{power}"


def plain(value: float) -> str:
    """A value as someone would type it into a file: no padding, grouping or exponent."""
    return format(Decimal(f"{value:z.15g}"), "f")


def exact(value: float, digits: int = 10) -> str:
    """A given value such as a data point: no padding, and no comma in what may be a year."""
    short = f"{value:.{max(digits, len(f'{abs(value):.0f}'))}g}"
    text = number(value, len(plain(float(short)).partition(".")[2]))
    return text.replace(",", "") if abs(value) < 10_000 else text


def percent(share: float | None, decimals: int | None = None) -> str:
    """A share as a percentage. Without `decimals`, a level such as 0.975 keeps exactly its digits."""
    if share is None or not math.isfinite(share):
        return UNDEFINED
    if decimals is None and round(share, 4) == share:
        return exact(100 * share) + "%"
    return number(100 * share, 1 if decimals is None else decimals) + "%"


def p_value(p: float | None) -> str:
    """A p-value that is never zero and never rounds onto a customary threshold."""
    if p is None or math.isnan(p):
        return UNDEFINED
    if p < 0.0001:
        return f"<{NO_BREAK}0.0001"
    texts = (number(p, digits=digits) for digits in range(2, 7))
    return next((text for text in texts if float(text) not in (0.001, 0.01, 0.05, 0.1)), exact(p))


def p_statement(p: float | None) -> str:
    text = p_value(p)
    return f"p{NO_BREAK}{text}" if text.startswith("<") else f"p{NO_BREAK}={NO_BREAK}{text}"


def with_unit(text: str, unit: str | None) -> str:
    if not unit or text == UNDEFINED:
        return text
    if unit in CURRENCIES:
        sign = MINUS if text.startswith(MINUS) else ""
        return sign + CURRENCIES[unit] + text.removeprefix(MINUS)
    if scaled := re.fullmatch(r"([$€£]) ?1?,?(000|000,?000)s?", unit):  # as in $1000s
        return f"{with_unit(text, scaled[1])}{NO_BREAK}{'thousand' if scaled[2] == '000' else 'million'}"
    if unit[0].isdigit() and not re.match(r"1 ?/", unit):
        return f"{text}{NO_BREAK}(in {unit})"
    unit = singular(unit) if text == "1" else unit
    return text + unit if unit == "%" else f"{text}{NO_BREAK}{unit}"


def level_key(level: float) -> str:
    """How a confidence level is spelt as a key in results: "0.90", "0.95", "0.975"."""
    return f"{level:.2f}" if round(level, 2) == level else plain(level)


def series(items: Iterable[str], conjunction: str = "and") -> str:
    *first, last = list(items) or [""]
    return f"{', '.join(first)} {conjunction} {last}" if first else last


def count(n: float, noun: str) -> str:
    return f"{n:,.10g} {noun if n == 1 else plural(noun)}"


def plural(noun: str) -> str:
    """Of a noun, or of a phrase such as "cup of tea"."""
    before, head, after = _HEAD.fullmatch(noun).groups()  # type: ignore[union-attr]
    for pattern, ending in _PLURALS:
        if re.search(pattern, head):
            return before + re.sub(pattern, ending, head) + after
    return f"{before}{head}s{after}"


def singular(unit: str) -> str:
    """Of a unit such as "years" or "miles per hour"."""
    first, space, rest = unit.partition(" ")
    if first == "feet" or (len(first) > 3 and _is_plural(first)):
        first = re.sub(r"(?<=ch|sh)es$|s$", "", re.sub(r"(?<=ur|it)ies$", "y", first.replace("feet", "foot")))
    return first + space + rest


def _is_plural(word: str) -> bool:
    return bool(re.search(r"(?i)^[a-z]{2,}[^sui\W\d]s$", word)) and not _SINGULAR.search(word)


def with_verb(subject: str) -> str:
    """ "weight is", but "breaks are"."""
    head = _HEAD.fullmatch(subject)[2]  # type: ignore[index]
    return f"{subject} {'are' if _is_plural(head) else 'is'}"


def sentence_case(text: str) -> str:
    return text[:1].upper() + text[1:]


def inert(text: str) -> str:
    """Text that a spreadsheet will not run as a formula."""
    return f"'{text}" if _SPREADSHEET_FORMULA.match(text) else text
