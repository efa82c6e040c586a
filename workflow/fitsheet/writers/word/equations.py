"""Spell a formula in the LaTeX that Pandoc turns into one of Word's own equations.

Pandoc knows fewer commands than our parser does. A formula that it still cannot read stops the build.
"""

import re
from collections.abc import Iterator

from fitsheet.document import tree
from fitsheet.document.latex import SIZES
from fitsheet.document.markdown import BLANK_TEX
from fitsheet.document.maths import portable_tex

_TOKEN = re.compile(r"(?s)\\[A-Za-z]+|\\.|.")
# Pandoc gives an equation one size and one colour.
_SIZE_OR_COLOUR = re.compile(rf"\\(?:{'|'.join(SIZES)})\b|\\(?:text)?color\s*(?:\[\w+\])?\{{[^{{}}]*\}}")
_OPERATOR_NAME = re.compile(r"\\operatorname\*?\{[^{}]*\}")
_ENVIRONMENT = re.compile(r"\\(begin|end)\{(subarray|dcases)\}")
_PLAINER_ENVIRONMENTS = {"subarray": "array", "dcases": "cases"}
# LibreOffice draws an error sign for an empty underline, and for an operator that lacks a side. It also
# leaves out any space that is not within text.
_BLANK = r"\text{\_\_\_\_\_\_\_\_}"
_NOTHING = "\\text{\u200b}"
_RELATION = r"(?:[=<>]|\\(?:approx|[lgn]eq?|sim|equiv|propto|times|cdot|Rightarrow)(?![A-Za-z]))"
_BESIDE_A_LONE_RELATION = re.compile(rf"(?:^|(?<!\\)&)\s*(?={_RELATION})|{_RELATION}\s*$")
_RAISED_STAR = re.compile(r"\^\s*(?:\*|\{\*\}|\\ast\b|\{\\ast\})")
_QUAD = "\\text{\u200b\u2003\u200b}"
_SYNONYMS = {
    r"\quad": _QUAD,
    r"\qquad": 2 * _QUAD,
    r"\dbinom": r"\binom",
    r"\tbinom": r"\binom",
    r"\cfrac": r"\dfrac",
    r"\textsc": r"\text",
    r"\enspace": r"\;",
    r"\thinspace": r"\,",
}
# Each sets the font of the rest of its group.
_FONT_SWITCHES = {rf"\{font}": rf"\math{font}" for font in ("rm", "bf", "it", "sf", "tt", "cal")}


def word_tex(formula: tree.Maths) -> str:
    """Return a formula's LaTeX, with its number after it."""
    tex = _SIZE_OR_COLOUR.sub(" ", formula.tex.replace(BLANK_TEX, _BLANK))
    tex = _BESIDE_A_LONE_RELATION.sub(lambda found: found[0] + _NOTHING, tex)
    tex = _RAISED_STAR.sub(r"^{\\text{*}}", tex)
    tex = _OPERATOR_NAME.sub(lambda name: name[0].replace(r"\,", "\u2009"), tex)
    tex = _ENVIRONMENT.sub(lambda found: rf"\{found[1]}{{{_PLAINER_ENVIRONMENTS[found[2]]}}}", tex)
    tex = portable_tex(_group(iter(_TOKEN.findall(tex))))
    if formula.numbers and not formula.has_rows:
        number = re.sub(r"[%$#&_]", r"\\\g<0>", "".join(formula.numbers))
        tex += rf" {2 * _QUAD}\text{{{number}}}"
    return tex


def _group(tokens: Iterator[str]) -> str:
    """Respell the tokens up to the brace that closes their group."""
    tex = ""
    for token in tokens:
        if token == "}":
            break
        if token == r"\over":
            return rf"\frac{{{tex}}}{{{_group(tokens)}}}"
        if token in _FONT_SWITCHES:
            return f"{tex}{_FONT_SWITCHES[token]}{{{_group(tokens)}}}"
        if token == "{":
            tex += f"{{{_group(tokens)}}}"
        else:
            tex += _SYNONYMS.get(token, token)
    return tex
