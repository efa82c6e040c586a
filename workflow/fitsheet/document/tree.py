"""The document tree, which every writer and the check for leaks walk.

A node says what a piece of the document means, and holds no markup: each writer decides how it looks.
A student's tree never holds an answer. Answer blocks are not run for it, and its blanks store no value.
"""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Literal, TypeVar, overload

from fitsheet import formatting as fmt
from fitsheet.document.text import reveal

N = TypeVar("N", bound="Node")
Content = list["Node"]
BlankKind = Literal["numeric", "text", "written"]
ChoiceKind = Literal["one", "all", "true_false", "match"]

# Every kind of node, by its `type_name`.
NODE_TYPES: dict[str, type["Node"]] = {}
_WORD_BOUNDARY = re.compile("(?<=[a-z])(?=[A-Z])")
# Separates the lines of plain text until their own white space has been tidied.
_LINE_END = "\0"


@dataclass
class Node:
    """A piece of a document. An inline node runs on within a line, and any other is a block."""

    # The template line that printed it, where that is known.
    place: str = field(default="", kw_only=True)
    is_inline: ClassVar[bool] = False
    # The name of the class in snake case, such as "page_break".
    type_name: ClassVar[str]

    def __init_subclass__(cls, inline: bool = False) -> None:
        cls.is_inline = inline
        cls.type_name = _WORD_BOUNDARY.sub("_", cls.__name__).lower()
        NODE_TYPES[cls.type_name] = cls

    @property
    def children(self) -> list["Node"]:
        """The nodes directly within this one, in reading order, which is the order of its fields."""
        return _nodes_in(vars(self).values())


def _nodes_in(items: Iterable[Any]) -> list[Node]:
    nodes: list[Node] = []
    for item in items:
        if type(item) is list:
            nodes += _nodes_in(item)
        # Most fields are strings, which the first test rules out more quickly.
        elif type(item) is not str and isinstance(item, Node):
            nodes.append(item)
    return nodes


# Within a line


@dataclass
class Text(Node, inline=True):
    """Text that the author typed."""

    text: str


@dataclass
class Value(Node, inline=True):
    """Text that was computed, or printed by the template."""

    text: str
    # The unrounded values of its numbers, by which a leak is told from a coincidence.
    exact: fmt.Printed = field(default_factory=dict, compare=False)
    # Those that it was certainly computed from, which are leaks at any precision.
    sources: fmt.Printed = field(default_factory=dict, compare=False)

    @classmethod
    def of(cls, text: str, place: str = "", sources: fmt.Printed | None = None) -> "Value":
        """Make a node of text that has just been formatted, and keep the unrounded values of its numbers.

        `sources` are those that the text itself remembers.
        """
        recorded = fmt.behind(text)
        known = sources or {}
        return cls(text, recorded | known, fmt.just_rounded(recorded) | known, place=place)

    @classmethod
    def of_number(cls, text: str, source: float | None) -> "Value":
        """Make a node of one number that has just been formatted, from this computed value if from any."""
        return cls.of(text, sources=None if source is None else {fmt.first_digits(text): [abs(source)]})


@dataclass
class Emphasis(Node, inline=True):
    """Stressed words, usually set in italics."""

    body: Content


@dataclass
class Strong(Node, inline=True):
    """Important words, usually set in bold."""

    body: Content


@dataclass
class Code(Node, inline=True):
    """Code within a sentence."""

    body: Content


@dataclass
class Link(Node, inline=True):
    """Words that lead to an address, which is percent-encoded. The title is the author's tooltip."""

    body: Content
    address: str
    title: str = ""
    # The computed values in its address and title.
    sources: fmt.Printed = field(default_factory=dict, compare=False)


@dataclass
class LineBreak(Node, inline=True):
    """A new line within a paragraph or a cell."""


