"""The jobs that write: handouts, model reports and shared data."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from fitsheet.config.schema import IMAGE_SUFFIXES, Course, Document, Model
from fitsheet.document.outline import REPORTED, Outline
from fitsheet.document.sources import OWN
from fitsheet.formula.terms import parse_formula
from fitsheet.pipeline import pins, settings
from fitsheet.pipeline.fingerprint import can_print
from fitsheet.pipeline.graph import Output
from fitsheet.pipeline.job import Job
from fitsheet.pipeline.library import Library
from fitsheet.pipeline.subjects import Subjects
from fitsheet.publish.publication import Copies

REPORT = "report.md.j2"


@dataclass
class Composition:
    """What any job that runs a template needs."""

    settings: settings.Compose
    inputs: dict[str, str]
    files: list[str]


def _unlikely_figures(model: Model) -> set[str]:
    """A report shows these only sometimes, so they are left to be drawn if it asks."""
    has_several = len(parse_formula(model.formula).predictors) > 1
    return {"influence", "means", "pairs", *(["original"] if has_several else ["bands", "coefficients"])}


class Documents:
    def __init__(self, subjects: Subjects, library: Library) -> None:
        self.subjects, self.library, self.graph = subjects, library, subjects.graph
        self.project, self.config = subjects.project, subjects.config
        self.artifacts = {
            name: self.project.path(file, "artifacts", name) for name, file in self.config.artifacts.items()
        }
        self.pages = {"html": self._page("screen.css", "page.js", "plot.js"), "pdf": self._page("print.css")}
        self.trees: dict[str, Copies] = {}
        # The models that students see on each data set as it is, with the documents that show them.
        self.shown: dict[str, dict[str, list[str]]] = {name: {} for name in self.config.datasets}

    def _page(self, *styles: str) -> settings.Page:
        course, is_print = self.config.course, "print.css" in styles
        logo = self.library.image(course.logo, self.project.place("course", "logo")) if course.logo else None
        if course.logo and not logo:
            raise self.project.error(
                f"There is no image '{course.logo}'. Put it in templates/.", "course", "logo"
            )
        templates = self.library.templates(
            ["page.html.j2", "components.html.j2", "style.css", "custom.css", *styles]
        )
        shown = course.model_dump(include={"title", "term", "language", "paper" if is_print else "title"})
        return settings.Page(templates, Course(**shown), logo, self.library.fonts if is_print else [])

    def page_files(self, format: str) -> list[str]:
        page = self.pages[format]
        return [*(OWN + name for name in page.templates.own), *filter(None, [page.logo]), *page.fonts]

    def composition(
        self,
        name: str,
        template: str,
        title: str | None,
        outline: Outline,
        own: Collection[str] = (),
        has_figures: bool = True,
    ) -> Composition:
        """The `own` subjects are refitted for each variant, which brings their results."""
        course, subjects = self.config.course, self.subjects
        listings = [f"listings/{course.code}.j2"] if outline.has_listings else []
        templates = self.library.templates([*outline.templates, *listings])
        artifacts = {
            key: path for key, path in self.artifacts.items() if f"artifacts.{key}" in outline.subjects
        }
        images = {
            name: path for name, place in outline.images.items() if (path := self.library.image(name, place))
        }
        images |= {path: path for path in artifacts.values() if path.lower().endswith(IMAGE_SUFFIXES)}
        asked = {
            subject: kinds
            for subject, kinds in sorted(outline.subjects.items())
            if subject in subjects.results
        }
        inputs: dict[str, str] = {}
        for subject in (subject for subject in asked if subject not in own):
            results = (subjects.results[subject] | subjects.rows.get(subject, {})).items()
            inputs |= {
                f"{subject} {role}": path
                for role, path in results
                if outline.tries_scales or role != "scales"
            }
            for kind in subjects.kinds(subject, asked[subject]) if has_figures else ():
                inputs[f"figures {subject} {kind}"] = subjects.figure(subject, kind)
        compose = settings.Compose(
            name,
            template,
            title,
            Course(**course.model_dump(include={"title", "term", "code", "tolerance"})),
            templates,
            images,
            artifacts,
            self.library.fonts,
            {subject: subjects.about(subject) for subject in asked},
            outline.has_key,
            {
                subject: (subjects.dataset_of(subject) or "", subjects.model(subjects.models_in(subject)[0]))
                for subject in asked
                if subject in subjects.rows
            },
            [pins.seed(self.project.root, name, self.config.seed), name] * outline.shuffles,
            pins.shuffles(self.project.root, name).get("", []),
        )
        files = [
            *(OWN + name for name in templates.own),
            *images.values(),
            *artifacts.values(),
            *self.library.fonts,
        ]
        return Composition(compose, inputs, files)

    def note_shown(self, document: str, subjects: Collection[str]) -> None:
        for model in (model for subject in subjects for model in self.subjects.models_in(subject)):
            self.shown[self.config.models[model].data].setdefault(model, []).append(document)

    def composed(self, name: str, composition: Composition, place: str | None) -> Job:
        return self.graph.add(
            "compose", composition.settings, composition.inputs, composition.files, place, document=name
        )

    def _set(
        self,
        name: str,
        paths: list[str],
        owner: str,
        composition: Composition,
        place: str | None,
        links: dict[str, str],
    ) -> Job:
        tree = self.composed(name, composition, place)
        printed = {"PDF": f"{paths[0].rpartition('/')[2]}.pdf"} if can_print() else {}
        index = {"All files": "../" * (paths[0].count("/") - 1) + "index.html"}
        web = settings.WebPage(**vars(self.pages["html"]), links=index | printed | links)
        for format, page in (self.pages | {"html": web}).items():
            job = self.graph.add(format, page, tree.outputs, self.page_files(format), place, document=name)
            self.graph.outputs |= {
                f"{path}.{format}": Output(job, "page", (owner,), format) for path in paths
            }
        return tree

    def handout(self, name: str, document: Document, outline: Outline) -> None:
        place, copy = (
            self.project.place("documents", name),
            self.composition(name, document.template, document.title, outline),
        )
        self.note_shown(name, copy.settings.subjects)
        folder, is_released = "private" if document.is_private else "public", document.key == "public"
        language, suffix = ("R", "R") if self.config.course.code == "r" else ("Python", "py")
        used = sorted(filter(None, {self.subjects.dataset_of(subject) for subject in copy.settings.subjects}))
        links = {f"{language} script": f"{name}.{suffix}"} if outline.has_listings else {}
        links |= {
            f"{each}.csv": f"{'../public/' * document.is_private}{each}.csv"
            for each in used
            if self.config.datasets[each].share
        }
        student, keys = self._set(name, [f"{folder}/{name}"], name, copy, place, links), []
        if outline.has_key:
            key = replace(copy, settings=replace(copy.settings, is_key=True))
            paths = [f"private/{name}-key", *[f"public/{name}-key"] * is_released]
            keys.append(self._set(f"{name}-key", paths, name, key, place, {}).outputs["tree"])
        students = [student.outputs["tree"]]
        self.trees[name] = Copies(students, keys, students, keys, not document.is_private, is_released)
        if outline.has_listings:
            script = self.graph.add(
                "listings", settings.Nothing(), student.outputs, document=name, suffix=suffix
            )
            self.graph.outputs[f"{folder}/{name}.{suffix}"] = Output(script, "code", (name,), None)

    def reports(self) -> None:
        outline = None
        for name, model in self.config.models.items():
            place, subject, folder = (
                self.project.place("models", name),
                f"models.{name}",
                f"private/analyses/{name}",
            )
            # Every report has the same outline, apart from its model.
            outline = outline or self.library.outline(REPORT, place, is_report=True)
            asked = {subject if each == REPORTED else each: kinds for each, kinds in outline.subjects.items()}
            asked[subject] = asked[subject] - _unlikely_figures(model)
            report = self.composition(
                name, REPORT, model.title, replace(outline, subjects=asked, tries_scales=True)
            )
            report.settings.model, report.settings.has_key = subject, True
            report.settings.subjects[subject] = self.subjects.about(subject, every_column=False)
            results = self.graph.job("results_json", model=name)
            self.graph.outputs[f"{folder}/results.json"] = Output(results, "results", (name,), None)
            others = [
                "results.json",
                *["predictions.csv"] * bool(model.predict_file),
                *["residuals.csv"] * model.residuals,
            ]
            self._set(
                f"{name}.report", [f"{folder}/report"], name, report, place, {each: each for each in others}
            )

    def share(self, name: str, rosters: Mapping[str, str]) -> str | None:
        """Students get the columns that the author listed or that a document uses, if there are any."""
        dataset, shown, root = self.config.datasets[name], self.shown[name], self.project.root
        file = self.graph.job("load", dataset=name).files[0]
        if (root / file).resolve() in {(root / roster).resolve() for roster in rosters.values()}:
            problem = f"{dataset.file} is a roster and must not be handed out. Remove `share`."
            raise self.project.error(problem, "datasets", name, "share")
        if not (dataset.columns or shown):
            return None
        share = settings.Share(
            sorted(dataset.columns), [self.subjects.model(model).analysis for model in sorted(shown)]
        )
        job = self.graph.add(
            "share",
            share,
            self.subjects.tables[name],
            place=self.project.place("datasets", name),
            dataset=name,
        )
        readers = tuple(document for documents in shown.values() for document in documents)
        self.graph.outputs[f"public/{name}.csv"] = Output(job, "csv", readers, None)
        return job.outputs["csv"]
