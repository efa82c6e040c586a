"""The jobs that compute: data sets, models, comparisons and simulations, and their figures.

A subject is one of the last three, named as a template names it, such as "models.birds".
"""

from collections.abc import Collection
from functools import partial
from typing import Any

from fitsheet.config.loading import Project
from fitsheet.config.schema import Analysis, Dataset, Labels, Reading
from fitsheet.formatting import plain
from fitsheet.pipeline import settings
from fitsheet.pipeline.graph import Graph, Output
from fitsheet.results.plots import MODEL_FIGURES


class Subjects:
    def __init__(self, project: Project, graph: Graph, fonts: list[str]) -> None:
        self.project, self.config, self.graph, self.fonts = project, project.config, graph, fonts
        self.tables = {name: self._load(name) for name in self.config.datasets}
        # What restores each model's fit.
        self.rows: dict[str, dict[str, str]] = {}
        # The saved results of each subject, by role.
        self.results = {f"models.{name}": self._model(name) for name in self.config.models}
        self.results |= {f"comparisons.{name}": self._comparison(name) for name in self.config.comparisons}
        self.results |= {f"simulations.{name}": self._simulation(name) for name in self.config.simulations}

    def _load(self, name: str) -> dict[str, str]:
        dataset = self.config.datasets[name]
        file = self.project.path(dataset.file, "datasets", name, "file")
        load = settings.Load(file, _only(Reading, dataset), dataset.file)
        return self.graph.add(
            "load", load, files=[file], place=self.project.place("datasets", name), dataset=name
        ).outputs

    def _model(self, name: str) -> dict[str, str]:
        model, place = self.model(name), self.project.place("models", name)
        table = self.tables[self.config.models[name].data]
        job = self.graph.add("fit", model, table, place=place, model=name)
        job.locate, fit = partial(self.project.place, "models", name), job.outputs
        checks = self.graph.add("diagnose", model, table | fit, place=place, model=name).outputs
        found = {"fit": fit["fit"], "diagnostics": checks["diagnostics"]}
        found |= self.graph.add("transform", model, table | found, place=place, model=name).outputs
        self.rows[f"models.{name}"] = table | {"solution": fit["solution"]}
        self.graph.add("results_json", self.labels(name), found, model=name)
        self._exports(name, table | {"solution": fit["solution"]}, checks["diagnostics"])
        return found | checks

    def _exports(self, name: str, inputs: dict[str, str], diagnostics: str) -> None:
        asked, place, jobs = self.config.models[name], self.project.place("models", name), []
        if asked.residuals:
            jobs.append(self.graph.add("residuals", self.model(name), inputs, place=place, model=name))
        if asked.predict_file:
            file = self.project.path(asked.predict_file, "models", name, "predict_file")
            reading = _only(Reading, self.config.datasets[asked.data])
            wanted = settings.Predict(self.model(name), file, reading, asked.predict_file)
            inputs = inputs | {"diagnostics": diagnostics}
            jobs.append(self.graph.add("predict", wanted, inputs, [file], place, model=name))
        for job in jobs:
            path = f"private/analyses/{name}/{job.outputs['csv'].rpartition('/')[2]}"
            self.graph.outputs[path] = Output(job, "csv", (name,), None)

    def _comparison(self, name: str) -> dict[str, str]:
        first = self.config.comparisons[name][0]
        table, place = self.tables[self.config.models[first].data], self.project.place("comparisons", name)
        job = self.graph.add("compare", self.comparison(name), table, place=place, comparison=name)
        return job.outputs | {"fit": self.results[f"models.{first}"]["fit"]}

    def _simulation(self, name: str) -> dict[str, str]:
        simulation, results = self.config.simulations[name], {}
        for errors in simulation.errors:
            one = settings.Simulate(
                name, simulation.model_copy(update={"errors": [errors]}), self.config.seed
            )
            results[errors] = self.graph.add("simulate", one, simulation=name, errors=errors).outputs[
                "scenarios"
            ]
        return results

    def model(self, name: str) -> settings.Model:
        levels = {key: column.levels for key, column in self.labels(name).columns.items() if column.levels}
        return settings.Model(_only(Analysis, self.config.models[name]), levels)

    def comparison(self, name: str) -> settings.Compare:
        members = {member: self.config.models[member] for member in self.config.comparisons[name]}
        levels = [*(model.band_level for model in members.values()), next(iter(members.values())).level]
        return settings.Compare(
            [(member, self.model(member)) for member in members], next(filter(None, levels))
        )

    def labels(self, name: str) -> Labels:
        """Of the columns that a model uses, so that labelling another leaves it alone."""
        model = self.config.models[name]
        dataset, used = self.config.datasets[model.data], {column.casefold() for column in model.columns}
        columns = {key: column for key, column in dataset.columns.items() if used & {".", key.casefold()}}
        return Labels(case=dataset.case, columns=columns)

    def models_in(self, subject: str) -> list[str]:
        section, _, name = subject.partition(".")
        return (
            [name]
            if section == "models"
            else self.config.comparisons[name]
            if section == "comparisons"
            else []
        )

    def dataset_of(self, subject: str) -> str | None:
        return next((self.config.models[model].data for model in self.models_in(subject)), None)

    def about(self, subject: str, every_column: bool = True) -> settings.Subject:
        section, _, name = subject.partition(".")
        if section == "simulations":
            return settings.Subject(
                simulation=settings.Simulate(name, self.config.simulations[name], self.config.seed)
            )
        if section == "comparisons":
            return settings.Subject(self.labels(self.models_in(subject)[0]))
        dataset = self.config.datasets[data := self.config.models[name].data]
        labels = _only(Labels, dataset) if every_column else self.labels(name)
        return settings.Subject(
            labels,
            f"{data}.csv" if dataset.share else None,
            report_command(dataset, self.config.models[name]),
        )

    def kinds(self, subject: str, asked: Collection[Any]) -> list[str]:
        """The figures worth drawing ahead, given what a template's outline found."""
        section, _, name = subject.partition(".")
        if section == "simulations":
            return [
                errors for errors in self.config.simulations[name].errors if errors in asked or ... in asked
            ]
        known = MODEL_FIGURES if section == "models" else ("coverage",)
        return [kind for kind in known if kind in asked or (None in asked and kind == known[0])]

    def figures(self, kinds: dict[str, list[str]]) -> settings.Figures:
        models = (subject for subject in kinds if subject.startswith("models."))
        return settings.Figures(
            kinds, {each: self.labels(self.models_in(each)[0]) for each in models}, self.fonts
        )

    def figure(self, subject: str, kind: str) -> str:
        section, _, name = subject.partition(".")
        roles = {"models": ("fit", "diagnostics", "plots"), "comparisons": ("comparison",)}.get(
            section, (kind,)
        )
        inputs = {f"{subject} {role}": self.results[subject][role] for role in roles}
        job = self.graph.add(
            "draw_figure",
            self.figures({subject: [kind]}),
            inputs,
            self.fonts,
            section=section,
            subject=name,
            kind=kind,
        )
        return job.outputs["figures"]


def report_command(dataset: Dataset, model: Analysis) -> list[str]:
    """The command that reports on a model, without its formula."""
    options = model.model_dump(
        include={"family", "where", "weights", "order", "cluster", "level"}, exclude_defaults=True
    )
    options |= dataset.model_dump(include=set(Reading.model_fields), exclude_defaults=True)
    options["at"] = [
        ",".join(f"{key}={value}" for key, value in sorted(point.items())) for point in model.predict
    ]
    options["inverse"] = [",".join(map(plain, readings)) for readings in model.inverse or ()]
    command = ["fitsheet", "report", dataset.file]
    for key, values in options.items():
        flag = f"--{key.replace('_', '-')}"
        for value in map(str, values if isinstance(values, list) else [values]):
            command += [f"{flag}={value}"] if value.startswith("-") else [flag, value]
    return command


def _only(section: Any, settings: Any) -> Any:
    """The part of some settings that a base class of theirs defines."""
    return section.model_construct(**{key: getattr(settings, key) for key in section.model_fields})
