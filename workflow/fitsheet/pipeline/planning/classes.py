"""A document that comes in many variants, and the jobs that draw each variant's data.

A variant is one student's sheet, one version of an exam or of a question bank, or a probe: a draw that is
made only to be checked for leaks. `sheets.py` and `versions.py` turn variants into files.
"""

from dataclasses import dataclass, replace
from functools import partial

from fitsheet import files
from fitsheet.config.schema import Lesson, Variant
from fitsheet.config.student import Student
from fitsheet.document.outline import Outline
from fitsheet.errors import suggestion
from fitsheet.pipeline import settings
from fitsheet.pipeline.job import Job
from fitsheet.pipeline.planning.documents import Composition, Documents
from fitsheet.pipeline.planning.figures import figure_settings, foreseen_figures
from fitsheet.record.holder import ISSUED, Holder

# The keys of `variant` that make no sense for a plain sample of a data set.
_FOR_A_MODEL = ("model", "source", "require", "lessons")
# And those that make sense for nothing else.
_FOR_A_SAMPLE = ("cells", "groups")


@dataclass(frozen=True)
class VariantId:
    """What tells one variant of a document from the others."""

    # Its folder in results/variants/DOCUMENT/.
    name: str
    # What seeds its random draws, such as ["student", "007", 0]. The first item is its kind.
    identity: list[str | int]
    # What the document calls its data file.
    data_file: str
    # Its place in the cycle of lessons. A student has none, and gets a lesson at random.
    turn: int | None
    # A probe is for nobody.
    holder: Holder | None = None


@dataclass(frozen=True)
class PlannedVariant:
    """How to compose a variant, and the job that draws its data, unless it only shuffles questions."""

    composition: Composition
    draw: Job | None


