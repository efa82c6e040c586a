"""Whether an effect differs between groups. That it is clear in one and not in another does not show it."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy import special

from fitsheet.results.base import CovarianceName
from fitsheet.results.fit import Estimate
from fitsheet.results.groups import EqualityTest, GroupEstimate

# With k groups, one needs this many times the root of k degrees of freedom. With fewer, the test finds
# differences far too often: among 120 equal groups with 3 each, in most simulations and not in 5%.
DEGREES_PER_ROOT_GROUP = 2


def equality_test(estimates: Mapping[str, GroupEstimate], covariance: CovarianceName) -> EqualityTest | None:
    """Test one contrast for equality, among the groups whose errors can bear that. They are by label."""
    fewest_df = DEGREES_PER_ROOT_GROUP * np.sqrt(len(estimates))
    usable = {}
    for label, estimate in estimates.items():
        inference = estimate.effect.linear.by(covariance)
        if estimate.trust.status != "no" and inference.se and (inference.df or np.inf) >= fewest_df:
            usable[label] = estimate.effect.linear
    if len(usable) < 2:
        return None
    test = welch_test(list(usable.values()), covariance)
    test.left_out = [label for label in estimates if label not in usable]
    return test


def welch_test(estimates: Sequence[Estimate], covariance: CovarianceName) -> EqualityTest:
    """Test that independent estimates have one true value, by Welch (1951)."""
    groups = len(estimates)
    values = np.array([estimate.estimate for estimate in estimates])
    weights = np.array([estimate.by(covariance).se for estimate in estimates]) ** -2.0
    degrees = np.array([estimate.by(covariance).df or np.inf for estimate in estimates])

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
