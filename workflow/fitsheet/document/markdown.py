"""Read Markdown, with its LaTeX, footnotes and images, into nodes of the tree."""

import re
import textwrap
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from fitsheet import files
from fitsheet import formatting as fmt
from fitsheet.document import maths, tree
from fitsheet.document.sources import Sources, is_in_project, locate
from fitsheet.document.text import (
    ANY_NUMBER,
    BRACE_SEPARATOR,
    MAX_ORIGINS,
    PRINTED_DECIMAL,
    SLOT,
    VALUE,
    Verbatim,
    mark_slot,
    mark_value,
    origin_index,
    reveal,
)
from fitsheet.document.tracing import sources_of
from fitsheet.document.tree import Content, Node, find, plain
from fitsheet.errors import InputError

# How deeply brackets, emphasis, lists and quotations may lie within each other.
MAX_DEPTH = 50
# What stands for a blank in a formula of the students' copy.
BLANK_TEX = r"\underline{\qquad}"
_TOO_DEEP = f"Brackets, lists or emphasis are nested more than {MAX_DEPTH} deep here. Remove some."

# Patterns match code and escaped characters as well as what they look for, in order to pass over them.
_CODE = re.compile(r"(?s)```.*?```|`[^`\n]+`")
_FORMULA_OR_NOTE = re.compile(
    rf"```.*?```|`[^`\n]+`|{maths.PATTERN}|(?P<reference>{maths.REFERENCE.pattern})"
    r"|\[\^(?P<note_id>[\w-]+)\]|\^\[(?P<inline_note>(?:[^\[\]]|\[[^\[\]]*\])+)\]|\\.",
    re.DOTALL,
)
# A footnote's text runs to the first line that is empty or starts another.
_NOTE_DEFINITION = re.compile(
    r"(?ms)```.*?```|^ *\[\^(?P<id>[\w-]+)\]:(?P<text>.*?)(?=\n\s*\n|\n *\[\^[\w-]+\]:|\Z)"
)
_BLOCK_IN_A_ROW = re.compile(f"(?m)^( *\\|.*)\n\n({SLOT.pattern})\n\n")
_UNCLOSED_FORMULA = re.compile(r"\$\$[^\n]*\\[^\n]*")
_STRAY_LATEX = re.compile(r"\\(begin|end)\{[\w*]+\}|\\(?:re)?newcommand\b[^\n]*")
_SLOT_OR_VALUE = re.compile(f"{SLOT.pattern}|{VALUE.pattern}")
# A line without any of these needs no parsing.
_MARKDOWN_SIGN = re.compile(r"""[*_`\[<&"'\\>]""")
_MARKER_OR_NUMBER = re.compile(f"{_SLOT_OR_VALUE.pattern}|(?P<number>{ANY_NUMBER.pattern})")
_BRACKET = re.compile(r"[\[\]()]")
# As `foreign_markup` leaves it at the end of a heading.
_HEADING_ID = re.compile(rf"\s*\{{{BRACE_SEPARATOR}#(?P<id>[^{{}}]+)\}}$")
# The start of a printed value, once the parser has percent-encoded it.
_VALUE_IN_ADDRESS = "%EE%80%82"


@cache
def _parser() -> MarkdownIt:
    options = {"html": False, "typographer": True, "maxNesting": MAX_DEPTH + 2}
    # Indented code is off so that authors may indent the inside of a block.
    return MarkdownIt("commonmark", options).enable(["table", "smartquotes"]).disable("code")


def images_in(markdown: str) -> Iterator[str]:
    """Yield the file name of each image in some Markdown."""
    for block in _parser().parse(markdown):
        for token in block.children or []:
            if token.type == "image":
                yield unquote(str(token.attrs["src"]))


