"""The named styles of a Word file. Their fonts are those that every system has, or has the measures of."""

from dataclasses import dataclass
from typing import Any

from fitsheet.writers.word.measures import CELL_MARGIN, DENSE_TABLE_FONT_SIZE, TABLE_FONT_SIZE, twips

_SERIF = "Times New Roman"
_SANS = "Arial"
_MONO = "Courier New"
_BODY_SIZE = 11
# The colours of style.css.
_NAVY = "0B4A73"
_BLUE = "0B5C92"
_GREY = "4D5560"
_GREEN = "00573F"
# The colour of each kind of box's bar, and of its ground.
_BOXES = {
    "Note": (_BLUE, "EFF5F9"),
    "Warning": ("C25400", "FCF3EB"),
    "Summary": ("00775A", "EEF7F3"),
    "Answer": ("00775A", "F2F8F5"),
}
_HEADING_SIZES = (14, 12, 11, 11, 11, 11)
# Word's own styles, which it knows by these names in every language.
_BUILT_IN = {
    *(f"heading {level}" for level in range(1, 10)),
    *("Normal", "Body Text", "Title", "Subtitle", "caption", "Quote", "header", "footer", "Hyperlink"),
    *("footnote text", "footnote reference", "Default Paragraph Font"),
}


@dataclass(frozen=True)
class Style:
    """A style of paragraphs or of characters. Lengths are in points, and what is not set is inherited."""

    name: str
    based_on: str = "Normal"
    kind: str = "paragraph"
    font: str = ""
    size: float = 0
    colour: str = ""
    is_bold: bool = False
    is_italic: bool = False
    is_underlined: bool = False
    is_superscript: bool = False
    # The space before and after.
    spacing: tuple[float, float] | None = None
    indent: float = 0
    alignment: str = ""
    keeps_with_next: bool = False
    starts_page: bool = False
    # The side and the colour of a line along it.
    border: tuple[str, str] | None = None
    ground: str = ""
    # Its depth in Word's outline, from 1.
    outline_level: int = 0


def _characters(name: str, **look: Any) -> Style:
    return Style(name, based_on="Default Paragraph Font", kind="character", **look)


def _styles() -> list[Style]:
    styles = [
        Style("Normal", based_on=""),
        Style("Default Paragraph Font", based_on="", kind="character"),
        Style("Body Text", spacing=(3, 6)),
        Style("Compact", "Body Text", spacing=(1, 3)),
        Style("Title", font=_SANS, size=19, is_bold=True, spacing=(2, 8), border=("bottom", _NAVY)),
        Style("Subtitle", font=_SANS, size=10, colour=_GREY, spacing=(0, 2)),
        Style("Logo", alignment="right"),
        Style("Byline", font=_SANS, size=10, spacing=(8, 10)),
        Style("header", font=_SANS, size=8, colour=_GREY),
        Style("footer", "header"),
        Style("footnote text", size=9),
        Style("Quote", "Body Text", indent=18),
        Style("Equation", "Body Text", alignment="center"),
        Style("Rule", "Body Text", size=4, border=("bottom", _GREY)),
        Style("Source Code", font=_MONO, size=8.5, spacing=(4, 8), ground="F4F6F8"),
        Style("Figure", alignment="center", spacing=(6, 3)),
        Style("caption", size=10, spacing=(3, 10)),
        Style("Table Caption", "caption", spacing=(10, 4), keeps_with_next=True),
        Style("Table Text", size=TABLE_FONT_SIZE, spacing=(2, 2)),
        Style("Table Number", "Table Text", alignment="right"),
        Style("Table Estimate", "Table Text", alignment="center"),
        Style("Table Heading", "Table Text", is_bold=True, keeps_with_next=True),
        Style("Table Number Heading", "Table Heading", alignment="right"),
        Style("Table Spanner", "Table Heading", alignment="center"),
        Style("Table Note", size=9, colour=_GREY, spacing=(3, 10)),
        Style("Table End", size=5),
        Style("Page Break", size=1, starts_page=True, keeps_with_next=True),
        Style("Question", font=_SANS, size=11, is_bold=True, spacing=(14, 3), keeps_with_next=True),
        Style("Question Part", font=_SANS, size=10, is_bold=True, spacing=(10, 0), keeps_with_next=True),
        Style("Instruction", "Body Text", is_italic=True, keeps_with_next=True),
        Style("Answer Line", "Body Text", spacing=(11, 5), indent=14),
        Style("Answer Space"),
        Style("Option", "Compact"),
        _characters("Hyperlink", colour=_BLUE),
        _characters("footnote reference", is_superscript=True),
        _characters("Verbatim Char", font=_MONO),
        _characters("Blank", is_underlined=True),
        _characters("Filled Blank", colour=_GREEN, is_bold=True),
        _characters("Marking", size=9, colour=_GREY),
        _characters("Key Stamp", colour="A33F00", is_bold=True),
    ]
    for name in ("Text", "Number", "Estimate", "Heading", "Number Heading", "Spanner"):
        styles.append(Style(f"Dense Table {name}", f"Table {name}", size=DENSE_TABLE_FONT_SIZE))
    for level, size in enumerate(_HEADING_SIZES, 1):
        styles.append(
            Style(
                f"heading {level}",
                font=_SANS,
                size=size,
                colour=_NAVY if level == 1 else "",
                is_bold=True,
                spacing=(size + 2, 4),
                keeps_with_next=True,
                outline_level=level,
            )
        )
    for name, (bar, ground) in _BOXES.items():
        styles.append(Style(name, "Body Text", spacing=(4, 4), border=("left", bar), ground=ground))
        if name != "Answer":
            styles.append(Style(f"{name} Title", name, font=_SANS, size=10, is_bold=True))
    return styles


