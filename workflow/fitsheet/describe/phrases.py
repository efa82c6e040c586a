"""The words for a direction and for the strength of evidence. Every sentence takes them from here."""

import math
import re
from typing import Literal

Evidence = Literal["clear", "unclear", "untestable"]

NO_LIMIT = "no limit"
# The spellings of a unit whose differences are percentage points.
_PER_CENT = r"(?i:%|per ?cent|percentage|pct)"

# What groups do, as in "The 3 groups of diet differ".
GROUPS_DIFFER: dict[Evidence, str] = {
    "clear": "differ",
    "unclear": "show no clear difference",
    "untestable": "cannot be tested for a difference",
}
# The start of a sentence that ends with a claim, such as "the link with x depends on z".
EVIDENCE_THAT: dict[Evidence, str] = {
    "clear": "There is evidence that",
    "unclear": "There is no clear evidence that",
    "untestable": "There is no test of whether",
}


def evidence(p: float | None, alpha: float) -> Evidence:
    """Decide what a p-value shows at a significance level. A missing one shows nothing either way."""
    if p is None or math.isnan(p):
        return "untestable"
    return "clear" if p < alpha else "unclear"


def clearest_first(p: float | None) -> float:
    """Return a key that sorts p-values from the strongest evidence to the weakest, and missing ones last."""
    return math.inf if p is None else p


def higher_or_lower(difference: float) -> str:
    """Return "lower" for a negative difference, and otherwise "higher"."""
    return "lower" if difference < 0 else "higher"


def highest_or_lowest(is_highest: bool) -> str:
    """Return the word for one extreme."""
    return "highest" if is_highest else "lowest"


def above_or_below(difference: float) -> str:
    """Return "below" for a negative difference, and otherwise "above"."""
    return "below" if difference < 0 else "above"


def rise_or_fall(is_rising: bool) -> str:
    """Return the verb for a plural subject, as in "the points rise"."""
    return "rise" if is_rising else "fall"


def rises_or_falls(is_rising: bool) -> str:
    """Return the verb for a singular subject, as in "the curve rises"."""
    return f"{rise_or_fall(is_rising)}s"


def right_or_left(is_right: bool) -> str:
    """Return the word for one side of a plot."""
    return "right" if is_right else "left"


def skewed(skewness: float) -> str:
    """Return which way a distribution is skewed."""
    return f"skewed to the {right_or_left(skewness > 0)}"


def percentage_points(number: str) -> str:
    """Return a printed number as so many percentage points."""
    return f"{number} percentage {'point' if number == '1' else 'points'}"


def as_difference(amount: str) -> str:
    """Put a difference between percentages in points, so that it is not read as a relative change."""
    number = without_per_cent(amount)
    return amount if number == amount else percentage_points(number)


def without_per_cent(amount: str) -> str:
    """Return an amount without its unit if that is per cent, for where points have just been named."""
    return re.sub(rf"(?<=[\d⁰¹²³⁴-⁹])\s?{_PER_CENT}$", "", amount)


def difference_unit(unit: str | None) -> str | None:
    """Return the unit of a difference between two values that have this unit."""
    return "percentage points" if unit and re.fullmatch(_PER_CENT, unit) else unit
