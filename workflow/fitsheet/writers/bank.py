"""What the question banks share: a document's versions, and the plain HTML that an LMS accepts."""

import base64
import re
from abc import abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

from markupsafe import Markup, escape

from fitsheet.document import tree
from fitsheet.document.maths import portable_tex
from fitsheet.document.numbering import reference_wording
from fitsheet.document.sources import Sources
from fitsheet.document.tasks import Task, is_for_writing, own_nodes, tasks, worked_answer
from fitsheet.errors import InputError
from fitsheet.writers.html import HtmlWriter
from fitsheet.writers.rules import text_rule
from fitsheet.writers.xml_tools import xml_text

INSTRUCTIONS = "<p>Type numbers with a decimal point and no thousands separator.</p>"
# Both systems keep 255 characters of a name, and we add the version and other words to the title.
MAX_TITLE_LENGTH = 170
# An image's width by its panel size, which the author's own file lacks.
_IMAGE_PIXELS = {"wide": 520, "half": 320, "quarter": 160, "": 480}
_PIXELS_PER_PERCENT = 6.4
# The components are written for our own style sheet, which an LMS does not have.
_PAGE_ONLY_ATTRIBUTE = re.compile(r' (class|id|tabindex|role|aria-label)="[^"]*"')


@dataclass
class Version:
    """One version of a document for a bank: both its copies, and its data files by name."""

    name: str
    student: tree.Document
    key: tree.Document
    data: Mapping[str, bytes]

    def __post_init__(self) -> None:
        if _skeleton(self.student) != _skeleton(self.key):
            raise InputError(
                "The two copies have different questions or blanks. Move them out of {% if key %}."
            )
        if not self.tasks:
            raise InputError("A question bank needs a question. Add one, or remove `lms`.")

    @cached_property
    def tasks(self) -> dict[str, Task]:
        """The tasks that ask for something. A sheet with no points gets one for each item or essay."""
        asking = {
            number: task for number, task in tasks(self.key).items() if task.items or number in self.written
        }
        if self.key.points:
            return asking
        return {
            number: replace(task, points=Fraction(len(task.items) or 1)) for number, task in asking.items()
        }

    @cached_property
    def written(self) -> dict[str, tree.Content]:
        """The body, as students see it, of each task that asks for words or working."""
        all_tasks = tasks(self.key)
        bodies = {}
        if any(map(is_for_writing, own_nodes(self.student))):
            bodies[""] = self.student.body
        for holder in tree.find([self.student], (tree.Question, tree.Part)):
            asks_nothing_else = not all_tasks[holder.number].items and not any(
                tree.find(holder.body, tree.Part)
            )
            if asks_nothing_else or any(map(is_for_writing, own_nodes(holder))):
                bodies[holder.number] = holder.body
        return bodies

    def worked_answer(self, number: str) -> tree.Content:
        """Return the key's answer to the task with this number."""
        return worked_answer(self.key, number)


def _skeleton(document: tree.Document) -> list[tuple[str, str]]:
    """The kind and number of all that a copy asks, in order."""
    kinds = (tree.Question, tree.Part, tree.Blank, tree.Choice)
    return [(node.type_name, node.number) for node in tree.find(document.body, kinds)]


def spellings(blank: tree.Blank) -> list[str]:
    """Return each right answer to a blank for text, in a form that can stand in XML."""
    return [xml_text(spelling) for spelling in text_rule(blank).spellings]


class BankWriter(HtmlWriter):
    """Writes one version for an LMS. Its images join its data in `files`, addressed under `folder`."""

    folder: str

    def __init__(self, sources: Sources, version: Version) -> None:
        super().__init__(sources)
        self.version = version
        self.files = dict(version.data)
        self._image_names: dict[str, str] = {}

    def html(self, nodes: Iterable[tree.Node]) -> str:
        """Return HTML that needs no style sheet, and that can stand in XML."""
        html = _PAGE_ONLY_ATTRIBUTE.sub("", self.write(nodes))
        return xml_text(html.replace("<table>", '<table border="1" cellpadding="4">'))

    def downloads(self) -> str:
        """Return a paragraph of links to the version's data, if it has any."""
        links = ", ".join(f'<a href="{self.folder}/{name}">{name}</a>' for name in self.version.data)
        return f"<p>Data: {links}</p>" if links else ""

    def maths(self, node: tree.Maths) -> str:
        """Write a formula and then its gaps, which cannot stand within it."""
        formula = self.formula(node) if node.tex else ""
        gaps = [self.gap(blank) for blank in tree.find(node.body, tree.Blank) if not blank.answer]
        return " ".join([formula, *gaps])

    def formula(self, node: tree.Maths) -> str:
        """Write a formula and its number as LaTeX, which the LMS typesets."""
        tex = node.tex
        if not node.has_rows:
            tex += "".join(rf" \qquad\text{{{number}}}" for number in node.numbers)
        return self.delimited(escape(portable_tex(tex)), node.display)

    @abstractmethod
    def delimited(self, tex: str, display: bool) -> str:
        """Put LaTeX between the delimiters that this LMS looks for."""

    def footnote(self, node: tree.Footnote) -> str:
        """Write a note's text at every mention, since a question may be shown by itself."""
        body = node.body
        if not body:
            mentions = tree.find([self.version.key], tree.Footnote)
            body = next(mention.body for mention in mentions if mention.label == node.label)
        return f" <small>[{self.write(body)}]</small>"

    def lettered(self, choice: tree.Choice) -> str:
        """Write a choice's options as a lettered list."""
        options = "".join(f"<li>{self.write(option)}</li>" for option in choice.options)
        return f'<ol type="A">{options}</ol>'

    def heading_tag(self, written_level: int) -> str:
        """Return one level for every heading, below those of the LMS's own page."""
        return "h4"

    def listing(self, node: tree.Listing) -> str:
        """Write lines of code without colour."""
        return super().listing(replace(node, language=""))

    def reference(self, node: tree.Reference) -> str:
        """Write a cross-reference without a link."""
        return escape(reference_wording(node))

    def columns(self, node: tree.Columns) -> str:
        """Write the columns one below another."""
        return self.write(node.body)

    def space(self, node: tree.Space) -> str:
        """Leave out ruled lines, since an essay question takes their place."""
        return ""

    def image(self, node: tree.Image) -> str:
        """Write an image, which must be a bitmap by now, and add it to `files`."""
        if node.uri not in self._image_names:
            media_type, _, encoded = node.uri.partition(";base64,")
            suffix = media_type.partition("/")[2]
            name = f"{self.version.name}_figure{len(self._image_names) + 1}.{suffix}"
            self._image_names[node.uri] = name
            self.files[name] = base64.b64decode(encoded)
        width = (
            round(_PIXELS_PER_PERCENT * node.width_percent)
            if node.width_percent
            else _IMAGE_PIXELS[node.size]
        )
        tag = Markup('<img src="{}/{}" alt="{}" style="max-width:100%" width="{}">')
        return tag.format(self.folder, self._image_names[node.uri], node.alt, width)
