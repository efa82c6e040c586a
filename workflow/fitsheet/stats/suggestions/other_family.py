"""The family that a linear model's response calls for, if it looks like a yes or no, a share or a count."""

import re
from dataclasses import replace

import numpy as np

from fitsheet.errors import InputError
from fitsheet.families import BINOMIAL, POISSON, Family
from fitsheet.formula.expression import Call, Expression, Literal, Name
from fitsheet.results.comparison import Comparison
from fitsheet.stats.estimation.fit import Fit
from fitsheet.stats.estimation.solvers import fit_model
from fitsheet.stats.prediction.bounds import has_two_values, is_named_a_share, possible_values

_NAMES_A_COUNT = re.compile(
    r"(?i)(^|[\W_])(n|no|num|number|freq|frequency)([\W_]|$)|count(?![a-z])|counts|cases|deaths|visits|breaks"
    r"|claims|events|accidents|incidents|species|defects|calls|goals"
)
# Whole numbers look like counts if this share of at least so many rows are 0 or 1.
SHARE_NEAR_ZERO = 0.25
FEWEST_ROWS = 20
# Another family respects what the response can be, so it wins even with this many times the error.
ALLOWED_ERROR_RATIO = 1.1


def fit_other_family(fit: Fit) -> Fit | None:
    """The same terms in the family that the response calls for, or None if there is none or it fails."""
    suited = _suited_family(fit) if fit.family.is_linear else None
    if suited is None:
        return None
    family, response = suited
    formula = replace(fit.design.formula, response=response)
    try:
        return fit_model(replace(fit.design.frame, formula=formula, family=family.name))
    except InputError:
        return None


def other_family_is_better(comparison: Comparison, is_two_valued: bool) -> bool:
    """Whether the model of another family predicts about as well as the first. Two values settle it."""
    if is_two_valued:
        return True
    first = comparison.models[0]
    rival = next(model for model in comparison.models if model.family != first.family)
    return bool(rival.rmse and first.rmse and rival.rmse <= ALLOWED_ERROR_RATIO * first.rmse)


def _suited_family(fit: Fit) -> tuple[Family, Expression] | None:
    """The family, and the response as that family needs it."""
    design = fit.design
    y = design.original_y
    quantity = design.quantity
    if has_two_values(design):
        is_zero_or_one = y.min() == 0 and y.max() == 1
        return BINOMIAL, quantity if is_zero_or_one else Call("factor", (quantity,))
    if design.scale not in ("identity", "log1p", "sqrt") or not isinstance(quantity, Name) or y.min() < 0:
        return None

    ceiling = possible_values(fit).upper
    # An amount, such as an income, may only have been cut off at 100.
    if ceiling == 100 and (is_named_a_share(design) or np.median(y) >= 50):
        return BINOMIAL, Call("I", (Call("/", (quantity, Literal(100.0))),))
    is_proportion = y.max() <= 1 and (design.weights is not None or y.min() == 0 or y.max() == 1)
    if ceiling == 1 or is_proportion:
        return BINOMIAL, quantity
    if ceiling is not None or (y % 1).any():
        return None

    # A whole number may as well be a rounded measurement, whose values do not crowd near zero.
    crowds_near_zero = np.mean(y <= 1) >= SHARE_NEAR_ZERO and y.mean() < y.max() / 2 and len(y) >= FEWEST_ROWS
    if crowds_near_zero or design.formula.offsets or _NAMES_A_COUNT.search(quantity.text):
        return POISSON, quantity
    return None
