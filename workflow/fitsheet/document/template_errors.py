"""Turn a template's failure into a message that names the line at fault and the fix."""

import re
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

import jinja2
from jinja2.sandbox import MAX_RANGE

from fitsheet import formatting as fmt
from fitsheet.document.extension import BLOCKS, SPACE_IN_TAG, prepare
from fitsheet.document.sources import Sources, is_in_project, line_of
from fitsheet.document.syntax import TOO_DEEP
from fitsheet.document.text import reveal
from fitsheet.errors import InputError, suggestion

# What a mistake in a template can raise while it runs.
_RUNTIME_ERRORS = (
    jinja2.TemplateError,
    ArithmeticError,
    LookupError,
    MemoryError,
    RecursionError,
    TypeError,
    ValueError,
    AttributeError,
)
# Python's "Questions.part_block() ", which the author knows as "part".
_LEADING_FUNCTION_NAME = re.compile(r"^[\w.<>]*?(\w+?)(_block)?\(\) ")

_ALL_BLOCKS = (*BLOCKS, "if", "for", "macro", "call", "filter", "with", "block", "set")
_NEVER_NESTED = ("question", "part", "answer")
_KNOWN_TAGS = [
    *(tag for block in _ALL_BLOCKS for tag in (block, f"end{block}")),
    "elif",
    "else",
    "include",
    "import",
]
# Advice, by the words in Jinja's message that call for it.
_HINTS = {
    "comment tag": "{# starts a comment, which #} must end.",
    "expected token ':'": "Inside {{ }} or {% %}, write a value without braces of its own.",
    **dict.fromkeys("“”‘’", "Use straight quotation marks inside {{ }} and {% %}."),
    "unexpected '.'": "Write a 0 before a decimal point, as in 0.9.",
    "'^'": "Write a power as ** inside {{ }}.",
    "unexpected '&'": "Write one & between two conditions.",
    "unexpected '|'": "Write one | between two conditions, or before the name of a filter.",
    "unexpected '~'": "Write ! before a condition to negate it.",
    "statically nested": "Move the inner loops into a macro.",
}
_COMMENT_OR_RAW = r"\{#.*?#\}|\{%-?\s*raw\b.*?endraw\s*-?%\}"
_BLOCK_TAG = re.compile(rf"(?s){_COMMENT_OR_RAW}|\{{%[-+]?\s*(?P<end>end)?(?P<name>\w+)(?P<rest>.*?)%\}}")
# A tag is taken to have run out where another starts, or at an empty line.
_RUNS_OUT = r"\{[{%] |\n\s*\n"
_DELIMITED = re.compile(
    rf"(?s){_COMMENT_OR_RAW}|(?P<opening>\{{[{{%])(?:(?!{_RUNS_OUT}).)*?"
    rf"(?P<closing>\}}\}}|%\}}|(?={_RUNS_OUT}|\Z))"
)
_CLOSED_STRING = re.compile(r"""(?s)"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'""")


@contextmanager
def located_errors(sources: Sources) -> Iterator[None]:
    """Raise a failure in one of these templates as an InputError that names its line."""
    try:
        yield
    except jinja2.TemplateSyntaxError as error:
        label = error.filename or error.name
        message, line = _explain_syntax(error, _as_jinja_saw_it(error, sources))
        raise InputError(message, f"{label}, line {line}") from None
    except InputError as error:
        raise InputError(reveal(error.message), error.place or _failing_line(error, sources)) from None
    except _RUNTIME_ERRORS as error:
        place = _failing_line(error, sources)
        if place is None:
            raise
        raise InputError(_explain_runtime(error), place) from None


def _failing_line(error: Exception, sources: Sources) -> str | None:
    """The innermost line of the author's own templates in the traceback, or else of the built-in ones."""
    labels = {source.label for source in sources.values()}
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename in labels]
    if not frames:
        return None
    in_project = [frame for frame in frames if is_in_project(frame.filename)]
    innermost = (in_project or frames)[-1]
    return f"{innermost.filename}, line {innermost.lineno}"


