"""What to accept for an answer. docs/methods.md states the rules.

Everything is counted in steps of the answer's last printed place.
"""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

from fitsheet import formatting as fmt
from fitsheet.hand.quantity import Probability, Quantity, Working, half_unit

# As shares of the answer's size. Whatever lies between near routes is accepted too. A far one is accepted
# only for itself, and past that a route has kept no figure at all.
NEAR, FAR = 0.05, 0.75
Span = tuple[int, int]


class Marking(NamedTuple):
    tolerance: float
    # Ranges beyond the tolerance that honest work can also reach.
    also: list[tuple[float, float]]
    mistakes: dict[str, float]


def mistakes_of(working: Working) -> dict[str, float]:
    found = ({} if working.with_z is None else {"z_for_t": working.with_z}) | dict(working.mistakes)
    return {name: float(value) for name, value in found.items() if math.isfinite(value)}


def mark(answer: float, decimals: int, tolerance: float | None = None) -> Marking:
    """With a `tolerance`, that alone is accepted."""
    working = answer._working if isinstance(answer, Quantity) else Working()
    value, unit, wrong = float(answer), 10.0**-decimals, mistakes_of(working)
    centre = fmt.rounded(value, decimals)
    also: list[Span] = []

    def steps(number: float) -> float:
        return round((number - centre) / unit, 6)

    if tolerance is None:
        reach, also = _accepted(value, working, unit, steps, map(round, map(steps, wrong.values())))
        tolerance = reach / 10**decimals
    wrong = {name: fmt.rounded(each, max(decimals, fmt.decimals_for(each))) for name, each in wrong.items()}
    ranges = [
        (fmt.rounded(centre + a * unit, decimals), fmt.rounded(centre + b * unit, decimals)) for a, b in also
    ]
    mistakes = {
        name: each
        for name, each in wrong.items()
        if abs(each - centre) > tolerance * (1 + 1e-9) and not any(a <= each <= b for a, b in ranges)
    }
    return Marking(tolerance, ranges, mistakes)


def to_four_figures(answer: float) -> float:
    """Where the author asks for no decimals, whatever was computed may be rounded as the sheets advise."""
    if not isinstance(answer, Quantity) or answer._working.leeway >= half_unit(answer):
        return answer
    return Quantity._of(answer, answer._working._replace(leeway=half_unit(answer)))


def with_zero(marking: Marking, answer: float) -> Marking:
    """A tiny p-value is 0 to the four decimals that tables and calculators give."""
    is_tiny = isinstance(answer, Probability) and marking.tolerance < answer < 0.00005
    return marking._replace(also=[(0.0, 0.0), *marking.also]) if is_tiny else marking


def _slack(value: float, working: Working) -> float:
    """How far the answer moves when any earlier quantities, and it, are rounded or read as printed."""
    if not (working.slopes or working.routes or working.leeway):
        return 0
    earlier = sum(
        abs(slope) * max(leeway, fmt.roughest(source), half_unit(source) * (float(f"{source:.4g}") != source))
        for (source, leeway), slope in working.slopes.items()
    )
    return earlier + max(half_unit(value), working.leeway)


def _accepted(
    value: float, working: Working, unit: float, steps: Callable[[float], float], wrong: Iterable[int]
) -> tuple[int, list[Span]]:
    slack, size = _slack(value, working), max(abs(value), working.scale)

    def around(number: float) -> Span:
        reach = slack * max(1, abs(number) / (size or 1))
        return math.floor(steps(number - reach)), math.ceil(steps(number + reach))

    routes = [each for each in working.routes if abs(each - value) <= FAR * max(size, abs(each))]
    near = [around(each) for each in (value, *routes) if abs(each - value) <= NEAR * size]
    low, high = min(start for start, _ in near), max(end for _, end in near)
    spans = _merged([(low, high), *map(around, routes)])
    reach, least = max(1, -low, high), max(1, *map(abs, around(value)))
    honest = [0, *(round(steps(each)) for each in routes)]
    for slip in wrong:
        # The mistake takes its own rounding with it, as far as the nearest honest value.
        if abs(slip) > least and slip not in honest:
            width = min(math.ceil(slack / unit), abs(slip) - least - 1)
            start = max([slip - width, *(each + 1 for each in honest if each < slip)])
            end = min([slip + width, *(each - 1 for each in honest if each > slip)])
            reach, spans = min(reach, min(abs(start), abs(end)) - 1), _without(spans, start, end)
    return reach, _without(spans, -reach, reach)


def _merged(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1] + 1:
            start, end = merged[-1][0], max(end, merged.pop()[1])
        merged.append((start, end))
    return merged


def _without(spans: list[Span], start: int, end: int) -> list[Span]:
    pieces = (piece for a, b in spans for piece in ((a, min(b, start - 1)), (max(a, end + 1), b)))
    return [(a, b) for a, b in pieces if a <= b]
