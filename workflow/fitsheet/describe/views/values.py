"""The numbers and labels that a template can read from a model."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from fitsheet import formatting as fmt
from fitsheet.describe import terms
from fitsheet.describe.origins import origin_of_column
from fitsheet.describe.printouts.deviances import sequential_deviances
from fitsheet.describe.printouts.model import print_results
from fitsheet.describe.text.checks import check_names
from fitsheet.describe.views import records
from fitsheet.describe.views.base import Context, View, choose
from fitsheet.describe.views.coefficients import CoefficientView, group_lines
from fitsheet.describe.views.experiment import FactorialView, TukeyView
from fitsheet.describe.views.methods import Method, diagnostics_by
from fitsheet.describe.views.points import point_record, read_point, row_record
from fitsheet.describe.views.results import ModelResults
from fitsheet.document.text import protect, reveal
from fitsheet.document.values import Record
from fitsheet.document.vector import Vector, rowwise
from fitsheet.errors import InputError
from fitsheet.formula.parser import parse
from fitsheet.formula.terms import parse_formula
from fitsheet.hand.generalised import prediction_steps
from fitsheet.hand.line import Steps, in_own_units, work_point
from fitsheet.hand.quantity import (
    Quantity,
    as_quantity,
    counted,
    named,
    residual_df,
    without_noise,
    worked_as,
)
from fitsheet.results.fit import Coefficient, Prediction
from fitsheet.results.term_means import TermMeans


class ModelValues(View):
    """The part of `ModelView` that adds nothing to the document.

    Its numbers carry the way that a student would work them out, which sets the tolerance of a blank.
    """

    def __init__(self, subject: str, results: ModelResults, context: Context, method: Method) -> None:
        super().__init__(subject, context)
        naming = results.naming
        fit = naming.fit
        self._results = results
        self._naming = naming
        self._fit = fit
        self.method = method
        # What is said about trust comes from the results' own diagnostics, and every interval from these.
        self._diagnostics = diagnostics_by(method, results.diagnostics)
        self._line = naming.line
        context.blanks.answers.software_output.append(lambda: print_results(fit, results.diagnostics))

        self.case = protect(naming.case)
        self.cases = protect(fmt.plural(naming.case))
        self.file = protect(results.file or "")
        self.rows_in_file = fit.usage.source.rows
        self.rows_filtered_out = fit.usage.filtered_out

        self.formula = protect(fit.formula)
        self.family = records.FamilyView(fit.family)
        self.where = protect(fit.subset or "")
        self.weights = protect(fit.weights or "")
        self.predictors = [protect(naming.label(predictor.name)) for predictor in fit.predictors]
        self.scale = fit.scale
        self.simple = fit.simple
        self.level = fit.level
        self.band_level = fit.band_level
        self.alpha = fit.alpha

        self.n = counted("n", fit.n)
        self.df = residual_df(fit.df_residual, fit.n)
        self.exact = fit.exact
        self.has_estimated_dispersion = fit.has_estimated_dispersion
        self.leading = results.diagnostics.leading
        # An unbalanced design calls for robust errors without casting doubt on any assumption.
        is_precaution = results.diagnostics.errors.reason in ("group_sizes", "leverage")
        self.is_in_doubt = self.leading != "classical" and not is_precaution
        self.robust = results.diagnostics.headline == "hc3"
        self.r = self._by_hand(fit.fit.r, "r")
        self.sigma = self._by_hand(fit.fit.sigma, "s")
        self.sse = self._by_hand(fit.fit.ss_residual, "sse")
        self.ssr = self._by_hand(fit.fit.ss_regression, "ssr")
        self.sst = self._by_hand(fit.fit.ss_total, "syy")
        self.r_squared = self._r_squared()
        self.residuals = self._measure("residual", is_data=False)
        self.fitted = self._measure("fitted", is_data=False)

    # The whole fit.

    @property
    def adj_r_squared(self) -> Quantity | None:
        """The adjusted R², or None if the model has none."""
        adjusted = self._fit.fit.adj_r_squared
        if adjusted is None:
            return None
        sse = as_quantity(self.sse or 0)
        r_squared = as_quantity(self.r_squared or 0)
        total_df = self.n - 1 if self._fit.absorbed else self.n - self._fit.intercept

        def formulas() -> list[Quantity]:
            from_sums = 1 - (sse / self.df) / ((self.sst or 0) / total_df)
            return [from_sums, 1 - (1 - r_squared) * total_df / self.df]

        return worked_as("adj_r_squared", adjusted, formulas, mistakes={"unadjusted": float(r_squared)})

    @cached_property
    def tests(self) -> list[Record]:
        """The F test of each term, after all others that do not contain it."""
        return records.term_tests(self._naming, self._diagnostics.leading)

    @cached_property
    def vif(self) -> list[Record]:
        """The variance inflation factor of each term."""
        return [records.variance_inflation(vif, self._naming) for vif in self._fit.vif or ()]

    @cached_property
    def results(self) -> Record:
        """Everything in results.json."""
        return records.ResultsRecord(self._fit, self._results.diagnostics, self._results.search)

    @cached_property
    def hand(self) -> Record:
        """Each step of the hand calculation of a simple regression."""
        return Record(self._required_line()())

    @cached_property
    def verdicts(self) -> Record:
        """The verdict of each check."""
        return records.verdicts(self._naming, self._diagnostics)

    @property
    def violated(self) -> list[str]:
        """The names of the assumptions that are violated."""
        verdicts = self._diagnostics.verdicts
        return check_names(check for check, verdict in verdicts.items() if verdict.status == "violated")

    @cached_property
    def trust(self) -> Record:
        """Whether each kind of result can be relied on."""
        return records.trust(self._results.diagnostics)

    @property
    def deviances(self) -> list[Record]:
        """The rows of R's anova() for a logistic or Poisson model: that of no term, and then each term's."""
        if self.family.is_linear or self._fit.sampling_weights:
            raise InputError(
                "A test of deviance needs a logistic or Poisson model without `sampling_weights`."
            )
        names = ["NULL", *(row.term for row in self._fit.anova_sequential[:-1])]
        return [
            Record(row._asdict(), term=protect(name), label=protect(self._naming.model_term(name)))
            for name, row in zip(names, sequential_deviances(self._fit), strict=True)
        ]

    # Groups.

    @cached_property
    def factorial(self) -> FactorialView | None:
        """The analysis of variance of a model that crosses categories. None for any other."""
        if not terms.is_factorial(self._fit):
            return None
        return FactorialView(self._subject, self._naming, self._context)

    def tukey(self, term: str | None = None) -> TukeyView:
        """Return Tukey's comparisons of the groups of a category, or of the cells of an interaction."""
        if self.method != "textbook" and self._diagnostics.leading != "classical":
            raise InputError('tukey() works by the textbook\'s method. Write using("textbook") before it.')
        return TukeyView(self._term_means(term), self._naming)

    def _term_means(self, term: str | None) -> TermMeans:
        fit = self._fit
        leading = terms.leading_category_term(fit)
        if not (leading and self.family.is_linear) or fit.exact or fit.absorbed or fit.sampling_weights:
            raise InputError(
                "Tukey's comparisons need a linear model with a category and some scatter, and without "
                "absorbed effects or `sampling_weights`. Write factor() around a number that codes groups."
            )
        names = {name: name for name in terms.category_terms(fit)}
        return self._results.rows().term_means(
            choose(reveal(str(term or leading)), "term of categories", names)
        )

    # Variables.

    @property
    def y(self) -> Record:
        """The response's label, unit, scale and values."""
        naming = self._naming
        response = records.variable(naming.response, naming)
        response["values"] = self._measure("y", is_data=True)
        if not naming.family.is_linear:
            response.update(label=protect(naming.y), term=protect(naming.y))
            response["on_link"] = protect(naming.family.linear_predictor_in_words.format(naming.y))
            response["outcome"] = protect(naming.outcome)
        return response

    @property
    def x(self) -> Record:
        """The label, unit, scale, values and range of the predictor of a simple regression."""
        self._results.require_simple("x")
        predictor = self._fit.predictors[0]
        variable, _ = self._fit.coefficients[1].parts[0]
        return Record(
            records.variable(parse(variable), self._naming),
            values=self._measure("x", is_data=True),
            range=protect(self._naming.span(predictor.name)),
            origin=protect(predictor.timeline.label(0)) if predictor.timeline else "",
            period=predictor.period,
        )

    def column(self, name: str) -> Vector:
        """Return a column's values in the rows that were fitted."""
        name = reveal(name)
        values = rowwise().column(self._results.rows().column(name))
        return Vector.holding(values, is_data=True, origin=origin_of_column(name, self._naming))

    def amount(self, value: float, decimals: int | None = None) -> str:
        """Print a value of the response with its unit."""
        return protect(self._naming.amount(float(value), decimals))

    def _measure(self, name: str, is_data: bool) -> Vector:
        def fetch() -> Any:
            rows = self._results.rows()
            return rowwise().column(rows.measure(name), size=0 if is_data else rows.size)

        return Vector(fetch, is_data)

    # Coefficients.

    @property
    def coefficients(self) -> list[CoefficientView]:
        """Every coefficient, in R's order."""
        return list(map(self._coefficient_view, self._fit.coefficients))

    def coefficient(self, term: str) -> CoefficientView:
        """Return a coefficient by its name in R's output."""
        by_term = {coefficient.term: coefficient for coefficient in self._fit.coefficients}
        return self._coefficient_view(choose(term, "term", by_term))

    @property
    def intercept(self) -> CoefficientView:
        """The intercept."""
        return self.coefficient("(Intercept)")

    @property
    def slope(self) -> CoefficientView:
        """The slope of a simple regression."""
        self._results.require_simple("slope")
        return self._coefficient_view(self._fit.coefficients[1])

    @property
    def lines(self) -> list[Record]:
        """The intercept and slope in each group."""
        return group_lines(self._naming, self._coefficient_view)

    def _coefficient_view(self, coefficient: Coefficient) -> CoefficientView:
        return CoefficientView(coefficient, self._naming, self._line, self.leading, self._diagnostics.leading)

    # Predictions and rows.

    @cached_property
    def points(self) -> list[Record]:
        """The predictions at the model's own points."""
        return [self._saved_point(point, index) for index, point in enumerate(self._fit.predictions)]

    @property
    def inside(self) -> Record:
        """A prediction within the data of a simple regression."""
        return self._practice_point(0)

    @property
    def outside(self) -> Record:
        """A prediction beyond the data of a simple regression."""
        return self._practice_point(1)

    def predict(self, point: Any = None, /, **values: Any) -> Record:
        """Return the prediction at a point, which is given by keywords, as a mapping, or as a lone value."""
        given = read_point(point, values, self._fit)
        prediction, design_row = self._results.rows().predict(given)
        return self._point_record(prediction, design_row)

    def row(self, number: int) -> Record:
        """Return a row, counted from 1 among those that were fitted, as the table of the data has them."""
        if number not in range(1, self.n + 1):
            raise InputError(f"There is no row {number}. The rows are numbered from 1 to {self.n}.")
        values, measures, design_row = self._results.rows().row(int(number) - 1)
        if self._naming.family.is_linear:
            fitted = self._from_coefficients(measures["fitted"], design_row)
        else:
            fitted = Quantity(measures["fitted"])
        return row_record(int(number), values, measures, fitted, self._naming)

    def _practice_point(self, index: int) -> Record:
        self._required_line()
        if index >= len(self._fit.practice):
            raise InputError("Add a point beyond the data to this model's `predict`.")
        return self._saved_point(self._fit.practice[index], len(self._fit.predictions) + index)

    def _saved_point(self, point: Prediction, index: int) -> Record:
        """`index` counts the predictions and then the practice points."""
        sums = self._fit.sums
        # Only a simple regression saves enough to know the row of the design matrix.
        return self._point_record(point, [1, sums.xs[index]] if sums else [])

    def _point_record(self, point: Prediction, design_row: list[float]) -> Record:
        fit = self._fit
        hand: Steps = {}
        if fit.sums and self._line:
            hand = work_point(fit.sums, self._line(), design_row[1], fit.response.scale)
        elif design_row:
            hand["fit"] = self._from_coefficients(point.fit, design_row)
            scale = self._naming.family.scale(fit.response.scale)
            back = in_own_units(hand["fit"], scale, side=point.fit)
            hand["back_fit"] = named("back_fit", back, mistakes={"no_back_transform": point.fit})
            if not self.family.is_linear:
                hand |= prediction_steps(
                    hand["fit"], self._offset(point.fit, design_row), self._naming.family
                )
        return point_record(point, self._naming, self._diagnostics, hand, self.method)

    # How a student would work things out.

    def _required_line(self) -> Callable[[], Steps]:
        self._results.require_simple("hand")
        if not self._naming.line:
            raise InputError(
                "The fit is exact, so there is no test or interval to work. Use data with some scatter."
            )
        return self._naming.line

    def _by_hand(self, value: float | None, step: str) -> Quantity | None:
        """A value with the working of one step of the hand calculation, if there is one."""
        if value is None:
            return None
        return worked_as(step, value, lambda: [self._line()[step]] if self._line else [])

    def _r_squared(self) -> Quantity | None:
        goodness = self._fit.fit
        if self._line or goodness.r_squared is None or not (self.sst and self.ssr and self.sse):
            return self._by_hand(goodness.r_squared, "r_squared")
        sst = self.sst
        formulas = [self.ssr, sst - self.sse]
        mistakes = {} if goodness.adj_r_squared is None else {"adjusted": goodness.adj_r_squared}
        return worked_as(
            "r_squared", goodness.r_squared, lambda: [ssr / sst for ssr in formulas], mistakes=mistakes
        )

    def _from_coefficients(self, value: float, design_row: list[float]) -> Quantity:
        """A fitted value, worked out as the sum of each coefficient times its variable, and any offset."""

        def total() -> list[Quantity]:
            products = [coefficient * x for coefficient, x in zip(self.coefficients, design_row, strict=True)]
            offset = self._offset(value, design_row)
            without_offset = sum(products[1:], products[0])
            return [without_offset + offset if offset else without_offset]

        return worked_as("fit", value, total)

    def _offset(self, value: float, design_row: list[float]) -> float:
        """What the formula's offsets add to a fitted value."""
        if not parse_formula(self._fit.formula).offsets:
            return 0
        products = [b.estimate * x for b, x in zip(self._fit.coefficients, design_row, strict=True)]
        return without_noise(value - sum(products), sum(map(abs, products)))
