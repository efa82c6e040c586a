"""The furniture of a document: numbered figures and tables, callouts and cross-references."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from markupsafe import Markup, escape

from fitsheet.errors import InputError, suggestion
from fitsheet.render.draft import SLOT, Draft
from fitsheet.render.markup import Typesetter
from fitsheet.render.sandbox import as_text, environment
from fitsheet.render.tables import Table, lay_out
from fitsheet.render.text import protect

CALLOUTS = ("note", "warning", "summary")


class Sheet:
    def __init__(
        self, sources: Mapping[str, tuple[str, str]], images: Mapping[str, tuple[str, str]], is_key: bool
    ) -> None:
        self.draft = Draft(is_key=is_key)
        self.typeset = Typesetter(self.draft, sources, images, self.set_table)
        self.components: Any = (
            environment(sources, {}, markdown=False).get_template("components.html.j2").module
        )
        self.counts: Counter[str] = Counter()
        self.targets: dict[str, str] = {}
        self.in_answer = False

    def add(self, kind: str, html: str, block: bool = True, **data: Any) -> Markup:
        return Markup(self.draft.add(kind, html, block, **data))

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
        if id in self.targets:
            raise InputError(f"The id '{id}' is used twice. Rename one.")
        if id is not None:
            self.targets[id] = label
        return label

    def set_table(self, table: Table, id: str | None = None, kind: str = "table") -> Markup:
        for row in table.rows:
            for index, (title, cell) in enumerate(zip(table.header, row, strict=False)):
                for field in self.draft.find("field", within=str(cell)):
                    side = [] if SLOT.search(str(row[0])) else [escape(row[0])]
                    field.data["label"] = field.data["label"] or ", ".join(
                        [*side, *filter(None, [table.groups.get(index)]), escape(title)]
                    )
        label = self.number("Table", id) if table.caption else ""
        return self.add(
            kind, self.components.table(lay_out(table, self._cell_words), label, table.caption, table.note)
        )

    def _cell_words(self, cell: Any) -> str:
        """A cell's text, for alignment. An empty blank for a number takes the room of one."""
        is_empty_number = any(
            node.data["type"] == "numeric" for node in self.draft.find("field", within=str(cell))
        )
        return self.draft.plain(str(cell), without=("marking",)) or ("00000000" if is_empty_number else "")

    def set_figure(self, content: str, caption: str, id: str | None) -> Markup:
        return self.add("figure", self.components.figure(Markup(content), self.number("Figure", id), caption))

    def caption(self, given: str | None, default: str) -> Markup:
        """An author's caption is Markdown; a generated one is plain text."""
        return Markup(protect(default)) if given is None else self.typeset.inline(given)

    def resolve_references(self) -> None:
        for node in self.draft.find("reference"):
            if (id := node.data["id"]) not in self.targets:
                problem = f"Nothing has the id '{id}'. {suggestion(id, self.targets)}"
                raise InputError(problem, self.typeset.locate(f'ref("{id}")') or self.typeset.locate(id))
            label = self.targets[id]
            node.html = f'<a href="#{label.replace(" ", "-")}">{label.replace(" ", "&nbsp;")}</a>'

    def vocabulary(self) -> dict[str, Callable[..., Markup]]:
        def callout_block(title: str = "", kind: str = "note", *, caller: Callable[[], str]) -> Markup:
            if kind not in CALLOUTS:
                raise InputError(f"'{kind}' is not a kind of callout. {suggestion(kind, CALLOUTS)}")
            return self.add(
                "callout",
                self.components.callout(self.typeset.inline(title), kind, self.typeset.block(caller())),
            )

        def table(
            header: Sequence[Any], rows: Sequence[Sequence[Any]], caption: str = "", id: str | None = None
        ) -> Markup:
            if not header or any(len(row) != len(header) for row in rows):
                raise InputError(f"Every row of this table needs {len(header)} cells, like its header.")
            cells = [
                [self.typeset.inline(as_text(getattr(cell, "_printed", cell))) for cell in row]
                for row in (header, *rows)
            ]
            return self.set_table(
                replace(Table(cells[0], cells[1:]), caption=self.typeset.inline(caption)), id
            )

        def image(file: str, alt: str, caption: str = "", width: float = 0, id: str | None = None) -> Markup:
            slot = self.typeset.image(file, alt, f"{min(float(width), 100):g}%" if width else "")
            return self.set_figure(slot, self.typeset.inline(caption), id) if caption else Markup(slot)

        def ref(id: str) -> Markup:
            return self.add("reference", "", block=False, id=str(id))

        def given(value: Any) -> Markup:
            return self.add(
                "given",
                value if isinstance(value, Markup) else protect(as_text(getattr(value, "_printed", value))),
                "\n\n" in str(value),
            )

        def space(lines: int = 3) -> Markup:
            return self.add("space", "" if self.draft.is_key else self.components.space(min(int(lines), 40)))

        def page_break() -> Markup:
            return self.add("space", self.components.page_break())

        return {
            function.__name__: function
            for function in (callout_block, table, image, ref, given, space, page_break)
        }
