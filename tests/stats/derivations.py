"""Regression by the textbook's matrix formulas, for checking intervals at an unusual level."""

from dataclasses import dataclass

import numpy as np
from scipy import special, stats

LEVEL = 0.8
# Intervals are saved under their level.
KEY = "0.80"
SIDES = np.array([-1, 1])


@dataclass
class Solution:
    """A fit with one of its covariances. Infinite degrees of freedom stand for the normal distribution."""

    coefficients: np.ndarray
    covariance: np.ndarray
    df: float

    def se(self, contrast):
        return np.sqrt(np.asarray(contrast) @ self.covariance @ contrast)

    def interval(self, contrast, level=LEVEL, extra_variance=0):
        """For a combination of the coefficients or, with the error's variance added, for a new case."""
        se = np.sqrt(self.se(contrast) ** 2 + extra_variance)
        return self.coefficients @ contrast + SIDES * stats.t.ppf((1 + level) / 2, self.df) * se

    def tukey_interval(self, contrast, means):
        multiplier = stats.studentized_range.ppf(LEVEL, means, self.df) / np.sqrt(2)
        return self.coefficients @ contrast + SIDES * multiplier * self.se(contrast)


def with_intercept(*columns):
    return np.column_stack([np.ones(len(columns[0])), *columns])


def residual_variance(design, y):
    return np.linalg.lstsq(design, y)[1][0] / (len(y) - design.shape[1])


def classical(design, y):
    covariance = residual_variance(design, y) * np.linalg.inv(design.T @ design)
    return Solution(np.linalg.lstsq(design, y)[0], covariance, len(y) - design.shape[1])


def jackknife(design, y, groups, df):
    """Leave out one group at a time. This is HC3 if each row is a group, and otherwise CR3."""
    coefficients = np.linalg.lstsq(design, y)[0]
    without = [np.linalg.lstsq(design[groups != group], y[groups != group])[0] for group in np.unique(groups)]
    changes = np.array(without) - coefficients
    return Solution(coefficients, changes.T @ changes, df)


def hc3(design, y):
    return jackknife(design, y, np.arange(len(y)), len(y) - design.shape[1])


class Hc2(Solution):
    """HC2, with the degrees of freedom of Bell and McCaffrey (2002) from the whole hat matrix."""

    def __init__(self, design, y):
        self.row_weights = np.linalg.pinv(design)
        self.residual_maker = np.eye(len(y)) - design @ self.row_weights
        self.coefficients = self.row_weights @ y
        self.adjusted = self.row_weights / np.sqrt(np.diag(self.residual_maker))
        self.covariance = self.adjusted * (self.residual_maker @ y) ** 2 @ self.adjusted.T

    def df_of(self, contrast):
        form = self.residual_maker * (np.asarray(contrast) @ self.adjusted) ** 2 @ self.residual_maker
        return np.trace(form) ** 2 / np.sum(form**2)

    def interval(self, contrast, level=LEVEL):
        margin = stats.t.ppf((1 + level) / 2, self.df_of(contrast)) * self.se(contrast)
        return self.coefficients @ contrast + SIDES * margin


def glm(design, y, family):
    """A logistic or Poisson fit, by Newton's method."""
    coefficients = np.zeros(design.shape[1])
    for _ in range(50):
        linear = design @ coefficients
        mean = special.expit(linear) if family == "binomial" else np.exp(linear)
        variance = mean * (1 - mean) if family == "binomial" else mean
        covariance = np.linalg.inv(design.T * variance @ design)
        coefficients = coefficients + covariance @ design.T @ (y - mean)
    return Solution(coefficients, covariance, np.inf)


def ends(interval):
    return [interval.lower, interval.upper]
