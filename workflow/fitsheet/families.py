"""What differs between linear, logistic and Poisson regression, as one record for each family.

Code asks the record, and never tests a family's name. The family's solver is in `stats/estimation/`.
"""

import math
from dataclasses import dataclass
from typing import Literal

from fitsheet.scales import SCALES, Logit, Scale

FamilyName = Literal["gaussian", "binomial", "poisson"]
NewCases = Literal["normal", "counts"]
TableSetName = Literal["linear", "generalised"]


@dataclass(frozen=True, kw_only=True)
class Family:
    """A kind of response, and what follows from it."""

    # As R calls it, but in lower case. It is what the config and results.json hold.
    name: FamilyName

    # From the mean of the response to the linear predictor. A linear model has none, so its formula may
    # transform the response instead.
    link: Scale | None
    link_name: str

    # The values that the response can take.
    lowest: float = -math.inf
    highest: float = math.inf
    # Whether the mean is the probability of an event, so that weights count trials.
    is_probability: bool = False
    # Whether the mean is a rate, so that an offset of log(exposure) says what it is per.
    is_rate: bool = False

    # The distribution of a new case about its mean, if it can be given a prediction interval.
    new_cases: NewCases | None
    # The checks of its assumptions, in the order in which they are reported.
    checks: tuple[str, ...]
    # The checks that a plot of its residuals bears on.
    residual_plot_checks: tuple[str, ...]
    # Whether the mean fixes the variance, so that coefficients have z tests and not t tests.
    has_fixed_dispersion: bool

    # Which versions of the tables it has. `describe/tables/model.py` lists them.
    table_set: TableSetName

    # As in "logistic regression", "the binomial distribution" and "an odds ratio", whose plural adds an s.
    model_name: str
    distribution_name: str
    ratio_name: str
    # As in "since y is a count".
    response_name: str
    # As in "differences in probability".
    mean_name: str
    # What a ratio is a ratio of, as in "a curve would move the fitted odds by 20%".
    ratio_of: str
    # As in "coefficients on the scale of the log odds".
    link_scale_name: str
    # The linear predictor in an equation and in a sentence. The response's label goes between the braces.
    linear_predictor: str
    linear_predictor_in_words: str
    # As in "the deviance residuals".
    residuals_name: str
    # The test of two nested models, as the start of a caption.
    nested_test_name: str
    # What a weight counts, as in "each row counts as n trials". None where it is an inverse variance.
    weights_count: str | None

    # The family as code, for a generalised linear model: in R, in R with scaled errors, and in statsmodels.
    r_code: str = ""
    r_quasi_code: str = ""
    statsmodels_code: str = ""

    @property
    def is_linear(self) -> bool:
        """Whether it is fitted by least squares. The others are generalised linear models."""
        return self.link is None

    def scale(self, response_scale: Scale) -> Scale:
        """The scale of the linear predictor: the link, or else the one that the formula gives."""
        return self.link or response_scale


# Influence comes early, because one bad row can trip every other check.
_LINEAR_CHECKS = ("influence", "linearity", "variance", "normality", "independence")
_GLM_CHECKS = ("separation", "influence", "linearity", "calibration", "dispersion", "independence")

GAUSSIAN = Family(
    name="gaussian",
    link=None,
    link_name="identity",
    new_cases="normal",
    checks=_LINEAR_CHECKS,
    residual_plot_checks=("linearity", "variance"),
    has_fixed_dispersion=False,
    table_set="linear",
    model_name="linear",
    distribution_name="normal",
    ratio_name="ratio",
    response_name="a measurement",
    mean_name="mean",
    ratio_of="mean",
    link_scale_name="mean",
    linear_predictor="{}",
    linear_predictor_in_words="mean {}",
    residuals_name="residuals",
    nested_test_name="Nested F",
    weights_count=None,
)
BINOMIAL = Family(
    name="binomial",
    link=Logit(),
    link_name="logit",
    lowest=0,
    highest=1,
    is_probability=True,
    new_cases=None,
    checks=_GLM_CHECKS,
    residual_plot_checks=("linearity", "dispersion"),
    has_fixed_dispersion=True,
    table_set="generalised",
    model_name="logistic",
    distribution_name="binomial",
    ratio_name="odds ratio",
    response_name="a proportion",
    mean_name="probability",
    ratio_of="odds",
    link_scale_name="log odds",
    linear_predictor="log odds({})",
    linear_predictor_in_words="log odds of {}",
    residuals_name="deviance residuals",
    nested_test_name="Likelihood-ratio",
    weights_count="trials",
    r_code="binomial",
    r_quasi_code="quasibinomial",
    statsmodels_code="Binomial()",
)
POISSON = Family(
    name="poisson",
    link=SCALES["log"],
    link_name="log",
    lowest=0,
    is_rate=True,
    new_cases="counts",
    checks=_GLM_CHECKS,
    residual_plot_checks=("linearity", "dispersion"),
    has_fixed_dispersion=True,
    table_set="generalised",
    model_name="Poisson",
    distribution_name="Poisson",
    ratio_name="rate ratio",
    response_name="a count",
    mean_name="rate",
    ratio_of="mean",
    link_scale_name="log rate",
    linear_predictor="log(mean {})",
    linear_predictor_in_words="log of the mean {}",
    residuals_name="deviance residuals",
    nested_test_name="Likelihood-ratio",
    weights_count="rows",
    r_code="poisson",
    r_quasi_code="quasipoisson",
    statsmodels_code="Poisson()",
)
FAMILIES: dict[FamilyName, Family] = {family.name: family for family in (GAUSSIAN, BINOMIAL, POISSON)}
