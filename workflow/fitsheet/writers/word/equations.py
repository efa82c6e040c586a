"""Spell a formula in the LaTeX that Pandoc turns into one of Word's own equations."""

from fitsheet.document import tree
from fitsheet.document.maths import portable_tex


def word_tex(formula: tree.Maths) -> str:
    """Return a formula's LaTeX, with its number after it."""
    tex = portable_tex(formula.tex)
    if formula.numbers and not formula.has_rows:
        tex += rf" \qquad\text{{{''.join(formula.numbers)}}}"
    return tex
