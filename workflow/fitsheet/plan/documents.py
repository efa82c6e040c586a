"""The jobs that write: handouts, model reports and shared data."""

from dataclasses import dataclass, field
from typing import Any

from fitsheet.config.schema import Document
from fitsheet.jobs import Job
from fitsheet.plan import classes
from fitsheet.plan.composing import Output, composing_job
from fitsheet.plan.subjects import Subject, Subjects
from fitsheet.plan.templates import Library, Reads

REPORT = "report.md.j2"


@dataclass
class Handout:
    """A public document, as the check for leaks needs it."""

    student: Job
    key: Job | None
    subjects: list[str]
    pages: list[Job] = field(default_factory=list)


class Documents:
    def __init__(self, subjects: Subjects, library: Library) -> None:
        self.subjects, self.library, self.graph = subjects, library, subjects.graph
        self.project, self.config = subjects.project, subjects.config
        self.outputs: list[Output] = []
        self.handouts: dict[str, Handout] = {}
        self.readers: dict[str, list[str]] = {name: [] for name in self.config.datasets}
        # Nothing runs this job. Its folder holds typeset formulas for as long as the code that set them
        # lasts.
        formulas = self.graph.add("formulas", "all", {})
        self.looks = {"html": self._look("screen.css", "plot.js"), "pdf": self._look("print.css")}
        self.looks["pdf"] |= {
            "paper": self.config.course.paper,
            "fonts": subjects.fonts,
            "formulas": formulas.folder.as_posix(),
        }
        for name, document in self.config.documents.items():
            self._document(name, document)
        for name in self.config.models:
            self._report(name)
        for name in (name for name, dataset in self.config.datasets.items() if dataset.share):
            self._share(name)

    def _look(self, *sheets: str) -> dict[str, Any]:
        course = self.config.course
        logo = self.library.image(course.logo, self.project.place("course", "logo")) if course.logo else None
        if course.logo and not logo:
            raise self.project.error(
                f"There is no image '{course.logo}'. Put it in templates/.", "course", "logo"
            )
        sources = self.library.sources(
            "page.html.j2", "components.html.j2", "style.css", "custom.css", *sheets
        )
        return {
            "sources": sources,
            "course": course.model_dump(include={"title", "term", "language"}),
            "logo": logo,
        }

    def _content(self, name: str, template: str, title: str | None, reads: Reads) -> dict[str, Any]:
        course = self.config.course
        lists_code = any(".code(" in text for text, _ in reads.sources.values())
        listings = [f"listings/{course.code}.j2"] if lists_code else []
        extras = self.library.sources("components.html.j2", *listings)
        about = course.model_dump(include={"title", "term", "code"})
        return {
            "name": name,
            "template": template,
            "title": title,
            "sources": reads.sources | extras,
            "images": reads.images,
            "course": about,
        }

    def _pages(self, draft: Job, id: str, path: str, owner: str, guards: tuple[Job, ...] = ()) -> list[Job]:
        jobs = []
        for format, look in self.looks.items():
            jobs.append(
                self.graph.add(
                    format,
                    draft.name,
                    {"look": look, "id": id, "path_in_reports": f"{path}.{format}"},
                    {"draft": draft},
                    draft.place,
                )
            )
            self.outputs.append(Output(jobs[-1], (owner,), format, (f"{path}.{format}",), guards))
        return jobs

    def _document(self, name: str, document: Document) -> None:
        place = self.project.place("documents", name)
        reads = self.library.reads(document.template, self.project.place("documents", name, "template"))
        content = self._content(name, document.template, document.title, reads)
        if document.lms:
            self.outputs.append(classes.bank(self.subjects, name, document, content, reads))
        if document.roster:
            self.outputs += classes.class_sheets(
                self.subjects, name, document, content, reads, self.looks["pdf"]
            )
            return
        for key in reads.subjects:
            for dataset in self.subjects.all[key].datasets:
                self.readers[dataset].append(name)
        student = composing_job(
            self.subjects, "compose", name, {"content": content, "is_key": False}, reads, {}, place
        )
        key_job = (
            composing_job(
                self.subjects,
                "compose",
                f"{name}-key",
                {"content": content, "is_key": True},
                reads,
                {},
                place,
            )
            if reads.has_key
            else None
        )
        handout = self.handouts[name] = Handout(student, key_job, sorted(reads.subjects))
        # A worksheet and its key carry the same id, so that they can be matched.
        id, guards = student.digest[:8], (student, key_job) if key_job else (student,)
        handout.pages = self._pages(student, id, f"public/{name}", name, guards)
        if key_job:
            self._pages(key_job, id, f"private/{name}-key", name)
        if any(label.startswith("listings/") for label in content["sources"]):
            path = f"public/{name}.{'R' if self.config.course.code == 'r' else 'py'}"
            script = self.graph.add("script", name, {"path_in_reports": path}, {"draft": student})
            self.outputs.append(Output(script, (name,), None, (path,), guards))

    def _report(self, name: str) -> None:
        model, key = self.config.models[name], f"models.{name}"
        subject = self.subjects.all[key]
        place = self.project.place("models", name)
        folder = f"private/analyses/{name}"
        template = self.library.reads(REPORT, place)
        reads = Reads(template.sources, template.images, {key: set()}, tries_scales=True)
        # A report names only its own columns, so labelling another leaves it alone.
        own = {
            key: Subject(
                subject.about | self.subjects.naming(name),
                subject.results,
                subject.figure,
                subject.kinds,
                subject.search,
            )
        }
        settings = {"content": self._content(name, REPORT, model.title, reads), "is_key": False, "model": key}
        draft = composing_job(self.subjects, "compose", f"{name}.report", settings, reads, own, place)
        self._pages(draft, draft.digest[:8], f"{folder}/report", name)
        assert subject.search
        path = f"{folder}/results.json"
        results = self.graph.add(
            "results",
            name,
            self.subjects.naming(name) | {"path_in_reports": path},
            subject.results | {"transform": subject.search},
        )
        self.outputs.append(Output(results, (name,), "json", (path,)))

    def _share(self, name: str) -> None:
        file = self.config.datasets[name].file
        rosters = {
            self.project.file(each.roster).resolve() for each in self.config.documents.values() if each.roster
        }
        if self.project.file(file).resolve() in rosters:
            raise self.project.error(
                f"{file} is a roster and must not be handed out. Remove `share`.", "datasets", name, "share"
            )
        settings = {"columns": self.subjects.shared_columns(name), "path_in_reports": f"public/{name}.csv"}
        job = self.graph.add(
            "share",
            name,
            settings,
            {"table": self.subjects.tables[name]},
            self.project.place("datasets", name),
        )
        self.outputs.append(Output(job, tuple(self.readers[name]), None, (f"public/{name}.csv",)))
