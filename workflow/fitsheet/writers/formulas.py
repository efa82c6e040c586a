"""A formula as MathML for the screen, SVG for print, and LaTeX for a system that sets its own."""

import re
from copy import deepcopy
from functools import lru_cache
from pathlib import Path
from xml.etree import ElementTree

from fitsheet import files
from fitsheet.document.maths import mathml, unreadable
from fitsheet.document.text import reveal

_PRINT_ACCENTS = {"^": "\u0302", "~": "\u0303"}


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
        raise unreadable(tex, "it uses a construction that cannot be printed") from None
    return ElementTree.tostring(drawing, encoding="unicode")


def as_tex(tex: str) -> str:
    """LaTeX for a system that does its own typesetting."""
    return re.sub(
        "[\U000f0000-\U000f007f]",
        lambda mark: re.sub(r"[%$#&_{}]", r"\\\g<0>", reveal(mark[0]).replace("\\", "/")),
        tex,
    )
