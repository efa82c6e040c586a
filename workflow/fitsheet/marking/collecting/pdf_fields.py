"""Read the fields of a PDF, in any of the ways that viewers save them. `pdf_process` runs this safely."""

import html
import io
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

import pikepdf
from pikepdf import Array, Dictionary, Name, Object, Stream, String

MEGABYTE = 1_000_000
MAX_SIZE = 50 * MEGABYTE
# Pages, fields and annotations together.
MAX_OBJECTS = 20_000
MAX_DEPTH = 20
# Of all the text in the fields and their names, in characters.
MAX_TEXT_LENGTH = 2_000_000

_HEADER_WITHIN = 1024
# After the last mark of the end. Anything else there was added by a server, and does no harm.
_UNFINISHED_SAVE = re.compile(rb"\A\s*[\d%]|obj|xref")
# qpdf warns of these in files that are whole. It reads any other faulty object as empty.
_HARMLESS_WARNING = re.compile(
    r"object has offset 0|reported number of objects|xref entry for the xref stream|duplicated key"
    r"|stream keyword|xref stream.*expected endobj"
)
# And these, as it rebuilds a faulty index of the objects.
_REPAIR_WARNING = re.compile(r"file is damaged|reconstruct cross-reference|xref|expected \w+ \w+ obj")
# Where the index of an earlier save is. A bookmark's /Prev is a reference instead.
_EARLIER_SAVE = re.compile(rb"/Prev\s+\d+\s*[/>]")
# The second half of the file's id, in an index that PDFium has appended.
_PDFIUM_INDEX = re.compile(rb"<[0-9A-F]{32}>\](?=(?:/Encrypt \d+ 0 R ?)?/W\[0 4 1\]/Index\[)")
# Annotations in which a student can give an answer. A highlight or a link holds none.
_WRITING = {"/FreeText", "/Ink", "/Text", "/Stamp", "/Circle", "/Square", "/Line", "/Polygon", "/PolyLine"}
_WRITING |= {"/FileAttachment"}
_LINE_BREAK = re.compile("\r\n|[\r\u2028\u2029]")
_RICH_LINE_BREAK = re.compile(r"</p>|<br[^<>]*>")
_TAG = re.compile(r"<[^<>]*>")
_DAMAGED = "It is a damaged PDF."
TOO_MUCH = "It holds far more than any form does."


class UnreadablePdf(Exception):
    """Its text is a sentence that says why."""


class Field(NamedTuple):
    """One field of a form."""

    # In full, after the names of its parents and full stops.
    name: str
    spoken_name: str
    # What was typed or picked, or the name of the button that is on.
    value: str
    is_button: bool
    # The indices of the pages that show it.
    pages: frozenset[int]


class Contents(NamedTuple):
    """All that is read of a PDF."""

    fields: list[Field]
    # The indices of the pages that have been typed or drawn on, outside any field.
    annotated_pages: frozenset[int]
    properties: dict[str, str]


def read_contents(content: bytes) -> Contents:
    """Return a PDF's fields, or raise UnreadablePdf.

    Many viewers add the answers at the end of the file. Such a file is never repaired, since that could give
    back the empty form.
    """
    _check_ends(content)
    may_repair = content.count(b"%%EOF") == 1 and not _EARLIER_SAVE.search(content)
    file = io.BytesIO(_with_typed_indices(content))
    try:
        with pikepdf.open(file, attempt_recovery=may_repair, inherit_page_attributes=False) as pdf:
            contents = _Reader(pdf).contents()
            warnings = [str(warning) for warning in pdf.get_warnings()]
    except pikepdf.PasswordError:
        raise UnreadablePdf("It is locked with a password.") from None
    except UnreadablePdf:
        raise
    except Exception:  # Any object may be of any type, and qpdf's errors share no base class.
        raise UnreadablePdf(_DAMAGED) from None
    for warning in warnings:
        if not (_HARMLESS_WARNING.search(warning) or (may_repair and _REPAIR_WARNING.search(warning))):
            raise UnreadablePdf(_DAMAGED)
    return contents


