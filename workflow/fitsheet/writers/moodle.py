"""Moodle XML.

Each version is one cloze question, so that all its parts use the same data. A cloze has no room for writing,
so essay questions follow it. They hold nothing that differs between versions, and so suit whichever is drawn.
"""

import base64
import math
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from fractions import Fraction
from string import ascii_uppercase
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from markupsafe import escape

from fitsheet import formatting as fmt
from fitsheet.document import tree
from fitsheet.document.sources import Sources
from fitsheet.writers.bank import INSTRUCTIONS, BankWriter, Version, precision, spellings, xml_text
from fitsheet.writers.gradebook import tasks

# Tags, formulas and gaps are passed over. The rest is what Moodle's emoticon filter would draw as a picture.
_EMOTICON = re.compile(
    r"<[^>]*>|\\\(.*?\\\)|\\\[.*?\\\]|\{[^}]*\}|&#?\w+;"
    r"|(\((?:[ynh ]|heart|martin|grr)\)|[:;BVP8|x^}]-[-()DPpOo/\[\].|^x]|:[()]|\^-\)|:o\))",
    re.DOTALL,
)
# A star matches anything, and so can stand for the signs that have no escape.
_IN_AN_OPTION = str.maketrans(
    {"}": r"\}", "#": r"\#", "*": r"\*", "~": "*", "\\": "*", "&": "&amp;", "<": "&lt;"}
)


class _MoodleWriter(BankWriter):
    folder = "@@PLUGINFILE@@"

    def __init__(self, sources: Sources, version: Version, scale: int) -> None:
        super().__init__(sources, version)
        self.has_gaps = True
        self.marked = {
            item.index: (item, int(task.share * scale))
            for task in version.tasks.values()
            for item in task.marked
        }

    def html(self, nodes: Iterable[tree.Node]) -> str:
        return _EMOTICON.sub(
            lambda found: f'<span class="nolink">{found[1]}</span>' if found[1] else found[0],
            super().html(nodes),
        )

    def text(self, node: tree.Text | tree.Value) -> str:
        """The MathJax filter escapes the tags between two braces."""
        return _without_gaps(escape(node.text)).replace("{", "&#123;").replace("}", "&#125;")

    def delimited(self, tex: str, display: bool) -> str:
        return rf"\[{_without_gaps(tex)}\]" if display else rf"\({_without_gaps(tex)}\)"

    def gap(self, node: tree.Blank, margin: str = "") -> str:
        return self._cloze(node.index) if self.has_gaps and node.index in self.marked else "____"

    def choice(self, node: tree.Choice) -> str:
        if node.kind == "true_false":
            return f"<p>{self.write(node.prompt)} {self.letter(node)}</p>"
        # An option cannot hold ~, # or }, so the gap offers letters and the options stand above it.
        request = "Select all that apply: " * (node.kind == "all")
        options = "".join(f"<li>{self.write(option)}</li>" for option in node.options)
        return f'<ol type="A">{options}</ol>' + f"<p>{request}{self.letter(node)}</p>"

    def letter(self, node: tree.Choice) -> str:
        return self._cloze(node.index) if self.has_gaps else ""

    def question(self, node: tree.Question) -> str:
        return f"{super().question(node)}{self._pointer(node.number)}"

    def part(self, node: tree.Part) -> str:
        return f"{super().part(node)}{self._pointer(node.number)}"

    def _pointer(self, number: str) -> str:
        if number not in self.version.written or not self.marked:
            return ""
        return f"<p><em>Write in the box for Question {number}, below.</em></p>"

    def _cloze(self, index: int) -> str:
        (item, weight), advice = self.marked[index], ""
        if isinstance(item, tree.Choice):
            kind = "MULTIRESPONSE" if item.kind == "all" else "MULTICHOICE"
            names = ("True", "False") if item.kind == "true_false" else ascii_uppercase[: len(item.options)]
            options = ["=" * (index in item.correct) + name for index, name in enumerate(names)]
        elif item.kind == "text":
            kind, options = "SHORTANSWER", [f"={text.translate(_IN_AN_OPTION)}" for text in spellings(item)]
        else:
            kind, tolerance = "NUMERICAL", fmt.plain(item.tolerance)
            options = [f"={fmt.plain(item.value)}:{tolerance}"]
            ends = ([Decimal(fmt.plain(end)) for end in span] for span in item.also)
            options += (f"={(low + high) / 2:f}:{(high - low) / 2:f}" for low, high in ends)
            options += (
                f"%0%{fmt.plain(value)}:{tolerance}#This comes from {name}."
                for name, value in item.mistakes.items()
            )
            advice = precision(item) if item.value else ""
        return f"{{{weight}:{kind}:{'~'.join(options)}}}" + f" <small>({advice})</small>" * bool(advice)


def _without_gaps(text: str) -> str:
    return re.sub(r"\{(?=\d*:)", "{ ", str(text))


