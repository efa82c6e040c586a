"""Moodle XML. Each version is one cloze question, so that all its parts use the same data."""

import base64
import math
import re
from collections.abc import Sequence
from string import ascii_uppercase
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from fitsheet import formatting as fmt
from fitsheet.render.draft import Node
from fitsheet.render.gradebook import Item
from fitsheet.render.lms.version import INSTRUCTIONS, Version

FOLDER = "@@PLUGINFILE@@"
# Braces stand in for these until the author's own braces have been made harmless.
_OPEN, _CLOSE = "\ue010", "\ue011"


def moodle_xml(versions: Sequence[Version], title: str, id: str) -> bytes:
    quiz = Element("quiz")
    # Importing again adds copies, so each build of the bank gets its own category.
    _text(
        SubElement(quiz, "question", type="category"),
        "category",
        f"$course$/top/{title.replace('/', '//')} ({id})",
    )
    for number, version in enumerate(versions, 1):
        question = SubElement(quiz, "question", type="cloze")
        _text(question, "name", f"{title[:200]}, version {number:02}")
        _html(question, "questiontext", _cloze(version), version)
        _html(question, "generalfeedback", version.solutions(FOLDER), version)
        SubElement(question, "penalty").text = "0"
        SubElement(question, "idnumber").text = version.name
    ElementTree.indent(quiz)
    return ElementTree.tostring(quiz, "UTF-8", xml_declaration=True)


def _text(parent: Element, tag: str, text: str) -> Element:
    element = SubElement(parent, tag)
    SubElement(element, "text").text = text
    return element


def _html(question: Element, tag: str, html: str, version: Version) -> None:
    element = _text(question, tag, html)
    element.set("format", "html")
    for name in dict.fromkeys(re.findall(f'{FOLDER}/([^"]+)"', html)):
        SubElement(element, "file", name=name, path="/", encoding="base64").text = base64.b64encode(
            version.files[name]
        ).decode()


def _cloze(version: Version) -> str:
    # Weights must be whole numbers, so all are multiplied alike.
    scale = math.lcm(*(item.points.denominator for item in version.items.values()))

    def special(node: Node) -> str | None:
        if node.kind in ("question", "part") and not version.is_marked(node):
            return ""
        if node.kind != "field" or node.data["index"] not in version.items:
            return None
        item = version.items[node.data["index"]]
        gap = f"{_OPEN}{max(1, int(item.points * scale))}:{_options(item)}{_CLOSE}"
        if item.field["type"] != "choice":
            return gap
        # An option cannot hold ~, # or }, so the gap offers letters and the options stand above it.
        options = "".join(f"<li>{option}</li>" for option in node.data["options"])
        return f'<ol type="A">{options}</ol><p>{gap}</p>'

    html = (
        version.downloads(FOLDER)
        + INSTRUCTIONS
        + version.html(version.student, version.student.body, FOLDER, special)
    )
    return html.replace(_OPEN, "{").replace(_CLOSE, "}")


def _options(item: Item) -> str:
    field = item.field
    if field["type"] == "choice":
        letters = ascii_uppercase[: len(field["options"])]
        return "MULTICHOICE:" + "~".join(
            f"={letter}" if index == field["correct"] else letter for index, letter in enumerate(letters)
        )
    tolerance = fmt.plain(field["tolerance"])
    wrong = [
        f"%0%{fmt.plain(each['value'])}:{tolerance}#This comes from {each['name']}."
        for each in field["mistakes"]
    ]
    return "NUMERICAL:" + "~".join([f"={fmt.plain(field['value'])}:{tolerance}", *wrong])
