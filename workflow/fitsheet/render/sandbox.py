"""Jinja, sandboxed, with errors that name the template and line."""

import re
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, ClassVar

import jinja2
from jinja2 import nodes
from jinja2.bccache import Bucket
from jinja2.ext import Extension
from jinja2.parser import Parser
from jinja2.sandbox import ImmutableSandboxedEnvironment
from markupsafe import Markup

from fitsheet import formatting as fmt
from fitsheet.errors import InputError, suggestion
from fitsheet.render import maths
from fitsheet.render.text import VALUE_END, VALUE_START, protect, reveal

BLOCKS = ("question", "part", "answer", "callout")
_JINJA_TAGS = (
    "if",
    "elif",
    "else",
    "endif",
    "for",
    "endfor",
    "set",
    "include",
    "import",
    "macro",
    "endmacro",
)
_HINTS = {
    "comment tag": "{# starts a comment, which #} must end.",
    "expected token ':'": "Inside {{ }} or {% %}, write a value without braces of its own.",
    **dict.fromkeys("“”‘’", "Use straight quotation marks inside {{ }} and {% %}."),
    "'^'": "Write a power as ** inside {{ }}.",
}
_SOURCE = re.compile(
    r"(?P<comment><!--.*?(?:-->|\Z))|\{%-?\s*raw\b.*?endraw\s*-?%\}|\{#.*?#\}|\{%.*?%\}|\{\{.*?\}\}"
    rf"|(?P<broken>\{{\s+%\s*(?:end)?(?:{'|'.join(BLOCKS)})\b)|```.*?```|`[^`\n]+`|{maths.PATTERN}|\\.",
    re.DOTALL,
)
# In a formula, {{ starts a value only before a space and a name, or before a name with a dot or a filter.
_LATEX_BRACE = re.compile(
    r"""\{(?=#)|\{(?=\{)(?!\{-?\s+[\w("'-][^\\{}]*\}\}|\{[A-Za-z_]\w*(?:\.[A-Za-z]|\s*\|\s*\w{2}))"""
)
_LEADING_FUNCTION_NAME = re.compile(r"^[\w.<>]*?(\w+?)(_block)?\(\) ")


class Record(dict[str, Any]):
    """Saved results as a template sees them: data with no methods of their own."""

    @classmethod
    def of(cls, value: Any) -> Any:
        if isinstance(value, dict):
            return cls({key: cls.of(item) for key, item in value.items()})
        return [cls.of(item) for item in value] if isinstance(value, list | tuple) else value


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
                return re.sub(r"""\\([\\"']?)""", lambda found: found[0] if found[1] else "\\\\", match[0])
            return _LATEX_BRACE.sub("{ ", match[0]) if match.lastgroup else match[0]

        return _SOURCE.sub(prepare, source)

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
        try:
            body = parser.parse_statements((f"name:end{tag.value}",), drop_needle=True)
        except jinja2.TemplateSyntaxError as error:
            if re.search(
                rf"(end of template|unknown tag 'end({'|'.join(BLOCKS)}|if|for)').*needs to be "
                rf"closed is '{tag.value}'|nesting mistake.*currently looking for 'end{tag.value}'",
                str(error),
            ):
                parser.fail(f"This {tag.value} block is never closed. Add {{% end{tag.value} %}}", tag.lineno)
            raise
        if tag.value == "answer":
            typed = " ".join(text.data for node in body for text in node.find_all(nodes.TemplateData))
            options.append(nodes.Keyword("typed", nodes.Const(typed)))
        call = nodes.Call(nodes.Name(f"{tag.value}_block", "load"), arguments, options, None, None)
        return nodes.CallBlock(call, [], [], body).set_lineno(tag.lineno)


class _Compiled(jinja2.BytecodeCache):
    """A worker compiles each version of a template once, however many students it serves."""

    by_name: ClassVar[dict[str, tuple[str, Any]]] = {}

    def load_bytecode(self, bucket: Bucket) -> None:
        checksum, code = self.by_name.get(bucket.key, ("", None))
        bucket.code = code if checksum == bucket.checksum else None

    def dump_bytecode(self, bucket: Bucket) -> None:
        self.by_name[bucket.key] = (bucket.checksum, bucket.code)


class _Sandbox(ImmutableSandboxedEnvironment):
    def getattr(self, obj: Any, attribute: str) -> Any:
        if isinstance(obj, Record) and attribute in obj:
            return obj[attribute]
        return super().getattr(obj, attribute)


