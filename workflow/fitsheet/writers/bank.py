"""What the question banks share: a document's versions, and the plain HTML that an LMS accepts."""

import base64
import math
import re
from abc import abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

from markupsafe import Markup, escape

from fitsheet import formatting as fmt
from fitsheet.document import tree
from fitsheet.document.sources import Sources
from fitsheet.errors import InputError
from fitsheet.writers import formulas
from fitsheet.writers.gradebook import Task, is_for_writing, own_nodes, solution, tasks
from fitsheet.writers.html import HtmlWriter

INSTRUCTIONS = (
    "<p>Give numbers to at least four significant figures, "
    "with a decimal point and no thousands separator.</p>"
)
_WIDTHS = {"wide": 520, "half": 320, "quarter": 160, "own": 480}
# The components are written for our own style sheet, which an LMS does not have.
_PAGE_ONLY_ATTRIBUTE = re.compile(r' (class|id|tabindex|role|aria-label)="[^"]*"')
_KEYBOARD = str.maketrans("−–‘’“”", "--''\"\"")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass
class Version:
    name: str
    student: tree.Document
    key: tree.Document
    data: Mapping[str, bytes]

    def __post_init__(self) -> None:
        def asked(document: tree.Document) -> list[tuple[str, str]]:
            kinds = (tree.Question, tree.Part, tree.Blank, tree.Choice)
            return [(type(node).__name__, node.number) for node in tree.find(document.body, kinds)]

        if asked(self.student) != asked(self.key):
            raise InputError(
                "The two copies have different questions or blanks. Move them out of {% if key %}."
            )
        if not self.tasks:
            raise InputError("A question bank needs a question. Add one, or remove `lms`.")

    @cached_property
    def tasks(self) -> dict[str, Task]:
        """Those that ask for something. A sheet without points gets one for each blank or written answer."""
        asking = {
            number: task for number, task in tasks(self.key).items() if task.marked or number in self.written
        }
        if self.key.points:
            return asking
        return {
            number: replace(task, points=Fraction(len(task.marked) or 1)) for number, task in asking.items()
        }

    @cached_property
    def written(self) -> dict[str, tree.Content]:
        """What asks for words or working, by number, as students see it."""
        found, planned = {}, tasks(self.key)
        for holder in tree.find([self.student], (tree.Document, tree.Question, tree.Part)):
            task = planned[getattr(holder, "number", "")]
            is_all_words = task.number and not task.marked and not any(tree.find(holder.body, tree.Part))
            if is_all_words or any(map(is_for_writing, own_nodes(holder))):
                found[task.number] = holder.body
        return found

    def solution(self, number: str) -> tree.Content:
        return solution(self.key, number)


def spellings(blank: tree.Blank) -> list[str]:
    """A short answer as it is printed, and as it comes from a keyboard."""
    answers = map(xml_text, (tree.plain(blank.answer), *blank.synonyms))
    return list(dict.fromkeys(each for text in answers for each in (text, text.translate(_KEYBOARD))))


def precision(blank: tree.Blank) -> str:
    """How to round, if the four figures that the instructions ask for could be marked wrong."""
    fourth = 10.0 ** (math.floor(math.log10(abs(blank.value))) - 3) if blank.value else math.inf
    if fourth < 2 * 10.0**-blank.decimals or blank.tolerance > 0.55 * fourth:
        return ""
    return f"to {fmt.count(blank.decimals, 'decimal place')}" if blank.decimals else "as a whole number"


class BankWriter(HtmlWriter):
    """Writes one version. Its images join `files`, which are addressed under `folder`."""

    folder: str

    def __init__(self, sources: Sources, version: Version) -> None:
        super().__init__(sources)
        self.version, self.files = version, dict(version.data)
        self._names: dict[str, str] = {}

    def html(self, nodes: Iterable[tree.Node]) -> str:
        html = _PAGE_ONLY_ATTRIBUTE.sub("", self.write(nodes))
        return xml_text(html.replace("<table>", '<table border="1" cellpadding="4">'))

    def downloads(self) -> str:
        links = ", ".join(f'<a href="{self.folder}/{name}">{name}</a>' for name in self.version.data)
        return f"<p>Data: {links}</p>" if links else ""

    def maths(self, node: tree.Maths) -> str:
        """A gap cannot stand within a formula, so it follows."""
        gaps = (f" {self.gap(blank)}" for blank in tree.find(node.body, tree.Blank) if not blank.answer)
        return (node.tex and self.formula(node)) + "".join(gaps)

    def formula(self, node: tree.Maths) -> str:
        number = "".join(rf" \qquad\text{{{each}}}" for each in node.numbers if not node.has_rows)
        return self.delimited(escape(formulas.as_tex(node.tex + number)), node.display)

    @abstractmethod
    def delimited(self, tex: str, display: bool) -> str: ...

    def footnote(self, node: tree.Footnote) -> str:
        """A question may be shown by itself, so its notes stay in its text."""
        notes = (
            each.body for each in tree.find([self.version.key], tree.Footnote) if each.label == node.label
        )
        return f" <small>[{self.write(node.body or next(notes))}]</small>"

    def heading_tag(self, written: int) -> str:
        return "h4"

    def listing(self, node: tree.Listing) -> str:
        return super().listing(replace(node, language=""))

    def reference(self, node: tree.Reference) -> str:
        return escape(node.label.strip("()") if node.is_bare else node.label)

    def columns(self, node: tree.Columns) -> str:
        return self.write(node.body)

    def space(self, node: tree.Space) -> str:
        return ""

    def image(self, node: tree.Image) -> str:
        if node.uri not in self._names:
            kind, _, encoded = node.uri.partition(";base64,")
            name = f"{self.version.name}_figure{len(self._names) + 1}.{kind.partition('/')[2]}"
            self._names[node.uri], self.files[name] = name, base64.b64decode(encoded)
        width = round(6.4 * float(node.width.removesuffix("%"))) if node.width else _WIDTHS[node.size]
        tag = Markup('<img src="{}/{}" alt="{}" style="max-width:100%" width="{}">')
        return tag.format(self.folder, self._names[node.uri], node.alt, width)


def xml_text(text: str) -> str:
    return _NOT_IN_XML.sub(" ", text)
