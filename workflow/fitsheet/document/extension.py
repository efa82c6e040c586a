"""What we add to Jinja's syntax for Markdown templates: block tags, and LaTeX that it leaves alone."""

import re
from collections.abc import Iterator
from typing import ClassVar

import jinja2
from jinja2 import nodes
from jinja2.ext import Extension
from jinja2.lexer import Token, TokenStream
from jinja2.parser import Parser

from fitsheet.document import maths
from fitsheet.document.decisions import DecisionCompiler
from fitsheet.document.sources import STRING, TAG, is_in_project, line_of
from fitsheet.document.text import BRACE_SEPARATOR
from fitsheet.document.tracing import TracingCompiler

BLOCKS = ("question", "part", "answer", "callout", "pool", "columns", "notes", "slides")
SPACE_IN_TAG = "Remove the space between { and %"

# The stretches of a template that need preparing, and those to pass over so that nothing in them is.
_STRETCH = re.compile(
    "|".join(
        [
            r"(?P<comment><!--.*?(?:-->|\Z))",
            r"\{%-?\s*raw\b.*?endraw\s*-?%\}",
            r"\{#.*?#\}",
            TAG,
            rf"(?P<spaced_tag>\{{\s+%\s*(?:end)?(?:{'|'.join(BLOCKS)})\b)",
            r"```.*?```",
            r"`[^`\n]+`",
            maths.PATTERN,
            r"\\.",
        ]
    ),
    re.DOTALL,
)
# In a formula, {{ starts a value only before a space and a name, or before a name with a dot or a filter.
_LATEX_BRACE = re.compile(
    r"""\{(?=#)|\{(?=\{)(?!\{-?\s+[\w("'-][^\\{}]*\}\}|\{[A-Za-z_]\w*(?:\.[A-Za-z]|\s*\|\s*\w{2}))"""
)
_COMMENT = re.compile(r"<!--.*?-->|\{#.*?#\}", re.DOTALL)
_BACKSLASH = re.compile(r"""\\(?P<escaped>[\\"']?)""")
_LOWER_TAIL = re.compile(rf"{STRING}|(?P<keyword>\blower\.tail(?=\s*=[^=]))")


def prepare(source: str, name: str | None, filename: str | None = None) -> str:
    """Return a template as Jinja should see it, with every line where it was."""

    def prepare_stretch(match: re.Match[str]) -> str:
        text = match[0]
        if match["spaced_tag"]:
            raise jinja2.TemplateSyntaxError(SPACE_IN_TAG, line_of(match), name, filename)
        if match["comment"]:
            return "{#" + "\n" * text.count("\n") + "#}"
        is_raw = text.endswith(("endraw %}", "endraw -%}"))
        if text.startswith(("{{", "{%")) and not is_raw:
            return _prepare_tag(text)
        is_formula = match.lastgroup is not None
        if is_formula:
            return _LATEX_BRACE.sub("{" + BRACE_SEPARATOR, text)
        return text

    if filename and is_in_project(filename):
        # Its patterns take time to compile, and the built-in templates have no need of them.
        from fitsheet.document.foreign_markup import translate

        source = translate(source, filename)
    return _STRETCH.sub(prepare_stretch, source)


def _without_comments(string: re.Match[str]) -> str:
    return _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), string[0])


def _prepare_tag(tag: str) -> str:
    tag = re.sub(STRING, _without_comments, tag, flags=re.DOTALL)
    # In "$\beta$" the backslash is LaTeX's, not the start of an escape.
    tag = _BACKSLASH.sub(lambda match: match[0] if match["escaped"] else "\\\\", tag)
    # R's keyword is not a valid name.
    return _LOWER_TAIL.sub(lambda match: "lower_tail" if match["keyword"] else match[0], tag)


class _Compiler(DecisionCompiler, TracingCompiler):
    pass


class MarkdownExtension(Extension):
    """Adds our block tags to Jinja, and sends all that a template prints through the filter `show`."""

    tags: ClassVar[set[str]] = set(BLOCKS)  # type: ignore[misc]

    def __init__(self, environment: jinja2.Environment) -> None:
        super().__init__(environment)
        environment.code_generator_class = _Compiler

    def preprocess(self, source: str, name: str | None, filename: str | None = None) -> str:
        """Keep Jinja from misreading LaTeX, and drop the author's comments."""
        return prepare(source, name, filename)

    def filter_stream(self, stream: TokenStream) -> Iterator[Token]:
        """Rewrite {{ x }} as {{ (x) | show(place, is_typed) }}. It is typed if it reads no name."""
        line = 0
        is_typed = True
        previous_type = ""
        for token in stream:
            if token.type == "variable_begin":
                line = token.lineno
                is_typed = True
                yield token
                yield Token(line, "lparen", "(")
            elif token.type == "variable_end":
                yield from _show_filter(token.lineno, f"{stream.filename}, line {line}", is_typed)
                yield token
            else:
                if token.type == "name" and previous_type != "pipe":
                    is_typed = False
                yield token
            previous_type = token.type

    def parse(self, parser: Parser) -> nodes.Node:
        """Turn {% answer %}...{% endanswer %} into a call of `answer_block`, and so for the other tags.

        The body runs only if the callee asks for it.
        """
        stream = parser.stream
        tag = next(stream)
        arguments = []
        keywords = []
        while stream.current.type != "block_end":
            if stream.current.type == "name" and stream.look().type == "assign":
                name = stream.expect("name").value
                stream.expect("assign")
                keywords.append(nodes.Keyword(name, parser.parse_expression()))
            else:
                arguments.append(parser.parse_expression())
            stream.skip_if("comma")
        body = parser.parse_statements((f"name:end{tag.value}",), drop_needle=True)
        call = nodes.Call(nodes.Name(f"{tag.value}_block", "load"), arguments, keywords, None, None)
        return nodes.CallBlock(call, [], [], body).set_lineno(tag.lineno)


def _show_filter(line: int, place: str, is_typed: bool) -> list[Token]:
    """The tokens of `) | show(place, is_typed)`."""
    return [
        Token(line, "rparen", ")"),
        Token(line, "pipe", "|"),
        Token(line, "name", "show"),
        Token(line, "lparen", "("),
        Token(line, "string", place),
        Token(line, "comma", ","),
        Token(line, "name", str(is_typed)),
        Token(line, "rparen", ")"),
    ]
