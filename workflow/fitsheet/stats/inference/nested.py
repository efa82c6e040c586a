"""The test of a smaller model against a larger one that contains it."""

import numpy as np
from scipy import special

from fitsheet.data.table import Floats
from fitsheet.results.comparison import NestedTest, Obstacle
from fitsheet.stats.descriptive.classical import f_test
from fitsheet.stats.estimation.fit import Fit
from fitsheet.stats.estimation.generalised import GlmFit
from fitsheet.stats.inference.contrasts import wald_test
from fitsheet.stats.inference.model import FittedModel

# The larger model contains a column if it leaves no more than this share of it unexplained.
NESTING_TOLERANCE = 1e-8


def nested_test(small_name: str, small: Fit, large_name: str, large_model: FittedModel) -> NestedTest:
    """The F or likelihood-ratio test of two models of the same rows, or the reason why there is none."""
    large = large_model.fit
    columns = small.design.matrix * large.root_weights[:, None]
    # An offset is a term whose coefficient is fixed, so the larger model may free it.
    freed_offset = (small.design.offset - large.design.offset) * large.root_weights
    obstacle = _obstacle(small, large, np.column_stack([columns, freed_offset]))
    test = NestedTest(smaller=small_name, larger=large_name, f=None, obstacle=obstacle)
    if obstacle:
        return test

    df = large.p - small.p
    if isinstance(small, GlmFit) and isinstance(large, GlmFit):
        deviance = max(0, small.deviance - large.deviance)
        if large.family.has_fixed_dispersion:
            test.deviance = deviance
            test.deviances = small.deviance, large.deviance
            test.df = df
            test.df_residual = large.df
            test.p = float(special.chdtrc(df, deviance))
        if large.variance_factor != 1:
            test.f = f_test(deviance, df, large.sse, large.df)
    else:
        test.f = f_test(small.sse - large.sse, df, large.sse, large.df)
        test.sse = small.sse, large.sse
    if large_model.correlation and not freed_offset.any():
        added = np.linalg.qr(large.project(columns), mode="complete")[0][:, small.p :]
        test.p_related = wald_test(large_model, added).by(large_model.correlation.covariance_name).p
    return test


def _obstacle(small: Fit, large: Fit, small_columns: Floats) -> Obstacle | None:
    if small.family is not large.family:
        return "family"
    if small.design.transformation != large.design.transformation:
        return "scale"
    if not np.allclose(_weights(small), _weights(large)):
        return "weights"
    if set(small.design.formula.absorbed_columns) != set(large.design.formula.absorbed_columns):
        return "absorbed"
    unexplained = np.linalg.norm(large.unexplained(small_columns), axis=0)
    if np.any(unexplained > NESTING_TOLERANCE * np.linalg.norm(small_columns, axis=0)):
        return "not_nested"
    if small.p == large.p:
        return "same"
    return "exact" if large.exact else None


def _weights(fit: Fit) -> Floats:
    return np.ones(1) if fit.design.weights is None else fit.design.weights
