"""Keep users' text as text.

A label such as `R&D *spend* $` passes through Jinja, Markdown and LaTeX. Its punctuation travels as
private-use characters, which mean nothing to any of them, and comes back only in the finished page.
"""

import re
import string
from html import escape

_OFFSET = 0xF0000
# Around each printed value, so that a formula can set it as a number or as words.
VALUE_START, VALUE_END = "\ue002", "\ue003"
_HIDE = {ord(mark): _OFFSET + ord(mark) for mark in string.punctuation}
_HIDE_ALL = _HIDE | dict.fromkeys([*range(0x20), 0x7F], ord(" ")) | dict.fromkeys(range(0xE000, 0xE004))
_UNMARKED: dict[int, str | None] = {ord(VALUE_START): None, ord(VALUE_END): None}
_REVEAL = _UNMARKED | {hidden: chr(mark) for mark, hidden in _HIDE.items()}
_REVEAL_HTML = _UNMARKED | {hidden: escape(chr(mark)) for mark, hidden in _HIDE.items()}
_SPECIAL = re.compile(f"[{VALUE_START}{VALUE_END}{chr(_OFFSET)}-{chr(_OFFSET + 127)}]+")


def protect(text: str) -> str:
    return text.translate(_HIDE_ALL)


def reveal(text: str) -> str:
    return text.translate(_REVEAL)


def reveal_html(html: str) -> str:
    return _SPECIAL.sub(lambda match: match[0].translate(_REVEAL_HTML), html)
