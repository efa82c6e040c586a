"""The jobs that lay out a document tree as a web page, a PDF and a Word file, and save its tables."""

from collections.abc import Sequence
from dataclasses import replace

from fitsheet.config.schema import Course
from fitsheet.pipeline import pango, settings
from fitsheet.pipeline.graph import Graph, Output
from fitsheet.pipeline.job import Job
from fitsheet.pipeline.planning.library import Library, template_files

_COMMON_TEMPLATES = ("page.html.j2", "components.html.j2", "style.css", "custom.css")
SCREEN_TEMPLATES = (*_COMMON_TEMPLATES, "screen.css", "page.js", "plot.js")
_SLIDES_COMMON = ("slides.html.j2", "components.html.j2", "style.css", "slides.css", "custom.css")
SLIDES_ON_SCREEN = (*_SLIDES_COMMON, "screen.css", "slides-screen.css", "slides-fit.js", "slides.js")
SLIDES_IN_PRINT = (*_SLIDES_COMMON, "print.css", "slides-print.css")


class Pages:
    """The look that all of a project's documents share, on screen and in print."""

    def __init__(self, library: Library, graph: Graph) -> None:
        self.graph = graph
        self._library = library
        course = library.project.config.course
        logo = _logo(library)
        # A job is told only what it shows, so that the paper size does not rebuild a web page.
        on_screen = Course(title=course.title, term=course.term, language=course.language)
        in_print = on_screen.model_copy(update={"paper": course.paper})
        screen_templates = library.templates(SCREEN_TEMPLATES)
        print_templates = library.templates([*_COMMON_TEMPLATES, "print.css"])
        self.html = settings.Page(screen_templates, on_screen, logo, fonts=[])
        self.pdf = settings.Page(print_templates, in_print, logo, library.fonts)
        self.word = settings.WordPage(in_print, logo)

    def add_html(self, compose: Job, links: dict[str, str]) -> Job:
        """Add the job that writes a composed document as a web page, with these links by their text."""
        page = settings.WebPage(**vars(self.html), links=links)
        return self._add("html", page, compose)

    def add_pdf(self, compose: Job) -> Job:
        """Add the job that prints a composed document."""
        return self._add("pdf", self.pdf, compose)

    def add_word(self, compose: Job) -> Job:
        """Add the job that writes a composed document as a Word file."""
        inputs = {"tree": compose.outputs["tree"]}
        return self.graph.add(
            "docx", self.word, inputs, word_files(self.word), compose.place, **compose.wildcards
        )

    def add_tables(self, compose: Job, path: str, owner: str) -> None:
        """Add the job that saves the tables of the document at this path, which has no suffix.

        Their folder is private wherever the document is, so no table can give students an answer.
        """
        inputs = {"tree": compose.outputs["tree"]}
        job = self.graph.add("tables", settings.NoSettings(), inputs, (), compose.place, **compose.wildcards)
        _public_or_private, *subfolders, file_name = path.split("/")
        folder = "/".join(subfolders) or file_name
        self.graph.outputs[f"private/{folder}/tables/"] = Output(job, "listing", (owner,), "csv")

    def add_published(self, compose: Job, paths: Sequence[str], owner: str, links: dict[str, str]) -> None:
        """Add a composed document's web page, PDF, Word file and tables, and publish them at each path.

        The paths are in reports/, with no suffix. The web page links to the index, its PDF and `links`.
        """
        _public_or_private, *subfolders, file_name = paths[0].split("/")
        usual_links = {"All files": "../" * len(subfolders) + "index.html"}
        if pango.can_print():
            usual_links["PDF"] = f"{file_name}.pdf"
        html = self.add_html(compose, usual_links | links)
        pdf = self._add("pdf", self.pdf, compose)
        self.add_tables(compose, paths[0], owner)
        for format, job in (("html", html), ("pdf", pdf), ("docx", self.add_word(compose))):
            for path in paths:
                self.graph.outputs[f"{path}.{format}"] = Output(job, "page", owners=(owner,), format=format)

    def add_slides(self, compose: Job, folder: str, owner: str) -> None:
        """Add the web page and the PDF of a document that was composed as slides, and publish both."""
        name = compose.wildcards["document"]
        links = {"All files": "index.html", "Notes": f"{owner}.html"}
        if pango.can_print():
            links["PDF"] = f"{name}.pdf"
        on_screen = replace(self.html, templates=self._library.templates(SLIDES_ON_SCREEN))
        # The paper's size is no concern of a slide.
        in_print = replace(
            self.pdf, templates=self._library.templates(SLIDES_IN_PRINT), course=self.html.course
        )
        html = self._add("slides_html", settings.WebPage(**vars(on_screen), links=links), compose)
        pdf = self._add("slides_pdf", in_print, compose)
        for format, job in (("html", html), ("pdf", pdf)):
            self.graph.outputs[f"{folder}/{name}.{format}"] = Output(job, "page", (owner,), format)

    def _add(self, rule: str, page: settings.Page, compose: Job) -> Job:
        inputs = {"tree": compose.outputs["tree"]}
        return self.graph.add(rule, page, inputs, page_files(page), compose.place, **compose.wildcards)


def page_files(page: settings.Page) -> list[str]:
    """Return the files of the project that laying out a page reads."""
    logo = [page.logo] if page.logo else []
    return [*template_files(page.templates), *logo, *page.fonts]


def word_files(page: settings.WordPage) -> list[str]:
    """Return the files of the project that writing a Word file reads."""
    return [page.logo] if page.logo else []


def _logo(library: Library) -> str | None:
    project = library.project
    name = project.config.course.logo
    if not name:
        return None
    path = library.image(name, project.place("course", "logo"))
    if not path:
        raise project.error(f"There is no image '{name}'. Put it in templates/.", "course", "logo")
    return path
