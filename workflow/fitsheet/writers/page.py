"""A whole page, for the screen or for print."""

import base64
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from markupsafe import Markup

from fitsheet import files
from fitsheet.config.schema import Course, Student
from fitsheet.document import tree
from fitsheet.document.sandbox import environment, located_errors
from fitsheet.document.sources import Sources
from fitsheet.resources import FONTS
from fitsheet.writers import formulas
from fitsheet.writers.html import HtmlWriter, points_text


@dataclass(frozen=True)
class Theme:
    """What pages share: their templates and styles, the course, and the path of its logo."""

    sources: Sources
    course: Course
    logo: str | None = None

    def css(self, medium: str) -> str:
        return "\n".join(self.sources[name].text for name in ("style.css", medium, "custom.css"))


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
    return font_rules(files.data_uri, "woff2")


def image_tag(node: tree.Image, address: str) -> str:
    width = Markup(' style="width:{}"').format(node.width) if node.width else ""
    return Markup('<img class="{}"{} src="{}" alt="{}">').format(node.size, width, address, node.alt)


class WebWriter(HtmlWriter):
    def maths(self, node: tree.Maths) -> str:
        formula = formulas.as_mathml(node.tex, node.display)
        return f'<span class="display" tabindex="0">{formula}</span>' if node.display else formula

    def image(self, node: tree.Image) -> str:
        return image_tag(
            node, node.uri or f"data:image/svg+xml;base64,{base64.b64encode(node.svg.encode()).decode()}"
        )

    def panels(self, node: tree.Figure) -> Markup:
        pictures = super().panels(node)
        return self.components.interactive(node.plot, pictures) if node.plot else pictures


def web_page(document: tree.Document, theme: Theme, body: Callable[[WebWriter], Markup] | None = None) -> str:
    """Self-contained. `body` stands in for the document's own."""
    is_interactive = any(figure.plot for figure in tree.find(document.body, tree.Figure))
    with located_errors(theme.sources):
        writer = WebWriter(theme.sources)
        return page(
            document,
            writer,
            theme,
            body=body(writer) if body else writer.write(document.body),
            style=Markup(f"{_embedded_fonts()}\n{theme.css('screen.css')}"),
            script=Markup(theme.sources["plot.js"].text if is_interactive else ""),
        )


def page(
    document: tree.Document,
    writer: HtmlWriter,
    theme: Theme,
    *,
    body: Markup,
    style: str = "",
    script: str = "",
    student: Student | None = None,
) -> str:
    return (
        environment(theme.sources)
        .get_template("page.html.j2")
        .render(
            title=writer.write(document.title),
            plain_title=tree.plain(document.title),
            body=body,
            is_key=document.is_key,
            asks_for_name=not document.is_key and any(tree.find(document.body, tree.Question)),
            points=points_text(document.points),
            course=theme.course.model_dump(include={"title", "term", "language"}),
            logo=theme.logo and files.data_uri(Path(theme.logo)),
            student=student and student.model_dump(),
            id=document.id,
            style=style,
            script=script,
        )
    )
