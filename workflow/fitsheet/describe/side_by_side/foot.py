"""The rows at the foot of a table of models, which say what each was fitted to and how well."""

from collections.abc import Sequence

from fitsheet import formatting as fmt
from fitsheet.describe.naming import COVARIANCES, FOR_RELATED_ROWS
from fitsheet.describe.precision import share_text
from fitsheet.describe.side_by_side.options import Column, Options
from fitsheet.describe.side_by_side.rows import Row, left_out_of
from fitsheet.describe.tables import ABSENT
from fitsheet.formula.terms import parse_formula

R_SQUARED_DECIMALS = 3


def foot_rows(columns: Sequence[Column], rows: Sequence[Row], options: Options) -> list[list[str]]:
    """Return each row that says something of at least one model."""
    included = [_included(column, rows) for column in columns]
    foot = [
        [label, *("Yes" if label in labels else "No" for labels in included)]
        for label in dict.fromkeys(label for labels in included for label in labels)
    ]
    facts = [_facts(column) for column in columns]
    for label in facts[0]:
        cells = [of_model[label] for of_model in facts]
        is_uniform = len(set(cells)) == 1
        if label == "Model" and is_uniform:
            continue
        if label == "Level of intervals" and (is_uniform or "interval" not in options.statistics):
            continue
        if any(cells):
            foot.append([label, *(cell or ABSENT for cell in cells)])
    return foot


def _included(column: Column, rows: Sequence[Row]) -> list[str]:
    """What a model adjusts for without showing it."""
    naming = column.naming
    labels = [f"Absorbed: {naming.label(name)}" for name in naming.fit.absorbed]
    if any(coefficient.parts for coefficient in left_out_of(column, rows)):
        labels.insert(0, "Other controls")
    return labels


def _facts(column: Column) -> dict[str, str]:
    """A model's cell in each row. It is empty where the row does not apply."""
    naming = column.naming
    fit = naming.fit
    goodness = fit.fit
    is_linear = naming.family.is_linear
    has_deviance = not is_linear and goodness.r_squared is not None
    offsets = parse_formula(fit.formula).offsets
    return {
        "Model": fmt.sentence_case(naming.family.model_name),
        "Rows with": fit.subset or "",
        "n": fmt.number(fit.n, 0),
        "Events": fmt.number(fit.events, 0) if fit.binary and fit.events is not None else "",
        "R²": _r_squared(goodness.r_squared if is_linear and _is_centred(column) else None),
        "R² about zero": _r_squared(goodness.r_squared if is_linear and not _is_centred(column) else None),
        "Adjusted R²": _r_squared(goodness.adj_r_squared),
        "Within R²": _r_squared(goodness.within_r_squared),
        "Deviance explained": share_text(goodness.r_squared, 1) if has_deviance else "",
        "Standard errors": "" if fit.exact else _errors(column),
        "Clusters": _clusters(column),
        "Level of intervals": naming.level,
        "Weights": naming.describe(fit.weights) if fit.weights else "",
        "Sampling weights": naming.describe(fit.sampling_weights) if fit.sampling_weights else "",
        "Offset": " + ".join(map(naming.describe, offsets)),
    }


def _is_centred(column: Column) -> bool:
    fit = column.naming.fit
    return fit.intercept or bool(fit.absorbed)


def _r_squared(value: float | None) -> str:
    return "" if value is None else fmt.number(value, R_SQUARED_DECIMALS)


def _errors(column: Column) -> str:
    wording = COVARIANCES[column.covariance]
    return fmt.sentence_case(wording.in_caption.strip()) or wording.title


def _clusters(column: Column) -> str:
    if column.covariance not in (*FOR_RELATED_ROWS, "survey"):
        return ""
    clusters = column.diagnostics.errors.clusters
    return fmt.series(f"{column.naming.label(each.column)} ({each.count:,})" for each in clusters)
