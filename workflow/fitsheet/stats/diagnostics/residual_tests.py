"""The named tests on a linear model's residuals, with the same definitions as R's."""

import numpy as np
from scipy import special

from fitsheet.results.diagnostics import SignificanceTest, Tests
from fitsheet.stats.descriptive.classical import durbin_watson, shapiro_wilk
from fitsheet.stats.estimation.fit import Fit
from fitsheet.stats.inference.added_terms import added_terms_test, reset_directions


def residual_tests(fit: Fit) -> Tests:
    """Each test that is defined for the fit. RESET needs both its powers to add something."""
    reset = added_terms_test(fit, reset_directions(fit))
    return Tests(
        breusch_pagan=breusch_pagan(fit),
        reset=reset if reset and reset.df1 == 2 else None,
        shapiro_wilk=shapiro_wilk(fit.residuals),
        durbin_watson=durbin_watson(fit.residuals),
    )


def breusch_pagan(fit: Fit) -> SignificanceTest | None:
    """Koenker's studentised test of constant variance, on the unweighted columns of the model."""
    design = fit.design
    df = len(fit.slope_columns)
    squares = fit.residuals**2
    squares -= squares.mean()
    if not df or not squares.any() or design.absorbed:  # Absorbed levels would be columns of the test too.
        return None
    if design.weights is None and design.formula.intercept:
        explained = np.sum(fit.project(squares) ** 2)
    else:
        centred = (design.matrix - design.matrix.mean(axis=0)) / fit.solution.scales
        explained = squares @ centred @ np.linalg.lstsq(centred, squares)[0]
    statistic = fit.n * explained / (squares @ squares)
    return SignificanceTest(statistic=statistic, p=special.chdtrc(df, max(statistic, 0)))
