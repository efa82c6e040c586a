"""Canvas QTI 1.2. Canvas draws each question independently, so each version is a quiz of its own."""

import io
import re
import zipfile
from collections.abc import Sequence
from decimal import ROUND_CEILING, Decimal
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from fitsheet import formatting as fmt
from fitsheet.errors import InputError
from fitsheet.render.draft import Node
from fitsheet.render.gradebook import Item
from fitsheet.render.lms.version import INSTRUCTIONS, Version

FOLDER = "%24IMS-CC-FILEBASE%24/files"
MOST_BYTES = 16_000
_RESOURCE = "associatedcontent/imscc_xmlv1p1/learning-application-resource"


def _x(tag: str, /, *content: Element | str, **attributes: str) -> Element:
    element = Element(tag, {name.rstrip("_"): value for name, value in attributes.items()})
    element.text = "".join(part for part in content if isinstance(part, str)) or None
    element.extend(part for part in content if isinstance(part, Element))
    return element


def canvas_zip(versions: Sequence[Version], title: str) -> bytes:
    entries: dict[str, Element | bytes] = {}
    resources = _x("resources")
    for number, version in enumerate(versions, 1):
        name, heading = version.name, f"{title}, version {number:02}"
        section = _x(
            "section", *(_item(version, item) for item in version.items.values()), ident="root_section"
        )
        quiz, settings = f"{name}/{name}.xml", f"{name}/assessment_meta.xml"
        entries[quiz] = _x(
            "questestinterop",
            _x("assessment", section, ident=name, title=heading),
            xmlns="http://www.imsglobal.org/xsd/ims_qtiasiv1p2",
        )
        entries[settings] = _settings(version, heading)
        resources.append(
            _x(
                "resource",
                _x("file", href=quiz),
                _x("dependency", identifierref=f"meta_{name}"),
                identifier=name,
                type="imsqti_xmlv1p2",
            )
        )
        resources.append(
            _x(
                "resource",
                _x("file", href=settings),
                identifier=f"meta_{name}",
                href=settings,
                type=_RESOURCE,
            )
        )
    for file, content in {
        file: content for version in versions for file, content in version.files.items()
    }.items():
        entries[path := f"files/{file}"] = content
        resources.append(
            _x(
                "resource",
                _x("file", href=path),
                identifier=re.sub(r"\W", "_", path),
                type="webcontent",
                href=path,
            )
        )
    metadata = _x("metadata", _x("schema", "IMS Content"), _x("schemaversion", "1.1.3"))
    namespace = "http://www.imsglobal.org/xsd/imsccv1p1/imscp_v1p1"
    entries["imsmanifest.xml"] = _x(
        "manifest",
        metadata,
        _x("organizations"),
        resources,
        identifier=f"package_{versions[0].name}",
        xmlns=namespace,
    )

    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as package:
        for path, entry in entries.items():
            content = (
                entry
                if isinstance(entry, bytes)
                else ElementTree.tostring(entry, "UTF-8", xml_declaration=True)
            )
            # A bare ZipInfo has a fixed date.
            package.writestr(zipfile.ZipInfo(path), content, zipfile.ZIP_DEFLATED)
    return stream.getvalue()


def _points(item: Item) -> float:
    return round(float(item.points), 2) or 1


def _settings(version: Version, title: str) -> Element:
    values = {
        "title": title,
        "description": INSTRUCTIONS,
        "quiz_type": "assignment",
        "points_possible": fmt.plain(sum(map(_points, version.items.values()))),
        "allowed_attempts": "1",
        "scoring_policy": "keep_highest",
        "shuffle_answers": "false",
        "show_correct_answers": "false",
        "hide_results": "always",
        "available": "false",
    }
    children = (_x(tag, text) for tag, text in values.items())
    return _x("quiz", *children, identifier=version.name, xmlns="http://canvas.instructure.com/xsd/cccv1p0")


def _material(html: str) -> Element:
    return _x("material", _x("mattext", html, texttype="text/html"))


