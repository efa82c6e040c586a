"""Pick an analysis's rows and columns out of a table, and account for the rows that are left out."""

import re
from collections.abc import Collection, Iterable, Mapping

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fitsheet import formatting as fmt
from fitsheet.config.schema import Analysis, Levels
from fitsheet.data.categories import simplified
from fitsheet.data.evaluate import Rows
from fitsheet.data.incomplete_rows import missing_rows
from fitsheet.data.model_frame import ModelFrame, Survey
from fitsheet.data.screening import has_fractions
from fitsheet.data.table import Table, label
from fitsheet.data.table_rows import rows_of
from fitsheet.errors import InputError, blaming
from fitsheet.formula.effect import find_effects
from fitsheet.formula.expression import Call, Expression, Name, names, quoted
from fitsheet.formula.parser import parse
from fitsheet.formula.scope import INSTRUMENTS
from fitsheet.formula.terms import Formula, category_of, parse_formula, without_factor
from fitsheet.results.source import Usage
from fitsheet.timeline import Timeline

Mask = NDArray[np.bool_]

MOST_ABSORBED_LEVELS = 100_000
# A column of numbers with more distinct values than this is not taken for groups.
_MOST_NUMBERED_GROUPS = 12
_MOST_LOST_LEVELS = 100
_QUOTED_TEXT = re.compile(r"""`[^`]*`|"[^"]*"|'[^']*'""")
_WORD = re.compile(r"[^\W\d]\w*")


def select(table: Table, analysis: Analysis, levels: Levels, screened: bool = True) -> ModelFrame:
    """Return the rows that meet an analysis's condition and have a value in every column that it uses.

    With `screened`, the frame also keeps the unused columns that might show which rows are related.
    """
    formula = formula_for(table, analysis.formula)
    with blaming("effect"):
        effects = find_effects(formula, analysis.effect)
    weights_setting, weights = _weights_of(analysis)
    clusters = analysis.cluster_columns
    weight_columns = names(weights) if weights else []
    _require_columns(table, weights_setting, weight_columns)
    _require_columns(table, "order", [analysis.order])
    _require_columns(table, "cluster", clusters)

    absorbed = formula.absorbed_columns
    _require_columns(table, "formula", absorbed)
    if absorbed and analysis.sampling_weights:
        raise InputError(
            "Absorbed effects cannot go with `sampling_weights`. Give the column as `weights`: with "
            "clustered errors, the estimates and intervals then allow for unequal sampling.",
            setting="sampling_weights",
        )
    if absorbed and not analysis.cluster:
        clusters = [absorbed[0]]
    cluster, crossed_cluster = [*clusters, None, None][:2]

    used = [*names(formula.response), *formula.inputs, *weight_columns]
    if analysis.order:
        used.append(analysis.order)
    as_text = _wrapped_in_factor(formula)
    as_text.update(name for name in absorbed if name not in used)
    used += absorbed
    # A column that serves only as the cluster is a set of labels, whatever they look like.
    only_clusters = [name for name in clusters if name not in used]
    used += only_clusters
    as_text.update(only_clusters)
    rows = rows_of(table, used, levels, as_text)

    is_wanted = meets_condition(table, analysis.where, levels, as_text)
    is_used, usage = _complete_rows(table, rows, formula, is_wanted)
    if usage.missing_by_column:
        effect_columns = [name for name in formula.predictors if any(name in effect for effect in effects)]
        usage.missing = missing_rows(rows, effect_columns, is_wanted, is_used)
    refuse_suspected_codes(table, _subset(rows.data, is_used), as_text)
    with blaming(weights_setting):
        is_empty = is_used & _stands_for_no_case(rows, formula, weights)
    is_used &= ~is_empty
    if not is_used.any():
        raise InputError("Every row has a weight of 0 or no trials. Correct them.", table.source.file)
    is_singleton = np.zeros(len(rows), dtype=bool)
    if absorbed:
        _refuse_doubtful_labels(table, formula)
        _refuse_absorbed_measurements(table, formula)
        is_singleton[is_used] = _singletons(Rows(_subset(rows.data, is_used)), absorbed)
        is_used &= ~is_singleton
    data = _subset(rows.data, is_used)

    timelines = {
        name: timeline._replace(origin=float(data[name].min())) for name, timeline in rows.timelines.items()
    }
    data = _from_origins(data, timelines)
    # As in R, a basis is learnt before rows are dropped for what other columns lack.
    training_data = data
    if usage.missing_by_column or is_empty.any():
        training_data = _from_origins(_subset(rows.data, is_wanted), timelines)

    for name in clusters:
        if name in only_clusters:
            data = data.assign(**{name: _as_groups(table, name, data[name])})
        if data[name].nunique() < 2:
            if not analysis.cluster:
                raise InputError(
                    f"Every row used has the same {name}, so it has no effects to absorb. Remove it."
                )
            problem = f"Every row has the same {name}, so it cannot be the `cluster`. Remove the setting."
            raise InputError(problem, setting="cluster")
    has_declared_design = analysis.cluster or analysis.sampling_weights or absorbed
    return ModelFrame(
        data=data,
        timelines=timelines,
        training_rows=Rows(training_data, timelines),
        formula=formula,
        family=analysis.family,
        effects=effects,
        is_randomised=analysis.design == "randomised",
        weights=weights,
        survey=_survey(table, rows, weight_columns, cluster) if analysis.sampling_weights else None,
        order=analysis.order,
        cluster=cluster,
        crossed_cluster=crossed_cluster,
        is_cluster_declared=bool(analysis.cluster_columns),
        is_independent=bool(analysis.cluster and not cluster),
        others=_unused_columns(table, used) if screened and not has_declared_design else None,
        is_drawn=not screened,
        positions=np.flatnonzero(is_used),
        usage=usage,
        empty_rows=int(is_empty.sum()),
        singletons=int(is_singleton.sum()),
    )