@dataclass
class Maths(Node, inline=True):
    """A formula, within the line or displayed on a line of its own.

    Once the document is composed, `tex` has no macros and is known to parse. It is empty for a formula that
    only defines macros. Pass it through `maths.portable_tex` before giving it to another program.
    """

    tex: str
    display: bool
    # The formula as it was typed and printed, as nodes and as text.
    body: Content
    source: str
    # Its equation numbers, such as "(2)". If it has several rows, `tex` shows them already.
    numbers: list[str] = field(default_factory=list)
    has_rows: bool = False


@dataclass
class Footnote(Node, inline=True):
    """A mention of a footnote. Only the first mention holds the note's text."""

    id: str
    label: str = ""
    body: Content = field(default_factory=list)


@dataclass
class Reference(Node, inline=True):
    """A cross-reference to whatever has this id. Its label is that of its target, such as "Table 2"."""

    id: str
    label: str = ""
    # Whether an equation's number is wanted without its brackets.
    is_bare: bool = False
    # A heading has no number, so its words are the label and its id is the address.
    is_to_heading: bool = False

    @property
    def wording(self) -> str:
        """The words that stand in the sentence."""
        return self.label.strip("()") if self.is_bare else self.label


@dataclass
class Given(Node, inline=True):
    """What students are meant to see, even if it is also an answer. It may hold blocks."""

    body: Content


@dataclass
class Image(Node, inline=True):
    """A picture: either the contents of an SVG file that we drew, or any image file as a data URI."""

    alt: str
    # The panel size that we drew it at: "wide", "half" or "quarter". The author's own file has none.
    size: str = ""
    svg: str = ""
    uri: str = ""
    # As a percentage of the width of the text. At 0 the writer chooses.
    width_percent: float = 0
    # The computed values in the author's alternative text.
    sources: fmt.Printed = field(default_factory=dict, compare=False)
    # The kind of figure that we drew it for, such as "scatter".
    figure: str = ""


# Blocks


@dataclass
class Paragraph(Node):
    """A paragraph of inline nodes."""

    body: Content


@dataclass
class Heading(Node):
    """A heading, at the level from 1 to 6 that the author gave it."""

    level: int
    body: Content = field(default_factory=list)
    # The author's name for it, to which links and references lead.
    id: str = ""


@dataclass
class ListItem(Node):
    """An item of a list. In a tight list, with no empty lines, its text is not wrapped in paragraphs."""

    body: Content


@dataclass
class BulletList(Node):
    """A list whose items are not numbered."""

    items: list[ListItem]


@dataclass
class NumberedList(Node):
    """A list whose items are numbered from `start`."""

    items: list[ListItem]
    start: int = 1


@dataclass
class Quotation(Node):
    """A quotation that is set off from the text."""

    body: Content


@dataclass
class Rule(Node):
    """A horizontal line between passages."""


@dataclass
class Listing(Node):
    """Lines of code. The language is in lower case, and may be empty."""

    language: str
    body: Content


@dataclass
class Figure(Node):
    """One or more images under one label, such as "Figure 3", and one caption."""

    label: str
    panels: list[Image]
    caption: Content
    # The points of a plot that can be hovered over and zoomed.
    plot: dict[str, Any] | None = None


@dataclass
class Table(Node):
    """A table with one row of headings, and a note below it."""

    caption: Content
    header: list[Content]
    rows: list[list[Content]]
    note: Content = field(default_factory=list)
    label: str = ""
    # For each column, a heading that it shares with its neighbours.
    groups: list[str] = field(default_factory=list)
    # The indices of the columns of prose, which get the spare width.
    wide: list[int] = field(default_factory=list)
    # Whether decimal points line up, which is not wanted where a column holds unlike quantities.
    aligns_points: bool = True
    # In a table with a column for each model: how many of the last rows describe the models.
    foot: int = 0
    # The author's name for it, if it has one.
    id: str = ""


