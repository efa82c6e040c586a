"""Run a template on saved results."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from fitsheet import files
from fitsheet import formatting as fmt
from fitsheet.describe.naming import Naming
from fitsheet.describe.views.artifacts import read_artifact
from fitsheet.describe.views.base import Context
from fitsheet.describe.views.comparison import ComparisonView
from fitsheet.describe.views.model import ModelResults, ModelView
from fitsheet.describe.views.points import Rows
from fitsheet.describe.views.simulation import SimulationView
from fitsheet.document.blanks import Blanks
from fitsheet.document.builder import Builder
from fitsheet.document.compose import compose
from fitsheet.document.questions import Questions
from fitsheet.document.sandbox import time_limit
from fitsheet.document.text import protect
from fitsheet.document.tree import Blank, Document, Value, find
from fitsheet.document.values import Record
from fitsheet.errors import InputError
from fitsheet.pipeline.settings import Compose, Subject
from fitsheet.pipeline.steps import Files, saved
from fitsheet.results.comparison import Comparison, Search
from fitsheet.results.diagnostics import Diagnostics
from fitsheet.results.fit import FitResult
from fitsheet.results.plots import Drawings, DrawnPanel, PlotData
from fitsheet.results.simulation import Scenarios


class Author:
    def __init__(self, inputs: Files, settings: Compose, has_figures: bool = True) -> None:
        self.settings, self.saved, self.has_figures = settings, saved.Saved(inputs), has_figures
        self.sources = saved.sources(settings.templates)
        self.warnings: list[str] = []
        self.restored: dict[str, Rows] = {}
        self.drawn = {
            name: drawing
            for role, path in inputs.items()
            if role.startswith("figures")
            for name, drawing in Drawings.load(path).figures.items()
        }
        self.namings = {
            subject: Naming(self.saved.read(subject, "fit", FitResult), about.labels)
            for subject, about in settings.subjects.items()
            if not about.simulation
        }

    def compose(self, is_key: bool) -> Document:
        settings, course = self.settings, self.settings.course
        questions = Questions(
            Builder(self.sources, settings.images, is_key),
            settings.seed,
            settings.takes_all,
            settings.shuffles,
        )
        blanks = Blanks(questions, course.tolerance)
        context = Context(blanks, self._panels, course.code, interprets=is_key or bool(settings.model))
        with time_limit(), fmt.recording() as printed:
            names = self._names(context)
            document = compose(
                settings.template, settings.title, settings.name, blanks, names, bool(settings.version)
            )
        if settings.version:
            document.title.append(Value(f", version {settings.version}"))
        if not settings.has_key and (blank := next(find([document], Blank), None)):
            raise InputError(
                "Write blank=true by name, so that the build knows to make a key.", blank.place or None
            )
        document.id, document.givens, document.warnings = self._id(), list(self._givens()), self.warnings
        document.printed, document.templates = printed, settings.templates.own
        document.shuffles = questions.shuffles.made
        return document

    def _names(self, context: Context) -> dict[str, Any]:
        settings, course = self.settings, self.settings.course
        names: dict[str, Any] = {name: Record() for name in ("models", "comparisons", "simulations")}
        for subject, about in settings.subjects.items():
            section, _, name = subject.partition(".")
            names[section][name] = self._view(subject, about, context)
        names["artifacts"] = Record(
            {
                name: read_artifact(f"artifacts.{name}", file, context)
                for name, file in settings.artifacts.items()
            }
        )
        language = {"r": "R", "python": "Python"}[course.code]
        names["course"] = Record(title=protect(course.title), term=protect(course.term), code=language)
        names |= {
            "version": protect(settings.version),
            "lesson": protect(self.saved.refitted.get("lesson", "")),
        }
        if settings.model:
            names["model"] = names["models"][settings.model.partition(".")[2]]
        return names

    def _panels(self, subject: str, kind: str) -> list[DrawnPanel]:
        if not self.has_figures:
            return []
        if (name := f"{subject} {kind}") not in self.drawn:
            from fitsheet.pipeline.steps.figures import drawing

            self.drawn[name] = drawing(
                self.saved, subject, kind, self.settings.subjects[subject].labels, self.settings.fonts
            )
        if problem := self.drawn[name].problem:
            raise InputError(problem)
        self.warnings += self.drawn[name].warnings
        return self.drawn[name].panels

    def _view(self, subject: str, about: Subject, context: Context) -> object:
        if given := about.simulation:
            runs = [self.saved.read(subject, errors, Scenarios) for errors in given.simulation.errors]
            return SimulationView(subject, given.simulation, given.seed, runs, context)
        if subject.startswith("comparisons."):
            return ComparisonView(
                subject, self.saved.read(subject, "comparison", Comparison), self.namings[subject], context
            )
        results = ModelResults(
            self.namings[subject],
            self.saved.read(subject, "diagnostics", Diagnostics),
            lambda: self.saved.read(subject, "plots", PlotData),
            self.saved.read(subject, "scales", Search) if self.saved.has(subject, "scales") else None,
            about.file,
            about.command or [],
            self.settings.models[subject][0],
            lambda: self._rows(subject),
        )
        return ModelView(subject, results, context)

    def _rows(self, subject: str) -> Rows:
        if subject not in self.restored:
            from fitsheet.pipeline.steps.refit import rows_of

            self.restored[subject] = rows_of(self.saved.inputs, subject, self.settings.models[subject][1])
        return self.restored[subject]

    def _id(self) -> str:
        """From the document's own inputs, so a copy and its key share it and no processor changes it."""
        settings = self.settings
        fits = [
            naming.fit.model_dump(
                include={"formula", "subset", "weights", "order", "level", "band_level", "alpha", "n"}
            )
            | {"data": naming.fit.usage.source.sha256}
            for naming in self.namings.values()
        ]
        others = [
            files.file_sha256(Path(path))
            for path in (*settings.images.values(), *settings.artifacts.values())
        ]
        course = settings.course.model_dump(exclude={"tolerance"})
        about = to_jsonable_python([settings.name, settings.title, course, settings.subjects, *settings.seed])
        return files.digest(
            about, fits, others, {name: source.text for name, source in self.sources.items()}
        )[:8]

    def _givens(self) -> Iterator[str]:
        """Numbers that come from the config or describe the data, and so answer nothing."""
        yield f"{self.settings.course.title} {self.settings.course.term}"
        for given in filter(None, (about.simulation for about in self.settings.subjects.values())):
            each = given.simulation
            numbers = (
                *each.n,
                *each.x_range,
                each.replicates,
                each.level,
                each.intercept,
                each.slope,
                each.sigma,
                each.x0 or 0,
            )
            yield " ".join([*map(fmt.exact, numbers), fmt.percent(each.level)])
        for naming in self.namings.values():
            fit = naming.fit
            yield f"{fit.formula} {fit.subset} {fit.n} {fit.usage.source.rows} {fit.usage.filtered_out}"
            yield f"{fit.level} {fit.alpha} {naming.level}"
            yield from (naming.point(point.at) for point in (*fit.predictions, *fit.practice))
            yield from (naming.span(each.name) for each in fit.predictors if each.minimum is not None)
            for name in naming.columns:
                yield f"{naming.label(name)} {naming.unit(name)} {naming.setting(name, 'description')}"
