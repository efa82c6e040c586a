"""Every job that a project's config calls for, and the files of the project that those jobs read."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

from fitsheet import files
from fitsheet.config.project import Project
from fitsheet.errors import InputError
from fitsheet.pipeline.graph import Graph
from fitsheet.pipeline.hashes import hash_of, stamp
from fitsheet.pipeline.job import Job
from fitsheet.pipeline.planning.classes import ClassSet
from fitsheet.pipeline.planning.documents import Documents
from fitsheet.pipeline.planning.feedback import add_feedback
from fitsheet.pipeline.planning.handouts import add_handout, remarks_on_slides
from fitsheet.pipeline.planning.library import Library
from fitsheet.pipeline.planning.marking import add_marking, add_response_table
from fitsheet.pipeline.planning.model_reports import add_model_reports
from fitsheet.pipeline.planning.papers import note_record_states
from fitsheet.pipeline.planning.practice import add_practice, note_private_samples
from fitsheet.pipeline.planning.private_files import PrivateFiles
from fitsheet.pipeline.planning.sharing import add_shared_data
from fitsheet.pipeline.planning.sheets import add_exam_sheets, add_student_sheets
from fitsheet.pipeline.planning.subjects import Subjects
from fitsheet.pipeline.planning.uploads import add_upload
from fitsheet.pipeline.planning.versions import add_bank, add_probes
from fitsheet.publish.publication import Copies
from fitsheet.record.store import issued_names, open_set
from fitsheet.resources import FONTS


class Plan:
    """A project's whole graph of jobs. `publication.py` picks the part that one build asks for."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.config = project.config
        self.root = project.root
        self.graph = Graph()
        library = Library(project)
        # What has been issued, by name, whether or not the config still has such a document.
        self.issued = {name: open_set(self.root, name) for name in issued_names(self.root)}
        seals = [issued.seal for issued in self.issued.values() if issued.seal]
        self.subjects = Subjects(project, self.graph, seals)
        self.documents = Documents(self.subjects, library, self.issued)
        # These four are by document name.
        self.papers = self.documents.papers
        self.class_sets: dict[str, ClassSet] = {}
        self.rosters: dict[str, str] = {}
        self.trees: dict[str, Copies] = {}
        # Warnings about the project as a whole.
        self.notices: list[str] = []
        self.private_files = PrivateFiles(project)
        # By document: what every build that asks for it says, and the path of the responses that it has.
        self.remarks: dict[str, list[str]] = {}
        self.answered: dict[str, str] = {}

        for name in self.config.documents:
            self._add_document(name)
            self._add_marking(name)
            self.remarks[name] += remarks_on_slides(self.documents, name)
        add_model_reports(self.documents)
        shared_data = self._add_shared_data()
        for class_set in self.class_sets.values():
            if class_set.document.lms:
                add_bank(class_set, class_set.document.lms.versions, shared_data)
        note_private_samples(self.trees, self.papers)

        # Every file of the project that some job reads.
        self.files = list(dict.fromkeys(path for job in self.graph.jobs.values() for path in job.files))
        # The files that the config names, each with its key there. The author's rules may make these.
        self.named_files = self._named_files()
        self._review_private_files()
        self.stamp_files()
        self.digests_without_records = self.job_digests() if self.issued else {}
        for name, issued in self.issued.items():
            note_record_states(issued, self.papers.get(name, []), self.digests_without_records)

    @cached_property
    def config_values(self) -> dict[str, Any]:
        """The config as plain dictionaries and lists."""
        return self.config.model_dump()

    def has_roster_file(self, document: str) -> bool:
        """Say whether a document's roster is present. Git ignores rosters, so a clone has none."""
        return (self.root / self.rosters[document]).is_file()

    def common_subjects(self, document: str) -> list[str]:
        """Return the subjects and artifacts that all of a document's sheets, or its handout, show alike."""
        if self.config.documents[document].has_sheets:
            return self.class_sets[document].common
        template = self.config.documents[document].template
        return sorted(self.documents.library.outline(template, None).subjects)

    def require_files(self, jobs: Iterable[Job]) -> None:
        """Raise an InputError if one of these jobs reads a file that the config names and that is missing."""
        needed = {path for job in jobs for path in job.files}
        for path, key in self.named_files.items():
            if path in needed:
                self.project.require(path, *key)

    def stamp_files(self) -> None:
        """Remember the present state of the project's files and the built-in fonts, for `refuse_changed`."""
        watched = [*(self.root / path for path in self.files), *FONTS.iterdir()]
        self._stamps = {path: stamp(path) for path in watched}

    def refuse_changed(self, paths: Iterable[str]) -> None:
        """Raise an InputError if one of these files, or a font, has been written to since `stamp_files`.

        A job that may have read a file in two states has a result that belongs to neither.
        """
        for path in (*(self.root / path for path in paths), *FONTS.iterdir()):
            if stamp(path) != self._stamps.get(path):
                raise InputError("The file changed during the build. Build again.", str(path))

    def hashes(self, paths: Iterable[str]) -> dict[str, str | None]:
        """Return the hash of each of these files of the project, or None for one that is missing."""
        return {path: hash_of(self.root / path) for path in paths}

    def job_digests(self) -> dict[Job, str]:
        """Return for each job a hash of all that its outputs depend on, directly or through other jobs."""
        file_hashes = self.hashes(self.files)
        digests: dict[Job, str] = {}
        for job in self.graph.closure(self.graph.jobs.values()):
            upstream = [digests[dependency] for dependency in self.graph.dependencies(job)]
            digests[job] = files.digest(job.digest, [file_hashes[path] for path in job.files], upstream)
        return digests

    def input_hashes(self) -> dict[str, str]:
        """Return the hash of every file that a build reads and that exists, rosters included."""
        hashes = self.hashes([*self.files, *self.rosters.values()])
        return {path: sha for path, sha in hashes.items() if sha}

    def _add_document(self, name: str) -> None:
        document = self.config.documents[name]
        place = self.project.place("documents", name, "template")
        outline = self.documents.library.outline(document.template, place)
        if document.has_sheets or document.lms:
            self.class_sets[name] = ClassSet(self.documents, name, outline)
        if document.key == "public" and not outline.has_key:
            problem = "This document asks nothing, so it has no key. Remove `key`."
            raise self.project.error(problem, "documents", name, "key")
        if document.drop and not outline.has_key:
            problem = "This document asks nothing, so there is nothing to drop. Remove `drop`."
            raise self.project.error(problem, "documents", name, "drop")
        if document.form and not outline.has_key:
            problem = "This document asks nothing, so there is nothing to fill in. Remove `form`."
            raise self.project.error(problem, "documents", name, "form")
        if document.practice:
            self.trees[name] = add_practice(self.documents, name, outline)
            return
        for setting in ("responses", "marks"):
            if getattr(document, setting) and not outline.has_key:
                problem = f"This document asks nothing, so there is nothing to mark. Remove `{setting}`."
                raise self.project.error(problem, "documents", name, setting)
        if not document.has_sheets:
            self.trees[name] = add_handout(self.documents, name, outline)
            return

        class_set = self.class_sets[name]
        self.trees[name] = add_probes(class_set)
        if document.roster:
            self.rosters[name] = self.project.path(document.roster, "documents", name, "roster")
            if self.has_roster_file(name):
                add_student_sheets(class_set, self.rosters[name])
        elif document.versions:
            add_exam_sheets(class_set, document.versions)

    def _add_marking(self, name: str) -> None:
        students = self.class_sets[name].students if name in self.class_sets else []
        add_response_table(self.documents, name, students)
        responses = self.private_files.present(name, "responses")
        marks = self.private_files.present(name, "marks")
        # A class that is marked wholly by hand has only `marks`.
        source = responses if self.config.documents[name].responses else marks
        marking = add_marking(self.documents, name, students, responses, marks) if source else None
        remarks = self.remarks[name] = self.private_files.awaited_remarks(name, is_marked=bool(source))
        if not (source and marking):
            return
        self.answered[name] = source
        add_feedback(self.documents, marking)
        if name not in self.issued:
            remarks.append(
                f"{name} is marked against the papers of this build, since it was never issued. "
                f"To put them on record: fitsheet issue {name}"
            )
        if students:
            remarks += add_upload(self.documents, marking, self.rosters[name])

    def _review_private_files(self) -> None:
        for path, key in self.named_files.items():
            if (self.root / path).is_dir():  # or all that is in it would be hashed
                self.project.require(path, *key)
        shared = {self.subjects.data_file(name) for name, data in self.config.datasets.items() if data.share}
        read = [*self.files, *self.rosters.values()]
        self.private_files.refuse_exposure(read, shared)
        self.notices += self.private_files.slips(read)

    def _add_shared_data(self) -> dict[str, str]:
        """Return the CSV of each data set that students get."""
        shared = {}
        for name, dataset in self.config.datasets.items():
            if not dataset.share:
                continue
            path = add_shared_data(self.documents, name, self.rosters.values())
            if path:
                shared[name] = path
            else:
                advice = "List those that students need under `columns`."
                self.notices.append(f"No column of {name} is shared. {advice}")
        return shared

    def _named_files(self) -> dict[str, tuple[str, ...]]:
        keys: dict[str, tuple[str, ...]] = {}
        for name, path in self.documents.artifacts.items():
            keys[path] = ("artifacts", name)
        for name in self.config.datasets:
            keys[self.subjects.data_file(name)] = ("datasets", name, "file")
        for job in self.graph.jobs_of("predict"):
            keys[job.files[0]] = ("models", job.wildcards["model"], "predict_file")
        return keys
