"""Complete, unused columns with a few large groups that explain some of the residuals."""

import numpy as np
import pandas as pd

from fitsheet.data.table import Floats
from fitsheet.results.diagnostics import OmittedGroups
from fitsheet.results.thresholds import P_VALUE
from fitsheet.stats.descriptive.arrays import Codes, centred_within
from fitsheet.stats.descriptive.classical import one_way_anova
from fitsheet.stats.estimation.fit import Fit
from fitsheet.stats.suggestions.units import MANY_UNITS

MOST_OMITTED_COLUMNS = 3
LEAST_SHARE = 0.02


def omitted_groups(fit: Fit, unused: pd.DataFrame) -> list[OmittedGroups]:
    """Those that explain most. They have no bearing on which errors lead."""
    if fit.design.frame.is_randomised:  # Chance alone links them with the treatment.
        return []
    omitted = []
    for name in sorted(unused):
        groups = pd.factorize(unused[name])[0]
        if groups.min() < 0 or not 2 <= groups.max() + 1 < min(MANY_UNITS, fit.n / 2):
            continue
        p = min(1, one_way_anova(fit.residuals, groups).p * unused.shape[1])
        if p >= P_VALUE.violated:
            continue
        share = 1 - np.var(centred_within(fit.residuals, groups)) / np.var(fit.residuals)
        if share >= LEAST_SHARE and not _are_bands_of(fit.design.y, groups):
            confounds = fit.p > 1 and one_way_anova(fit.fitted, groups).p < P_VALUE.violated
            omitted.append(
                OmittedGroups(
                    column=name, groups=unused[name].nunique(), share=share, p=p, confounds=confounds
                )
            )
    omitted.sort(key=lambda groups: -round(groups.share, 9))
    return omitted[:MOST_OMITTED_COLUMNS]


def _are_bands_of(y: Floats, groups: Codes) -> bool:
    """Whether the groups only cut the response into bands, and therefore explain nothing."""
    ranges = pd.Series(y).groupby(groups).agg(["min", "max"])
    lowest, highest = ranges.sort_values(["min", "max"]).to_numpy().T
    gaps = lowest[1:] - highest[:-1]
    width = np.mean(highest - lowest)
    return bool(gaps.min() >= 0 and (width == 0 or np.median(gaps) <= width / 4))
