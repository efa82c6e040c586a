"""Run a template on saved results, to make a document tree."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from fitsheet import formatting as fmt
from fitsheet.describe.views.base import Context
from fitsheet.describe.views.methods import Method
from fitsheet.document.blanks import Blanks
from fitsheet.document.builder import Builder
from fitsheet.document.compose import compose
from fitsheet.document.edition import edition_of
from fitsheet.document.layout import Layout
from fitsheet.document.questions import Questions
from fitsheet.document.sandbox import time_limit
from fitsheet.document.tree import Blank, Document, Value, find
from fitsheet.errors import InputError
from fitsheet.pipeline.settings import Compose
from fitsheet.pipeline.steps import Files
from fitsheet.pipeline.steps.namespace import Namespace
from fitsheet.pipeline.steps.provenance import document_id, fit_hash, givens
from fitsheet.pipeline.steps.saved import SavedResults
from fitsheet.pipeline.steps.templates import read_templates
from fitsheet.record.papers import Paper
from fitsheet.record.store import recorded
from fitsheet.results.base import CovarianceName
from fitsheet.results.plots import Drawing, Drawings, DrawnPanel, figure_name
from fitsheet.results.stamp import Edition, Stamp


class Composer:
    """Composes the students' copy and the key of one document, from the same results and figures."""

    def __init__(self, inputs: Files, settings: Compose, has_figures: bool = True) -> None:
        self.settings = settings
        self.has_figures = has_figures
        self.saved = SavedResults(inputs)
        self.sources = read_templates(settings.templates)
        # Those of the figures that have been shown so far.
        self.warnings: list[str] = []
        self._drawings: dict[str, Drawing] = {}
        for role, path in inputs.items():
            if role.startswith("figures"):
                self._drawings |= Drawings.load(path).figures
        self._namespace = Namespace(self.saved, settings)
        self._issued = recorded(settings.name, settings.holder) if settings.holder else None
        # The last key that was composed, with its layout and any students' copy that shows more.
        self._key: tuple[Document, Layout, Document | None] | None = None
        self._student_copy: Document | None = None

    def compose(self, is_key: bool) -> Document:
        """Run the template once, and return the key or else the students' copy."""
        settings = self.settings
        builder = Builder(self.sources, settings.images, is_key, settings.is_slides)
        issued_layout = self._issued.layout if self._issued else None
        questions = Questions(builder, settings.seed, settings.takes_all, issued_layout, settings.drop)
        blanks = Blanks(questions, settings.course.tolerance, settings.work)
        if is_key and settings.reads_key:
            blanks.answers.student_copy = self.compose(is_key=False)
        is_report = bool(settings.model)
        is_exam = bool(settings.version)
        context = Context(
            blanks, self._panels, self._painted, settings.course.code, is_key or is_report, self._method()
        )
        with time_limit(), self._naming_the_sample(), fmt.recording() as printed:
            variables = self._namespace.variables(context)
            document = compose(
                settings.template,
                settings.title,
                settings.name,
                blanks,
                variables,
                is_exam,
                settings.course.code == "r",
            )
        if is_exam:
            document.title.append(Value(f", version {settings.version}"))
        if not settings.has_key:
            _refuse_blanks(document)

        namings = list(self._namespace.namings.values())
        data = self._namespace.data_labels()
        fits = [naming.fit for naming in namings]
        document.id = document_id(settings, fits, [labels.source for labels in data], self.sources)
        document.givens = givens(settings, namings, data)
        document.warnings = self.warnings
        document.printed = printed
        document.is_report = is_report
        document.work = settings.work or ""
        document.templates = settings.templates.in_project
        if is_key:
            questions.refuse_unknown_drops()
            self._key = (document, questions.layout, blanks.answers.student_copy)
            if self._issued and self._issued.items:
                from fitsheet.record.keys import restore_ranges  # A report has no need of it.

                restore_ranges(document, self._issued)
        elif settings.is_form and settings.holder:
            self._student_copy = document
            holder = settings.holder
            stamp = Stamp(document=settings.name, kind=holder.kind, id=holder.id, edition=self._edition())
            document.stamp = stamp.model_dump()
        return document

    @contextmanager
    def _naming_the_sample(self) -> Iterator[None]:
        """One sample may lack what a template needs of it, so an error says whose it is."""
        try:
            yield
        except InputError as error:
            if not self.saved.sampled_rows:
                raise
            whose = self.settings.holder or "a trial draw"
            advice = (
                f"This was with the sample of {whose}. If that is to blame, raise `rows` or set `groups`."
            )
            raise InputError(f"{error.message} {advice}", error.place, error.setting) from None

    def save_paper(self, path: Path) -> None:
        """Write what the record would hold of the key. The file is empty if this is nobody's key."""
        paper = self.paper()
        if not paper:
            path.write_bytes(b"")
            return
        if self.settings.drop:
            undropped = self._undropped()
            undropped.compose(is_key=True)
            paper.whole = undropped.paper()
        if paper.whole and paper.layout.dropped_items:
            # The numbers in a struck item's label or options are still on the paper that went out.
            printed = {question.number: question for question in paper.whole.questions}
            paper.questions[1:] = [printed[question.number] for question in paper.questions[1:]]
        paper.save(path)

    def paper(self) -> Paper | None:
        """Return what the record would hold of the key that was last composed, if that is anybody's."""
        if not (self._key and self.settings.holder):
            return None
        from fitsheet.record.keys import paper_of  # A report has no need of it.

        key, layout, student_copy = self._key
        paper = paper_of(key, self.settings.holder, layout, student_copy)
        fits = {subject: fit_hash(naming.fit) for subject, naming in self._namespace.namings.items()}
        hashes = {subject: [fit] for subject, fit in fits.items()}
        hashes |= {subject: dataset.hashes() for subject, dataset in self._namespace.datasets.items()}
        common = {role.partition(" ")[0] for role in self.saved.inputs}
        paper.fits = sorted({digest for digests in hashes.values() for digest in digests})
        paper.common_fits = sorted(
            {digest for subject in common & hashes.keys() for digest in hashes[subject]}
        )
        paper.editions = list(self._issued.editions) if self._issued else []
        edition = self._edition()
        if edition not in paper.editions:
            paper.editions.append(edition)
        return paper

    def _undropped(self) -> "Composer":
        return Composer(self.saved.inputs, replace(self.settings, drop=[]), has_figures=False)

    def _edition(self) -> Edition:
        """It is taken without `drop`, which may be set after the forms have gone out."""
        if self.settings.is_form and self.settings.drop:
            return self._undropped()._edition()
        if self.settings.is_form and not self._student_copy:
            self.compose(is_key=False)
        data_hashes = [naming.fit.usage.source.sha256 for naming in self._namespace.namings.values()]
        data_hashes += [labels.source.sha256 for labels in self._namespace.data_labels()]
        return edition_of(self.settings.course.term, data_hashes, self._student_copy)

    def _method(self) -> Method:
        """Questions and listings are worked by the textbook. Any other document agrees with the report."""
        has_listings = f"listings/{self.settings.course.code}.j2" in self.sources
        is_report = bool(self.settings.model)
        return "textbook" if (self.settings.has_key or has_listings) and not is_report else "leading"

    def _panels(self, subject: str, kind: str, covariance: CovarianceName | None) -> list[DrawnPanel]:
        """The panels of a figure, drawn now if the plan did not foresee it or its covariance."""
        if not self.has_figures:
            return []
        name = figure_name(subject, kind, covariance)
        if name not in self._drawings:
            from fitsheet.pipeline.steps.figures import draw_figure  # matplotlib is slow to load

            labels = self.settings.subjects[subject].labels
            self._drawings[name] = draw_figure(
                self.saved, subject, kind, labels, self.settings.fonts, covariance
            )
        return self._shown(self._drawings[name])

    def _painted(self, name: str, paint: Callable[[], list[Any]]) -> list[DrawnPanel]:
        """The panels of a figure that only the template knows how to draw. Both copies share them."""
        if not self.has_figures:
            return []
        if name not in self._drawings:
            from fitsheet.pipeline.steps.figures import drawing_of  # matplotlib is slow to load

            self._drawings[name] = drawing_of(paint, self.settings.fonts)
        return self._shown(self._drawings[name])

    def _shown(self, drawing: Drawing) -> list[DrawnPanel]:
        if drawing.problem:
            raise InputError(drawing.problem)
        self.warnings += drawing.warnings
        return drawing.panels


def _refuse_blanks(document: Document) -> None:
    """The plan saw nothing in this template that needs a key, so a blank's answer would be lost."""
    blank = next(find([document], Blank), None)
    if blank:
        raise InputError(
            "Write blank=true by name, so that the build knows to make a key.", blank.place or None
        )
