"""Canvas QTI 1.2. Canvas draws each question independently, so each version is a quiz of its own."""

import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from decimal import ROUND_CEILING, Decimal
from fractions import Fraction
from typing import NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from fitsheet import formatting as fmt
from fitsheet.document import tree
from fitsheet.document.sources import Sources
from fitsheet.errors import InputError
from fitsheet.writers.bank import (
    INSTRUCTIONS,
    BankWriter,
    Version,
    precision,
    spellings,
    xml_text,
)
from fitsheet.writers.gradebook import is_for_writing

MOST_BYTES = 16_000
# Canvas keeps four decimals.
SMALLEST = Decimal("0.0001")
_RESOURCE = "associatedcontent/imscc_xmlv1p1/learning-application-resource"


class _Item(NamedTuple):
    # That of the node of the document's body that asks it.
    position: int
    number: str
    # None for a written answer.
    asked: tree.Blank | tree.Choice | None
    points: Fraction


class _CanvasWriter(BankWriter):
    """Writes the text of one item at a time."""

    folder = "%24IMS-CC-FILEBASE%24/files"
    number, index = "", 0
    cited: Sequence[str] = ()

    def delimited(self, tex: str, display: bool) -> str:
        # Canvas loads MathJax only when it sees an inline formula.
        if display:
            return rf'<span style="display:block;text-align:center">\(\displaystyle {tex}\)</span>'
        return rf"\({tex}\)"

    def gap(self, node: tree.Blank, margin: str = "") -> str:
        return "<strong>[?]</strong>" if node.index == self.index else "____"

    def answerline(self, node: tree.AnswerLine) -> str:
        return super().answerline(node) if any(each.index == self.index for each in node.blanks) else ""

    def choice(self, node: tree.Choice) -> str:
        if node.index != self.index:
            return ""
        request = {"all": "Select all that apply.", "match": "Choose the match for:"}.get(node.kind, "")
        return f"<p>{request} {self.write(node.prompt)}</p>" if request or node.prompt else ""

    def matching(self, node: tree.Matching) -> str:
        return self.write(node.items)

    def question(self, node: tree.Question) -> str:
        is_asked = any(each.number == self.number for each in tree.find([node], (tree.Question, tree.Part)))
        return super().question(node) if is_asked else ""

    def part(self, node: tree.Part) -> str:
        return super().part(node) if node.number == self.number else ""

    def prompt(self, item: _Item, items: Sequence[_Item], request: str) -> str:
        """The passages above the item, its own question and part, and whatever these cite."""
        self.number, self.index = item.number, item.asked.index if item.asked else 0
        body, own = self.version.student.body, item.position
        earlier = [each.position for each in items if each.position < own] or [own]
        end = len(body) if own == items[-1].position else own + 1
        # Where every passage will not fit, those in the middle have already stood in earlier items.
        for passages in (body[:end], body[: earlier[0]] + body[earlier[-1] : end]):
            self.cited = []
            shown = self.html(passages)
            cited = (
                node
                for node in tree.find(body, (tree.Figure, tree.Table, tree.Printout))
                if node.label in self.cited
            )
            shown += "".join(each for node in cited if (each := self.html([node])) not in shown)
            if len((html := self.downloads() + shown + request).encode()) <= MOST_BYTES:
                return html
        problem = f"Question {item.number} and the text above it are too long for Canvas (16 KB)."
        raise InputError(f"{problem} Shorten them, or hand out the data as a file instead of a table.")

    def reference(self, node: tree.Reference) -> str:
        self.cited = [*self.cited, node.label]
        return super().reference(node)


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
        "points_possible": fmt.plain(float(round(sum(task.points for task in version.tasks.values()), 2))),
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


def _planned(version: Version) -> list[_Item]:
    """The items in the order of the sheet."""
    positions: dict[str | int, int] = {}
    for position, top in enumerate(version.student.body):
        for node in tree.find([top], tree.Node):
            if isinstance(node, tree.Question | tree.Part):
                positions[node.number] = position
            elif isinstance(node, tree.Blank | tree.Choice):
                positions[node.index] = position
            if is_for_writing(node) and not isinstance(top, tree.Question):
                positions[""] = position
    items = []
    for number, task in version.tasks.items():
        items += [_Item(positions[each.index], number, each, task.share) for each in task.marked]
        if number in version.written:
            items.append(_Item(positions[number], number, None, task.writing))
    return sorted(items, key=lambda item: item.position)


