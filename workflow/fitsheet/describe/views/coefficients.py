"""Coefficients as a template sees them, and the lines that they make for groups."""

from collections.abc import Callable

from fitsheet import formatting as fmt
from fitsheet.describe import phrases
from fitsheet.describe.estimates import WithEnds, ends
from fitsheet.describe.naming import Naming
from fitsheet.describe.precision import coefficient_decimals, ratio_texts
from fitsheet.describe.shown_coefficients import RATIOS_NEED, check_step_size, is_of_effect
from fitsheet.describe.text import coefficients as words
from fitsheet.describe.text.inference import interval_name
from fitsheet.document.text import protect
from fitsheet.document.values import Record
from fitsheet.errors import InputError
from fitsheet.families import FAMILIES
from fitsheet.hand.generalised import ratio_steps
from fitsheet.hand.line import Steps
from fitsheet.hand.output import coefficient_row
from fitsheet.hand.quantity import Quantity
from fitsheet.results.base import CovarianceName, Inference
from fitsheet.results.fit import Coefficient, FitResult

# As a share of a value: too small to cross the pole of a reciprocal.
_SMALL_STEP = 1e-3
# Where a round difference in a variable lies outside these, its ratio for one unit is too near 1 or too vast.
_STEPS_NEAR_A_UNIT = (0.1, 100)


class RatioView(Quantity):
    """A coefficient as an odds, rate or other ratio, which also has the limits of its interval."""

    lower: Quantity | None
    upper: Quantity | None
    # Such as "odds ratio".
    name: str
    _values: WithEnds
    _interval_name: str

    @property
    def interval(self) -> str:
        """The two limits, as in "1.20 to 3.45"."""
        if self.lower is None or self.upper is None:
            raise InputError("This ratio has no interval. Print the ratio alone.")
        _, lower, upper = ratio_texts(self._values)
        return protect(f"{lower} to {upper}")

    @property
    def text(self) -> str:
        """The ratio with its interval, as in "2.03 (95% interval: 1.20 to 3.45)"."""
        ratio, _, _ = ratio_texts(self._values)
        return protect(f"{ratio} ({self._interval_name}: {self.interval})")


class CoefficientView(Quantity):
    """A coefficient's estimate as a number, which also has the rest of its row in the table."""

    def __new__(cls, coefficient: Coefficient, *_: object) -> "CoefficientView":
        return float.__new__(cls, coefficient.estimate)

    def __init__(
        self,
        coefficient: Coefficient,
        naming: Naming,
        line: Callable[[], Steps] | None,
        leading: CovarianceName,
        quoted: CovarianceName,
    ) -> None:
        """`line` gives the hand calculation of a simple regression. The row is by the `quoted` covariance."""
        self._coefficient = coefficient
        self._naming = naming
        self._quoted = quoted
        row = coefficient_row(coefficient, naming.fit, line)
        self._explain = lambda: row["estimate"]._step
        self._printed = fmt.number(coefficient.estimate, coefficient_decimals(coefficient))
        self.term = protect(coefficient.term)
        self.label = protect(naming.term(coefficient))
        self.estimate = row["estimate"]
        inference = row if quoted == "classical" else _inference_record(coefficient.by(quoted), naming)
        self.se = inference.get("se")
        self.t = inference.get("t")
        self.p = inference.get("p")
        self.lower = inference.get("lower")
        self.upper = inference.get("upper")
        self.robust = _inference_record(coefficient.by("hc3"), naming)
        self.leading = _inference_record(coefficient.by(leading), naming)

    @property
    def ratio(self) -> RatioView:
        """What the odds, the rate or a logged response is multiplied by where this term is higher by 1."""
        return self.ratio_per(1)

    def ratio_per(self, size: float) -> RatioView:
        """Return the same where the term is higher by `size`."""
        check_step_size(size)
        scale = self._naming.log_of_base
        if scale is None:
            raise InputError(f"A ratio needs {RATIOS_NEED}.")
        if self._naming.fit.separation:
            raise InputError("The outcomes are separated, so R's ratios have no limit. Use fewer terms.")
        limits = None if self.lower is None or self.upper is None else (self.lower, self.upper)
        steps = ratio_steps(self._coefficient.term, self.estimate, limits, scale, size)
        ratio = RatioView._of(steps["ratio"]._step)
        ratio.lower = steps.get("lower")
        ratio.upper = steps.get("upper")
        ratio.name = self._naming.family.ratio_name
        ratio._values = WithEnds(float(ratio), ratio.lower, ratio.upper)
        ratio._interval_name = interval_name(self._naming, self._quoted)
        return ratio

    @property
    def is_contrast(self) -> bool:
        """Whether it compares two kinds of case by itself, as a slope does, or a level with a baseline."""
        return words.is_contrast(self._coefficient, self._naming)

    def contrast(self, size: float | None = None) -> Record:
        """Return `text` that names those cases, and the `size` of their gap: 1 unless given, or awkward."""
        if not self.is_contrast:
            raise InputError(
                f"{self._coefficient.term} compares no two cases by itself. Name a slope or a level."
            )
        if self.role == "level" and size is not None:
            raise InputError(f"{self._coefficient.term} is a level, which has no units. Remove `per`.")
        if size is None:
            low, high = _STEPS_NEAR_A_UNIT
            is_awkward = self.role == "slope" and not low <= self.step["size"] <= high
            size = self.step["size"] if is_awkward else 1
        check_step_size(size)
        return Record(size=size, text=protect(words.contrast(self._coefficient, self._naming, size)))

    @property
    def is_of_effect(self) -> bool:
        """Whether it belongs to a term that the model's report is about."""
        return is_of_effect(self._coefficient, self._naming)

    @property
    def role(self) -> str:
        """One of "intercept", "slope", "level", "interaction" and "curve"."""
        return words.role(self._coefficient, self._naming)

    @property
    def meaning(self) -> str:
        """A sentence that interprets the coefficient."""
        return protect(words.meaning(self._coefficient, self._naming))

    @property
    def direction(self) -> str:
        """Whether the response, in its own units, is "higher" or "lower" where this term is higher."""
        fit = self._naming.fit
        return phrases.higher_or_lower(self._coefficient.estimate * _trend_of_scale(fit))

    @property
    def conditions(self) -> str:
        """Clauses such as ", with age held fixed", to end a sentence about the coefficient."""
        return protect(words.conditions(self._coefficient, self._naming))

    @property
    def step(self) -> Record:
        """A round difference in a slope's variable: its `size`, and its `text` with the unit."""
        variable, _ = self._coefficient.parts[0]
        size = words.step_size(variable, self._naming)
        return Record(size=size, text=protect(words.step_text(variable, self._naming, size)))


