"""Let text and rounded numbers remember the computed values that they were made from.

Every filter of a template runs through `traced`, and so do `~`, `+`, `%` and the methods of text, which
`TracingCompiler` rewrites. The check for leaks can then know an answer however it was printed.
"""

import math
import operator
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import wraps
from typing import Any

import jinja2
from jinja2 import nodes
from jinja2.compiler import CodeGenerator, Frame
from jinja2.sandbox import SandboxedFormatter
from jinja2.visitor import NodeTransformer
from markupsafe import Markup

from fitsheet import formatting as fmt
from fitsheet.document.text import Verbatim, reveal
from fitsheet.hand.quantity import Quantity, Typed

_TEXT_METHODS = {name for name in dir(str) if not name.startswith("_")}
_NUMBER = re.compile(
    r"(?P<digits>(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.(?P<decimals>\d+))?)"
    r"(?:[eE](?P<power>[-+]\d{2,3})|(?P<percent>%))?"
)


class Traced(str):
    """Text with the computed values behind its numbers. The underscore hides them from templates."""

    _sources: Mapping[str, list[float]] = {}

    def __getitem__(self, index: Any) -> Any:
        return remembering(super().__getitem__(index), [self])


class _TracedVerbatim(Traced, Verbatim):
    pass


class _TracedMarkup(Traced, Markup):
    pass


class _Whole(int):
    """A whole number that was cut from a computed value."""

    _source: float


def _keeping_source(operation: Callable[..., float]) -> Any:
    """Make a method of `_Rounded` that does to the source what it does to the rounded value."""

    def method(self: "_Rounded", *others: Any) -> Any:
        result = getattr(Quantity, f"__{operation.__name__}__")(self, *others)
        if not isinstance(result, Quantity):
            return result
        return rounded_from(operation(self._source, *map(float, others)), result)

    return method


class _Rounded(Quantity):
    """A rounded value, which can be turned into a percentage or change its sign and still be known."""

    _source: float

    __mul__ = _keeping_source(operator.mul)
    __rmul__ = __mul__
    __truediv__ = _keeping_source(operator.truediv)
    __neg__ = _keeping_source(operator.neg)
    __abs__ = _keeping_source(operator.abs)


def source_of(value: Any) -> float | None:
    """Return the computed value that a number is, or was rounded from. A typed number or a datum has none."""
    if isinstance(value, _Rounded | _Whole):
        return value._source
    if not isinstance(value, Quantity) or isinstance(value, Typed) or not math.isfinite(value):
        return None
    # A datum is a bare Quantity that prints as it was given.
    is_datum = type(value) is Quantity and value._printed and fmt.is_round(value)
    return None if is_datum else float(value)


def sources_of(text: str) -> fmt.Printed:
    """Return the computed values that some text is known to show, by their digits."""
    return dict(text._sources) if isinstance(text, Traced) else {}


def rounded_from(source: float | None, number: Any) -> Any:
    """Return a copy of a number that remembers this source, if there is one."""
    if source is None:
        return number
    copy = _Whole(number) if isinstance(number, int) else _Rounded(number)
    if isinstance(number, Quantity):
        vars(copy).update(vars(number), _step=number._step)
    copy._source = source
    return copy


def with_sources(text: str, sources: fmt.Printed) -> Any:
    """Return text of the same kind that remembers these values."""
    if not sources:
        return text
    kind: type[Traced] = Traced
    if isinstance(text, Verbatim):
        kind = _TracedVerbatim
    elif isinstance(text, Markup):
        kind = _TracedMarkup
    copy = kind(text)
    copy._sources = sources
    return copy


def remembering(result: Any, inputs: Iterable[Any]) -> Any:
    """Return the result of an operation, with the sources of its inputs that its text shows."""
    if not isinstance(result, str):
        return result
    numbers = list(_NUMBER.finditer(reveal(result)))
    if not numbers:
        return result
    items = list(_items(inputs))
    if any(item is result for item in items):
        # It was only picked out.
        return result

    shown = [_digits(number) for number in numbers]
    sources = {digits: list(values) for digits, values in sources_of(result).items()}
    for item in items:
        if isinstance(item, Traced):
            for digits, values in item._sources.items():
                for remnant in _remnants(digits, shown, item):
                    sources.setdefault(remnant, []).extend(values)
            continue
        source = source_of(item)
        if source is not None:
            for digits, scale in _showing(abs(float(item)), numbers)[:1]:
                sources.setdefault(digits, []).append(scale * abs(source))
    return with_sources(result, {digits: sorted(set(values)) for digits, values in sources.items()})


def _items(values: Iterable[Any]) -> Iterator[Any]:
    """The numbers and texts among some values, and within their lists and columns."""
    for value in values:
        if isinstance(value, str | int | float):
            yield value
        elif isinstance(value, Mapping):
            yield from _items(value.values())
        elif isinstance(value, Iterable) and not isinstance(value, jinja2.Undefined | Iterator):
            yield from _items(value)


def _digits(number: re.Match[str]) -> str:
    return number["digits"].replace(",", "")


def _remnants(digits: str, shown: list[str], original: str) -> list[str]:
    """What became of a number when its text was edited, say by cutting it or by giving it a decimal comma."""
    if digits in shown:
        return [digits]
    others = {_digits(number) for number in _NUMBER.finditer(reveal(original))}
    figures = digits.replace(".", "")
    return [piece for piece in shown if piece not in others and piece.replace(".", "") in figures]


