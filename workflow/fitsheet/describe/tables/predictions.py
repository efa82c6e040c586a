"""The tables of a model's predictions."""

from typing import NamedTuple

from fitsheet import formatting as fmt
from fitsheet.describe.estimates import (
    Predicted,
    clip_interval,
    ends,
    in_data_units,
    inverse_method,
    nearest_possible,
)
from fitsheet.describe.labels import titled_with_unit
from fitsheet.describe.naming import Naming
from fitsheet.describe.phrases import NO_LIMIT
from fitsheet.describe.precision import fitted_decimals, fitted_text, interval_decimals
from fitsheet.describe.tables import ABSENT, ResultTable
from fitsheet.describe.text.inference import interval_name, prediction_item, prediction_name
from fitsheet.describe.text.predictions import EXTRAPOLATION, inverse_texts
from fitsheet.describe.text.trust import do_not_rely
from fitsheet.errors import InputError
from fitsheet.formula.expression import Name
from fitsheet.results.base import Interval, Point
from fitsheet.results.diagnostics import Diagnostics
from fitsheet.results.fit import Bounds, Prediction

# How many decimals a narrow interval may add to those of the first prediction.
MOST_EXTRA_DECIMALS = 6


class _PointLabels(NamedTuple):
    # For each prediction, the values that set it apart.
    rows: list[str]
    # A sentence for the caption on the values that they all share, after a space. It may be empty.
    shared: str


def _point_labels(naming: Naming) -> _PointLabels:
    points = naming.fit.predictions
    first = points[0].at
    shared = {name: value for name, value in first.items() if all(p.at.get(name) == value for p in points)}
    if shared == first:
        # There is only one point, so its row names it in full.
        shared = {}
    labels = []
    for point in points:
        label = naming.point({name: value for name, value in point.at.items() if name not in shared})
        label = label or "Any row"
        if point.derived:
            ratios: Point = {name: float(f"{value:.4g}") for name, value in point.derived.items()}
            label += f", so {naming.point(ratios)}"
        if point.extrapolation != "none":
            label += f" ({EXTRAPOLATION[point.extrapolation]})"
        labels.append(label)
    return _PointLabels(labels, f" Throughout, {naming.point(shared)}." if shared else "")


def _warnings(subjects: dict[str, str], diagnostics: Diagnostics) -> list[str]:
    """A sentence for each interval that cannot be relied on. `subjects` is keyed as `trust` is."""
    return [
        do_not_rely(subject, diagnostics.trust[item], diagnostics)
        for item, subject in subjects.items()
        if item in diagnostics.trust and diagnostics.trust[item].status == "no"
    ]


def _columns(centre: str, interval_titles: list[str]) -> tuple[list[str], list[str]]:
    """The header, and the titles over it, for an estimate and some intervals."""
    header = ["At", centre]
    groups = ["", ""]
    for title in interval_titles:
        header += ["Lower", "Upper"]
        groups += [title, title]
    return header, groups