def _item(version: Version, item: Item) -> Element:
    field, is_choice = item.field, item.field["type"] == "choice"
    if is_choice:
        labels = (
            _x("response_label", _material(version.html(version.key, text, FOLDER)), ident=f"c{index}")
            for index, text in enumerate(field["options"])
        )
        response = _x("response_lid", _x("render_choice", *labels), ident="response1", rcardinality="Single")
        condition, request = _x("varequal", f"c{field['correct']}", respident="response1"), ""
    else:
        response = _x(
            "response_str",
            _x("render_fib", _x("response_label", ident="answer1"), fibtype="Decimal"),
            ident="response1",
            rcardinality="Single",
        )
        condition, request = _numeric_condition(field)
    kind = "multiple_choice_question" if is_choice else "numerical_question"
    facts = {"question_type": kind, "points_possible": fmt.plain(_points(item))}
    feedback = _x("displayfeedback", feedbacktype="Response", linkrefid="general_fb")
    return _x(
        "item",
        _x(
            "itemmetadata",
            _x(
                "qtimetadata",
                *(
                    _x("qtimetadatafield", _x("fieldlabel", label), _x("fieldentry", entry))
                    for label, entry in facts.items()
                ),
            ),
        ),
        _x("presentation", _material(_prompt(version, field, request)), response),
        _x(
            "resprocessing",
            _x("outcomes", _x("decvar", varname="SCORE", vartype="Decimal", minvalue="0", maxvalue="100")),
            _x("respcondition", _x("conditionvar", _x("other")), feedback, continue_="Yes"),
            _x(
                "respcondition",
                _x("conditionvar", condition),
                _x("setvar", "100", action="Set", varname="SCORE"),
                continue_="No",
            ),
        ),
        _x(
            "itemfeedback",
            _x("flow_mat", _material(version.solutions(FOLDER, field["number"]))),
            ident="general_fb",
        ),
        ident=f"{version.name}_q{field['index']}",
        title=f"Question {field['number']}",
    )


def _numeric_condition(field: dict[str, Any]) -> tuple[Element, str]:
    """Canvas keeps four decimals, so a smaller answer is asked for multiplied by a power of ten.

    Only the right answer is exported: Canvas gives full marks for every value that it is told about.
    """
    shift = max(0, field["decimals"] - 4)
    value, margin = (Decimal(fmt.plain(field[key])).scaleb(shift) for key in ("value", "tolerance"))
    margin = margin.quantize(Decimal("0.0001"), ROUND_CEILING)

    def bound(tag: str, number: Decimal) -> Element:
        return _x(tag, format(number.normalize(), "f"), respident="response1")

    condition = _x(
        "or",
        bound("varequal", value),
        _x("and", bound("vargte", value - margin), bound("varlte", value + margin)),
    )
    scaled = f", multiplied by {10**shift:,}" if shift else ""
    return condition, f"Enter the number that belongs at <strong>[?]</strong>{scaled}."


def _prompt(version: Version, field: dict[str, Any], request: str) -> str:
    """Everything above the first question, then this field's own question and part."""
    student = version.student
    first = student.nodes.index(next(student.find("question")))
    question = next(
        node
        for node in student.find("question")
        if node.data["number"] == field["number"].rstrip("abcdefghijklmnopqrstuvwxyz")
    )

    def special(node: Node) -> str | None:
        holds_field = any(
            each.data["index"] == field["index"] for each in student.find("field", within=node.html)
        )
        if node.kind in ("part", "line") and not holds_field:
            return ""
        if node.kind == "field":
            if node.data["type"] == "choice":
                return ""
            return "<strong>[?]</strong>" if node.data["index"] == field["index"] else "____"
        return node.data["body"] if node.kind == "part" else None

    opening = student.body.partition(f"\ue000{first}\ue001")[0]
    html = (
        version.downloads(FOLDER)
        + version.html(student, opening + question.data["body"], FOLDER, special)
        + (f"<p>{request}</p>" if request else "")
    )
    if len(html.encode()) > MOST_BYTES:
        problem = (
            f"Question {field['number']} and the text above the first question are too long for Canvas "
            "(16 KB)."
        )
        raise InputError(f"{problem} Shorten them, or hand out the data as a file instead of a table.")
    return html
