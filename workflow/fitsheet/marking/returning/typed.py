"""Show whatever a student typed, so that no character is lost, hidden or able to disturb the page."""

import re
import unicodedata
from collections.abc import Callable

from fitsheet import formatting as fmt

# Controls, invisible marks such as those that reverse a line, and characters with no agreed meaning.
_UNPRINTABLE = ("Cc", "Cf", "Cn", "Co", "Cs")
# Persian, the scripts of India and emoji are spelt with these.
_JOINERS = "\u200c\u200d"
_LINE_END = re.compile("\r\n?|[\u2028\u2029]")
_EMPTY_LINES = re.compile(r"\n[ \t\n]*\n")


def visible(text: str, can_show: Callable[[str], bool] = lambda character: True) -> str:
    """Return text with a code such as [U+202E] for each character that is unprintable or cannot be shown."""

    def shown(character: str) -> str:
        is_printable = character in _JOINERS or unicodedata.category(character) not in _UNPRINTABLE
        if character == "\n" or (is_printable and can_show(character)):
            return character
        return " " if character == "\t" else f"[U+{ord(character):04X}]"

    lines = _LINE_END.sub("\n", unicodedata.normalize("NFC", text)).strip(" \t\n")
    return "".join(map(shown, _EMPTY_LINES.sub("\n\n", lines)))


def shortened(text: str, most_characters: int, most_lines: int = 1) -> str:
    """Return the start of a long text, and say how much is left out. Any further lines run on."""
    if len(text) > most_characters:
        left_out = fmt.count(len(text) - most_characters, "more character")
        text = f"{text[:most_characters]}… [{left_out}]"
    *first, rest = text.split("\n", most_lines - 1)
    return "\n".join([*first, re.sub(r"\n+", " / ", rest)])