def _items(writer: _CanvasWriter) -> Iterator[Element]:
    items, total = _planned(writer.version), Fraction(0)
    for item in items:
        # Canvas keeps hundredths of a point. Rounding the running total makes them add up.
        points = round(total + item.points, 2) - round(total, 2)
        total += item.points
        yield _item(writer, item, items, float(points))


def _item(writer: _CanvasWriter, planned: _Item, items: Sequence[_Item], points: float) -> Element:
    version, number, item, typed = writer.version, planned.number, planned.asked, {}
    # Each list of conditions is one right answer.
    accepted: list[list[Element]] = []
    if item is None:
        kind, request = "essay", "Give your working and explanation." if version.tasks[number].marked else ""
    elif isinstance(item, tree.Choice):
        kind, request = (
            {"all": "multiple_answers", "true_false": "true_false"}.get(item.kind, "multiple_choice"),
            "",
        )
        picks = [_condition("varequal", f"c{index}") for index in range(len(item.options))]
        wanted = (pick if index in item.correct else _x("not", pick) for index, pick in enumerate(picks))
        accepted = [[_x("and", *wanted) if item.kind == "all" else picks[item.correct[0]]]]
    elif item.kind == "text":
        kind, request = "short_answer", "Enter what belongs at <strong>[?]</strong>."
        accepted = [[_condition("varequal", text) for text in spellings(item)]]
    elif not item.value:
        # Canvas reads anything that is not a number as 0, so that answer is matched as text.
        zeros = (f"{sign}{0:.{places}f}" for sign in ("", "-") for places in range(max(item.decimals, 4) + 1))
        kind, request = "short_answer", _request(precision(item) if item.tolerance else "")
        accepted = [[_condition("varequal", text) for text in zeros]]
    else:
        kind, typed = "numerical", {"fibtype": "Decimal"}
        accepted, request = _ranges(item)

    if isinstance(item, tree.Choice):
        labels = (
            _x("response_label", _material(writer.html(option)), ident=f"c{index}")
            for index, option in enumerate(item.options)
        )
        count = "Multiple" if item.kind == "all" else "Single"
        response = _x("response_lid", _x("render_choice", *labels), ident="response1", rcardinality=count)
    else:
        box = _x("render_fib", _x("response_label", ident="answer1"), **typed)
        response = _x("response_str", box, ident="response1", rcardinality="Single")
    prompt = writer.prompt(planned, items, f"<p>{request}</p>" if request else "")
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
                for each in accepted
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


def _condition(tag: str, value: str | Decimal) -> Element:
    return _x(tag, value if isinstance(value, str) else format(value.normalize(), "f"), respident="response1")


def _request(manner: str) -> str:
    return f"Enter the number that belongs at <strong>[?]</strong>{', ' * bool(manner)}{manner}."


def _ranges(blank: tree.Blank) -> tuple[list[list[Element]], str]:
    """A small answer is asked for multiplied by a power of ten.

    Only the right answer is exported: Canvas gives full marks for every value that it is told about.
    """
    shift = max(0, blank.decimals - 4)
    value, margin = (Decimal(fmt.plain(each)).scaleb(shift) for each in (blank.value, blank.tolerance))
    margin = margin.quantize(SMALLEST, ROUND_CEILING)
    low, high = value - margin, value + margin
    manner = [
        precision(blank),
        f"multiplied by {f'{10**shift:,}' if shift < 10 else f'10<sup>{shift}</sup>'}" if shift else "",
    ]
    request = _request(" and then ".join(filter(None, manner)))

    def between(start: Decimal, end: Decimal) -> list[Element]:
        return [_condition("vargte", start), _condition("varlte", end)]

    def without_zero(start: Decimal, end: Decimal) -> list[list[Element]]:
        """Words would count as 0 and earn the marks."""
        sides = ((start, min(end, -SMALLEST)), (max(start, SMALLEST), end))
        return [between(*side) for side in sides if side[0] <= side[1]]

    also = [
        each
        for span in blank.also
        for each in without_zero(*(Decimal(fmt.plain(end)).scaleb(shift) for end in span))
    ]
    if low <= 0 <= high:
        return without_zero(low, high) + also, request
    return [[_x("or", _condition("varequal", value), _x("and", *between(low, high)))], *also], request
