"""Find LaTeX in Markdown, and parse it."""

import re
from functools import cache, lru_cache
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from math_core import LatexError, LatexToMathML

from fitsheet.document.latex import DEFINERS, DISPLAYS, SIZES
from fitsheet.document.text import VALUE, reveal
from fitsheet.errors import InputError

_GROUP = r"\{(?:[^{}\\]|\\.)*+\}"
for _ in range(6):
    _GROUP = rf"\{{(?:[^{{}}\\]|\\.|{_GROUP})*+\}}"
# Text within a formula may hold a formula of its own.
_TEXT = r"\\(?:text\w*|mbox)\{[^{}$\n]*(?:\$[^$\n]+\$[^{}$\n]*)+\}"
# A dollar opens a formula only after a gap and before a non-space, and closes one only before a gap.
# That leaves "$5 to $10" and "US$" as prose.
PATTERN = (
    rf"\$\$(?P<display>(?>{_TEXT}|[^$\\]|\\.)+?)\$\$|\\\[(?P<bracketed>.+?)\\\]|\\\((?P<round>.+?)\\\)"
    rf"|(?P<environment>\\begin\{{(?P<name>(?:{'|'.join(DISPLAYS)})\*?)\}}.*?\\end\{{(?P=name)\}})"
    rf"|(?P<definition>\\(?:{'|'.join(DEFINERS)})\*?\s*(?:\{{\\\w+\}}|\\\w+)(?:\[[^\]\n]*\]|#\d)*\s*{_GROUP})"
    r"|(?<![^\W_])(?<!\$)\$(?![\d\ue002][^$\\]*\s[a-z]{2,}\s)"
    rf"(?P<inline>(?![\s$])(?>{_TEXT}|[^$\\\n]|\\.|\n(?!\s*\n))+?)(?<![\s(])(?<!US)\$(?![\d{{\ue002])"
)
_ENDS_INSIDE_TEXT = re.compile(r"\\(text\w*|mbox)\{[^{}$]*$")
_PRINTED_NUMBER = re.compile(r"[−-]?[\d,]*\.?\d+%?")
# The parser sets no sizes in maths. A colour has the same scope, so one stands in for each size.
_SIZE_MARKS = {name: f"0102{index:02X}" for index, name in enumerate(SIZES)}


def with_values(tex: str) -> str:
    """Set each value that a template printed into a formula: numbers as numbers, anything else as words."""

    def setting(match: re.Match[str]) -> str:
        if _ENDS_INSIDE_TEXT.search(tex[: match.start()]):
            return match[2]
        if _PRINTED_NUMBER.fullmatch(text := reveal(match[2])):
            return text.replace(",", "{,}").replace("−", "-").replace("%", r"\%")
        return rf"\text{{{match[2]}}}"

    return " ".join(VALUE.sub(setting, tex).split())


@cache
def _parser() -> LatexToMathML:
    sizes = {name: rf"\color[HTML]{{{mark}}}" for name, mark in _SIZE_MARKS.items()}
    return LatexToMathML(macros=sizes, allow_unreliable_rendering=True, fancy_error=False)


@lru_cache(maxsize=2000)
def mathml(tex: str, display: bool) -> str:
    """MathML Core, from LaTeX that has been simplified."""
    try:
        markup = _parser().convert_with_local_state(tex, displaystyle=display)
    except LatexError as error:
        why = str(error).partition(": ")[2].rstrip(".")
        if unknown := re.fullmatch(r'Unknown (command|environment) "(.*)"', why):
            why = f"{unknown[2]} is not a known {unknown[1]}"
        raise InputError(why[0].lower() + why[1:]) from None
    root = ElementTree.fromstring(markup.replace("&ApplyFunction;", "\u2061"))
    for element in root.iter():
        _refuse_unprintable(element)
        element.text = element.text and reveal(element.text)
        for name, mark in _SIZE_MARKS.items():
            if mark in element.get("style", ""):
                element.attrib = {"mathsize": f"{SIZES[name]}em"}
    return ElementTree.tostring(root, encoding="unicode")


def _refuse_unprintable(element: Element) -> None:
    if "border" in element.get("style", ""):
        raise InputError("an array cannot have rules. Remove each | and \\hline, or use a Markdown table")
    if element.tag in ("merror", "a") or "href" in element.attrib:
        raise InputError("it uses a construction that cannot be printed")


def unreadable(tex: str, why: str, place: str | None = None) -> InputError:
    fix = "" if ". " in why else " Correct it, or write \\$ for a dollar sign."
    return InputError(f"Cannot typeset the formula '{reveal(tex)}': {why}.{fix}", place)