STYLES = _styles()


def style_id(name: str) -> str:
    """Return the name by which the file's own parts refer to a style."""
    return name.title().replace(" ", "")


def styles_xml(language: str) -> str:
    """Return the contents of styles.xml's root, for text in the language with this tag."""
    text = f'{_fonts(_SERIF)}<w:sz w:val="{2 * _BODY_SIZE}"/><w:lang w:val="{language}"/>'
    defaults = (
        f"<w:docDefaults><w:rPrDefault><w:rPr>{text}</w:rPr></w:rPrDefault>"
        "<w:pPrDefault><w:pPr><w:widowControl/></w:pPr></w:pPrDefault></w:docDefaults>"
    )
    return defaults + "".join(map(_style_xml, STYLES)) + _table_styles()


def _style_xml(style: Style) -> str:
    flags = "" if style.name in _BUILT_IN else ' w:customStyle="1"'
    parts = [f'<w:name w:val="{style.name}"/>']
    if style.based_on:
        parts.append(f'<w:basedOn w:val="{style_id(style.based_on)}"/>')
    else:
        flags += ' w:default="1"'
    if style.keeps_with_next:
        parts.append('<w:next w:val="BodyText"/>')
    parts.append("<w:qFormat/>")
    if style.kind == "paragraph":
        parts.append(f"<w:pPr>{_paragraph_properties(style)}</w:pPr>")
    parts.append(f"<w:rPr>{_character_properties(style)}</w:rPr>")
    return (
        f'<w:style w:type="{style.kind}"{flags} w:styleId="{style_id(style.name)}">{"".join(parts)}</w:style>'
    )


def _paragraph_properties(style: Style) -> str:
    """Word insists on this order."""
    parts = []
    if style.keeps_with_next:
        parts.append("<w:keepNext/>")
    if style.starts_page:
        parts.append("<w:pageBreakBefore/>")
    if style.border:
        side, colour = style.border
        eighths = 18 if side == "left" else 8
        line = f'w:val="single" w:sz="{eighths}" w:space="5" w:color="{colour}"'
        parts.append(f"<w:pBdr><w:{side} {line}/></w:pBdr>")
    if style.ground:
        parts.append(f'<w:shd w:val="clear" w:color="auto" w:fill="{style.ground}"/>')
    if style.spacing:
        before, after = map(twips, style.spacing)
        parts.append(f'<w:spacing w:before="{before}" w:after="{after}"/>')
    if style.indent:
        parts.append(f'<w:ind w:left="{twips(style.indent)}"/>')
    if style.alignment:
        parts.append(f'<w:jc w:val="{style.alignment}"/>')
    if style.outline_level:
        parts.append(f'<w:outlineLvl w:val="{style.outline_level - 1}"/>')
    return "".join(parts)


def _character_properties(style: Style) -> str:
    """Word insists on this order."""
    parts = []
    if style.font:
        parts.append(_fonts(style.font))
    if style.is_bold:
        parts.append("<w:b/>")
    if style.is_italic:
        parts.append("<w:i/>")
    if style.colour:
        parts.append(f'<w:color w:val="{style.colour}"/>')
    if style.size:
        parts.append(f'<w:sz w:val="{round(2 * style.size)}"/>')
    if style.is_underlined:
        parts.append('<w:u w:val="single"/>')
    if style.is_superscript:
        parts.append('<w:vertAlign w:val="superscript"/>')
    return "".join(parts)


def _fonts(font: str) -> str:
    return f'<w:rFonts w:ascii="{font}" w:hAnsi="{font}" w:cs="{font}"/>'


def rule_xml(side: str, eighths: int, colour: str = "000000") -> str:
    """Return a line along one side of a table or a cell, this many eighths of a point thick."""
    return f'<w:{side} w:val="single" w:sz="{eighths}" w:space="0" w:color="{colour}"/>'


def _table_styles() -> str:
    """A journal's table has a rule above, one below its headings and one at its foot."""
    margin = f'w:w="{twips(CELL_MARGIN)}" w:type="dxa"'
    margins = f"<w:tblCellMar><w:left {margin}/><w:right {margin}/></w:tblCellMar>"
    writing_lines = rule_xml("bottom", 4, "C3C9D0") + rule_xml("insideH", 4, "C3C9D0")
    return f"""
<w:style w:type="table" w:default="1" w:styleId="TableNormal"><w:name w:val="Normal Table"/>
<w:tblPr>{margins}</w:tblPr></w:style>
<w:style w:type="table" w:customStyle="1" w:styleId="Table"><w:name w:val="Table"/>
<w:basedOn w:val="TableNormal"/><w:qFormat/>
<w:tblPr><w:tblBorders>{rule_xml("top", 8)}{rule_xml("bottom", 8)}</w:tblBorders>{margins}</w:tblPr>
<w:tblStylePr w:type="firstRow"><w:tcPr><w:tcBorders>{rule_xml("bottom", 4)}</w:tcBorders></w:tcPr>
</w:tblStylePr></w:style>
<w:style w:type="table" w:customStyle="1" w:styleId="RuledLines"><w:name w:val="Ruled Lines"/>
<w:basedOn w:val="TableNormal"/><w:tblPr><w:tblBorders>{writing_lines}</w:tblBorders></w:tblPr></w:style>
"""
