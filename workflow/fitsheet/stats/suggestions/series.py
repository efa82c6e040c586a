"""The search for autocorrelation in the residuals, along the declared order or a column of times."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.polynomial import Polynomial

from fitsheet.data.screening import NAMES_A_TIME
from fitsheet.data.table import Floats
from fitsheet.stats.estimation.fit import Fit
from fitsheet.stats.inference.correlation import ErrorCorrelation
from fitsheet.stats.inference.serial import is_autocorrelated, residuals_beyond_a_curve
from fitsheet.stats.suggestions.column_roles import are_evenly_spaced, are_years


def find_series(fit: Fit, unused: pd.DataFrame) -> ErrorCorrelation | None:
    """The time along which the residuals are most autocorrelated, if they clearly are along any."""
    is_guess = not fit.design.frame.order
    lags = {}
    for name, values in _time_columns(fit, unused):
        ranks = np.unique(values, return_inverse=True)[1]
        series = ErrorCorrelation("serial", name, ranks, "series", name, is_guess)
        if _is_series(fit, series, is_unused=name in unused):
            lags[series] = round(series.autocorrelation(fit.residuals), 9)
    return max(lags, key=lags.__getitem__, default=None)


def _time_columns(fit: Fit, unused: pd.DataFrame) -> Iterator[tuple[str, Floats]]:
    frame = fit.design.frame
    if frame.order:
        yield frame.order, frame.coded(frame.order)
        return
    if frame.others is None:
        return
    for name in frame.formula.predictors:
        values = frame.coded(name)
        kind = frame.kind(name)
        if kind == "date" or (kind == "number" and (NAMES_A_TIME.search(name) or are_years(values))):
            yield name, values
    for name in sorted(unused):
        column = unused[name]
        if column.dtype.kind not in "fM" or column.isna().any():
            continue
        values = column.to_numpy()
        is_date = column.dtype.kind == "M"
        if is_date or are_years(values) or (NAMES_A_TIME.search(name) and are_evenly_spaced(values)):
            yield name, values


def _is_series(fit: Fit, series: ErrorCorrelation, is_unused: bool) -> bool:
    if not is_autocorrelated(series, fit.residuals):
        return False
    residuals = residuals_beyond_a_curve(fit, series, fit.residuals)
    if is_unused and series.unit_count < fit.n:
        # A year that many rows share, such as that of building, may be an omitted predictor.
        residuals = residuals - Polynomial.fit(series.units, residuals, 2)(series.units)
    return is_autocorrelated(series, residuals)
