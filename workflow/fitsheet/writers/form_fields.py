"""Lay a form's fields over the places that are marked for them on WeasyPrint's pages.

The page itself draws every line and box, so a sheet prints the same with or without its fields. WeasyPrint is
asked only for a tagged widget at each place. Its own fields have faulty groups, and embed a whole font.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

import pydyf
from pydyf import Array, Dictionary, String

from fitsheet.results.stamp import PIECE_SEPARATOR, STAMP_FIELD, STAMP_PROPERTY, Stamp
from fitsheet.writers.form_font import add_font

# Its value is the index of a place.
PLACE_ATTRIBUTE = "data-field"

# The flags of fields and of annotations, from sections 12.7 and 12.5.3 of ISO 32000-1.
_READ_ONLY = 1
_MULTILINE = 1 << 12
_RADIO = 1 << 15
_COMBO = 1 << 17
_NO_SPELL_CHECK = 1 << 22
_HIDDEN = 1 << 1

_FONT = "Answer"
_INK = "0.04 0.22 0.55 rg"
# In points.
_FONT_SIZE = 10
_SMALL_FONT_SIZE = 9
_NARROW = 60
_LINE_HEIGHT = 14
_BOX_MARGIN = 1
_POINTS_PER_PIXEL = 0.75
# The marks in a box that is one unit square. A round end makes a dot of a line that has no length.
_MARKS = {
    "radio": "1 J 0.52 w 0.5 0.5 m 0.5 0.5 l S",
    "checkbox": "1 J 1 j 0.14 w 0.24 0.5 m 0.43 0.28 l 0.78 0.74 l S",
}


class Place(NamedTuple):
    """Where a student types or picks something."""

    # A blank that is "written", like ruled "lines", is a piece of its question's written answer.
    kind: Literal["text", "written", "lines", "list", "radio", "checkbox"]
    name: str
    spoken_name: str
    # A button's letter, or "True" or "False", and its option as it is spoken.
    state: str = ""
    spoken_option: str = ""
    # What a list offers.
    letters: tuple[str, ...] = ()


class Fields:
    """The fields of one form."""

    def __init__(self, places: Sequence[Place], stamp: Stamp) -> None:
        self.places = places
        self.stamp = stamp
        # Each box that is a place, in reading order.
        self._boxes: list[tuple[Place, Any]] = []

    def lay_over(self, document: Any) -> None:
        """Have WeasyPrint make a widget for each marked box, once the pages are laid out."""
        for page in document.pages:
            page.forms = {None: []}
            for box in _marked_boxes(page._page_box):
                place = self.places[int(box.element.get(PLACE_ATTRIBUTE))]
                # Only this kind of widget needs no font.
                box.element.set("type", "checkbox")
                page.forms[None].append((box, _rectangle(box, place)))
                self._boxes.append((place, box))

    def finish(self, pdf: pydyf.PDF) -> None:
        """Turn the widgets into fields of their own kinds, and stamp the form."""
        by_name = defaultdict(list)
        pieces: Counter[str] = Counter()
        for place, box in self._boxes:
            name = place.name
            if place.kind in ("written", "lines"):
                pieces[name] += 1
                if pieces[name] > 1:
                    name += f"{PIECE_SEPARATOR}{pieces[name]}"
            by_name[name].append((place, _bare(box.widget_annotation)))

        writer = _FieldWriter(pdf)
        fields = [writer.field(name, widgets) for name, widgets in by_name.items()]
        fields.append(writer.hidden_field(STAMP_FIELD, self.stamp.to_json()))
        pdf.info[STAMP_PROPERTY] = String(self.stamp.to_json())
        pdf.catalog["AcroForm"] = Dictionary(
            {
                "Fields": Array(field.reference for field in fields),
                "DA": _style(_FONT_SIZE),
                "DR": Dictionary({"Font": Dictionary({_FONT: add_font(pdf).reference})}),
            }
        )


def _marked_boxes(box: Any) -> Iterator[Any]:
    """The boxes within a marked one may share its element, and are passed over."""
    # What is positioned absolutely has a stand-in.
    box = getattr(box, "_box", box)
    if box.element is not None and box.element.get(PLACE_ATTRIBUTE):
        yield box
        return
    for child in getattr(box, "children", ()):
        yield from _marked_boxes(child)


def _rectangle(box: Any, place: Place) -> tuple[float, float, float, float]:
    """The left, bottom, right and top of a field, in pixels from the top left of the page."""
    left, top = box.border_box_x(), box.border_box_y()
    right, bottom = left + box.border_width(), top + box.border_height()
    if place.state:
        margin = _BOX_MARGIN / _POINTS_PER_PIXEL
        return left - margin, bottom + margin, right + margin, top - margin
    # It stands clear of the line that it is written on.
    bottom -= 1
    return left, bottom, right, min(top, bottom - (_LINE_HEIGHT - 1) / _POINTS_PER_PIXEL)


def _bare(widget: Dictionary) -> Dictionary:
    for key in set(widget) - {"Type", "Subtype", "Rect", "P", "F", "StructParent"}:
        del widget[key]
    return widget


def _size(widget: Dictionary) -> tuple[float, float]:
    left, bottom, right, top = widget["Rect"]
    return right - left, top - bottom


def _style(font_size: float) -> String:
    return String(f"/{_FONT} {font_size} Tf {_INK}")


class _FieldWriter:
    def __init__(self, pdf: pydyf.PDF) -> None:
        self.pdf = pdf
        self.nothing = self._drawing("")
        self.marks = {kind: self._drawing(f"{_INK.upper()} {mark}") for kind, mark in _MARKS.items()}

    def field(self, name: str, widgets: list[tuple[Place, Dictionary]]) -> Dictionary:
        """Return the field that these widgets show. There are several for a choice, or a repeated blank."""
        place, first = widgets[0]
        entries = {"T": String(name), "TU": String(place.spoken_name)}
        if place.kind == "checkbox":
            boxes = defaultdict(list)
            for box, widget in widgets:
                boxes[box.state].append(self._button(box, widget, "Yes"))
            kids = [
                self._shown_by(shown, {"T": String(letter), "TU": shown[0]["TU"], "FT": "/Btn", "V": "/Off"})
                for letter, shown in boxes.items()
            ]
            return self._parent(kids, entries)
        if place.kind == "radio":
            buttons = [self._button(button, widget, button.state) for button, widget in widgets]
            return self._parent(buttons, entries | {"FT": "/Btn", "Ff": _RADIO, "V": "/Off"})
        for _, widget in widgets:
            widget["AP"] = Dictionary({"N": self.nothing})
        return self._shown_by([widget for _, widget in widgets], entries | self._typed_in(place, first))

    def hidden_field(self, name: str, value: str) -> Dictionary:
        """Return a field that nobody sees. It has a widget, since some viewers keep no field without one."""
        page = self.pdf.objects[self.pdf.pages["Kids"][0]]
        field = Dictionary(
            {
                "Type": "/Annot",
                "Subtype": "/Widget",
                "Rect": Array((0, 0, 1, 1)),
                "P": page.reference,
                "F": _HIDDEN,
                "AP": Dictionary({"N": self.nothing}),
                "FT": "/Tx",
                "Ff": _READ_ONLY,
                "T": String(name),
                "TU": String("Which paper this is"),
                "DA": _style(_FONT_SIZE),
                "V": String(value),
                # Clearing the form puts this back.
                "DV": String(value),
            }
        )
        self.pdf.add_object(field)
        page.setdefault("Annots", Array()).append(field.reference)
        return field

    def _typed_in(self, place: Place, widget: Dictionary) -> dict[str, Any]:
        width, height = _size(widget)
        entries = {
            "FT": "/Tx",
            "V": String(""),
            "DA": _style(_FONT_SIZE if width > _NARROW else _SMALL_FONT_SIZE),
        }
        if place.kind == "list":
            options = Array(map(String, (" ", *place.letters)))
            return entries | {"FT": "/Ch", "Ff": _COMBO, "Opt": options}
        if place.kind == "text":
            return entries | {"Ff": _NO_SPELL_CHECK}
        if place.kind == "lines":
            # A viewer paints this behind what is typed, which would otherwise be crossed by the ruled lines.
            widget["MK"] = Dictionary({"BG": Array((1, 1, 1))})
        return entries | {"Ff": _MULTILINE if height > 1.5 * _LINE_HEIGHT else 0}

    def _button(self, place: Place, widget: Dictionary, state: str) -> Dictionary:
        widget["TU"] = String(f"{place.spoken_name}: {place.spoken_option}".replace(".: ", ". "))
        widget["AS"] = "/Off"
        widget["AP"] = Dictionary({"N": Dictionary({state: self.marks[place.kind], "Off": self.nothing})})
        return widget

    def _shown_by(self, widgets: list[Dictionary], entries: dict[str, Any]) -> Dictionary:
        """A field with one widget is the same object as it."""
        if len(widgets) > 1:
            return self._parent(widgets, entries)
        widgets[0].update(entries)
        return widgets[0]

    def _parent(self, kids: list[Dictionary], entries: dict[str, Any]) -> Dictionary:
        parent = Dictionary(entries | {"Kids": Array(kid.reference for kid in kids)})
        self.pdf.add_object(parent)
        for kid in kids:
            kid["Parent"] = parent.reference
        return parent

    def _drawing(self, operators: str) -> bytes:
        """Return a reference to an appearance. A viewer stretches its unit square to fill a widget."""
        entries = {
            "Type": "/XObject",
            "Subtype": "/Form",
            "BBox": Array((0, 0, 1, 1)),
            "Resources": Dictionary(),
        }
        drawing = pydyf.Stream([operators], entries)
        self.pdf.add_object(drawing)
        return drawing.reference