def of_linear_model(naming: Naming, diagnostics: Diagnostics) -> ResultTable:
    """Tabulate predictions in the data's units, with the confidence interval and the prediction intervals."""
    fit = naming.fit
    if fit.sampling_weights:  # It has no interval for a new case.
        return of_generalised_model(naming, diagnostics)
    points = fit.predictions
    labels = _point_labels(naming)
    predictions = [in_data_units(point, naming, diagnostics.leading) for point in points]
    decimals = max(interval_decimals(predicted.ci, predicted.centre) for predicted in predictions)
    decimals = min(decimals, MOST_EXTRA_DECIMALS + fmt.decimals_for(predictions[0].centre))
    is_adaptive = bool(points[0].adaptive)
    adds_textbook = is_adaptive and not fit.two_valued
    adds_mean = any(point.back_transformed and point.back_transformed.mean_smearing for point in points)

    rows = []
    remarks = []
    for label, point, predicted in zip(labels.rows, points, predictions, strict=True):
        single = clip_interval(naming.interval(point.adaptive) or predicted.pi, fit.possible)
        failure = _failure(predicted.centre, single, naming, diagnostics)
        if failure:
            estimate = fmt.number(predicted.centre, decimals)
            remarks.append(
                f"At {label}, the fit gives {estimate}, {failure}, so no {naming.centre} is shown."
            )
            row = [label, ABSENT, ABSENT, ABSENT]
        else:
            interval = clip_interval(predicted.ci, fit.possible)
            row = [label, *_centre_cells(predicted.centre, interval, decimals, naming)]
            remarks += _on_lopsided_cases(predicted.centre, single, naming)
        row += _end_cells(single, 0 if is_adaptive and fit.possible.whole else decimals, naming)
        if adds_textbook:
            row += _textbook_cells(predicted.pi, decimals, naming)
        if adds_mean and point.back_transformed:
            mean = point.back_transformed.mean_smearing
            is_shown = not failure and not _is_impossible(mean, fit.possible)
            row.append(_fitted_cell(mean, decimals, naming) if is_shown else ABSENT)
        rows.append(row)

    interval_titles = [f"For the {naming.centre}", f"For one {naming.case}"]
    subjects = {
        "mean_interval": f"the interval for the {naming.centre}",
        prediction_item(is_adaptive): "the prediction interval",
    }
    caption = (
        f"Predicted {titled_with_unit(naming.y, naming.y_unit)}: the {naming.centre} with its "
        f"{interval_name(naming, diagnostics.leading)}, and the "
        f"{prediction_name(naming.level, diagnostics, is_adaptive)} interval for a single {naming.case}"
    )
    if adds_textbook:
        interval_titles.append("Textbook")
        subjects["prediction_interval"] = "the textbook’s"
        caption += " beside the textbook’s"
    header, groups = _columns(naming.centre.capitalize(), interval_titles)
    notes = [] if fit.exact else _warnings(subjects, diagnostics)
    if adds_mean:
        header.append("Mean")
        groups.append("")
        notes.append("The mean is corrected by smearing.")
    notes += [*_remarks(points, predictions), *dict.fromkeys(remarks)]
    return ResultTable(header, rows, f"{caption}.{labels.shared}", " ".join(notes), stub=1, groups=groups)


def at_absorbed_levels(naming: Naming) -> ResultTable:
    """Tabulate the predictions of a model with absorbed effects, which have no intervals."""
    if not naming.fit.predictions:
        raise InputError("Give this model some points under `predict`, with their absorbed levels.")
    labels = _point_labels(naming)
    centres = [in_data_units(point, naming, "classical").centre for point in naming.fit.predictions]
    decimals = fmt.decimals_for(centres[0], 4)
    rows = [
        [label, _fitted_cell(centre, decimals, naming)]
        for label, centre in zip(labels.rows, centres, strict=True)
    ]
    caption = f"Predicted {titled_with_unit(naming.y, naming.y_unit)}.{labels.shared}"
    note = "There are no intervals, since the absorbed effects have no standard errors."
    return ResultTable(["At", naming.centre.capitalize()], rows, caption, note, stub=1)


def _is_impossible(value: float | None, possible: Bounds) -> bool:
    return nearest_possible(value, possible) != value


def _is_outside(value: float | None, interval: Interval | None) -> bool:
    lower, upper = ends(interval)
    return _is_impossible(value, Bounds(lower=lower, upper=upper))


def _failure(centre: float | None, single: Interval | None, naming: Naming, diagnostics: Diagnostics) -> str:
    """Why a fitted value is no estimate of anything, as a clause. Empty if it is one."""
    if _is_impossible(centre, naming.fit.possible):
        return "which is impossible"
    if _is_outside(centre, single) and diagnostics.trust["estimates"].status != "yes":
        return f"which is outside the range where most such {fmt.plural(naming.case)} fall"
    return ""


def _on_lopsided_cases(centre: float | None, single: Interval | None, naming: Naming) -> list[str]:
    """A sound mean can pass the limits for one case, as that of a count that is nearly always 0 does."""
    if not _is_outside(centre, single):
        return []
    return [
        f"The interval for one {naming.case} shows where most fall, and need not hold their {naming.centre}."
    ]


def _fitted_cell(value: float | None, decimals: int, naming: Naming) -> str:
    return fmt.number(value, fitted_decimals(value, naming, decimals))


def _end_cells(interval: Interval | None, decimals: int, naming: Naming) -> list[str]:
    if not interval:
        return [ABSENT, ABSENT]
    return [NO_LIMIT if end is None else _fitted_cell(end, decimals, naming) for end in ends(interval)]


