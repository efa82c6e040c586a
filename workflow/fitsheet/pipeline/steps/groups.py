"""The steps that fit a model with `by`: they settle what the groups share, analyse each, and compare them."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from fitsheet.data.groups import find_groups
from fitsheet.data.selection import select
from fitsheet.data.table import Table
from fitsheet.errors import InputError, blaming
from fitsheet.pipeline.settings import AnalyseGroups, ByGroup, Model
from fitsheet.pipeline.steps import Files, exports
from fitsheet.pipeline.steps.group_files import GroupFiles, files_by_group, model_of_group
from fitsheet.results.fit import FitResult
from fitsheet.results.groups import Group, GroupResult, Overview, Split
from fitsheet.stats.diagnostics.diagnose import diagnose
from fitsheet.stats.estimation.fit import Fit
from fitsheet.stats.estimation.solvers import fit_model
from fitsheet.stats.groups.common_contrasts import contrasts_of, estimate_in_group, steps_of
from fitsheet.stats.groups.common_errors import common_errors, own_errors, shared_units, with_common_errors
from fitsheet.stats.groups.equality import equality_test
from fitsheet.stats.inference.model import FittedModel
from fitsheet.stats.plots.plot_data import plot_data
from fitsheet.stats.prediction.chosen_points import read_point
from fitsheet.stats.prediction.predict import predict
from fitsheet.stats.requirements import check_requirements
from fitsheet.stats.suggestions.related_rows import with_dependence
from fitsheet.stats.suggestions.transformations import search_alternatives
from fitsheet.stats.summary import summarise


def split(inputs: Files, outputs: Files, settings: ByGroup) -> None:
    """Find the groups and fit each by itself, to choose the errors and the comparisons that all will use."""
    table = _table(inputs, settings)
    groups, formula, ungrouped = find_groups(
        table, settings.model.analysis, settings.model.levels, settings.by
    )
    models = []
    choices = []
    failures = []
    for group in groups:
        try:
            model = with_dependence(_fit(table, model_of_group(settings.model, formula, group), steps={}))
            choices.append(own_errors(model))
            models.append(model)
        except InputError as error:
            group.problem = str(error)
            failures.append(error)
    if not models:
        raise _none_fitted(settings.by, groups, failures[0])

    errors = common_errors(choices)
    # The group with the most levels, and then the most rows, sets the comparisons.
    reference = max(models, key=lambda model: (len(model.fit.reported_columns), model.fit.n))
    Split(
        by=settings.by,
        formula=formula,
        groups=groups,
        ungrouped=ungrouped,
        errors=errors,
        shared_units=shared_units([model.fit.design.frame for model in models], errors),
        contrasts=contrasts_of(reference),
        steps=steps_of(reference),
    ).save(outputs["split"])


def analyse(inputs: Files, outputs: Files, settings: AnalyseGroups) -> None:
    """Save for each group of a batch what an ordinary model's jobs would, and its row of the overview."""
    analyst = _Analyst(inputs, settings)
    with GroupFiles(outputs["listing"]) as saved:
        for group in analyst.split.groups[settings.batch :: settings.batches]:
            folder = saved.folder_for(group.folder)
            analyst.analyse(group, folder).save(folder / "row.json")


def overview(inputs: Files, outputs: Files, settings: ByGroup) -> list[str]:
    """Gather the groups' rows and test whether they differ. Return a warning for each that has no fit."""
    split = Split.load(inputs["split"])
    saved = files_by_group(path for role, path in inputs.items() if role != "split")
    groups = [GroupResult.load(saved[group.folder]["row"]) for group in split.groups]
    result = Overview(
        **{key: getattr(split, key) for key in ("by", "formula", "ungrouped", "errors", "shared_units")},
        subset=settings.model.analysis.where,
        level=settings.model.analysis.level,
        groups=groups,
        equality=[None for _ in split.contrasts],
    )
    if not result.fitted:
        raise _none_fitted(split.by, split.groups, InputError(groups[0].problem or ""))
    if not split.shared_units:
        result.equality = [
            equality_test(result.estimates(contrast), split.errors.leading)
            for contrast in range(len(split.contrasts))
        ]
    outputs["overview"].write_text(
        f"{result.model_dump_json(indent=1, exclude_computed_fields=True)}\n", "utf-8"
    )

    # Wording takes its names for columns and levels from one fit.
    fullest = max(result.fitted, key=lambda group: (sum(map(bool, group.estimates)), group.n))
    FitResult.load(saved[fullest.folder]["fit"]).save(outputs["fit"])
    return list(_warnings(result))


