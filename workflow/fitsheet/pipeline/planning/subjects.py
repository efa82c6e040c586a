"""The jobs that compute: reading data sets, fitting and comparing models, and running simulations.

A subject is a data set, model, comparison or simulation, under a template's name, such as "models.birds".
"""

from collections.abc import Iterable
from functools import partial
from pathlib import PurePosixPath
from typing import TypeVar, cast

from fitsheet.config.project import Project
from fitsheet.config.schema import Analysis, Labels, Reading, Section
from fitsheet.pipeline import settings
from fitsheet.pipeline.graph import Graph, Output
from fitsheet.pipeline.job import PathsByRole
from fitsheet.pipeline.planning.groups import GroupJobs, add_group_fits
from fitsheet.pipeline.report_command import report_command
from fitsheet.record.store import Seal

SectionT = TypeVar("SectionT", bound=Section)


class Subjects:
    """Adds the jobs of every data set and subject to the graph, and says where their results will be."""

    def __init__(self, project: Project, graph: Graph, seals: Iterable[Seal] = ()) -> None:
        self.project = project
        self.config = project.config
        self.graph = graph
        self._seals = list(seals)
        # By data set: its typed table, and the account of how the file was read.
        self.tables = {name: self._add_dataset(name) for name in self.config.datasets}
        # By subject: its saved results.
        self.results = {f"datasets.{name}": table for name, table in self.tables.items()}
        # By subject, for models only: the files from which the fit can be restored with its rows.
        self.refit_inputs: dict[str, PathsByRole] = {}
        # By model: the file that shows it to meet its conditions, if it has any.
        self.met: dict[str, PathsByRole] = {}
        # The jobs of each model that has `by`.
        self.groups: dict[str, GroupJobs] = {}
        for name, model in self.config.models.items():
            if model.by:
                self._add_groups(name, model.by)
            else:
                self._add_model(name)
        for name in self.config.comparisons:
            self._add_comparison(name)
        for name in self.config.simulations:
            self._add_simulation(name)

    def models_in(self, subject: str) -> list[str]:
        """Return the names of the models that a subject consists of, if any."""
        section, _, name = subject.partition(".")
        if section == "models":
            return [name]
        if section == "comparisons":
            return self.config.comparisons[name]
        return []

    def dataset_of(self, subject: str) -> str | None:
        """Return the name of the data set that a subject is or is fitted to, if it has one."""
        if subject.startswith("datasets."):
            return subject.removeprefix("datasets.")
        models = self.models_in(subject)
        return self.config.models[models[0]].data if models else None

    def data_file(self, dataset: str) -> str:
        """Return the path of a data set's file in the project."""
        return self.graph.job("load", dataset=dataset).files[0]

    def model_settings(self, name: str) -> settings.Model:
        """Return the part of the config that decides a model's numbers."""
        return settings.Model(_narrowed(self.config.models[name], to=Analysis), self.labels(name).levels)

    def comparison_settings(self, name: str) -> settings.Compare:
        """Return a comparison's models, and its level: the first `band_level`, or else the first `level`."""
        members = self.config.comparisons[name]
        models = [self.config.models[member] for member in members]
        band_levels = [model.band_level for model in models if model.band_level]
        level = band_levels[0] if band_levels else models[0].level
        return settings.Compare([(member, self.model_settings(member)) for member in members], level)

    def labels(self, model_name: str) -> Labels:
        """Return the labels of just the columns that a model uses, so that no other label reruns its jobs."""
        model = self.config.models[model_name]
        dataset = self.config.datasets[model.data]
        used = {header.casefold() for header in model.columns}
        uses_all = "." in used
        columns = {
            header: column
            for header, column in dataset.columns.items()
            if uses_all or header.casefold() in used
        }
        return Labels(case=dataset.case, columns=columns)

    def description(self, subject: str, every_column: bool = True) -> settings.Subject:
        """Return what a template is told of a subject, beyond its results.

        With `every_column`, a model also gets the labels of the columns that it does not use.
        """
        section, _, name = subject.partition(".")
        if section == "simulations":
            simulation = settings.Simulate(name, self.config.simulations[name], self.config.seed)
            return settings.Subject(simulation=simulation)
        if section == "comparisons":
            return settings.Subject(labels=self.labels(self.models_in(subject)[0]))
        if section == "datasets":
            dataset = self.config.datasets[name]
            return settings.Subject(_narrowed(dataset, to=Labels), f"{name}.csv" if dataset.share else None)
        model = self.config.models[name]
        dataset = self.config.datasets[model.data]
        return settings.Subject(
            labels=_narrowed(dataset, to=Labels) if every_column else self.labels(name),
            file=f"{model.data}.csv" if dataset.share else None,
            command=report_command(dataset, model),
        )

    def place_of_setting(self, model_name: str, setting: str) -> str | None:
        """Find the config's line for a key of a model, or for a condition, which is known by its text."""
        conditions = self.config.models[model_name].require
        key = ("require", conditions.index(setting)) if setting in conditions else (setting,)
        return self.project.place("models", model_name, *key)

    def _add_dataset(self, name: str) -> PathsByRole:
        dataset = self.config.datasets[name]
        file = self.project.path(dataset.file, "datasets", name, "file")
        load = settings.Load(file, _narrowed(dataset, to=Reading), label=dataset.file)
        readings = [seal.readings[name] for seal in self._seals if name in seal.readings]
        load.issued_by = min((release for release, _ in readings), default="")
        load.is_as_first_issued = any(needs_order for _, needs_order in readings)
        place = self.project.place("datasets", name)
        return self.graph.add("load", load, files=[file], place=place, dataset=name).outputs

    def _add_model(self, name: str) -> None:
        model = self.model_settings(name)
        place = self.project.place("models", name)
        table = self.tables[self.config.models[name].data]

        fit = self.graph.add("fit", model, table, place=place, model=name)
        fit.place_of_setting = partial(self.place_of_setting, name)
        diagnose = self.graph.add("diagnose", model, table | fit.outputs, place=place, model=name)
        results = {"fit": fit.outputs["fit"], "diagnostics": diagnose.outputs["diagnostics"]}
        transform = self.graph.add("transform", model, table | results, place=place, model=name)
        self.met[name] = self._add_conditions(name, table | fit.outputs | results)
        results |= transform.outputs | self.met[name]
        self.graph.add("results_json", self.labels(name), results, model=name)

        self.results[f"models.{name}"] = results | diagnose.outputs
        self.refit_inputs[f"models.{name}"] = table | {"solution": fit.outputs["solution"]}
        self._add_exports(name)

    def _add_groups(self, name: str, by: str) -> None:
        table = self.tables[self.config.models[name].data]
        by_group = settings.ByGroup(self.model_settings(name), by.strip("`"))
        jobs = self.groups[name] = add_group_fits(self.graph, self.project, name, by_group, table)
        for job in jobs.all:
            job.place_of_setting = partial(self.place_of_setting, name)
        self.results[f"models.{name}"] = jobs.overview.outputs

    def _add_conditions(self, name: str, inputs: PathsByRole) -> PathsByRole:
        conditions = self.config.models[name].require
        if not conditions:
            return {}
        require = settings.Require(self.model_settings(name), conditions)
        job = self.graph.add("require", require, inputs, place=self.project.place("models", name), model=name)
        job.place_of_setting = partial(self.place_of_setting, name)
        return job.outputs

    def _add_exports(self, name: str) -> None:
        """Add residuals.csv and predictions.csv, where the config asks for them."""
        model = self.config.models[name]
        place = self.project.place("models", name)
        inputs = self.refit_inputs[f"models.{name}"]
        jobs = []
        if model.residuals:
            jobs.append(
                self.graph.add("residuals", self.model_settings(name), inputs, place=place, model=name)
            )
        if model.predict_file:
            file = self.project.path(model.predict_file, "models", name, "predict_file")
            reading = _narrowed(self.config.datasets[model.data], to=Reading)
            predict = settings.Predict(self.model_settings(name), file, reading, label=model.predict_file)
            inputs = inputs | {"diagnostics": self.results[f"models.{name}"]["diagnostics"]}
            jobs.append(self.graph.add("predict", predict, inputs, [file], place, model=name))
        for job in jobs:
            file_name = PurePosixPath(job.outputs["csv"]).name
            self.graph.outputs[f"private/analyses/{name}/{file_name}"] = Output(job, "csv", owners=(name,))

    def _add_comparison(self, name: str) -> None:
        first_model = self.config.comparisons[name][0]
        inputs = dict(self.tables[self.config.models[first_model].data])
        for member in self.config.comparisons[name]:
            inputs |= {f"{member} {role}": path for role, path in self.met[member].items()}
        place = self.project.place("comparisons", name)
        job = self.graph.add("compare", self.comparison_settings(name), inputs, place=place, comparison=name)
        first_fit = self.results[f"models.{first_model}"]["fit"]
        self.results[f"comparisons.{name}"] = job.outputs | {"fit": first_fit}

    def _add_simulation(self, name: str) -> None:
        """Each distribution of errors has a job of its own, so adding one reruns none of the others."""
        simulation = self.config.simulations[name]
        results = {}
        for distribution in simulation.errors:
            narrowed = simulation.model_copy(update={"errors": [distribution]})
            simulate = settings.Simulate(name, narrowed, self.config.seed)
            job = self.graph.add("simulate", simulate, simulation=name, errors=distribution)
            results[distribution] = job.outputs["scenarios"]
        self.results[f"simulations.{name}"] = results


def _narrowed(section: Section, to: type[SectionT]) -> SectionT:
    """Copy just those keys of a config section that one of its base classes defines."""
    values = {key: getattr(section, key) for key in to.model_fields}
    return cast(SectionT, to.model_construct(**values))
