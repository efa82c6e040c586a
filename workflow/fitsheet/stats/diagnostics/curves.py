"""Which predictors have a curve that the model misses, and what following those curves would change."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from fitsheet.data.table import Floats
from fitsheet.results.diagnostics import Verdict
from fitsheet.results.thresholds import P_VALUE
from fitsheet.stats.descriptive.sampling import SAMPLE_SIZE
from fitsheet.stats.diagnostics.assessment import Assessment
from fitsheet.stats.diagnostics.grading import FEWEST_DF, is_faulty, weakest_last
from fitsheet.stats.diagnostics.linear_checks import numeric_predictors
from fitsheet.stats.diagnostics.parallel import verdict_on_added_terms
from fitsheet.stats.estimation.fit import Fit
from fitsheet.stats.inference.added_terms import (
    LEAST_NEW_SHARE,
    Directions,
    curve_directions,
    reset_directions,
    residuals_after_adding,
    shift_from_adding,
)
from fitsheet.stats.inference.model import FittedModel

MOST_CURVES = 4


class Curves(NamedTuple):
    """The curves that a model misses."""

    # A verdict for each curved predictor. One that is clear but slight is OK.
    verdicts: list[Verdict]
    # How far each coefficient would move if the model followed them all.
    shift: Floats
    # Whether the residuals would still curve against the fitted values, as with a missing interaction.
    leaves_a_pattern: bool = False


def find_curves(model: FittedModel, assessment: Assessment) -> Curves:
    """Add the powers of one predictor after another, the clearest first, so that none borrows a curve."""
    fit = model.fit
    overall = assessment.verdicts["linearity"]
    none = Curves([], np.zeros(fit.p))
    # Rows that mask one another pass for a curve, and in a large file a second search is slow.
    is_settled = not is_faulty(overall) and (bool(overall.lines) or fit.n > SAMPLE_SIZE)
    if overall.status == "unknown" or is_settled:
        return none
    numeric = numeric_predictors(fit)
    if len(numeric) == len(fit.design.formula.predictors) == 1:
        [name] = numeric
        own = overall.model_copy(update={"predictor": name})
        if not is_faulty(own):
            return none
        return none._replace(verdicts=[_confirmed(model, assessment, own, reset_directions(fit))])

    powers = {name: curve_directions(fit, values) for name, values in numeric.items()}
    powers = {name: directions for name, directions in powers.items() if directions}
    comparisons = len(powers)
    verdicts: list[Verdict] = []
    added: Directions = []
    while len(verdicts) < MOST_CURVES:
        clearest = _clearest_curve(model, assessment, powers, added, comparisons)
        if not (clearest and clearest.predictor):
            break
        directions = _beyond(powers.pop(clearest.predictor), added)
        verdicts.append(_confirmed(model, assessment, clearest, directions))
        added += directions

    leaves_a_pattern = overall.status == "violated"
    if leaves_a_pattern and added:
        bend = _beyond(curve_directions(fit, fit.fitted - fit.design.offset), added)
        leaves_a_pattern = (
            bool(bend) and verdict_on_added_terms(model, bend, assessment.leading).status == "violated"
        )
    curved = [numeric[verdict.predictor] for verdict in verdicts if verdict.predictor]
    shift = shift_from_adding(fit, _powers(fit, curved)) if curved else none.shift
    return Curves(verdicts, shift, leaves_a_pattern)


def _clearest_curve(
    model: FittedModel,
    assessment: Assessment,
    powers: Mapping[str, Directions],
    added: Directions,
    comparisons: int,
) -> Verdict | None:
    # A robust test can lose even a plain curve in a skewed predictor, so it does not choose its source.
    is_clear = assessment.verdicts["linearity"].status == "violated"
    leading = "classical" if is_clear else assessment.leading
    curves = []
    for name, directions in powers.items():
        new = _beyond(directions, added)
        if not new or model.fit.df - len(added) - len(new) < FEWEST_DF:
            continue
        verdict = verdict_on_added_terms(model, new, leading, comparisons)
        if is_faulty(verdict) or (verdict.p is not None and verdict.p < P_VALUE.violated):
            curves.append(verdict.model_copy(update={"basis": "curve", "predictor": name}))
    return min(curves, key=_largest_first, default=None)


def _confirmed(model: FittedModel, assessment: Assessment, curve: Verdict, directions: Directions) -> Verdict:
    """Noisy rows at one end can imitate a curve, so one that a robust test cannot see is only mild."""
    is_in_doubt = curve.status == "violated" and assessment.leading == "hc2" and model.fit.family.is_linear
    if not is_in_doubt:
        return curve
    p = verdict_on_added_terms(model, directions, assessment.leading).p
    return curve if p is not None and p < P_VALUE.mild else curve.model_copy(update={"status": "mild"})


def _largest_first(curve: Verdict) -> tuple[int, float]:
    severity, _ = weakest_last(curve)
    return severity, -curve.measures.get("share", curve.measures.get("misfit", 0))


def _beyond(directions: Directions, added: Directions) -> Directions:
    """What some directions add to others."""
    new: Directions = []
    for direction in directions:
        remainder = residuals_after_adding(direction, added + new)
        length = np.linalg.norm(remainder)
        if length > LEAST_NEW_SHARE:
            new.append(remainder / length)
    return new


def _powers(fit: Fit, predictors: Iterable[Floats]) -> Floats:
    standardised = ((values - values.mean()) / values.std() for values in predictors)
    return np.array([z**power * fit.root_weights for z in standardised for power in (2, 3)]).T
