"""Diagnostics for a model with sampling weights.

The checks take a weight for a row's precision, which a sampling weight is not. So they are made on the
unweighted rows, and those that a design-based error does not rest on are set aside.
"""

from dataclasses import replace

from fitsheet.results.diagnostics import Diagnostics, ErrorChoice, Trust
from fitsheet.results.thresholds import FEW_DF, FEW_ROWS
from fitsheet.stats.diagnostics.absorbed import FOR_NEW_CASES
from fitsheet.stats.diagnostics.concerns import care_if, concerns_of, mark
from fitsheet.stats.diagnostics.grading import unknown
from fitsheet.stats.estimation.fit import Fit, once_per_fit
from fitsheet.stats.estimation.solvers import fit_model
from fitsheet.stats.inference.correlation import Dependence, declared_clusters
from fitsheet.stats.inference.model import FittedModel

NOT_ASSUMED = ("variance", "normality", "dispersion", "independence")
SETTLED_BY_THE_DESIGN = ("independent_rows", "independent_clusters")
ALLOWED_FOR = (*NOT_ASSUMED, "few_rows", "few_carry")


@once_per_fit
def without_weights(fit: Fit) -> FittedModel:
    """The same formula on the same rows and clusters, with every row counting equally."""
    frame = replace(fit.design.frame, weights=None, survey=None)
    return FittedModel(fit_model(frame), Dependence(declared_clusters(frame)))


def for_survey(unweighted: Diagnostics, model: FittedModel) -> Diagnostics:
    """What the diagnostics of the unweighted rows say of a model with sampling weights."""
    if model.fit.exact:
        return unweighted
    verdicts = {
        check: unknown("survey") if check in NOT_ASSUMED else verdict
        for check, verdict in unweighted.verdicts.items()
    }
    rests_on_little = _rests_on_little(model)
    trust = {
        result: _for_design(old, rests_on_little and result != "estimates")
        for result, old in unweighted.trust.items()
        if result not in FOR_NEW_CASES
    }
    changes = {
        "verdicts": verdicts,
        "trust": trust,
        "marks": {term: _for_design(old, rests_on_little) for term, old in unweighted.marks.items()},
        "leading": "survey",
        "headline": "survey",
        "errors": ErrorChoice(reason="survey", clusters=unweighted.errors.clusters),
        # These would pass for results of the weighted fit.
        "tests": None,
        "without_row": None,
        "coverage": None,
        "band_coverage": None,
        "adaptive_coverage": None,
    }
    return unweighted.model_copy(update=changes)


def _for_design(unweighted: Trust, rests_on_little: bool) -> Trust:
    """A mark without the concerns that design-based errors allow for."""
    concerns = {name: gravity for name, gravity in concerns_of(unweighted).items() if name not in ALLOWED_FOR}
    supposes = [name for name in unweighted.supposes if name not in SETTLED_BY_THE_DESIGN]
    return mark(concerns | {"few_units": care_if(rests_on_little)}, supposes)


def _rests_on_little(model: FittedModel) -> bool:
    """Whether there are few degrees of freedom, or the weights leave few rows in effect by Kish's formula."""
    weights = model.fit.design.weights
    assert weights is not None
    effective_rows = weights.sum() ** 2 / (weights @ weights)
    return model.covariances["survey"].df < FEW_DF or effective_rows < FEW_ROWS
