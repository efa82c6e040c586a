"""Keep punctuation on the same line as the formula or blank that it touches.

A browser may break a line on either side of such a box, even where there is no space. So a writer marks each
box, and once the text around it is known, the two are put in a span that does not wrap.
"""

import re

from markupsafe import Markup

# No text can be taken for these, since its < is escaped.
_START = "<!--box-->"
_END = "<!--/box-->"
# A sign, or an escaped quotation mark. A semicolon before a box may end an entity, so it is left out.
_SIGNS = r"(?:&#3[49];|[^\w\s<>&;])"
# Only a few signs are kept, so that the whole still fits across a phone.
_BEFORE = rf"{_SIGNS}{{0,3}}"
# The bracket that closes an interval keeps the unit that follows it. A formula may leave no room for a word.
_NOT_AFTER_A_FORMULA = rf"(?<!</math>{_END})(?<!</math></span>{_END})"
_BRACKET_AND_UNIT = rf"{_NOT_AFTER_A_FORMULA}\) [^\s<]{{1,12}}(?=\s|</)"
_AFTER = rf"{_BRACKET_AND_UNIT}|(?:;|{_SIGNS}){{0,3}}"
_BOX = re.compile(rf"(?s)(?P<before>{_BEFORE}){_START}(?P<box>.*?){_END}(?P<after>{_AFTER})")


def box(html: str) -> Markup:
    """Mark some HTML that a browser sets as one box within a line."""
    return Markup(_START + str(html) + _END)


def join_to_punctuation(html: Markup) -> Markup:
    """Join each marked box to the signs that touch it, and remove the marks."""
    if _START not in html:
        return html
    return Markup(_BOX.sub(_joined, str(html)))


def _joined(match: re.Match[str]) -> str:
    if not (match["before"] or match["after"]):
        return match["box"]
    return f'<span class="unbroken">{match["before"]}{match["box"]}{match["after"]}</span>'
