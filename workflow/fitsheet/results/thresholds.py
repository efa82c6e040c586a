"""The limits that both the statistics and their wording depend on. docs/methods.md explains them."""

from typing import NamedTuple


class Limits(NamedTuple):
    """The values from which a departure is mild, and from which it is a violation."""

    mild: float
    violated: float


# A verdict needs a size that reaches its limit, and a p-value below this.
P_VALUE = Limits(0.05, 0.01)
CURVE_SHARE = Limits(0.02, 0.05)
SPREAD_RATIO = Limits(1.5, 2)
SKEWNESS = Limits(0.5, 1)
KURTOSIS = Limits(1, 3)
COOKS_DISTANCE = Limits(0.1, 1)
AUTOCORRELATION = Limits(0.15, 0.3)
DISPERSION = Limits(1.1, 1.5)
# The root mean square by which a logistic or Poisson fit is off, on the scale of its link.
MISFIT = Limits(0.1, 0.2)
# The share of rows lost to missing values that is worth stating as a supposition, and that calls for care.
MISSING_SHARE = Limits(0.05, 0.2)

# The adaptive interval leads from FEW_ROWS, and is trusted from this.
ROWS_TO_ADAPT = 50
FEW_ROWS = 30
FEW_DF = 15
MANY_ROWS = 100
MOST_LEVELS = 500
FEWEST_TO_SMOOTH = 20
# A scatter of more points is shaded.
MOST_POINTS = 1200
# From this many rows, a histogram may leave out its most remote values.
ROWS_TO_TRIM = 1000
