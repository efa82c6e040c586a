"""Turn a formula into MathML, break it into pieces that fit a line, and adapt it for browsers."""

import re
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from fitsheet.document import maths
from fitsheet.document.latex import SIZES
from fitsheet.document.text import reveal

OPENING_BRACKETS = "([{⟨"
CLOSING_BRACKETS = ")]}⟩"
# Function application, invisible times and the invisible separator.
INVISIBLE_OPERATORS = "\u2061\u2062\u2063"
VARIATION_SELECTORS = "\ufe00\ufe01"
EM_LENGTH = re.compile(r"(-?[\d.]+)r?em")

_RELATIONS = "=≈≤≥<>∼≠≡⇒⟹⇔⟺∝"
_PLUS_OR_MINUS = "±∓"
_SUMS = "+−"
_PRODUCTS = "×⋅·"
# The signs before which a long formula may break, in order of preference, and the space around each.
_BREAKS = {_RELATIONS: "0.2778em", _PLUS_OR_MINUS: "0.2222em", _SUMS: "0.2222em", _PRODUCTS: "0.2222em"}
_WIDE_OPERATORS = _RELATIONS + _PLUS_OR_MINUS + _SUMS + _PRODUCTS + "∑∏"
_SCRIPTS = ("msub", "msup", "msubsup")
_UNDERLINE = "\u0332"
_VECTOR_ARROW = "\u20d7"

# Rough widths, in ems.
_WIDE_OPERATOR_WIDTH = 1.3
_OPERATOR_WIDTH = 0.45
_CHARACTER_WIDTH = 0.55
_FRACTION_MARGINS = 0.3
_ROOT_OR_CELL_MARGINS = 1
_SCRIPT_SCALE = 0.7


class BrowserPiece(NamedTuple):
    """A piece of a formula as MathML, with its rough width in ems."""

    mathml: str
    width: float


def to_mathml(tex: str, display: bool) -> Element:
    """Return MathML Core for the LaTeX of a formula in the tree. The caller may change the elements."""
    root = ElementTree.fromstring(maths.parse(tex, display))
    for element in root.iter():
        if element.text:
            element.text = reveal(element.text)
        style = element.get("style")
        if style:
            for size, colour in maths.SIZE_COLOURS.items():
                if colour in style:
                    element.attrib = {"mathsize": f"{SIZES[size]}em"}
    return root


def is_one_of(text: str | None, signs: str) -> bool:
    """Whether an element's text, which may be empty, is among these signs."""
    return bool(text and text in signs)


def _rough_width(element: Element) -> float:
    """In ems, and more often too much than too little."""
    widths = [_rough_width(child) for child in element]
    text = (element.text or "").strip(INVISIBLE_OPERATORS)
    match element.tag:
        case "mo":
            return _WIDE_OPERATOR_WIDTH if is_one_of(text, _WIDE_OPERATORS) else _OPERATOR_WIDTH * len(text)
        case "mspace":
            length = EM_LENGTH.match(element.get("width", ""))
            return float(length[1]) if length else 0
        case "mfrac":
            return max(widths, default=0) + _FRACTION_MARGINS
        case "mtable" | "mover" | "munder" | "munderover":
            return max(widths, default=0)
        case "msub" | "msup" | "msubsup":
            return widths[0] + _SCRIPT_SCALE * max(widths[1:])
    margins = _ROOT_OR_CELL_MARGINS if element.tag in ("msqrt", "mtd") else 0
    return _CHARACTER_WIDTH * len(text) + sum(widths) + margins


def break_into_pieces(root: Element, room: float, line: float = 0) -> list[Element]:
    """Cut a formula before its outermost signs, into formulas that fit `room` ems if they can.

    An estimate and its margin of error read as one, so they are parted only if they overfill a whole `line`.
    """
    runs = [list(_outermost_row(root))]
    for signs in _BREAKS:
        shorter_runs = []
        for run in runs:
            has_margin = any(is_one_of(_sign(element), _PLUS_OR_MINUS) for element in run)
            limit = max(room, line) if has_margin and signs != _RELATIONS else room
            is_too_wide = sum(map(_rough_width, run)) > limit
            shorter_runs += _cut(run, signs) if is_too_wide else [run]
        runs = shorter_runs
    if len(runs) == 1:
        return [root]
    pieces = []
    for run in runs:
        piece = Element("math", {"displaystyle": "true"} if root.get("display") else {})
        piece.extend(run)
        pieces.append(piece)
    return pieces


def _outermost_row(root: Element) -> Element:
    """The element whose children may be parted."""
    if len(root) != 1 or root[0].tag != "mrow" or root[0].attrib:
        return root
    row = root[0]
    # A stretched bracket takes its height from its whole row, which must therefore stay in one piece.
    if len(row) and is_one_of(_sign(row[0]), OPENING_BRACKETS) and row[0].get("stretchy") != "false":
        return root
    return row


def _sign(element: Element) -> str:
    """The text of an operator, even one with a script, as a closing bracket may have."""
    base = element[0] if element.tag in _SCRIPTS else element
    if base.tag != "mo":
        return ""
    return base.text or ""


def _cut(run: list[Element], signs: str) -> list[list[Element]]:
    """Cut before each of these signs, and after each wide space, that lies outside any brackets."""
    runs = [run[:1]]
    depth = 1 if is_one_of(_sign(run[0]), OPENING_BRACKETS) else 0
    for previous, element in pairwise(run):
        sign = _sign(element)
        if depth == 0:
            # After another operator, a minus is the sign of a number.
            follows_operand = not _sign(previous) or _sign(previous) in CLOSING_BRACKETS
            if element.tag == "mo" and is_one_of(sign, signs) and follows_operand:
                # At the start of a piece it would otherwise be spaced as a prefix.
                element.attrib |= {"form": "infix", "lspace": _BREAKS[signs], "rspace": _BREAKS[signs]}
                runs.append([])
            elif previous.tag == "mspace" and _rough_width(previous) >= 1:
                runs.append([])
        runs[-1].append(element)
        if is_one_of(sign, OPENING_BRACKETS):
            depth += 1
        elif is_one_of(sign, CLOSING_BRACKETS):
            depth -= 1
    return runs


@lru_cache(maxsize=2000)
def for_browser(tex: str, display: bool, room: float, line: float) -> list[BrowserPiece]:
    """Return a formula as pieces of MathML for a web page, each within `room` ems if it can be."""
    pieces = []
    for piece in break_into_pieces(to_mathml(tex, display), room, line):
        for element in list(piece.iter()):
            _adapt_to_browsers(element)
        mathml = ElementTree.tostring(piece, encoding="unicode", short_empty_elements=False)
        pieces.append(BrowserPiece(mathml, _rough_width(piece)))
    return pieces


def _adapt_to_browsers(element: Element) -> None:
    accent = element[1].text if element.tag in ("mover", "munder") else ""
    if element.tag == "menclose" or accent == _UNDERLINE:
        # The style sheet draws the lines that browsers leave out or misplace.
        lines = element.get("notation", element.tag.removeprefix("m")).replace("box", "around")
        element.tag = "mrow"
        element.attrib = {"class": f"enclosed {lines}"}
        del element[1:]
    elif element.tag == "msup" and element[1].text in ("′", "″"):
        # A prime is raised already, and as a script Chromium makes it a speck.
        element.tag = "mrow"
        element[1].tag = "mtext"
        element[1].attrib = {}
    elif accent == _VECTOR_ARROW:
        element[1].text = "→"
        element[1].attrib = {"stretchy": "false", "mathsize": "0.6em"}
