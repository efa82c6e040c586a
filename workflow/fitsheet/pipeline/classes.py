"""The jobs of documents with many variants: a class's sheets, and question banks."""

from collections.abc import Mapping
from dataclasses import replace
from urllib.parse import quote

from fitsheet.config.schema import Document, Variant
from fitsheet.document.outline import Outline
from fitsheet.document.sources import OWN
from fitsheet.errors import suggestion
from fitsheet.pipeline import pins, settings
from fitsheet.pipeline.documents import Composition, Documents
from fitsheet.pipeline.graph import Output
from fitsheet.pipeline.job import Job
from fitsheet.pipeline.roster import read_roster

# What two draws have in common, the whole class has.
PROBES = 2


class ClassSet:
    def __init__(self, documents: Documents, name: str, document: Document, outline: Outline) -> None:
        self.documents, self.name, self.document, self.outline = documents, name, document, outline
        self.subjects, self.graph, self.project = documents.subjects, documents.graph, documents.project
        self.place = self.project.place("documents", name)
        self.variant = document.variant or Variant()
        used = [subject for subject in sorted(outline.subjects) if subject in self.subjects.results]
        self.main = self._main_model(used) if document.roster or document.variant else ""
        # Everything on the variant's data set is refitted to the variant's rows.
        data = self.main and self.project.config.models[self.main].data
        self.own = [subject for subject in used if self.subjects.dataset_of(subject) == data]
        self.common = [subject for subject in sorted(outline.subjects) if subject not in self.own]
        self.composition = self._composition(has_figures=True)
        documents.note_shown(name, self.common)
        self.issued: list[Job] = []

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

    def _draw(
        self, variant: str, identity: list[str | int], file: str, base: Composition, has_figures: bool = True
    ) -> tuple[Composition, dict[str, str]]:
        """A variant's composition, and the outputs of its draw."""
        if not self.main:
            return base, {}
        subjects, config, where = (
            self.subjects,
            self.project.config,
            {"document": self.name, "variant": variant},
        )
        source, pin = (
            self.variant.source or self.main,
            pins.find(self.project.root, self.name, variant, identity),
        )
        draw = settings.Draw(
            self.variant,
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
        )
        solution = self.graph.job("fit", model=source).outputs["solution"]
        needs = subjects.tables[config.models[source].data] | {"solution": solution}
        place = self.project.place("documents", self.name, "variant")
        job = self.graph.add("variant", draw, needs, filter(None, [pin]), place, **where)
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
            replace(base.settings, subjects=about), base.inputs | inputs, base.files
        ), job.outputs

    def _version(self, variant: str, composition: Composition, has_figures: bool) -> dict[str, str]:
        version = settings.Version(composition.settings, has_figures)
        where = {"document": self.name, "variant": variant}
        return self.graph.add(
            "version", version, composition.inputs, composition.files, self.place, **where
        ).outputs

    def probes(self) -> None:
        """Draws that owe nothing to the roster stand for the class in the check for leaks."""
        base, trees = self._composition(has_figures=False), []
        for number in range(1, 1 + PROBES):
            composition, _ = self._draw(
                variant := f"probe-{number}", ["probe", number], "data.csv", base, False
            )
            trees.append(self._version(variant, composition, has_figures=False))
        self.documents.trees[self.name] = [each["student"] for each in trees], [each["key"] for each in trees]

    def sheets(self, roster: str) -> None:
        document, name, outputs = self.document, self.name, self.graph.outputs
        students = read_roster((self.project.root / roster).read_bytes(), document)
        for id in document.redraw.keys() - (ids := [student.id for student in students]):
            problem = f"'{id}' is not on the roster. {suggestion(id, ids)}"
            raise self.project.error(problem, "documents", name, "redraw", id)
        sheets = {}
        for student in students:
            id, variant = student.id, f"student-{quote(student.id, safe='')}"
            own, drawn = self._draw(
                variant, ["student", id, document.redraw.get(id, 0)], f"{id}.csv", self.composition
            )
            sheet = settings.Sheet(own.settings, self.documents.pages["pdf"], student)
            files = [*own.files, *self.documents.page_files("pdf")]
            job = sheets[variant] = self.graph.add(
                "sheet", sheet, own.inputs, files, self.place, document=name, variant=variant
            )
            outputs[f"private/{name}/sheets/{id}.pdf"] = Output(job, "sheet", (name,), "pdf")
            outputs[f"private/{name}/keys/{id}.pdf"] = Output(job, "key", (name,), "pdf")
            outputs[f"private/{name}/data/{id}.csv"] = Output(
                self.graph.makers[drawn["csv"]], "csv", (name,), "pdf"
            )
        for rule, role, file in (
            ("gradebook", "answers", "answers.csv"),
            ("binder", "sheet", "all-sheets.pdf"),
        ):
            inputs = {variant: job.outputs[role] for variant, job in sheets.items()}
            job = self.graph.add(rule, settings.Nothing(), inputs, document=name)
            outputs[f"private/{name}/{file}"] = Output(job, file.rpartition(".")[2], (name,), "pdf")

    def bank(self, versions: int, shared: Mapping[str, str | None]) -> None:
        datasets = {self.subjects.dataset_of(subject) for subject in self.common}
        inputs = {f"{name}.csv": path for name, path in shared.items() if path and name in datasets}
        templates = self.documents.library.templates(["components.html.j2"])
        bank = settings.Bank(self.name, self.project.config.course.term, templates, [], [])
        common = list(inputs)
        for number in range(1, 1 + (versions if self.main else 1)):
            variant, file = f"version-{number:03}", f"{self.name}_{number:03}.csv"
            own, drawn = self._draw(variant, ["version", number], file, self.composition)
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
