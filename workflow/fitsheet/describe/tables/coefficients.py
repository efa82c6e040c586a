"""The tables of coefficients."""

import re

from fitsheet import formatting as fmt
from fitsheet.describe.estimates import WithEnds, with_ends
from fitsheet.describe.naming import COVARIANCES, FOR_UNEVEN_SPREAD, Naming
from fitsheet.describe.precision import (
    as_ratio,
    coefficient_decimals,
    ratio_texts,
    without_noise,
)
from fitsheet.describe.shown_coefficients import smaller_step
from fitsheet.describe.tables import ABSENT, Cell, NumberCell, ResultTable, end_cells, p_cell
from fitsheet.describe.text import dependence
from fitsheet.describe.text.effects import step_text
from fitsheet.hand.output import coefficient_row
from fitsheet.hand.quantity import Quantity, derive
from fitsheet.results.base import CovarianceName
from fitsheet.results.diagnostics import Diagnostics
from fitsheet.results.fit import Coefficient

# From this size, a t statistic has no decimals.
LARGE_STATISTIC = 10_000
# The results in a generalised linear model's row. The last three are printed as ratios.
_COLUMNS_BEFORE_RATIOS = ("estimate", "se", "t", "p")
_COLUMNS_OF_A_GLM = (*_COLUMNS_BEFORE_RATIOS, "estimate", "lower", "upper")
_NUMBER_OR_BOUND = re.compile(r"(<\s|−)?[\d.,]+")


def with_intervals(naming: Naming, diagnostics: Diagnostics, covariance: CovarianceName) -> ResultTable:
    """Tabulate a linear model's coefficients. Any other errors have the classical ones beside them."""
    if naming.fit.exact:
        return _of_exact_fit(naming)
    if naming.is_classical(covariance):
        return _classical(naming)
    return _beside_classical(naming, diagnostics, covariance)


def _of_exact_fit(naming: Naming) -> ResultTable:
    rows = [
        [naming.term(coefficient), fmt.exact(without_noise(coefficient, naming.fit))]
        for coefficient in naming.fit.coefficients
    ]
    return ResultTable(["Term", "Estimate"], rows, "Coefficients of the exact fit.", stub=1)


def _classical(naming: Naming) -> ResultTable:
    columns = ("estimate", "se", "t", "p", "lower", "upper")
    kind = "design-based" if naming.fit.sampling_weights else "classical"
    return ResultTable(
        ["Term", "Estimate", "SE", "t", "p", f"Lower {naming.level}", f"Upper {naming.level}"],
        [
            [naming.term(coefficient), *_classical_cells(coefficient, naming, columns)]
            for coefficient in naming.fit.coefficients
        ],
        f"Coefficients with {kind} standard errors, t tests and {naming.level} intervals.",
        _note_on_curves(naming),
        stub=1,
        aliases=[coefficient.term for coefficient in naming.fit.coefficients],
    )


def _beside_classical(naming: Naming, diagnostics: Diagnostics, covariance: CovarianceName) -> ResultTable:
    rows = []
    for coefficient in naming.fit.coefficients:
        inference = coefficient.by(covariance)
        decimals = coefficient_decimals(coefficient)
        estimate, *classical = _classical_cells(
            coefficient, naming, ("estimate", "se", "lower", "upper", "p")
        )
        se = fmt.number(inference.se, decimals)
        ends = end_cells(naming.interval(inference.ci), decimals)
        rows.append([naming.term(coefficient), estimate, se, *ends, p_cell(inference.p), *classical])

    if covariance in FOR_UNEVEN_SPREAD or diagnostics.leading in FOR_UNEVEN_SPREAD:
        purpose = "uneven spread"
    else:
        purpose = f"rows being related {dependence.how_related(diagnostics.verdicts['independence'], naming)}"
    wording = COVARIANCES[covariance]
    return ResultTable(
        ["Term", "Estimate", "SE", "Lower", "Upper", "p", "SE", "Lower", "Upper", "p"],
        rows,
        f"Coefficients with standard errors, {naming.level} intervals and p-values. "
        f"The {wording.in_sentence}ones allow for {purpose}.",
        _note_on_curves(naming),
        stub=1,
        groups=["", "", *[wording.title] * 4, *[COVARIANCES["classical"].title] * 4],
        aliases=[coefficient.term for coefficient in naming.fit.coefficients],
    )


