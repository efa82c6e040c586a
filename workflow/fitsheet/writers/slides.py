"""What slides on the web and in print share: one for each section, with figures that read from afar.

A section that is too long is continued by whatever lays it out: WeasyPrint, or slides-fit.js in a browser.
"""

import math
import re
import textwrap
from dataclasses import dataclass, replace
from itertools import dropwhile
from pathlib import Path

from markupsafe import Markup

from fitsheet import files
from fitsheet.document import tree
from fitsheet.writers.html import HtmlWriter
from fitsheet.writers.page import Theme, page_environment

# Sizes are in points, on a slide of 960 by 540. The style sheets give them in rems.
POINTS_PER_REM = 20
MAX_PANEL_HEIGHT = 370
MIN_LETTERING = 14
# A table with more columns does not stand beside anything.
MAX_COLUMNS_BESIDE = 4
# For each size of panel: that of its lettering as it was drawn, and on a slide.
LETTERING = {"wide": (9, 16.2), "half": (8.5, 16.1), "quarter": (7.5, 20)}
# A heading with more characters is set smaller, and one that is repeated is cut short.
LONG_HEADING = 55
MAX_REPEATED_HEADING = 130
FOOTNOTE = Markup('<p class="footnote" id="note-{label}"><sup>{label}</sup> {text}</p>\n')
_VIEW_BOX = re.compile(r'viewBox="\S+ \S+ (?P<width>[\d.]+) (?P<height>[\d.]+)"')


@dataclass
class Slide:
    """The title or a section, as slides.html.j2 takes it. It may run to several slides."""

    id: str
    # The heading as plain text, as HTML, and as HTML for the slides that continue this one.
    name: str
    heading: Markup
    repeated_heading: Markup
    has_long_heading: bool
    body: Markup
    # Whether its tables, code and formulas are set at their smallest.
    is_tight: bool = False


class SlideWriter(HtmlWriter):
    """Writes what differs on a slide. It comes before the writer of a medium among a class's bases."""

    warnings: list[str]
    _slide_name: str

    def slides(self, document: tree.Document) -> list[Slide]:
        """Write the title slide, with whatever precedes the first section, and then each section."""
        self.warnings = []
        slides = []
        for number, (heading, body) in enumerate(_sections(document), 1):
            name = tree.plain(heading.body, without=(tree.Footnote,))
            self._slide_name = name
            if number > 1:
                self.heading_tag(heading.level)  # so that the headings within it come one level below
            slides.append(
                Slide(
                    id=f"slide-{number}",
                    name=name,
                    heading=self.slide_heading(heading),
                    repeated_heading=self.write(_to_repeat(heading, name)),
                    has_long_heading=len(name) > LONG_HEADING,
                    body=self.slide_body(_without_outer_breaks(body)),
                )
            )
        return slides

    def slide_heading(self, heading: tree.Heading) -> Markup:
        """Write the words of a slide's heading, which is done before its body."""
        return self.heading_words(heading)

    def slide_body(self, body: tree.Content) -> Markup:
        """Write what stands below a slide's heading."""
        return self.write(body)

    def space(self, node: tree.Space) -> str:
        """Write nothing, since nobody writes on a slide."""
        return ""

    def figure(self, node: tree.Figure) -> str:
        """Write a figure one row of panels at a time, so that each row can have a slide to itself."""
        first, *others = _rows(node.panels) or [[]]
        # A plot that can be dragged would take the keys and the swipes that change the slide.
        html = super().figure(replace(node, panels=first, plot=None))
        for row in others:
            caption: tree.Content = [tree.Strong([tree.Text(f"{node.label}, continued.")])]
            html += super().figure(tree.Figure("", row, caption))
        return html

    def panels(self, node: tree.Figure) -> Markup:
        """Write the images of a figure, each of ours at the size that its lettering needs."""
        return Markup().join(self._panel(image, node.label) for image in node.panels)

    def _panel(self, image: tree.Image, label: str) -> Markup:
        view_box = _VIEW_BOX.search(image.svg)
        if not view_box:
            return self.write([image])
        drawn, wanted = LETTERING[image.size]
        scale = min(wanted / drawn, MAX_PANEL_HEIGHT / float(view_box["height"]))
        if scale * drawn < MIN_LETTERING:
            self.warnings.append(
                f"On the slide '{self._slide_name}', {label} is so tall that its lettering shrinks to "
                f"{math.floor(scale * drawn)} points. Show fewer things in it, or put it in {{% notes %}}."
            )
        width = scale * float(view_box["width"]) / POINTS_PER_REM
        html = self.write([replace(image, width_percent=0)])
        return html.replace(Markup("<img "), Markup(f'<img style="width:{width:.2f}rem" '), 1)

    def columns(self, node: tree.Columns) -> str:
        """Write blocks side by side, or in turn if one would otherwise have to shrink."""
        if any(map(_needs_whole_width, node.body)):
            return self.write(node.body)
        has_drawing = any(image.svg for image in tree.find(node.body, tree.Image))
        if has_drawing and len(node.body) > 2:
            return super().columns(tree.Columns(node.body[:2])) + self.write(node.body[2:])
        return super().columns(node)


