"""R's functions for the binomial distribution, under R's names and arguments."""

import math

from fitsheet.errors import InputError
from fitsheet.hand.distributions import area_below, tail_area
from fitsheet.hand.operations import whole
from fitsheet.hand.quantity import Count, Probability, Quantity, derive

# Above this, a float no longer holds every whole number.
_LARGEST_EXACT = 2**53


def choose(n: float, k: float) -> Quantity | Count:
    """Return the number of ways to pick k things out of n."""
    _require_count("n", n)
    _require_count("k", k)
    ways = derive("choose", n, k)
    if math.isinf(ways):
        raise InputError(f"choose({n:g}, {k:g}) is too large to calculate with. Use dbinom().")
    return Count._of(int(ways), ways) if ways < _LARGEST_EXACT else ways


def dbinom(x: float, size: float, prob: float) -> Quantity:
    """Return the probability of exactly x successes in `size` trials."""
    _require_count("x", x)
    _require_trials(size, prob)
    return derive("dbinom", x, size, prob)


def pbinom(q: float, size: float, prob: float, lower_tail: bool = True) -> Probability:
    """Return the probability of at most q successes, or else of more than q."""
    _require_trials(size, prob)
    return tail_area("pbinom", lower_tail, q, size, prob)


def qbinom(p: float, size: float, prob: float, lower_tail: bool = True) -> Count:
    """Return the fewest successes that have probability p or more up to them, or else p or less above."""
    _require_trials(size, prob)
    successes = derive("qbinom", area_below(p, lower_tail), size, prob)
    return Count._of(int(successes), successes)


def _require_trials(size: float, prob: float) -> None:
    _require_count("size", size)
    if not 0 <= float(prob) <= 1:
        raise InputError(f"`prob` is a probability from 0 to 1, not {prob:g}. Write 30% as 0.3.")


def _require_count(argument: str, value: float) -> None:
    number = float(value)
    try:
        whole(number)
    except (ValueError, OverflowError):
        raise InputError(f"`{argument}` is a whole number from 0 up, not {number:g}.") from None
