"""What a template calls to add to its document: numbered tables and figures, callouts and references."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from markupsafe import Markup

from fitsheet import formatting as fmt
from fitsheet.document import tree
from fitsheet.document.markdown import MarkdownReader, label_blanks
from fitsheet.document.sources import Sources, is_in_project, locate
from fitsheet.document.text import SLOT
from fitsheet.document.tree import Content, find, plain
from fitsheet.document.values import printable
from fitsheet.errors import InputError, suggestion

CALLOUT_KINDS = ("note", "warning", "summary")
MAX_RULED_LINES = 40


class Builder:
    """The state of one document while its template runs.

    A call that makes a node returns its slot, a marker that holds its place in the Markdown. The tag
    `{% callout %}` calls `callout_block`, with a `caller` that runs its body, and so for other tags.
    """

    WORDS = (
        "callout_block",
        "columns_block",
        "notes_block",
        "slides_block",
        "image",
        "ref",
        "has_id",
        "given",
        "space",
        "page_break",
    )

    def __init__(
        self, sources: Sources, images: Mapping[str, str], is_key: bool, is_slides: bool = False
    ) -> None:
        self.sources = sources
        self.is_key = is_key
        self.is_slides = is_slides
        self.markdown = MarkdownReader(sources, images)
        self.slot = self.markdown.slot
        # How many there have been of each numbered thing.
        self.counts: Counter[str] = Counter()
        # The label, such as "Table 2", of each id that can be referred to.
        self.targets: dict[str, str] = {}
        self.in_answer = False
        self.in_columns = False
        # "notes" or "slides", while the body of such a block is being run.
        self.only_for = ""
        # The tag of the blocks that this copy has passed over, if it has met one.
        self.left_out = ""
        # The code of each listing so far.
        self.script: list[str] = []

    def show(self, value: Any, place: str = "", is_typed: bool = False) -> Markup:
        """Return what {{ }} puts on the page.

        A value `is_typed` if the author wrote it out. Such text is Markdown, and such a number is not padded.
        """
        if is_typed and type(value) is str:
            return Markup(value)
        if is_typed and isinstance(value, int | float) and not isinstance(value, bool):
            value = fmt.exact(value)
        text = printable(value)
        if isinstance(text, Markup):
            shown = Markup(self.markdown.mark_computed(text, place))
        else:
            shown = self.markdown.value(text, place)
        for slot in SLOT.finditer(shown):
            node = self.markdown.slotted[int(slot[1])]
            # Messages should name the innermost line that is the author's.
            if not is_in_project(node.place):
                node.place = place
        fmt.settle()
        return shown

    def inline(self, value: Any) -> Content:
        """Return the nodes of an argument that may be Markdown, or a value to print."""
        return self.markdown.inline(value if isinstance(value, str) else self.show(value))

    @contextmanager
    def answering(self) -> Iterator[None]:
        """Note that the body of an answer block is being run."""
        was_in_answer = self.in_answer
        self.in_answer = True
        yield
        self.in_answer = was_in_answer

    def number(self, kind: str, id: str | None) -> str:
        """Return the next label of a kind, such as "Table 2", and let `id` refer to it.

        What only the key shows gets no label, so that both copies number alike.
        """
        if self.in_answer:
            return ""
        self.counts[kind] += 1
        label = f"{kind} {self.counts[kind]}"
        self.add_target(id, label)
        return label

    def add_target(self, id: str | None, label: str) -> None:
        """Let references to `id`, if there is one, show this label."""
        if id is None:
            return
        if str(id) in self.targets:
            raise InputError(f"The id '{id}' is used twice. Rename one.")
        self.targets[str(id)] = label

    def numbered(self, table: tree.Table, id: str | None) -> tree.Table:
        """Number a table if it has a caption or an id, label its blanks, and return it."""
        if table.caption or id is not None:
            table.label = self.number("Table", id)
        if id is not None:
            table.id = str(id)
        label_blanks(table)
        return table

    def figure(
        self, panels: list[tree.Image], caption: Content, id: str | None, plot: dict[str, Any] | None = None
    ) -> Markup:
        """Add a numbered figure."""
        return self.slot(tree.Figure(self.number("Figure", id), panels, caption, plot))

    def resolve_references(self, body: Content) -> None:
        """Give each reference the label of its target, once every target is known."""
        nodes = list(find(body, (tree.Reference, tree.Heading)))
        headings = {node.id for node in nodes if isinstance(node, tree.Heading)}
        for heading in nodes:
            if isinstance(heading, tree.Heading) and heading.id:
                try:
                    self.add_target(heading.id, plain(heading.body, without=(tree.Footnote,)))
                except InputError as error:
                    raise error.at(locate(self.sources, f"#{heading.id}")) from None
        for reference in nodes:
            if not isinstance(reference, tree.Reference):
                continue
            reference.is_to_heading = reference.id in headings
            if reference.id not in self.targets:
                problem = f"Nothing has the id '{reference.id}'. {self.advice_on_target(reference.id)}"
                raise InputError(problem, reference.place or locate(self.sources, reference.id))
            reference.label = self.targets[reference.id]

    def advice_on_target(self, id: str) -> str:
        """Return what to do about a reference to an id that this copy does not have."""
        advice = suggestion(id, self.targets)
        if self.left_out:
            advice += f" If it is in a {{% {self.left_out} %}} block, put what refers to it in one too."
        return advice.strip()

    def notes_block(self, *, caller: Callable[[], str]) -> Markup:
        """Add a passage that the slides leave out."""
        return self._passage_for("notes", not self.is_slides, caller)

    def slides_block(self, *, caller: Callable[[], str]) -> Markup:
        """Add a passage that only the slides have."""
        if self.in_answer:
            raise InputError(
                "Slides show no answers, so this would appear nowhere. Move it out of the answer."
            )
        return self._passage_for("slides", self.is_slides, caller)

    def _passage_for(self, tag: str, is_shown: bool, caller: Callable[[], str]) -> Markup:
        """The Markdown is read with what surrounds it, so it may be a few words or several sections."""
        outer = self.only_for
        if outer and outer != tag:
            raise InputError(f"A {tag} block inside a {outer} block would appear nowhere. Close that first.")
        if not is_shown:
            self.left_out = tag
            return Markup("")
        self.only_for = tag
        markdown = caller()
        self.only_for = outer
        return Markup(markdown)

    def refuse_in_one_copy(self, what: str) -> None:
        """Refuse a question, or a piece of one, that only the notes or only the slides would have."""
        if self.only_for:
            raise InputError(
                f"{what} cannot stand in a {self.only_for} block, since the notes and the slides share one "
                "key. Move it out of the block, or into a document of its own."
            )

    def callout_block(self, title: str = "", kind: str = "note", *, caller: Callable[[], str]) -> Markup:
        """Add a passage in a box."""
        if kind not in CALLOUT_KINDS:
            raise InputError(f"'{kind}' is not a kind of callout. {suggestion(kind, CALLOUT_KINDS)}")
        return self.slot(tree.Callout(kind, self.inline(title), self.markdown.block(caller())))

    def columns_block(self, *, caller: Callable[[], str]) -> Markup:
        """Add a column for each figure, table or paragraph in the body."""
        was_in_columns = self.in_columns
        self.in_columns = True
        body = self.markdown.block(caller())
        self.in_columns = was_in_columns
        if not 2 <= len(body) <= 3 or any(find(body, (tree.Question, tree.Part, tree.Columns))):
            raise InputError("Columns hold two or three figures, tables or paragraphs, and no question.")
        return self.slot(tree.Columns(body))

    def image(
        self, file: str, alt: str, caption: str = "", width: float = 0, id: str | None = None
    ) -> Markup:
        """Add the author's image, at a percentage of the text's width. A caption or id makes it a figure."""
        if not (isinstance(file, str) and float(width) >= 0):
            raise InputError("image() takes a file's name or an image artifact, and a width from 0 to 100.")
        image = self.markdown.image(file, alt, min(float(width), 100))
        if caption or id is not None:
            return self.figure([image], self.inline(caption), id)
        return self.slot(image)

    def ref(self, id: str) -> Markup:
        """Add a reference to whatever has this id, above or below."""
        return self.slot(tree.Reference(str(id)))

    def has_id(self, id: str) -> bool:
        """Whether something above has this id."""
        return str(id) in self.targets

    def given(self, value: Any) -> Markup:
        """Print a value that students are meant to see, so that the check for leaks lets it through."""
        shown = self.show(value)
        is_block = "\n\n" in shown
        body = self.markdown.block(shown) if is_block else self.markdown.inline(shown)
        return self.slot(tree.Given(body), is_block)

    def space(self, lines: int = 3) -> Markup:
        """Add ruled lines to write on, which the key leaves out."""
        return self.slot(tree.Space(0 if self.is_key else min(int(lines), MAX_RULED_LINES)))

    def page_break(self) -> Markup:
        """Start a new page."""
        return self.slot(tree.PageBreak())