def _classical_cells(coefficient: Coefficient, naming: Naming, columns: tuple[str, ...]) -> list[Cell]:
    """Each cell knows how a student would work it out: from the data, and from the rest of its row."""
    inference = coefficient.by("classical")
    decimals = coefficient_decimals(coefficient)
    lower, upper = end_cells(naming.interval(inference.ci), decimals)
    texts = {
        "estimate": fmt.number(coefficient.estimate, decimals),
        "se": fmt.number(inference.se, decimals),
        "lower": lower,
        "upper": upper,
    }
    # Printing a number makes it known to the check for leaks, so only a t that is shown is printed.
    if "t" in columns:
        texts["t"] = _statistic(inference.t)
    from_data = coefficient_row(coefficient, naming.fit, naming.line)
    from_table = coefficient_row(coefficient, naming.fit, None, is_gap=True)

    def cell(column: str) -> Cell:
        if column == "p":
            return p_cell(from_data.get("p"), from_table.get("p"))
        if column not in from_table:
            return texts[column]
        return NumberCell(texts[column], from_data[column], from_table[column])

    return list(map(cell, columns))


def _statistic(t: float | None) -> str:
    if t is None:
        return ABSENT
    return fmt.number(t, 2 if abs(t) < LARGE_STATISTIC else 0)


def with_ratios(naming: Naming, diagnostics: Diagnostics, covariance: CovarianceName) -> ResultTable:
    """Tabulate a generalised linear model's coefficients, with their exponentials as ratios."""
    fit = naming.fit
    family = naming.family
    statistic = "t" if fit.coefficients[0].by(covariance).df else "z"
    header = ["Term", "Estimate", "SE", statistic, "p", family.ratio_name.capitalize(), "Lower", "Upper"]
    if not naming.is_classical(covariance):
        header.append("Classical SE")

    rows = []
    for coefficient in fit.coefficients:
        cells = _cells_with_ratio(coefficient, naming, covariance)
        if fit.is_unbounded(coefficient):
            cells = [ABSENT for _ in cells]
        rows.append([naming.term(coefficient), *cells])

    caption = (
        f"Coefficients on the scale of the {family.link_scale_name}, "
        f"with {COVARIANCES[covariance].in_caption}standard errors, "
        f"and {family.ratio_name}s with {naming.level} intervals."
    )
    note = _note_on_curves(naming)
    for coefficient in fit.coefficients:
        effect = smaller_step(coefficient, naming)
        if effect and effect.ratio:
            ratio, lower, upper = ratio_texts(with_ends(naming, effect.ratio, covariance))
            note += (
                f" A whole unit of {naming.term(coefficient)} is too large a step. For "
                f"{step_text(effect, naming)}, the {family.ratio_name} is {ratio} ({lower} to {upper})."
            )
    if fit.separation:
        note += " Because of separation, the estimates are Firth’s penalised ones."
    if fit.is_fully_separated:
        note += " Those that the data do not limit are left out."
    return ResultTable(header, rows, caption, note.strip(), stub=1)


def _cells_with_ratio(coefficient: Coefficient, naming: Naming, covariance: CovarianceName) -> list[Cell]:
    inference = coefficient.by(covariance)
    decimals = coefficient_decimals(coefficient)
    cells: list[Cell] = [
        fmt.number(coefficient.estimate, decimals),
        fmt.number(inference.se, decimals),
        fmt.number(inference.t, 2),
        p_cell(inference.p),
        *_ratio_cells(coefficient, naming, covariance),
    ]
    if not naming.is_classical(covariance):
        return [*cells, fmt.number(coefficient.by("classical").se, decimals)]
    row = coefficient_row(coefficient, naming.fit, None, is_gap=True)
    return [
        _with_working(cell, row.get(column), is_ratio=index >= len(_COLUMNS_BEFORE_RATIOS))
        for index, (cell, column) in enumerate(zip(cells, _COLUMNS_OF_A_GLM, strict=True))
    ]


def _with_working(cell: Cell, quantity: Quantity | None, is_ratio: bool) -> Cell:
    """Let a cell that prints a number know how a student would work it out."""
    text = cell if isinstance(cell, str) else cell.text
    if quantity is None or not _NUMBER_OR_BOUND.fullmatch(text):
        return cell
    return NumberCell(text, derive("exp", quantity) if is_ratio else quantity)


def _ratio_cells(coefficient: Coefficient, naming: Naming, covariance: CovarianceName) -> list[str]:
    separation = naming.fit.separation
    is_separated = separation is not None and coefficient.term in separation.terms
    is_intercept = not coefficient.parts
    interval = naming.interval_by(covariance, coefficient)
    if not interval or is_intercept or is_separated or naming.is_part_of_a_curve(coefficient):
        return [ABSENT] * 3
    if smaller_step(coefficient, naming):
        return [ABSENT] * 3
    logs = (coefficient.estimate, interval.lower or 0, interval.upper or 0)
    return ratio_texts(WithEnds(*map(as_ratio, logs)))


def _note_on_curves(naming: Naming) -> str:
    if any(map(naming.is_part_of_a_curve, naming.fit.coefficients)):
        return "The parts of a curve mean nothing one by one. Read the curve from its plot."
    return ""
