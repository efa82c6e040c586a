"""Canvas QTI 1.2. Canvas draws each question independently, so each version is a quiz of its own."""

import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from decimal import ROUND_CEILING, Decimal
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from markupsafe import escape

from fitsheet import formatting as fmt
from fitsheet.document import tree
from fitsheet.document.sources import Sources
from fitsheet.errors import InputError
from fitsheet.writers import formulas
from fitsheet.writers.bank import INSTRUCTIONS, BankWriter, Version, xml_text

MOST_BYTES = 16_000
# Canvas keeps four decimals.
SMALLEST = Decimal("0.0001")
_RESOURCE = "associatedcontent/imscc_xmlv1p1/learning-application-resource"


class _CanvasWriter(BankWriter):
    """Writes the text of one item at a time: a blank or choice, or with neither a task's written answer."""

    folder = "%24IMS-CC-FILEBASE%24/files"
    number, index = "", 0

    def maths(self, node: tree.Maths) -> str:
        # Canvas loads MathJax only when it sees an inline formula.
        tex = escape(formulas.as_tex(node.tex))
        if node.display:
            return rf'<span style="display:block;text-align:center">\(\displaystyle {tex}\)</span>'
        return rf"\({tex}\)"

    def gap(self, node: tree.Blank, margin: str = "") -> str:
        return "<strong>[?]</strong>" if node.index == self.index else "____"

    def answerline(self, node: tree.AnswerLine) -> str:
        return super().answerline(node) if any(each.index == self.index for each in node.blanks) else ""

    def choice(self, node: tree.Choice) -> str:
        return ""

    def question(self, node: tree.Question) -> str:
        return super().question(node) if self._is_asked_in(node) else ""

    def part(self, node: tree.Part) -> str:
        return super().part(node) if node.number == self.number else ""

    def prompt(self, number: str, index: int, request: str) -> str:
        """The passages above the item, whatever it cites, and its own question and part."""
        self.number, self.index = number, index
        body = self.version.student.body
        own = next(position for position, node in enumerate(body) if self._is_asked_in(node))
        questions = [position for position, node in enumerate(body) if any(tree.find([node], tree.Question))]
        closing = body[own + 1 :] if own == max(questions, default=-1) else []
        # Where every passage will not fit, those in the middle have already stood in earlier items.
        earlier = [position for position in questions if position < own] or [own]
        for passages in (body[:own], body[: earlier[0]] + body[earlier[-1] : own]):
            shown = self.html([*passages, body[own], *closing])
            cited = [
                node
                for node in tree.find(body, (tree.Figure, tree.Table))
                if node.label
                and node.label in shown
                and self.html([node]) not in shown
                and any(
                    each.label == node.label for each in tree.find([*passages, body[own]], tree.Reference)
                )
            ]
            if len((html := self.downloads() + shown + self.html(cited) + request).encode()) <= MOST_BYTES:
                return html
        problem = f"Question {number} and the text above it are too long for Canvas (16 KB)."
        raise InputError(f"{problem} Shorten them, or hand out the data as a file instead of a table.")

    def _is_asked_in(self, node: tree.Node) -> bool:
        if self.number:
            return any(each.number == self.number for each in tree.find([node], (tree.Question, tree.Part)))
        return any(each.index == self.index for each in tree.find([node], (tree.Blank, tree.Choice)))


def _x(tag: str, /, *content: Element | str, **attributes: str) -> Element:
    element = Element(tag, {name.rstrip("_"): value for name, value in attributes.items()})
    element.text = "".join(part for part in content if isinstance(part, str)) or None
    element.extend(part for part in content if isinstance(part, Element))
    return element


def canvas_zip(versions: Sequence[Version], sources: Sources, title: str) -> bytes:
    entries: dict[str, Element | bytes] = {}
    resources, attached = _x("resources"), dict[str, bytes]()
    for number, version in enumerate(versions, 1):
        name, heading = version.name, f"{xml_text(title)}, version {number:02}"
        writer = _CanvasWriter(sources, version)
        section = _x("section", *_items(writer), ident="root_section")
        attached |= writer.files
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
    for file, content in attached.items():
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


