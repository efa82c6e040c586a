"""A parsed formula as MathML for the screen, SVG for print, and LaTeX for a system that sets its own."""

import re
from copy import deepcopy
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from fitsheet import files
from fitsheet.document.text import reveal
from fitsheet.errors import InputError

# Where a long formula may break, in order of preference.
_BREAKS = ("=≈≤≥<>∼≠≡⇒⟹⇔⟺∝±∓", "+−", "×⋅·")
_OPENING, _CLOSING, _UNSEEN = "([{⟨", ")]}⟩", "\u2061\u2062\u2063"
# What ziamath takes for each accent, narrow and stretched.
_PRINT_ACCENTS = {"˜": "\u0303", "~": "\u0303", "\u0332": "―", "^": "\u0302", "¯": "\u0304"}
_AS_SCRIPTS = {"munder": "msub", "mover": "msup", "munderover": "msubsup"}
_TEXT_FONTS = {"i": "italic", "b": "bold", "code": "mono"}
# Signs that ziamath would set without room.
_CRAMPED = "∪∩⊥⟂⊂⊆∖⊗⊕∘∧∨⫫"
_LENGTH = re.compile(r"(-?[\d.]+)r?em")


class Drawing(NamedTuple):
    """Its width, and its depth below the baseline, are in ems."""

    svg: str
    width: float
    depth: float
    missing: str


def _rough_width(element: Element) -> float:
    """In ems, and more often too much than too little."""
    parts, text = [_rough_width(child) for child in element], (element.text or "").strip(_UNSEEN)
    match element.tag:
        case "mo":
            return 1.3 if text and text in "".join(_BREAKS) + "∑∏" else 0.45 * len(text)
        case "mspace":
            return float(found[1]) if (found := _LENGTH.match(element.get("width", ""))) else 0
        case "mfrac" | "mtable" | "mover" | "munder" | "munderover":
            return max(parts, default=0) + 0.3 * (element.tag == "mfrac")
        case "msub" | "msup" | "msubsup":
            return parts[0] + 0.7 * max(parts[1:])
    return 0.55 * len(text) + sum(parts) + (element.tag in ("msqrt", "mtd"))


def pieces(mathml: str, room: float) -> list[Element]:
    """A formula cut before its outermost signs, into pieces that fit the room if they can."""
    root = ElementTree.fromstring(mathml)
    row = root[0] if len(root) == 1 and root[0].tag == "mrow" and not root[0].attrib else root
    # A stretched bracket takes its height from its whole row.
    if any(_sign(each) in _OPENING and each.get("stretchy") != "false" and _sign(each) for each in row[:1]):
        row = root
    runs = [list(row)]
    for signs in _BREAKS:
        runs = [
            cut for run in runs for cut in (_cut(run, signs) if sum(map(_rough_width, run)) > room else [run])
        ]
    if len(runs) == 1:
        return [root]
    found = []
    for run in runs:
        found.append(piece := Element("math", {"displaystyle": "true"} if root.get("display") else {}))
        piece.extend(run)
    return found


def _sign(element: Element) -> str:
    """A closing bracket may carry a power."""
    base = element[0] if element.tag in ("msub", "msup", "msubsup") else element
    return base.text or "" if base.tag == "mo" else ""


def _cut(run: list[Element], signs: str) -> list[list[Element]]:
    runs, depth = [run[:1]], int(bool(_sign(run[0])) and _sign(run[0]) in _OPENING)
    for before, element in pairwise(run):
        sign, follows = _sign(element), _sign(before)
        is_break = element.tag == "mo" and sign and sign in signs and (not follows or follows in _CLOSING)
        if not depth and is_break:
            room = "0.2778em" if signs == _BREAKS[0] else "0.2222em"
            element.attrib |= {"form": "infix", "lspace": room, "rspace": room}
        if not depth and (is_break or (before.tag == "mspace" and _rough_width(before) >= 1)):
            runs.append([])
        runs[-1].append(element)
        depth += bool(sign) * ((sign in _OPENING) - (sign in _CLOSING))
    return runs


@lru_cache(maxsize=2000)
def as_mathml(mathml: str, room: float) -> list[tuple[str, float]]:
    """Each piece with its rough width."""
    found = pieces(mathml, room)
    for element in [element for piece in found for element in piece.iter()]:
        _for_screen(element)
    return [
        (ElementTree.tostring(each, encoding="unicode", short_empty_elements=False), _rough_width(each))
        for each in found
    ]


def _for_screen(element: Element) -> None:
    """The style sheet draws the lines that browsers leave out or misplace."""
    accent = element[1].text if element.tag in ("mover", "munder") else ""
    if element.tag == "menclose" or accent == "\u0332":
        lines = element.get("notation", element.tag[1:]).replace("box", "around")
        element.tag, element.attrib, element[:] = "mrow", {"class": f"enclosed {lines}"}, element[:1]
    elif element.tag == "msup" and (element[1].text or "") in ("′", "″"):
        # A prime is raised already, and as a script Chromium makes it a speck.
        element.tag, element[1].tag, element[1].attrib = "mrow", "mtext", {}
    elif accent == "\u20d7":
        element[1].text, element[1].attrib = "→", {"stretchy": "false", "mathsize": "0.6em"}


def as_svg(piece: Element, store: Path | None = None) -> Drawing:
    """`store` keeps it for later builds."""
    return _drawn(ElementTree.tostring(piece, encoding="unicode"), store)


