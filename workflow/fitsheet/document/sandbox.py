"""Jinja environments in which a template can read only what it is given, and cannot run for ever."""

import signal
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial, wraps
from typing import Any

import jinja2
from jinja2.filters import FILTERS as DEFAULT_FILTERS
from jinja2.sandbox import ImmutableSandboxedEnvironment
from markupsafe import Markup

from fitsheet.document import decisions, limits, syntax, vector
from fitsheet.document.calculator import CALCULATOR
from fitsheet.document.extension import BLOCKS, MarkdownExtension
from fitsheet.document.sources import Sources
from fitsheet.document.values import FILTERS, Record, parts_of
from fitsheet.document.vector import Vector
from fitsheet.errors import InputError, nearest, suggestion
from fitsheet.hand.quantity import Count, Typed, derive

MAX_INCLUDES = 100_000
MAX_NESTING = 50
MAX_SECONDS = 120
DEFAULT_OPTIONS: dict[str, Any] = {"autoescape": True, "trim_blocks": True, "lstrip_blocks": True}
# Floating point holds every whole number up to here.
_LARGEST_COUNT = 2**53
_ARITHMETIC = {"+": "add", "-": "subtract", "*": "multiply", "/": "divide", "**": "power"}


class _CompiledTemplates(dict[str, bytes]):
    """Stands in for a memcached client, so that a worker compiles each template once for all students."""

    def set(self, key: str, code: bytes) -> None:
        self[key] = code


_BYTECODE_CACHE = jinja2.MemcachedBytecodeCache(_CompiledTemplates())  # type: ignore[arg-type]