def _settings(version: Version, title: str) -> Element:
    values = {
        "title": title,
        "description": INSTRUCTIONS,
        "quiz_type": "assignment",
        "points_possible": fmt.plain(sum(round(100 * task.points) for task in version.tasks.values()) / 100),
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


def _items(writer: _CanvasWriter) -> Iterator[Element]:
    version = writer.version
    for number, task in version.tasks.items():
        # Canvas keeps hundredths of a point, so the first blanks take those that are left over.
        each, spare = divmod(round(100 * task.points), len(task.marked) or 1)
        for position, item in enumerate(task.marked):
            yield _item(writer, number, item, (each + (position < spare)) / 100)
        if number in version.written:
            yield _item(writer, number, None, 0 if task.marked else each / 100)


def _item(
    writer: _CanvasWriter, number: str, item: tree.Blank | tree.Choice | None, points: float
) -> Element:
    version, typed = writer.version, {}
    conditions: list[Element] = []
    if item is None:
        is_working = version.tasks[number].marked
        kind, request = "essay", "Give your working and explanation." if is_working else ""
    elif isinstance(item, tree.Choice):
        kind, request = "multiple_choice", ""
        conditions = [_x("varequal", f"c{item.correct}", respident="response1")]
    elif item.kind == "text" or not item.value:
        # Canvas reads anything that is not a number as 0, so that answer is matched as text.
        zeros = [f"{0:.{places}f}" for places in range(max(item.decimals, 4) + 1)]
        accepted = [xml_text(tree.plain(item.answer))] if item.kind == "text" else zeros
        kind, request = "short_answer", "Enter what belongs at <strong>[?]</strong>."
        conditions = [_x("varequal", text, respident="response1") for text in accepted]
    else:
        kind, typed = "numerical", {"fibtype": "Decimal"}
        conditions, request = _numeric_conditions(item)

    if isinstance(item, tree.Choice):
        labels = (
            _x("response_label", _material(writer.html(option)), ident=f"c{index}")
            for index, option in enumerate(item.options)
        )
        response = _x("response_lid", _x("render_choice", *labels), ident="response1", rcardinality="Single")
    else:
        box = _x("render_fib", _x("response_label", ident="answer1"), **typed)
        response = _x("response_str", box, ident="response1", rcardinality="Single")
    prompt = writer.prompt(number, item.index if item else 0, f"<p>{request}</p>" if request else "")
    # Each numeric range is an answer of its own, while the spellings of a text share one condition.
    accepted_sets = (
        [[each] for each in conditions] if kind == "numerical" else [conditions] * bool(conditions)
    )
    facts = {"question_type": f"{kind}_question", "points_possible": fmt.plain(points)}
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
        _x("presentation", _material(prompt), response),
        _x(
            "resprocessing",
            _x("outcomes", _x("decvar", varname="SCORE", vartype="Decimal", minvalue="0", maxvalue="100")),
            _x("respcondition", _x("conditionvar", _x("other")), feedback, continue_="Yes"),
            *(
                _x(
                    "respcondition",
                    _x("conditionvar", *each),
                    _x("setvar", "100", action="Set", varname="SCORE"),
                    continue_="No",
                )
                for each in accepted_sets
            ),
        ),
        _x(
            "itemfeedback",
            _x("flow_mat", _material(writer.html(version.solution(number)))),
            ident="general_fb",
        ),
        ident=f"{version.name}_q{item.index}" if item else f"{version.name}_w{number}",
        title=f"Question {number}".strip(),
    )


def _numeric_conditions(blank: tree.Blank) -> tuple[list[Element], str]:
    """A small answer is asked for multiplied by a power of ten.

    Only the right answer is exported: Canvas gives full marks for every value that it is told about.
    """
    shift = max(0, blank.decimals - 4)
    value, margin = (Decimal(fmt.plain(each)).scaleb(shift) for each in (blank.value, blank.tolerance))
    margin = margin.quantize(SMALLEST, ROUND_CEILING)
    low, high = value - margin, value + margin

    def bound(tag: str, number: Decimal) -> Element:
        return _x(tag, format(number.normalize(), "f"), respident="response1")

    def around(start: Decimal, end: Decimal) -> Element:
        limits = _x("and", bound("vargte", start), bound("varlte", end))
        return _x("or", bound("varequal", (start + end) / 2), limits)

    ranges = [(low, -SMALLEST), (SMALLEST, high)] if low <= 0 <= high else [(low, high)]
    scaled = f", multiplied by {10**shift:,}" if shift else ""
    request = f"Enter the number that belongs at <strong>[?]</strong>{scaled}."
    return [around(start, end) for start, end in ranges if start <= end], request
