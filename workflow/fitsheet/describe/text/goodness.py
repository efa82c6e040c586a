"""How much of the variation a model accounts for."""

from fitsheet import formatting as fmt
from fitsheet.describe.naming import Naming
from fitsheet.describe.phrases import as_difference
from fitsheet.describe.precision import share_text


def variation_explained(naming: Naming) -> str:
    """Give R² or the share of the deviance in words, or say why there is none."""
    return _of_variance(naming) if naming.family.is_linear else _of_deviance(naming)


def _share_explained(r_squared: float | None) -> str:
    share = fmt.percent(r_squared, 1)
    return "over 99.9%" if share == "100.0%" else share


def _of_variance(naming: Naming) -> str:
    fit = naming.fit
    sigma = fit.fit.sigma
    if fit.exact:
        return "The fit is exact, so tests, intervals and residual checks are left out."
    if not fit.predictors:
        if fit.scale == "identity":
            spread = as_difference(naming.amount(sigma))
        else:
            spread = f"{fmt.number(sigma)} on the scale of the model"
        return f"The rows vary around that value with a standard deviation of {spread}."
    share = _share_explained(fit.fit.r_squared)
    if fit.absorbed:
        within = _share_explained(fit.fit.within_r_squared)
        return (
            f"The model accounts for {share} of the variation in {naming.describe(naming.response)}, and "
            f"its predictors for {within} of what the absorbed effects leave."
        )
    if not fit.intercept:
        return f"With no intercept, R² ({share}) is uncentred and cannot be compared with the usual R²."
    variation = "weighted variation" if fit.weights or fit.sampling_weights else "variation"
    text = f"The model accounts for {share} of the {variation} in {naming.describe(naming.response)}"
    if fit.scale == "identity" and not fit.weights:
        spread = as_difference(naming.amount(sigma, fmt.decimals_for(sigma, 3)))
        text += f"; the residual standard deviation is {spread}"
    return f"{text}."


def _of_deviance(naming: Naming) -> str:
    fit = naming.fit
    goodness = fit.fit
    text = f"This is a {naming.family.model_name} regression"
    if fit.events is not None and fit.trials:
        trials = fmt.count(round(fit.trials), naming.case if fit.binary else "trial")
        if naming.is_a_proportion:
            text += f" for the {naming.outcome}, with events in {fit.events:,.0f} of {trials}"
        else:
            text += f" for the event {naming.y}, which occurs in {fit.events:,.0f} of {trials}"
    if not fit.predictors or goodness.r_squared is None or fit.is_fully_separated or not fit.df_residual:
        return f"{text}."
    text += f". It accounts for {_share_explained(goodness.r_squared)} of the deviance"
    if goodness.auc is not None:
        text += f", and ranks an event above a non-event {share_text(goodness.auc, 0)} of the time"
    return f"{text}."