def moodle_xml(versions: Sequence[Version], sources: Sources, title: str, id: str) -> bytes:
    # A gap's weight must be a whole number, so every mark is multiplied alike.
    scale = math.lcm(
        *(task.share.denominator for each in versions for task in each.tasks.values() if task.marked)
    )
    writers = [_MoodleWriter(sources, version, scale) for version in versions]
    quiz, title = Element("quiz"), xml_text(title)
    # Importing again adds copies, so each build of the bank gets its own category.
    category = f"$course$/top/{title.replace('/', '//')} ({id})"
    # Essays must suit whichever version is drawn, so versions with other essays are a set of their own.
    sets: dict[object, list[_MoodleWriter]] = {}
    for writer in writers:
        asked = writer.version.tasks
        essays = [(number, asked[number].writing) for number in writer.version.written]
        sets.setdefault((bool(writer.marked), *essays), []).append(writer)
    for number, members in enumerate(sets.values(), 1):
        name, own_id = (f"{category}, set {number}", f"{id}_{number}") if len(sets) > 1 else (category, id)
        _add_set(quiz, members, writers, name, title, own_id, scale)
    ElementTree.indent(quiz)
    return ElementTree.tostring(quiz, "UTF-8", xml_declaration=True)


def _add_set(
    quiz: Element,
    members: list[_MoodleWriter],
    writers: list[_MoodleWriter],
    category: str,
    title: str,
    id: str,
    scale: int,
) -> None:
    _text(SubElement(quiz, "question", type="category"), "category", category)
    for writer in members:
        version, position = writer.version, writers.index(writer) + 1
        heading = f"<p>Version {position:02}</p>" if writers[1:] else ""
        sheet = (
            heading
            + writer.downloads()
            + INSTRUCTIONS * bool(writer.marked)
            + writer.html(version.student.body)
        )
        solutions = "".join(
            f"<h4>Question {each}</h4>" * bool(each) + writer.html(solution)
            for each in tasks(version.key)
            if (solution := version.solution(each))
        )
        marks = None if writer.marked else sum(task.points for task in version.tasks.values())
        question = _question(quiz, f"{title[:200]}, version {position:02}", version.name, marks)
        _html(question, "questiontext", sheet, writers)
        _html(question, "generalfeedback", solutions, writers)

    written = members[0].version.written if members[0].marked else {}
    if written:
        _text(SubElement(quiz, "question", type="category"), "category", f"{category}, written answers")
    for position, number in enumerate(written, 1):
        _essay(quiz, number, position, id, members, writers, scale)


def _essay(
    quiz: Element,
    number: str,
    position: int,
    id: str,
    asking: list[_MoodleWriter],
    writers: list[_MoodleWriter],
    scale: int,
) -> None:
    first, task = asking[0], asking[0].version.tasks[number]
    bodies = [writer.version.written[number] for writer in asking]
    shared = [
        node
        for node in bodies[0]
        if not isinstance(node, tree.Question | tree.Part | tree.AnswerLine | tree.Choice | tree.Matching)
        and all(node in body for body in bodies)
    ]
    first.has_gaps = False
    request = "Give your working and explanation" if task.marked else "Give your answer"
    name = f"Question {number}" if number else "the rest"
    prompt = f"<h4>{name}</h4>{first.html(shared)}" if number else ""
    prompt += f"<p>{request} for {name} of the sheet above.</p>"
    guidance = "".join(
        f"<h4>Version {writers.index(writer) + 1:02}</h4>" * bool(writers[1:])
        + writer.html(writer.version.solution(number))
        for writer in asking
    )
    marks = task.writing * scale
    question = _question(quiz, f"Written answer {position:02}: {name}", f"written_{id}_q{number}", marks)
    _html(question, "questiontext", prompt, writers)
    _html(question, "graderinfo", guidance, writers)


def _question(quiz: Element, name: str, id: str, essay_marks: Fraction | int | None) -> Element:
    """An essay if it has marks of its own, and otherwise a cloze, whose marks are those of its gaps."""
    question = SubElement(quiz, "question", type="cloze" if essay_marks is None else "essay")
    _text(question, "name", name)
    settings = {"penalty": "0", "idnumber": id}
    if essay_marks is not None:
        settings |= {
            "defaultgrade": fmt.plain(float(essay_marks)),
            "responseformat": "editor",
            "responserequired": "1",
        }
    for tag, text in settings.items():
        SubElement(question, tag).text = text
    return question


def _text(parent: Element, tag: str, text: str) -> Element:
    element = SubElement(parent, tag)
    SubElement(element, "text").text = text
    return element


def _html(question: Element, tag: str, html: str, writers: Sequence[_MoodleWriter]) -> None:
    element = _text(question, tag, html)
    element.set("format", "html")
    for name in dict.fromkeys(re.findall(f'(?:src|href)="{_MoodleWriter.folder}/([^"]+)"', html)):
        content = next(writer.files[name] for writer in writers if name in writer.files)
        SubElement(element, "file", name=name, path="/", encoding="base64").text = base64.b64encode(
            content
        ).decode()
