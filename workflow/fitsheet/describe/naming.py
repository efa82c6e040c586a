"""What to call a model's variables, terms and values."""

import math
from collections.abc import Callable
from functools import cache, cached_property, partial
from typing import Any, NamedTuple

from fitsheet import formatting as fmt
from fitsheet.config.schema import Labels
from fitsheet.delimited import look_up
from fitsheet.formula.expression import Call, Expression, Name, is_logical, show
from fitsheet.formula.functions import BASES
from fitsheet.formula.parser import parse
from fitsheet.formula.terms import category_of, parse_formula, term_name, unscale
from fitsheet.hand.line import Steps, work_line
from fitsheet.results.base import ByLevel, CovarianceName, Inferred, Interval, Point
from fitsheet.results.fit import Coefficient, Estimate, FitResult

MOST_TERMS = 24
LONGEST_FORMULA, LONGEST_WORDING = 70, 40
_SUPERSCRIPTS = {"2": "²", "3": "³"}


class Wording(NamedTuple):
    """What is said of a covariance: before "interval" in a sentence and in a caption, and over columns."""

    brief: str
    full: str
    title: str


COVARIANCES: dict[CovarianceName, Wording] = {
    "classical": Wording("", "", "Classical"),
    "quasi": Wording("scaled ", "scaled (quasi-likelihood) ", "Scaled"),
    "hc3": Wording("robust ", "robust (HC3) ", "Robust (HC3)"),
    "clustered": Wording("cluster-robust ", "cluster-robust (CR2) ", "Cluster-robust"),
    "serial": Wording("series-robust ", "series-robust ", "Series-robust"),
}