def _explain_runtime(error: Exception) -> str:
    if isinstance(error, jinja2.TemplateNotFound):
        return f"There is no template '{error.name}'. Write its name in quotes."
    if isinstance(error, RecursionError):
        return "A macro calls itself without end. Give it a way to stop."
    if isinstance(error, MemoryError):
        return "This needs more memory than there is. Make it smaller."
    if isinstance(error, OverflowError) and "MAX_RANGE" in str(error):
        return f"A range can have at most {MAX_RANGE:,} numbers. Make it shorter."
    if isinstance(error, OverflowError):
        return "This number is too large to calculate with. Check the formula."
    message = _LEADING_FUNCTION_NAME.sub(r"\1 ", reveal(str(error)))
    if message.endswith((".", "?")):
        return message
    return f"{message}. See the template reference."


def _as_jinja_saw_it(error: jinja2.TemplateSyntaxError, sources: Sources) -> str:
    if error.message == SPACE_IN_TAG:
        # Preparing the text is what failed, so Jinja saw nothing.
        return ""
    label = error.filename or error.name
    text = next((source.text for source in sources.values() if source.label == label), "")
    return prepare(text, label)


def _explain_syntax(error: jinja2.TemplateSyntaxError, source: str) -> tuple[str, int]:
    """Return a message and its line. Jinja says only where it could go no further, which may be far below."""
    message = error.message or ""
    if message == TOO_DEEP:
        return f"{message}.", error.lineno
    unknown = re.match(r"Encountered unknown tag '(?P<tag>\w+)'", message)
    if unknown and unknown["tag"] not in _KNOWN_TAGS:
        advice = suggestion(unknown["tag"].replace("solution", "answer"), _KNOWN_TAGS)
        return f"'{unknown['tag']}' is not a known tag. {advice}", error.lineno
    if unknown or message.startswith("Unexpected end of template"):
        block = _unclosed_block(source)
        if block:
            name = block["name"]
            return f"This {name} block is never closed. Add {{% end{name} %}}.", line_of(block)
    if unknown:
        return f"'{unknown['tag']}' has no opening tag. Add one or remove it.", error.lineno

    hint = next((hint for words, hint in _HINTS.items() if words in message), None)
    if hint is None:
        unclosed = _unclosed_delimiter(source, error.lineno)
        if unclosed:
            return unclosed
        hint = "Check its quotes and brackets."
    without_position = re.sub(r" at [0-9]+$", "", message).rstrip(".")
    return f"{fmt.sentence_case(without_position)}. {hint}", error.lineno


def _unclosed_delimiter(source: str, last_line: int) -> tuple[str, int] | None:
    """Return a message and its line for the first {{, {% or quotation up to `last_line` that is left open."""
    for tag in _DELIMITED.finditer(source):
        if not tag["opening"] or line_of(tag) > last_line:
            continue
        closing = "}}" if tag["opening"] == "{{" else "%}"
        if tag["closing"] != closing:
            return f"This {tag['opening']} is never closed. End it with {closing}.", line_of(tag)
        if re.search("[\"']", _CLOSED_STRING.sub("", tag[0])):
            return "A quotation here is never closed. Add its closing mark.", line_of(tag)
    return None


def _unclosed_block(source: str) -> re.Match[str] | None:
    """Return the opening tag that lacks its end, unless an end tag that lacks its opening comes first."""
    opened: list[re.Match[str]] = []
    for tag in _BLOCK_TAG.finditer(source):
        name = tag["name"]
        is_assignment = name == "set" and "=" in tag["rest"]
        if name not in _ALL_BLOCKS or is_assignment:
            continue
        open_names = [opening["name"] for opening in opened]
        if not tag["end"]:
            if name in _NEVER_NESTED and name in open_names:
                return opened[-1]
            opened.append(tag)
        elif name not in open_names:
            return None
        elif name != open_names[-1]:
            return opened[-1]
        else:
            opened.pop()
    return opened[-1] if opened else None