def _refuse_doubtful_labels(table: Table, formula: Formula) -> None:
    """Labels such as S308 and s308 may be one level or two, and that changes the estimates."""
    for name in formula.absorbed_columns:
        info = table.info(name)
        column = table.data[info.name]
        if not info.problem or Name(name) not in formula.absorbed:  # factor() takes labels as they are
            continue
        if _as_groups(table, name, column).nunique() < column.nunique():
            message, line = info.problem
            raise InputError(message, table.place(line))


def _refuse_absorbed_measurements(table: Table, formula: Formula) -> None:
    """R's ivreg puts instruments after the |, and absorbing one would answer another question."""
    for name in formula.absorbed_columns:
        info = table.info(name)
        is_bare_number = info.kind == "number" and Name(name) in formula.absorbed
        if is_bare_number and has_fractions(table.data[info.name]):
            raise InputError(
                f"{name} follows the |, where columns of labels are absorbed, but it has fractions. If its "
                f"values are labels, write factor({quoted(name)}). If it is an instrument: {INSTRUMENTS}"
            )


def _singletons(rows: Rows, absorbed: list[str]) -> Mask:
    """The rows that are alone in an absorbed level, or become so without those, as in fixest."""
    codes = [pd.factorize(rows.coded(name))[0] for name in absorbed]
    counts = [np.bincount(levels) for levels in codes]
    for name, sizes in zip(absorbed, counts, strict=True):
        if len(sizes) > MOST_ABSORBED_LEVELS:
            raise InputError(
                f"{name} has {len(sizes):,} levels, and a column may have {MOST_ABSORBED_LEVELS:,} absorbed. "
                "Absorb a coarser column, or choose some rows with `where` (--where)."
            )
    # Once a level has one row left, the sum of its rows' positions is that row's.
    sums = [np.bincount(levels, np.arange(len(rows))).astype(np.intp) for levels in codes]
    is_singleton = np.zeros(len(rows), dtype=bool)
    alone = [total[sizes == 1] for total, sizes in zip(sums, counts, strict=True)]
    while len(leaving := np.unique(np.concatenate(alone))):
        is_singleton[leaving] = True
        alone = []
        for levels, sizes, total in zip(codes, counts, sums, strict=True):
            left = levels[leaving]
            np.subtract.at(sizes, left, 1)
            np.subtract.at(total, left, leaving)
            alone.append(total[left[sizes[left] == 1]])
    if is_singleton.all():
        raise InputError(
            f"Every row is alone in its level of {' or '.join(absorbed)}, or becomes so without those that "
            "are, so the effects would fit it exactly. Absorb columns whose levels have several rows."
        )
    return is_singleton


