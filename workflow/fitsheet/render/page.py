"""A draft as a whole page, for the screen or for print."""

import base64
import re
from collections.abc import Callable, Mapping
from functools import cache
from html import escape
from pathlib import Path
from typing import Any

from markupsafe import Markup

from fitsheet.render import maths
from fitsheet.render.draft import Draft, Node
from fitsheet.render.markup import data_uri
from fitsheet.render.questions import points_text
from fitsheet.render.sandbox import environment, located_errors
from fitsheet.render.speech import speak
from fitsheet.render.text import reveal_html
from fitsheet.resources import FONTS

# Turns an SVG drawing into the address that the page uses for it.
Embed = Callable[[str], str]


def font_rules(address: Callable[[Path], str], suffix: str) -> str:
    rules = []
    for font in sorted(FONTS.glob(f"*.{suffix}")):
        family, style = font.stem.split("-")
        weight = 600 if "Bold" in style else 400
        slant = "italic" if "Italic" in style else "normal"
        look = f"font-weight:{weight};font-style:{slant}"
        rules.append(f'@font-face{{font-family:"Fitsheet {family}";{look};src:url("{address(font)}")}}')
    return "\n".join(rules)


@cache
def _embedded_fonts() -> str:
    return font_rules(
        lambda font: f"data:font/woff2;base64,{base64.b64encode(font.read_bytes()).decode()}", "woff2"
    )


def _svg_uri(svg: str) -> str:
    return f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"


def image_tag(node: Node, embed: Embed) -> str:
    data = node.data
    width = f' style="width:{data["width"]}"' if data.get("width") else ""
    return (
        f'<img class="{data["size"]}"{width} src="{data.get("uri") or embed(data["svg"])}" '
        f'alt="{escape(data["alt"])}">'
    )


def web_page(draft: Draft, settings: Mapping[str, Any]) -> str:
    sources = settings["look"]["sources"]
    components: Any = environment(sources, {}, markdown=False).get_template("components.html.j2").module

    def medium(node: Node) -> str | None:
        if node.kind == "maths":
            formula = maths.as_mathml(node.data["tex"], node.data["display"])
            return f'<span class="display" tabindex="0">{formula}</span>' if node.data["display"] else formula
        if node.kind == "interactive":
            return str(components.interactive(node.data["plot"], Markup(node.html)))
        return image_tag(node, _svg_uri) if node.kind == "image" else None

    style = "\n".join(
        [_embedded_fonts(), *(sources[name][0] for name in ("style.css", "screen.css", "custom.css"))]
    )
    script = sources["plot.js"][0] if any(draft.find("interactive")) else ""
    return _page(draft, settings, medium, style=Markup(style), script=Markup(script))


def print_page(draft: Draft, settings: Mapping[str, Any], embed: Embed) -> str:
    def medium(node: Node) -> str | None:
        if node.kind != "maths":
            return image_tag(node, embed) if node.kind == "image" else None
        tex, display = node.data["tex"], node.data["display"]
        svg, width, depth = maths.as_svg(tex, display, Path(settings["look"]["formulas"]).absolute())
        style = f"width:{width:.3f}em"
        if not display:
            style += f";vertical-align:{-depth:.3f}em"
        alt = escape(speak(maths.mathml(tex, display)) or "blank")
        return (
            f'<img class="{"display" if display else "maths"}" style="{style}" src="{embed(svg)}" '
            f'alt="{alt}">'
        )

    # PDF/UA wants a list item's paragraphs inside a list body, and WeasyPrint makes one from a <dd>.
    return (
        _page(draft, settings, medium, style="", script="")
        .replace("<li>", "<li><dd>")
        .replace("</li>", "</dd></li>")
    )


def _page(
    draft: Draft, settings: Mapping[str, Any], medium: Callable[[Node], str | None], **assets: str
) -> str:
    look = settings["look"]
    with located_errors(look["sources"]):
        template = environment(look["sources"], {}, markdown=False).get_template("page.html.j2")
        page = template.render(
            title=Markup(draft.title),
            plain_title=draft.plain(draft.title),
            body=Markup(draft.body),
            is_key=draft.is_key,
            asks_for_name=not draft.is_key and any(draft.find("question")),
            points=points_text(draft.points),
            course=look["course"],
            logo=look["logo"] and data_uri(*look["logo"]),
            student=settings.get("student"),
            id=settings["id"],
            **assets,
        )
    return reveal_html(_without_skipped_headings(draft.expand(page, medium)))


def _without_skipped_headings(html: str) -> str:
    """Screen readers need each heading at most one level below the last.

    A question's, h0, goes under the last.
    """
    above: list[int] = []

    def renumber(heading: re.Match[str]) -> str:
        written = max(int(heading[1]) or 7, 2) if above else 1
        while above and above[-1] >= written:
            above.pop()
        above.append(written)
        level = min(len(above), 6)
        return f"<h{level}{heading[2]}</h{level}>"

    return re.sub(r"<h([0-6])([ >].*?)</h\1>", renumber, html, flags=re.DOTALL)
