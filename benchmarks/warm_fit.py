"""Prints the median seconds of one warm fit to 1,000 rows: ours, ours with its search, and statsmodels'."""

import timeit
from statistics import median

import numpy as np
import pandas as pd
import statsmodels.formula.api as smf

import fitsheet

rng = np.random.default_rng(1)
frame = pd.DataFrame({"x": rng.uniform(1, 10, 1000)}).assign(
    y=lambda it: 5 + 2 * it.x + rng.normal(0, 2, 1000)
)


def ours():
    fit = fitsheet.fit(frame, "y ~ x")
    return str(fit), fit.augment()


def with_next_steps():
    return fitsheet.fit(frame, "y ~ x").transformations


def theirs():
    fit = smf.ols("y ~ x", frame).fit()
    influence = fit.get_influence()
    return (
        str(fit.summary()),
        influence.hat_matrix_diag,
        influence.resid_studentized,
        influence.cooks_distance,
    )


rounds = [[timeit.timeit(side, number=5) / 5 for side in (ours, with_next_steps, theirs)] for _ in range(12)]
print(*map(median, zip(*rounds[1:], strict=True)))
