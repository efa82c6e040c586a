"""The values that templates handle, and how they print."""

import math
from collections.abc import Callable
from typing import Any

import jinja2
from jinja2.filters import do_round
from markupsafe import Markup

from fitsheet import formatting as fmt
from fitsheet.document.text import Verbatim, protect
from fitsheet.errors import InputError
from fitsheet.hand.quantity import Quantity, printed_as


class Record(dict[str, Any]):
    """Saved results as a template sees them: data with no methods of their own."""

    @classmethod
    def of(cls, value: Any) -> Any:
        if isinstance(value, dict):
            return cls({key: cls.of(item) for key, item in value.items()})
        if isinstance(value, list | tuple):
            return [cls.of(item) for item in value]
        return Quantity(value) if type(value) is float else value


def printable(value: Any) -> Verbatim | Markup:
    match value:
        case Verbatim() | Markup():
            return value
        case jinja2.Undefined():
            return protect(str(value))  # raises, unless it comes from an `if` with no `else`
        case bool():
            return protect("yes" if value else "no")
        case int():
            return protect(str(value) if 1900 <= value <= 2100 else fmt.number(value, 0))
        case float() | None:
            return protect(getattr(value, "_printed", None) or fmt.number(value))
        case str():
            return protect(value)
    if hasattr(value, "_as_printed"):
        return value._as_printed()
    if isinstance(value, list):
        advice = "Use | series for a list."
    elif callable(value):
        advice = "Add () to call it."
    else:
        advice = f"Print one of its parts: {', '.join(parts_of(value)[:12])}."
    raise InputError(f"This is not a number or text, so it cannot be printed. {advice}")


def parts_of(value: Any) -> list[str]:
    return (
        list(map(str, value)) if isinstance(value, dict) else [n for n in dir(value) if not n.startswith("_")]
    )


def _numeric(write: Callable[..., str]) -> Callable[..., Verbatim]:
    def apply(value: Any, *arguments: Any, **options: Any) -> Verbatim:
        return protect(write(None if value is None else float(value), *arguments, **options))

    return apply


def _number(value: float | None, decimals: int | None = None, digits: int | None = None) -> str:
    if decimals is not None and digits is not None:
        raise InputError("number() takes decimals or digits, not both. Remove one.")
    return fmt.number(value, decimals, digits or 4)


def _round(value: Any, precision: int = 0, method: Any = "common") -> Any:
    """Jinja's filter, but rounding as by hand, and known to the check for leaks by its full value."""
    if method != "common" or not isinstance(value, float) or not math.isfinite(value):
        return do_round(value, precision, method)
    rounded = fmt.rounded(value, precision)
    text = fmt.number(rounded)
    return printed_as(text if "×" in text else fmt.noted(text, value), rounded)


FILTERS: dict[str, Callable[..., Any]] = {
    "round": _round,
    "number": _numeric(_number),
    "exact": _numeric(fmt.exact),
    "percent": _numeric(fmt.percent),
    "p": _numeric(fmt.p_statement),
    "signed": _numeric(lambda value: f"({fmt.number(value)})" if value < 0 else fmt.number(value)),
    "series": lambda items, conjunction="and": fmt.series(
        (item if isinstance(item, str) else printable(item) for item in items), conjunction
    ),
    "sentence": lambda text: fmt.sentence_case(str(text)),
}
