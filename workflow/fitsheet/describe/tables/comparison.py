"""The tables of a comparison of models."""

from fitsheet import formatting as fmt
from fitsheet.describe.labels import titled_with_unit
from fitsheet.describe.phrases import difference_unit
from fitsheet.describe.precision import share_text
from fitsheet.describe.tables import ABSENT, Cell, NumberCell, ResultTable, percent_or_absent
from fitsheet.describe.tables.checks import COVERAGE_TITLES, coverage_caption, coverage_shares
from fitsheet.describe.text.alternatives import LONGEST_FORMULA, brief_formula
from fitsheet.describe.text.checks import CHECK_NAMES, STATUS_NAMES
from fitsheet.families import FAMILIES
from fitsheet.results.comparison import CandidateModel, Comparison, NestedTest
from fitsheet.results.diagnostics import Coverage

OBSTACLES = {
    "family": "No test: the families differ.",
    "scale": "No test: the responses are on different scales.",
    "weights": "No test: the weights differ.",
    "absorbed": "No test: the models absorb different columns.",
    "not_nested": "No test: neither model contains the other.",
    "same": "No test: the models are the same.",
    "exact": "No test: the larger model fits exactly.",
}
# These checks get no column if every model has this status, which is the usual one and says nothing.
_UNINFORMATIVE = {"independence": "unknown", "dispersion": "unknown", "separation": "ok"}
# These get none when the models are of several families.
_WITHIN_A_FAMILY = ("calibration", "dispersion")


class ComparisonTables:
    """Each public method is a kind of table that templates can ask for."""

    def __init__(self, comparison: Comparison, unit: str | None, sampled_from: int | None = None) -> None:
        """`unit` is the response's. `sampled_from` counts all the rows, if these may be a sample."""
        self._comparison = comparison
        self._models = comparison.models
        self._unit = difference_unit(unit)
        self._families = [FAMILIES[model.family] for model in self._models]
        self._mixes_families = len({family.name for family in self._families}) > 1
        self._labels = {model.name: self._label(model) for model in self._models}
        self._which_rows = _which_rows(comparison, sampled_from)

    def _label(self, model: CandidateModel) -> str:
        family = FAMILIES[model.family]
        formula = brief_formula(model.formula, self._models[0].formula)
        if self._mixes_families and not family.is_linear:
            return f"{formula} ({family.model_name})"
        # A long formula gives way to the author's name for the model, if it has one.
        if len(model.formula) > LONGEST_FORMULA and model.name != model.formula:
            return model.name
        return formula

    def fit(self) -> ResultTable:
        """R², the leave-one-out errors and AIC of each model."""
        decimals = fmt.decimals_for(min((model.mae for model in self._models if model.mae), default=1))
        rows = [
            [
                self._labels[model.name] + ("" if model.intercept else " (uncentred R²)"),
                _number_cell(model.r_squared, 4),
                _number_cell(model.r_squared_original, 4),
                _number_cell(model.mae, decimals),
                _number_cell(model.rmse, decimals),
                _number_cell(model.aic_original, 1),
            ]
            for model in self._models
        ]
        header = [
            "Model",
            "R², own scale",
            "R², original scale",
            titled_with_unit("Average error", self._unit),
            titled_with_unit("RMS error", self._unit),
            "AIC",
        ]
        note = f"Errors come from predicting each row without it. {self._what_is_comparable()}"
        return ResultTable(header, rows, f"The models on {self._which_rows}.", note, stub=1)

    def _what_is_comparable(self) -> str:
        if not all(family.is_linear for family in self._families):
            names = dict.fromkeys(family.model_name for family in self._families if not family.is_linear)
            return (
                f"For a {fmt.series(names, 'or')} model, R² on its own scale is the share of the deviance. "
                "Compare AIC only within a family."
            )
        text = "R² on its own scale is not comparable between scales"
        if any(model.scale != "identity" for model in self._models):
            text += "; AIC has a Jacobian correction that makes it so"
        return f"{text}."

    def coverage(self) -> ResultTable:
        """The coverage of each model's prediction interval."""
        rows = []
        for model in self._models:
            shares = coverage_shares(model.coverage) if model.coverage else [None for _ in COVERAGE_TITLES]
            rows.append([self._labels[model.name], *map(_percent_cell, shares)])
        return ResultTable(
            ["Model", *COVERAGE_TITLES], rows, coverage_caption(self._comparison.level), stub=1
        )

    def verdicts(self) -> ResultTable:
        """Each model's verdicts, and the coverage of its prediction interval if any model has one."""
        checks = [check for check in CHECK_NAMES if self._has_column(check)]
        has_coverage = any(model.coverage for model in self._models)
        rows = []
        for model in self._models:
            row = [self._labels[model.name]]
            row += [
                STATUS_NAMES[model.verdicts[check]] if check in model.verdicts else ABSENT for check in checks
            ]
            if has_coverage:
                row += _overall_and_worst(model.coverage)
            rows.append(row)

        header = ["Model", *(CHECK_NAMES[check] for check in checks)]
        if not has_coverage:
            return ResultTable(header, rows, f"Verdicts on {self._which_rows}.", stub=1)
        caption = (
            f"Verdicts, and the coverage of the {fmt.percent(self._comparison.level)} prediction "
            f"interval, on {self._which_rows}."
        )
        return ResultTable([*header, "Coverage", "Worst fifth"], rows, caption, stub=1)

    def _has_column(self, check: str) -> bool:
        if self._mixes_families and check in _WITHIN_A_FAMILY:
            return False
        statuses = [model.verdicts[check] for model in self._models if check in model.verdicts]
        return any(status != _UNINFORMATIVE.get(check) for status in statuses)

    def nested(self) -> ResultTable:
        """The test of each model against the next."""
        rows = [
            [self._labels[test.smaller], self._labels[test.larger], _test_text(test)]
            for test in self._comparison.nested
        ]
        caption = f"{self._families[0].nested_test_name} tests on {self._which_rows}."
        return ResultTable(["Smaller model", "Larger model", "Test"], rows, caption, stub=2)


