"""Put our own drawings into a PDF as ready-made vector forms.

WeasyPrint spends two thirds of a handout's time interpreting SVG, afresh for every use of every formula. So
it is given a blank image of the right shape to lay out and tag, and the finished image is swapped for a
form. Only the few elements that matplotlib and ziamath write are translated; an author's SVG goes to
WeasyPrint.
"""

import io
import math
import re
import zlib
from dataclasses import dataclass
from functools import lru_cache
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import pydyf
from PIL import Image, ImageColor

from fitsheet import files

_HREF = "{http://www.w3.org/1999/xlink}href"
_STAND_IN = re.compile(rb"fitsheet drawing ([0-9a-f]{24})")
_COMMAND = re.compile(r"([MLCQZz])")
_OPERATORS = str.maketrans("MLCQZz", "mlcchh")
_LINE_ENDS = {"butt": 0, "miter": 0, "round": 1, "square": 2, "bevel": 2}
_DEFAULTS = {
    "fill": "black",
    "stroke": "none",
    "stroke-width": "1",
    "stroke-linecap": "butt",
    "stroke-linejoin": "round",
}
# PDF's painting operators, by whether a path is filled and whether it is stroked.
_PAINT = {(True, True): "B", (True, False): "f", (False, True): "S", (False, False): "n"}


@dataclass(frozen=True)
class Form:
    id: str
    content: bytes
    view_box: tuple[float, ...]
    # The fill and stroke opacity of each named graphics state.
    opacities: dict[str, tuple[float, float]]
    stand_in: bytes


@lru_cache(maxsize=300)
def to_form(svg: str) -> Form:
    root, id = ElementTree.fromstring(svg), files.sha256(svg.encode())[:24]
    translator, view_box = _Translator(root), tuple(map(float, root.attrib["viewBox"].split()))
    translator.draw(root, _DEFAULTS)
    # WeasyPrint copies a JPEG without decoding it, comment and all.
    stream = io.BytesIO()
    Image.new("L", (round(view_box[2]), round(view_box[3]))).save(
        stream, "JPEG", comment=f"fitsheet drawing {id}"
    )
    return Form(
        id,
        zlib.compress(" ".join(translator.operators).encode(), 2),
        view_box,
        translator.opacities,
        stream.getvalue(),
    )


def swap_in(pdf: pydyf.PDF, forms: dict[str, Form]) -> None:
    for image in pdf.objects:
        is_jpeg = isinstance(image, pydyf.Stream) and image.extra.get("Filter") == "/DCTDecode"
        if is_jpeg and (found := _STAND_IN.search(image.data)) and (form := forms.get(found[1].decode())):
            left, top, width, height = form.view_box
            states = {
                name: pydyf.Dictionary({"ca": fill, "CA": stroke})
                for name, (fill, stroke) in form.opacities.items()
            }
            # An image fills the unit square, and an SVG's y axis points down.
            matrix = (1 / width, 0, 0, -1 / height, -left / width, 1 + top / height)
            image.stream, image.compress = [form.content], False
            image.extra = {
                "Type": "/XObject",
                "Subtype": "/Form",
                "Filter": "/FlateDecode",
                "BBox": pydyf.Array((left, top, left + width, top + height)),
                "Matrix": pydyf.Array(f"{value:.10f}" for value in matrix),
                "Resources": pydyf.Dictionary({"ExtGState": pydyf.Dictionary(states)}),
            }


@lru_cache(maxsize=1000)
def _path(data: str) -> str:
    """SVG puts each command before its numbers, and PDF after them."""
    pieces = _COMMAND.split(data)
    commands, numbers = pieces[1::2], pieces[2::2]
    if "e" in data:
        numbers = [_decimals(each) for each in numbers]
    if "Q" in data:
        numbers = [
            _cubic(numbers[index - 1], each) if commands[index] == "Q" else each
            for index, each in enumerate(numbers)
        ]
    pieces[1::2], pieces[2::2] = numbers, commands
    return "".join(pieces).translate(_OPERATORS)


