"""The spread of a class's totals, as words and as the bars of a histogram."""

import math
import statistics
from collections.abc import Iterable
from itertools import count, pairwise

from fitsheet import formatting as fmt
from fitsheet.marking.results import Script

MOST_BARS = 20


class Spread:
    """The totals of those who took part. They are percentages if their papers differ in worth."""

    def __init__(self, scripts: Iterable[Script]) -> None:
        counted = [script for script in scripts if script.took_part and script.out_of]
        worths = {script.out_of for script in counted}
        self.is_in_points = len(worths) == 1
        self.most = worths.pop() if self.is_in_points else 100
        self.totals = sorted(
            script.total if self.is_in_points else 100 * script.total / script.out_of for script in counted
        )
        self.n_provisional = sum(not script.is_final for script in counted)

    @property
    def label(self) -> str:
        """What the totals are, for an axis."""
        return f"Total, out of {fmt.plain(self.most)}" if self.is_in_points else "Total, as a percentage"

    @property
    def edges(self) -> list[float]:
        """The ends of the bars, which are a round width apart."""
        top = max(self.most, self.totals[-1])
        widths = (step * 10**power for power in count() for step in (1, 2, 5))
        width = next(width for width in widths if top / width <= MOST_BARS)
        return [index * width for index in range(math.floor(top / width) + 2)]

    @property
    def counts(self) -> list[int]:
        """How many totals each bar has, from its lower end up to but not including its upper one."""
        return [sum(low <= total < high for total in self.totals) for low, high in pairwise(self.edges)]

    @property
    def sentence(self) -> str:
        """The mean, the median, the quartiles and the range."""
        totals = self.totals
        scale = f"Out of {fmt.count(self.most, 'point')}" if self.is_in_points else "As percentages"
        if len(totals) == 1:
            return f"{scale}, the only total is {_short(totals[0])}."
        lower, median, upper = statistics.quantiles(totals, method="inclusive")
        return (
            f"{scale}, the mean is {_short(statistics.fmean(totals))} and the median {_short(median)}. "
            f"The middle half run from {_short(lower)} to {_short(upper)}, "
            f"and all from {_short(totals[0])} to {_short(totals[-1])}."
        )

    @property
    def caption(self) -> str:
        """Whom the histogram shows."""
        caption = f"The totals of the {fmt.count(len(self.totals), 'student')} who took part."
        if self.n_provisional:
            caption += f" For {self.n_provisional:,} of them, some points are still to be marked."
        return caption

    @property
    def description(self) -> str:
        """The histogram in words, bar by bar."""
        bars = [
            f"{n:,} from {low} to under {high}"
            for (low, high), n in zip(pairwise(self.edges), self.counts, strict=True)
            if n
        ]
        return f"Histogram of the totals. Students: {'; '.join(bars)}."


def _short(value: float) -> str:
    return fmt.plain(fmt.rounded(value, 2))