def _with_typed_indices(content: bytes) -> bytes:
    """PDFium leaves out the type of an index. It goes in the place of something idle, so nothing moves."""
    return _PDFIUM_INDEX.sub(lambda idle: b"<>]/Type/XRef".ljust(len(idle[0])), content)


def check_size(content: bytes) -> None:
    """Raise UnreadablePdf if a file is too large to be a form."""
    if len(content) > MAX_SIZE:
        raise UnreadablePdf(f"It is larger than {MAX_SIZE // MEGABYTE} MB.")


def _check_ends(content: bytes) -> None:
    if b"%PDF-" not in content[:_HEADER_WITHIN]:
        raise UnreadablePdf("It is not a PDF." if content else "It is empty.")
    _, end_marker, rest = content.rpartition(b"%%EOF")
    if not end_marker or _UNFINISHED_SAVE.search(rest):
        raise UnreadablePdf("It is cut short, as happens when an upload fails.")


class _Widget(NamedTuple):
    """A place at which a field is shown."""

    # Its own dictionary, and then those of its parents.
    lineage: list[Object]
    # None if only the form's list of fields has it.
    page: int | None

    def inherited(self, key: str) -> Object | None:
        return next((node[key] for node in self.lineage if key in node), None)

    @property
    def own_nodes(self) -> list[Object]:
        """Those that may hold its value: the widget and its field, but not a group of several fields."""
        name = self.inherited("/T")
        return list(takewhile(lambda node: node.get("/T", name) == name, self.lineage))


