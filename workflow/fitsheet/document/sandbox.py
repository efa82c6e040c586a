"""Jinja, sandboxed, with errors that name the template and line."""

import re
import signal
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache, lru_cache
from typing import Any, ClassVar

import jinja2
from jinja2 import nodes
from jinja2.ext import Extension
from jinja2.lexer import Token, TokenStream
from jinja2.parser import Parser
from jinja2.sandbox import ImmutableSandboxedEnvironment
from markupsafe import Markup

from fitsheet.document import maths, syntax
from fitsheet.document.calculator import Vector
from fitsheet.document.sources import OWN, Source, Sources
from fitsheet.document.syntax import BLOCKS
from fitsheet.document.text import APART, reveal
from fitsheet.document.values import FILTERS, Record, parts_of
from fitsheet.errors import InputError, nearest, suggestion

MOST_INCLUDES, MOST_NESTING = 100_000, 50
MOST_SECONDS = 120
# The inside of a tag, which a }} within quotes does not end.
_CODE = r"""(?>"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|.)*?"""
_SOURCE = re.compile(
    r"(?P<comment><!--.*?(?:-->|\Z))|\{%-?\s*raw\b.*?endraw\s*-?%\}|\{#.*?#\}"
    rf"|\{{%{_CODE}%\}}|\{{\{{{_CODE}\}}\}}"
    rf"|(?P<broken>\{{\s+%\s*(?:end)?(?:{'|'.join(BLOCKS)})\b)|```.*?```|`[^`\n]+`|{maths.PATTERN}|\\.",
    re.DOTALL,
)
# In a formula, {{ starts a value only before a space and a name, or before a name with a dot or a filter.
_LATEX_BRACE = re.compile(
    r"""\{(?=#)|\{(?=\{)(?!\{-?\s+[\w("'-][^\\{}]*\}\}|\{[A-Za-z_]\w*(?:\.[A-Za-z]|\s*\|\s*\w{2}))"""
)
_R_KEYWORD = re.compile(r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|(\blower\.tail(?=\s*=[^=]))""")
_LEADING_FUNCTION_NAME = re.compile(r"^[\w.<>]*?(\w+?)(_block)?\(\) ")


class _Blocks(Extension):
    """Turns {% answer %}...{% endanswer %} into a call whose body runs only if the callee asks for it."""

    tags: ClassVar[set[str]] = set(BLOCKS)  # type: ignore[misc]

    def preprocess(self, source: str, name: str | None, filename: str | None = None) -> str:
        def prepare(match: re.Match[str]) -> str:
            if match["broken"]:
                line = source.count("\n", 0, match.start()) + 1
                raise jinja2.TemplateSyntaxError("Remove the space between { and %", line, name, filename)
            if match["comment"]:
                return "{#" + "\n" * match[0].count("\n") + "#}"
            if match[0].startswith(("{{", "{%")) and not match[0].endswith(("endraw %}", "endraw -%}")):
                # In "$\beta$" the backslash is LaTeX's, not the start of an escape.
                code = re.sub(r"""\\([\\"']?)""", lambda found: found[0] if found[1] else "\\\\", match[0])
                return _R_KEYWORD.sub(lambda found: "lower_tail" if found[1] else found[0], code)
            return _LATEX_BRACE.sub(f"{{{APART}", match[0]) if match.lastgroup else match[0]

        return _SOURCE.sub(prepare, source)

    def filter_stream(self, stream: TokenStream) -> Iterator[Token]:
        """{{ x }} becomes {{ (x) | show(place, is_typed) }}. It is typed if it reads no name."""
        line, is_typed, last = 0, True, ""
        for token in stream:
            if token.type == "variable_end":
                call = [("rparen", ")"), ("pipe", "|"), ("name", "show"), ("lparen", "(")]
                call += [
                    ("string", f"{stream.filename}, line {line}"),
                    ("comma", ","),
                    ("name", str(is_typed)),
                ]
                yield from (Token(token.lineno, *each) for each in (*call, ("rparen", ")")))
            yield token
            is_typed &= token.type != "name" or last == "pipe"
            if (last := token.type) == "variable_begin":
                line, is_typed = token.lineno, True
                yield Token(line, "lparen", "(")

    def parse(self, parser: Parser) -> nodes.Node:
        tag = next(parser.stream)
        arguments, options = [], []
        while parser.stream.current.type != "block_end":
            if parser.stream.current.type == "name" and parser.stream.look().type == "assign":
                name = next(parser.stream).value
                next(parser.stream)
                options.append(nodes.Keyword(name, parser.parse_expression()))
            else:
                arguments.append(parser.parse_expression())
            parser.stream.skip_if("comma")
        body = parser.parse_statements((f"name:end{tag.value}",), drop_needle=True)
        call = nodes.Call(nodes.Name(f"{tag.value}_block", "load"), arguments, options, None, None)
        return nodes.CallBlock(call, [], [], body).set_lineno(tag.lineno)


class _Compiled(dict[str, bytes]):
    """A worker compiles each template once, however many students it serves."""

    def set(self, key: str, code: bytes) -> None:
        self[key] = code


_FOR_HTML: dict[str, Any] = {"autoescape": True, "trim_blocks": True, "lstrip_blocks": True}
_COMPILED = jinja2.MemcachedBytecodeCache(_Compiled())  # type: ignore[arg-type]


class _Sandbox(ImmutableSandboxedEnvironment):
    includes = 0

    def getattr(self, obj: Any, attribute: str) -> Any:
        if isinstance(obj, Record) and attribute in obj:
            return obj[attribute]
        return super().getattr(obj, attribute)

    def join_path(self, template: str, parent: str) -> str:
        self.includes += 1
        depth = sum(frame.f_code.co_name == "root" for frame, _ in traceback.walk_stack(None))
        if depth > MOST_NESTING or self.includes > MOST_INCLUDES:
            raise InputError(f"'{template}' is included without end. Check that no template includes itself.")
        return template


def environment(
    sources: Sources, names: Mapping[str, Any] | None = None, **options: Any
) -> jinja2.Environment:
    """An environment that can read nothing but these sources."""

    class Missing(jinja2.StrictUndefined):
        def __init__(self, hint: str | None = None, **about: Any) -> None:
            super().__init__(hint or _explain_missing(about, list(sandbox.globals)), **about)

    def load(name: str) -> tuple[str, str, Callable[[], bool]] | None:
        return (*sources[name], lambda: True) if name in sources else None

    settings = _FOR_HTML | options
    sandbox = _Sandbox(
        loader=jinja2.FunctionLoader(load), undefined=Missing, bytecode_cache=_COMPILED, **settings
    )
    # Nothing may differ from one build to the next.
    del sandbox.filters["random"], sandbox.globals["lipsum"]
    sandbox.globals.update(names or {})
    return sandbox


@lru_cache(maxsize=4)
def _built_in_environment(sources: frozenset[tuple[str, Source]]) -> jinja2.Environment:
    found = dict(sources)
    return jinja2.Environment(
        loader=jinja2.FunctionLoader(lambda name: (*found[name], lambda: True)),
        undefined=jinja2.StrictUndefined,
        **_FOR_HTML,
    )


def page_environment(sources: Sources) -> jinja2.Environment:
    """Our own page and components need no sandbox, whose checks take half the time of writing a table."""
    templates = {name: source for name, source in sources.items() if name.endswith(".j2")}
    if any(source.label.startswith(OWN) for source in templates.values()):
        return environment(sources)
    return _built_in_environment(frozenset(templates.items()))


def markdown_environment(
    sources: Sources, names: Mapping[str, Any], show: Callable[..., Markup]
) -> jinja2.Environment:
    sandbox = environment(sources, names, trim_blocks=False, lstrip_blocks=False, extensions=[_Blocks])
    # Asking for the context keeps Jinja from printing a constant once and for all when it compiles.
    sandbox.filters.update(FILTERS, show=jinja2.pass_context(lambda _, *arguments: show(*arguments)))
    return sandbox


@cache
def parse_template(name: str, source: Source) -> nodes.Template:
    with located_errors({name: source}):
        is_markdown = not name.endswith((".html.j2", "/r.j2", "/python.j2"))
        return jinja2.Environment(extensions=[_Blocks] if is_markdown else []).parse(
            source.text, name, source.label
        )


def _explain_missing(about: Mapping[str, Any], known: list[str]) -> str:
    name = str(about.get("name"))
    if "obj" not in about:
        if name in BLOCKS:
            return f"'{name}' is a block. Write {{% {name} %}} ... {{% end{name} %}}."
        advice = nearest(name, (each for each in known if not each.endswith("_block")))
        return f"'{name}' is not defined here. {advice or 'Check the spelling, or define it with {% set %}.'}"
    if isinstance(about["obj"], list | Vector):
        return f"There is no item {name}: the list has {len(about['obj'])}, counted from 0."
    return f"There is no '{name}' here. {suggestion(name, parts_of(about['obj']))}"


@contextmanager
def time_limit() -> Iterator[None]:
    """Stop a runaway template. Only processor time counts, so a busy machine changes nothing."""

    def stop(*_: object) -> None:
        raise InputError(f"The template has run for {MOST_SECONDS} seconds, the limit. Shorten its loops.")

    signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, MOST_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


@contextmanager
def located_errors(sources: Sources) -> Iterator[None]:
    """Blame a failure on the innermost line of the author's own templates, or else of the built-in ones."""
    try:
        yield
    except jinja2.TemplateSyntaxError as error:
        label = error.filename or error.name
        text = next((source.text for source in sources.values() if source.label == label), "")
        # Preparing it is what fails where a tag has a space in it.
        text = (
            "" if "Remove the space" in str(error) else _Blocks(jinja2.Environment()).preprocess(text, label)
        )
        message, line = syntax.explain(error, text)
        raise InputError(message, f"{label}, line {line}") from None
    except (
        InputError,
        jinja2.TemplateError,
        ArithmeticError,
        LookupError,
        RecursionError,
        TypeError,
        ValueError,
        AttributeError,
    ) as error:
        labels = {label for _, label in sources.values()}
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename in labels]
        own = [frame for frame in frames if frame.filename.startswith(OWN)] or frames
        place = f"{own[-1].filename}, line {own[-1].lineno}" if own else None
        if isinstance(error, InputError):
            raise InputError(reveal(error.message), error.place or place) from None
        if not own:
            raise
        if isinstance(error, jinja2.TemplateNotFound):
            raise InputError(
                f"There is no template '{error.name}'. Write its name in quotes.", place
            ) from None
        if isinstance(error, RecursionError):
            raise InputError("A macro calls itself without end. Give it a way to stop.", place) from None
        message = _LEADING_FUNCTION_NAME.sub(r"\1 ", reveal(str(error)))
        raise InputError(
            message if message.endswith((".", "?")) else f"{message}. See the template reference.", place
        ) from None
