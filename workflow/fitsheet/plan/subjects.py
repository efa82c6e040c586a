"""The jobs that compute: data sets, models, comparisons and simulations."""

from dataclasses import dataclass, field
from typing import Any

from fitsheet import files
from fitsheet.config.loading import Project
from fitsheet.config.schema import Analysis, Model, Reading
from fitsheet.formula.expression import names
from fitsheet.formula.parser import parse
from fitsheet.jobs import MODEL_FIGURES, Job
from fitsheet.plan.graph import Graph


@dataclass
class Subject:
    """Something that a template can show."""

    # What a document needs to know about it, and the jobs whose results it reads.
    about: dict[str, Any]
    results: dict[str, Job]
    figure: Job
    kinds: tuple[str, ...]
    search: Job | None = None
    datasets: list[str] = field(default_factory=list)


class Subjects:
    def __init__(self, project: Project, graph: Graph, fonts: list[tuple[str, str]]) -> None:
        self.project = project
        self.config = project.config
        self.graph = graph
        self.fonts = fonts
        self.hashes: dict[str, str] = {}
        self.tables = {name: self._load(name) for name in self.config.datasets}
        self.all = {f"models.{name}": self._model(name) for name in self.config.models}
        self.all |= {f"comparisons.{name}": self._comparison(name) for name in self.config.comparisons}
        self.all |= {f"simulations.{name}": self._simulation(name) for name in self.config.simulations}

    def _load(self, name: str) -> Job:
        dataset = self.config.datasets[name]
        path = self.project.file(dataset.file, "datasets", name, "file")
        sha256 = self.hashes[dataset.file] = files.file_sha256(path) or ""
        reading = dataset.model_dump(include=set(Reading.model_fields))
        settings = {"file": dataset.file, "path": str(path), "sha256": sha256, "reading": reading}
        return self.graph.add("load", name, settings, place=self.project.place("datasets", name))

    def analysis(self, name: str) -> dict[str, Any]:
        """What decides a model's numbers. Titles, labels and units do not."""
        model = self.config.models[name]
        used = self._columns_used(model)
        levels = {
            key: column.levels
            for key, column in self.config.datasets[model.data].columns.items()
            if column.levels and (used is None or key.casefold() in used)
        }
        return {"analysis": model.model_dump(include=set(Analysis.model_fields)), "levels": levels}

    @staticmethod
    def _columns_used(model: Model) -> set[str] | None:
        """None if a dot makes it every column."""
        expressions = (parse(text) for text in (model.formula, model.where, model.weights) if text)
        used = {name.casefold() for expression in expressions for name in names(expression)}
        if "." in used:
            return None
        return used | {model.order.casefold()} if model.order else used

    def naming(self, name: str, every_column: bool = False) -> dict[str, Any]:
        model = self.config.models[name]
        dataset = self.config.datasets[model.data]
        used = None if every_column else self._columns_used(model)
        columns = {
            key: column.model_dump()
            for key, column in dataset.columns.items()
            if used is None or key.casefold() in used
        }
        return {"columns": columns, "case": dataset.case}

    def shared_columns(self, dataset: str) -> list[str]:
        """Students get the columns that the config mentions, and no others."""
        used = [self._columns_used(model) for model in self.config.models.values() if model.data == dataset]
        mentioned = {name.casefold() for name in self.config.datasets[dataset].columns}
        return (
            ["."] if None in used or not (used or mentioned) else sorted(mentioned.union(*filter(None, used)))
        )

    def model_subject(
        self, name: str, job_name: str, results: dict[str, Job], search: Job, file: str | None
    ) -> Subject:
        figure = self.graph.add(
            "figure", job_name, {"section": "models", "fonts": self.fonts, **self.naming(name)}, results
        )
        about = {**self.naming(name, every_column=True), "file": file, "command": self._command(name)}
        return Subject(about, results, figure, MODEL_FIGURES, search)

    def _model(self, name: str) -> Subject:
        model, place = self.config.models[name], self.project.place("models", name)
        table, settings = self.tables[model.data], self.analysis(name)
        fit = self.graph.add("fit", name, settings, {"table": table}, place)
        diagnose = self.graph.add("diagnose", name, settings, {"table": table, "fit": fit}, place)
        # Waiting for the diagnosis keeps two copies of a large table from being in memory at once.
        search = self.graph.add(
            "transform", name, settings, {"table": table, "fit": fit}, place, after=[diagnose]
        )
        file = f"{model.data}.csv" if self.config.datasets[model.data].share else None
        subject = self.model_subject(name, name, {"fit": fit, "diagnose": diagnose}, search, file)
        subject.datasets = [model.data]
        return subject

    def _command(self, name: str) -> list[str]:
        """The command that reports on this model, without its formula."""
        model = self.config.models[name]
        dataset = self.config.datasets[model.data]
        options = model.model_dump(include={"where", "weights", "order", "level"}, exclude_defaults=True)
        options |= dataset.model_dump(include=set(Reading.model_fields), exclude_defaults=True)
        options["at"] = [
            ",".join(f"{key}={value}" for key, value in sorted(point.items())) for point in model.predict
        ]
        command = ["fitsheet", "report", dataset.file]
        for key, values in options.items():
            flag = f"--{key.replace('_', '-')}"
            for value in map(str, values if isinstance(values, list) else [values]):
                command += [f"{flag}={value}"] if value.startswith("-") else [flag, value]
        return command

    def _comparison(self, name: str) -> Subject:
        members = self.config.comparisons[name]
        first = self.config.models[members[0]]
        levels = [self.config.models[member].band_level for member in members]
        settings = {
            "models": [[member, self.analysis(member)] for member in members],
            "level": next(filter(None, levels), first.level),
        }
        compare = self.graph.add(
            "compare",
            name,
            settings,
            {"table": self.tables[first.data]},
            self.project.place("comparisons", name),
        )
        figure = self.graph.add(
            "figure",
            f"{name}.comparison",
            {"section": "comparisons", "fonts": self.fonts},
            {"compare": compare},
        )
        results = {"compare": compare, "fit": self.all[f"models.{members[0]}"].results["fit"]}
        return Subject(self.naming(members[0]), results, figure, ("coverage",))

    def _simulation(self, name: str) -> Subject:
        simulation, seed = self.config.simulations[name].model_dump(), self.config.seed
        runs = {
            law: self.graph.add(
                "simulate",
                f"{name}.{law}",
                {"simulation": simulation | {"errors": [law]}, "seed": seed, "name": name},
            )
            for law in simulation["errors"]
        }
        figure = self.graph.add(
            "figure", f"{name}.simulation", {"section": "simulations", "fonts": self.fonts}, runs
        )
        return Subject({"simulation": simulation, "seed": seed}, runs, figure, tuple(runs))