def _showing(size: float, numbers: list[re.Match[str]]) -> list[tuple[str, int]]:
    """The digits and scale of each number that is this one, rounded or cut short. The nearest comes first."""
    candidates = []
    for number in numbers:
        value = float(f"{_digits(number)}e{number['power'] or 0}")
        last_place = int(number["power"] or 0) - len(number["decimals"] or "")
        for scale in (1, 100) if number["percent"] else (1,):
            error = abs(value - scale * size)
            if error < max(float(f"1e{last_place}"), math.ulp(size)):
                candidates.append((error, _digits(number), scale))
    return [(digits, scale) for _, digits, scale in sorted(candidates)]


def traced(function: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap a filter, so that any text that it makes remembers its sources."""

    @wraps(function)
    def apply(*arguments: Any, **options: Any) -> Any:
        return remembering(function(*arguments, **options), [*arguments, options])

    return apply


def joining(function: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap a function that puts texts together, as `traced` does.

    Jinja would escape the author's text as HTML wherever it meets Markup, such as a blank. Ours is Markdown,
    so the function is given plain text, and its result becomes Markup afterwards.
    """

    @wraps(function)
    def apply(*arguments: Any, **options: Any) -> Any:
        # What `map` gives can be read only once.
        inputs = [list(argument) if isinstance(argument, Iterator) else argument for argument in arguments]
        has_markup = any(isinstance(item, Markup) for item in _items([*inputs, options]))
        if has_markup:
            result = function(*_unmarked(inputs), **_unmarked(options))
        else:
            result = function(*inputs, **options)

        def finished(piece: Any) -> Any:
            if has_markup and isinstance(piece, str):
                piece = Markup(piece)
            return remembering(piece, [*inputs, options])

        # Splitting gives several texts.
        return type(result)(map(finished, result)) if type(result) in (list, tuple) else finished(result)

    return apply


def _unmarked(value: Any) -> Any:
    if isinstance(value, Markup):
        return str.__str__(value)
    if type(value) in (list, tuple):
        return type(value)(map(_unmarked, value))
    if type(value) is dict:
        return {key: _unmarked(item) for key, item in value.items()}
    return value


@joining
def _concatenate(*parts: Any) -> str:
    return "".join(map(str, parts))


@jinja2.pass_context
def _operate(context: Any, left: Any, sign: str, right: Any) -> Any:
    def operate(left: Any, right: Any) -> Any:
        return context.environment.call_binop(context, sign, left, right)

    return joining(operate)(left, right) if isinstance(left, str) else operate(left, right)


@jinja2.pass_context
def _call_method(context: Any, owner: Any, name: str, /, *arguments: Any, **options: Any) -> Any:
    sandbox = context.environment

    def call(owner: Any, /, *arguments: Any, **options: Any) -> Any:
        return sandbox.call(context, sandbox.getattr(owner, name), *arguments, **options)

    if not isinstance(owner, str):
        return call(owner, *arguments, **options)
    result = joining(call)(owner, *arguments, **options)
    if name != "format":
        return result
    # A field such as {0.se} prints a part of an argument.
    formatter = SandboxedFormatter(sandbox)
    fields = [field for _, field, _, _ in formatter.parse(owner) if field and re.match(r"\w+[.\[]", field)]
    parts = [formatter.get_field(field, arguments, options)[0] for field in fields]
    return remembering(result, parts)


# The filters that rewritten operators call. A template cannot spell their names.
OPERATORS: dict[str, Callable[..., Any]] = {
    "a ~ b": _concatenate,
    "a + b": _operate,
    "method()": _call_method,
}


class _Rewriter(NodeTransformer):
    def generic_visit(self, node: nodes.Node, *args: Any, **kwargs: Any) -> nodes.Node:
        """Rewrite a node's children, and then the node if it can make text."""
        if isinstance(node, nodes.CallBlock):
            # Jinja needs this one to stay a call.
            super().generic_visit(node.call)
            node.body = [self.visit(child) for child in node.body]
            return node
        match super().generic_visit(node):
            case nodes.Concat(nodes=[first, *rest]):
                call = nodes.Filter(first, "a ~ b", rest, [], None, None)
            case nodes.Add() | nodes.Mod() as operation:
                operands = [nodes.Const(operation.operator), operation.right]
                call = nodes.Filter(operation.left, "a + b", operands, [], None, None)
            case nodes.Call(node=nodes.Getattr(node=owner, attr=name)) as old if name in _TEXT_METHODS:
                arguments = [nodes.Const(name), *old.args]
                call = nodes.Filter(owner, "method()", arguments, old.kwargs, old.dyn_args, old.dyn_kwargs)
            case _:
                return node
        call.lineno = node.lineno
        return call


class TracingCompiler(CodeGenerator):
    """Compiles a template so that each way of making text goes through one of the `OPERATORS`."""

    def visit_Template(self, node: nodes.Template, frame: Frame | None = None) -> None:
        """Rewrite the syntax tree, and compile that."""
        super().visit_Template(_Rewriter().visit(node).set_environment(self.environment), frame)
