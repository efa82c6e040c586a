"""Whether the groups of an analysis of covariance have parallel slopes."""

import numpy as np

from fitsheet.formula.terms import reads
from fitsheet.results.base import CovarianceName
from fitsheet.results.diagnostics import Verdict
from fitsheet.results.thresholds import CURVE_SHARE
from fitsheet.stats.descriptive.classical import adjusted_share
from fitsheet.stats.diagnostics.glm_checks import score_test
from fitsheet.stats.diagnostics.grading import grade, weakest_last
from fitsheet.stats.estimation.fit import Fit
from fitsheet.stats.estimation.generalised import GlmFit
from fitsheet.stats.inference.added_terms import Directions, added_terms_test, new_directions
from fitsheet.stats.inference.covariance import Covariance
from fitsheet.stats.inference.model import FittedModel

# A model with more categories or covariates is no longer taken for an analysis of covariance.
MOST_CATEGORIES = 2
MOST_COVARIATES = 3
# Limits on the separate slopes that are tested, and on their number times the rows.
MOST_SLOPES = 200
MOST_CELLS = 30_000_000


def parallel_slopes(model: FittedModel, leading: CovarianceName) -> Verdict | None:
    """The test of giving each group its own slopes, for the category that most needs them.

    It is None for a model that is not an analysis of covariance.
    """
    fit = model.fit
    design = fit.design
    categories = {name: design.categories(name) for name in design.formula.predictors}
    groups = {name: category for name, category in categories.items() if category}
    covariates = {name for name, uses in design.uses.items() if not any(use.keys for use in uses)}
    is_additive = all(len(reads(term)) == 1 for term in design.formula.terms)
    is_ancova = is_additive and 0 < len(groups) <= MOST_CATEGORIES and 0 < len(covariates) <= MOST_COVARIATES
    if fit.exact or not is_ancova or design.absorbed_predictors:
        return None

    slopes = fit.columns_where(lambda term: bool(reads(term) & covariates))
    verdicts = []
    for name, category in groups.items():
        if (len(category.keys) - 1) * len(slopes) > min(fit.df / 2, MOST_CELLS / fit.n, MOST_SLOPES):
            continue
        values = category.values(design.frame)
        interactions = (
            (values == level) * design.unswept[:, slope] * fit.root_weights
            for level in category.keys[1:]
            for slope in slopes
        )
        directions = new_directions(fit, interactions)
        if directions:
            verdict = verdict_on_added_terms(model, directions, leading)
            verdicts.append(verdict.model_copy(update={"predictor": name}))
    return min(verdicts, key=weakest_last, default=None)


def verdict_on_added_terms(
    model: FittedModel, directions: Directions, leading: CovarianceName, comparisons: int = 1
) -> Verdict:
    """Whether the model needs some directions, by a test that allows for what the leading errors do."""
    fit = model.fit
    if isinstance(fit, GlmFit):
        return score_test(fit, directions, model.correlation, basis="slopes", comparisons=comparisons)
    test_of = model.correlation.added_terms_test if model.correlation else added_terms_test
    test = test_of(fit, directions)
    assert test
    is_robust = leading in ("hc2", "hc3")
    p = _robust_p(fit, directions, test.df2) if is_robust else test.p
    p = min(1, p * comparisons)
    share = adjusted_share(test)
    return Verdict(
        status=grade(p, (share, CURVE_SHARE)),
        basis="slopes",
        test="robust F test" if is_robust else "F test",
        p=p,
        measures={"share": share},
    )


def _robust_p(fit: Fit, directions: Directions, df: int) -> float:
    """Wald's test of the added directions, with the HC3 covariance of the model that has them."""
    added = np.array(directions)
    estimates = added @ fit.residuals
    one_minus_leverage = np.maximum(np.nan_to_num(fit.one_minus_leverage) - np.sum(added**2, axis=0), 0)
    deleted_residuals = np.divide(
        fit.residuals - estimates @ added,
        one_minus_leverage,
        out=np.full(fit.n, fit.sigma),
        where=one_minus_leverage > 1e-10,
    )
    identity = np.eye(len(added))
    return Covariance(identity, (added * deleted_residuals**2) @ added.T, df).joint_p(identity, estimates)