@dataclass
class Printout(Node):
    """Output as R prints it, aligned by spaces."""

    label: str
    caption: Content
    body: Content
    # One for each cell that is left blank.
    lines: list["AnswerLine"]


@dataclass
class Columns(Node):
    """Two or three blocks side by side."""

    body: Content


@dataclass
class Equation(Node):
    """A model's fitted equation, in words and numbers."""

    body: Content


@dataclass
class Callout(Node):
    """A passage in a box: a "note", a "warning" or a "summary"."""

    kind: str
    title: Content
    body: Content


@dataclass
class Space(Node):
    """Ruled lines for a student to write on."""

    lines: int
    # Those of the answer block that it stands for.
    points: float = 0


@dataclass
class PageBreak(Node):
    """The start of a new page."""


# Questions and answers


@dataclass
class Question(Node):
    """A numbered question. Its points include those of any parts in its body."""

    number: str
    title: Content
    points: float
    body: Content
    # The author's name for it, if it has one.
    id: str = ""
    # Whether a pool picked it, so that its number may be another question's on another paper.
    is_pooled: bool = False
    # In a student's feedback, what they earned, as in "2 of 3 points".
    score: str = ""
    # Once an item is struck: the points of each part and of the rest, by number, as fractions such as "2/3".
    shares: dict[str, str] = field(default_factory=dict)


@dataclass
class Part(Node):
    """A lettered part of a question. Its number includes the question's, as in "3b"."""

    number: str
    title: Content
    points: float
    body: Content
    id: str = ""
    is_pooled: bool = False
    score: str = ""


@dataclass
class Solution(Node):
    """The worked answer to the question or part with this number. Only a key has any."""

    number: str
    body: Content
    # How many of its part's points are for the writing.
    points: float = 0


@dataclass
class Blank(Node, inline=True):
    """A gap to fill in. A machine can mark a number or a short text, and a person marks what is written."""

    kind: BlankKind
    # Its position among the document's blanks and choices, from 1.
    index: int
    # The number of the question or part that holds it.
    number: str
    label: str = ""
    unit: str = ""
    # The author's name for it, or else its place, such as "2b-1".
    item_id: str = ""
    # How to round it, where the sheet's own instruction would not do.
    rounding: str = ""
    # Only a key has the rest.
    answer: Content = field(default_factory=list)
    value: float = 0
    decimals: int = 0
    # The ends of the interval that is accepted.
    low: float = 0
    high: float = 0
    # Further ranges, which only a paper that release 0.2.0 issued can have.
    also: list[tuple[float, float]] = field(default_factory=list)
    # The `tolerance` that the author or the course gave it, if any.
    stated_tolerance: str = ""
    # Its position in the document's working.
    step: int | None = None
    # How the right words follow from the working, as `hand.cases` reads it.
    decision: list[dict[str, Any]] = field(default_factory=list)
    # Other wordings that are right.
    synonyms: list[str] = field(default_factory=list)
    # The wrong answer that each common mistake gives.
    mistakes: dict[str, float] = field(default_factory=dict)


@dataclass
class AnswerLine(Node):
    """A labelled line with one blank, or with two for the ends of an interval."""

    label: Content
    blanks: list[Blank]


@dataclass
class Choice(Node):
    """Options to pick from. `index` and `number` are as for a blank."""

    kind: ChoiceKind
    index: int
    number: str
    # The statement to judge or to match.
    prompt: Content
    options: list[Content]
    # The indices of the right options. Only a key has any.
    correct: list[int]
    item_id: str = ""
    # In a key, how the right options follow from the document's working.
    decision: list[dict[str, Any]] = field(default_factory=list)


@dataclass
class Matching(Node):
    """Prompts to match with one list of options, which all of its choices share."""

    items: list[Choice]


@dataclass
class MarkedAnswer(Node):
    """In a student's feedback, one of their answers with its mark and the reason for it."""

    # What it earned: "full", "part" or "none" of its points, or it is "open" if it has no mark.
    credit: str
    body: Content


