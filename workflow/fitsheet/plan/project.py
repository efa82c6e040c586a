"""A project's whole plan, and the part of it that one build asks for."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from fitsheet import files, manifest
from fitsheet.config.loading import Project
from fitsheet.errors import InputError, listing, suggestion
from fitsheet.jobs import Job
from fitsheet.plan import fingerprint
from fitsheet.plan.composing import Output
from fitsheet.plan.documents import Documents
from fitsheet.plan.graph import Graph
from fitsheet.plan.subjects import Subjects
from fitsheet.plan.templates import Library

FORMATS = ("html", "pdf", "json")


@dataclass(frozen=True)
class Request:
    only: Sequence[str] = ()
    formats: Sequence[str] = FORMATS
    strict: bool = False


class Plan:
    def __init__(self, project: Project) -> None:
        self.config, self.graph = project.config, Graph()
        library = Library(project)
        self.subjects = Subjects(project, self.graph, library.fonts())
        self.documents = Documents(self.subjects, library)
        self.outputs = self.documents.outputs
        self.inputs = self.subjects.hashes | library.hashes
        self.settings = self.config.model_dump()

    def select(self, request: Request) -> list[Output]:
        keys = [f"{name}-key" for name, handout in self.documents.handouts.items() if handout.key]
        known = [*self.config.documents, *self.config.models, *keys, "public"]
        for name in request.only:
            if name not in known:
                raise InputError(
                    f"--only {name}: there is no such document or model. {suggestion(name, known)}"
                )
        names = {name.removesuffix("-key") if name in keys else name for name in request.only}

        def is_wanted(output: Output) -> bool:
            return (
                not names
                or bool(names & set(output.owners))
                or ("public" in names and output.paths[0].startswith("public/"))
            )

        return [
            output
            for output in self.outputs
            if is_wanted(output) and output.format in (None, "json", *request.formats)
        ]

    @staticmethod
    def targets(outputs: Sequence[Output]) -> list[Job]:
        return list({job.marker: job for output in outputs for job in (output.job, *output.guards)}.values())

    def causes(self) -> dict[str, str]:
        """Everything that can call for a rebuild, under the name that a user knows it by."""
        causes = self.inputs | {
            "fitsheet itself": fingerprint.code(),
            "a library's version": files.digest(fingerprint.versions()),
        }
        for section, entries in self.settings.items():
            is_named = isinstance(entries, dict) and section != "course"
            for key, value in entries.items() if is_named else [("", entries)]:
                name = f"{section}.{key}" if is_named else section
                causes[f"{name} in the config"] = files.digest(value)
        return causes

    def why(self, outputs: Sequence[Output]) -> str:
        before, now = manifest.read_record(manifest.HISTORY).get("causes"), self.causes()
        if before is None:
            return "nothing is cached yet"
        if changed := [cause for cause in now | before if now.get(cause) != before.get(cause)]:
            return f"{listing(changed, 4)} changed"
        return (
            "some results are not built yet"
            if self.graph.closure(self.targets(outputs))
            else "files in reports/ are missing or were edited"
        )

    def publication(self, outputs: Sequence[Output], strict: bool) -> Job:
        """The step that copies these outputs into reports/."""
        look = self.documents.looks["html"]
        handouts = {
            name: {
                "student": each.student.folder,
                "key": each.key and each.key.folder,
                "subjects": each.subjects,
                "typed": " ".join(
                    text
                    for name, (text, _) in each.student.settings["content"]["sources"].items()
                    if name.endswith(".md.j2")
                ),
                "pages": {page.settings["path_in_reports"]: page.folder for page in each.pages},
            }
            for name, each in self.documents.handouts.items()
        }
        record = {
            "config": files.digest(self.settings),
            "inputs": self.inputs,
            "seed": self.config.seed,
            "versions": fingerprint.versions(),
        }
        settings: dict[str, Any] = {
            "publish": {output.job.key: (output.job.digest, output.job.marker) for output in outputs},
            "planned": {output.job.key: output.job.digest for output in self.outputs},
            "markers": list(self.graph.jobs),
            "handouts": handouts,
            "record": record,
            "causes": self.causes(),
            "look": look,
            "strict": strict,
        }
        return Job(
            "publish", "reports", files.digest(record, look, fingerprint.fingerprint("publish")), settings, {}
        )

    def is_published(self, outputs: Sequence[Output], strict: bool) -> bool:
        published = manifest.read_manifest()
        planned = {output.job.key for output in self.outputs}
        wanted = {output.job.key: output.job.digest for output in outputs}
        entries = published["outputs"].items()
        return (
            published.get("id") == self.publication((), strict).digest
            and not (strict and manifest.warnings(published["outputs"], wanted))
            and not manifest.JOURNAL.exists()
            and wanted.items() <= published["jobs"].items()
            and published["jobs"].keys() <= planned
            and not self.graph.closure(self.targets(outputs))
            and all(
                manifest.is_intact(path, entry)
                for path, entry in entries
                if entry["job"] in wanted or entry["job"] == "index"
            )
        )