class _Reader:
    def __init__(self, pdf: pikepdf.Pdf) -> None:
        self.pdf = pdf
        self.objects_left = MAX_OBJECTS
        self.characters_left = MAX_TEXT_LENGTH

    def contents(self) -> Contents:
        widgets = []
        annotated_pages = set()
        # Some viewers keep a field only on its page, and others only in the form's list.
        for index, (page, *_) in enumerate(self._leaves([self.pdf.Root.Pages], [])):
            for annotation in self._dictionaries(page.get("/Annots")):
                subtype = str(annotation.get("/Subtype"))
                if subtype == "/Widget":
                    widgets.append(_Widget(self._lineage(annotation), index))
                elif subtype in _WRITING:
                    annotated_pages.add(index)
        form = self.pdf.Root.get("/AcroForm")
        listed = self._dictionaries(form.get("/Fields")) if isinstance(form, Dictionary) else []
        widgets += [_Widget(lineage, None) for lineage in self._leaves(listed, [])]

        by_name = defaultdict(list)
        for widget in widgets:
            by_name[self._name(widget)].append(widget)
        fields = [self._field(name, shown) for name, shown in by_name.items()]
        return Contents(fields, frozenset(annotated_pages), self._properties())

    def _dictionaries(self, array: Object | None) -> list[Object]:
        if not isinstance(array, Array):
            return []
        self.objects_left -= len(array)
        self._check_limits()
        return [entry for entry in array if isinstance(entry, Dictionary)]

    def _check_limits(self) -> None:
        if min(self.objects_left, self.characters_left) < 0:
            raise UnreadablePdf(TOO_MUCH)

    def _leaves(self, nodes: list[Object], parents: list[Object]) -> Iterator[list[Object]]:
        """Yield each leaf of a tree of pages or fields, followed by its parents."""
        if len(parents) > MAX_DEPTH:
            raise UnreadablePdf(_DAMAGED)
        for node in nodes:
            kids = self._dictionaries(node.get("/Kids"))
            # A box that is lost would change the answer that the others give.
            if len(kids) < len(node.get("/Kids", [])):
                raise UnreadablePdf(_DAMAGED)
            if kids:
                yield from self._leaves(kids, [node, *parents])
            else:
                yield [node, *parents]

    def _lineage(self, widget: Object) -> list[Object]:
        lineage = [widget]
        while isinstance(lineage[-1].get("/Parent"), Dictionary):
            lineage.append(lineage[-1].Parent)
            if len(lineage) > MAX_DEPTH:
                raise UnreadablePdf(_DAMAGED)
        return lineage

    def _name(self, widget: _Widget) -> str:
        names = [self._text(node["/T"]) for node in reversed(widget.lineage) if "/T" in node]
        # Some programs give a radio button the name of its group again.
        if len(names) == 2 and names[0] == names[1] and "/Kids" not in widget.lineage[0]:
            flags = int(widget.inherited("/Ff") or 0)
            if flags & pikepdf.FormFieldFlag.btn_radio:
                return names[0]
        return ".".join(names)

    def _field(self, name: str, widgets: list[_Widget]) -> Field:
        is_button = widgets[0].inherited("/FT") == Name.Btn
        value = self._pressed(widgets) if is_button else self._typed(widgets)
        pages = frozenset(widget.page for widget in widgets if widget.page is not None)
        return Field(name, self._text(widgets[0].inherited("/TU")), value, is_button, pages)

    def _typed(self, widgets: list[_Widget]) -> str:
        """The value may be on a widget or on its parent, and rich text may be all that there is."""
        for key in ("/V", "/RV"):
            for node in (node for widget in widgets for node in widget.own_nodes):
                text = self._text(node.get(key))
                if key == "/RV":
                    text = html.unescape(_TAG.sub("", _RICH_LINE_BREAK.sub("\n", text))).strip()
                if text:
                    return _LINE_BREAK.sub("\n", text)
        return ""

    def _pressed(self, widgets: list[_Widget]) -> str:
        """The buttons that are drawn as on come before the value, since the student saw them."""
        drawn = [self._text(widget.lineage[0].get("/AS")) for widget in widgets]
        values = [self._text(node.get("/V")) for widget in widgets for node in widget.own_nodes]
        for states in (drawn, values):
            pressed = [state for state in dict.fromkeys(states) if state not in ("", "Off")]
            if pressed:
                return ", ".join(self._button_name(state, widgets) for state in pressed)
        return ""

    def _button_name(self, state: str, widgets: list[_Widget]) -> str:
        """A number is an index, among the field's options or else among its buttons."""
        if not state.isdecimal():
            return state
        options = widgets[0].inherited("/Opt")
        if isinstance(options, Array):
            return self._text(options[int(state)])
        buttons = self._dictionaries(widgets[0].inherited("/Kids")) or [widgets[0].lineage[0]]
        names = [name[1:] for button in buttons for name in dict(button.AP.N.items()) if name != "/Off"]
        return state if state in names else names[int(state)]

    def _properties(self) -> dict[str, str]:
        info = self.pdf.trailer.get("/Info")
        if not isinstance(info, Dictionary):
            return {}
        return {key[1:]: self._text(value) for key, value in info.items() if isinstance(value, String)}

    def _text(self, value: object) -> str:
        match value:
            case None:
                text = ""
            case Name():
                text = str(value)[1:]
            case Stream():
                text = _decoded(value.read_bytes())
            case Array():
                text = ", ".join(self._text(option) for option in value if isinstance(option, String))
            case String():
                text = _decoded(bytes(value))
            case Object():
                raise UnreadablePdf(_DAMAGED)
            case _:
                text = str(value)
        self.characters_left -= len(text)
        self._check_limits()
        return text


def _decoded(raw: bytes) -> str:
    """PDF's own encoding is the default, but some programs write UTF-8 without saying so."""
    if raw.startswith((b"\xfe\xff", b"\xff\xfe")):
        return raw.decode("utf-16", errors="replace").rstrip("\0")
    try:
        return raw.decode("utf-8-sig").rstrip("\0")
    except UnicodeDecodeError:
        return str(String(raw))
