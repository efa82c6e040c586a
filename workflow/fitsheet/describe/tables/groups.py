"""The tables of adjusted means and of their differences."""

from dataclasses import replace

from fitsheet import formatting as fmt
from fitsheet.describe import phrases
from fitsheet.describe.estimates import with_ends
from fitsheet.describe.labels import titled_with_unit
from fitsheet.describe.naming import COVARIANCES, Naming
from fitsheet.describe.precision import fitted_text, interval_decimals, ratio_texts
from fitsheet.describe.tables import ABSENT, Cell, ResultTable, end_cells, p_cell
from fitsheet.describe.text import groups
from fitsheet.errors import InputError
from fitsheet.results.base import CovarianceName
from fitsheet.results.fit import AdjustedMean, Estimate, Grouping

# All the pairs of twelve groups.
MOST_ROWS = 66
# Those of six.
MOST_PAIRS_IN_A_REPORT = 15


def means(naming: Naming, leading: CovarianceName) -> ResultTable:
    """Tabulate each group's adjusted mean in the data's units, with its interval."""
    groupings = groups.groupings(naming)
    shown = [(grouping, mean) for grouping in groupings for mean in grouping.means[:MOST_ROWS]]
    decimals = _shared_decimals([mean.original for _, mean in shown if mean.original], naming, leading)
    rows = []
    for grouping, mean in shown:
        labels = [groups.title(grouping, naming), groups.mean_label(mean, naming), f"{mean.n:,}"]
        rows.append(labels + _mean_cells(mean, decimals, naming, leading))

    adjustment = groups.adjustment(naming)
    subject = titled_with_unit(groups.centre_name(naming), naming.y_unit)
    caption = f"{subject} in each group, with {COVARIANCES[leading].in_caption}{naming.level} intervals."
    caption = f"Adjusted {caption} {adjustment}" if adjustment else fmt.sentence_case(caption)
    group_title = "Group" if len(groupings) > 1 else groups.title(groupings[0], naming)
    table = ResultTable(
        ["Category", group_title, "Rows", "Estimate", "Lower", "Upper"], rows, caption, stub=3
    )
    return table if len(groupings) > 1 else _without_category(table)


def _mean_cells(mean: AdjustedMean, decimals: int, naming: Naming, leading: CovarianceName) -> list[str]:
    if not mean.original or not naming.interval_by(leading, mean.original):
        return [ABSENT] * 3
    amounts = [fitted_text(value, naming) for value in with_ends(naming, mean.original, leading)]
    if naming.family.is_probability:
        return amounts
    return _number_cells(mean.original, decimals, naming, leading)


def groupings_of_the_effect(naming: Naming) -> list[Grouping]:
    """Return the first effect that is a category of three to six groups, if there is one."""
    effects = [test.predictors for test in naming.fit.effect_tests]
    return [
        grouping
        for grouping in naming.fit.groups
        if grouping.predictors in effects and 1 < len(grouping.pairs) <= MOST_PAIRS_IN_A_REPORT
    ][:1]


def pairs(naming: Naming, leading: CovarianceName, chosen: list[Grouping] | None = None) -> ResultTable:
    """Tabulate the difference or ratio of each pair of groups, adjusted for their number."""
    groupings = [grouping for grouping in chosen or groups.groupings(naming) if grouping.pairs]
    if not groupings:
        raise InputError("There are too many groups to list their pairs. Merge some, or remove this table.")
    gaps = [gap for grouping in groupings for gap in grouping.pairs]
    by_evidence = sorted(gaps, key=lambda gap: phrases.clearest_first(gap.by(leading).p))
    shown = {id(gap) for gap in by_evidence[:MOST_ROWS]}
    decimals = _shared_decimals(list(gaps), naming, leading)

    rows: list[list[Cell]] = []
    for grouping in groupings:
        for gap in grouping.pairs:
            if id(gap) not in shown:
                continue
            cells = _number_cells(gap, decimals, naming, leading)
            if gap.ratio:
                cells = ratio_texts(with_ends(naming, gap.ratio, leading))
            labels = [groups.title(grouping, naming), groups.gap_label(gap, grouping, naming)]
            rows.append([*labels, *cells, p_cell(gap.by(leading).p)])

    if gaps[0].ratio:
        measure = naming.family.ratio_name.capitalize()
        subject = naming.y
    else:
        measure = "Difference"
        subject = naming.axis(naming.response, starts_sentence=False)
        if naming.model_unit:
            subject = subject.replace(
                f"({naming.model_unit})", f"({phrases.difference_unit(naming.model_unit)})"
            )
    # Tukey's method supposes one variance for all the groups, which HC2 does not.
    method = "Bonferroni" if leading == "hc2" else "Tukey"
    caption = (
        f"{measure}s in {subject} between groups. The {COVARIANCES[leading].in_caption}{naming.level} "
        f"intervals and p-values hold for all of a category’s pairs together, by {method}’s method."
    )
    note = ""
    if len(gaps) > MOST_ROWS:
        note = f"These are the {MOST_ROWS} clearest of {len(gaps)}. results.json has all."
    table = ResultTable(["Category", "Pair", measure, "Lower", "Upper", "p"], rows, caption, note, stub=2)
    return table if len(groupings) > 1 else _without_category(table)


def _shared_decimals(estimates: list[Estimate], naming: Naming, leading: CovarianceName) -> int:
    needed = (
        interval_decimals(naming.interval_by(leading, estimate), estimate.estimate) for estimate in estimates
    )
    return min(needed, default=0)


def _number_cells(estimate: Estimate, decimals: int, naming: Naming, leading: CovarianceName) -> list[str]:
    interval = naming.interval_by(leading, estimate)
    return [fmt.number(estimate.estimate, decimals), *end_cells(interval, decimals)]


def _without_category(table: ResultTable) -> ResultTable:
    """A lone category needs no column."""
    return replace(table, header=table.header[1:], rows=[row[1:] for row in table.rows], stub=table.stub - 1)
