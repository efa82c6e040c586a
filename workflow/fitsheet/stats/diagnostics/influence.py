"""The rows that weigh most on a fit, and what the fit would be without them."""

import numpy as np

from fitsheet.data.table import Floats
from fitsheet.errors import InputError
from fitsheet.results.diagnostics import Influence, RankedRow, UnusualRow, Verdict
from fitsheet.stats.descriptive.arrays import finite_or_none
from fitsheet.stats.descriptive.classical import critical_t
from fitsheet.stats.diagnostics.assessment import Assessment
from fitsheet.stats.diagnostics.grading import is_faulty
from fitsheet.stats.diagnostics.named_rows import largest, reported_influence
from fitsheet.stats.estimation.fit import Fit
from fitsheet.stats.estimation.solvers import fit_model

RANKED_ROWS = 3
MOST_UNUSUAL_ROWS = 8
# Up to this many rows that mask one another are all listed.
MOST_MASKED_ROWS = 12
# A residual is unusual if only this share of clean samples have one as large, and it is at least the second.
UNUSUAL_CHANCE = 0.2
LEAST_UNUSUAL_T = 2.5


def most_influential(fit: Fit) -> Influence:
    """The rows with the largest Cook's distance, leverage and studentised residual."""
    frame = fit.design.frame

    def top(values: Floats) -> list[RankedRow]:
        return [
            RankedRow(row=frame.positions[row] + 1, line=frame.lines[row], value=values[row])
            for row in largest(values, RANKED_ROWS)
        ]

    distances, studentised = fit.row_influence
    return Influence(
        cooks_distance=top(distances),
        leverage=top(fit.leverage),
        studentised_residual=top(studentised),
        rows_with_leverage_one=(frame.positions[np.isnan(fit.standardised)] + 1).tolist(),
    )


def unusual_rows(fit: Fit, influence: Verdict) -> list[UnusualRow]:
    """Rows worth a look: those that the verdict names, and any with leverage 1, much pull or a far value."""
    distances, t = reported_influence(fit)
    far = max(LEAST_UNUSUAL_T, critical_t(1 - UNUSUAL_CHANCE / fit.n, max(fit.df - 1, 1)))
    heavy = np.clip(10 / fit.n, 0.1, 0.5)
    lines = fit.design.frame.lines

    named = [np.argmax(lines == line) for line in named_lines(influence)]
    masked = np.flatnonzero(np.isin(lines, influence.lines))
    masked = masked[np.argsort(-np.nan_to_num(distances[masked]), kind="stable")]
    # In a saturated model every row has leverage 1.
    lone = np.flatnonzero(np.isnan(distances))[: MOST_UNUSUAL_ROWS if fit.df else 0]
    heaviest = [row for row in largest(distances, MOST_UNUSUAL_ROWS) if distances[row] >= heavy]
    furthest = [row for row in largest(t, MOST_UNUSUAL_ROWS) if abs(t[row]) >= far]

    # However many others there are, the largest by each measure keeps its place.
    essential = {*named, *heaviest[:1], *furthest[:1]}
    if len(masked) <= MOST_MASKED_ROWS:
        essential.update(masked)
    rows = list(dict.fromkeys([*named, *masked, *lone, *heaviest, *furthest]))
    others = [row for row in rows if row not in essential]
    kept = essential.union(others[: max(MOST_UNUSUAL_ROWS - len(essential), 0)])
    return [
        UnusualRow(
            line=lines[row],
            observed=fit.design.original_y[row],
            fitted=finite_or_none(fit.to_data_units(fit.fitted[row])),
            leverage=fit.leverage[row],
            studentised_residual=finite_or_none(t[row]),
            cooks_distance=finite_or_none(distances[row]),
        )
        for row in rows
        if row in kept
    ]


def named_lines(influence: Verdict) -> list[float]:
    """The lines of the single rows that a verdict tells the reader to check, the foremost first."""
    if not is_faulty(influence):
        return []
    lines = (None if influence.lines else influence.line, influence.measures.get("other_line"))
    return [line for line in lines if line is not None]


def coefficients_without_influential_rows(fit: Fit, assessment: Assessment) -> dict[str, float] | None:
    """The coefficients without the row or rows that the verdict on influence names, if it finds fault."""
    if assessment.without_outliers:
        return fit.named(assessment.without_outliers.coefficients)
    influence = assessment.verdicts["influence"]
    if influence.basis != "cook" or influence.status == "ok":
        return None
    row = int(np.argmax(fit.design.frame.lines == influence.line))
    if fit.family.is_linear:
        pull = fit.root_weights[row] * fit.residuals[row] / (1 - fit.leverage[row])
        return fit.named(fit.coefficients - fit.inverse @ (fit.design.matrix[row] @ fit.inverse) * pull)
    try:
        without = fit_model(fit.design.frame.take(np.arange(fit.n) != row))
    except InputError:  # the other rows cannot support the model
        return None
    return without.named(without.coefficients)