class Naming:
    def __init__(self, fit: FitResult, labels: Labels | None = None) -> None:
        self.fit, self.labels = fit, labels or Labels()
        self.columns, self.case = self.labels.columns, self.labels.case
        self.response = parse_formula(fit.formula).response
        self.quantity = unscale(self.response)[1]
        self.predictors = {predictor.name: predictor for predictor in fit.predictors}
        self.y = self.describe(self.quantity)
        self.y_unit = self.unit(self.quantity.text) if isinstance(self.quantity, Name) else None
        # What a logistic or Poisson model estimates.
        self.outcome, self.is_a_proportion = "", False
        if fit.family == "binomial":
            self.y, self.y_unit = self._event(), None
            self.is_a_proportion = not (fit.binary or self._is_pair)
            self.outcome = f"the {'proportion' if self.is_a_proportion else 'probability of'} {self.y}"
        elif fit.family == "poisson":
            per = "".join(
                f" per {fmt.exact(each)} {self.label(name)}".replace(" 1 ", " unit of ")
                for name, each in fit.exposure.items()
            )
            self.outcome = f"the rate of {self.y}{per}" if per else f"the mean of {self.y}"
        self.level = fmt.percent(fit.level)
        self.has_only_groups = all(each.kind == "category" for each in fit.predictors)

    @cached_property
    def line(self) -> Callable[[], Steps] | None:
        """The hand calculation of a simple regression, which is done when it is first needed."""
        return cache(partial(work_line, self.fit.sums)) if self.fit.sums else None

    @property
    def _is_pair(self) -> bool:
        return isinstance(self.response, Call) and self.response.function == "cbind"

    def _event(self) -> str:
        if isinstance(self.response, Call) and self._is_pair:
            return self.describe(self.response.arguments[0])
        if is_logical(self.quantity):
            return self.describe(self.quantity).replace("==", "=").replace('"', "")
        return f"{self.y} = {self.fit.event or 1}" if self.fit.binary else self.y

    def setting(self, column: str, key: str) -> Any:
        return getattr(look_up(column, self.columns), key, None)

    def label(self, column: str) -> str:
        return self.setting(column, "label") or self._wording(column) or column

    def _wording(self, column: str) -> str | None:
        """The file's own words for a column, if they say more than its name and fit into a sentence."""
        info = self.fit.usage.source.column(column)
        wording = ((info and info.wording) or "").rstrip("?:. ")
        return wording if len(column) < len(wording) <= LONGEST_WORDING else None

    def unit(self, column: str) -> str | None:
        info = self.fit.usage.source.column(column)
        return self.setting(column, "unit") or (info.unit if info else None)

    def describe(self, expression: Expression | str) -> str:
        """A variable in the reader's words: log(weight), with no I() or factor() around it."""
        expression = parse(expression) if isinstance(expression, str) else expression
        expression = (category_of(expression) or (expression,))[0]
        if isinstance(expression, Call) and expression.function == "I":
            expression = expression.arguments[0]
        if isinstance(expression, Call) and expression.function in (*BASES, "cut"):
            kind = "band" if expression.function == "cut" else "curve"
            return f"{kind} of {self.describe(expression.arguments[0])}"
        if isinstance(expression, Call) and expression.function == "^":
            base, power = expression.arguments
            if superscript := _SUPERSCRIPTS.get(show(power)):
                return show(base, self.label, outer=12) + superscript
        return show(expression, self.label)

    def axis(self, expression: Expression | str, is_first: bool = True) -> str:
        """A variable with its unit: Weight (g), or log(weight in g)."""
        expression = parse(expression) if isinstance(expression, str) else expression
        scale, quantity = unscale((category_of(expression) or (expression,))[0])
        if not isinstance(quantity, Name):
            return self.describe(expression)
        label, unit = self.label(quantity.text), self.unit(quantity.text)
        if scale != "identity":
            return self.describe(expression).replace(
                f"({label})", f"({label} in {unit})" if unit else f"({label})"
            )
        if is_first and self.setting(quantity.text, "label") and label.split()[0].islower():
            label = fmt.sentence_case(label)
        return f"{label} ({unit})" if unit and unit not in label.split("(")[-1].rstrip(")").split() else label

    def term(self, coefficient: Coefficient) -> str:
        parts = (
            self.describe(name)
            + ("" if level is None else f"{' =' if name in self.fit.factor_levels else ', part'} {level}")
            for name, level in coefficient.parts
        )
        return " × ".join(parts) or "Intercept"

    def model_term(self, name: str) -> str:
        terms = {term_name(term): term for term in parse_formula(self.fit.formula).terms}
        return " × ".join(map(self.describe, terms[name])) if name in terms else name

    def is_part_of_a_curve(self, coefficient: Coefficient) -> bool:
        return any(level and name not in self.fit.factor_levels for name, level in coefficient.parts)

    def value(self, column: str, value: float | str) -> str:
        return value if isinstance(value, str) else fmt.with_unit(fmt.exact(value, 6), self.unit(column))

    def point(self, point: Point) -> str:
        return fmt.series(f"{self.label(name)} = {self.value(name, value)}" for name, value in point.items())

    def span(self, column: str) -> str:
        """The observed range of a number or date."""
        predictor = self.predictors[column]
        ends = (predictor.minimum or 0, predictor.maximum or 0)
        if predictor.timeline:
            return " to ".join(map(predictor.timeline.label, ends))
        return " to ".join(self.value(column, end) for end in ends)

    def amount(self, value: float | None, decimals: int | None = None) -> str:
        """A value of the response, in its unit. Money is never shown to a single decimal."""
        if self.fit.family == "binomial":
            nearest_end = None if value is None else 100 * min(value, 1 - value)
            return fmt.percent(
                value, min(max(1, fmt.decimals_for(nearest_end, 2)), 4) if decimals is None else decimals
            )
        if decimals is None:
            decimals = fmt.decimals_for(value, 3 if self.y_unit in fmt.CURRENCIES else 4)
        return fmt.with_unit(
            fmt.number(value, 2 if decimals == 1 and self.y_unit in fmt.CURRENCIES else decimals), self.y_unit
        )

    def interval(self, by_level: ByLevel) -> Interval | None:
        return by_level.get(fmt.level_key(self.fit.level))

    def interval_by(self, covariance: CovarianceName, quantity: Inferred) -> Interval | None:
        return self.interval(quantity.by(covariance).ci)

    def tidied(self, coefficient: Coefficient) -> float:
        """A coefficient of an exact fit, with rounding noise around zero removed."""
        largest = max(abs(each.estimate) for each in self.fit.coefficients)
        is_noise = abs(coefficient.estimate) <= 1e-13 * largest
        return math.copysign(0.0, coefficient.estimate) if is_noise else coefficient.estimate

    def equation(self) -> str:
        """The fitted equation, in terms that a reader can put numbers into."""
        pieces = []
        for coefficient in self.fit.coefficients[:MOST_TERMS]:
            if self.is_part_of_a_curve(coefficient):
                curve = f"({' × '.join(self.describe(name) for name, _ in coefficient.parts)})"
                pieces += ["+", curve] * (curve not in pieces)
                continue
            factors = [self._factor(name, level) for name, level in coefficient.parts]
            size = fmt.number(abs(coefficient.estimate), coefficient_decimals(coefficient))
            size = fmt.exact(abs(self.tidied(coefficient))) if self.fit.exact else size
            pieces += [
                fmt.MINUS if coefficient.estimate < 0 and size != "0" else "+",
                " × ".join([size, *factors]),
            ]
            # A line breaks between terms, unless one is too long for that.
            pieces[-1] = pieces[-1].replace(" ", fmt.NO_BREAK) if len(pieces[-1]) < 40 else pieces[-1]
        if rest := len(self.fit.coefficients[MOST_TERMS:]):
            pieces += ["+", f"… ({fmt.count(rest, 'more term')})"]
        pieces += (
            piece for each in parse_formula(self.fit.formula).offsets for piece in ("+", self.describe(each))
        )
        # A sign goes to the next line with its term.
        terms = [f"{sign}{fmt.NO_BREAK}{term}" for sign, term in zip(pieces[2::2], pieces[3::2], strict=True)]
        text = " ".join([pieces[0].strip("+") + pieces[1], *terms])
        sides = {"binomial": f"log odds({self.y})", "poisson": f"log(mean {self.y})"}
        return f"{sides.get(self.fit.family) or self.describe(self.response)} = {text}"

    def _factor(self, variable: str, level: str | None) -> str:
        text = self.describe(variable)
        scale, quantity = unscale(parse(variable))
        if level is not None:
            return f"[{text} = {level}]"
        is_sum = scale == "identity" and isinstance(quantity, Call) and quantity.function in ("+", "-")
        return f"({text})" if is_sum else text


