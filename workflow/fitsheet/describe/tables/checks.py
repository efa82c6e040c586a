"""The tables of a model's diagnostics."""

from fitsheet import formatting as fmt
from fitsheet.describe.naming import Naming
from fitsheet.describe.precision import (
    SMALLEST_SHARE,
    cooks_distance_text,
    decimals_apart,
    fitted_decimals,
    fitted_text,
    studentised_text,
)
from fitsheet.describe.tables import ResultTable, percent_or_absent
from fitsheet.describe.text.checks import CHECK_NAMES, STATUS_NAMES, influence_scaling, reason
from fitsheet.describe.text.trust import FIFTH_NAMES, TRUST_NAMES, TRUST_STATUS_NAMES, trust_reason
from fitsheet.errors import InputError
from fitsheet.results.diagnostics import Coverage, Diagnostics, UnusualRow, Verdict
from fitsheet.results.thresholds import FEW_ROWS

COVERAGE_TITLES = ["Overall", *map(fmt.sentence_case, FIFTH_NAMES)]
DECIMALS_OF_A_PROBABILITY = 3
# A row with a smaller studentised residual lies on the fit, for all that a table need show.
SMALLEST_SHOWN_RESIDUAL = 0.1
# A fitted value that is this many times smaller than the observed one may be zero but for rounding.
FAR_SMALLER = 1e9


def assumptions(naming: Naming, verdicts: dict[str, Verdict]) -> ResultTable:
    """Tabulate the verdicts of some checks, each with its reason."""
    rows = [
        [CHECK_NAMES[check], STATUS_NAMES[verdict.status], reason(check, verdict, naming)]
        for check, verdict in verdicts.items()
    ]
    caption = f"Assumptions of {naming.fit.formula}."
    return ResultTable(["Assumption", "Verdict", "Reason"], rows, caption, stub=1, wide=[2])


def what_to_trust(naming: Naming, diagnostics: Diagnostics) -> ResultTable:
    """Tabulate whether each kind of result can be relied on, and why."""
    rows = []
    for item, trust in diagnostics.trust.items():
        if item == "at_the_edge":  # The reason of each interval says so.
            continue
        name = TRUST_NAMES[item]
        if not diagnostics.adaptive_coverage:
            # There is no other prediction interval to tell it from.
            name = name.replace("textbook ", "")
        rows.append([name, TRUST_STATUS_NAMES[trust.status], trust_reason(item, diagnostics)])
    is_unchecked = (
        diagnostics.verdicts["independence"].status == "unknown"
        and not diagnostics.errors.clusters
        and not naming.fit.cluster
    )
    note = "All of this supposes that the rows are independent." if is_unchecked else ""
    caption = f"What can be trusted in {naming.fit.formula}."
    return ResultTable(["Result", "Rely on it?", "Why"], rows, caption, note, stub=1, wide=[2])


def unusual_rows(naming: Naming, diagnostics: Diagnostics) -> ResultTable:
    """Tabulate the outlying and influential rows."""
    decimals = _response_decimals(diagnostics.unusual_rows, naming)
    rows = [
        [
            str(row.line),
            *_observed_and_fitted(row, decimals, naming),
            _leverage_text(row),
            studentised_text(row.studentised_residual),
            cooks_distance_text(row.cooks_distance),
        ]
        for row in diagnostics.unusual_rows
    ]
    header = ["Line", "Observed", "Fitted", "Leverage", "Studentised residual", "Cook’s distance"]
    caption = f"The most unusual rows, by their line in {naming.source.file}."
    influence = diagnostics.verdicts["influence"]
    scaling = influence_scaling(influence, naming)
    note = f"Residuals and distances are given {scaling}." if scaling else ""
    if influence.lines:
        note = "Each row is left out by itself here, so rows that mask one another look less unusual."
    return ResultTable(header, rows, caption, note)


def _response_decimals(rows: list[UnusualRow], naming: Naming) -> int:
    """Enough for four figures of the largest value, and for two of each row's distance from the fit."""
    if naming.family.is_probability:
        return DECIMALS_OF_A_PROBABILITY
    decimals = fmt.decimals_for(max((abs(row.observed) for row in rows), default=1))
    for row in rows:
        # The fit passes through a row of leverage 1, so its distance is only rounding noise.
        if row.fitted is not None and abs(row.studentised_residual or 0) > SMALLEST_SHOWN_RESIDUAL:
            decimals = max(decimals, fmt.decimals_for(row.observed - row.fitted, 2))
    return decimals


