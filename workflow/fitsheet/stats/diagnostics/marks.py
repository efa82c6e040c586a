"""What bears on one estimate: a coefficient, or a contrast of several. docs/methods.md has the rules.

A fault counts only against the estimates that it moves, and not at all if the leading interval allows for it.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fitsheet.data.table import Floats
from fitsheet.formula.terms import reads
from fitsheet.results.diagnostics import Supposition, Verdict
from fitsheet.results.thresholds import FEW_DF, FEW_ROWS, MANY_ROWS, Limits
from fitsheet.stats.diagnostics.assessment import Assessment
from fitsheet.stats.diagnostics.choice_of_errors import clusters_in_model
from fitsheet.stats.diagnostics.concerns import CARE, NONE, UNRELIABLE, Concerns, care_if, unreliable_if
from fitsheet.stats.diagnostics.curves import Curves
from fitsheet.stats.diagnostics.glm_checks import rarer_outcomes
from fitsheet.stats.diagnostics.grading import is_faulty, severity
from fitsheet.stats.diagnostics.influence import named_lines
from fitsheet.stats.diagnostics.linear_checks import numeric_predictors
from fitsheet.stats.estimation.fit import Fit
from fitsheet.stats.estimation.generalised import GlmFit
from fitsheet.stats.inference.model import FittedModel

# How far a fault must move an estimate, in standard errors.
SHIFT = Limits(1, 2)
# With many rows a standard error is tiny, so a control's curve must also move it by this share of itself.
RELATIVE_SHIFT = Limits(0.1, 0.25)
# An outlier that leaves an estimate alone can still make its interval this many times as wide.
WIDENING = Limits(1.5, 3)
# An estimate rests on a row of leverage 1 if that row gives this share of its variance.
LONE_SHARE = 0.1
EVENTS_PER_SLOPE = 10
# An estimate that rests in effect on fewer rows cannot show its own spread.
FEWEST_EFFECTIVE_ROWS = 12
# A robust interval needs these degrees of freedom, and more where the spread is far from constant.
FEWEST_ROBUST_DF = 1.5
FEWEST_DF_IF_UNEVEN = 8
# A weight in a contrast is rounding error below this share of the largest.
NEGLIGIBLE_WEIGHT = 1e-10


class Deletion(NamedTuple):
    """What leaving out some rows does to a fit."""

    shift: Floats
    # A square root of the classical covariance of the coefficients without those rows.
    root: Floats


class Marker:
    """Finds the concerns of any estimate of one model."""

    def __init__(
        self, model: FittedModel, assessment: Assessment, curves: Curves, parallel: Verdict | None
    ) -> None:
        self.model = model
        self.fit = model.fit
        self.assessment = assessment
        self.curves = curves
        self.parallel = parallel

    def concerns(self, contrasts: Floats) -> list[Concerns]:
        """For each row of `contrasts`, all that bears on its estimate and on its leading interval."""
        if self.fit.exact:
            return [{"exact": UNRELIABLE} for _ in contrasts]
        errors = self.model.covariances[self.assessment.leading].standard_errors(contrasts)
        return [
            {
                "separation": self._separation(contrast),
                "influence": self._influence(contrast, error),
                "lone_row": self._lone_row(contrast),
                **self._of_shape(contrast, error),
                **self._of_clusters(contrast),
                "few_carry": care_if(rests_on_few_rows),
                **self.of_every_interval,
            }
            for contrast, error, rests_on_few_rows in zip(
                contrasts, errors, self._rest_on_few_rows(contrasts), strict=True
            )
        ]

    def suppositions(self, contrast: Floats | None = None) -> list[Supposition]:
        """What the data cannot confirm, for one estimate or else for the fitted values."""
        design = self.fit.design
        supposed: list[Supposition] = []
        lines = self._lines if contrast is None else self._lines & self._columns_read(contrast)
        if lines:
            is_straight = all(self._is_straight(name) for name in lines)
            supposed.append("straight_line" if is_straight else "fitted_curve")
        if self.assessment.errors.clusters:
            supposed.append("independent_clusters")
        elif not self.model.correlation:
            supposed.append("independent_rows")
        if design.frame.usage.missing and design.frame.usage.missing.is_notable:
            supposed.append("missing_at_random")
        return supposed

    def is_of_a_cluster(self, contrast: Floats) -> bool:
        """Whether an estimate compares the clusters' own intercepts or slopes."""
        return bool(clusters_in_model(self.fit, self.assessment.errors) & self._columns_read(contrast))

    @cached_property
    def of_every_interval(self) -> Concerns:
        """The concerns that no estimate of the model escapes."""
        fit = self.fit
        verdicts = self.assessment.verdicts
        unmended = self.assessment.errors.concerns
        missing = fit.design.frame.usage.missing
        concerns = {
            "long_memory": unreliable_if("long_memory" in unmended),
            "missing": care_if(missing and missing.may_bias),
            "file_order": care_if("file_order" in unmended),
        }
        if self.model.dependence.set_aside:
            concerns["set_aside"] = CARE
        elif not self.model.correlation and "file_order" not in unmended:
            concerns["independence"] = severity(verdicts["independence"])
        if isinstance(fit, GlmFit):
            events_needed = EVENTS_PER_SLOPE * max(fit.p - 1, 2)
            events = rarer_outcomes(fit) / fit.variance_factor if fit.family.is_probability else fit.events
            concerns["few_events"] = care_if(fit.has_counts and events < events_needed)
            estimates_its_spread = not self._is_classical and has_few_rows(fit)
            concerns["few_rows"] = care_if(not fit.is_binary and (fit.df < FEW_DF or estimates_its_spread))
            return concerns

        # Averaging over many rows makes the shape of the errors harmless.
        normality = severity(verdicts["normality"])
        if not has_few_rows(fit):
            normality = care_if(fit.n < MANY_ROWS and normality == UNRELIABLE)
        concerns["normality"] = normality
        concerns["variance"] = care_if(is_faulty(verdicts["variance"]) and self._is_classical)
        concerns["few_rows"] = care_if(has_few_rows(fit))
        return concerns

    @property
    def _is_classical(self) -> bool:
        return self.assessment.leading == "classical"

    @cached_property
    def _lines(self) -> set[str]:
        """The predictors that have values enough to show a curve."""
        return {name for name, values in numeric_predictors(self.fit).items() if _has_three_values(values)}

    def _is_straight(self, name: str) -> bool:
        return len(self.fit.columns_where(lambda term: reads(term) == {name})) <= 1

    def _positions(self, contrast: Floats) -> list[int]:
        sizes = np.abs(contrast) * self.fit.solution.scales
        return np.flatnonzero(sizes > NEGLIGIBLE_WEIGHT * sizes.max()).tolist()

    def _terms(self, contrast: Floats) -> set[str]:
        return {self.fit.design.regressors[position].name for position in self._positions(contrast)}

    def _columns_read(self, contrast: Floats) -> set[str]:
        """The intercept is a fitted value, and so depends on every predictor."""
        design = self.fit.design
        terms = [design.regressors[position].term for position in self._positions(contrast)]
        return set().union(*(reads(term) or design.formula.predictors for term in terms))

    def _separation(self, contrast: Floats) -> int:
        separation = self.fit.solution.separation
        if not separation:
            return NONE
        return unreliable_if(self.fit.is_fully_separated or self._terms(contrast) & set(separation.terms))

    def _of_shape(self, contrast: Floats, error: float) -> Concerns:
        """A curve in the estimate's own predictors, a curve in a control, and effects that do not add up."""
        frame = self.fit.design.frame
        columns = self._columns_read(contrast)
        own = [curve for curve in self.curves.verdicts if curve.predictor in columns]
        concerns = {"linearity": max(map(severity, own), default=NONE)}
        if frame.is_randomised and columns in frame.effects:
            return concerns  # Its average effect is estimated fairly, however the controls are modelled.

        if not own:
            shift = abs(float(contrast @ self.curves.shift))
            size = abs(float(contrast @ self.fit.coefficients))
            concerns["control_curve"] = min(
                _reached(shift, error, SHIFT), _reached(shift, size, RELATIVE_SHIFT)
            )
        # With an intercept for each unit, the effect is meant as an average over the units.
        if not self._has_unit_effects:
            is_unparallel = self._is_unparallel(columns)
            concerns["parallel"] = care_if(is_unparallel)
            concerns["pattern"] = care_if(self.curves.leaves_a_pattern and not is_unparallel)
        calibration = self.assessment.verdicts.get("calibration")
        is_explained = self.curves.leaves_a_pattern or any(map(is_faulty, self.curves.verdicts))
        concerns["calibration"] = care_if(
            calibration and calibration.status == "violated" and not is_explained
        )
        return concerns

    def _is_unparallel(self, columns: set[str]) -> bool:
        if not (self.parallel and self.parallel.status == "violated"):
            return False
        return self.parallel.predictor in columns or bool(columns & self._lines)

    @cached_property
    def _has_unit_effects(self) -> bool:
        return bool(clusters_in_model(self.fit, self.assessment.errors))

    def _of_clusters(self, contrast: Floats) -> Concerns:
        errors = self.assessment.errors
        terms = self._terms(contrast)
        is_on_one = terms & set(errors.one_cluster_terms) or self.is_of_a_cluster(contrast)
        return {
            "one_cluster": unreliable_if(is_on_one),
            "few_clusters": unreliable_if(terms & set(errors.few_clusters_terms)),
        }

    def _influence(self, contrast: Floats, error: float) -> int:
        """How far the rows that the verdict names move an estimate, or widen its interval."""
        gravest = severity(self.assessment.verdicts["influence"])
        is_robust = self.assessment.leading not in ("classical", "quasi")
        if is_robust and gravest == CARE and self.fit.n >= MANY_ROWS:
            return NONE  # The row's residual has widened the interval.
        gravity = NONE
        for deletion in self._deletions:
            shift = abs(float(contrast @ deletion.shift))
            error_without = float(np.linalg.norm(contrast @ deletion.root))
            if not is_robust:
                gravity = max(gravity, _reached(error, error_without, WIDENING))
            else:
                # A wild row widens the interval by which it would be judged, so its own part is taken out.
                error_without = max(error_without, np.sqrt(max(error**2 - shift**2, 0)))
            gravity = max(gravity, _reached(shift, error_without, SHIFT))
        return min(gravity, gravest)

    @cached_property
    def _deletions(self) -> list[Deletion]:
        fit = self.fit
        deletions = [
            _without_row(fit, row) for row in _named_rows(fit, self.assessment.verdicts["influence"])
        ]
        without = self.assessment.without_outliers
        # Rows that lie little further out than the rest are a long tail, which many rows average out.
        is_a_tail = self.assessment.verdicts["influence"].status == "mild" and fit.n >= MANY_ROWS
        if without and not is_a_tail:
            deletions.append(
                Deletion(without.coefficients - fit.coefficients, without.sigma * without.inverse)
            )
        return deletions

    @cached_property
    def _lone_rows(self) -> Floats:
        """The rows of Q that have leverage 1."""
        if not self.fit.has_leverage:
            return np.empty((0, self.fit.p))
        return self.fit.q_rows(np.flatnonzero(np.isnan(self.fit.one_minus_leverage)))

    def _lone_row(self, contrast: Floats) -> int:
        fit = self.fit
        # A row that counts many cases is no single observation.
        if isinstance(fit, GlmFit) and fit.has_counts and not fit.is_binary:
            return NONE
        rotated = contrast @ fit.inverse
        if np.sum((self._lone_rows @ rotated) ** 2) <= LONE_SHARE * (rotated @ rotated):
            return NONE
        # A group's mean can be had from one row, but a slope cannot be checked against any other.
        has_category = any(variable.keys for variable in fit.design.variables.values())
        return CARE if has_category else UNRELIABLE

    def _rest_on_few_rows(self, contrasts: Floats) -> list[bool]:
        fit = self.fit
        if has_few_rows(fit) or not fit.family.is_linear:
            return [False] * len(contrasts)
        if self.assessment.leading == "hc2":
            dfs = self.model.covariances["hc2"].degrees_of_freedom(contrasts)
            is_uneven = self.assessment.verdicts["variance"].status == "violated"
            fewest_df = FEWEST_DF_IF_UNEVEN if is_uneven else FEWEST_ROBUST_DF
            return (np.broadcast_to(dfs, len(contrasts)) < fewest_df).tolist()
        if not self._is_classical or fit.n >= MANY_ROWS:
            return [False] * len(contrasts)
        # Kish's formula, on the squares of the rows' weights in each estimate.
        squares = (fit.q_rows(slice(None)) @ (contrasts @ fit.inverse).T) ** 2
        fewest = min(FEWEST_EFFECTIVE_ROWS, fit.n / 4)
        return (squares.sum(axis=0) ** 2 < fewest * (squares**2).sum(axis=0)).tolist()


