"""What the steps that run a template share."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from fitsheet import files, steps
from fitsheet import formatting as fmt
from fitsheet.describe.naming import Naming
from fitsheet.jobs import Job
from fitsheet.render import leaks
from fitsheet.render.compose import compose
from fitsheet.render.draft import Draft
from fitsheet.render.gradebook import answer_rows
from fitsheet.render.model_view import ModelResults, ModelView
from fitsheet.render.other_views import ComparisonView, SimulationView
from fitsheet.render.sandbox import Record
from fitsheet.render.studio import Draw, Studio
from fitsheet.results.comparison import Comparison, Search
from fitsheet.results.diagnostics import Diagnostics
from fitsheet.results.fit import FitResult
from fitsheet.results.plots import PlotData
from fitsheet.results.simulation import Scenarios
from fitsheet.steps import stored

_SIGNED_NUMBER = re.compile(r"[−-]?\d(?:[\d,]*\d)?(?:\.\d+)?")


class Author:
    """Composes a job's template with the results among the job's inputs."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.warnings: dict[str, None] = {}
        self.namings = {
            key: Naming(stored.read(job.inputs[f"{key}/fit"], FitResult), about["columns"], about["case"])
            for key, about in job.settings["subjects"].items()
            if "columns" in about
        }

    def compose(self, is_key: bool, draw: Draw | None = None) -> Draft:
        interprets = is_key or "model" in self.job.settings
        draft = compose(
            self.job.settings["content"], is_key, interprets, draw or self._cached_figure, self._views
        )
        draft.givens = sorted(leaks.givens(draft, self._inputs_as_printed()))
        draft.warnings = list(self.warnings)
        return draft

    def _cached_figure(self, subject: str, kind: str) -> list[dict[str, str]]:
        figure = replace(self.job.figures[subject], part=kind)
        if not (figure.folder / f"{kind}.json").exists() or not figure.marker.exists():
            steps.run(figure)
        self.warnings |= dict.fromkeys(files.read_json(figure.marker)["warnings"])
        panels = files.read_json(figure.folder / f"{kind}.json")
        return [panel | {"svg": (figure.folder / panel["file"]).read_text("utf-8")} for panel in panels]

    def _views(self, studio: Studio) -> dict[str, Any]:
        sections = {section: Record() for section in ("models", "comparisons", "simulations")}
        for key, about in self.job.settings["subjects"].items():
            section, _, name = key.partition(".")
            sections[section][name] = self._view(key, about, studio)
        return sections | (
            {"model": sections["models"][self.job.settings["model"].partition(".")[2]]}
            if "model" in self.job.settings
            else {}
        )

    def _view(self, key: str, about: dict[str, Any], studio: Studio) -> object:
        section, _, name = key.partition(".")
        folders = {
            role.partition("/")[2]: folder
            for role, folder in self.job.inputs.items()
            if role.startswith(f"{key}/")
        }
        if section == "simulations":
            runs = [stored.read(folders[law], Scenarios) for law in about["simulation"]["errors"]]
            return SimulationView(name, about["simulation"], about["seed"], runs, studio)
        if section == "comparisons":
            return ComparisonView(
                name, stored.read(folders["compare"], Comparison), self.namings[key], studio
            )
        diagnostics = stored.read(folders["diagnose"], Diagnostics)
        plots = partial(stored.read, folders["diagnose"], PlotData)
        search = stored.read(folders["transform"], Search) if "transform" in folders else None
        return ModelView(
            ModelResults(
                name, self.namings[key], diagnostics, plots, search, about["file"], about["command"]
            ),
            studio,
        )

    def _inputs_as_printed(self) -> Iterator[str]:
        """Numbers that come from the config or describe the data, and so answer nothing."""
        yield " ".join(self.job.settings.get("student", {}).values())
        yield " ".join(self.job.settings["content"]["course"].values())
        for about in self.job.settings["subjects"].values():
            settings = about.get("simulation", {}).values()
            yield " ".join(
                fmt.exact(each)
                for value in settings
                for each in (value if isinstance(value, list | tuple) else [value])
                if isinstance(each, int | float)
            )
            yield fmt.percent(about.get("simulation", {}).get("level"))
        for naming in self.namings.values():
            fit = naming.fit
            yield (
                f"{fit.formula} {fit.subset} {fit.n} {fit.usage.source.rows} {fit.usage.filtered_out} "
                f"{fit.level} {fit.alpha} {naming.level}"
            )
            yield from (naming.point(point.at) for point in (*fit.predictions, *fit.practice))
            yield from (naming.span(each.name) for each in fit.predictors if each.minimum is not None)
            yield from (
                f"{naming.label(name)} {naming.unit(name)} {naming.setting(name, 'description')}"
                for name in naming.columns
            )


def answers(key: Draft, document: str) -> dict[str, str]:
    """A key's answers, for telling the author which ones a rebuild changed."""
    facts = {
        f"{document}, question {row['question']}, {row['item']}": row["answer"] for row in answer_rows(key)
    }
    with_blanks = {node.data["number"] for node in key.find("field")}
    for index, node in enumerate(key.find("solution"), 1):
        if node.data["number"] not in with_blanks or not node.data["number"]:
            numbers = _SIGNED_NUMBER.findall(key.plain(node.data["body"], ("image", "maths")))
            label = f"question {node.data['number']}" if node.data["number"] else f"answer {index}"
            facts[f"{document}, {label}"] = "; ".join(numbers)
    return facts


def refuse_own_leaks(job: Job, student: Draft, key: Draft, file: str, finished_text: str = "") -> None:
    """Check a variant.

    A number typed into the template is the same for everyone, so matches an answer only by chance.
    """
    content = job.settings["content"]
    typed = leaks.spellings("\n".join(text for text, _ in content["sources"].values()))
    text = "\n".join([student.plain(student.title + student.body), finished_text])
    leaks.refuse(leaks.Secrets.of(key).find(text, {*student.givens, *typed}), file, content["name"])
