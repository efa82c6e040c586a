"""LaTeX as MathML for the screen and as SVG for print."""

import re
from copy import deepcopy
from functools import lru_cache
from html import unescape
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from fitsheet import files
from fitsheet.errors import InputError
from fitsheet.render.text import VALUE_END, VALUE_START, reveal

# A dollar opens a formula only after a gap and before a non-space, and closes one only before a gap.
# That leaves "$5 to $10" and "US$" as prose.
PATTERN = (
    r"\$\$(?P<display>(?:[^$\\]|\\.)+?)\$\$|\\\[(?P<bracketed>.+?)\\\]|\\\((?P<round>.+?)\\\)"
    r"|(?<![^\W_])(?<!\$)\$(?![\d\ue002][^$\\]*\s[a-z]{2,}\s)(?P<inline>(?![\s$])(?:[^$\\\n]|\\.|\n(?!\s*\n))+?)(?<![\s(])(?<!US)\$(?![\d{\ue002])"
)
_VALUE = re.compile(f"{VALUE_START}([^{VALUE_END}]*){VALUE_END}")
_PRINT_ACCENTS = {"^": "\u0302", "~": "\u0303"}
_ENDS_INSIDE_TEXT = re.compile(r"\\text\w*\{[^{}]*$")
_PRINTED_NUMBER = re.compile(r"[−-]?[\d,]*\.?\d+%?")


def with_values(tex: str) -> str:
    """Set each value that a template printed into a formula: numbers as numbers, anything else as words."""

    def setting(match: re.Match[str]) -> str:
        if _ENDS_INSIDE_TEXT.search(tex[: match.start()]):
            return match[1]
        if _PRINTED_NUMBER.fullmatch(text := reveal(match[1])):
            return text.replace(",", "{,}").replace("−", "-").replace("%", r"\%")
        return rf"\text{{{match[1]}}}"

    return " ".join(_VALUE.sub(setting, tex).split())


@lru_cache(maxsize=2000)
def mathml(tex: str, display: bool) -> Element:
    from latex2mathml.converter import convert_to_element

    bare = re.sub(r"\\[{}\\]", "", tex)
    if bare.count("{") != bare.count("}"):
        raise _unreadable(tex, "its braces do not pair up")
    try:
        root = convert_to_element(
            tex.replace("{aligned}", "{align*}"), display="block" if display else "inline"
        )
    except Exception:  # latex2mathml's errors share no base class
        raise _unreadable(tex, "a command lacks an argument or a partner") from None
    del root.attrib["xmlns"]
    for element in root.iter():
        element.attrib.pop("href", None)
        if element.tag == "mi" and re.fullmatch(r"\\[A-Za-z]+", element.text or ""):
            raise _unreadable(tex, f"{element.text} is not a known command")
        if len(element) != {"mfrac": 2, "msub": 2, "msup": 2, "mover": 2}.get(element.tag, len(element)):
            raise _unreadable(tex, "a command lacks an argument")
        element.text = element.text and reveal(unescape(element.text))
        if element.tag == "mi" and element.text in ("±", "∓"):
            element.tag = "mo"
        if element.tag == "mo" and element.text in ("/", "."):
            element.attrib |= {"lspace": "0em", "rspace": "0em"}
    return root


def _unreadable(tex: str, why: str) -> InputError:
    return InputError(
        f"Cannot typeset the formula '{reveal(tex)}': {why}. Correct it, or write \\$ for a dollar sign."
    )


def as_mathml(tex: str, display: bool) -> str:
    root = deepcopy(mathml(tex, display))
    for stack in root.iter("mover"):
        if stack[1].text in ("^", "¯", "~", "―"):
            stack.set("accent", "true")
    return ElementTree.tostring(root, encoding="unicode", short_empty_elements=False)


@lru_cache(maxsize=2000)
def as_svg(tex: str, display: bool, store: Path | None = None) -> tuple[str, float, float]:
    """The drawing, with its width and its depth below the baseline in ems.

    `store` keeps it for later builds.
    """
    saved = store and store / f"{files.digest(tex, display)}.svg"
    if saved and saved.exists():
        svg = saved.read_text("utf-8")
    else:
        svg = _typeset(tex, display)
        if saved:
            files.write(saved, svg)
    _, top, width, height = map(float, svg.partition('viewBox="')[2].partition('"')[0].split())
    return svg, width / 100, (top + height) / 100


def _typeset(tex: str, display: bool) -> str:
    import ziamath

    ziamath.config.svg2, ziamath.config.precision = False, 2
    root = deepcopy(mathml(tex, display))
    for operator in root.iter("mo"):
        if operator.text in _PRINT_ACCENTS:
            is_narrow = operator.text == "^" and operator.get("stretchy") == "false"
            operator.text = "ˆ" if is_narrow else _PRINT_ACCENTS[operator.text]
    try:
        drawing = ziamath.Math(root, size=100, margin=2).svgxml()
    except Exception:  # nor do ziamath's
        raise _unreadable(tex, "it uses a construction that cannot be printed") from None
    return ElementTree.tostring(drawing, encoding="unicode")


def as_tex(tex: str) -> str:
    """LaTeX for a system that does its own typesetting."""
    return re.sub(
        "[\U000f0000-\U000f007f]",
        lambda mark: re.sub(r"[%$#&_{}]", r"\\\g<0>", reveal(mark[0]).replace("\\", "/")),
        tex,
    )