def _observed_and_fitted(row: UnusualRow, decimals: int, naming: Naming) -> list[str]:
    if naming.family.is_probability:
        fitted = _probability_text(row.fitted, decimals)
    else:
        # A mistake that is far too large must not take the figures of the other rows.
        size = max(abs(row.fitted or 0), abs(row.observed))
        decimals = max(decimals, fmt.decimals_for(size, 3))
        fitted = fmt.number(row.fitted, _keeping_two_figures(row.fitted or 0, size, decimals, naming))
    if not naming.family.is_linear and row.observed.is_integer():
        decimals = 0
    return [fmt.number(row.observed, decimals_apart(row.observed, 0, decimals)), fitted]


def _keeping_two_figures(fitted: float, size: float, decimals: int, naming: Naming) -> int:
    if abs(fitted) > size / FAR_SMALLER:
        return max(decimals, fmt.decimals_for(fitted, 2))
    return fitted_decimals(fitted, naming, decimals)


def _probability_text(probability: float | None, decimals: int) -> str:
    if probability is None:
        return fmt.UNDEFINED
    if probability < SMALLEST_SHARE:
        return f"under {fmt.exact(SMALLEST_SHARE)}"
    if probability > 1 - SMALLEST_SHARE:
        return f"over {fmt.exact(1 - SMALLEST_SHARE)}"
    return fmt.number(probability, decimals_apart(probability, round(probability), decimals))


def _leverage_text(row: UnusualRow) -> str:
    """Only a row that the fit must pass through reads as 1."""
    decimals = fmt.decimals_for(row.leverage, 2)
    if row.cooks_distance is not None:
        decimals = decimals_apart(row.leverage, 1, decimals)
    return fmt.number(row.leverage, decimals)


def variance_inflation(naming: Naming) -> ResultTable:
    """Tabulate each term's variance inflation factor, and what it does to the width of an interval."""
    if not naming.fit.vif:
        raise InputError("Variance inflation needs an intercept and two or more terms. Remove this table.")
    rows = []
    for vif in naming.fit.vif:
        widening = vif.overlap ** (0.5 / vif.df)
        rows.append(
            [naming.model_term(vif.term), str(vif.df), fmt.number(vif.overlap, 2), fmt.number(widening, 2)]
        )
    note = (
        "Inflation is how many times wider overlap with the other terms makes an interval. "
        "It leaves out a term’s own interactions, and is harmless among powers of one predictor."
    )
    caption = "Variance inflation factors, generalised for categories."
    return ResultTable(["Term", "df", "VIF", "Inflation"], rows, caption, note, stub=1)


def calibration(naming: Naming, diagnostics: Diagnostics) -> ResultTable:
    """Tabulate the fitted and observed averages in each tenth of the fitted values."""
    if "calibration" not in naming.family.checks:
        raise InputError('Calibration is of a logistic or Poisson model. Use figure("residuals").')
    rows = [
        [str(number), f"{tenth.n:,}", fitted_text(tenth.expected, naming), naming.amount(tenth.observed)]
        for number, tenth in enumerate(diagnostics.calibration, 1)
    ]
    caption = "Fitted and observed averages, in groups of rows from the lowest fitted values to the highest."
    return ResultTable(["Group", "Rows", "Fitted", "Observed"], rows, caption, stub=2)


def coverage_of_both(naming: Naming, diagnostics: Diagnostics) -> ResultTable:
    """Tabulate the coverage of the adaptive prediction interval above that of the textbook one."""
    if not (diagnostics.adaptive_coverage and diagnostics.coverage):
        raise InputError(f"The adaptive interval needs {FEW_ROWS} rows and some scatter. Remove this table.")
    rows = [
        ["Adaptive", *_coverage_cells(diagnostics.adaptive_coverage)],
        ["Textbook", *_coverage_cells(diagnostics.coverage)],
    ]
    caption = (
        f"Rows inside the {naming.level} prediction interval made without them, "
        "overall and by fifth of the fitted values."
    )
    return ResultTable(["Interval", *COVERAGE_TITLES], rows, caption, stub=1)


def coverage_of_band(diagnostics: Diagnostics) -> ResultTable:
    """Tabulate the coverage of the textbook prediction interval, at the level of the figures' bands."""
    coverage = diagnostics.band_coverage
    if not coverage:
        raise InputError("Coverage is undefined for this model. Remove this table.")
    return ResultTable(COVERAGE_TITLES, [_coverage_cells(coverage)], coverage_caption(coverage.level))


def coverage_caption(level: float) -> str:
    """Return the caption of a table whose columns are `COVERAGE_TITLES`."""
    return (
        f"Rows inside their {fmt.percent(level)} prediction interval, "
        "overall and by fifth of the fitted values."
    )


def coverage_shares(coverage: Coverage) -> list[float | None]:
    """Return the share of rows covered under each of `COVERAGE_TITLES`."""
    return [coverage.overall, *(fifth.coverage for fifth in coverage.fifths)]


def _coverage_cells(coverage: Coverage) -> list[str]:
    return [percent_or_absent(share, 1) for share in coverage_shares(coverage)]
