"""The jobs that write: handouts, model reports, a class's sheets and question banks."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any
from urllib.parse import quote

from fitsheet import files
from fitsheet.config.schema import Document, Variant
from fitsheet.errors import suggestion
from fitsheet.jobs import Job
from fitsheet.plan.roster import read_roster
from fitsheet.plan.subjects import Subject, Subjects
from fitsheet.plan.templates import Library, Reads

REPORT = "report.md.j2"


@dataclass(frozen=True)
class Output:
    """A job whose files go to reports/."""

    job: Job
    # The document or model that --only selects it by, and the --format that it belongs to.
    owners: tuple[str, ...]
    format: str | None
    paths: tuple[str, ...]
    # What must exist before it is published: the key that it is checked against.
    guards: tuple[Job, ...] = ()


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
        course, logo = self.config.course, None
        if course.logo and not (
            logo := self.library.image(course.logo, self.project.place("course", "logo"))
        ):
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
        extras = self.library.sources("components.html.j2", *[f"listings/{course.code}.j2"] * lists_code)
        about = course.model_dump(include={"title", "term", "code"})
        return {
            "name": name,
            "template": template,
            "title": title,
            "sources": reads.sources | extras,
            "images": reads.images,
            "course": about,
        }

    def _composing(
        self,
        rule: str,
        name: str,
        settings: dict[str, Any],
        reads: Reads,
        own: Mapping[str, Subject],
        place: str | None,
    ) -> Job:
        """A job that runs a template. `own` replaces some subjects, as a student's model does the class's."""
        inputs: dict[str, Job] = {}
        figures, about, drawn = {}, {}, []
        for key, kinds in sorted(reads.subjects.items()):
            subject = own.get(key) or self.subjects.all[key]
            results = subject.results | (
                {"transform": subject.search} if subject.search and reads.tries_scales else {}
            )
            inputs |= {f"{key}/{role}": job for role, job in results.items()}
            figures[key], about[key] = subject.figure, subject.about
            guessed = subject.kinds if key.startswith("simulations") else subject.kinds[:1]
            wanted = [kind for kind in subject.kinds if kind in kinds or ("*" in kinds and kind in guessed)]
            drawn += [] if key in own else [self.graph.part_of(subject.figure, kind) for kind in wanted]
        variant = next((job for job in inputs.values() if job.rule == "variant"), None)
        return self.graph.add(
            rule, name, settings | {"subjects": about}, inputs, place, figures, drawn, variant
        )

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
            self._bank(name, document, content, reads)
        if document.roster:
            self._class(name, document, content, reads)
            return
        for key in reads.subjects:
            for dataset in self.subjects.all[key].datasets:
                self.readers[dataset].append(name)
        student = self._composing("compose", name, {"content": content, "is_key": False}, reads, {}, place)
        key_job = (
            self._composing("compose", f"{name}-key", {"content": content, "is_key": True}, reads, {}, place)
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
        subject, place, folder = (
            self.subjects.all[key],
            self.project.place("models", name),
            f"private/analyses/{name}",
        )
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
        draft = self._composing("compose", f"{name}.report", settings, reads, own, place)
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

    def _variant(
        self, name: str, document: Document, reads: Reads, identity: list[str | int], file: str
    ) -> dict[str, Subject]:
        variant, place = document.variant or Variant(), self.project.place("documents", name, "variant")
        used = [key.partition(".")[2] for key in reads.subjects if key.startswith("models.")]
        model = variant.model or (used[0] if len(used) == 1 else None)
        if model not in used or model is None:
            problem = (
                f"Set `variant: {{model: ...}}` to the model that each student fits, "
                f"and use it in {document.template}."
            )
            raise self.project.error(problem, "documents", name, "variant")
        source = variant.source or model
        settings = {
            "variant": variant.model_dump(),
            "model": self.subjects.analysis(model),
            "source": self.subjects.analysis(source),
            "identity": [self.config.seed, name, *identity],
            "file": file,
            "tries_scales": reads.tries_scales,
        }
        inputs = {
            "table": self.subjects.tables[self.config.models[source].data],
            "fit": self.subjects.all[f"models.{source}"].results["fit"],
        }
        job = self.graph.add(
            "variant", f"{name}.{identity[0]}.{quote(str(identity[1]), safe='')}", settings, inputs, place
        )
        return {
            f"models.{model}": self.subjects.model_subject(
                model, job.name, {"fit": job, "diagnose": job}, job, file
            )
        }

    def _class(self, name: str, document: Document, content: dict[str, Any], reads: Reads) -> None:
        roster = self.project.file(document.roster or "", "documents", name, "roster").read_bytes()
        self.subjects.hashes[document.roster or ""] = files.sha256(roster)
        students, folder, sheets = read_roster(roster, document), f"private/{name}", {}
        ids = [student.id for student in students]
        for id in document.redraw:
            if id not in ids:
                raise self.project.error(
                    f"'{id}' is not on the roster. {suggestion(id, ids)}", "documents", name, "redraw", id
                )
        for student in students:
            own = self._variant(
                name,
                document,
                reads,
                ["student", student.id, document.redraw.get(student.id, 0)],
                f"{student.id}.csv",
            )
            paths = tuple(
                f"{folder}/{kind}/{student.id}.{suffix}"
                for kind, suffix in (("sheets", "pdf"), ("keys", "pdf"), ("data", "csv"))
            )
            settings = {
                "content": content,
                "look": self.looks["pdf"],
                "student": asdict(student),
                "paths": paths,
                "own": next(iter(own)),
            }
            sheets[student.id] = self._composing(
                "sheet",
                f"{name}.{quote(student.id, safe='')}",
                settings,
                reads,
                own,
                self.project.place("documents", name),
            )
            self.outputs.append(Output(sheets[student.id], (name,), "pdf", paths))
        for rule, path in (("gradebook", f"{folder}/answers.csv"), ("binder", f"{folder}/all-sheets.pdf")):
            job = self.graph.add(rule, name, {"path_in_reports": path}, sheets)
            self.outputs.append(Output(job, (name,), "pdf", (path,)))

    def _bank(self, name: str, document: Document, content: dict[str, Any], reads: Reads) -> None:
        assert document.lms
        varies, place, versions = (
            bool(document.roster or document.variant),
            self.project.place("documents", name, "lms"),
            {},
        )
        shared = {
            dataset
            for key in reads.subjects
            for dataset in self.subjects.all[key].datasets
            if self.config.datasets[dataset].share
        }
        for number in range(1, 1 + (document.lms.versions if varies else 1)):
            own = (
                self._variant(name, document, reads, ["version", number], f"{name}_{number:03}.csv")
                if varies
                else {}
            )
            settings = {"content": content, "own": next(iter(own), None)}
            versions[f"{number:03}"] = self._composing(
                "version", f"{name}.{number:03}", settings, reads, own, place
            )
        tables = {f"{dataset}.csv": self.subjects.tables[dataset] for dataset in sorted(shared) if not varies}
        columns = {file: self.subjects.shared_columns(job.name) for file, job in tables.items()}
        paths = (f"private/{name}/moodle.xml", f"private/{name}/canvas.zip")
        job = self.graph.add(
            "bank",
            name,
            {"paths": paths, "versions": list(versions), "tables": columns, "term": self.config.course.term},
            versions | tables,
            place,
        )
        self.outputs.append(Output(job, (name,), None, paths))
