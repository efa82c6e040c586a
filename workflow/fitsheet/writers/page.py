"""What a page for the screen and one for print have in common."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from markupsafe import Markup

from fitsheet import files
from fitsheet.config.schema import Course, Student
from fitsheet.document import tree
from fitsheet.document.sandbox import page_environment
from fitsheet.document.sources import Sources
from fitsheet.resources import FONTS
from fitsheet.writers.html import points_text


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


def image_tag(node: tree.Image, address: str) -> str:
    width = Markup(' style="width:{}"').format(node.width) if node.width else ""
    return Markup('<img class="{}"{} src="{}" alt="{}">').format(node.size, width, address, node.alt)


def page(
    document: tree.Document,
    theme: Theme,
    *,
    title: Markup,
    body: Markup,
    style: str = "",
    script: str = "",
    student: Student | None = None,
) -> str:
    return (
        page_environment(theme.sources)
        .get_template("page.html.j2")
        .render(
            title=title,
            plain_title=tree.plain(document.title, (tree.Footnote,)),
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
