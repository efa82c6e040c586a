"""The common mistakes, and the wrong answer that each leads to."""

import math
from typing import NamedTuple

from fitsheet.hand.working import Working


class Mistake(NamedTuple):
    """A usual slip. The steps at which it happens hold the values that it gives."""

    # As in "using z for t gives 25.35".
    wording: str
    # Whether it is listed for every later answer too, since students seldom hand in the step itself.
    carries: bool = False


MISTAKES = {
    "z_for_t": Mistake("using z for t", carries=True),
    "normal_for_t": Mistake("using the normal distribution for t", carries=True),
    "ci_for_pi": Mistake("using the CI formula"),
    "pi_for_ci": Mistake("using the PI formula"),
    "swapped": Mistake("swapping x and y"),
    "no_back_transform": Mistake("not transforming back"),
    "r_for_r_squared": Mistake("reporting r"),
    "adjusted": Mistake("reporting the adjusted R²"),
    "unadjusted": Mistake("reporting the unadjusted R²"),
    "t_for_q": Mistake("using t for q", carries=True),
    "no_root_two": Mistake("forgetting the √2", carries=True),
    "one_at_a_time": Mistake("using the t interval of a single pair", carries=True),
    "groups_for_df": Mistake("counting every group as a degree of freedom"),
    "total_for_df": Mistake("taking the total degrees of freedom"),
    "residual_for_df": Mistake("taking the residual degrees of freedom"),
    "sums_for_means": Mistake("dividing the sums of squares, not the mean squares"),
    "inverted_f": Mistake("dividing the mean squares the other way round"),
    "not_exponentiated": Mistake("not exponentiating"),
    "reciprocal": Mistake("taking the reciprocal"),
    "one_unit": Mistake("giving the ratio for one unit"),
    "margin_on_ratio": Mistake("adding the margin after exponentiating"),
    "odds_for_probability": Mistake("giving the odds for the probability"),
    "other_outcome": Mistake("giving the probability of the other outcome"),
    "no_offset": Mistake("leaving out the offset", carries=True),
    "residual_for_drop": Mistake("taking the residual deviance for its drop"),
    "one_tail": Mistake("taking one tail"),
    "both_tails": Mistake("taking both tails"),
    "wrong_tail": Mistake("taking the other tail"),
    "sd_for_se": Mistake("using the standard deviation for the standard error", carries=True),
    "pooled": Mistake("pooling the variances", carries=True),
    "not_pooled": Mistake("not pooling", carries=True),
    "not_paired": Mistake("ignoring the pairing", carries=True),
    "wrong_order": Mistake("subtracting in the other order"),
    "estimate_for_null": Mistake("using the sample proportion in the standard error", carries=True),
    "corrected": Mistake("using the continuity correction", carries=True),
    "not_corrected": Mistake("leaving out the continuity correction", carries=True),
    "over_observed": Mistake("dividing by the observed counts", carries=True),
    "without_observed": Mistake("leaving out the observed count"),
    "n_for_df": Mistake("counting every value as a degree of freedom"),
    "cells_for_df": Mistake("taking one less than the number of cells"),
}


class WrongAnswers:
    """Finds what each mistake makes of the steps of one working."""

    def __init__(self, working: Working) -> None:
        self._working = working
        self._carried = {}
        for key, mistake in MISTAKES.items():
            if mistake.carries:
                steps = enumerate(working.steps)
                changes = {position: step.mistakes[key] for position, step in steps if key in step.mistakes}
                self._carried[key] = working.rework(changes)

    def at(self, position: int) -> dict[str, float]:
        """Return the wrong value that each mistake gives for this step, by the mistake's key."""
        wrong = {key: values[position][0] for key, values in self._carried.items() if position in values}
        for same in sorted(self._working.same_quantity(position)):
            wrong |= self._working.steps[same].mistakes
        return {key: float(wrong[key]) for key in MISTAKES if math.isfinite(wrong.get(key, math.nan))}
