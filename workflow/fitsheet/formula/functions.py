"""The functions that a formula may call, and the options that each takes."""

import math
from typing import Any, NamedTuple

from fitsheet.errors import InputError, suggestion
from fitsheet.formula.expression import Call, Expression, Literal, Name


class Signature(NamedTuple):
    # How many arguments are data; None for any number from two.
    data: int | None = 1
    # The options that may follow those without their names, and those that must be named.
    positional: tuple[str, ...] = ()
    named: tuple[str, ...] = ()


SUMMARIES = ("mean", "median", "sd", "min", "max")
BASES = ("poly", "ns")
# These take something from the data, which new rows then reuse.
LEARNING = (*SUMMARIES, *BASES, "scale", "cut")
_PLAIN = ("log", "log10", "log2", "log1p", "sqrt", "exp", "abs", "sin", "cos", "I", "is.na", "offset")
SIGNATURES = {
    **dict.fromkeys(_PLAIN, Signature()),
    **dict.fromkeys(SUMMARIES, Signature(named=("na.rm",))),
    **dict.fromkeys(("pmin", "pmax"), Signature(None)),
    "cbind": Signature(2),
    "poly": Signature(positional=("degree",), named=("raw",)),
    "ns": Signature(positional=("df",), named=("knots", "Boundary.knots")),
    "scale": Signature(positional=("center", "scale")),
    "cut": Signature(positional=("breaks", "labels"), named=("include.lowest", "right")),
    "factor": Signature(positional=("levels", "labels"), named=("ref",)),
    "relevel": Signature(positional=("ref",)),
}
MOST_COLUMNS, MOST_VALUES = 30, 500
_FLAGS = ("na.rm", "raw", "include.lowest", "right")
_WANTED = {
    **dict.fromkeys(_FLAGS, "TRUE or FALSE"),
    **dict.fromkeys(("degree", "df"), f"a whole number from 1 to {MOST_COLUMNS}"),
    **dict.fromkeys(("center", "scale"), "TRUE, FALSE or a number"),
    **dict.fromkeys(("knots", "Boundary.knots"), "different numbers, as in c(10, 20)"),
    **dict.fromkeys(("levels", "labels"), 'different values, as in c("low", "high")'),
    "breaks": "a number of bands, or their ends, as in c(0, 18, 65, Inf)",
    "ref": 'the baseline, as in ref = "a"',
}


def options(call: Call) -> dict[str, Any]:
    """By name, however they were given. A flag is a bool, and anything else a list of its values."""
    signature, name = SIGNATURES[call.function], call.function
    count = max(2, len(call.arguments)) if signature.data is None else signature.data
    extra, known = call.arguments[count:], signature.positional + signature.named
    if len(call.arguments) < count or len(extra) > len(signature.positional):
        wanted = ", ".join([*"ab"[:count], *signature.positional])
        raise InputError(f"{name}() has the wrong number of arguments. Write {name}({wanted}).")
    found: dict[str, Any] = {}
    for key, given in (*zip(signature.positional, extra, strict=False), *call.keywords):
        if key not in known or key in found:
            advice = suggestion(key, known) if known and key not in found else "Remove it."
            raise InputError(f"{name}() cannot take {key} here. {advice}")
        values = _constants(given)
        found[key] = values == ["TRUE"] if values in (["TRUE"], ["FALSE"]) and key != "ref" else values
        if not _suits(key, found[key]):
            raise InputError(f"In {name}(), {key} must be {_WANTED[key]}.")
    needs = {"ns": {"df", "knots"}, "cut": {"breaks"}, "relevel": {"ref"}}.get(name)
    if needs and len(needs & found.keys()) != 1:
        raise InputError(f"{name}() needs {' or '.join(sorted(needs))}: {_WANTED[min(needs)]}.")
    return found


def _suits(key: str, value: bool | list[float | str]) -> bool:
    if isinstance(value, bool):
        return key in (*_FLAGS, "center", "scale")
    if key in _FLAGS or not 0 < len(set(value)) == len(value):
        return False
    if key in ("levels", "labels", "ref"):
        return key != "ref" or len(value) == 1
    numbers = [each for each in value if isinstance(each, float) and (key == "breaks" or math.isfinite(each))]
    if key in ("degree", "df") or (key == "breaks" and len(value) == 1):
        return len(value) == 1 and value[0] in range(1 + (key == "breaks"), MOST_COLUMNS + 1)
    return len(numbers) == len(value) == {"center": 1, "scale": 1, "Boundary.knots": 2}.get(key, len(value))


def _constants(expression: Expression) -> list[float | str]:
    """Empty if it is anything but values that are written out."""
    match expression:
        case Literal(value):
            return [value]
        case Name("T" | "F" as text):
            return ["TRUE" if text == "T" else "FALSE"]
        case Call("Inf", ()):
            return [math.inf]
        case Call("-", (inner,)):
            return [-each for each in _constants(inner) if isinstance(each, float)]
        case Call("c", items) if all(map(_constants, items)):
            return [value for item in items for value in _constants(item)]
        case Call(":" | "seq", arguments, keywords) if all(key == "by" for key, _ in keywords):
            match [value for each in (*arguments, *dict(keywords).values()) for value in _constants(each)]:
                case [float(start), float(end)]:
                    return _sequence(start, end, math.copysign(1, end - start))
                case [float(start), float(end), float(step)] if step:
                    return _sequence(start, end, step)
    return []


def _sequence(start: float, end: float, step: float) -> list[float | str]:
    count = (end - start) / step + 1e-10
    return [start + step * index for index in range(int(count) + 1)] if 0 <= count < MOST_VALUES else []


def is_affine(expression: Expression) -> bool:
    """Whether it is one column, at most shifted and rescaled."""
    match expression:
        case Name():
            return True
        case Call("I" | "scale", (inner, *_)) | Call("-", (inner,)):
            return is_affine(inner)
        case Call("+" | "-" | "*" | "/" as operator, (left, right)):
            return (is_affine(left) and _is_constant(right)) or (
                operator != "/" and _is_constant(left) and is_affine(right)
            )
    return False


def _is_constant(expression: Expression) -> bool:
    if isinstance(expression, Call):
        return expression.function in SUMMARIES or all(map(_is_constant, expression.arguments))
    return isinstance(expression, Literal)


def is_basis(expression: Expression) -> bool:
    return isinstance(expression, Call) and expression.function in BASES
