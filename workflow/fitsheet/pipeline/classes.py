"""The jobs of documents with many variants: a class's sheets, an exam's versions, and question banks."""

from collections.abc import Mapping
from dataclasses import replace
from urllib.parse import quote

from fitsheet import files
from fitsheet.config.schema import Document, Lesson, Student, Variant
from fitsheet.document.outline import Outline
from fitsheet.document.sources import OWN
from fitsheet.errors import suggestion
from fitsheet.pipeline import pins, settings
from fitsheet.pipeline.documents import Composition, Documents
from fitsheet.pipeline.graph import Output
from fitsheet.pipeline.job import Job
from fitsheet.pipeline.roster import read_roster
from fitsheet.publish.publication import Copies

# What two draws have in common, the whole class has.
PROBES = 2


class ClassSet:
    def __init__(self, documents: Documents, name: str, document: Document, outline: Outline) -> None:
        self.documents, self.name, self.document, self.outline = documents, name, document, outline
        self.subjects, self.graph, self.project = documents.subjects, documents.graph, documents.project
        self.place = self.project.place("documents", name)
        self.variant = document.variant or Variant()
        used = [subject for subject in sorted(outline.subjects) if subject in self.subjects.results]
        has_models = any(map(self.subjects.models_in, used))
        is_drawn = document.variant or (document.roster and (has_models or not outline.shuffles))
        self.main = self._main_model(used) if is_drawn else ""
        self.varies = bool(self.main or outline.shuffles or document.has_sheets)
        # Everything on the variant's data set is refitted to the variant's rows.
        data = self.main and self.project.config.models[self.main].data
        self.own = [subject for subject in used if self.subjects.dataset_of(subject) == data]
        self.common = [subject for subject in sorted(outline.subjects) if subject not in self.own]
        self.composition = self._composition(has_figures=True)
        documents.note_shown(name, self.common)
        self.issued: list[Job] = []
        self.shuffles = pins.shuffles(self.project.root, name)
        # Of the first sheet or, where the roster is absent, of a probe.
        self.first: Composition | None = None

    def _composition(self, has_figures: bool) -> Composition:
        document = self.document
        return self.documents.composition(
            self.name, document.template, document.title, self.outline, self.own, has_figures
        )

    def _main_model(self, used: list[str]) -> str:
        models = list(dict.fromkeys(model for subject in used for model in self.subjects.models_in(subject)))
        named = [subject.partition(".")[2] for subject in used if subject.startswith("models.")]
        main = self.variant.model or (named[0] if len(named) == 1 else "")
        if main not in models:
            fix = "Set `variant: {model: ...}` to the model that each student fits"
            raise self.project.error(
                f"{fix}, and use it in {self.document.template}.", "documents", self.name, "variant"
            )
        return main

    def _lesson(self, identity: list[str | int], turn: int | None) -> str:
        """Versions take the lessons in turn. A student's is drawn, so that it owes nothing to the others."""
        lessons = self.variant.lessons
        rounds = range(max((each.share for each in lessons.values()), default=0))
        cycle = [name for round in rounds for name, each in lessons.items() if each.share > round] or [""]
        turn = int(files.digest(self.project.config.seed, self.name, identity), 16) if turn is None else turn
        return cycle[turn % len(cycle)]

    def _draw(
        self,
        variant: str,
        identity: list[str | int],
        file: str,
        base: Composition,
        turn: int | None,
        has_figures: bool = True,
    ) -> tuple[Composition, dict[str, str]]:
        """A variant's composition, and the outputs of its draw."""
        seed = base.settings.seed and [*base.settings.seed, *identity]
        base = replace(
            base, settings=replace(base.settings, seed=seed, shuffles=self.shuffles.get(variant, []))
        )
        if not self.main:
            return base, {}
        lesson = self.variant.lessons.get(lesson_name := self._lesson(identity, turn), Lesson())
        subjects, config, where = (
            self.subjects,
            self.project.config,
            {"document": self.name, "variant": variant},
        )
        source, pin = (
            lesson.source or self.variant.source or self.main,
            pins.find(self.project.root, self.name, variant, identity),
        )
        draw = settings.Draw(
            self.variant.model_copy(update={"lessons": {}}),
            [config.seed, self.name, *identity],
            file,
            subjects.model(source),
            self.main,
            {model: subjects.model(model) for subject in self.own for model in subjects.models_in(subject)},
            {
                name: subjects.comparison(name)
                for name in config.comparisons
                if f"comparisons.{name}" in self.own
            },
            self.outline.tries_scales,
            pin,
            lesson_name,
            lesson,
            bool(self.variant.lessons or self.document.versions),
        )
        solution = self.graph.job("fit", model=source).outputs["solution"]
        needs = subjects.tables[config.models[source].data] | {"solution": solution}
        key = ("documents", self.name, "variant")
        job = self.graph.add("variant", draw, needs, filter(None, [pin]), self.project.place(*key), **where)
        job.locate = lambda setting: self._place_of(setting, lesson_name)
        self.issued += [job] * (identity[0] != "probe")

        inputs = {"fits": job.outputs["fits"]}
        kinds = {
            each: found for each in self.own if (found := subjects.kinds(each, self.outline.subjects[each]))
        }
        if kinds and has_figures:
            figures = self.graph.add(
                "variant_figures", subjects.figures(kinds), inputs, subjects.fonts, **where
            )
            inputs = inputs | figures.outputs
        about = {
            each: replace(it, file=file) if each in self.own else it
            for each, it in base.settings.subjects.items()
        }
        return Composition(
            replace(base.settings, subjects=about),
            base.inputs | inputs | {"drawn": job.outputs["pin"]},
            base.files,
        ), job.outputs

    def _place_of(self, setting: str, lesson: str) -> str | None:
        """A condition is known by its text."""
        key, own = ("documents", self.name, "variant"), self.variant.lessons.get(lesson, Lesson())
        if setting in self.variant.require:
            return self.project.place(*key, "require", self.variant.require.index(setting))
        if setting in own.conditions:
            return self.project.place(*key, "lessons", lesson, "require", own.conditions.index(setting))
        return self.project.place(*key, setting)

    def _version(self, variant: str, composition: Composition, has_figures: bool) -> dict[str, str]:
        version = settings.Version(composition.settings, has_figures)
        where = {"document": self.name, "variant": variant}
        return self.graph.add(
            "version", version, composition.inputs, composition.files, self.place, **where
        ).outputs

    def probes(self) -> None:
        """Draws that owe nothing to the roster stand for the class in the check for leaks."""
        base, document, picked, whole = self._composition(has_figures=False), self.document, [], []
        for number in range(1, 1 + PROBES):
            own, _ = self._draw(
                variant := f"probe-{number}", ["probe", number], "data.csv", base, number - 1, False
            )
            picked.append(self._version(variant, own, has_figures=False))
            own = replace(own, settings=replace(own.settings, takes_all=True))
            whole.append(
                self._version(f"{variant}-whole", own, False) if self.outline.has_pools else picked[-1]
            )
        students, keys, all_students, all_keys = (
            [each[copy] for each in trees] for trees in (picked, whole) for copy in ("student", "key")
        )
        self.documents.trees[self.name] = Copies(
            students,
            keys,
            all_students,
            all_keys,
            reaches_students=True,
            has_public_key=document.key == "public",
        )

    def sheets(self, roster: str) -> None:
        students = read_roster((self.project.root / roster).read_bytes(), self.document)
        # A new export may spell an address in other letter case, which makes nobody a new student.
        issued = {id.casefold(): id for id in pins.students(self.project.root, self.name)}
        students = [
            each.model_copy(update={"id": issued.get(each.id.casefold(), each.id)}) for each in students
        ]
        sheets, data = self._sheets(students, "student")
        parcels = settings.Parcels(students, bool(self.main))
        self._offer("mail-merge.csv", self.graph.add("mail_merge", parcels, document=self.name))
        if students[0].participant:
            inputs = {f"{id} sheet": job.outputs["sheet"] for id, job in sheets.items()}
            inputs |= {f"{id} data": path for id, path in data.items()}
            self._offer(
                "moodle-feedback.zip", self.graph.add("feedback_zip", parcels, inputs, document=self.name)
            )

    def exam(self, versions: list[str]) -> None:
        self._sheets([Student(id=each, name="") for each in versions], "exam")

    def _sheets(self, students: list[Student], kind: str) -> tuple[dict[str, Job], dict[str, str]]:
        """By id, the job of each sheet and the file of its data."""
        document, name, is_exam = self.document, self.name, kind == "exam"
        for id in document.redraw.keys() - (ids := [student.id for student in students]):
            problem = f"'{id}' is not {'a version' if is_exam else 'on the roster'}. {suggestion(id, ids)}"
            raise self.project.error(problem, "documents", name, "redraw", id)
        sheets, data = {}, {}
        for turn, student in enumerate(students):
            id, variant = student.id, f"{kind}-{quote(student.id, safe='')}"
            identity: list[str | int] = [kind, id, document.redraw.get(id, 0)]
            own, drawn = self._draw(
                variant, identity, f"{id}.csv", self.composition, turn if is_exam else None
            )
            compose = replace(own.settings, version=id * is_exam)
            self.first = self.first or replace(own, settings=compose)
            named = Student(id=id, name=student.name)
            sheet = settings.Sheet(compose, self.documents.pages["pdf"], named, bool(drawn))
            paths = [*own.files, *self.documents.page_files("pdf")]
            job = sheets[id] = self.graph.add(
                "sheet", sheet, own.inputs, paths, self.place, document=name, variant=variant
            )
            self._offer(f"sheets/{id}.pdf", job, "sheet", not document.is_private)
            self._offer(f"keys/{id}.pdf", job, "key", document.key == "public")
            if drawn:
                data[id] = drawn["csv"]
                self._offer(f"data/{id}.csv", self.graph.makers[data[id]], "csv", not document.is_private)
        for rule, role, file in (
            ("gradebook", "answers", "answers.csv"),
            ("binder", "sheet", "all-sheets.pdf"),
        ):
            inputs = {job.wildcards["variant"]: job.outputs[role] for job in sheets.values()}
            self._offer(file, self.graph.add(rule, settings.Nothing(), inputs, document=name))
        return sheets, data

    def sample(self) -> dict[str, Output]:
        if not self.document.has_sheets:
            return {}
        own, pages = self.first or self._draw("sample", ["probe", 1], "data.csv", self.composition, 0)[0], {}
        links = {"All files": "../index.html", "Sample sheet": "sample.html", "Its key": "sample-key.html"}
        page = settings.WebPage(**vars(self.documents.pages["html"]), links=links)
        for is_key, file in ((False, "sample"), (True, "sample-key")):
            name, copy = f"{self.name}.{file}", replace(own, settings=replace(own.settings, is_key=is_key))
            tree = self.documents.composed(name, copy, self.place).outputs
            job = self.graph.add(
                "html", page, tree, self.documents.page_files("html"), self.place, document=name
            )
            pages[f"private/{self.name}/{file}.html"] = Output(job, "page", (self.name,), "html")
        return pages

    def _offer(self, file: str, job: Job, role: str = "", is_public: bool = False) -> None:
        """The private set is always whole, and what is released is a copy."""
        for folder in ("private", "public")[: 1 + is_public]:
            output = Output(job, role or file.rpartition(".")[2], (self.name,), "pdf")
            self.graph.outputs[f"{folder}/{self.name}/{file}"] = output

    def bank(self, versions: int, shared: Mapping[str, str | None]) -> None:
        datasets = {self.subjects.dataset_of(subject) for subject in self.common}
        inputs = {f"{name}.csv": path for name, path in shared.items() if path and name in datasets}
        templates = self.documents.library.templates(["components.html.j2"])
        bank = settings.Bank(self.name, self.project.config.course.term, templates, [], [])
        common = list(inputs)
        for number in range(1, 1 + (versions if self.main or self.outline.shuffles else 1)):
            variant, file = f"version-{number:03}", f"{self.name}_{number:03}.csv"
            own, drawn = self._draw(variant, ["version", number], file, self.composition, number - 1)
            inputs |= {
                f"{number:03} {copy}": path for copy, path in self._version(variant, own, True).items()
            }
            inputs |= {file: drawn["csv"]} if drawn else {}
            bank.versions.append(f"{number:03}")
            bank.data.append([*common, file] if drawn else common)
        place = self.project.place("documents", self.name, "lms")
        job = self.graph.add(
            "bank", bank, inputs, (OWN + name for name in templates.own), place, document=self.name
        )
        for role, file in (("moodle", "moodle.xml"), ("canvas", "canvas.zip")):
            self.graph.outputs[f"private/{self.name}/{file}"] = Output(job, role, (self.name,), None)
