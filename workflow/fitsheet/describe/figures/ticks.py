"""Choosing the ticks of an axis, and their labels. All lengths are in points."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from itertools import pairwise
from math import ceil, floor, log10
from typing import NamedTuple

import numpy as np
from matplotlib.dates import AutoDateFormatter, AutoDateLocator
from matplotlib.font_manager import FontProperties
from matplotlib.ticker import MaxNLocator

from fitsheet import formatting as fmt
from fitsheet.describe.figures.lettering import extent, fits, line_height, longest_word, wrap
from fitsheet.timeline import EPOCH, MONTHS_IN, Timeline

# The label at each position.
Ticks = dict[float, str]

# The least space between labels, and the usual space between ticks, on the x axis.
GAP = 5
X_TICK_SPACING = 32
MOST_DATE_TICKS = 8
# The numbers of months or quarters from one tick to the next.
_PERIOD_STEPS = (1, 2, 3, 4, 6, 12, 24, 60, 120, 240, 600, 1200, 2400)
# The ticks within each power of ten, by the least number of powers that the axis must span.
_RATIO_TICKS: dict[float, tuple[float, ...]] = {
    2: (1,),
    0.7: (1, 2, 5),
    0.2: (1, 1.25, 1.5, 2, 3, 4, 5, 6.5, 8),
    0: (1, 1.05, 1.1, 1.2, 1.3, 1.4, 7, 8, 9, 9.5),
}
# An axis of ratios runs at most this many powers of ten on each side of 1.
RATIO_POWERS = 6
# The most lines in the name of a level, when it is horizontal and when it is upright.
MOST_LEVEL_LINES = 4
MOST_UPRIGHT_LINES = 3
# The lengths that upright names may have. They get the least that shows them whole.
UPRIGHT_LENGTHS = (45, 60, 80, 100)


class LevelTicks(NamedTuple):
    """The ticks of an axis of categories."""

    ticks: Ticks
    # Whether the labels are turned on end.
    are_upright: bool


def number_ticks(low: float, high: float, bins: int) -> Ticks:
    """Return round numbers that cut an axis into at most `bins` parts."""
    values = MaxNLocator(bins, steps=[1, 2, 5, 10]).tick_values(low, high)
    step = float(f"{values[1] - values[0]:.0e}")
    return {value: _number_label(value, step, low, high) for value in values if low <= value <= high}


def _number_label(value: float, step: float, low: float, high: float) -> str:
    if abs(value) < step / 2:
        return "0"
    if not 1e-5 < max(-low, high) < 1e13:
        figures = 1 + floor(log10(abs(value) + step / 2)) - floor(log10(step))
        # Asking for over ten decimals gives a power of ten.
        return fmt.number(value, 11, figures)
    for unit, suffix in ((1e9, "bn"), (1e6, "m")):
        if step >= unit / 10:
            return fmt.number(value / unit, fmt.decimals_for(step / unit, 1)) + suffix
    text = fmt.number(value, fmt.decimals_for(step, 1))
    may_be_years = low >= 1000 and high <= 2500
    return text.replace(",", "") if may_be_years else text


def ratio_ticks(low: float, high: float) -> Ticks:
    """Return round ratios along an axis whose positions are their base-10 logarithms."""
    multiples = next(multiples for span, multiples in _RATIO_TICKS.items() if high - low >= span)
    powers = range(-RATIO_POWERS, RATIO_POWERS + 1)
    ratios = [multiple * 10.0**power for power in powers for multiple in multiples]
    return {log10(ratio): fmt.exact(ratio) for ratio in ratios if low <= log10(ratio) <= high}


def _day_ticks(low: float, high: float, timeline: Timeline) -> Ticks:
    origin = timeline.origin + timeline.offset(low) / timedelta(days=1)  # by the zone's own clock
    # Like us, matplotlib counts days from 1970.
    locator = AutoDateLocator(minticks=3, maxticks=MOST_DATE_TICKS)
    days = locator.tick_values(EPOCH + timedelta(origin + low), EPOCH + timedelta(origin + high))
    return {day - origin: AutoDateFormatter(locator)(day) for day in days if low <= day - origin <= high}


def _period_ticks(low: float, high: float, timeline: Timeline) -> Ticks:
    """Ticks at whole months or quarters, which fall at the same times in every year."""
    per_year = 12 // MONTHS_IN[timeline.period]
    steps = [step for step in _PERIOD_STEPS if step % per_year == 0 or per_year % step == 0]
    step = next((step for step in steps if (high - low) / step <= MOST_DATE_TICKS), steps[-1])
    label_length = len("2024-01") if step < per_year else len("2024")
    return {
        count: timeline.label(count)[:label_length]
        for count in range(ceil(low), floor(high) + 1)
        if (count + timeline.origin) % step == 0
    }


def spaced_ticks(
    limits: tuple[float, float],
    scale: Timeline | Ticks | None,
    font: FontProperties,
    width: float,
    margin: float,
) -> Ticks:
    """Return the fullest set of x ticks whose labels stay apart.

    `scale` gives dates or the ticks to choose from, and None gives numbers. `margin` is the free space to
    the left of the axis.
    """
    most_bins = round(width / X_TICK_SPACING) + 1
    if not isinstance(scale, Timeline):
        fullest = scale or number_ticks(*limits, most_bins)
    elif scale.period == "day":
        fullest = _day_ticks(*limits, scale)
    else:
        fullest = _period_ticks(*limits, scale)
    items = list(fullest.items())

    def ever_sparser() -> Iterator[Ticks]:
        yield fullest
        if scale is None:
            for bins in range(most_bins - 1, 1, -1):
                yield number_ticks(*limits, bins)
        for step in range(2, len(items)):
            for start in range(step):
                yield dict(items[start::step])

    for ticks in ever_sparser():
        # The left and right edges of each label that stays within the panel.
        edges = {}
        for value, text in ticks.items():
            x = np.interp(value, limits, (0, width))
            half = extent(text, font).width / 2
            if half - margin <= x <= width + 2 * GAP - half:
                edges[value] = (x - half, x + half)
        are_apart = all(right + GAP < next_left for (_, right), (next_left, _) in pairwise(edges.values()))
        if len(edges) > 1 and are_apart:
            return {value: ticks[value] for value in edges}
    middle = len(items) // 2
    return dict(items[middle : middle + 1])


def level_ticks(levels: Sequence[str], font: FontProperties, width: float) -> LevelTicks:
    """Label an axis of categories. The names stand upright if that is the way to keep them whole."""
    slot = width / len(levels)
    # A long word may use room that its neighbours leave.
    rooms = [max(slot - 3, longest_word(level, font)) for level in levels]
    are_apart = max(rooms) < slot + GAP and all(one + other < 2 * slot - 2 for one, other in pairwise(rooms))
    if are_apart and all(fits(level, font, rooms[at], MOST_LEVEL_LINES) for at, level in enumerate(levels)):
        return _horizontal(levels, font, rooms)

    line = line_height(font)
    most_lines = max(1, min(MOST_UPRIGHT_LINES, floor(slot / (1.05 * line))))
    shown = {index: levels[index] for index in range(0, len(levels), ceil(line / slot))}
    for length in UPRIGHT_LENGTHS:
        if all(fits(level, font, length, most_lines) for level in shown.values()):
            break
    else:
        # Something must be broken or left out, so the names go whichever way holds more.
        if slot * MOST_LEVEL_LINES > length * most_lines:
            return _horizontal(levels, font, rooms if are_apart else [slot - 3] * len(levels))
    ticks: Ticks = {index: wrap(level, font, length, most_lines) for index, level in shown.items()}
    return LevelTicks(ticks, are_upright=True)


def _horizontal(levels: Sequence[str], font: FontProperties, rooms: Sequence[float]) -> LevelTicks:
    ticks: Ticks = {at: wrap(level, font, rooms[at], MOST_LEVEL_LINES) for at, level in enumerate(levels)}
    return LevelTicks(ticks, are_upright=False)
