"""A project's whole plan, and the part of it that one build asks for. Planning computes nothing."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pydantic_core import to_jsonable_python

from fitsheet import files
from fitsheet import formatting as fmt
from fitsheet.config.loading import Project
from fitsheet.errors import InputError, listing, suggestion
from fitsheet.pipeline import fingerprint, pins
from fitsheet.pipeline.classes import ClassSet
from fitsheet.pipeline.documents import Documents
from fitsheet.pipeline.graph import Graph, Output
from fitsheet.pipeline.hashes import hash_of, stamp
from fitsheet.pipeline.job import Job
from fitsheet.pipeline.library import Library
from fitsheet.pipeline.subjects import Subjects
from fitsheet.publish import manifest
from fitsheet.publish.publication import Offer, Publication
from fitsheet.resources import FONTS

FORMATS = ("html", "pdf")


@dataclass(frozen=True)
class Request:
    # Documents, models, "public", or paths in reports/.
    only: Sequence[str] = ()
    formats: Sequence[str] = FORMATS
    strict: bool = False


class Plan:
    def __init__(self, project: Project) -> None:
        self.project, self.config, self.root, self.graph = project, project.config, project.root, Graph()
        library = Library(project)
        self.subjects = Subjects(project, self.graph, library.fonts)
        self.documents = Documents(self.subjects, library)
        self.classes: dict[str, ClassSet] = {}
        self.rosters: dict[str, str] = {}
        # Warnings about the project, and what is only worth knowing.
        self.notices: list[str] = []
        self.remarks: list[str] = []
        for name, document in self.config.documents.items():
            outline = library.outline(document.template, project.place("documents", name, "template"))
            if document.has_sheets or document.lms:
                self.classes[name] = ClassSet(self.documents, name, document, outline)
            if document.key == "public" and not outline.has_key:
                raise project.error(
                    "This document asks nothing, so it has no key. Remove `key`.", "documents", name, "key"
                )
            if not document.has_sheets:
                self.documents.handout(name, document, outline)
                continue
            self.classes[name].probes()
            if not document.roster:
                self.classes[name].exam(document.versions or [])
                continue
            self.rosters[name] = project.path(document.roster, "documents", name, "roster")
            # Git ignores rosters, so a clone has none, and can still build the rest.
            if (self.root / self.rosters[name]).is_file():
                self.classes[name].sheets(self.rosters[name])
        self.documents.reports()
        shared = {
            name: self.documents.share(name, self.rosters)
            for name, each in self.config.datasets.items()
            if each.share
        }
        self.notices += (
            f"No column of {name} is shared. List those that students need under `columns`."
            for name, path in shared.items()
            if not path
        )
        for class_set in self.classes.values():
            if class_set.document.lms:
                class_set.bank(class_set.document.lms.versions, shared)
        for name, class_set in self.classes.items():
            if pinned := sum(bool(job.settings.pin) for job in class_set.issued):
                rest = len(class_set.issued) - pinned
                others = f" To pin the other {rest:,} too: fitsheet issue {name}" if rest else ""
                self.remarks.append(
                    f"{name} is issued, so {fmt.count(pinned, 'variant')} kept their data and models.{others}"
                )
        self.files = list(dict.fromkeys(path for job in self.graph.jobs.values() for path in job.files))
        # The data sets and artifacts, which the author's rules may make, with their keys in the config.
        self.named_files: dict[str, tuple[str, ...]] = {
            path: ("artifacts", name) for name, path in self.documents.artifacts.items()
        }
        self.named_files |= {
            self.graph.job("load", dataset=name).files[0]: ("datasets", name, "file")
            for name in self.config.datasets
        }
        self.named_files |= {
            job.files[0]: ("models", job.wildcards["model"], "predict_file")
            for job in self.graph.jobs.values()
            if job.rule == "predict"
        }
        self.note_files()

    def note_files(self) -> None:
        watched = [*(self.root / path for path in self.files), *FONTS.iterdir()]
        self._stamps = {path: stamp(path) for path in watched}

    def refuse_changed(self, paths: Collection[str]) -> None:
        """A job that may have read a file in two states has a result that belongs to neither."""
        for path in (*(self.root / path for path in paths), *FONTS.iterdir()):
            if stamp(path) != self._stamps.get(path):
                raise InputError("The file changed during the build. Build again.", str(path))

    def require_files(self, jobs: Collection[Job]) -> None:
        needed = {path for job in jobs for path in job.files}
        for path, key in self.named_files.items():
            if path in needed:
                self.project.require(path, *key)

    def hashes(self, paths: Collection[str]) -> dict[str, str | None]:
        return {path: hash_of(self.root / path) for path in paths}

    def select(self, request: Request) -> dict[str, Output]:
        outputs = self.graph.outputs
        keys = [f"{name}-key" for name in self.config.documents if f"private/{name}-key.html" in outputs]
        known = [*self.config.documents, *self.config.models, *keys, "public"]
        for name in request.only:
            if name not in known and name not in outputs:
                raise InputError(
                    f"--only {name}: there is no such document or model. {suggestion(name, known)}"
                )
        names = {name.removesuffix("-key") if name in keys else name for name in request.only}
        for name, roster in self.rosters.items():
            if "pdf" in request.formats and (name in names or not names):
                self.project.require(roster, "documents", name, "roster")
        return {
            path: output
            for path, output in outputs.items()
            if output.format in (None, *request.formats)
            and (not names or names & {path, *output.owners, "public" * path.startswith("public/")})
        }

    def publication(self, request: Request) -> Job:
        """The job that checks these outputs and copies them into reports/."""
        outputs, digests = self.select(request), self._digests()
        inputs = {path: output.source for path, output in outputs.items()}
        offers = {}
        for path, output in outputs.items():
            job = output.job
            about = job.inputs.get("tree") or job.outputs.get("answers")
            offers[path] = Offer(job.name, job.log, about)
            inputs |= {about: about} if about else {}
        # Whatever is asked for, every copy for students is held against every key.
        concerned = {
            owner for output in outputs.values() for owner in output.owners
        } & self.documents.trees.keys()
        trees = self.documents.trees if concerned else {}
        inputs |= {path: path for copies in trees.values() for path in copies.paths}
        used = self.graph.closure(output.job for output in outputs.values())
        verdicts = {
            job.wildcards["model"]: job.outputs["diagnostics"] for job in used if job.rule == "diagnose"
        }
        columns = {
            job.outputs["source"]: {
                column: self.project.place("datasets", job.wildcards["dataset"], "columns", column)
                for column in self.config.datasets[job.wildcards["dataset"]].columns
            }
            for job in used
            if job.rule == "load"
        }
        fits = [job.outputs["fit"] for job in used if job.rule == "fit"]
        inputs |= {path: path for path in (*verdicts.values(), *fits, *columns)}
        publication = Publication(
            offers=offers,
            planned={path: digests[output.job] for path, output in self.graph.outputs.items()},
            unknown=[
                f"private/{name}/"
                for name, roster in self.rosters.items()
                if not (self.root / roster).is_file()
            ],
            trees=trees,
            verdicts=verdicts,
            fits=fits,
            columns=columns,
            record={
                "config": files.digest(self._settings),
                "inputs": self._inputs(),
                "seed": self.config.seed,
                "versions": fingerprint.versions(),
            },
            causes=self.causes(),
            refusal=next(
                filter(None, map(self._altered_issue, sorted(concerned & self.classes.keys()))), None
            ),
        )
        return Job(
            "publish",
            {},
            (publication, self.documents.pages["html"]),
            inputs,
            self.documents.page_files("html"),
        )

    def current(self, published: Mapping[str, Any]) -> set[str]:
        """The outputs that reports/ holds just as a build would make them. `published` is its manifest."""
        digests, root = self._digests(), self.root / manifest.REPORTS
        return {
            path
            for path, output in self.graph.outputs.items()
            if path in published["outputs"]
            and published["jobs"].get(output.job.name) == digests[output.job]
            and (root / path).exists()
        }

    def is_quick(self, path: str) -> bool:
        """Whether watching builds it, as it does all but class sets and banks."""
        output = self.graph.outputs[path]
        is_possible = output.format != "pdf" or fingerprint.can_print()
        return is_possible and not (path.count("/") > 1 and path.split("/")[1] in self.classes)

    def samples(self) -> dict[str, Output]:
        """Pages of one sheet and key of each class or exam, for the preview alone."""
        return {path: page for each in self.classes.values() for path, page in each.sample().items()}

    def _digests(self) -> dict[Job, str]:
        """For each job, a hash of all that its outputs depend on."""
        digests: dict[Job, str] = {}
        hashes = self.hashes(self.files)
        for job in self.graph.closure(self.graph.jobs.values()):
            upstream = [digests[need] for need in self.graph.needs(job)]
            digests[job] = files.digest(job.digest, [hashes[path] for path in job.files], upstream)
        return digests

    @cached_property
    def _settings(self) -> dict[str, object]:
        return self.config.model_dump()

    def _inputs(self) -> dict[str, str]:
        return {path: sha for path, sha in self.hashes([*self.files, *self.rosters.values()]).items() if sha}

    def causes(self) -> dict[str, str]:
        """Everything that can call for a rebuild, under the name that a user knows it by."""
        causes = self._inputs()
        causes |= {
            "fitsheet itself": fingerprint.code(),
            "a library's version": files.digest(fingerprint.versions()),
        }
        for section, entries in self._settings.items():
            is_named = isinstance(entries, dict) and section != "course"
            for key, value in entries.items() if isinstance(entries, dict) and is_named else [("", entries)]:
                causes[f"{section}{'.' * is_named}{key} in the config"] = files.digest(value)
        return causes

    def why(self) -> str:
        before, now = manifest.read_history(self.root).causes, self.causes()
        if not before:
            return (
                "no build has finished yet" if (self.root / "results").exists() else "nothing is cached yet"
            )
        # What is no longer read, such as the pin of a student who has left, follows from another change.
        changed = [cause for cause in now if now[cause] != before.get(cause)] or sorted(
            before.keys() - now.keys()
        )
        return (
            f"{listing(changed, 4)} changed" if changed else "some files are missing, edited or out of date"
        )

    def common_hashes(self, name: str) -> dict[str, str]:
        """Of the data and settings behind what all of a class's sheets show alike."""
        hashes = {}
        for subject in self.classes[name].common:
            section, _, key = subject.partition(".")
            behind: list[object] = [self.subjects.model(model) for model in self.subjects.models_in(subject)]
            if dataset := self.subjects.dataset_of(subject):
                load = self.graph.job("load", dataset=dataset)
                behind += [load.settings.reading, *self.hashes(load.files).values()]
            elif section == "simulations":
                behind = [self.config.simulations[key], self.config.seed]
            else:
                behind = [*self.hashes([self.documents.artifacts[key]]).values()]
            hashes[subject] = files.digest(_without_unset(to_jsonable_python(behind)))
        return hashes

    def changes_behind(self, name: str, published: Collection[str]) -> list[str]:
        """What has changed, since the last build, of the settings that no pin of drawn data would reveal."""
        class_set, before, now = self.classes[name], manifest.read_history(self.root).causes, self.causes()
        models = {model for subject in class_set.common for model in self.subjects.models_in(subject)}
        datasets = {self.config.models[model].data for model in models}
        causes = ["seed in the config"] * class_set.outline.shuffles
        causes += [f"models.{model} in the config" for model in sorted(models)]
        causes += [self.graph.job("load", dataset=each).files[0] for each in sorted(datasets)]
        is_built = any(path.startswith(f"private/{name}/") for path in published)
        return [cause for cause in causes if is_built and before.get(cause, now.get(cause)) != now.get(cause)]

    def _altered_issue(self, name: str) -> str | None:
        issued = files.read_record(self.root / pins.common_path(name))
        altered = [
            subject for subject, now in self.common_hashes(name).items() if issued.get(subject, now) != now
        ]
        if not altered:
            return None
        return (
            f"{name} has been issued, and a change to {fmt.series(altered)} would alter every student's "
            f"numbers. Undo the change, or accept it with: fitsheet issue {name}"
        )


def _without_unset(value: object) -> object:
    """A key that a later release adds, and that is not set, must not count as a change."""
    if isinstance(value, dict):
        return {key: _without_unset(item) for key, item in value.items() if item is not None}
    return [_without_unset(item) for item in value] if isinstance(value, list) else value
