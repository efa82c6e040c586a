"""A fitted curve in words."""

from fitsheet import formatting as fmt
from fitsheet.describe import phrases
from fitsheet.describe.naming import Naming
from fitsheet.describe.precision import fitted_text
from fitsheet.results.fit import Predictor

MOST_TURNS = 4
# A curve repeats if it has this many cycles, and the longest is within this multiple of the shortest.
FEWEST_CYCLES = 3
CYCLE_TOLERANCE = 1.05
_BENDS = {
    "steeper": "ever more steeply",
    "flatter": "steeply at first and then levels off",
    "s": "most steeply in the middle of the range",
    "none": "fairly steadily",
}


def shape(predictor: Predictor, naming: Naming) -> str:
    """Describe the curve in one predictor: where it turns, or else how it bends."""
    if predictor.turning_point is not None:
        return _one_turn(predictor.turning_point, predictor, naming)
    opening = f"Over the range of {naming.label(predictor.name)}, the fitted curve"
    if not predictor.turns:
        return f"{opening} {phrases.rises_or_falls(bool(predictor.rises))} {_BENDS[predictor.bend]}."
    course = _cycle(predictor, naming) or _turns(predictor, naming)
    low, high = predictor.swing
    decimals = None if naming.family.is_probability else fmt.decimals_for(high - low, 3)
    ends = [fitted_text(end, naming, decimals) for end in (low, high)]
    return f"{opening} {course}, running from {' to '.join(ends)}."


def _one_turn(at: float, predictor: Predictor, naming: Naming) -> str:
    extreme = phrases.highest_or_lowest(predictor.peaks)
    x_is = fmt.with_verb(naming.label(predictor.name))
    return f"The fitted curve turns, and is {extreme} where {x_is} about {_place(at, predictor, naming)}."


def _cycle(predictor: Predictor, naming: Naming) -> str:
    """The period of a curve that repeats. Empty for any other."""
    turns = predictor.turns
    # From each peak to the next peak, and from each trough to the next trough.
    cycles = [later - earlier for earlier, later in zip(turns, turns[2:], strict=False)]
    if len(cycles) < FEWEST_CYCLES or max(cycles) >= CYCLE_TOLERANCE * min(cycles):
        return ""
    period = fmt.exact(sum(cycles) / len(cycles), 3)
    if predictor.timeline:
        period = fmt.count(float(period.replace(",", "")), predictor.period)
    first_peak = turns[0] if predictor.rises else turns[1]
    return f"repeats every {period}, with a peak at about {_place(first_peak, predictor, naming)}"


def _turns(predictor: Predictor, naming: Naming) -> str:
    is_rising = bool(predictor.rises)
    legs = []
    for at in predictor.turns[:MOST_TURNS]:
        turn = "peak" if is_rising else "trough"
        legs.append(
            f"{phrases.rises_or_falls(is_rising)} to a {turn} at about {_place(at, predictor, naming)}"
        )
        is_rising = not is_rising
    if len(predictor.turns) > MOST_TURNS:
        return f"{', '.join(legs)}, and goes on turning"
    return f"{', '.join(legs)}, and then {phrases.rises_or_falls(is_rising)}"


def _place(at: float, predictor: Predictor, naming: Naming) -> str:
    if predictor.timeline:
        return predictor.timeline.label(round(at))
    span = (predictor.maximum or 0) - (predictor.minimum or 0)
    return naming.value(predictor.name, round(at, fmt.decimals_for(span, 3)))