def has_few_rows(fit: Fit) -> bool:
    """Whether there are too few rows for the checks to tell much."""
    return fit.n < FEW_ROWS or fit.df < FEW_DF


def _reached(size: float, unit: float, limits: Limits) -> int:
    if size > limits.violated * unit:
        return UNRELIABLE
    return care_if(size > limits.mild * unit)


def _has_three_values(values: Floats) -> bool:
    return bool(np.any((values > values.min()) & (values < values.max())))


def _named_rows(fit: Fit, influence: Verdict) -> Iterator[int]:
    for line in named_lines(influence):
        row = int(np.argmax(fit.design.frame.lines == line))
        if np.isfinite(fit.one_minus_leverage[row]):
            yield row


def _without_row(fit: Fit, row: int) -> Deletion:
    """Exact for a linear model, and one Newton step for any other. Of a tally, one case is left out."""
    cases = fit.prior_weights[row] if isinstance(fit, GlmFit) and fit.is_binary else 1
    deleted_residual = fit.residuals[row] / fit.one_minus_leverage[row]
    pull = fit.inverse @ fit.q_rows([row])[0]
    shift = -pull * deleted_residual / cases
    variance = max(fit.sse - fit.residuals[row] * deleted_residual, 0) / max(fit.df - 1, 1)
    if isinstance(fit, GlmFit) and fit.has_counts:
        variance = 1 if fit.variance_factor == 1 else max(variance, 1)
    root = np.column_stack([fit.inverse, pull / np.sqrt(fit.one_minus_leverage[row] * cases)])
    return Deletion(shift, np.sqrt(variance) * root)