def brief_formula(formula: str, base: str) -> str:
    """A long formula by how it differs from another."""
    if len(formula) <= LONGEST_FORMULA:
        return formula
    parsed, known = parse_formula(formula), parse_formula(base).terms
    new = [term_name(term) for term in parsed.terms if term not in known]
    shown = ", ".join(new if len(new) <= 2 else [new[0], "…", new[-1]])
    if not new:
        return (
            f"{show(parsed.response)} ~ the "
            f"{'given' if parsed.response == parse_formula(base).response else 'same'} terms"
        )
    if len(parsed.terms) > len(known):
        return f"{show(parsed.response)} ~ the same terms + {shown}"
    return f"{show(parsed.response)} ~ the terms rescaled as {shown}"


def coefficient_decimals(estimate: Estimate) -> int:
    """Four figures of the estimate, and more if its standard error is smaller than they show."""
    se = estimate.by("classical").se
    by_size, by_error = fmt.decimals_for(estimate.estimate), fmt.decimals_for(se, 3)
    return min(max(by_size, by_error), by_error + 1) if se else fmt.decimals_for(estimate.estimate, 6)


def interval_decimals(interval: Interval | None, centre: float | None) -> int:
    """Enough places for four figures of the centre and for the two ends to differ."""
    if not interval or interval.lower is None or interval.upper is None:
        return fmt.decimals_for(centre)
    width = interval.upper - interval.lower
    return max(fmt.decimals_for(max(abs(centre or 0), width)), fmt.decimals_for(width, 2))
