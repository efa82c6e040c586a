"""What a template calls to add to its document: numbered tables and figures, callouts and references."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from markupsafe import Markup

from fitsheet import formatting as fmt
from fitsheet.document.markdown import MarkdownReader, with_named_blanks
from fitsheet.document.sources import OWN, Sources, locate
from fitsheet.document.text import SLOT
from fitsheet.document.tree import (
    Callout,
    Columns,
    Content,
    Figure,
    Given,
    Image,
    PageBreak,
    Part,
    Question,
    Reference,
    Space,
    Table,
    find,
)
from fitsheet.document.values import printable
from fitsheet.errors import InputError, suggestion

CALLOUTS = ("note", "warning", "summary")
MOST_LINES = 40


class Builder:
    WORDS = ("callout_block", "columns_block", "image", "ref", "has_id", "given", "space", "page_break")

    def __init__(self, sources: Sources, images: Mapping[str, str], is_key: bool) -> None:
        self.sources, self.is_key = sources, is_key
        self.markdown = MarkdownReader(sources, images)
        self.slot = self.markdown.slot
        self.counts: Counter[str] = Counter()
        self.targets: dict[str, str] = {}
        self.in_answer = self.in_columns = False
        self.script: list[str] = []

    def show(self, value: Any, place: str = "", is_typed: bool = False) -> Markup:
        """What {{ }} puts on the page. Typed text is Markdown, and a typed number is not padded."""
        if is_typed and type(value) is str:
            return Markup(value)
        if is_typed and isinstance(value, int | float) and not isinstance(value, bool):
            value = fmt.exact(value)
        text = printable(value)
        shown = text if isinstance(text, Markup) else self.markdown.value(text, place)
        for slot in SLOT.finditer(shown):
            node = self.markdown.waiting[int(slot[1])]
            node.place = node.place if node.place.startswith(OWN) else place
        fmt.settle()
        return shown

    def inline(self, value: Any) -> Content:
        """An argument that may be Markdown, or a value to print."""
        return self.markdown.inline(value if isinstance(value, str) else self.show(value))

    @contextmanager
    def answering(self) -> Iterator[None]:
        was, self.in_answer = self.in_answer, True
        yield
        self.in_answer = was

    def number(self, kind: str, id: str | None) -> str:
        """What only the key shows is not counted, so that both copies number alike."""
        if self.in_answer:
            return ""
        self.counts[kind] += 1
        return self.name(id, f"{kind} {self.counts[kind]}")

    def name(self, id: str | None, label: str) -> str:
        if id is not None:
            if str(id) in self.targets:
                raise InputError(f"The id '{id}' is used twice. Rename one.")
            self.targets[str(id)] = label
        return label

    def numbered(self, table: Table, id: str | None) -> Table:
        if table.caption or id is not None:
            table.label = self.number("Table", id)
        return with_named_blanks(table)

    def figure(
        self, panels: list[Image], caption: Content, id: str | None, plot: dict[str, Any] | None = None
    ) -> Markup:
        return self.slot(Figure(self.number("Figure", id), panels, caption, plot))

    def resolve_references(self, body: Content) -> None:
        for reference in find(body, Reference):
            if reference.id not in self.targets:
                problem = f"Nothing has the id '{reference.id}'. {suggestion(reference.id, self.targets)}"
                raise InputError(problem, reference.place or locate(self.sources, reference.id))
            reference.label = self.targets[reference.id]

    def callout_block(self, title: str = "", kind: str = "note", *, caller: Callable[[], str]) -> Markup:
        if kind not in CALLOUTS:
            raise InputError(f"'{kind}' is not a kind of callout. {suggestion(kind, CALLOUTS)}")
        return self.slot(Callout(kind, self.inline(title), self.markdown.block(caller())))

    def columns_block(self, *, caller: Callable[[], str]) -> Markup:
        """Each figure, table or paragraph in it is a column."""
        was, self.in_columns = self.in_columns, True
        body, self.in_columns = self.markdown.block(caller()), was
        if not 2 <= len(body) <= 3 or any(find(body, (Question, Part, Columns))):
            raise InputError("Columns hold two or three figures, tables or paragraphs, and no question.")
        return self.slot(Columns(body))

    def image(
        self, file: str, alt: str, caption: str = "", width: float = 0, id: str | None = None
    ) -> Markup:
        if not isinstance(file, str) or not float(width) >= 0:
            raise InputError("image() takes a file's name or an image artifact, and a width from 0 to 100.")
        image = self.markdown.image(file, alt, f"{min(float(width), 100):g}%" if width else "")
        return (
            self.figure([image], self.inline(caption), id) if caption or id is not None else self.slot(image)
        )

    def ref(self, id: str) -> Markup:
        return self.slot(Reference(str(id)))

    def has_id(self, id: str) -> bool:
        """Whether something above has it."""
        return str(id) in self.targets

    def given(self, value: Any) -> Markup:
        shown = self.show(value)
        is_block = "\n\n" in shown
        return self.slot(Given((self.markdown.block if is_block else self.markdown.inline)(shown)), is_block)

    def space(self, lines: int = 3) -> Markup:
        return self.slot(Space(0 if self.is_key else min(int(lines), MOST_LINES)))

    def page_break(self) -> Markup:
        return self.slot(PageBreak())