def _cubic(previous: str, quadratic: str) -> str:
    """PDF has no quadratic curve."""
    x0, y0, x1, y1, x, y = map(float, [*previous.split()[-2:], *quadratic.split()])
    return (
        f" {(x0 + 2 * x1) / 3:.2f} {(y0 + 2 * y1) / 3:.2f} {(x + 2 * x1) / 3:.2f} "
        f"{(y + 2 * y1) / 3:.2f} {x:f} {y:f} "
    )


def _decimals(numbers: str) -> str:
    return " " + "".join(f"{float(number):f} " for number in numbers.split())


@lru_cache(maxsize=64)
def _colour(name: str) -> str:
    return " ".join(f"{channel / 255:.3f}" for channel in ImageColor.getrgb(name))


@lru_cache(maxsize=1000)
def _matrices(transform: str) -> str:
    matrices = []
    for name, arguments in re.findall(r"(\w+)\(([^)]*)\)", transform):
        values = [float(value) for value in arguments.replace(",", " ").split()]
        cos, sin = math.cos(math.radians(values[0])), math.sin(math.radians(values[0]))
        matrix = {
            "translate": (1, 0, 0, 1, *values, 0)[:6],
            "scale": (values[0], 0, 0, values[-1], 0, 0),
            "rotate": (cos, sin, -sin, cos, 0, 0),
            "matrix": values,
        }[name]
        matrices.append(" ".join(f"{value:f}" for value in matrix) + " cm")
    return " ".join(matrices)


class _Translator:
    def __init__(self, root: Element) -> None:
        self.by_id = {element.get("id"): element for element in root.iter()}
        self.operators: list[str] = []
        self.opacities: dict[str, tuple[float, float]] = {}

    def draw(self, element: Element, inherited: dict[str, str]) -> None:
        tag, own = element.tag.rpartition("}")[2], element.attrib
        if tag in ("defs", "title", "metadata"):
            return
        declared = (
            declaration.split(": ") for declaration in own.get("style", "").split("; ") if declaration
        )
        style = inherited | own | dict(declared)
        self.operators += ["q", _matrices(own.get("transform", ""))]
        if clip := own.get("clip-path"):
            self.operators += [self.outline(self.by_id[clip[5:-1]][0]), "W n"]
        if tag == "use":
            self.operators.append(_matrices(f"translate({own.get('x', 0)} {own.get('y', 0)})"))
            self.draw(self.by_id[own[_HREF][1:]], style)
        elif tag in ("svg", "g"):
            for child in element:
                self.draw(child, style)
        elif outline := self.outline(element):
            self.paint(outline, style)
        self.operators.append("Q")

    @staticmethod
    def outline(element: Element) -> str:
        own: dict[str, Any] = element.attrib
        match element.tag.rpartition("}")[2]:
            case "rect":
                return _decimals(f"{own.get('x', 0)} {own.get('y', 0)} {own['width']} {own['height']}") + "re"
            case "line":
                return _path(f"M {own['x1']} {own['y1']} L {own['x2']} {own['y2']} ")
            case "path":
                return _path(own.get("d", "") + " ")
        raise ValueError(f"no translation of <{element.tag}>")

    def paint(self, outline: str, style: dict[str, str]) -> None:
        fills, strokes = style["fill"] != "none", style["stroke"] != "none"
        fill, stroke = (
            float(style.get(f"{part}-opacity", 1)) * float(style.get("opacity", 1))
            for part in ("fill", "stroke")
        )
        if fill < 1 or stroke < 1:
            self.opacities[name := f"a{round(100 * fill)}_{round(100 * stroke)}"] = (fill, stroke)
            self.operators.append(f"/{name} gs")
        if fills:
            self.operators.append(f"{_colour(style['fill'])} rg")
        if strokes:
            dashes = style.get("stroke-dasharray", "").replace(",", " ")
            ends = f"{_LINE_ENDS[style['stroke-linecap']]} J {_LINE_ENDS[style['stroke-linejoin']]} j"
            self.operators.append(
                f"{_colour(style['stroke'])} RG {style['stroke-width']} w {ends} [{dashes}] 0 d"
            )
        self.operators += [outline, _PAINT[bool(fills), bool(strokes)]]
