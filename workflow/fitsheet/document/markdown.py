"""Markdown with LaTeX and images, read into nodes of the tree."""

import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from fitsheet import files
from fitsheet.document import maths
from fitsheet.document.sources import Sources, locate
from fitsheet.document.text import (
    APART,
    FIRST_ORIGIN,
    MOST_ORIGINS,
    PRINTED_DECIMAL,
    SLOT,
    VALUE,
    Verbatim,
    reveal,
)
from fitsheet.document.tree import (
    Blank,
    Block,
    Content,
    Footnote,
    Heading,
    Image,
    Listing,
    Maths,
    Node,
    Reference,
    Span,
    Table,
    Text,
    Value,
    find,
    plain,
)
from fitsheet.errors import InputError

_CODE = re.compile(r"(?s)```.*?```|`[^`\n]+`")
_CITATION = re.compile(r"\\(eq)?ref\{([^{}]*)\}")
_CODE_OR_MATHS = re.compile(
    rf"```.*?```|`[^`\n]+`|{maths.PATTERN}|(?P<citation>{_CITATION.pattern})"
    r"|\[\^(?P<note>[\w-]+)\]|\^\[(?P<aside>(?:[^\[\]]|\[[^\[\]]*\])+)\]|\\.",
    re.DOTALL,
)
# A footnote's text runs to the first line that is empty or starts another.
_CODE_OR_NOTE = re.compile(r"(?ms)```.*?```|^ *\[\^([\w-]+)\]:(.*?)(?=\n\s*\n|\n *\[\^[\w-]+\]:|\Z)")
_BLOCK_IN_A_ROW = re.compile(f"(?m)^( *\\|.*)\n\n({SLOT.pattern})\n\n")
_UNCLOSED_FORMULA = re.compile(r"\$\$[^\n]*\\[^\n]*")
_STRAY_LATEX = re.compile(r"\\(begin|end)\{[\w*]+\}|\\(?:re)?newcommand\b[^\n]*")
_SLOT_OR_VALUE = re.compile(f"{SLOT.pattern}|{VALUE.pattern}")
_MARKDOWN_SIGN = re.compile(r"""[*_`\[<&"'\\>]""")


@cache
def _parser() -> MarkdownIt:
    # Indented code is off so that authors may indent the inside of a block.
    options = {"html": False, "typographer": True}
    return MarkdownIt("commonmark", options).enable(["table", "smartquotes"]).disable("code")


def images_in(markdown: str) -> Iterator[str]:
    for block in _parser().parse(markdown):
        yield from (unquote(str(each.attrs["src"])) for each in block.children or [] if each.type == "image")


