"""Whether an effect differs between groups. That it is clear in one and not in another does not show it."""

from collections.abc import Sequence

import numpy as np
from scipy import special

from fitsheet.results.base import CovarianceName
from fitsheet.results.fit import Estimate
from fitsheet.results.groups import EqualityTest


def welch_test(estimates: Sequence[Estimate], covariance: CovarianceName) -> EqualityTest | None:
    """Test that independent estimates have one true value, by Welch (1951). It needs two with errors."""
    usable = [estimate for estimate in estimates if estimate.by(covariance).se]
    groups = len(usable)
    if groups < 2:
        return None
    values = np.array([estimate.estimate for estimate in usable])
    weights = np.array([estimate.by(covariance).se for estimate in usable]) ** -2.0
    degrees = np.array([estimate.by(covariance).df or np.inf for estimate in usable])

    shares = weights / weights.sum()
    cochran_q = weights @ (values - shares @ values) ** 2
    df1 = groups - 1
    # How much the weights' own uncertainty adds.
    doubt = np.sum((1 - shares) ** 2 / degrees) / (groups**2 - 1)
    statistic = cochran_q / df1 / (1 + 2 * (groups - 2) * doubt)
    if not doubt:
        return EqualityTest(
            groups=groups, statistic=statistic, df1=df1, df2=None, p=special.chdtrc(df1, cochran_q)
        )
    df2 = 1 / (3 * doubt)
    return EqualityTest(
        groups=groups, statistic=statistic, df1=df1, df2=df2, p=special.fdtrc(df1, df2, statistic)
    )
