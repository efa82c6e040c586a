"""Finish the zip that Pandoc wrote, so that it repeats byte for byte and can be told from an edited copy."""

import io
import re
import zipfile
import zlib
from collections.abc import Mapping
from html import escape

from fitsheet import files
from fitsheet.writers.word.elements import KEEP_WITH_NEXT
from fitsheet.writers.word.schema import conforming
from fitsheet.writers.xml_tools import xml_text

SCHEMAS = "http://schemas.openxmlformats.org"
OFFICE = f"{SCHEMAS}/officeDocument/2006"
# The part that holds the hashes of the document's tree and of all the other parts.
SEAL = "docProps/custom.xml"
_DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_PICTURE_FILE = re.compile(r'(<pic:cNvPr\b[^>]*?) descr="[^"]*"')
# LibreOffice would add margins of its own, and two panels would no longer fit side by side.
_PICTURE_WITHOUT_MARGINS = '<wp:inline distT="0" distB="0" distL="0" distR="0">'
_LIST_INDENT = re.compile(r'(<w:lvl w:ilvl="(\d)".*?)<w:ind [^>]*>', re.DOTALL)
_LIST_STEP = 360
_SOURCE = re.compile(rb'name="Source"><vt:lpwstr>(\w+)<')
# Without this, Word opens the file in compatibility mode.
_SETTINGS = (
    '<w:compat><w:compatSetting w:name="compatibilityMode" '
    'w:uri="http://schemas.microsoft.com/office/word" w:val="15"/></w:compat>'
)
Parts = dict[str, bytes]


def part(root: str, content: str) -> bytes:
    """Return an XML part whose root is one of Word's elements, such as "styles"."""
    namespaces = f'xmlns:w="{SCHEMAS}/wordprocessingml/2006/main" xmlns:r="{OFFICE}/relationships"'
    return f"{_DECLARATION}<w:{root} {namespaces}>{content}</w:{root}>".encode()


def zipped(parts: Mapping[str, bytes]) -> bytes:
    """Return the parts as a zip with no dates."""
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as package:
        for name in sorted(parts, key=lambda name: (name != "[Content_Types].xml", name)):
            package.writestr(zipfile.ZipInfo(name), parts[name], zipfile.ZIP_DEFLATED)
    return stream.getvalue()


def unzipped(content: bytes) -> Parts:
    """Return the parts of a Word file, by name."""
    with zipfile.ZipFile(io.BytesIO(content)) as package:
        return {name: package.read(name) for name in package.namelist()}


def finish(from_pandoc: bytes, title: str, language: str, source: str) -> bytes:
    """Return the Word file to publish. `source` is a hash of the tree that it was made from."""
    parts = unzipped(from_pandoc)
    for name in ("word/document.xml", "word/footnotes.xml"):
        xml = parts[name].decode().replace(f"</w:pPr>{KEEP_WITH_NEXT}", f"{KEEP_WITH_NEXT}</w:pPr>")
        xml = xml.replace("<wp:inline>", _PICTURE_WITHOUT_MARGINS)
        # Some readers would take the name of a picture's file for its description.
        parts[name] = _PICTURE_FILE.sub(r"\1", xml).encode()
    parts["word/numbering.xml"] = _LIST_INDENT.sub(_hanging, parts["word/numbering.xml"].decode()).encode()
    for name in ("word/document.xml", "word/footnotes.xml", "word/numbering.xml", "word/styles.xml"):
        parts[name] = conforming(parts[name].decode()).encode()
    parts["word/settings.xml"] = part("settings", _SETTINGS)
    parts["docProps/core.xml"] = _core_properties(title, language)
    parts["docProps/app.xml"] = (
        f'{_DECLARATION}<Properties xmlns="{OFFICE}/extended-properties">'
        "<Application>fitsheet</Application></Properties>"
    ).encode()
    parts[SEAL] = _seal(parts, source)
    return zipped(parts)


def source_if_unedited(content: bytes) -> str | None:
    """Return the hash of the tree that we made a Word file from, or None if it is not as we wrote it."""
    try:
        parts = unzipped(content)
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError):
        return None
    named = _SOURCE.search(parts.get(SEAL, b""))
    if not named:
        return None
    source = named[1].decode()
    return source if parts[SEAL] == _seal(parts, source) else None


def _hanging(level: re.Match[str]) -> str:
    """A list's markers start at the margin, so that one within a box leaves the box's edge straight."""
    left = _LIST_STEP * (int(level[2]) + 1)
    return f'{level[1]}<w:ind w:left="{left}" w:hanging="{_LIST_STEP}"/>'


def _core_properties(title: str, language: str) -> bytes:
    return (
        f'{_DECLARATION}<cp:coreProperties xmlns:cp="{SCHEMAS}/package/2006/metadata/core-properties" '
        f'xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:title>{escape(xml_text(title))}</dc:title>'
        f"<dc:language>{language}</dc:language></cp:coreProperties>"
    ).encode()


def _seal(parts: Parts, source: str) -> bytes:
    """A program that saves the file keeps these properties, but the other parts then no longer match."""
    contents = files.digest({name: files.sha256(data) for name, data in parts.items() if name != SEAL})
    properties = [
        f'<property fmtid="{{D5CDD505-2E9C-101B-9397-08002B2CF9AE}}" pid="{number}" name="{name}">'
        f"<vt:lpwstr>{value}</vt:lpwstr></property>"
        for number, (name, value) in enumerate({"Source": source, "Contents": contents}.items(), 2)
    ]
    namespaces = f'xmlns="{OFFICE}/custom-properties" xmlns:vt="{OFFICE}/docPropsVTypes"'
    return f"{_DECLARATION}<Properties {namespaces}>{''.join(properties)}</Properties>".encode()