class ClassSet:
    """A document with a roster, with versions, or with a question bank."""

    def __init__(self, documents: Documents, name: str, outline: Outline) -> None:
        self.documents = documents
        self.subjects = documents.subjects
        self.graph = documents.graph
        self.project = documents.project
        self.name = name
        self.outline = outline
        self.document = documents.config.documents[name]
        self.variant_config = self.document.variant or Variant()
        self.place = self.project.place("documents", name)

        used = documents.subjects_in(outline)
        # The data set from which each variant has rows of its own, and any model that they are drawn for.
        self.dataset: str | None = None
        self.main_model: str | None = None
        if self._draws_data(used):
            self.dataset = self._sampled_dataset(used)
            if not self.dataset:
                self.main_model = self._main_model(used)
                self.dataset = self.project.config.models[self.main_model].data
        # Every subject on that data set is refitted to each variant's rows.
        self.refitted = [
            subject for subject in used if self.dataset and self.subjects.dataset_of(subject) == self.dataset
        ]
        for model in self.subjects.groups:
            if f"models.{model}" in self.refitted:
                problem = f"A model with `by` cannot be refitted to the data that {name} draws. Remove `by`."
                raise self.project.error(problem, "models", model, "by")
        # The subjects and artifacts that all variants show alike.
        self.common = [subject for subject in sorted(outline.subjects) if subject not in self.refitted]
        documents.note_shown(name, self.common)

        # What every variant starts from, by whether it has figures.
        self._compositions = {True: self._composition(has_figures=True)}
        # Those whose papers are on record, by stem.
        self.issued_to = documents.issued[name].holders if name in documents.issued else {}
        # Those on its roster.
        self.students: list[Student] = []
        # The preview shows this one.
        self.first_sheet: Composition | None = None

    def add_variant(self, variant: VariantId, has_figures: bool = True) -> PlannedVariant:
        """Add the jobs that draw a variant's data and figures."""
        if has_figures not in self._compositions:
            self._compositions[has_figures] = self._composition(has_figures)
        shared = self._compositions[has_figures]
        seed = [*shared.settings.seed, *variant.identity] if self.outline.shuffles else []
        shuffled = shared.with_settings(seed=seed)
        if variant.holder:
            shuffled = self.documents.as_paper(shuffled, variant.holder)
        if not self.dataset:
            return PlannedVariant(shuffled, draw=None)

        draw = self._add_draw(variant, self.dataset)
        inputs = shared.inputs | {"fits": draw.outputs["fits"]}
        figures = self._add_figures(draw) if has_figures else None
        if figures:
            inputs |= figures.outputs
        inputs["drawn"] = draw.outputs["pin"]

        descriptions = dict(shared.settings.subjects)
        for subject in self.refitted:
            descriptions[subject] = replace(descriptions[subject], file=variant.data_file)
        composition = Composition(replace(shuffled.settings, subjects=descriptions), inputs, shared.files)
        return PlannedVariant(composition, draw)

    def _draws_data(self, used: list[str]) -> bool:
        """A roster implies data for each student, unless the template has shuffles and no data."""
        if self.document.variant:
            return True
        if not self.document.roster:
            return False
        return any(map(self.subjects.dataset_of, used)) or not self.outline.shuffles

    def _sampled_dataset(self, used: list[str]) -> str | None:
        """The data set that the config names, or else the only one of a template that has no model."""
        variant = self.variant_config
        key = ("documents", self.name, "variant")
        datasets = set(filter(None, map(self.subjects.dataset_of, used)))
        if variant.data and variant.data not in datasets:
            problem = f"{self.document.template} uses no data set '{variant.data}'."
            raise self.project.error(f"{problem} {suggestion(variant.data, datasets)}", *key, "data")
        has_model = variant.model or any(map(self.subjects.models_in, used))
        if not variant.data and (has_model or not datasets):
            for setting in _FOR_A_SAMPLE:
                if getattr(variant, setting):
                    problem = (
                        f"A model's {setting} are those of its formula. Remove `{setting}`, or set `data`."
                    )
                    raise self.project.error(problem, *key, setting)
            return None
        if not variant.data and len(datasets) > 1:
            problem = "Set `variant: {data: ...}` to the data set that each student has a sample of."
            raise self.project.error(problem, *key)

        for setting in _FOR_A_MODEL:
            if getattr(variant, setting):
                problem = f"`{setting}` is for data that are drawn from a model. Remove it, or draw from one."
                raise self.project.error(problem, *key, setting)
        if variant.draw == "simulate" and "draw" in variant.model_fields_set:
            raise self.project.error(
                "Simulating needs a model. Remove `draw`, or draw from one.", *key, "draw"
            )
        self.variant_config = variant.model_copy(update={"draw": "sample"})
        return variant.data or datasets.pop()

    def _main_model(self, used: list[str]) -> str:
        """The model that the config names, or else the only one that the template names."""
        named = [subject.removeprefix("models.") for subject in used if subject.startswith("models.")]
        main = self.variant_config.model
        if not main and len(named) == 1:
            main = named[0]
        if not main or not any(main in self.subjects.models_in(subject) for subject in used):
            message = (
                "Set `variant: {model: ...}` to the model that each student fits, "
                f"and use it in {self.document.template}."
            )
            raise self.project.error(message, "documents", self.name, "variant")
        return main

    def _composition(self, has_figures: bool) -> Composition:
        return self.documents.composition(
            self.name, self.document.template, self.document.title, self.outline, self.refitted, has_figures
        )

    def _lesson_name(self, variant: VariantId) -> str:
        """Versions take the lessons in turn. A student's comes from their id, whoever else is enrolled."""
        cycle = _lesson_cycle(self.variant_config.lessons)
        if not cycle:
            return ""
        turn = variant.turn
        if turn is None:
            turn = int(files.digest(self.project.config.seed, self.name, variant.identity), 16)
        return cycle[turn % len(cycle)]

    def _add_draw(self, variant: VariantId, dataset: str) -> Job:
        config = self.project.config
        lesson_name = self._lesson_name(variant)
        lesson = self.variant_config.lessons.get(lesson_name, Lesson())
        source = lesson.source or self.variant_config.source or self.main_model
        pin = (ISSUED / self.name / variant.holder.data_file).as_posix() if variant.holder else None
        models = [model for subject in self.refitted for model in self.subjects.models_in(subject)]
        comparisons = [name for name in config.comparisons if f"comparisons.{name}" in self.refitted]
        draw = settings.Draw(
            # The other lessons are left out, so that editing one does not rerun this draw.
            variant=self.variant_config.model_copy(update={"lessons": {}}),
            identity=[self._seed(variant), self.name, *variant.identity],
            file=variant.data_file,
            source=self.subjects.model_settings(source) if source else None,
            main=self.main_model or "",
            models={name: self.subjects.model_settings(name) for name in models},
            comparisons={name: self.subjects.comparison_settings(name) for name in comparisons},
            tries_scales=self.outline.tries_scales,
            pin=pin,
            lesson_name=lesson_name,
            lesson=lesson,
            is_bounded=bool(self.variant_config.lessons or self.document.versions),
        )
        if not source or f"datasets.{dataset}" in self.refitted:
            draw.columns = sorted(self.outline.columns.get(f"datasets.{dataset}", ()))
            draw.listed_columns = sorted(config.datasets[dataset].columns)
            draw.levels = config.datasets[dataset].levels
        inputs = self.subjects.tables[dataset]
        if source:
            inputs = self.subjects.refit_inputs[f"models.{source}"] | self.subjects.met[source]
        job = self.graph.add(
            "variant",
            draw,
            inputs=inputs,
            place=self.project.place("documents", self.name, "variant"),
            document=self.name,
            variant=variant.name,
        )
        job.place_of_setting = partial(self._place_of_setting, lesson_name)
        return job

    def _seed(self, variant: VariantId) -> int:
        """A clone has no record of a version's data, and draws them again from the seed in the seal."""
        issued = self.documents.issued.get(self.name)
        if issued and issued.seal and not issued.index and variant.name in issued.seal.papers:
            return issued.seal.seed
        return self.project.config.seed

    def _add_figures(self, draw: Job) -> Job | None:
        kinds_by_subject = {}
        for subject in self.refitted:
            kinds = foreseen_figures(self.subjects, subject, self.outline)
            if kinds:
                kinds_by_subject[subject] = kinds
        if not kinds_by_subject:
            return None
        fonts = self.documents.library.fonts
        figures = figure_settings(self.subjects, kinds_by_subject, fonts)
        inputs = {"fits": draw.outputs["fits"]}
        return self.graph.add("variant_figures", figures, inputs, fonts, None, **draw.wildcards)

    def _place_of_setting(self, lesson_name: str, setting: str) -> str | None:
        """Find the config's line for a key of `variant`, or for a condition, which is known by its text."""
        key = ("documents", self.name, "variant")
        conditions = self.variant_config.require
        if setting in conditions:
            return self.project.place(*key, "require", conditions.index(setting))
        conditions = self.variant_config.lessons.get(lesson_name, Lesson()).conditions
        if setting in conditions:
            return self.project.place(*key, "lessons", lesson_name, "require", conditions.index(setting))
        return self.project.place(*key, setting)


def _lesson_cycle(lessons: dict[str, Lesson]) -> list[str]:
    """Each lesson as often as its share, interleaved: shares of 2 for a and 1 for b give a, b, a."""
    rounds = max((lesson.share for lesson in lessons.values()), default=0)
    return [name for round in range(rounds) for name, lesson in lessons.items() if lesson.share > round]
