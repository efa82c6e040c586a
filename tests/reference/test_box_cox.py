"""Box–Cox where rounding could decide the answer, against cases that can be worked out directly."""

import numpy as np
import pytest
from scipy import stats

import fitsheet

pytestmark = pytest.mark.filterwarnings("error")
DROP = stats.chi2.ppf(0.95, 1) / 2


def box_cox(x, y):
    return fitsheet.fit({"x": x, "y": y}, "y ~ x").model_dump()["box_cox"]


def log_likelihood(power, *groups):
    """With a mean for each group, residuals need no projection, so no group's rounding reaches another."""
    y = np.concatenate(groups)
    sse = sum(len(group) * np.var((group / stats.gmean(y)) ** power / power) for group in groups)
    return -len(y) / 2 * np.log(sse)


@pytest.mark.parametrize("power", [-1, 0, 0.5])
def test_a_power_that_fits_exactly_is_certain(power):
    x = np.linspace(1, 40, 12)
    found = box_cox(x, x ** (1 / power) if power else np.exp(x))
    assert [found["lambda"], *found["ci_95"].values()] == pytest.approx([power] * 3, abs=1e-9)


def test_a_remote_row_of_leverage_one_does_not_hide_the_peak():
    groups = np.linspace(6, 10, 100), np.array([1e6])
    found = box_cox([0] * 100 + [1], np.concatenate(groups))
    peak = log_likelihood(found["lambda"], *groups)
    assert all(log_likelihood(found["lambda"] + step, *groups) < peak for step in (-1e-4, 1e-4))
    assert [peak - log_likelihood(end, *groups) for end in found["ci_95"].values()] == pytest.approx(
        [DROP] * 2
    )


@pytest.mark.parametrize("copies", [1, 2])
def test_a_likelihood_that_rises_for_ever_gives_no_power(copies):
    # The rows that have residuals are all below the geometric mean, so their powers shrink without end.
    assert box_cox([0] * 8 + [1] * copies, [*np.linspace(6, 10, 8), *[1e6] * copies]) is None


def test_a_tiny_spread_sets_no_limit():
    # Logs that are symmetric about their mean make the likelihood even in the power, with its peak at 0.
    groups = np.exp(1e-5 * np.array([[-3, -1, -0.5, 2], [3, 1, 0.5, -2]]))
    assert log_likelihood(1, *groups) - log_likelihood(1000, *groups) < DROP
    found = box_cox([0] * 4 + [1] * 4, groups.ravel())
    assert found == {"lambda": pytest.approx(0, abs=1e-4), "ci_95": {"lower": None, "upper": None}}
