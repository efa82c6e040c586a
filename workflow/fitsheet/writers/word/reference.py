"""Make the reference document, from which Pandoc takes the styles, the paper and the running heads."""

from dataclasses import dataclass
from html import escape

from fitsheet.config.schema import Course
from fitsheet.writers.word.elements import field_xml
from fitsheet.writers.word.measures import MARGIN, PAPER_SIZES, text_width, twips
from fitsheet.writers.word.package import OFFICE, SCHEMAS, part, zipped
from fitsheet.writers.word.styles import styles_xml
from fitsheet.writers.xml_tools import xml_text

_HEAD_FROM_EDGE = 32


@dataclass(frozen=True)
class RunningText:
    """What every page shows in its margins, beside its number."""

    top_left: str
    top_right: str
    bottom_left: str


def reference_document(course: Course, running: RunningText) -> bytes:
    """Return a Word file with no text. Pandoc supplies any part that it lacks."""
    width = text_width(course.paper)
    page_number = _run("Page ") + field_xml("PAGE", "1") + _run(" of ") + field_xml("NUMPAGES", "1")
    head = _line("Header", _run(running.top_left), _run(running.top_right), width)
    foot = _line("Footer", _run(running.bottom_left), page_number, width)
    # By kind and by the pages that have it. The first page has the title itself.
    margins = {
        ("header", "default"): part("hdr", head),
        ("header", "first"): part("hdr", "<w:p/>"),
        ("footer", "default"): part("ftr", foot),
        ("footer", "first"): part("ftr", foot),
    }
    parts = {"word/styles.xml": part("styles", styles_xml(course.language))}
    relationships = []
    references = []
    for number, ((kind, pages), content) in enumerate(margins.items(), 1):
        file = f"{kind}{number}.xml"
        parts[f"word/{file}"] = content
        relationships.append(
            f'<Relationship Id="rId{number}" Type="{OFFICE}/relationships/{kind}" Target="{file}"/>'
        )
        references.append(f'<w:{kind}Reference w:type="{pages}" r:id="rId{number}"/>')
    section = f"<w:sectPr>{''.join(references)}{_page(course.paper)}<w:titlePg/></w:sectPr>"
    parts["word/document.xml"] = part("document", f"<w:body><w:p/>{section}</w:body>")
    opening = f'<Relationships xmlns="{SCHEMAS}/package/2006/relationships">'
    parts["word/_rels/document.xml.rels"] = f"{opening}{''.join(relationships)}</Relationships>".encode()
    return zipped(parts)


def _page(paper: str) -> str:
    width, height = map(twips, PAPER_SIZES[paper])
    sides = " ".join(f'w:{side}="{twips(MARGIN)}"' for side in ("top", "right", "bottom", "left"))
    edge = twips(_HEAD_FROM_EDGE)
    return (
        f'<w:pgSz w:w="{width}" w:h="{height}"/>'
        f'<w:pgMar {sides} w:header="{edge}" w:footer="{edge}" w:gutter="0"/>'
    )


def _line(style: str, left: str, right: str, width: float) -> str:
    tab_stop = f'<w:tabs><w:tab w:val="right" w:pos="{twips(width)}"/></w:tabs>'
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/>{tab_stop}</w:pPr>{left}<w:r><w:tab/></w:r>{right}</w:p>'


def _run(text: str) -> str:
    return f'<w:r><w:t xml:space="preserve">{escape(xml_text(text))}</w:t></w:r>'