class _Sandbox(syntax.Environment, ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset(("+", "-", "*", "/", "**", "%"))
    n_includes = 0

    def call_binop(self, context: Any, operator: str, left: Any, right: Any) -> Any:
        limits.check_operation(operator, left, right)
        result = super().call_binop(context, operator, left, right)
        kinds = {type(left), type(right)}
        if operator not in _ARITHMETIC or not kinds <= {int, float, Count, Typed}:
            return result
        # These keep their step, so that marking can carry a student's error through it.
        if isinstance(result, float):
            return Typed._of(derive(_ARITHMETIC[operator], left, right)._step)
        if Count in kinds and max(abs(left), abs(right), abs(result)) < _LARGEST_COUNT:
            return Count._of(result, derive(_ARITHMETIC[operator], left, right))
        return result

    def getattr(self, obj: Any, attribute: str) -> Any:
        # A record's own key, such as `values`, wins over the dict's method of that name.
        if isinstance(obj, Record) and attribute in obj:
            return obj[attribute]
        return _limited_method(obj, attribute, super().getattr(obj, attribute))

    def getitem(self, obj: Any, argument: Any) -> Any:
        return _limited_method(obj, argument, super().getitem(obj, argument))

    def join_path(self, template: str, parent: str) -> str:
        """Jinja calls this for every include, which makes it the place to count them."""
        self.n_includes += 1
        # Jinja compiles the body of each template to a function called root.
        depth = sum(frame.f_code.co_name == "root" for frame, _ in traceback.walk_stack(None))
        if depth > MAX_NESTING or self.n_includes > MAX_INCLUDES:
            raise InputError(f"'{template}' is included without end. Check that no template includes itself.")
        return template


def _limited_method(owner: Any, name: Any, value: Any) -> Any:
    """Put a check before a method of text or of a number. Any other value is returned as it is."""
    if not (isinstance(owner, str | bytes | int) and isinstance(name, str) and name in limits.METHODS):
        return value

    def call(*arguments: Any, **options: Any) -> Any:
        limits.check_method(name, owner, [*arguments, *options.values()])
        return value(*arguments, **options)

    return call


def _joined(text: str) -> str:
    limits.check_length(len(text), limits.MAX_TEXT)
    return text


def _unambiguous(operand: Any, variable: Any, name: str) -> Any:
    """Pass on what a filter is given, unless the | could be R's, before a column with the filter's name."""
    if isinstance(variable, Vector) and (vector.is_condition(variable) or vector.is_condition(operand)):
        raise InputError(
            f"'{name}' is both your column and a filter. For R's |, put what follows it in brackets. "
            "For the filter, rename the column."
        )
    return operand


def _keeping_columns(function: Callable[..., Any], **defaults: Any) -> Callable[..., Any]:
    """Make a filter give a column for a column, and not a list, on which * and == mean something else."""
    position = 1 if hasattr(function, "jinja_pass_arg") else 0

    @wraps(function)
    def apply(*arguments: Any, **options: Any) -> Any:
        value = arguments[position]
        if not isinstance(value, Vector):
            return function(*arguments, **options)
        return Vector.of(partial(function, **defaults)(*arguments, **options), value._is_data)

    return apply


@jinja2.pass_environment
def _sum(jinja: jinja2.Environment, values: Any, *arguments: Any, **options: Any) -> Any:
    """Jinja's filter, but a column's sum is the calculator's."""
    if isinstance(values, Vector) and not (arguments or options):
        return CALCULATOR["sum"](values)
    return _ALL_FILTERS["sum"](jinja, values, *arguments, **options)


# The filters that `syntax.py` parses operators into.
_OPERATORS: dict[str, Callable[..., Any]] = {
    "&": vector.both,
    "|": vector.either,
    "!": vector.negation,
    "%in%": vector.is_among,
    syntax.JOINED: _joined,
    syntax.UNAMBIGUOUS: _unambiguous,
}


def _guarded(filters: Mapping[str, Callable[..., Any]]) -> dict[str, Callable[..., Any]]:
    return {name: limits.limited(name, function) for name, function in filters.items()}


_JINJA_FILTERS = _guarded(DEFAULT_FILTERS) | _OPERATORS
_ALL_FILTERS = DEFAULT_FILTERS | FILTERS
_DOCUMENT_FILTERS = {
    **_guarded(FILTERS),
    **{name: _keeping_columns(_ALL_FILTERS[name]) for name in ("sort", "reverse", "select", "reject")},
    "sum": _sum,
    "unique": _keeping_columns(_ALL_FILTERS["unique"], case_sensitive=True),
}


def loader(sources: Sources) -> jinja2.BaseLoader:
    """Return a Jinja loader that knows these sources alone, and names each by its label."""

    def load(name: str) -> tuple[str, str, Callable[[], bool]] | None:
        if name not in sources:
            return None
        # The third item tells Jinja that the template is still up to date.
        return sources[name].text, sources[name].label, lambda: True

    return jinja2.FunctionLoader(load)


def environment(
    sources: Sources, names: Mapping[str, Any] | None = None, **options: Any
) -> jinja2.Environment:
    """Return a sandbox that can read nothing but these sources and names. `options` are Jinja's."""

    class Missing(jinja2.StrictUndefined):
        def __init__(self, hint: str | None = None, **about: Any) -> None:
            super().__init__(hint or _explain_missing(about, [*sandbox.globals, *FILTERS]), **about)

    sandbox = _Sandbox(
        loader=loader(sources),
        undefined=Missing,
        bytecode_cache=_BYTECODE_CACHE,
        **(DEFAULT_OPTIONS | options),
    )
    sandbox.filters.update(_JINJA_FILTERS)
    # Nothing may differ from one build to the next.
    del sandbox.filters["random"]
    del sandbox.globals["lipsum"]
    sandbox.globals.update(names or {})
    return sandbox


def markdown_environment(
    sources: Sources, names: Mapping[str, Any], show: Callable[..., Markup]
) -> jinja2.Environment:
    """Return the sandbox for a document's templates. Whatever they print passes through `show`."""
    n_printed = 0

    # Asking for the context keeps Jinja from printing a constant once and for all when it compiles.
    @jinja2.pass_context
    def show_filter(_context: Any, *arguments: Any) -> Markup:
        nonlocal n_printed
        shown = show(*arguments)
        n_printed += len(shown)
        limits.check_length(n_printed, limits.MAX_TEXT)
        return shown

    sandbox = environment(
        sources, names, trim_blocks=False, lstrip_blocks=False, extensions=[MarkdownExtension]
    )
    sandbox.filters.update(_DOCUMENT_FILTERS, show=show_filter)
    sandbox.filters[decisions.DECIDED] = decisions.decided
    return sandbox


def _explain_missing(about: Mapping[str, Any], known: list[str]) -> str:
    """`about` has the missing name and, if it was looked for in something, that object."""
    name = str(about.get("name"))
    if "obj" in about:
        owner = about["obj"]
        if isinstance(owner, Vector):
            return f"A column has no '{name}'. Use a function of the calculator, as in mean(y)."
        if isinstance(owner, list):
            return f"There is no item {name}: the list has {len(owner)}, counted from 0."
        return f"There is no '{name}' here. {suggestion(name, parts_of(owner))}"
    if name in BLOCKS:
        return f"'{name}' is a block. Write {{% {name} %}} ... {{% end{name} %}}."
    advice = nearest(name, (word for word in known if not word.endswith("_block")))
    return f"'{name}' is not defined here. {advice or 'Check the spelling, or define it with {% set %}.'}"


@contextmanager
def time_limit() -> Iterator[None]:
    """Stop a runaway template. Only processor time counts, so a busy machine changes nothing."""

    def stop(*_: object) -> None:
        raise InputError(f"The template has run for {MAX_SECONDS} seconds, the limit. Shorten its loops.")

    signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, MAX_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
