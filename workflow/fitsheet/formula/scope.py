"""The kinds of model that fitsheet does not fit, and where to turn for each."""

SURVIVAL = (
    "fitsheet fits no survival models, so it cannot allow for censored times. Use coxph in R's survival "
    "package, or Python's lifelines. For a constant rate of events, use --family poisson with "
    "offset(log(time))."
)
MATCHED_SETS = (
    "fitsheet fits no conditional models for matched sets or strata. Use clogit or coxph in R's survival "
    "package, or ConditionalLogit in Python's statsmodels. For a measured response, absorb the sets, as in "
    "y ~ x | set."
)
INSTRUMENTS = (
    "fitsheet fits no models with instruments. Use R's ivreg or fixest, or IV2SLS in Python's linearmodels."
)
MIXED = "fitsheet fits no mixed models. Allow for the groups with --cluster."

_NAMES = {
    SURVIVAL: ("surv", "survival", "cox", "coxph", "survreg", "weibull", "censor", "censored"),
    MATCHED_SETS: ("strata", "clogit", "conditional", "matched"),
    INSTRUMENTS: ("instrument", "instruments", "iv", "ivreg", "2sls", "tsls", "endogenous"),
    MIXED: ("error", "mixed"),
}


def out_of_scope(name: str) -> str:
    """Say where to turn if a function, a family or a setting of this name asks for such a model."""
    return next((message for message, names in _NAMES.items() if name.lower() in names), "")
