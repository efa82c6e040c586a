"""One student's data: the first draw that can be fitted and meets every condition."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from fitsheet import formatting as fmt
from fitsheet.config.schema import Variant
from fitsheet.data.dates import from_counts
from fitsheet.data.table import Table
from fitsheet.delimited import find_name
from fitsheet.errors import InputError, suggestion
from fitsheet.formula.expression import names
from fitsheet.results.source import Source
from fitsheet.stats.estimation.cells import categories, cells_of
from fitsheet.stats.estimation.fit import Fit
from fitsheet.stats.prediction.bounds import possible_values
from fitsheet.stats.simulation.conditions import unmet_conditions
from fitsheet.stats.simulation.draws import Recipe, draw_rows, uniforms
from fitsheet.stats.simulation.quotas import category_columns, described, lone_row

MOST_ATTEMPTS = 2000
# An obstacle that every draw has met is taken to be certain once this many rows have been drawn.
HOPELESS_ROWS = 500_000
# Drawn values have the decimals of the real ones, up to this many significant figures of their range.
MOST_FIGURES = 4


class _Failure(NamedTuple):
    """Why a draw was rejected."""

    cause: str
    fix: str
    # The condition that failed, if one did.
    condition: str | None = None
    is_impossible_value: bool = False
    is_lone_row: bool = False


def draw_variant(
    source: Fit, extra: Table, recipe: Recipe, identity: list[str | int], fit_to: Callable[[Table], Fit]
) -> Table:
    """The data for one identity, which are always the same.

    `extra` holds the columns that other models need, for the source's rows. `fit_to` fits a draw.
    """
    if recipe.variant.per_cell:
        recipe = recipe.by_group(source)
    decimals = _decimals(source, recipe.variant)
    failures: Counter[_Failure] = Counter()
    for attempt in range(MOST_ATTEMPTS):
        table = _as_table(draw_rows(source, recipe, decimals, uniforms(*identity, attempt)), source, extra)
        faults = _faults(table, source, recipe, fit_to)
        if not faults:
            return table
        if faults[0].is_lone_row and not recipe.quotas:
            # Only now, so that a draw with no such group stays what it has always been.
            by_group = recipe.by_group(source)
            if by_group.quotas:
                return draw_variant(source, extra, by_group, identity, fit_to)
        failures.update(faults)
        [(commonest, times)] = failures.most_common(1)
        if times > attempt and times * recipe.rows >= HOPELESS_ROWS:
            break

    if not recipe.is_bounded and any(failure.is_impossible_value for failure in failures):
        return draw_variant(source, extra, recipe._replace(is_bounded=True), identity, fit_to)
    causes = " ".join(f"{times:,} times: {failure.cause}" for failure, times in failures.most_common(3))
    raise InputError(
        f"None of {attempt + 1:,} draws was usable. {causes} {commonest.fix}", setting=commonest.condition
    )


def _faults(table: Table, source: Fit, recipe: Recipe, fit_to: Callable[[Table], Fit]) -> list[_Failure]:
    """What is wrong with a draw: an obstacle to fitting it, each condition that fails, or a small group."""
    response = names(source.design.formula.response)[0]
    if table.data[response].isna().any():
        remedy = "a smaller `noise` or `curve`" if recipe.lesson.changes else "`draw: sample`"
        cause = f"The model gave a value that {response} cannot take."
        return [
            _Failure(cause, f"Use {remedy}, or a `source` such as a log model.", is_impossible_value=True)
        ]
    try:
        fit = fit_to(table)
    except InputError as error:
        return [_Failure(error.message, f"Raise `{recipe.size_setting}`, or change the model.")]
    if recipe.variant.per_cell and category_columns(fit.design) != category_columns(source.design):
        raise InputError(
            "`per_cell` needs the model and its `source` to have the same categories. "
            "Change one, or use `rows`.",
            setting="per_cell",
        )
    flaw = _flaw_in(fit, source, recipe)
    if flaw:
        return [flaw]
    unmet = unmet_conditions(fit, recipe.variant.require + recipe.lesson.conditions)
    if unmet:
        fix = f"Loosen `require`, or change `{recipe.size_setting}` or the model."
        return [_Failure(f"The condition {condition} failed.", fix, condition) for condition in unmet]
    return _uneven_groups(fit, recipe)


def _uneven_groups(fit: Fit, recipe: Recipe) -> list[_Failure]:
    design = fit.design
    if recipe.variant.per_cell:
        # Rounding can move a row to another level of cut(x).
        if any(len(cell.rows) != recipe.variant.per_cell for cell in cells_of(design, categories(design))):
            return [_Failure("The cells came out unequal.", "Make each category a column of the data.")]
        return []
    lone = None if recipe.allows_lone_rows else lone_row(design)
    if not lone:
        return []
    cause = f"Only one row had {described(lone.levels)}."
    return [_Failure(cause, "Raise `rows`, or use `per_cell`.", is_lone_row=True)]


def _flaw_in(fit: Fit, source: Fit, recipe: Recipe) -> _Failure | None:
    enlarge = f"Raise `{recipe.size_setting}`"
    for expression, variable in fit.design.variables.items():
        original = source.design.variables.get(expression)
        lost = [level for level in original.levels if level not in variable.levels] if original else []
        if lost:
            cause = f"No row had the level '{lost[0]}' of {variable.name}."
            return _Failure(cause, f"{enlarge}, or merge rare levels.")
    if fit.design.empty_cells and not source.design.empty_cells:
        return _Failure(
            f"No row had {described(fit.design.empty_cells[0])}.", f"{enlarge}, or merge rare levels."
        )
    if fit.solution.separation:
        return _Failure("The predictors separated the outcomes.", f"{enlarge}, or use fewer terms.")
    if fit.n < recipe.rows:
        return _Failure(
            "The model left out some of the drawn rows.", "Give it and its `source` the same rows."
        )
    if fit.exact:
        return _Failure("The rounded rows fitted exactly.", f"{enlarge} or `decimals`.")
    return None


def warning_if_above_limit(source: Fit, table: Table) -> str:
    """A warning if a drawn response is too high. To draw again would alter data that may be handed out."""
    response = names(source.design.formula.response)[0]
    highest = possible_values(source).upper
    if not source.family.is_linear or highest is None or not (table.data[response] > highest).any():
        return ""
    limit = fmt.exact(highest)
    fix = f"Unless the sheets are out, add `require: max_y <= {limit}`."
    return f"A simulated {response} is above {limit}. {fix}"


def _decimals(source: Fit, variant: Variant) -> dict[str, int]:
    """The decimals of each numeric column: the author's, or else the fewest that hold the real values."""
    frame = source.design.frame
    decimals = {}
    for name in frame.data.select_dtypes(float):
        values = frame.coded(name)
        sample = values[:1000]
        most = fmt.decimals_for(np.ptp(values), MOST_FIGURES)
        enough = (
            places for places in range(most) if np.allclose(sample.round(places), sample, 1e-12, atol=0)
        )
        decimals[name] = next(enough, most)

    columns = list(frame.data)
    for name, places in variant.decimals.items():
        matches = find_name(name, columns)
        if not matches:
            raise InputError(
                f"`decimals` names '{name}', which the model does not use. {suggestion(name, columns)}",
                setting="decimals",
            )
        decimals[columns[matches[0]]] = places
    return decimals


def _as_table(data: pd.DataFrame, source: Fit, extra: Table) -> Table:
    """Drawn rows as if they had been read from a clean file, with the other models' columns."""
    frame = source.design.frame
    if len(extra.data.columns):
        data = data.assign(**{str(name): column.array for name, column in extra.data.loc[data.index].items()})
    for name, timeline in frame.timelines.items():
        data[name] = from_counts(data[name].to_numpy(), timeline).array

    columns = []
    for name in data:
        changes: dict[str, object] = {"missing": {}, "notes": []}
        if name in frame.data:
            changes |= {"name": name, "kind": frame.kind(name), "problem": None, "suspects": []}
        columns.append(extra.info(name).model_copy(update=changes))
    about = Source(file="data.csv", sha256="", rows=len(data), notes=[], columns=columns)
    first_line = 2  # below the header
    return Table(about, data.set_axis(pd.RangeIndex(first_line, first_line + len(data), name="line")))
