"""The expression tree, and how R would print it."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from fitsheet.formatting import plain

# How tightly each infix operator binds, as in R.
PRECEDENCE = {
    "~": 1, "|": 2, "&": 3,
    "<": 5, "<=": 5, ">": 5, ">=": 5, "==": 5, "!=": 5,
    "+": 6, "-": 6, "*": 7, "/": 7, "%in%": 8, ":": 9, "^": 11,
}  # fmt: skip
PREFIX_PRECEDENCE = {"!": 4, "-": 10}
COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
# Only the first argument of these is data.
_WITH_OPTIONS = ("poly", "ns", "scale", "cut", "factor", "relevel")
PLAIN_NAME = re.compile(r"(?:[^\W\d]|\.(?!\d))[\w.]*")
_R_RESERVED = (
    "if",
    "else",
    "repeat",
    "while",
    "function",
    "for",
    "next",
    "break",
    "in",
    "NULL",
    "NA",
    "Inf",
    "NaN",
    "TRUE",
    "FALSE",
)


@dataclass(frozen=True)
class Name:
    text: str


@dataclass(frozen=True)
class Literal:
    value: float | str


@dataclass(frozen=True)
class Call:
    """A function or an operator, with its arguments."""

    function: str
    arguments: tuple["Expression", ...]
    keywords: tuple[tuple[str, "Expression"], ...] = ()


Expression = Name | Literal | Call


def walk(expression: Expression) -> Iterator[Expression]:
    """Every part that is data, as opposed to an option."""
    pending = [expression]
    while pending:
        yield (node := pending.pop())
        if isinstance(node, Call):
            pending += reversed(node.arguments[: 1 if node.function in _WITH_OPTIONS else None])


def names(expression: Expression) -> list[str]:
    """The columns that an expression reads, in order of appearance."""
    return list(dict.fromkeys(node.text for node in walk(expression) if isinstance(node, Name)))


def is_logical(expression: Expression) -> bool:
    return isinstance(expression, Call) and expression.function in (
        *COMPARISONS,
        "&",
        "|",
        "!",
        "%in%",
        "is.na",
    )


def quoted(name: str) -> str:
    if PLAIN_NAME.fullmatch(name) and name[0] != "_" and name not in _R_RESERVED:
        return name
    return "`" + name.replace("\\", "\\\\").replace("`", "\\`") + "`"


def string_literal(text: str) -> str:
    """A double-quoted string that R and Python both read back unchanged."""
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'


def _option(value: Expression) -> str:
    is_flag = isinstance(value, Literal) and value.value in ("TRUE", "FALSE")
    return show(value).strip('"') if is_flag else show(value)


def show(expression: Expression, name: Callable[[str], str] = quoted, outer: int = 0) -> str:
    """The expression as R prints it, with each column written by `name`."""
    match expression:
        case Name(text):
            return name(text)
        case Literal(value):
            return string_literal(value) if isinstance(value, str) else plain(value)
        case Call(operator, (operand,)) if operator in PREFIX_PRECEDENCE:
            strength = PREFIX_PRECEDENCE[operator]
            text = operator + show(operand, name, strength)
        case Call(operator, (left, right)) if operator in PRECEDENCE:
            strength = PRECEDENCE[operator]
            gap = "" if operator in "^/:" else " "
            left_text = show(left, name, strength + (operator == "^"))
            text = f"{left_text}{gap}{operator}{gap}{show(right, name, strength + (operator != '^'))}"
        case Call("pi" | "Inf" as constant, ()):
            return constant
        case Call(function, arguments, keywords):
            data = 1 if function in _WITH_OPTIONS else len(arguments)
            parts = [show(each, name) for each in arguments[:data]] + [
                _option(each) for each in arguments[data:]
            ]
            return (
                f"{function}({', '.join(parts + [f'{key} = {_option(value)}' for key, value in keywords])})"
            )
    return f"({text})" if strength < outer else text
