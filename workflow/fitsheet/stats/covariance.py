"""Ways to estimate how the coefficients vary from sample to sample."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from fitsheet.data.table import Floats
from fitsheet.stats.least_squares import LEVERAGE_ONE, Fit


@dataclass(frozen=True)
class Covariance:
    # The inverse of the fit's QR triangle, and the middle of the sandwich in the coordinates of Q.
    inverse: Floats
    core: Floats
    df: float

    def standard_errors(self, contrasts: Floats) -> Floats:
        """Of each row of `contrasts` times the coefficients."""
        rotated = contrasts @ self.inverse
        return np.sqrt(np.maximum(np.einsum("ij,ij->i", rotated @ self.core, rotated), 0))

    def joint_p(self, fit: Fit, columns: list[int]) -> float:
        """The Wald test that these coefficients are all zero, as an F test."""
        basis = np.linalg.qr(self.inverse[columns].T)[0]
        signal = basis.T @ fit.triangle @ fit.coefficients
        wald = signal @ np.linalg.pinv(basis.T @ self.core @ basis, hermitian=True) @ signal
        return float(special.fdtrc(len(columns), self.df, max(wald, 0) / len(columns)))


def classical(fit: Fit) -> Covariance:
    return Covariance(fit.inverse, fit.sigma**2 * np.eye(fit.p), fit.df)


def hc3(fit: Fit) -> Covariance | None:
    if fit.leverage.max() > LEVERAGE_ONE:
        return None
    core = np.zeros((fit.p, fit.p))
    for rows, block in fit.orthonormal():
        block *= (fit.residuals[rows] / (1 - fit.leverage[rows]))[:, None]
        core += block.T @ block
    return Covariance(fit.inverse, core, fit.df)