@dataclass
class Document(Node):
    """The root of the tree: a student's copy, a key or a report."""

    title: Content
    body: Content
    is_key: bool = False
    points: float = 0
    # The same for a student's copy and its key.
    id: str = ""
    # The listings, joined into one script that students can run.
    script: str = ""
    # For the check for leaks: the unrounded values of numbers that may stand in addresses and alternative
    # text, the names of the author's templates, and text from the config, which answers nothing.
    printed: fmt.Printed = field(default_factory=dict)
    templates: list[str] = field(default_factory=list)
    givens: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    # The document's setting of how students calculate, if it has one.
    work: str = ""
    # A key's calculations, as `hand.working` saves them.
    working: list[dict[str, Any]] = field(default_factory=list)
    # Whether it goes back to a student with their marks, and so has nothing to fill in.
    is_feedback: bool = False
    # The fields of a `results.stamp.Stamp`, in a students' copy that is printed as a form.
    stamp: dict[str, Any] = field(default_factory=dict)
    # A model's report is set more closely than a handout, so that its first page holds the whole answer.
    is_report: bool = False

    def save(self, path: Path) -> None:
        """Write the tree as JSON."""
        path.write_text(json.dumps(self, default=_to_fields))

    @staticmethod
    def load(path: Path) -> "Document":
        """Read the tree from a file that `save` wrote."""
        return Document.read(path.read_bytes())

    @staticmethod
    def read(saved: bytes) -> "Document":
        """Read the tree from the contents of a file that `save` wrote."""
        return json.loads(saved, object_hook=_from_fields)


def _to_fields(node: Node) -> dict[str, Any]:
    return {"node": node.type_name, **vars(node)}


def _from_fields(fields: dict[str, Any]) -> Any:
    if "node" not in fields:
        return fields
    return NODE_TYPES[fields.pop("node")](**fields)


_LEAVES = (Text, Value)


@overload
def find(nodes: Iterable[Node], kind: type[N]) -> Iterator[N]: ...
@overload
def find(nodes: Iterable[Node], kind: tuple[type[Node], ...]) -> Iterator[Any]: ...
def find(nodes: Iterable[Node], kind: Any) -> Iterator[Any]:
    """Yield the nodes of one or more kinds among these and within them, in reading order."""
    stack = list(nodes)[::-1]
    while stack:
        node = stack.pop()
        if isinstance(node, kind):
            yield node
        if not isinstance(node, _LEAVES):
            stack += node.children[::-1]


def plain(nodes: Iterable[Node], without: tuple[type[Node], ...] = ()) -> str:
    """Return the words of some nodes, with a line for each block and formulas as their LaTeX.

    Nodes of the kinds in `without` are left out.
    """
    text = "".join(_plain_pieces(list(nodes), without))
    lines = (" ".join(line.split()) for line in text.split(_LINE_END))
    return "\n".join(line for line in lines if line)


def _plain_pieces(item: Any, without: tuple[type[Node], ...]) -> Iterator[str]:
    """`item` is a node, or the value of one of its fields."""
    match item:
        case _ if isinstance(item, without):
            yield " "
        case Text() | Value():
            yield item.text
        case LineBreak():
            yield " "
        case Reference():
            yield item.label
        case Maths():
            yield reveal(item.tex).replace("{,}", ",")
        case Footnote():
            if item.body:
                yield f" ({plain(item.body)})"
        case Image():
            yield f"{_LINE_END}{item.alt}{_LINE_END}"
        case Node() if item.is_inline:
            for child in item.children:
                yield from _plain_pieces(child, without)
        case Node() | list():
            # A list within a block is a title, a cell or an option, and stands on a line of its own.
            parts = item if isinstance(item, list) else vars(item).values()
            yield _LINE_END
            for part in parts:
                yield from _plain_pieces(part, without)
            yield _LINE_END