def _weights_of(analysis: Analysis) -> tuple[str, Expression | None]:
    """The setting that gives the rows their weights, and its expression if there is one."""
    if not analysis.sampling_weights:
        return "weights", parse(analysis.weights) if analysis.weights else None
    for setting, value in (("weights", analysis.weights), ("order", analysis.order)):
        if value:
            raise InputError(f"`{setting}` cannot go with `sampling_weights`. Remove one.", setting=setting)
    if len(analysis.cluster_columns) > 1:
        problem = "With `sampling_weights`, `cluster` is the one unit that was sampled. Name only that."
        raise InputError(problem, setting="cluster")
    return "sampling_weights", parse(analysis.sampling_weights)


def _stands_for_no_case(rows: Rows, formula: Formula, weights: Expression | None) -> Mask:
    """The rows that have a weight of 0, or neither successes nor failures."""
    is_empty = np.zeros(len(rows), dtype=bool)
    if weights:
        is_empty |= rows.numbers(weights) == 0
    response = formula.response
    if isinstance(response, Call) and response.function == "cbind":
        is_empty |= np.all([rows.numbers(count) == 0 for count in response.arguments], axis=0)
    return is_empty


def _survey(table: Table, rows: Rows, weight_columns: list[str], cluster: str | None) -> Survey:
    """As in R's survey package, a condition or a missing value picks a subpopulation of the whole sample."""
    is_sampled = rows.data[weight_columns].notna().all(axis=1)
    if cluster:
        return Survey(sampled_units=_as_groups(table, cluster, rows.data[cluster])[is_sampled].nunique())
    return Survey(sampled_units=int(is_sampled.sum()))


def formula_for(table: Table, source: str, without: Collection[str] = ()) -> Formula:
    """Return the formula, with any dot expanded to all columns but the response and those `without`."""
    _require_backticks(source, table.names)
    responses = {table.info(name).name for name in names(parse_formula(source).response)}
    return parse_formula(source, [name for name in table.names if name not in (*responses, *without)])


def _require_backticks(source: str, headers: list[str]) -> None:
    """A header such as pre-test or a+b also reads as arithmetic, so it must be quoted to be meant."""
    unquoted = _QUOTED_TEXT.sub(" ", source)
    for header in headers:
        words = _WORD.findall(header)
        # A header such as log(x) beside a column x means the same either way.
        is_call_on_a_column = header.endswith(")") and len(words) == 2 and words[1] in headers
        needs_quoting = words and quoted(header) != header and not is_call_on_a_column
        if needs_quoting and re.search(rf"(?<![\w.]){re.escape(header)}(?![\w.])", unquoted):
            raise InputError(f"In '{source}', write the column name in backticks: {quoted(header)}.")


def _require_columns(table: Table, setting: str, columns: Iterable[str | None]) -> None:
    with blaming(setting):
        for name in filter(None, columns):
            table.info(name)  # It refuses a name that is no column.


def _wrapped_in_factor(formula: Formula) -> set[str]:
    """The columns that the formula itself makes into categories."""
    variables = (formula.response, *formula.variables)
    wrapped = [without_factor(variable) for variable in variables if category_of(variable)]
    return {inner.text for inner in wrapped if isinstance(inner, Name)}


def meets_condition(table: Table, where: str | None, levels: Levels, as_text: Collection[str]) -> Mask:
    """Return which rows meet a condition, which is all of them if there is none."""
    if not where:
        return np.ones(len(table.data), dtype=bool)
    with blaming("where"):
        _require_backticks(where, table.names)
        condition = parse(where)
        rows = rows_of(table, names(condition), levels, as_text)
        is_met = rows.truth(condition).to_numpy(bool, na_value=False)
        if not is_met.any():
            raise InputError(f"No row meets the condition {where}. Loosen it.")
    return is_met


