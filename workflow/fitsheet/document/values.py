"""The values that templates handle, how they print, and the filters that format them."""

import math
import re
from collections.abc import Callable, Iterable
from typing import Any

import jinja2
from jinja2.filters import FILTERS as JINJA_FILTERS
from jinja2.filters import do_float, do_round
from markupsafe import Markup

from fitsheet import formatting as fmt
from fitsheet.document import tracing
from fitsheet.document.text import Verbatim, protect, reveal
from fitsheet.errors import InputError
from fitsheet.hand.quantity import Quantity, derive, given, printed_as

MAX_PARTS_LISTED = 12
_THOUSANDS_SEPARATOR = re.compile(r"(?<=\d),(?=\d{3}\b)")


class Record(dict[str, Any]):
    """Saved results as a template sees them: data with no methods of their own."""

    @classmethod
    def of(cls, value: Any, name: str = "") -> Any:
        """Convert nested data: each dict becomes a Record, and each float a Quantity named by its key."""
        if isinstance(value, dict):
            return cls({key: cls.of(item, key) for key, item in value.items()})
        if isinstance(value, list | tuple):
            return [cls.of(item) for item in value]
        return given(name, value) if type(value) is float else value


def as_list(value: Any) -> list[Any]:
    """Return the items of an argument that may be a list, a tuple or a single value."""
    return list(value) if isinstance(value, list | tuple) else [value]


def flatten(arguments: Iterable[Any]) -> list[Any]:
    """Return the items of any mix of single values and lists."""
    return [item for argument in arguments for item in as_list(argument)]


def looks_like_year(number: float) -> bool:
    """Whether a whole number could well be a year, and so takes no thousands separator."""
    return 1900 <= number <= 2100


def printable(value: Any) -> Verbatim | Markup:
    """Return the text that a value prints as, or raise InputError if it has none."""
    match value:
        case Verbatim() | Markup():
            return value
        case jinja2.Undefined():
            # This raises, unless the value comes from an `if` with no `else`.
            return protect(str(value))
        case bool():
            return protect("yes" if value else "no")
        case int() | float() | None:
            return _written(value, _as_usual)
        case str():
            return tracing.with_sources(protect(value), tracing.sources_of(value))
    if hasattr(value, "_as_printed"):
        return value._as_printed()
    if isinstance(value, list):
        advice = "Use | series for a list."
    elif callable(value):
        advice = "Add () to call it."
    else:
        advice = f"Print one of its parts: {', '.join(parts_of(value)[:MAX_PARTS_LISTED])}."
    raise InputError(f"This is not a number or text, so it cannot be printed. {advice}")


def _as_usual(value: float | None) -> str:
    if isinstance(value, int):
        return str(int(value)) if looks_like_year(value) else fmt.number(value, 0)
    if isinstance(value, Quantity) and value._printed:
        return value._printed
    return fmt.number(value)


def _written(value: Any, write: Callable[[Any], str]) -> Verbatim:
    """Write one number, as text that remembers it if it was computed."""
    source = tracing.source_of(value)
    if source is None:
        return protect(write(value))
    with fmt.apart() as rounded:
        text = protect(write(value))
    # A p-value that is written as a bound has not been rounded, and does not show its value.
    if not rounded and write is not _as_usual:
        return text
    size = abs(100 * source if "%" in text else source)
    return tracing.with_sources(text, {fmt.first_digits(reveal(text)): [size]})


def parts_of(value: Any) -> list[str]:
    """Return the names that a template can write after this value and a dot."""
    if isinstance(value, dict):
        return [str(key) for key in value]
    return [name for name in dir(value) if not name.startswith("_")]


def _number_filter(write: Callable[..., str]) -> Callable[..., Verbatim]:
    """Make a filter of a function that formats a float or None."""

    def apply(value: Any, *arguments: Any, **options: Any) -> Verbatim:
        def write_value(value: Any) -> str:
            return write(None if value is None else float(value), *arguments, **options)

        return _written(value, write_value)

    return apply


def _number(value: float | None, decimals: int | None = None, digits: int | None = None) -> str:
    if decimals is not None and digits is not None:
        raise InputError("number() takes decimals or digits, not both. Remove one.")
    return fmt.number(value, decimals, digits or 4)


def _signed(value: float) -> str:
    """A negative number gets brackets, so that it can follow an operator."""
    return f"({fmt.number(value)})" if value < 0 else fmt.number(value)


def _round(value: Any, precision: int = 0, method: Any = "common") -> Any:
    """Jinja's filter, but rounding as by hand."""
    if method != "common" or not isinstance(value, float) or not math.isfinite(value):
        return do_round(value, precision, method)
    rounded = derive("round", value, precision)
    return printed_as(fmt.number(rounded), rounded)


def _as_float(value: Any, default: float = 0.0) -> float:
    """Jinja's filter, but a quantity keeps its working."""
    return Quantity._of(value._step) if isinstance(value, Quantity) else do_float(value, default)


def _converter(convert: Callable[..., Any]) -> Callable[..., Any]:
    """Make a filter that gives a number, which remembers the value that it was converted from."""

    def apply(value: Any, *arguments: Any, **options: Any) -> Any:
        source = tracing.source_of(value)
        if isinstance(value, str):
            source = next((values[0] for values in tracing.sources_of(value).values()), None)
        if isinstance(value, Verbatim):
            # Undo what printing did to the number.
            value = reveal(value).replace(fmt.MINUS, "-")
            value = _THOUSANDS_SEPARATOR.sub("", value)
        number = convert(value, *arguments, **options)
        return tracing.rounded_from(source, number)

    return apply


def _series(items: Iterable[Any], conjunction: str = "and") -> str:
    texts = [item if isinstance(item, str) else printable(item) for item in items]
    return tracing.remembering(fmt.series(texts, conjunction), texts)


def _sentence(text: Any) -> str:
    return fmt.sentence_case(str(text))


FILTERS: dict[str, Callable[..., Any]] = {
    # The sandbox has no `random`.
    **{name: tracing.traced(apply) for name, apply in JINJA_FILTERS.items() if name != "random"},
    **{name: tracing.joining(JINJA_FILTERS[name]) for name in ("format", "join", "replace")},
    **tracing.OPERATORS,
    "int": _converter(JINJA_FILTERS["int"]),
    "float": _converter(_as_float),
    "round": _converter(_round),
    "number": _number_filter(_number),
    "exact": _number_filter(fmt.exact),
    "percent": _number_filter(fmt.percent),
    "p": _number_filter(fmt.p_statement),
    "signed": _number_filter(_signed),
    "series": _series,
    "sentence": tracing.traced(_sentence),
}
