"""The tables that test a model's terms."""

from collections.abc import Sequence

from fitsheet import formatting as fmt
from fitsheet.describe.estimates import type2_rows
from fitsheet.describe.naming import COVARIANCES, FOR_UNEVEN_SPREAD, Naming
from fitsheet.describe.tables import Cell, NumberCell, ResultTable, number_or_absent, p_cell
from fitsheet.errors import InputError
from fitsheet.hand.experiments import Source
from fitsheet.hand.output import anova_rows, degrees_of_freedom
from fitsheet.results.base import CovarianceName
from fitsheet.results.fit import AnovaRow

# Below these sizes, sums of squares and F statistics keep two decimals.
LARGE_SUM_OF_SQUARES = 1e5
LARGE_F = 1000
# How many more a table may take for the sake of one small sum of squares.
MOST_EXTRA_DECIMALS = 3
_VARIANCE_HEADER = ["Source", "df", "Sum of squares", "Mean square", "F", "p"]


def analysis_of_variance(
    naming: Naming, leading: CovarianceName, table: Sequence[AnovaRow], caption: str
) -> ResultTable:
    """Tabulate sums of squares and F tests. `caption` has braces for the word "variance"."""
    last_sum = table[-1].sum_sq or 0
    sum_decimals = fmt.decimals_for(last_sum, 4)
    if last_sum < LARGE_SUM_OF_SQUARES:
        sum_decimals = max(sum_decimals, 2)

    rows = []
    for row, from_data, from_table in zip(
        table, anova_rows(table, naming.line), anova_rows(table), strict=True
    ):
        cells: list[Cell] = [
            naming.model_term(row.term),
            NumberCell(fmt.number(row.df, 0), degrees_of_freedom(row)),
        ]
        for column, decimals in _decimals_by_column(row, sum_decimals).items():
            if column in from_table:
                text = fmt.number(from_table[column], decimals)
                cells.append(NumberCell(text, from_data[column], from_table[column]))
            else:
                cells.append("")
        cells.append("" if row.p is None else p_cell(from_data["p"], from_table["p"]))
        rows.append(cells)

    note = ""
    if leading != "classical":
        assumption = "constant variance" if leading in FOR_UNEVEN_SPREAD else "independent rows"
        note = f"These F tests assume {assumption}, which is in doubt here."
    return ResultTable(
        _VARIANCE_HEADER,
        rows,
        caption.format("variance"),
        note,
        stub=1,
        aliases=[row.term for row in table],
    )


def _decimals_by_column(row: AnovaRow, sum_decimals: int) -> dict[str, int]:
    mean_decimals = sum_decimals
    if row.term == "Residuals":
        # Every F is divided by this one, so it needs four figures however small it is.
        mean_decimals = max(sum_decimals, fmt.decimals_for(row.mean_sq))
    return {"sum_sq": sum_decimals, "mean_sq": mean_decimals, "f": 2 if (row.f or 0) < LARGE_F else 1}


def worked_from_sums(naming: Naming, sources: Sequence[Source], caption: str) -> ResultTable:
    """Tabulate an analysis of variance as a student works it. The last of the `sources` is the residuals."""
    decimals = fmt.decimals_for(sources[-1].mean_sq, 4)
    # Even the smallest sum of squares keeps enough figures to work from.
    needed = max(fmt.decimals_for(source.sum_sq, 3) for source in sources if source.sum_sq)
    decimals = min(max(decimals, needed), decimals + MOST_EXTRA_DECIMALS)
    rows = []
    for source in sources:
        cells: list[Cell] = [naming.model_term(source.term), NumberCell(fmt.number(source.df, 0), source.df)]
        cells += [NumberCell(fmt.number(value, decimals), value) for value in (source.sum_sq, source.mean_sq)]
        if source.f is None:
            cells += ["", ""]
        else:
            cells += [
                NumberCell(fmt.number(source.f, 2 if source.f < LARGE_F else 1), source.f),
                p_cell(source.p),
            ]
        rows.append(cells)
    return ResultTable(_VARIANCE_HEADER, rows, caption, stub=1, aliases=[source.term for source in sources])


def analysis_of_deviance(
    naming: Naming, leading: CovarianceName, table: Sequence[AnovaRow], caption: str
) -> ResultTable:
    """Tabulate deviances and their tests. `caption` has braces for the word "deviance"."""
    kind = "likelihood-ratio tests" if naming.family.has_fixed_dispersion else "F tests"
    if any(row.deviance is None for row in table):
        kind = "Wald’s"
    covariances: list[CovarianceName]
    if naming.is_classical(leading):
        covariances = ["classical"]
        p_titles = ["p"]
        note = f"The tests are {kind}."
    else:
        covariances = [leading, "classical"]
        p_titles = [f"{COVARIANCES[covariance].title} p" for covariance in covariances]
        note = f"The classical tests are {kind}."

    decimals = 2 if naming.family.has_fixed_dispersion else fmt.decimals_for(naming.fit.fit.deviance)
    rows = []
    for row in table:
        cells: list[Cell] = [
            naming.model_term(row.term),
            f"{row.df:,}",
            number_or_absent(row.deviance, decimals),
        ]
        cells += ["" if row.p is None else p_cell(row.by(covariance).p) for covariance in covariances]
        rows.append(cells)
    return ResultTable(
        ["Source", "df", "Deviance", *p_titles], rows, caption.format("deviance"), note, stub=1
    )


def term_tests(naming: Naming, leading: CovarianceName) -> ResultTable:
    """Tabulate each term's classical p-value, after the one that the report leads with if that differs."""
    table = [row for row in type2_rows(naming.fit) if row.p is not None]
    if not table:
        raise InputError("This model has no term to test. Remove this table.")
    has_leading = leading in table[0].inference and leading not in FOR_UNEVEN_SPREAD
    header = ["Term", "df", "Classical p"]
    if naming.fit.sampling_weights:  # It has no classical test.
        header[-1] = f"{COVARIANCES[leading].title} p"
        has_leading = False
    if has_leading:
        header.insert(2, f"{COVARIANCES[leading].title} p")

    rows = []
    for row in table:
        cells: list[Cell] = [naming.model_term(row.term), str(row.df)]
        if has_leading:
            cells.append(p_cell(row.by(leading).p))
        rows.append([*cells, p_cell(row.p)])
    return ResultTable(
        header, rows, "The test of each term, after all others that do not contain it.", stub=1
    )