class MarkdownReader:
    """Reads the Markdown of one document.

    A template's calls make nodes before the Markdown around them is read. So each call returns a slot, a
    marker that holds the node's place in the text, and reading puts the node there.
    """

    def __init__(self, sources: Sources, images: Mapping[str, str]) -> None:
        """`images` has the path of each image that the document may use, by its name."""
        self.sources = sources
        self.images = images
        self.slotted: list[Node] = []
        self.notes: dict[str, Content] = {}
        # Where each printed value came from. The first stands for any beyond MAX_ORIGINS.
        self._origins = [tree.Value("")]
        self._n_inline_notes = 0

    def slot(self, node: Node, block: bool = False) -> Markup:
        """Return the marker for a node. `block` gives even an inline node a paragraph of its own."""
        marker = mark_slot(len(self.slotted))
        self.slotted.append(node)
        if block or not node.is_inline:
            return Markup(f"\n\n{marker}\n\n")
        return Markup(marker)

    def value(self, text: str, place: str = "", sources: fmt.Printed | None = None) -> Markup:
        """Mark printed text, so that the tree will know where it came from."""
        index = len(self._origins)
        origin = tree.Value.of(reveal(text), place, sources or sources_of(text))
        if place and not is_in_project(place):
            # A built-in question prints only its inputs, so a round one equals an answer only by chance.
            origin.sources = {
                digits: values for digits, values in origin.sources.items() if not fmt.is_round(values[0])
            }
        self._origins.append(origin)
        if not text:
            return Markup("")
        return Markup(mark_value(text, index if index < MAX_ORIGINS else 0))

    def mark_computed(self, markdown: str, place: str = "") -> str:
        """Mark each computed number that the author has joined to some Markdown."""
        sources = sources_of(markdown)
        if not sources:
            return markdown

        def mark(match: re.Match[str]) -> str:
            digits = fmt.first_digits(reveal(match["number"] or ""))
            if digits not in sources:
                return match[0]
            return self.value(match[0], place, {digits: sources[digits]})

        return _MARKER_OR_NUMBER.sub(mark, markdown)

    def block(self, markdown: str) -> Content:
        """Read Markdown that may have paragraphs, lists and other blocks."""
        text = self._extract_note_definitions(textwrap.dedent(markdown))
        text = self._slot_formulas_and_notes(_rejoin_table_rows(text))
        return self._read(self._shallow(_parser().parse(text), text))

    def inline(self, markdown: str) -> Content:
        """Read Markdown that runs on within a line, such as a title or a cell."""
        if isinstance(markdown, Verbatim):
            markdown = self.value(markdown)
        elif sources_of(markdown):
            markdown = self.mark_computed(markdown)
        elif not VALUE.search(markdown):
            markdown = PRINTED_DECIMAL.sub(lambda number: self.value(number[0]), str(markdown))
        text = self._slot_formulas_and_notes(markdown)
        if not _MARKDOWN_SIGN.search(text):
            return self.literal(text)
        return self._read(self._shallow(_parser().parseInline(text), text))

    def literal(self, text: str) -> Content:
        """Read text that is not Markdown, though it may hold slots and printed values."""
        text = self.mark_computed(text)
        nodes: Content = []
        start = 0
        for marker in _SLOT_OR_VALUE.finditer(text):
            nodes += _typed(text[start : marker.start()])
            slot_index, origin, printed = marker.groups()
            if slot_index:
                nodes.append(self.slotted[int(slot_index)])
            else:
                nodes.append(replace(self._origins[origin_index(origin)], text=reveal(printed)))
            start = marker.end()
        return nodes + _typed(text[start:])

    def image(self, name: str, alt: str, width_percent: float = 0) -> tree.Image:
        """Make a node of one of the author's image files, which must have a description."""
        name = reveal(name)
        sources = self._sources_in(alt)
        alt = reveal(alt)
        if name not in self.images:
            fix = (
                "Put a PNG, JPEG or SVG file beside the template and give its whole name, or use `artifacts`."
            )
            raise InputError(f"There is no image '{name}'. {fix}", locate(self.sources, name))
        if not alt.strip():
            problem = f"The image '{name}' needs a description: ![what it shows]({name})."
            raise InputError(problem, locate(self.sources, name))
        uri = files.data_uri(Path(self.images[name]))
        return tree.Image(alt, uri=uri, width_percent=width_percent, sources=sources)

    def _sources_in(self, text: str) -> fmt.Printed:
        """The computed values in some text that will be kept as a string, and not as nodes."""
        sources: fmt.Printed = {}
        for value in find(self.literal(text), tree.Value):
            sources |= value.sources
        return sources

    def _shallow(self, tokens: list[Token], markdown: str) -> Iterator[Token]:
        """Return the tokens, unless they are nested so deeply that the parser may have dropped some."""
        for block in tokens:
            for token in (block, *(block.children or ())):
                if token.level > MAX_DEPTH:
                    first_line = block.map[0] if block.map else 0
                    raise InputError(_TOO_DEEP, locate(self.sources, markdown.split("\n")[first_line]))
        return iter(tokens)

    def _check_brackets(self, prose: str) -> None:
        if prose.count("[") + prose.count("(") <= MAX_DEPTH:
            return
        for line in prose.split("\n"):
            depth = 0
            for bracket in _BRACKET.findall(line):
                depth = depth + 1 if bracket in "[(" else max(depth - 1, 0)
                if depth > MAX_DEPTH:
                    raise InputError(_TOO_DEEP, locate(self.sources, line))

    def _extract_note_definitions(self, markdown: str) -> str:
        """Move the text of each footnote into `notes`, and return the rest."""

        def extract(match: re.Match[str]) -> str:
            if not match["id"]:
                return match[0]
            body = self.inline(match["text"].strip())
            first_body = self.notes.setdefault(match["id"], body)
            if plain(first_body) != plain(body):
                problem = f"The footnote '{match['id']}' is written twice. Rename one."
                raise InputError(problem, locate(self.sources, match[0]))
            return ""

        if "[^" not in markdown:
            return markdown
        return _NOTE_DEFINITION.sub(extract, markdown)

    def _slot_formulas_and_notes(self, markdown: str) -> str:
        """Replace what the Markdown parser does not know with slots."""
        rest = _FORMULA_OR_NOTE.sub(self._slot_match, str(markdown))
        prose = _CODE.sub("", rest)
        self._check_brackets(prose)
        unclosed = _UNCLOSED_FORMULA.search(prose)
        if unclosed:
            problem = "This formula is never closed. End it with $$."
            raise InputError(problem, locate(self.sources, unclosed[0]))
        stray = _STRAY_LATEX.search(prose)
        if stray:
            problem = "This LaTeX is outside a formula, or never closed. Put it between $$, or use Markdown."
            raise InputError(problem, locate(self.sources, stray[0]))
        return rest

    def _slot_match(self, match: re.Match[str]) -> str:
        group = match.lastgroup
        if group is None:
            return match[0]
        if group == "note_id":
            return self.slot(tree.Footnote(match[group]))
        if group == "inline_note":
            # The space keeps this id apart from any that an author can write.
            self._n_inline_notes += 1
            note_id = f" {self._n_inline_notes}"
            self.notes[note_id] = self.inline(match[group])
            return self.slot(tree.Footnote(note_id))
        return self.slot(self._formula(match[group], display=group in maths.DISPLAY_GROUPS))

    def _formula(self, source: str, display: bool) -> tree.Maths | tree.Reference:
        source = source.replace(BRACE_SEPARATOR, "").strip()
        reference = maths.REFERENCE.fullmatch(source)
        if reference:
            return tree.Reference(reference["label"], is_bare=not reference["with_brackets"])
        tex = SLOT.sub(lambda slot: _as_tex(self.slotted[int(slot[1])]), source)
        return tree.Maths(maths.with_values(tex), display, self.literal(source), source)

    def _read(self, tokens: Iterator[Token]) -> Content:
        """Read tokens up to the one that closes the enclosing element, or to their end."""
        nodes: Content = []
        for token in tokens:
            if token.nesting == -1:
                break
            if token.nesting == 1:
                nodes += self._container(token, tokens)
            else:
                nodes += self._leaf(token)
        return nodes

    def _leaf(self, token: Token) -> Content:
        match token.type:
            case "inline":
                return self._read(iter(token.children or []))
            case "text" | "text_special":
                return self.literal(token.content)
            case "softbreak":
                return [tree.Text("\n")]
            case "hardbreak":
                return [tree.LineBreak()]
            case "hr":
                return [tree.Rule()]
            case "code_inline":
                return [tree.Code(self.literal(token.content))]
            case "fence":
                return [tree.Listing(reveal(token.info).strip().lower(), self.literal(token.content))]
            case "image":
                image = self.image(unquote(str(token.attrs["src"])), plain(self.literal(token.content)))
                image.sources = self._sources_in(token.content)
                return [image]
        raise NotImplementedError(f"Markdown's {token.type} has no node")

    def _container(self, opening: Token, tokens: Iterator[Token]) -> Content:
        if opening.type == "table_open":
            return [self._table(tokens)]
        if opening.type == "heading_open":
            return [self._heading(opening, tokens)]
        body = self._read(tokens)
        match opening.type.removesuffix("_open"):
            case "paragraph":
                # The parser hides the paragraphs of a tight list.
                if opening.hidden or (len(body) == 1 and _stands_alone(body[0])):
                    return body
                return [tree.Paragraph(body)]
            case "em":
                return [tree.Emphasis(body)]
            case "strong":
                return [tree.Strong(body)]
            case "link":
                title = str(opening.attrs.get("title", ""))
                address = str(opening.attrs["href"])
                sources = self._sources_in(f"{unquote(address)} {title}")
                return [tree.Link(body, _link_address(address), reveal(title), sources)]
            case "blockquote":
                return [tree.Quotation(body)]
            case "list_item":
                return [tree.ListItem(body)]
            case "bullet_list":
                return [tree.BulletList(_list_items(body))]
            case "ordered_list":
                return [tree.NumberedList(_list_items(body), int(opening.attrs.get("start", 1)))]
        raise NotImplementedError(f"Markdown's {opening.type} has no node")

    def _heading(self, opening: Token, tokens: Iterator[Token]) -> tree.Heading:
        words = next(tokens).children or []
        next(tokens)  # The token that closes it.
        named = _HEADING_ID.search(words[-1].content) if words else None
        if named:
            words[-1].content = words[-1].content[: named.start()]
        level = int(opening.tag.removeprefix("h"))
        return tree.Heading(level, self._read(iter(words)), reveal(named["id"]) if named else "")

    def _table(self, tokens: Iterator[Token]) -> tree.Table:
        rows: list[list[Content]] = []
        for token in tokens:
            if token.type == "table_close":
                break
            if token.type == "tr_open":
                rows.append([])
            elif token.type in ("th_open", "td_open"):
                rows[-1].append(self._read(tokens))
        table = tree.Table(caption=[], header=rows[0], rows=rows[1:])
        label_blanks(table)
        return table


