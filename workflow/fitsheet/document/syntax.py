"""Where a template's syntax went wrong. Jinja says only where it could go no further."""

import re

import jinja2

from fitsheet import formatting as fmt
from fitsheet.errors import suggestion

BLOCKS = ("question", "part", "answer", "callout", "pool", "columns")
_JINJA_BLOCKS = ("if", "for", "macro", "call", "filter", "with", "block", "set")
_TAGS = [each for block in (*BLOCKS, *_JINJA_BLOCKS) for each in (block, f"end{block}")]
_TAGS += ["elif", "else", "include", "import"]
_HINTS = {
    "comment tag": "{# starts a comment, which #} must end.",
    "expected token ':'": "Inside {{ }} or {% %}, write a value without braces of its own.",
    **dict.fromkeys("“”‘’", "Use straight quotation marks inside {{ }} and {% %}."),
    "'^'": "Write a power as ** inside {{ }}.",
}
_SKIPPED = r"\{#.*?#\}|\{%-?\s*raw\b.*?endraw\s*-?%\}"
_TAG = re.compile(rf"(?s){_SKIPPED}|\{{%[-+]?\s*(end)?(\w+)(.*?)%\}}")
_OPENING = re.compile(
    rf"(?s){_SKIPPED}|(\{{[{{%])(?:(?!\{{[{{%] |\n\s*\n).)*?(\}}\}}|%\}}|(?=\{{[{{%] |\n\s*\n|\Z))"
)


def explain(error: jinja2.TemplateSyntaxError, source: str) -> tuple[str, int]:
    """The message and its line. `source` is the template as Jinja got it."""
    message = error.message or ""

    def line_of(match: re.Match[str]) -> int:
        return source.count("\n", 0, match.start()) + 1

    unknown = re.match(r"Encountered unknown tag '(\w+)'", message)
    if unknown and unknown[1] not in _TAGS:
        advice = suggestion(unknown[1].replace("solution", "answer"), _TAGS)
        return f"'{unknown[1]}' is not a known tag. {advice}", error.lineno
    if (unknown or message.startswith("Unexpected end of template")) and (block := _left_open(source)):
        return f"This {block[2]} block is never closed. Add {{% end{block[2]} %}}.", line_of(block)
    if unknown:
        return f"'{unknown[1]}' has no opening tag. Add one or remove it.", error.lineno
    hint = next((hint for sign, hint in _HINTS.items() if sign in message), "")
    earlier = [tag for tag in _OPENING.finditer(source) if tag[1] and line_of(tag) <= error.lineno]
    for tag in earlier if not hint else ():
        if tag[2] != (closing := "}}" if tag[1] == "{{" else "%}"):
            return f"This {tag[1]} is never closed. End it with {closing}.", line_of(tag)
        if _has_open_quote(tag[0]):
            return "A quotation here is never closed. Add its closing mark.", line_of(tag)
    text = fmt.sentence_case(re.sub(r" at [0-9]+$", "", message).rstrip("."))
    return f"{text}. {hint or 'Check its quotes and brackets.'}", error.lineno


def _has_open_quote(tag: str) -> bool:
    return bool(re.search("[\"']", re.sub(r"""(?s)"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'""", "", tag)))


def _left_open(source: str) -> re.Match[str] | None:
    """The opening tag that lacks its end, unless an end tag that lacks its opening comes first."""
    opened: list[re.Match[str]] = []
    for tag in _TAG.finditer(source):
        if tag[2] not in (*BLOCKS, *_JINJA_BLOCKS) or (tag[2] == "set" and "=" in tag[3]):
            continue
        names = [each[2] for each in opened]
        if tag[1] and tag[2] not in names:
            return None
        if tag[1] and names[-1] != tag[2]:
            return opened[-1]
        # These never nest, so a second one shows that the first was left open.
        if not tag[1] and tag[2] in ("question", "part", "answer") and tag[2] in names:
            return opened[-1]
        opened = opened[:-1] if tag[1] else [*opened, tag]
    return opened[-1] if opened else None