def _warnings(overview: Overview) -> Iterator[str]:
    """A point that no group can predict at is a fault in the settings."""
    for index, problem in overview.fitted[0].unpredicted.items():
        if all(index in group.unpredicted for group in overview.fitted):
            raise InputError(problem, setting="predict")
    for group in overview.groups:
        name = _named(overview.by, group)
        if group.problem:
            yield f"{name} could not be fitted. {group.problem}"
        for index, problem in group.unpredicted.items():
            yield f"{name} has no prediction at point {index + 1} of `predict` (--at). {problem}"


class _Analyst:
    """Analyses any of a model's groups."""

    def __init__(self, inputs: Files, settings: AnalyseGroups) -> None:
        self.inputs = inputs
        self.settings = settings
        self.split = Split.load(inputs["split"])
        self._table: Table | None = None

    def analyse(self, group: Group, folder: Path) -> GroupResult:
        """Save a group's results in a folder. One that cannot be fitted has none, and its row says why."""
        conditions = self.settings.conditions
        try:
            return self._analysed(group, folder)
        except InputError as error:
            name = _named(self.split.by, group)
            if error.setting in conditions:
                raise InputError(f"{name}: {error.message}", setting=error.setting) from None
            if conditions:
                problem = f"{name} could not be fitted, so it does not meet `require`. {error}"
                raise InputError(problem, setting="require") from None
            for path in folder.iterdir():
                path.unlink()
            return GroupResult(**dict(group) | {"problem": str(error)})

    def _analysed(self, group: Group, folder: Path) -> GroupResult:
        if group.problem:
            raise InputError(group.problem)
        split = self.split
        self._table = self._table or _table(self.inputs, self.settings)
        settings = model_of_group(self.settings.model, split.formula, group)
        fit = _fit(self._table, settings, split.steps)
        model = with_common_errors(fit, split.errors)
        points = settings.analysis.predict
        unpredicted = _unpredictable(model, points)
        usable = [point for index, point in enumerate(points) if index not in unpredicted]
        summary = summarise(model, settings.analysis.model_copy(update={"predict": usable}))
        diagnostics = diagnose(model, summary.level, summary.band_level, summary.leading_effects)
        check_requirements(fit, summary, diagnostics, self.settings.conditions)

        summary.save(folder / "fit.json")
        fit.solution.save(folder / "solution.json")
        diagnostics.save(folder / "diagnostics.json")
        plot_data(model, summary.predictors, summary.band_level, summary.level).save(folder / "plots.json")
        search_alternatives(fit.design.frame, summary, diagnostics).save(folder / "scales.json")
        if self.settings.has_residuals:
            inputs = {**self.inputs, "solution": folder / "solution.json"}
            exports.residuals(inputs, {"csv": folder / "residuals.csv"}, settings)

        set_aside = model.dependence.set_aside
        return GroupResult(
            **dict(group),
            n=summary.n,
            estimates=estimate_in_group(model, split.contrasts, summary, diagnostics),
            p=summary.effect_tests[0].by(diagnostics.leading).p if summary.effect_tests else None,
            trust=diagnostics.trust["effect"],
            set_aside=set_aside.column if set_aside else None,
            unpredicted=unpredicted,
        )


def _unpredictable(model: FittedModel, points: list[dict[str, str]]) -> dict[int, str]:
    """Why a group cannot predict at some of the points, such as one with a level that it lacks."""
    problems = {}
    for index, point in enumerate(points):
        try:
            predict(model, [read_point(model.fit.design, point)], levels=[])
        except InputError as error:
            problems[index] = error.message
    return problems


def _table(inputs: Files, settings: ByGroup) -> Table:
    analysis = settings.model.analysis
    columns = [*analysis.columns, settings.by]
    return Table.load(inputs["table"], inputs["source"], columns, screened=not analysis.cluster)


def _fit(table: Table, model: Model, steps: dict[str, float]) -> Fit:
    with blaming("formula"):
        return fit_model(replace(select(table, model.analysis, model.levels), steps=steps))


def _named(by: str, group: Group) -> str:
    return f"The group {by} = {group.label}"


def _none_fitted(by: str, groups: list[Group], first: InputError) -> InputError:
    return InputError(
        f"No group could be fitted. For {by} = {groups[0].label}: {first.message}", first.place, first.setting
    )
