"""A comparison and a simulation as a template sees them. docs/templates.md lists everything public here."""

import math
from collections.abc import Mapping
from typing import Any

from markupsafe import Markup

from fitsheet import formatting as fmt
from fitsheet.describe import advice
from fitsheet.describe import simulation as prose
from fitsheet.describe.naming import Naming
from fitsheet.describe.verdicts import worst_coverage
from fitsheet.distributions import DISTRIBUTIONS
from fitsheet.render.comparison_tables import ComparisonTables
from fitsheet.render.listings import simulation_listing
from fitsheet.render.sandbox import Record
from fitsheet.render.studio import Studio, choose
from fitsheet.render.tables import Answer, Table
from fitsheet.render.text import protect
from fitsheet.results.comparison import Comparison
from fitsheet.results.simulation import IntervalRecord, Scenario, Scenarios


class ComparisonView:
    def __init__(self, name: str, comparison: Comparison, naming: Naming, studio: Studio) -> None:
        self._comparison, self._naming, self._studio = comparison, naming, studio
        self.name = name
        self.n = comparison.n
        self.level = comparison.level
        self.better = comparison.better or ""
        self.models = [
            Record.of(model.model_dump() | {"formula": protect(model.formula)}) for model in comparison.models
        ]

    def table(
        self, kind: str = "fit", caption: str | None = None, id: str | None = None, blank: bool = False
    ) -> Markup:
        table = choose(kind, "table", ComparisonTables(self._comparison, self._naming.y_unit))()
        return self._studio.table(table, caption, id, blank)

    def figure(self, kind: str = "coverage", caption: str | None = None, id: str | None = None) -> Markup:
        default = choose(
            kind,
            "figure",
            {"coverage": f"Coverage of each model’s {fmt.percent(self.level)} prediction interval."},
        )
        content = self._studio.panels(f"comparisons.{self.name}", kind, lambda _: self._coverage())
        return self._studio.sheet.set_figure(content, self._studio.sheet.caption(caption, default), id)

    def say(self, topic: str = "better") -> str:
        return protect(choose(topic, "topic", {"better": self._better, "coverage": self._coverage})())

    def _better(self) -> str:
        first, *others = self._comparison.models
        most_accurate = min(self._comparison.models, key=lambda model: model.mae or math.inf)
        also = ""
        if most_accurate.name not in (first.name, self.better):
            error = self._naming.amount(most_accurate.mae)
            also = f" The smallest average error, {error}, is that of {most_accurate.formula}."
        if better := next((model for model in others if model.name == self.better), None):
            return (
                f"The model {better.formula} is clearly better than {first.formula}. "
                f"{advice.contrast(better, first, self._naming)}{also}"
            )
        return f"No other model is clearly better than {first.formula}.{also}"

    def _coverage(self) -> str:
        return " ".join(
            f"The {fmt.percent(self.level)} prediction interval of {model.formula} covers "
            f"{fmt.percent(model.coverage.overall, 1)} "
            f"of rows overall, and at worst {worst_coverage(model.coverage)}."
            for model in self._comparison.models
            if model.coverage
        )


class SimulationView:
    def __init__(
        self, name: str, settings: Mapping[str, Any], seed: int, runs: list[Scenarios], studio: Studio
    ) -> None:
        self._settings, self._seed, self._studio = settings, seed, studio
        self._by_law = {run.scenarios[0].law: run.scenarios for run in runs}
        self.name, self.x0, self.sizes = name, runs[0].x0, list(settings["n"])
        self.level = settings["level"]
        self.replicates = settings["replicates"]
        self.x_range = list(settings["x_range"])
        self.intercept = settings["intercept"]
        self.slope = settings["slope"]
        self.sigma = settings["sigma"]
        self.mc_se = max(
            record.coverage.mc_se for run in runs for each in run.scenarios for record in (each.ci, each.pi)
        )
        self.laws = [self._law(law, scenarios) for law, scenarios in self._by_law.items()]

    def _law(self, law: str, scenarios: list[Scenario]) -> Record:
        def result(record: IntervalRecord) -> Record:
            return Record(
                coverage=record.coverage.value,
                above=record.miss_above.value,
                below=record.miss_below.value,
                width=record.mean_width,
                off=prose.departure(record, self.level),
                shape=prose.describe_shape(record.errors),
            )

        runs = [
            Record(n=each.n, ci=result(each.ci), pi=result(each.pi))
            for each in sorted(scenarios, key=lambda each: each.n)
        ]
        off = any(run[kind]["off"] for run in runs for kind in ("ci", "pi"))
        return Record(
            name=law,
            label=protect(DISTRIBUTIONS[law].label),
            shape=DISTRIBUTIONS[law].shape,
            runs=runs,
            off=off,
        )

    def table(
        self, kind: str = "coverage", caption: str | None = None, id: str | None = None, blank: bool = False
    ) -> Markup:
        shares = choose(
            kind, "table", {"coverage": ["coverage"], "misses": ["coverage", "miss_above", "miss_below"]}
        )
        titles = {"coverage": "Covers", "miss_above": "Target above", "miss_below": "Target below"}
        rows = [
            [
                fmt.sentence_case(DISTRIBUTIONS[each.law].label),
                f"{each.n:,}",
                *(
                    Answer(fmt.percent(getattr(record, share).value, 1))
                    for record in (each.ci, each.pi)
                    for share in shares
                ),
            ]
            for scenarios in self._by_law.values()
            for each in scenarios
        ]
        header = ["Errors", "n", *[titles[share] for share in shares] * 2]
        groups = {2 + index: "CI" if index < len(shares) else "PI" for index in range(2 * len(shares))}
        if kind == "coverage":
            header, groups = ["Errors", "n", "CI covers", "PI covers"], {}
        default = (
            f"Coverage of the {fmt.percent(self.level)} interval for the mean (CI) and prediction "
            "interval (PI)."
        )
        note = (
            f"From {self.replicates:,} samples each. "
            f"The Monte Carlo standard error is at most {fmt.number(100 * self.mc_se, 2)} points."
        )
        return self._studio.table(Table(header, rows, default, note, groups=groups), caption, id, blank)

    def figure(self, law: str, caption: str | None = None, id: str | None = None) -> Markup:
        by_size = {str(each.n): each for each in choose(law, "error law", self._by_law)}

        def interpret(topic: str) -> str:
            kind, n = topic.split()
            return f"It is {prose.describe_shape(getattr(by_size[n], kind).errors)}."

        default = (
            f"Sampling distributions with {DISTRIBUTIONS[law].label} errors. Solid curves are density estimates; "
            "dashed curves and lines are normal."
        )
        content = self._studio.panels(f"simulations.{self.name}", law, interpret)
        return self._studio.sheet.set_figure(content, self._studio.sheet.caption(caption, default), id)

    def say(self, topic: str, law: str) -> str:
        scenarios = choose(law, "error law", self._by_law)
        topics = {
            "coverage": lambda: prose.coverage(scenarios, self.level),
            "shapes": lambda: prose.shapes(scenarios),
        }
        return protect(choose(topic, "topic", topics)())

    def code(self) -> Markup:
        laws = {law: getattr(DISTRIBUTIONS[law], self._studio.language) for law in self._by_law}
        listing = simulation_listing(self.name, self._settings, self.x0, self._seed)
        return self._studio.code(["simulation"], ["simulation"], listing, laws)
