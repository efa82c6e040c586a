"""What to call a fitted model's response, terms and standard errors."""

from collections.abc import Callable
from functools import cache, cached_property, partial
from typing import NamedTuple

from fitsheet import formatting as fmt
from fitsheet.config.schema import Labels
from fitsheet.describe.labels import ColumnLabels
from fitsheet.families import FAMILIES
from fitsheet.formula.derived import derived_predictors
from fitsheet.formula.expression import Call, Expression, is_logical
from fitsheet.formula.parser import parse
from fitsheet.formula.terms import parse_formula, term_name, unscale
from fitsheet.hand.line import Steps, work_line
from fitsheet.results.base import ByLevel, CovarianceName, Inferred, Interval
from fitsheet.results.fit import Coefficient, FitResult
from fitsheet.timeline import PERIODS_IN_A_YEAR

MOST_DECIMALS_OF_A_PERCENTAGE = 4
# With one of these as its level, an event is named by its column alone, as in "probability of relapse".
_AFFIRMATIVE = ("yes", "y", "true")
_OPPOSITES = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}


class CovarianceWording(NamedTuple):
    """What to call one kind of standard error."""

    # These two go straight before a noun, so they end with a space unless they are empty.
    in_sentence: str
    in_caption: str
    # Over the columns of a table.
    title: str


COVARIANCES: dict[CovarianceName, CovarianceWording] = {
    "classical": CovarianceWording("", "", "Classical"),
    "quasi": CovarianceWording("quasi-likelihood ", "scaled (quasi-likelihood) ", "Scaled"),
    "hc2": CovarianceWording("robust ", "robust (HC2) ", "Robust (HC2)"),
    "hc3": CovarianceWording("robust ", "robust (HC3) ", "Robust (HC3)"),
    "clustered": CovarianceWording("cluster-robust ", "cluster-robust ", "Cluster-robust"),
    "two_way": CovarianceWording("cluster-robust ", "two-way cluster-robust ", "Cluster-robust"),
    "serial": CovarianceWording("autocorrelation-robust ", "autocorrelation-robust ", "Robust"),
    "survey": CovarianceWording("design-based ", "design-based ", "Design-based"),
}
# The covariances that allow for rows being related.
FOR_RELATED_ROWS = ("clustered", "two_way", "serial")
# Those that allow for an uneven spread among independent rows. HC2 leads, and courses teach HC3.
FOR_UNEVEN_SPREAD = ("hc2", "hc3")


