"""The numbers that a page prints, looked up by the full values behind them."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator

from fitsheet import formatting as fmt
from fitsheet.hand.working import SAME_VALUE

# A number that is further off than this has a single figure, and nobody would calculate from it.
ROUGHEST_USABLE = 0.05


class Readings:
    """What can be read from a sheet, or from the output of software."""

    def __init__(self, pairs: Iterable[tuple[float, float]] = ()) -> None:
        """Each pair is the size of a full value, and that size as it is printed."""
        self.pairs = sorted(set(pairs))
        self._sizes = [size for size, _ in self.pairs]

    def __or__(self, other: "Readings") -> "Readings":
        return Readings([*self.pairs, *other.pairs])

    def of(self, value: float) -> list[float]:
        """Return each form in which a value is printed."""
        start = bisect_left(self._sizes, abs(value) * (1 - SAME_VALUE))
        end = bisect_right(self._sizes, abs(value) * (1 + SAME_VALUE))
        return sorted({math.copysign(printed, value) for _, printed in self.pairs[start:end]})

    def usable(self, value: float) -> list[float]:
        """Return those that keep enough figures to calculate from."""
        return [printed for printed in self.of(value) if abs(printed - value) <= ROUGHEST_USABLE * abs(value)]


def pairs_in(printed: fmt.Printed) -> Iterator[tuple[float, float]]:
    """Yield the pairs for `Readings` from a record of printed digits, which leaves out any power of ten."""
    for digits, sizes in printed.items():
        number = float(digits)
        for size in sizes:
            power = round(math.log10(size / number)) if size and number else 0
            yield size, float(f"{digits}e{power}")
