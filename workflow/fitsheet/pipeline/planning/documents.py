"""What running a template needs, whether it makes a handout, a report, a sheet or a bank's version."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from fitsheet.config.schema import IMAGE_SUFFIXES, Course
from fitsheet.document.outline import Outline
from fitsheet.pipeline.job import Job, PathsByRole
from fitsheet.pipeline.planning.figures import add_figure, foreseen_figures
from fitsheet.pipeline.planning.library import Library, template_files
from fitsheet.pipeline.planning.pages import Pages
from fitsheet.pipeline.planning.papers import PlannedPaper
from fitsheet.pipeline.planning.subjects import Subjects
from fitsheet.pipeline.settings import Compose, Model
from fitsheet.record.holder import Holder
from fitsheet.record.store import IssuedSet


@dataclass(frozen=True)
class Composition:
    """The settings, results and project files of one run of a template."""

    settings: Compose
    inputs: PathsByRole
    files: list[str]

    def with_settings(self, **changes: Any) -> "Composition":
        """Return a copy in which these settings differ."""
        return replace(self, settings=replace(self.settings, **changes))


class Documents:
    """What the planning of every kind of document shares."""

    def __init__(self, subjects: Subjects, library: Library, issued: Mapping[str, IssuedSet]) -> None:
        self.subjects = subjects
        self.library = library
        self.issued = issued
        # By document, for those that have a key or sheets.
        self.papers: dict[str, list[PlannedPaper]] = {}
        self.graph = subjects.graph
        self.project = subjects.project
        self.config = subjects.config
        self.artifacts = {
            name: self.project.path(file, "artifacts", name) for name, file in self.config.artifacts.items()
        }
        self.pages = Pages(library, self.graph)
        # By data set and then by model: the documents that show students its fit to the original rows.
        self.shown_in: dict[str, dict[str, list[str]]] = {name: {} for name in self.config.datasets}
        # By data set and then by document: the columns that it takes straight from the original rows.
        self.named_in: dict[str, dict[str, list[str]]] = {name: {} for name in self.config.datasets}

    def composition(
        self,
        name: str,
        template: str,
        title: str | None,
        outline: Outline,
        refitted: Collection[str] = (),
        has_figures: bool = True,
    ) -> Composition:
        """Gather what a template reads, and add the jobs that draw its figures.

        The results of the `refitted` subjects are left out, because each variant brings its own.
        """
        course = self.config.course
        listings = [f"listings/{course.code}.j2"] if outline.has_listings else []
        templates = self.library.templates([*outline.templates, *listings])
        artifacts = {
            key: path for key, path in self.artifacts.items() if f"artifacts.{key}" in outline.subjects
        }
        images = self._images(outline, artifacts.values())
        subjects = self.subjects_in(outline)

        inputs: PathsByRole = {}
        for subject in subjects:
            if subject in refitted:
                continue
            inputs |= self._results(subject, outline)
            if has_figures:
                inputs |= self._figures(subject, outline)

        seed: list[str | int] = []
        if outline.shuffles:
            seal = self.issued[name].seal if name in self.issued else None
            seed = [seal.seed if seal else self.config.seed, name]
        compose = Compose(
            name=name,
            template=template,
            title=title,
            course=Course(**course.model_dump(include={"title", "term", "code", "tolerance"})),
            templates=templates,
            images=images,
            artifacts=artifacts,
            fonts=self.library.fonts,
            subjects={subject: self.subjects.description(subject) for subject in subjects},
            has_key=outline.has_key,
            models=self._models(subjects),
            seed=seed,
            columns={subject: sorted(columns) for subject, columns in outline.columns.items()},
            work=self.config.documents[name].work if name in self.config.documents else None,
            reads_key=outline.reads_key,
        )
        files = [*template_files(templates), *images.values(), *artifacts.values(), *self.library.fonts]
        return Composition(compose, inputs, files)

    def as_paper(self, composition: Composition, holder: Holder) -> Composition:
        """Return a composition as the paper of this holder, which follows the record and `drop`."""
        document = self.config.documents[composition.settings.name]
        is_form = document.form and holder.kind != "bank"
        return composition.with_settings(holder=holder, drop=document.drop, is_form=is_form)

    def note_paper(self, name: str, paper: PlannedPaper) -> None:
        """List one of a document's papers, once its jobs have been added."""
        self.papers.setdefault(name, []).append(paper)
        for job in (paper.key, paper.student_copy):
            if job:
                job.place_of_setting = partial(self.project.place, "documents", name)

    def add_compose(self, name: str, composition: Composition, place: str | None) -> Job:
        """Add the job that runs a template and saves the document tree under this name."""
        return self.graph.add(
            "compose", composition.settings, composition.inputs, composition.files, place, document=name
        )

    def subjects_in(self, outline: Outline) -> list[str]:
        """Return the subjects that a template uses, without its artifacts."""
        return [subject for subject in sorted(outline.subjects) if subject in self.subjects.results]

    def note_shown(self, document: str, subjects: Iterable[str]) -> None:
        """Record that a document shows these subjects, so that a shared data set has their columns."""
        for subject in subjects:
            if subject.startswith("datasets."):
                columns = self.named_columns(document)[subject]
                self.named_in[subject.removeprefix("datasets.")][document] = sorted(columns)
            for model in self.subjects.models_in(subject):
                dataset = self.config.models[model].data
                self.shown_in[dataset].setdefault(model, []).append(document)

    def named_columns(self, document: str) -> dict[str, set[str]]:
        """Return the columns that a document takes straight from each data set, by subject."""
        return self.library.outline(self.config.documents[document].template, None).columns

    def _images(self, outline: Outline, artifacts: Iterable[str]) -> dict[str, str]:
        images = {}
        for name, place in outline.images.items():
            path = self.library.image(name, place)
            if path:
                images[name] = path
        return images | {path: path for path in artifacts if path.lower().endswith(IMAGE_SUFFIXES)}

    def _results(self, subject: str, outline: Outline) -> PathsByRole:
        results = self.subjects.results[subject] | self.subjects.refit_inputs.get(subject, {})
        if not outline.tries_scales:
            results.pop("scales", None)
        return {f"{subject} {role}": path for role, path in results.items()}

    def _figures(self, subject: str, outline: Outline) -> PathsByRole:
        inputs = {}
        for kind in foreseen_figures(self.subjects, subject, outline):
            job = add_figure(self.subjects, subject, kind, self.library.fonts)
            inputs[f"figures {subject} {kind}"] = job.outputs["figures"]
        return inputs

    def _models(self, subjects: Iterable[str]) -> dict[str, tuple[str, Model]]:
        models = {}
        for subject in subjects:
            section, _, name = subject.partition(".")
            if section == "models":
                models[subject] = (self.config.models[name].data, self.subjects.model_settings(name))
        return models
