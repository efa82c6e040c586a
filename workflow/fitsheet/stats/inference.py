"""t and F inference on a fit."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy import special

from fitsheet.data.table import Floats
from fitsheet.formatting import level_key
from fitsheet.results.base import ByLevel, FTest, Inference, Inferred, Interval
from fitsheet.results.fit import Estimate
from fitsheet.stats.least_squares import Fit

USUAL_LEVELS = (0.90, 0.95, 0.99)


def defined(value: Any) -> float | None:
    return float(value) if value is not None and np.isfinite(value) else None


def critical_t(level: float, df: float) -> float:
    return float(-special.stdtrit(df, (1 - level) / 2))


def two_sided_p(t: float, df: float) -> float:
    return float(2 * special.stdtr(df, -abs(t)))


def f_test(explained: float, df1: int, unexplained: float, df2: int) -> FTest:
    statistic = max(explained, 0) / df1 / max(unexplained / df2, 1e-32 * explained, 1e-300)
    return FTest(statistic=statistic, df1=df1, df2=df2, p=special.fdtrc(df1, df2, statistic))


def intervals(centre: float, se: float, df: float, levels: Iterable[float]) -> ByLevel:

    reaches = {level_key(level): critical_t(level, df) * se for level in sorted({*USUAL_LEVELS, *levels})}
    return {key: Interval(lower=centre - reach, upper=centre + reach) for key, reach in reaches.items()}


def estimates(fit: Fit, contrasts: Floats, levels: Iterable[float]) -> list[Estimate]:
    """Inference on each row of `contrasts` times the coefficients. An exact fit leaves nothing to infer."""
    values = contrasts @ fit.coefficients
    found = [Estimate(estimate=value) for value in values]
    for name, covariance in fit.covariances.items():
        for estimate, value, se in zip(found, values, covariance.standard_errors(contrasts), strict=True):
            record = estimate.inference[name] = Inference(
                se=se, ci=intervals(value, se, covariance.df, levels)
            )
            if se:
                record.t, record.p = float(value / se), two_sided_p(value / se, covariance.df)
    return found


def joint_test(fit: Fit, columns: list[int]) -> Inferred:
    """The test that these coefficients are all zero."""
    return Inferred(
        inference={name: Inference(p=each.joint_p(fit, columns)) for name, each in fit.covariances.items()}
    )