def _trend_of_scale(fit: FitResult) -> float:
    """Positive if the response rises with its value on the model's scale. A reciprocal's falls."""
    start = fit.sums.mean_y if fit.sums else next((point.fit for point in fit.predictions), 1.0)
    inverse = FAMILIES[fit.family].scale(fit.response.scale).inverse
    return float(inverse(start + _SMALL_STEP * (abs(start) or 1), side=start) - inverse(start, side=start))


def _inference_record(inference: Inference, naming: Naming) -> Record:
    lower, upper = ends(naming.interval(inference.ci))
    return Record.of({"lower": lower, "upper": upper, "se": inference.se, "t": inference.t, "p": inference.p})


def group_lines(naming: Naming, view: Callable[[Coefficient], CoefficientView]) -> list[Record]:
    """Return the fitted line in the first numeric variable, for each level of the first category.

    Any other predictor is at 0 or at its baseline. The list is empty if the model has no such lines.
    """
    straight = [
        coefficient for coefficient in naming.fit.coefficients if words.role(coefficient, naming) != "curve"
    ]
    parts = [part for coefficient in straight for part in coefficient.parts]
    x = next((variable for variable, level in parts if level is None), None)
    group = next((variable for variable, level in parts if level is not None), None)
    if not (x and group) or naming.fit.absorbed:  # Absorbed effects leave a line no intercept.
        return []

    def with_parts(*wanted: set[tuple[str, str | None]]) -> list[CoefficientView]:
        return [view(coefficient) for coefficient in straight if set(coefficient.parts) in wanted]

    has_others = len(words.variables(naming)) > 2
    lines = []
    for level in naming.fit.factor_levels[group]:
        intercept_terms = with_parts(set(), {(group, level)})
        slope_terms = with_parts({(x, None)}, {(x, None), (group, level)})
        lines.append(
            Record(
                level=protect(level),
                group=protect(naming.describe(group)),
                x=protect(naming.describe(x)),
                intercept=_total(intercept_terms),
                slope=_total(slope_terms),
                intercept_terms=intercept_terms,
                slope_terms=slope_terms,
                has_others=has_others,
            )
        )
    return lines


def _total(terms: list[CoefficientView]) -> float:
    """A lone term is returned as it is, and so prints as it does in the table."""
    return sum(terms[1:], terms[0]) if terms else 0