@lru_cache(maxsize=2000)
def _drawn(mathml: str, store: Path | None) -> Drawing:
    saved = store and store / f"{files.digest(mathml)}.svg"
    if saved and saved.exists():
        missing, _, svg = saved.read_text("utf-8").partition("\n")
    else:
        missing, svg = _typeset(ElementTree.fromstring(mathml))
        if saved:
            files.write(saved, f"{missing}\n{svg}")
    _, top, width, height = map(float, svg.partition('viewBox="')[2].partition('"')[0].split())
    return Drawing(svg, width / 100, (top + height) / 100, missing)


def _typeset(root: Element) -> tuple[str, str]:
    import ziamath

    ziamath.config.svg2, ziamath.config.precision = False, 2
    root.attrib.setdefault("displaystyle", str(root.get("display") == "block").lower())
    text = "".join(root.itertext())
    try:
        drawing = ziamath.Math(for_print(root, False), size=100, margin=2)
        svg = ElementTree.tostring(drawing.svgxml(), encoding="unicode")
    except Exception:  # its errors share no base class
        raise InputError(
            f"The formula '{text}' uses a construction that cannot be printed. Simplify it."
        ) from None
    known = _UNSEEN + "\ufe00\ufe01"
    return "".join(
        sorted({each for each in text if each not in known and not drawing.font.glyphindex(each)})
    ), svg


def for_print(source: Element, is_display: bool, size: float = 1) -> Element:
    """In the older MathML that ziamath reads. It lays out each row twice, so rows are flattened."""
    element = deepcopy(source)
    element[:], style = [], element.attrib.pop("style", "")
    size = float(element.attrib.pop("mathsize")[:-2]) if "mathsize" in element.attrib else size
    is_display = source.get("displaystyle", str(is_display).lower()) == "true"
    if element.tag in _AS_SCRIPTS and not is_display and _takes_limits(source[0]):
        element.tag = _AS_SCRIPTS[element.tag]
    if element.tag == "mtext" and len(source):
        element.text = "".join(source.itertext())
        element.set("mathvariant", _TEXT_FONTS.get(source[0].tag, "sans"))
    is_inner_display = is_display and element.tag != "mfrac"
    for child in (for_print(each, is_inner_display, size) for each in source if source.tag != "mtext"):
        is_row = element.tag in ("math", "mrow", "mtd")
        if is_row and child.tag == "mrow" and not child.attrib and not any(map(_stretches, child)):
            element.extend(child)
        elif not (is_row and child.tag == "mspace" and not child.attrib):
            element.append(
                child[0] if child.tag == "mrow" and len(child) == 1 and not child.attrib else child
            )
    if colour := re.search(r"color:\s*(#\w+)", style):
        element.set("mathcolor", colour[1])
    if side := re.search(r"text-align: (left|right)", style):
        element.set("columnalign", side[1])
    if margin := re.search(r"margin-left:(\S+em)", style):
        element.set("width", margin[1])
    _adapt(element, source)
    if size != 1 and element.text:
        element.set("scriptlevel", str(int(size < 0.85)))
        element.attrib |= {"mathsize": f"{100 * size:g}px"} if size >= 0.85 else {}
    for name in ("lspace", "rspace", "width", "minsize", "maxsize"):
        # Its em is a third too long.
        if found := _LENGTH.fullmatch(element.get(name, "")):
            element.set(name, f"{0.75 * float(found[1]):.4f}em")
    return element


def _takes_limits(base: Element) -> bool:
    return base.tag == "mo" and (base.text or "") in "∑∏⋃⋂" and base.get("movablelimits") != "false"


def _stretches(element: Element) -> bool:
    return (
        element.tag == "mo" and element.get("stretchy") != "false" and (element.text or "") in _OPENING + "|‖"
    )


def _adapt(element: Element, source: Element) -> None:
    text = element.text = element.text and re.sub("[\ufe00\ufe01]", "", element.text)
    match element.tag:
        case "mo" if text and text in _UNSEEN:
            element.tag, element.text = "mspace", None
            element.attrib = {"width": element.get("lspace") or element.get("rspace") or "0em"}
        case "mo" if text and text in _CRAMPED:
            element.attrib = dict.fromkeys(("lspace", "rspace"), "0.25em") | element.attrib
        case "mi" | "mn" if text and (len(text) > 1 or not text.isalpha()):
            element.tag, element.attrib = "mn", element.attrib | {"mathvariant": "normal"}
        case "mtext":
            element.tag, element.text = "mtext" if text else "mspace", text and text.replace("-", "‐")
        case "mover" | "munder" if element[1].tag == "mo" and (
            element.get("accent") or element.get("accentunder")
        ):
            element[1].text = _PRINT_ACCENTS.get(element[1].text or "", element[1].text)
            element[1].attrib |= {"lspace": "0", "rspace": "0"}
            element[1].attrib |= {"stretchy": "true"} if element[1].text in ("⏞", "⏟") else {}
        case "mtable":
            is_paired = (
                "padding-right: 0" in source[0][0].get("style", "") and element.get("displaystyle") == "true"
            )
            element.set("columnspacing", "0em 0.75em" if is_paired else "0.7em")
        case "mtd" if len(element) and element[0].tag == "mo" and element.get("columnalign") == "left":
            element[0].attrib.setdefault("form", "infix")
        case "mrow" | "mtd" if not len(element):
            element.append(Element("mspace", width="0em"))
        case "menclose":
            element[:] = element[:1]


def as_tex(tex: str) -> str:
    """LaTeX for a system that does its own typesetting, and that reads no escape within text."""

    def outside_text(mark: re.Match[str]) -> str:
        sign = reveal(mark[0])
        command = r"\backslash" if sign == "\\" else f"\\{sign}"
        return rf"}}{command}\text{{" if sign in "%$#&_{}\\" else sign

    return re.sub("[\U000f0000-\U000f007f]", outside_text, tex)