def _typed(text: str) -> Content:
    text = reveal(text)
    return [tree.Text(text)] if text else []


def _rejoin_table_rows(markdown: str) -> str:
    """The slot of a figure stands in a paragraph of its own, which would end the table that holds it."""
    while True:
        markdown, rejoined = _BLOCK_IN_A_ROW.subn(r"\1\2", markdown)
        if not rejoined:
            return markdown


def _link_address(parsed: str) -> str:
    """An address that holds a printed value can be encoded and vetted only once that is revealed."""
    if _VALUE_IN_ADDRESS in parsed:
        address = _parser().normalizeLink(reveal(unquote(parsed)))
        if _parser().validateLink(address):
            return reveal(address)
    return reveal(parsed)


def _list_items(body: Content) -> list[tree.ListItem]:
    return [node for node in body if isinstance(node, tree.ListItem)]


def _as_tex(node: Node) -> str:
    if isinstance(node, tree.Blank) and not node.answer:
        return BLANK_TEX
    return plain([node])


def _stands_alone(node: Node) -> bool:
    return not node.is_inline or any(not child.is_inline for child in node.children)


def label_blanks(table: tree.Table) -> None:
    """Give each blank of a table that has no label the names of its row and column."""
    for row in table.rows:
        row_name = "" if any(find(row[0], tree.Blank)) else plain(row[0])
        for column, cell in enumerate(row):
            for blank in find(cell, tree.Blank):
                group = table.groups[column] if table.groups else ""
                names = (row_name, group, plain(table.header[column]))
                if not blank.label:
                    blank.label = ", ".join(name for name in names if name)
