"""A composed document. Every writer, and the check for leaks, walks this tree.

A student's tree never holds an answer: answer blocks are not run for it, and its blanks store no value.
"""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Literal, TypeVar, overload

from fitsheet import formatting as fmt
from fitsheet.document.text import reveal

N = TypeVar("N", bound="Node")
Content = list["Node"]
_TYPES: dict[str, type["Node"]] = {}


@dataclass
class Node:
    # The template line that printed it, where that is known.
    place: str = field(default="", kw_only=True)
    is_inline: ClassVar[bool] = False

    def __init_subclass__(cls, inline: bool = False) -> None:
        _TYPES[cls.__name__], cls.is_inline = cls, inline

    @property
    def children(self) -> list["Node"]:
        """In reading order, which is the order of the fields."""
        return _nodes_in(vars(self).values())


def _nodes_in(items: Iterable[Any]) -> list[Node]:
    nodes: list[Node] = []
    for item in items:
        if type(item) is list:
            nodes += _nodes_in(item)
        elif type(item) is not str and isinstance(item, Node):
            nodes.append(item)
    return nodes


@dataclass
class Text(Node, inline=True):
    """What the author typed."""

    text: str


@dataclass
class Value(Node, inline=True):
    """What was computed or printed."""

    text: str
    # The full values of its numbers, by which a leak is told from a coincidence.
    exact: fmt.Printed = field(default_factory=dict, compare=False)

    @classmethod
    def of(cls, text: str, place: str = "") -> "Value":
        return cls(text, fmt.behind(text), place=place)


@dataclass
class Span(Node, inline=True):
    """Markdown within a line, by its HTML tag. An empty tag only groups."""

    tag: str
    body: Content = field(default_factory=list)
    attributes: dict[str, str] = field(default_factory=dict)


@dataclass
class Block(Node):
    """A paragraph, list, item, quotation or rule, by its HTML tag."""

    tag: str
    body: Content = field(default_factory=list)
    attributes: dict[str, str] = field(default_factory=dict)


@dataclass
class Heading(Node):
    level: int
    body: Content = field(default_factory=list)


@dataclass
class Maths(Node, inline=True):
    tex: str
    display: bool
    # The formula as it was typed and printed, as nodes and as text.
    body: Content
    source: str
    # Once the document is whole, `tex` has no macros and this is its parse. Definitions leave both empty.
    mathml: str = ""
    # With several rows, the formula itself shows their numbers.
    numbers: list[str] = field(default_factory=list)
    has_rows: bool = False


@dataclass
class Footnote(Node, inline=True):
    id: str
    label: str = ""
    # Only the first mention has it.
    body: Content = field(default_factory=list)


@dataclass
class Listing(Node):
    language: str
    body: Content


@dataclass
class Reference(Node, inline=True):
    id: str
    label: str = ""
    # An equation's number without its brackets.
    is_bare: bool = False


@dataclass
class Given(Node, inline=True):
    """What students are meant to see, even if it is also an answer."""

    body: Content


@dataclass
class Image(Node, inline=True):
    """One of our drawings, as SVG in one of the panel sizes, or the author's file, as a data URI."""

    alt: str
    size: str = "own"
    svg: str = ""
    uri: str = ""
    width: str = ""


@dataclass
class Figure(Node):
    label: str
    panels: list[Image]
    caption: Content
    # The points of a plot that can be hovered over and zoomed.
    plot: dict[str, Any] | None = None


@dataclass
class Table(Node):
    caption: Content
    header: list[Content]
    rows: list[list[Content]]
    note: Content = field(default_factory=list)
    label: str = ""
    # For each column, a heading that it shares with its neighbours.
    groups: list[str] = field(default_factory=list)
    # Columns of prose, which get the spare width.
    wide: list[int] = field(default_factory=list)
    # Off where a column holds unlike quantities.
    aligns_points: bool = True


@dataclass
class Printout(Node):
    """What R prints, which is aligned by spaces."""

    label: str
    caption: Content
    body: Content
    # One for each cell that is left blank.
    lines: list["AnswerLine"]


@dataclass
class Columns(Node):
    body: Content


@dataclass
class Equation(Node):
    body: Content


@dataclass
class Callout(Node):
    kind: str
    title: Content
    body: Content