def _which_rows(comparison: Comparison, sampled_from: int | None) -> str:
    rows = fmt.count(comparison.n, "row")
    if sampled_from and sampled_from > comparison.n:
        return f"the same {rows}, drawn at random from {sampled_from:,}"
    if any(n != comparison.n for n in comparison.rows_by_model.values()):
        return f"the {rows} that they all share"
    return f"the same {rows}"


def _number_cell(value: float | None, decimals: int) -> Cell:
    return ABSENT if value is None else NumberCell(fmt.number(value, decimals), value)


def _percent_cell(share: float | None) -> Cell:
    return ABSENT if share is None else NumberCell(share_text(share, 1), 100 * share)


def _overall_and_worst(coverage: Coverage | None) -> list[str]:
    if not coverage:
        return [ABSENT, ABSENT]
    worst = min((fifth.coverage for fifth in coverage.fifths if fifth.coverage is not None), default=None)
    return [share_text(coverage.overall, 0), percent_or_absent(worst, 0)]


def _test_text(test: NestedTest) -> str:
    text = OBSTACLES[test.obstacle] if test.obstacle else ""
    if test.f:
        f = test.f
        text = f"F = {fmt.number(f.statistic, 2)} on {f.df1:,} and {f.df2:,} df, {fmt.p_statement(f.p)}"
    if test.deviance is not None:
        chi_squared = f"χ² = {fmt.number(test.deviance, 2)} on {test.df} df"
        if test.f:
            text = f"{chi_squared}; allowing for overdispersion, {text}"
        else:
            text = f"{chi_squared}, {fmt.p_statement(test.p)}"
    if test.p_related is not None:
        text = f"{fmt.p_statement(test.p_related)}, allowing for related rows (classical {text})"
    return text