def _complete_rows(table: Table, rows: Rows, formula: Formula, is_wanted: Mask) -> tuple[Mask, Usage]:
    """Which of the wanted rows lack no value, and an account of all the others."""
    missing = {name: np.asarray(pd.isna(rows.column(name))) & is_wanted for name in rows.data}
    counts = {name: int(is_missing.sum()) for name, is_missing in missing.items() if is_missing.any()}
    is_complete = is_wanted & ~np.any(list(missing.values()), axis=0)
    if not is_complete.any():
        blanks = ", ".join(f"'{name}' lacks {fmt.count(n, 'value')}" for name, n in counts.items())
        problem = f"No row is complete: {blanks}. Fill them in, or leave the column out."
        raise InputError(problem, table.source.file)
    usage = Usage(source=table.source, filtered_out=int((~is_wanted).sum()), missing_by_column=counts)
    if counts:
        usage.lost_levels = _lost_levels(rows, formula, is_wanted, is_complete, missing)
    return is_complete, usage


def _lost_levels(
    rows: Rows, formula: Formula, is_wanted: Mask, is_complete: Mask, missing: Mapping[str, Mask]
) -> dict[str, tuple[list[str], list[str]]]:
    """By predictor, the levels that have no complete row, and the columns whose blanks are the cause."""
    lost = {}
    for name in formula.predictors:
        column = rows.data[name]
        is_category = isinstance(column.dtype, pd.CategoricalDtype)
        if not is_category and column[:1000].nunique() > _MOST_NUMBERED_GROUPS:
            continue
        remaining = column[is_complete].unique()
        is_lost = is_wanted & ~missing[name] & ~column.isin(remaining).to_numpy()
        has_levels = is_category or len(remaining) == 1 or Call("factor", (Name(name),)) in formula.variables
        if has_levels and is_lost.any():
            always_missing = [other for other, is_missing in missing.items() if is_missing[is_lost].all()]
            causes = always_missing or [
                other for other, is_missing in missing.items() if is_missing[is_lost].any()
            ]
            levels = [label(level) for level in column[is_lost].unique()[:_MOST_LOST_LEVELS]]
            lost[name] = (levels, causes)
    return lost


def _subset(data: pd.DataFrame, is_kept: Mask) -> pd.DataFrame:
    """Some rows, with no copy if they are all of them."""
    return data if is_kept.all() else data[is_kept]


def refuse_suspected_codes(table: Table, data: pd.DataFrame, as_text: Collection[str]) -> None:
    """Refuse a number such as -999, but only where it would be used as an amount."""
    for name in data:
        info = table.info(name)
        if name in as_text or not info.problem:
            continue
        is_code = data[name].isin(info.suspects)
        if is_code.any():
            message, _ = info.problem
            raise InputError(message, table.place(is_code.idxmax()))


def _from_origins(data: pd.DataFrame, timelines: Mapping[str, Timeline]) -> pd.DataFrame:
    """The data with each column of dates counted from its timeline's origin, and not from 1970."""
    if not timelines:
        return data
    shifted = data.copy(deep=False)
    for name, timeline in timelines.items():
        shifted[name] = data[name] - timeline.origin
    return shifted


def _unused_columns(table: Table, used: Iterable[str]) -> pd.DataFrame:
    """The columns that the analysis leaves out and that might show which rows are related."""
    headers = {table.info(name).name for name in used}
    unused = table.data[[name for name in table.screened if name not in headers]]
    groups = {name: _as_groups(table, name, unused[name]) for name in unused.select_dtypes("category")}
    return unused.assign(**groups)


def _as_groups(table: Table, name: str, column: pd.Series) -> pd.Series:
    """Join labels such as S308 and s308 into one cluster. Were they two, that could only add caution."""
    if not (table.info(name).problem and isinstance(column.dtype, pd.CategoricalDtype)):
        return column
    first_spellings: dict[str, str] = {}
    joined = [first_spellings.setdefault(simplified(level), level) for level in column.cat.categories]
    return pd.Series(pd.Categorical(joined).take(column.cat.codes, allow_fill=True), column.index)
