"""What a page for the screen and one for print have in common: the theme, the fonts and the page template."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import jinja2
from markupsafe import Markup

from fitsheet import files
from fitsheet.config.schema import Course
from fitsheet.config.student import Student
from fitsheet.document import sandbox, tree
from fitsheet.document.sources import Source, Sources, is_in_project
from fitsheet.resources import FONTS
from fitsheet.writers.marking_notes import points_text

REGULAR_WEIGHT = 400
BOLD_WEIGHT = 600


@dataclass(frozen=True)
class Theme:
    """What pages share: their templates and styles, the course, and the path of its logo."""

    sources: Sources
    course: Course
    logo: str | None = None

    def css(self, *medium: str) -> str:
        """Return the common styles, those in the files for one `medium`, and last the project's own."""
        return "\n".join(self.sources[name].text for name in ("style.css", *medium, "custom.css"))


def page_environment(sources: Sources) -> jinja2.Environment:
    """Return the Jinja environment for the page and its components.

    Only a project's own copies are sandboxed, since the checks take half the time of writing a table.
    """
    templates = {name: source for name, source in sources.items() if name.endswith(".j2")}
    if any(is_in_project(source.label) for source in templates.values()):
        return sandbox.environment(sources)
    return _trusting_environment(frozenset(templates.items()))


@lru_cache(maxsize=4)
def _trusting_environment(templates: frozenset[tuple[str, Source]]) -> jinja2.Environment:
    return jinja2.Environment(
        loader=sandbox.loader(dict(templates)), undefined=jinja2.StrictUndefined, **sandbox.DEFAULT_OPTIONS
    )


def font_rules(address: Callable[[Path], str], suffix: str) -> str:
    """Return a line of CSS for each of our font files with this suffix. `address` says where it is served."""
    rules = []
    for font in sorted(FONTS.glob(f"*.{suffix}")):
        family, style = font.stem.split("-")
        weight = BOLD_WEIGHT if "Bold" in style else REGULAR_WEIGHT
        slant = "italic" if "Italic" in style else "normal"
        look = f"font-weight:{weight};font-style:{slant}"
        rules.append(f'@font-face{{font-family:"Fitsheet {family}";{look};src:url("{address(font)}")}}')
    return "\n".join(rules)


def image_tag(node: tree.Image, address: str) -> str:
    """Return the HTML of an image that is served at this address."""
    css_class = node.size or "own"
    style = Markup(f' style="width:{node.width_percent:g}%"') if node.width_percent else ""
    return Markup('<img class="{}"{} src="{}" alt="{}">').format(css_class, style, address, node.alt)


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
    """Return a whole HTML page around a document's title and body, which are already written."""
    template = page_environment(theme.sources).get_template("page.html.j2")
    is_to_fill_in = not (document.is_key or document.is_feedback)
    return template.render(
        title=title,
        plain_title=tree.plain(document.title, without=(tree.Footnote,)),
        body=body,
        is_key=document.is_key,
        is_report=document.is_report,
        asks_for_name=is_to_fill_in and any(tree.find(document.body, tree.Question)),
        points=points_text(document.points),
        course=theme.course.model_dump(include={"title", "term", "language"}),
        logo=files.data_uri(Path(theme.logo)) if theme.logo else None,
        student=student.model_dump() if student else None,
        id=document.id,
        style=style,
        script=script,
    )
