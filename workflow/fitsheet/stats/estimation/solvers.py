"""Which solver fits each family."""

from fitsheet.data.design import Design
from fitsheet.data.model_frame import ModelFrame
from fitsheet.families import FAMILIES, FamilyName
from fitsheet.results.fit import Solution
from fitsheet.stats.estimation.absorbed import AbsorbedFit
from fitsheet.stats.estimation.distributions import Binomial, Distribution, Poisson
from fitsheet.stats.estimation.fit import Fit
from fitsheet.stats.estimation.generalised import GlmFit
from fitsheet.stats.estimation.linear import LinearFit

DISTRIBUTIONS: dict[FamilyName, type[Distribution]] = {"binomial": Binomial, "poisson": Poisson}


def fit_model(frame: ModelFrame, solution: Solution | None = None) -> Fit:
    """Fit a model to its rows, or restore the fit from a saved solution."""
    design = Design(frame)
    family = FAMILIES[design.family]
    if design.absorbed:
        return AbsorbedFit(design, solution)
    if family.is_linear:
        return LinearFit(design, solution)
    return GlmFit(design, DISTRIBUTIONS[family.name](family), solution)
