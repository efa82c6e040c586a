"""The tables of effects: the differences in the response that go with each predictor."""

from collections.abc import Sequence

from fitsheet import formatting as fmt
from fitsheet.describe.estimates import average_difference, is_separated, with_ends
from fitsheet.describe.labels import titled_with_unit
from fitsheet.describe.naming import COVARIANCES, Naming
from fitsheet.describe.phrases import difference_unit
from fitsheet.describe.precision import per_cent_change_text, ratio_texts
from fitsheet.describe.tables import ABSENT, Cell, ResultTable, TextCell, p_cell
from fitsheet.describe.text.effects import effect_label
from fitsheet.results.base import CovarianceName


def _decimals(values: Sequence[float]) -> int:
    """For an estimate and its two ends: three figures of the largest, and one of the interval's width."""
    _, lower, upper = values
    return max(fmt.decimals_for(max(map(abs, values)), 3), fmt.decimals_for(upper - lower, 1))


def differences(naming: Naming, covariance: CovarianceName) -> ResultTable:
    """Tabulate a linear model's effects, as percentages if its response is logged."""
    rows: list[list[Cell]] = []
    for effect in naming.fit.effects:
        factor = 100 if effect.relative else 1
        values = with_ends(naming, effect.relative or effect, covariance)
        decimals = _decimals([factor * (value or 0) for value in values])
        text = per_cent_change_text if effect.relative else fmt.number
        cells = [ABSENT if value is None else text(value, decimals) for value in values]
        p = effect.by(covariance).p
        rows.append([effect_label(effect, naming), *cells, TextCell(ABSENT) if p is None else p_cell(p)])

    if any(effect.relative for effect in naming.fit.effects):
        subject = f"Percentage differences in {naming.y}"
    else:
        subject = f"Differences in mean {naming.describe(naming.response)}"
    caption = (
        f"{titled_with_unit(subject, difference_unit(naming.model_unit))}, "
        f"with {COVARIANCES[covariance].in_caption}{naming.level} intervals."
    )
    return ResultTable(["Comparison", "Difference", "Lower", "Upper", "p"], rows, caption, stub=1)


def differences_and_ratios(naming: Naming, covariance: CovarianceName) -> ResultTable:
    """Tabulate a generalised linear model's effects, both as average differences and as ratios."""
    rows = []
    for effect in naming.fit.effects:
        if not (effect.absolute and effect.ratio):
            continue
        difference = average_difference(naming, effect, covariance)
        decimals = _decimals(difference)
        cells = [fmt.number(value, decimals) for value in difference]
        ratios = ratio_texts(with_ends(naming, effect.ratio, covariance))
        if is_separated(effect.predictor, naming):
            ratios = [ABSENT] * 3
        rows.append([effect_label(effect, naming), *cells, *ratios])

    ratio_name = naming.family.ratio_name
    unit = ", in percentage points" if naming.family.is_probability else ""
    return ResultTable(
        ["Comparison", "Estimate", "Lower", "Upper", "Estimate", "Lower", "Upper"],
        rows,
        f"Differences in the {naming.outcome}{unit}, averaged over the rows, and their {ratio_name}s, "
        f"with {COVARIANCES[covariance].in_caption}{naming.level} intervals.",
        stub=1,
        groups=["", *["Difference"] * 3, *[ratio_name.capitalize()] * 3],
    )
