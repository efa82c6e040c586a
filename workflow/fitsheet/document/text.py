"""Keep users' text as text.

A label such as `R&D *spend* $` passes through Jinja, Markdown and LaTeX. Its punctuation travels as
private-use characters, which mean nothing to any of them, and comes back when it reaches the tree.
"""

import re
import string

_OFFSET = 0xF0000
# A node that waits in the Markdown by its index, and a printed value, after the index of its origin.
SLOT = re.compile("\ue000(\\d+)\ue001")
VALUE = re.compile("\ue002([\U00100000-\U0010ffff])([^\ue002\ue003]*)\ue003")
# Keeps LaTeX's {{ and {# from Jinja.
APART = "\ue004"
FIRST_ORIGIN, MOST_ORIGINS = 0x100000, 0xFFFD
# Its protected point shows that a number within the author's own text was computed.
PRINTED_DECIMAL = re.compile(f"−?\\d[\\d{chr(_OFFSET + ord(','))}]*{chr(_OFFSET + ord('.'))}\\d+")

_HIDE = {ord(mark): _OFFSET + ord(mark) for mark in string.punctuation}
_HIDE_ALL = _HIDE | dict.fromkeys([*range(0x20), 0x7F], ord(" ")) | dict.fromkeys(range(0xE000, 0xE005))
_REVEAL = {hidden: mark for mark, hidden in _HIDE.items()}
_VALUE_MARKS = re.compile("[\ue002-\ue004\U00100000-\U0010ffff]")


class Verbatim(str):
    """Protected text. It compares as the text that it stands for."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, str) and reveal(self) == reveal(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(reveal(self))

    def __contains__(self, part: object) -> bool:
        return reveal(str(part)) in reveal(self)


def protect(text: str) -> Verbatim:
    return Verbatim(text.translate(_HIDE_ALL))


def reveal(text: str) -> str:
    return _VALUE_MARKS.sub("", text).translate(_REVEAL)
