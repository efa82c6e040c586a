"""Find LaTeX in Markdown, and parse it."""

import re
from functools import lru_cache
from html import unescape
from xml.etree.ElementTree import Element

from fitsheet.document.text import VALUE, reveal
from fitsheet.errors import InputError

# A dollar opens a formula only after a gap and before a non-space, and closes one only before a gap.
# That leaves "$5 to $10" and "US$" as prose.
PATTERN = (
    r"\$\$(?P<display>(?:[^$\\]|\\.)+?)\$\$|\\\[(?P<bracketed>.+?)\\\]|\\\((?P<round>.+?)\\\)"
    r"|(?<![^\W_])(?<!\$)\$(?![\d\ue002][^$\\]*\s[a-z]{2,}\s)(?P<inline>(?![\s$])(?:[^$\\\n]|\\.|\n(?!\s*\n))+?)(?<![\s(])(?<!US)\$(?![\d{\ue002])"
)


_ENDS_INSIDE_TEXT = re.compile(r"\\text\w*\{[^{}]*$")
_PRINTED_NUMBER = re.compile(r"[−-]?[\d,]*\.?\d+%?")


def with_values(tex: str) -> str:
    """Set each value that a template printed into a formula: numbers as numbers, anything else as words."""

    def setting(match: re.Match[str]) -> str:
        if _ENDS_INSIDE_TEXT.search(tex[: match.start()]):
            return match[2]
        if _PRINTED_NUMBER.fullmatch(text := reveal(match[2])):
            return text.replace(",", "{,}").replace("−", "-").replace("%", r"\%")
        return rf"\text{{{match[2]}}}"

    return " ".join(VALUE.sub(setting, tex).split())


@lru_cache(maxsize=2000)
def mathml(tex: str, display: bool) -> Element:
    from latex2mathml.converter import convert_to_element

    bare = re.sub(r"\\[{}\\]", "", tex)
    if bare.count("{") != bare.count("}"):
        raise unreadable(tex, "its braces do not pair up")
    try:
        root = convert_to_element(
            tex.replace("{aligned}", "{align*}"), display="block" if display else "inline"
        )
    except Exception:  # latex2mathml's errors share no base class
        raise unreadable(tex, "a command lacks an argument or a partner") from None
    del root.attrib["xmlns"]
    for element in root.iter():
        element.attrib.pop("href", None)
        if element.tag == "mi" and re.fullmatch(r"\\[A-Za-z]+", element.text or ""):
            raise unreadable(tex, f"{element.text} is not a known command")
        if len(element) != {"mfrac": 2, "msub": 2, "msup": 2, "mover": 2}.get(element.tag, len(element)):
            raise unreadable(tex, "a command lacks an argument")
        element.text = element.text and reveal(unescape(element.text))
        if element.tag == "mi" and element.text in ("±", "∓"):
            element.tag = "mo"
        if element.tag == "mo" and element.text in ("/", "."):
            element.attrib |= {"lspace": "0em", "rspace": "0em"}
    return root


def unreadable(tex: str, why: str) -> InputError:
    return InputError(
        f"Cannot typeset the formula '{reveal(tex)}': {why}. Correct it, or write \\$ for a dollar sign."
    )
