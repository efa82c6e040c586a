"""Markdown with LaTeX and images, rendered into a draft."""

import base64
import mimetypes
import re
import textwrap
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from fitsheet import files
from fitsheet.errors import InputError
from fitsheet.render import maths
from fitsheet.render.draft import SLOT, Draft
from fitsheet.render.tables import Table
from fitsheet.render.text import VALUE_END, VALUE_START, reveal

_CODE_OR_MATHS = re.compile(rf"```.*?```|`[^`\n]+`|{maths.PATTERN}|\\.", re.DOTALL)
_LONE_SLOT = re.compile(rf"<p>{SLOT.pattern}</p>")
mimetypes.add_type("image/webp", ".webp")
_UNCOLOURED_SPAN = re.compile(r'<span class="(?![ksc]\w?")[^"]*">([^<]*)</span>')
_CODE = re.compile(r"(?s)```.*?```|`[^`\n]+`")
_UNCLOSED_FORMULA = re.compile(r"\$\$[^\n]*\\[^\n]*")


@cache
def _parser() -> MarkdownIt:
    # Indented code is off so that authors may indent the inside of a block.
    return (
        MarkdownIt("commonmark", {"html": False, "typographer": True})
        .enable(["table", "smartquotes"])
        .disable("code")
    )


def highlight(code: str, language: str) -> Markup:
    from pygments import highlight as colour
    from pygments.formatters.html import HtmlFormatter
    from pygments.lexers import get_lexer_by_name

    lexer = get_lexer_by_name(language if language in ("r", "python") else "text")
    html = colour(code, lexer, HtmlFormatter(nowrap=True))
    # Each span is a box to lay out, so only those that have a colour are kept.
    html = _UNCOLOURED_SPAN.sub(r"\1", html)
    return Markup(f"<pre><code>{html.rstrip()}</code></pre>")


def data_uri(path: str, sha256: str) -> str:
    content = Path(path).read_bytes()
    if files.sha256(content) != sha256:
        raise InputError(f"'{path}' changed during the build. Build again.")
    return f"data:{mimetypes.guess_type(path)[0]};base64,{base64.b64encode(content).decode()}"


class Typesetter:
    def __init__(
        self,
        draft: Draft,
        sources: Mapping[str, tuple[str, str]],
        images: Mapping[str, tuple[str, str]],
        set_table: Callable[[Table], str],
    ) -> None:
        self.draft = draft
        self.sources = sources
        self.images = images
        self.set_table = set_table

    def block(self, markdown: str) -> Markup:
        tokens = self._with_components(_parser().parse(self._stash_maths(textwrap.dedent(markdown))))
        html = _parser().renderer.render(tokens, _parser().options, {})
        html = _LONE_SLOT.sub(
            lambda match: match[0][3:-4] if self.draft.nodes[int(match[1])].block else match[0], html
        )
        return Markup(html)

    def inline(self, markdown: object) -> Markup:
        text = self._stash_maths(str(markdown))
        if not re.search(r"""[*_`\[<&"'\\>]""", text):
            return Markup(text)
        return Markup(self._render_inline(_parser().parseInline(text)[0]))

    def image(self, name: str, alt: str, width: str = "") -> str:
        if name not in self.images:
            problem = (
                f"There is no image '{name}'. Put a PNG, "
                "JPEG or SVG file in templates/ and write its whole name."
            )
            raise InputError(problem, self.locate(name))
        if not alt.strip():
            raise InputError(
                f"The image '{name}' needs a description: ![what it shows]({name}).", self.locate(name)
            )
        return self.draft.add("image", uri=data_uri(*self.images[name]), alt=alt, size="own", width=width)

    def locate(self, text: str) -> str | None:
        """The template line that holds the longest typed stretch of some text."""
        typed = max(re.split(f"{VALUE_START}[^{VALUE_END}]*{VALUE_END}", text), key=len)
        pattern = r"\s*".join(map(re.escape, "".join(typed.split())))
        for source, label in self.sources.values():
            if pattern and label.endswith(".md.j2") and (found := re.search(pattern, source)):
                return f"{label}, line {source.count(chr(10), 0, found.start()) + 1}"
        return None

    def _stash_maths(self, markdown: str) -> str:
        def stash(match: re.Match[str]) -> str:
            if not match.lastgroup:
                return match[0]
            display = match.lastgroup in ("display", "bracketed")
            tex = maths.with_values(match[match.lastgroup])
            try:
                maths.mathml(tex, display)
            except InputError as error:
                raise error.at(self.locate(match[match.lastgroup])) from None
            return self.draft.add("maths", tex=tex, display=display)

        stashed = _CODE_OR_MATHS.sub(stash, markdown)
        if unclosed := _UNCLOSED_FORMULA.search(_CODE.sub("", stashed)):
            raise InputError("This formula is never closed. End it with $$.", self.locate(unclosed[0]))
        return stashed

    def _with_components(self, tokens: list[Token]) -> list[Token]:
        kept: list[Token] = []
        rows: list[list[Markup]] | None = None
        for token in tokens:
            if token.type == "table_open":
                rows = []
            elif rows is None:
                if token.type == "fence":
                    token = _html(highlight(reveal(token.content), token.info.strip().lower()))
                if token.type == "inline":
                    token.children = [_html(self._render_inline(token))]
                kept.append(token)
            elif token.type == "tr_open":
                rows.append([])
            elif token.type == "inline":
                rows[-1].append(Markup(self._render_inline(token)))
            elif token.type == "table_close":
                kept.append(_html(self.set_table(Table(rows[0], rows[1:])).strip()))
                rows = None
        return kept

    def _render_inline(self, token: Token) -> str:
        children = [
            _html(self.image(unquote(str(child.attrs["src"])), child.content))
            if child.type == "image"
            else child
            for child in token.children or []
        ]
        return _parser().renderer.renderInline(children, _parser().options, {})  # type: ignore[attr-defined]


def _html(html: str) -> Token:
    return Token("html_inline", "", 0, content=str(html))
