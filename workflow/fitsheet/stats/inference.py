"""t and F inference on a fit."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy import special

from fitsheet.data.table import Floats
from fitsheet.formatting import level_key
from fitsheet.results.base import ByLevel, FTest, Interval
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


def intervals(centre: float, se: float | None, df: int, levels: Iterable[float]) -> ByLevel:
    if se is None:
        return {}
    reaches = {level_key(level): critical_t(level, df) * se for level in sorted({*USUAL_LEVELS, *levels})}
    return {key: Interval(lower=centre - reach, upper=centre + reach) for key, reach in reaches.items()}


def estimates(fit: Fit, contrasts: Floats, levels: Iterable[float]) -> list[Estimate]:
    """Inference on each row of `contrasts` times the coefficients. An exact fit leaves nothing to infer."""
    classical, robust = fit.standard_errors(contrasts)
    found = []
    for row, value in enumerate(contrasts @ fit.coefficients):
        fields: dict[str, Any] = {"estimate": value}
        for suffix, errors in (("", classical), ("_hc3", robust)):
            if errors is not None and not fit.exact:
                se = errors[row]
                fields |= {f"se{suffix}": se, f"ci{suffix}": intervals(value, se, fit.df, levels)}
                if se:
                    fields |= {f"t{suffix}": value / se, f"p{suffix}": two_sided_p(value / se, fit.df)}
        found.append(Estimate(**fields))
    return found


def robust_p(fit: Fit, columns: list[int]) -> float | None:
    """The HC3 Wald test that these coefficients are all zero."""
    if fit.hc3_core is None:
        return None
    basis = np.linalg.qr(fit.inverse[columns].T)[0]
    signal = basis.T @ fit.triangle @ fit.coefficients
    wald = signal @ np.linalg.pinv(basis.T @ fit.hc3_core @ basis, hermitian=True) @ signal
    return f_test(wald, len(columns), fit.df, fit.df).p