def _print(value: Any) -> Markup:
    """What {{ }} puts on the page."""
    if isinstance(value, Markup):
        return value
    if isinstance(value, jinja2.Undefined):
        return Markup(str(value))  # raises, unless it comes from an `if` with no `else`
    if not isinstance(value, str | int | float | None) and not hasattr(value, "_printed"):
        parts = (
            list(value)
            if isinstance(value, dict)
            else [name for name in dir(value) if not name.startswith("_")]
        )
        advice = (
            "Add () to call it." if callable(value) else f"Print one of its parts: {', '.join(parts[:12])}."
        )
        raise InputError(
            "This is not a number or text, so it cannot be printed. "
            f"{'Use | series for a list.' if isinstance(value, list) else advice}"
        )
    text = protect(as_text(getattr(value, "_printed", value)))
    return Markup(f"{VALUE_START}{text}{VALUE_END}" if text else "")


def as_text(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return fmt.number(value, 0) if not 1900 <= value <= 2100 else str(value)
    return fmt.number(value) if isinstance(value, float | None) else str(value)


def environment(
    sources: Mapping[str, tuple[str, str]], names: Mapping[str, Any], markdown: bool
) -> jinja2.Environment:
    """`sources` maps a template's name to its text and to what messages call it. Nothing else can be read."""
    assigned = [name for text, _ in sources.values() for name in re.findall(r"\{%-?\s*set\s+(\w+)", text)]

    class Missing(jinja2.StrictUndefined):
        @property
        def _undefined_message(self) -> str:
            name, owner = str(self._undefined_name), self._undefined_obj
            if self._undefined_hint:
                return self._undefined_hint
            if name in BLOCKS:
                return f"'{name}' is a block. Write {{% {name} %}} ... {{% end{name} %}}."
            if owner is jinja2.utils.missing:
                known = [each for each in (*names, *assigned) if not each.endswith("_block") and each != name]
                return f"'{name}' is not defined here. {suggestion(name, known)}"
            if isinstance(owner, list):
                return f"There is no item {name}: the list has {len(owner)}, counted from 0."
            known = (
                list(owner)
                if isinstance(owner, dict)
                else [each for each in dir(owner) if not each.startswith("_")]
            )
            return f"There is no '{name}' here. {suggestion(name, known)}"

    def load(name: str) -> tuple[str, str, Callable[[], bool]] | None:
        return (*sources[name], lambda: True) if name in sources else None

    sandbox = _Sandbox(
        loader=jinja2.FunctionLoader(load),
        autoescape=True,
        undefined=Missing,
        trim_blocks=not markdown,
        lstrip_blocks=not markdown,
        bytecode_cache=_Compiled(),
        extensions=[_Blocks] if markdown else [],
        finalize=_print if markdown else None,
    )
    # Nothing may differ from one build to the next.
    del sandbox.filters["random"], sandbox.globals["lipsum"]
    sandbox.globals.update(names)
    return sandbox


def _explain_syntax(message: str) -> str:
    if unknown := re.match(r"Encountered unknown tag '(\w+)'", message):
        tag, tags = unknown[1], [*BLOCKS, *(f"end{block}" for block in BLOCKS), *_JINJA_TAGS]
        if tag in tags:
            return f"'{tag}' has no opening tag. Add one or remove it."
        return f"'{tag}' is not a known tag. {suggestion(tag.replace('solution', 'answer'), tags)}"
    hint = next((hint for sign, hint in _HINTS.items() if sign in message), "Check its quotes and brackets.")
    return f"{fmt.sentence_case(re.sub(r' at [0-9]+$', '', message).rstrip('.'))}. {hint}"


@contextmanager
def located_errors(sources: Mapping[str, tuple[str, str]]) -> Iterator[None]:
    """Blame a failure on the innermost line of the author's own templates, or else of the built-in ones."""
    try:
        yield
    except jinja2.TemplateSyntaxError as error:
        label = error.filename or error.name
        raise InputError(_explain_syntax(error.message or ""), f"{label}, line {error.lineno}") from None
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
        own = [frame for frame in frames if frame.filename.startswith("templates/")] or frames
        place = f"{own[-1].filename}, line {own[-1].lineno}" if own else None
        if isinstance(error, InputError):
            raise InputError(reveal(error.message), error.place or place) from None
        if not own:
            raise
        if isinstance(error, jinja2.TemplateNotFound):
            raise InputError(
                f"There is no template '{error.name}'. Write its name in quotes.", place
            ) from None
        message = _LEADING_FUNCTION_NAME.sub(r"\1 ", reveal(str(error)))
        raise InputError(
            message if message.endswith((".", "?")) else f"{message}. See the template reference.", place
        ) from None
