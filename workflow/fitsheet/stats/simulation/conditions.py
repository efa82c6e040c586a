"""The conditions that a fit must meet, such as `p < 0.001` or `linearity == "ok"`."""

from collections.abc import Callable, Collection, Mapping
from typing import TypeAlias

import numpy as np
import pandas as pd

from fitsheet.data.evaluate import Rows
from fitsheet.data.table import Floats
from fitsheet.errors import InputError, blaming, suggestion
from fitsheet.formula.expression import names
from fitsheet.formula.parser import parse
from fitsheet.results.diagnostics import Verdict
from fitsheet.stats.diagnostics.assessment import check_separately
from fitsheet.stats.diagnostics.grading import SEVERITY
from fitsheet.stats.diagnostics.survey import without_weights
from fitsheet.stats.estimation.fit import Fit
from fitsheet.stats.inference.contrasts import estimate_contrasts
from fitsheet.stats.inference.correlation import Dependence
from fitsheet.stats.inference.model import FittedModel

# A column with one value.
Fact: TypeAlias = Floats | pd.Categorical


def _first_predictor(fit: Fit) -> Floats:
    frame = fit.design.frame
    return frame.coded((frame.formula.predictors or list(frame.data))[0])


def _p_of_slope(fit: Fit) -> float | None:
    [slope] = estimate_contrasts(FittedModel(fit, Dependence()), np.eye(fit.p)[-1:], levels=[])
    return slope.by("classical").p


# The slope is the last coefficient, and x is the first predictor.
_STATISTICS: dict[str, Callable[[Fit], float | None]] = {
    "n": lambda fit: fit.n,
    "slope": lambda fit: fit.coefficients[-1],
    "p": _p_of_slope,
    "r_squared": lambda fit: fit.r_squared,
    "sigma": lambda fit: fit.sigma,
    "min_x": lambda fit: _first_predictor(fit).min(),
    "max_x": lambda fit: _first_predictor(fit).max(),
    "min_y": lambda fit: fit.design.original_y.min(),
    "max_y": lambda fit: fit.design.original_y.max(),
}
# Those that come from a verdict: the check, and the name of its measure.
_MEASURES = {
    "sd_ratio": ("variance", "ratio"),
    "curve_share": ("linearity", "share"),
    "skewness": ("normality", "skewness"),
    "cooks_distance": ("influence", "cooks_distance"),
}


def unmet_conditions(fit: Fit, conditions: list[str]) -> list[str]:
    """The conditions that a student's data fail, with each check taken by itself."""
    wanted = names_in(conditions, known=fact_names(fit))
    verdicts = {}
    if wanted - set(_STATISTICS):  # The checks take longer than the fit.
        verdicts = check_separately(without_weights(fit).fit if fit.design.frame.survey else fit)
    return failing(conditions, {name: fact(name, fit, verdicts) for name in wanted})


def fact_names(fit: Fit) -> list[str]:
    """The names that a condition on this fit can use."""
    checks = fit.family.checks
    measures = [name for name, (check, _) in _MEASURES.items() if check in checks]
    return [*_STATISTICS, *measures, *checks]


def names_in(conditions: list[str], known: Collection[str]) -> set[str]:
    """The names that some conditions use. One that is not known is an InputError."""
    wanted = set()
    for condition in conditions:
        for name in names(parse(condition)):
            if name not in known:
                problem = f"A condition cannot use '{name}'. {suggestion(name, known)}"
                raise InputError(problem, setting=condition)
            wanted.add(name)
    return wanted


def fact(name: str, fit: Fit, verdicts: Mapping[str, Verdict]) -> Fact:
    """The value of one of the `fact_names`."""
    if name in _STATISTICS:
        return number(_STATISTICS[name](fit))
    if name in _MEASURES:
        check, measure = _MEASURES[name]
        return number(verdicts[check].measures.get(measure))
    return pd.Categorical([verdicts[name].status], list(SEVERITY))


def number(value: float | None) -> Fact:
    """A number as a fact. None is missing."""
    return np.array([value], dtype=float)


def failing(conditions: list[str], facts: Mapping[str, Fact]) -> list[str]:
    """The conditions that are not true of the facts. One that rests on an undefined value fails too."""
    row = Rows(pd.DataFrame(facts, index=[0]))
    unmet = []
    for condition in conditions:
        with blaming(condition):
            if not row.truth(parse(condition)).fillna(False)[0]:
                unmet.append(condition)
    return unmet
