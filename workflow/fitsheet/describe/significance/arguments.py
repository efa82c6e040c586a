"""The checks of arguments that all the tests share."""

import math
from typing import Any

from fitsheet.document.text import reveal
from fitsheet.errors import InputError
from fitsheet.hand.classical import Hypothesis

ALTERNATIVES = ("two.sided", "less", "greater")


def hypothesis(null: Any, alternative: Any, level: Any) -> Hypothesis:
    """Return a test's hypothesis. As in R, the start of an alternative's name is enough."""
    matches = [name for name in ALTERNATIVES if alternative and name.startswith(reveal(str(alternative)))]
    if not matches:
        raise InputError(f'`alternative` is "two.sided", "less" or "greater", not "{alternative}".')
    if not (is_number(level) and 0 < level < 1):
        raise InputError(f"`conf.level` is a number between 0 and 1, not {level!r}. Write 95% as 0.95.")
    if not is_number(null):
        raise InputError("The value under the null hypothesis must be one number. Pass it without a filter.")
    return Hypothesis(null, matches[0], float(level))


def is_number(value: Any) -> bool:
    """Whether a value is one finite number."""
    return isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value)


def require_truth_values(**options: Any) -> None:
    """Raise an InputError unless each option is true or false."""
    for name, value in options.items():
        if not isinstance(value, bool):
            raise InputError(f"`{name.replace('_', '.')}` is TRUE or FALSE, not {value!r}.")