def _centre_cells(
    centre: float | None, interval: Interval | None, decimals: int, naming: Naming
) -> list[str]:
    """An estimate and its confidence interval. They share their decimals, so rounding keeps their order."""
    decimals = fitted_decimals(centre, naming, decimals)
    return [fmt.number(centre, decimals), *_end_cells(interval, decimals, naming)]


def _textbook_cells(interval: Interval | None, decimals: int, naming: Naming) -> list[str]:
    """An impossible end shows only which way it went."""
    possible = naming.fit.possible
    cells = _end_cells(interval, decimals, naming)
    for index, end in enumerate(ends(interval)):
        if end is not None and _is_impossible(end, possible):
            limit = possible.nearest(end)
            cells[index] = f"{'<' if end < limit else '>'} {fmt.plain(limit)}"
    return cells


def _remarks(points: list[Prediction], predictions: list[Predicted]) -> list[str]:
    remarks = []
    if any(point.weight_assumed for point in points):
        remarks.append("A new row is given the median weight.")
    if any(predicted.centre is None for predicted in predictions):
        remarks.append("Where it is undefined, the fitted value is one that no response could have.")
    return remarks


def of_generalised_model(naming: Naming, diagnostics: Diagnostics) -> ResultTable:
    """Tabulate predicted means with their intervals, and prediction intervals if the family has any."""
    fit = naming.fit
    is_probability = naming.family.is_probability
    has_single = naming.family.new_cases is not None and not fit.sampling_weights
    labels = _point_labels(naming)
    predictions = [in_data_units(point, naming, diagnostics.leading) for point in fit.predictions]
    # One figure fewer than for a linear model.
    decimals = max(interval_decimals(predicted.ci, predicted.centre) for predicted in predictions) - 1
    decimals = min(max(decimals, 0), MOST_EXTRA_DECIMALS + fmt.decimals_for(predictions[0].centre))

    rows = []
    remarks = []
    for label, predicted in zip(labels.rows, predictions, strict=True):
        if is_probability:
            row = [label, *(fitted_text(value, naming) for value in (predicted.centre, *ends(predicted.ci)))]
        else:
            row = [label, *_centre_cells(predicted.centre, predicted.ci, decimals, naming)]
        if has_single:
            row += _end_cells(predicted.pi, 0 if fit.possible.whole else decimals, naming)
            remarks += _on_lopsided_cases(predicted.centre, predicted.pi, naming)
        rows.append(row)

    subject = naming.outcome if is_probability else f"{naming.centre} {naming.y}"
    caption = f"Predicted {subject}, with its {interval_name(naming, diagnostics.leading)}"
    if has_single:
        caption += (
            f", and the {prediction_name(naming.level, diagnostics)} interval for a single {naming.case}"
        )
        header, groups = _columns("Estimate", ["For the mean", f"For one {naming.case}"])
    else:
        header = ["At", "Estimate", "Lower", "Upper"]
        groups = []
    subjects = {
        "mean_interval": "the interval for the mean",
        "prediction_interval": "the prediction interval",
    }
    note = " ".join([*_warnings(subjects, diagnostics), *dict.fromkeys(remarks)])
    return ResultTable(header, rows, f"{caption}.{labels.shared}", note, stub=1, groups=groups)


def inverse(naming: Naming, diagnostics: Diagnostics) -> ResultTable:
    """Tabulate the value of the predictor that goes with each given response."""
    inversions = naming.fit.inverse
    if not inversions:
        raise InputError("Give this model some responses under `inverse`, or remove this table.")
    rows = []
    for inversion in inversions:
        readings, *cells = inverse_texts(inversion, naming, diagnostics)
        if inversion.is_outside:
            readings += f" ({EXTRAPOLATION['outside']})"
        rows.append([readings, *cells])

    x = naming.axis(Name(naming.fit.predictors[0].name))
    is_adaptive = any(inverse_method(inversion, diagnostics) == "adaptive" for inversion in inversions)
    caption = f"Inverse prediction of {x}, with {'adaptive ' if is_adaptive else ''}{naming.level} intervals."
    note = " ".join(_warnings({"estimates": "these"}, diagnostics))
    given = fmt.sentence_case(naming.outcome) or naming.axis(naming.quantity)
    return ResultTable([given, "Estimate", "Lower", "Upper"], rows, caption, note, stub=1)
