"""The default captions of a model's figures."""

from collections.abc import Callable

from fitsheet import formatting as fmt
from fitsheet.describe.naming import Naming
from fitsheet.describe.text import groups, page
from fitsheet.describe.text.inference import interval_name
from fitsheet.results.base import CovarianceName
from fitsheet.results.plots import PlotData
from fitsheet.results.thresholds import FEWEST_TO_SMOOTH, MOST_POINTS, ROWS_TO_TRIM


def figure_caption(
    kind: str, naming: Naming, covariance: CovarianceName, plots: Callable[[], PlotData]
) -> str:
    """Return the caption of any figure but the forest plot, which has its own."""
    if kind == "effect":
        return page.effect_caption(naming, plots().effect, covariance)
    return figure_captions(naming, covariance)[kind]


def figure_captions(naming: Naming, covariance: CovarianceName) -> dict[str, str]:
    """Return the caption of each kind of figure that needs only the fit for it."""
    intervals = f"{interval_name(naming, covariance)}s"
    in_order = ", and residuals in the declared order" if naming.fit.order else ""
    captions = {
        **_fit_captions(naming),
        **_residual_captions(naming),
        "influence": f"Studentised residuals against leverage{in_order}.",
        "coefficients": f"The differences that go with each predictor, with {intervals}.",
        "means": f"The {groups.centre_name(naming)} in each group, with {intervals}.",
        "pairs": f"The differences between groups, with {intervals} that hold for all pairs together.",
        "interaction": "Interaction plot. Each point is what was observed in one cell, without adjustment.",
    }
    if not naming.family.is_linear:
        captions |= _generalised_captions(naming)
    return captions


def _fit_captions(naming: Naming) -> dict[str, str]:
    fit = naming.fit
    level = fmt.percent(fit.band_level)
    response = naming.describe(naming.response)
    shading = _shading(naming)
    if len(fit.predictors) > 1:
        plot = f"Partial-residual plots of {response} against {_x_axis(naming)}"
        notes = f" Predictors that a panel does not show are held at typical values.{shading}"
    else:
        plot = f"Plot of {response} against {_x_axis(naming)}"
        notes = shading

    points = f"{plot}.{notes}"
    if len(fit.predictors) == 2 and len(fit.factor_levels) == 1:
        # A number and a category fit into one panel, which shows the data as they are.
        points = f"Plot of {response} against {_predictors(naming)}.{shading}"
    is_smoothed = fit.n >= FEWEST_TO_SMOOTH and not (fit.exact or naming.has_only_groups)
    smoother = f" and a smoother with its {level} band" if is_smoothed else ""
    bands = "" if fit.factor_levels or fit.exact else f", with {level} bands"
    units = "" if fit.scale == "identity" else ", in the original units"
    return {
        "scatter": f"{plot}, with the fit.{notes}",
        "points": points,
        "smoother": f"{plot}, with the fit{smoother}.{notes}",
        "bands": f"{plot}, with the fit and its {level} {_bands(naming)}.{notes}",
        "textbook": f"{plot}, with the fit and its textbook {level} {_bands(naming)}.{notes}",
        "original": f"The data and the fit{bands}{units}.{shading}",
    }


def _residual_captions(naming: Naming) -> dict[str, str]:
    formula = naming.fit.formula
    shading = _shading(naming)
    trimming = " The histogram may leave out the most remote values." if naming.fit.n >= ROWS_TO_TRIM else ""
    return {
        "residual_plot": f"The residuals of {formula}.{shading}",
        "histogram": f"Histogram of the residuals of {formula}.{trimming}",
        "qq": f"Normal Q-Q plot of the residuals of {formula}.",
        "checks": f"The residuals, and their normal Q-Q plot.{shading}",
        "residuals": f"The fit of {formula} and its residuals.{shading}",
        "diagnostics": (
            f"Diagnostic plots of {formula}: the fit, the residuals, "
            f"their histogram and their normal Q-Q plot.{shading}{trimming}"
        ),
    }


def _generalised_captions(naming: Naming) -> dict[str, str]:
    """The captions that differ for a generalised linear model."""
    fit = naming.fit
    plot = f"The {naming.outcome} against {_x_axis(naming)}"
    points = "Each point is the share of events in a group of rows" if fit.binary else "Each point is a row"
    if len(fit.predictors) > 1:
        points += ", moved to typical values of the other predictors"
    shading = "" if fit.binary else _shading(naming)
    residuals = "binned" if fit.binary else "Pearson"

    without_bands = f"{plot}. {points}.{shading}"
    with_bands = f"{plot}, with its {fmt.percent(fit.band_level)} {_bands(naming)}. {points}."
    checks = f"Observed against fitted values, and {residuals} residuals, of {fit.formula}."
    return {
        **dict.fromkeys(("scatter", "points", "smoother"), without_bands),
        **dict.fromkeys(("bands", "textbook", "original"), with_bands),
        **dict.fromkeys(("residuals", "diagnostics", "checks"), checks),
    }


def _predictors(naming: Naming) -> str:
    return fmt.series(map(naming.label, naming.predictors))


def _x_axis(naming: Naming) -> str:
    if naming.fit.simple:
        variable, _ = naming.fit.coefficients[-1].parts[0]
        return naming.describe(variable)
    return "each leading predictor" if len(naming.predictors) > 1 else _predictors(naming)


def _bands(naming: Naming) -> str:
    if naming.has_only_groups:
        return "intervals"
    return "band" if len(naming.predictors) > 1 else "bands"


def _shading(naming: Naming) -> str:
    return " Darker shading means more points." if naming.fit.n > MOST_POINTS else ""
