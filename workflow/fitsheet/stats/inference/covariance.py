"""Estimates of how the coefficients vary from sample to sample, where the rows are independent."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from fitsheet.data.table import Floats
from fitsheet.results.base import CovarianceName
from fitsheet.stats.estimation.fit import Fit
from fitsheet.stats.estimation.generalised import GlmFit


@dataclass(frozen=True)
class Covariance:
    """A covariance matrix of the coefficients, held as the sandwich `bread @ meat @ bread.T`."""

    # The inverse of the fit's QR triangle, so that the meat is in the coordinates of Q.
    bread: Floats
    meat: Floats
    df: float

    def standard_errors(self, contrasts: Floats) -> Floats:
        """The standard error of each row of `contrasts` times the coefficients."""
        rotated = contrasts @ self.bread
        return np.sqrt(np.maximum(np.einsum("ij,ij->i", rotated @ self.meat, rotated), 0))

    def degrees_of_freedom(self, contrasts: Floats) -> Floats:
        """The degrees of freedom of each row of `contrasts`, or one value for all."""
        return np.array([self.df], dtype=float)

    def margins(self, contrasts: Floats, level: float) -> Floats:
        """The half-width of the confidence interval for each row of `contrasts`."""
        critical = -special.stdtrit(self.degrees_of_freedom(contrasts), (1 - level) / 2)
        return critical * self.standard_errors(contrasts)

    def joint_p(self, basis: Floats, estimates: Floats) -> float:
        """The p-value of Wald's test that the `estimates` along an orthonormal basis in Q are truly zero."""
        statistic = self.wald_statistic(basis, estimates)
        df1 = len(estimates)
        if np.isinf(self.df):
            return float(special.chdtrc(df1, statistic))
        return float(special.fdtrc(df1, self.df, statistic / df1))

    def wald_statistic(self, basis: Floats, estimates: Floats) -> float:
        """The squared length of the `estimates` along a basis, in units of their covariance."""
        precision = np.linalg.pinv(basis.T @ self.meat @ basis, hermitian=True)
        return max(float(estimates @ precision @ estimates), 0)


Covariances = dict[CovarianceName, Covariance]


def independent_covariances(fit: Fit) -> Covariances:
    """Those that are defined for a fit whose rows are independent."""
    if isinstance(fit, GlmFit):
        return _glm_covariances(fit)
    classical = Covariance(fit.inverse, fit.sigma**2 * np.eye(fit.p), fit.df)
    return {"classical": classical} if fit.design.absorbed else {"classical": classical, "hc3": hc3(fit)}


def hc3(fit: Fit) -> Covariance:
    """The HC3 sandwich. A row of leverage 1 has no residual, so the pooled variance stands in for its own."""
    deleted_residuals = np.nan_to_num(fit.residuals / fit.one_minus_leverage, nan=fit.sigma)
    meat = np.zeros((fit.p, fit.p))
    for rows, block in fit.q_blocks():
        block *= deleted_residuals[rows, None]
        meat += block.T @ block
    return Covariance(fit.inverse, meat, fit.df)


def _glm_covariances(fit: GlmFit) -> Covariances:
    covariances: Covariances = {"classical": Covariance(fit.inverse, np.eye(fit.p), np.inf)}
    if fit.dispersion:
        covariances["quasi"] = Covariance(fit.inverse, fit.dispersion * np.eye(fit.p), fit.df)
        if not fit.has_counts:
            covariances["classical"] = covariances["quasi"]
    # The residual of a row that tallies many cases of one outcome says nothing of their variance.
    is_tally = fit.is_binary and fit.design.weights is not None
    if fit.df and not is_tally:
        covariances["hc3"] = hc3(fit)
    return covariances


def largest_error_ratio(covariances: Covariances, over: CovarianceName) -> float:
    """The largest ratio of a coefficient's robust standard error to its error by another covariance."""
    if "hc3" not in covariances:
        return 1
    coefficients = np.eye(len(covariances[over].meat))
    robust = covariances["hc3"].standard_errors(coefficients)
    return float((robust / covariances[over].standard_errors(coefficients)).max())
