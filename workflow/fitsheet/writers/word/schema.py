"""Mend what Pandoc writes against Word's schema, which is mostly the order of properties."""

import re

# The order that the schema gives to the properties that Pandoc or we set.
_ORDERS = {
    "w:pPr": (
        "pStyle keepNext keepLines pageBreakBefore widowControl numPr pBdr shd tabs wordWrap spacing ind "
        "contextualSpacing jc outlineLvl rPr"
    ),
    "w:rPr": "rStyle rFonts b bCs i iCs smallCaps strike color sz szCs highlight u shd vertAlign rtl lang",
    "m:dPr": "begChr sepChr endChr grow shp",
    "m:mcPr": "count mcJc",
}
_PROPERTIES = re.compile(rf"<({'|'.join(_ORDERS)})>(.*?)</\1>", re.DOTALL)
_PROPERTY = re.compile(r"<(\w+:(\w+))\b[^>]*?(?:/>|>.*?</\1>)", re.DOTALL)
# Normal text in an equation cannot also have one of the styles of maths.
_STYLE_OF_NORMAL_TEXT = re.compile(r'(<m:nor ?/>)(?:<m:scr [^>]*>)?<m:sty m:val="(\w+)" ?/></m:rPr>')
_AS_TEXT_STYLE = {"b": "<w:b/>", "i": "<w:i/>", "bi": "<w:b/><w:i/>"}
_LIST_ID = re.compile(r'(?<=<w:nsid w:val=")\w+')
_LIST_ID_DIGITS = 8


def conforming(xml: str) -> str:
    """Return one part of a Word file as the schema would have it."""
    xml = _STYLE_OF_NORMAL_TEXT.sub(_normal_text, xml)
    xml = _LIST_ID.sub(lambda id: id[0].zfill(_LIST_ID_DIGITS), xml)
    return _PROPERTIES.sub(_in_order, xml)


def _normal_text(found: re.Match[str]) -> str:
    return f"{found[1]}</m:rPr><w:rPr>{_AS_TEXT_STYLE.get(found[2], '')}</w:rPr>"


def _in_order(found: re.Match[str]) -> str:
    tag, content = found.groups()
    order = _ORDERS[tag].split()
    by_name = {child[2]: child[0] for child in _PROPERTY.finditer(content)}
    if not by_name.keys() <= set(order):
        return found[0]
    return f"<{tag}>{''.join(by_name[name] for name in order if name in by_name)}</{tag}>"
