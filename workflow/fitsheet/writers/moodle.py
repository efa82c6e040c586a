"""Write a question bank as Moodle XML.

Each version is one cloze question, so that all its parts use the same data. A cloze has no room for writing,
so essay questions follow it. They hold nothing that differs between versions, and so suit whichever is drawn.
"""

import base64
import re
from collections.abc import Sequence
from fractions import Fraction
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from fitsheet import formatting as fmt
from fitsheet.document import tree
from fitsheet.document.sources import Sources
from fitsheet.document.tasks import tasks
from fitsheet.errors import InputError
from fitsheet.writers.bank import INSTRUCTIONS, MAX_TITLE_LENGTH, Version
from fitsheet.writers.moodle_cloze import MoodleWriter
from fitsheet.writers.moodle_weights import MAX_MARK
from fitsheet.writers.xml_tools import element, xml_text

# A mark is typed into a quiz by hand, and so is stated no more finely than this.
_MARK_DECIMALS = 4
_LINKED_FILE = re.compile(f'(?:src|href)="{MoodleWriter.folder}/([^"]+)"')
# What the text of an essay leaves out, since the cloze has asked it.
_NOT_IN_AN_ESSAY = (tree.Question, tree.Part, tree.AnswerLine, tree.Choice, tree.Matching)
# Writers by the number of their version, from 1.
_Writers = dict[int, MoodleWriter]


def moodle_xml(versions: Sequence[Version], sources: Sources, title: str, id: str) -> bytes:
    """Return the bank. `id` names this build of it."""
    # Moodle strips from a name whatever looks like a tag.
    title = xml_text(title)[:MAX_TITLE_LENGTH].replace("<", "\N{FULLWIDTH LESS-THAN SIGN}")
    bank = _Bank(versions, sources, title)
    # Importing again adds copies, so each build of the bank gets its own category.
    category = f"$course$/top/{_as_one_level(title)} ({id})"
    sets = _sets_with_the_same_essays(bank.writers)
    quiz = Element("quiz")
    for number, members in enumerate(sets, 1):
        if len(sets) == 1:
            quiz.extend(bank.questions(members, category, id))
        else:
            quiz.extend(bank.questions(members, f"{category}, set {number}", f"{id}_{number}"))
    ElementTree.indent(quiz)
    return ElementTree.tostring(quiz, "UTF-8", xml_declaration=True)


def _as_one_level(name: str) -> str:
    """A slash is doubled, and kept apart from the single one that comes before the name."""
    doubled = name.replace("/", "//")
    return f" {doubled}" if name.startswith("/") else doubled


def _sets_with_the_same_essays(writers: _Writers) -> list[_Writers]:
    """Essays must suit whichever version is drawn, so versions with other essays are a set of their own."""
    sets: dict[object, _Writers] = {}
    for version_number, writer in writers.items():
        version = writer.version
        essays = tuple((number, version.tasks[number].points_for_writing) for number in version.written)
        has_gaps = bool(writer.items)
        sets.setdefault((has_gaps, essays), {})[version_number] = writer
    return list(sets.values())