@dataclass
class Space(Node):
    lines: int


@dataclass
class PageBreak(Node):
    pass


@dataclass
class Question(Node):
    number: str
    title: Content
    points: float
    body: Content


@dataclass
class Part(Node):
    # With its question's, as in 3b.
    number: str
    title: Content
    points: float
    body: Content


@dataclass
class Solution(Node):
    number: str
    body: Content
    # How many of its part's points are for the writing.
    points: float = 0


@dataclass
class Blank(Node, inline=True):
    """A machine can mark a number or a short text. A person marks what is written."""

    kind: Literal["numeric", "text", "written"]
    # Its position among the blanks and choices, and the question or part that holds it.
    index: int
    number: str
    label: str = ""
    unit: str = ""
    # Only a key has the rest.
    answer: Content = field(default_factory=list)
    value: float = 0
    decimals: int = 0
    tolerance: float = 0
    # Ranges beyond the tolerance that are right too, and other wordings that are.
    also: list[tuple[float, float]] = field(default_factory=list)
    synonyms: list[str] = field(default_factory=list)
    mistakes: dict[str, float] = field(default_factory=dict)


@dataclass
class AnswerLine(Node):
    label: Content
    blanks: list[Blank]


@dataclass
class Choice(Node):
    kind: Literal["one", "all", "true_false", "match"]
    index: int
    number: str
    # The statement to judge or to match.
    prompt: Content
    options: list[Content]
    # Only a key has any.
    correct: list[int]


@dataclass
class Matching(Node):
    """Its choices share their options."""

    items: list[Choice]


@dataclass
class Document(Node):
    title: Content
    body: Content
    is_key: bool = False
    points: float = 0
    # The same for a student's copy and its key.
    id: str = ""
    # The listings, joined into one script that students can run.
    script: str = ""
    # For the check for leaks: the full values of numbers that may stand in attributes, the author's
    # templates, and text from the config, which answers nothing.
    printed: fmt.Printed = field(default_factory=dict)
    templates: list[str] = field(default_factory=list)
    givens: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    # What issuing needs to know each random order again.
    shuffles: list[tuple[str, str]] = field(default_factory=list)

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(self, default=lambda node: {"node": type(node).__name__, **vars(node)}))

    @staticmethod
    def load(path: Path) -> "Document":
        return Document.read(path.read_bytes())

    @staticmethod
    def read(saved: bytes) -> "Document":
        def revive(fields: dict[str, Any]) -> Any:
            return _TYPES[fields.pop("node")](**fields) if "node" in fields else fields

        return json.loads(saved, object_hook=revive)


_LEAVES = (Text, Value)


@overload
def find(nodes: Iterable[Node], kind: type[N]) -> Iterator[N]: ...
@overload
def find(nodes: Iterable[Node], kind: tuple[type[Node], ...]) -> Iterator[Any]: ...
def find(nodes: Iterable[Node], kind: Any) -> Iterator[Any]:
    """The nodes of a kind among these and within them, in reading order."""
    waiting = list(nodes)[::-1]
    while waiting:
        if isinstance(node := waiting.pop(), kind):
            yield node
        if not isinstance(node, _LEAVES):
            waiting += node.children[::-1]


def plain(nodes: Iterable[Node], without: tuple[type[Node], ...] = ()) -> str:
    """The words, with a line for each block and formulas as their LaTeX."""

    def pieces(item: Any) -> Iterator[str]:
        match item:
            case _ if isinstance(item, without):
                yield " "
            case Text(text) | Value(text) | Reference(_, text):
                yield text
            case Maths(tex):
                yield reveal(tex).replace("{,}", ",")
            case Footnote(body=body):
                yield f" ({plain(body)})" * bool(body)
            case Image(alt):
                yield f"\0{alt}\0"
            case Node() if item.is_inline:
                yield from (piece for child in item.children for piece in pieces(child))
            case Node() | list():
                # A list within a block is a title, a cell or an option, and stands on a line of its own.
                parts = item if isinstance(item, list) else vars(item).values()
                yield from ("\0", *(piece for part in parts for piece in pieces(part)), "\0")

    lines = (" ".join(line.split()) for line in "".join(pieces(list(nodes))).split("\0"))
    return "\n".join(filter(None, lines))