class Naming(ColumnLabels):
    """A fit, with the labels of its columns and the names that depend on the model."""

    def __init__(self, fit: FitResult, labels: Labels | None = None) -> None:
        super().__init__(fit.usage.source, labels)
        self.fit = fit
        formula = parse_formula(fit.formula)
        self.derived = derived_predictors(formula)
        self.family = FAMILIES[fit.family]
        self.predictors = {predictor.name: predictor for predictor in fit.predictors}
        # The columns of ratios and conditions too, since a prediction is asked for in those.
        self.inputs = self.predictors | {column.name: column for column in fit.source_columns}
        self.has_only_groups = all(predictor.kind == "category" for predictor in fit.predictors)
        # The confidence level as a percentage.
        self.level = fmt.percent(fit.level)

        # The left side of the formula, such as log(price), and what is inside its transformation.
        self.response = formula.response
        is_transformed = fit.scale != "identity"
        self.quantity = parse(fit.response.quantity) if is_transformed else unscale(self.response)[1]
        # The label and unit of that quantity. A probability is labelled by its event.
        if self.family.is_probability:
            self.y = self._event()
            self.y_unit = None
        else:
            self.y = self.describe(self.quantity)
            self.y_unit = self.unit_of(self.quantity)
        # The unit of the coefficients and residuals, which a transformation takes away.
        self.model_unit = self.y_unit if fit.scale == "identity" else None
        # What a fitted value estimates, once it is transformed back.
        self.centre = "mean" if fit.scale == "identity" else "median"

        self.is_a_proportion = self.family.is_probability and not (fit.binary or self._successes())
        # What a generalised linear model estimates, such as "probability of low = 1". Otherwise empty.
        self.outcome = "" if self.family.is_linear else self._outcome()

    def label(self, column: str) -> str:
        """Return the words that stand for a column or a derived predictor in a sentence."""
        if column in self.derived:
            return _as_prose(self.describe(self.derived[column]))
        return super().label(column)

    def _at(self, column: str, value: float | str) -> str:
        if column in self.derived and value in ("TRUE", "FALSE"):
            condition = self.derived[column]
            return _as_prose(self.describe(condition if value == "TRUE" else _negated(condition)))
        return super()._at(column, value)

    def _successes(self) -> str | None:
        """The label of the first column, if the response is cbind(successes, failures)."""
        if isinstance(self.response, Call) and self.response.function == "cbind":
            return self.describe(self.response.arguments[0])
        return None

    def _event(self) -> str:
        successes = self._successes()
        if successes:
            return successes
        label = self.describe(self.quantity)
        if is_logical(self.quantity):
            return _as_prose(label)
        if self.fit.binary and (self.fit.event or "").casefold() not in _AFFIRMATIVE:
            return f"{label} = {self.fit.event or 1}"
        return label

    def _outcome(self) -> str:
        if self.is_a_proportion:
            return f"proportion {self.y}"
        if self.family.is_probability:
            return f"{self.family.mean_name} of {self.y}"
        if not (self.family.is_rate and self.fit.exposure):
            return f"mean of {self.y}"
        exposures = [
            f" per {fmt.exact(amount)} {self.label(name)}".replace(" 1 ", " unit of ")
            for name, amount in self.fit.exposure.items()
        ]
        return f"{self.family.mean_name} of {self.y}{''.join(exposures)}"

    def is_classical(self, covariance: CovarianceName) -> bool:
        """Whether these are the classical errors, or the only ones that could stand in their place."""
        is_scaled_by_nature = covariance == "quasi" and not self.family.has_fixed_dispersion
        return covariance in ("classical", "survey") or is_scaled_by_nature

    @property
    def log_of_base(self) -> float | None:
        """What turns a coefficient into the natural logarithm of a ratio. None if the model has no ratios."""
        return self.family.scale(self.fit.response.scale).log_of_base

    @property
    def modelled(self) -> str:
        """The label of the response as it enters the link: with its transformation, in a linear model."""
        return self.describe(self.response) if self.family.is_linear else self.y

    @cached_property
    def line(self) -> Callable[[], Steps] | None:
        """A function that gives the hand calculation of a simple regression. None for any other model."""
        if not self.fit.sums:
            return None
        data = [value for row in self.fit.rows for value in row.values() if not isinstance(value, str)]
        return cache(partial(work_line, self.fit.sums, data))

    def term(self, coefficient: Coefficient) -> str:
        """Return a coefficient's label, such as "weight × sex = male"."""
        parts = []
        for variable, level in coefficient.parts:
            label = self.describe(variable)
            if level is None:
                parts.append(label)
            elif variable in self.fit.factor_levels:
                parts.append(f"{label} = {level}")
            else:
                parts.append(f"{label}, part {level}")
        return " × ".join(parts) or "Intercept"

    def model_term(self, name: str) -> str:
        """Return the label of a term of the formula. Any other name, such as Residuals, stays as it is."""
        terms = {term_name(term): term for term in parse_formula(self.fit.formula).terms}
        if name not in terms:
            return name
        return " × ".join(map(self.describe, terms[name]))

    def is_part_of_a_curve(self, coefficient: Coefficient) -> bool:
        """Return whether a coefficient belongs to one column of a basis, such as poly() or ns()."""
        return any(level and variable not in self.fit.factor_levels for variable, level in coefficient.parts)

    def span(self, column: str) -> str:
        """Return the observed range of a predictor that is a number or a date."""
        predictor = self.predictors[column]
        ends = (predictor.minimum or 0, predictor.maximum or 0)
        if predictor.timeline:
            return " to ".join(map(predictor.timeline.label, ends))
        return " to ".join(self.value(column, end) for end in ends)

    def step(self, column: str, size: float) -> str:
        """Return a difference in a predictor with its unit, such as "10 g" or "3 months"."""
        predictor = self.predictors[column]
        if predictor.kind == "date" and size == PERIODS_IN_A_YEAR[predictor.period]:
            return "1 year"
        if predictor.kind == "date":
            return fmt.count(size, predictor.period)
        return self.value(column, size)

    def amount(self, value: float | None, decimals: int | None = None) -> str:
        """Return a value of the response in its unit, or a probability as a percentage."""
        if self.family.is_probability:
            return fmt.percent(value, _percentage_decimals(value) if decimals is None else decimals)
        is_money = self.y_unit in fmt.CURRENCIES
        if decimals is None:
            decimals = fmt.decimals_for(value, 3 if is_money else 4)
        if is_money and decimals == 1:
            decimals = 2
        return fmt.with_unit(fmt.number(value, decimals), self.y_unit)

    def interval(self, by_level: ByLevel) -> Interval | None:
        """Pick the interval at the model's confidence level."""
        return by_level.get(fmt.level_key(self.fit.level))

    def interval_by(self, covariance: CovarianceName, quantity: Inferred) -> Interval | None:
        """Pick a quantity's interval under one covariance, at the model's confidence level."""
        return self.interval(quantity.by(covariance).ci)


def _negated(condition: Expression) -> Expression:
    if isinstance(condition, Call) and condition.function in _OPPOSITES:
        return Call(_OPPOSITES[condition.function], condition.arguments)
    return Call("not ", (condition,))


def _as_prose(condition: str) -> str:
    for code, prose in (
        ("==", "="),
        ("!=", "≠"),
        (">=", "≥"),
        ("<=", "≤"),
        (" & ", " and "),
        (" | ", " or "),
    ):
        condition = condition.replace(code, prose)
    return condition.replace('"', "")


def _percentage_decimals(probability: float | None) -> int:
    """Enough decimals for two figures of the distance from 0% or 100%, and at least one."""
    if probability is None:
        return 1
    distance = 100 * min(probability, 1 - probability)
    return min(max(1, fmt.decimals_for(distance, 2)), MOST_DECIMALS_OF_A_PERCENTAGE)