def _needs_whole_width(block: tree.Node) -> bool:
    if isinstance(block, tree.Figure):
        return len(block.panels) > 1
    if any(tree.find([block], tree.Printout)):
        return True
    return any(len(table.header) > MAX_COLUMNS_BESIDE for table in tree.find([block], tree.Table))


def _sections(document: tree.Document) -> list[tuple[tree.Heading, tree.Content]]:
    sections: list[tuple[tree.Heading, tree.Content]] = [(tree.Heading(1, document.title), [])]
    for node in document.body:
        if isinstance(node, tree.Heading) and node.level <= 2:
            sections.append((node, []))
        else:
            _heading, body = sections[-1]
            body.append(node)
    return sections


def _to_repeat(heading: tree.Heading, name: str) -> tree.Content:
    """A heading without what may stand only once, such as a link or a footnote."""
    words: tree.Content = [node for node in heading.body if not isinstance(node, tree.Footnote)]
    is_simple = not any(tree.find(words, (tree.Footnote, tree.Link, tree.Reference)))
    if is_simple and len(name) <= MAX_REPEATED_HEADING:
        return words
    return [tree.Text(textwrap.shorten(name, MAX_REPEATED_HEADING, placeholder="…"))]


def _without_outer_breaks(body: tree.Content) -> tree.Content:
    """A section starts a slide anyway, so a page break at either end would leave an empty one."""

    def shows_nothing(node: tree.Node) -> bool:
        return isinstance(node, tree.PageBreak | tree.Space)

    from_the_end = list(dropwhile(shows_nothing, reversed(body)))
    return list(dropwhile(shows_nothing, reversed(from_the_end)))


def _rows(panels: list[tree.Image]) -> list[list[tree.Image]]:
    """A wide panel stands alone, and the others in pairs."""
    rows: list[list[tree.Image]] = []
    for panel in panels:
        if rows and len(rows[-1]) == 1 and "wide" not in (rows[-1][0].size, panel.size):
            rows[-1].append(panel)
        else:
            rows.append([panel])
    return rows


def slides_page(
    theme: Theme,
    slides: list[Slide],
    links: dict[str, str] | None = None,
    style: str = "",
    script: str = "",
) -> str:
    """Return a whole HTML page of slides. Only one for the screen has links, a style and a script."""
    template = page_environment(theme.sources).get_template("slides.html.j2")
    return template.render(
        slides=slides,
        course=theme.course.model_dump(include={"title", "term", "language"}),
        logo=files.data_uri(Path(theme.logo)) if theme.logo else None,
        links=links or {},
        style=style,
        script=script,
    )