class MarkdownReader:
    """A template's calls make nodes before the Markdown around them is read, so they wait in it as slots."""

    def __init__(self, sources: Sources, images: Mapping[str, str]) -> None:
        self.sources, self.images = sources, images
        self.waiting: list[Node] = []
        self.notes: dict[str, Content] = {}
        # The first stands for every value past the most that can be told apart.
        self.origins = [Value("")]

    def slot(self, node: Node, block: bool = False) -> Markup:
        self.waiting.append(node)
        slot = f"\ue000{len(self.waiting) - 1}\ue001"
        return Markup(f"\n\n{slot}\n\n" if block or not node.is_inline else slot)

    def value(self, text: str, place: str = "") -> Markup:
        """Printed text, marked so that the tree will know where it came from."""
        self.origins.append(Value.of(reveal(text), place))
        index = len(self.origins) - 1 if len(self.origins) <= MOST_ORIGINS else 0
        return Markup(f"\ue002{chr(FIRST_ORIGIN + index)}{text}\ue003" if text else "")

    def block(self, markdown: str) -> Content:
        text, count = self._set_notes_aside(textwrap.dedent(markdown)), 1
        # A figure stands in a paragraph of its own, except in the row of a table.
        while count:
            text, count = _BLOCK_IN_A_ROW.subn(r"\1\2", text)
        return self._nodes(_parser().parse(self._set_maths_aside(text)))

    def inline(self, markdown: str) -> Content:
        if isinstance(markdown, Verbatim):
            markdown = self.value(markdown)
        elif not VALUE.search(markdown):
            markdown = PRINTED_DECIMAL.sub(lambda number: self.value(number[0]), str(markdown))
        text = self._set_maths_aside(markdown)
        return self._nodes(_parser().parseInline(text)) if _MARKDOWN_SIGN.search(text) else self._text(text)

    def literal(self, text: str) -> Content:
        """Text that is not Markdown."""
        return self._text(text)

    def image(self, name: str, alt: str, width: str = "") -> Image:
        name, alt = reveal(name), reveal(alt)
        if name not in self.images:
            fix = "Put a PNG, JPEG or SVG file in templates/ and write its whole name, or use `artifacts`."
            raise InputError(f"There is no image '{name}'. {fix}", locate(self.sources, name))
        if not alt.strip():
            problem = f"The image '{name}' needs a description: ![what it shows]({name})."
            raise InputError(problem, locate(self.sources, name))
        return Image(alt, uri=files.data_uri(Path(self.images[name])), width=width)

    def _set_maths_aside(self, markdown: str) -> str:
        def set_aside(match: re.Match[str]) -> str:
            if not match.lastgroup:
                return match[0]
            if match.lastgroup in ("note", "aside"):
                return self._footnote(match[match.lastgroup], match.lastgroup == "aside")
            source, display = match[match.lastgroup], match.lastgroup in ("display", "bracketed")
            source, display = source.replace(APART, "").strip(), display or match.lastgroup == "environment"
            if cited := _CITATION.fullmatch(source):
                return self.slot(Reference(cited[2], is_bare=not cited[1]))
            tex = maths.with_values(SLOT.sub(lambda slot: _as_tex(self.waiting[int(slot[1])]), source))
            return self.slot(Maths(tex, display, self._text(source), source))

        rest = _CODE_OR_MATHS.sub(set_aside, str(markdown))
        if unclosed := _UNCLOSED_FORMULA.search(_CODE.sub("", rest)):
            raise InputError(
                "This formula is never closed. End it with $$.", locate(self.sources, unclosed[0])
            )
        if stray := _STRAY_LATEX.search(_CODE.sub("", rest)):
            problem = "This LaTeX is outside a formula, or never closed. Put it between $$, or use Markdown."
            raise InputError(problem, locate(self.sources, stray[0]))
        return rest

    def _footnote(self, text: str, is_its_own_text: bool) -> str:
        id = f" {len(self.notes)}" if is_its_own_text else text
        if is_its_own_text:
            self.notes[id] = self.inline(text)
        return self.slot(Footnote(id))

    def _set_notes_aside(self, markdown: str) -> str:
        def set_aside(match: re.Match[str]) -> str:
            if match[1]:
                body = self.inline(match[2].strip())
                if plain(self.notes.setdefault(match[1], body)) != plain(body):
                    problem = f"The footnote '{match[1]}' is written twice. Rename one."
                    raise InputError(problem, locate(self.sources, match[0]))
            return "" if match[1] else match[0]

        return _CODE_OR_NOTE.sub(set_aside, markdown) if "[^" in markdown else markdown

    def _text(self, text: str) -> Content:
        nodes: Content = []
        start = 0
        for found in _SLOT_OR_VALUE.finditer(text):
            nodes.append(Text(reveal(text[start : found.start()])))
            if found[1]:
                nodes.append(self.waiting[int(found[1])])
            else:
                nodes.append(replace(self.origins[ord(found[2]) - FIRST_ORIGIN], text=reveal(found[3])))
            start = found.end()
        return [node for node in (*nodes, Text(reveal(text[start:]))) if node != Text("")]

    def _nodes(self, tokens: Sequence[Token]) -> Content:
        opened: list[tuple[Token | None, Content]] = [(None, [])]
        for token in tokens:
            if token.nesting == 1:
                opened.append((token, []))
            else:
                opening, body = opened.pop() if token.nesting else (token, [])
                opened[-1][1].extend(self._convert(opening or token, body))
        return opened[0][1]

    def _convert(self, token: Token, body: Content) -> Content:
        attributes = {name: str(value) for name, value in token.attrs.items() if name != "style"}
        match token.type.removesuffix("_open"):
            case "inline":
                return self._nodes(token.children or [])
            case "text" | "text_special":
                return self._text(token.content)
            case "softbreak":
                return [Text("\n")]
            case "code_inline":
                return [Span("code", self._text(token.content))]
            case "fence":
                return [Listing(reveal(token.info).strip().lower(), self._text(token.content))]
            case "image":
                return [self.image(unquote(attributes["src"]), plain(self._text(token.content)))]
            case "link":
                address = _parser().normalizeLink(reveal(unquote(href := attributes["href"])))
                attributes["href"] = (
                    address if "%EE%80%82" in href and _parser().validateLink(address) else href
                )
                attributes = {name: reveal(value) for name, value in attributes.items()}
            case "heading":
                return [Heading(int(token.tag[1]), body)]
            case "paragraph" if token.hidden or (len(body) == 1 and _stands_alone(body[0])):
                return body
            case "table":
                header, *rows = (
                    [cell.body for cell in find(row.body, Block) if cell.tag in ("th", "td")]
                    for row in find(body, Block)
                    if row.tag == "tr"
                )
                return [with_named_blanks(Table([], header, rows))]
        return [(Block if token.block else Span)(token.tag, body, attributes)]


def _as_tex(node: Node) -> str:
    return r"\underline{\qquad}" if isinstance(node, Blank) and not node.answer else plain([node])


def _stands_alone(node: Node) -> bool:
    return not node.is_inline or any(not child.is_inline for child in node.children)


def with_named_blanks(table: Table) -> Table:
    """A blank without a label takes those of its row and column."""
    for row in table.rows:
        side = "" if any(find(row[0], Blank)) else plain(row[0])
        for index, cell in enumerate(row):
            for blank in find(cell, Blank):
                names = (side, table.groups[index] if table.groups else "", plain(table.header[index]))
                blank.label = blank.label or ", ".join(filter(None, names))
    return table