class _Bank:
    def __init__(self, versions: Sequence[Version], sources: Sources, title: str) -> None:
        self.title = title
        self.writers = {number: MoodleWriter(sources, version) for number, version in enumerate(versions, 1)}
        self.names_versions = len(versions) > 1

    def questions(self, members: _Writers, category: str, id: str) -> list[Element]:
        """Return a category with one set of versions, and another with any essays that they share."""
        # A quiz gives a random question a mark of 1, and shows its category's name beside that mark.
        marks = {_sheet_mark(writer) for writer in members.values()}
        advice = f", set the mark to {_mark_text(*marks)}" if len(marks) == 1 else ""
        questions = [_category(category + advice)]
        questions += [self.sheet(number, writer) for number, writer in members.items()]
        first = next(iter(members.values()))
        if first.items and first.version.written:
            questions.append(_category(f"{category}, written answers"))
            for position, number in enumerate(first.version.written, 1):
                questions.append(self.essay(members, number, position, id))
        return questions

    def sheet(self, version_number: int, writer: MoodleWriter) -> Element:
        """Return a whole version as a cloze, or as one essay if it has no gaps."""
        version = writer.version
        text = f"<p>Version {version_number:02}</p>" if self.names_versions else ""
        text += writer.downloads()
        if writer.items:
            text += INSTRUCTIONS
        text += writer.html(version.student.body)

        feedback = ""
        for number in tasks(version.key):
            answer = version.worked_answer(number)
            if answer:
                heading = f"<h4>Question {number}</h4>" if number else ""
                feedback += heading + writer.html(answer)

        mark = _sheet_mark(writer)
        name = f"{self.title}, marked out of {_mark_text(mark)}, version {version_number:02}"
        if writer.items:
            question = _question("cloze", name, version.name, mark)
        else:
            question = _essay(name, version.name, mark)
        question.append(self.html_field("questiontext", text))
        question.append(self.html_field("generalfeedback", feedback))
        return question

    def essay(self, members: _Writers, number: str, position: int, id: str) -> Element:
        """Return the essay for one task, with each version's answer as guidance for the marker."""
        first = next(iter(members.values()))
        task = first.version.tasks[number]
        bodies = [writer.version.written[number] for writer in members.values()]
        shared = [
            node
            for node in bodies[0]
            if not isinstance(node, _NOT_IN_AN_ESSAY) and all(node in body for body in bodies)
        ]
        first.writes_gaps = False
        name = f"Question {number}" if number else "the rest"
        request = "Give your working and explanation" if task.items else "Give your answer"
        text = f"<h4>{name}</h4>{first.html(shared)}" if number else ""
        text += f"<p>{request} for {name} of the sheet above.</p>"

        guidance = ""
        for version_number, writer in members.items():
            if self.names_versions:
                guidance += f"<h4>Version {version_number:02}</h4>"
            guidance += writer.html(writer.version.worked_answer(number))

        marks = task.points_for_writing
        question = _essay(f"Written answer {position:02}: {name}", f"written_{id}_q{number}", marks)
        question.append(self.html_field("questiontext", text))
        question.append(self.html_field("graderinfo", guidance))
        return question

    def html_field(self, tag: str, html: str) -> Element:
        """Return a field of HTML, with a copy of each file that it links to."""
        field = element(tag, element("text", html), format="html")
        for name in dict.fromkeys(_LINKED_FILE.findall(html)):
            content = next(writer.files[name] for writer in self.writers.values() if name in writer.files)
            encoded = base64.b64encode(content).decode()
            field.append(element("file", encoded, name=name, path="/", encoding="base64"))
        return field


def _sheet_mark(writer: MoodleWriter) -> Fraction:
    """The points of a version's gaps or, if it has none and is one essay, of the whole sheet."""
    if writer.items:
        return writer.points_for_gaps
    return sum((task.points for task in writer.version.tasks.values()), Fraction(0))


def _mark_text(mark: Fraction) -> str:
    return fmt.plain(float(round(mark, _MARK_DECIMALS)))


def _category(path: str) -> Element:
    """Moodle puts the questions that follow this element into the category."""
    return element("question", element("category", element("text", path)), type="category")


def _question(question_type: str, name: str, id: str, mark: Fraction) -> Element:
    """Moodle ignores the mark of a cloze, and takes the sum of its weights instead."""
    if mark > MAX_MARK:
        raise InputError(
            f"Moodle takes at most {MAX_MARK:,} points for a question, and this bank needs "
            f"{_mark_text(mark)}. Give the sheet fewer points, or remove `lms`."
        )
    return element(
        "question",
        element("name", element("text", name)),
        element("defaultgrade", _mark_text(mark)),
        element("penalty", "0"),
        element("idnumber", id),
        type=question_type,
    )


def _essay(name: str, id: str, mark: Fraction) -> Element:
    question = _question("essay", name, id, mark)
    question.append(element("responseformat", "editor"))
    question.append(element("responserequired", "1"))
    return question
