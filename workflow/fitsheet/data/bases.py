"""What R's poly, ns, scale, cut and mean learn from the data, and how rows then use it."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from fitsheet.data.table import Floats, label
from fitsheet.errors import InputError
from fitsheet.formula.expression import Call, show
from fitsheet.formula.functions import options

Learnt = dict[str, list[float]]
_SUMMARIES: dict[str, Callable[[Floats], Any]] = {
    "mean": np.mean,
    "median": np.median,
    "sd": lambda values: np.std(values, ddof=1),
    "min": np.min,
    "max": np.max,
}


def learn(call: Call, values: Floats) -> Learnt:
    given, values = options(call), values[np.isfinite(values)]
    if len(values) < 2 or (call.function not in _SUMMARIES and values.min() == values.max()):
        raise InputError(f"{show(call)} needs values that differ. Leave it out.")
    match call.function:
        case "poly":
            return _learn_polynomials(call, values, int(given.get("degree", [1])[0]), given.get("raw", False))
        case "ns":
            return _learn_spline(call, values, given)
        case "cut":
            return {"breaks": _breaks(call, values, given)}
        case "scale":
            centre, spread = given.get("center", True), given.get("scale", True)
            centre = [values.mean() * centre] if isinstance(centre, bool) else centre
            root_mean_square = np.sqrt(np.sum((values - centre[0]) ** 2) / (len(values) - 1))
            return {
                "center": centre,
                "scale": [root_mean_square**spread] if isinstance(spread, bool) else spread,
            }
    return {"value": [float(_SUMMARIES[call.function](values))]}


def apply(call: Call, values: Floats, learnt: Learnt) -> Any:
    """A column of numbers, a category, or for a basis a matrix."""
    match call.function:
        case "poly":
            return _polynomials(values, learnt)
        case "ns":
            return _spline(values, learnt)
        case "cut":
            return _bands(values, learnt["breaks"], options(call))
        case "scale":
            return (values - learnt["center"][0]) / learnt["scale"][0]
    return np.broadcast_to(learnt["value"][0], len(values))


def _require_distinct(call: Call, values: Floats, least: int) -> None:
    if all(len(np.unique(part)) < least for part in (values[:1000], values)):
        problem = f"{show(call)} needs {least} different values, and there are {len(np.unique(values))}."
        raise InputError(f"{problem} Ask for fewer, or use factor().")


def _learn_polynomials(call: Call, values: Floats, degree: int, is_raw: bool) -> Learnt:
    """The three-term recurrence of polynomials that are orthogonal over these values."""
    _require_distinct(call, values, degree + 1)
    if is_raw:
        return {"powers": list(range(1, degree + 1))}
    alpha, norm2, centre = [], [1.0, float(len(values))], values.mean()
    earlier, latest, centred = np.zeros(len(values)), np.ones(len(values)), values - centre
    for _ in range(degree):
        shift = (centred * latest) @ latest / norm2[-1]
        earlier, latest = latest, (centred - shift) * latest - norm2[-1] / norm2[-2] * earlier
        alpha.append(float(centre + shift))
        norm2.append(float(latest @ latest))
    return {"alpha": alpha, "norm2": norm2}


def _polynomials(values: Floats, learnt: Learnt) -> Floats:
    if "powers" in learnt:
        return values[:, None] ** np.array(learnt["powers"])
    columns, norm2 = [np.zeros(len(values)), np.ones(len(values))], learnt["norm2"]
    for index, alpha in enumerate(learnt["alpha"]):
        columns.append((values - alpha) * columns[-1] - norm2[index + 1] / norm2[index] * columns[-2])
    return np.transpose(columns[2:]) / np.sqrt(norm2[2:])


def _learn_spline(call: Call, values: Floats, given: dict[str, Any]) -> Learnt:
    """Cubic B-splines without their first, combined so that they have no curvature at either end."""
    from scipy.interpolate import BSpline

    low, high = sorted(given.get("Boundary.knots", (values.min(), values.max())))
    if "df" in given:
        inside = values[(low <= values) & (values <= high)]
        _require_distinct(call, inside, int(given["df"][0]) + 1)
        knots = np.quantile(inside, np.linspace(0, 1, int(given["df"][0]) + 1)[1:-1])
        for end in (low, high):  # as R does, move a knot off the boundary
            if len(others := knots[knots != end]):
                knots[knots == end] += (others[np.abs(others - end).argmin()] - end) / 8
    else:
        knots = np.sort(given["knots"])
    if len(knots) and not low < knots[0] <= knots[-1] < high:
        problem = f"The knots of {show(call)} must lie strictly between {label(low)} and {label(high)}."
        raise InputError(f"{problem} Give other knots.")
    every = np.concatenate([[low] * 4, knots, [high] * 4])
    curvature = BSpline(every, np.eye(len(knots) + 4), 3)([low, high], 2)[:, 1:] + 0.0
    mixture = np.linalg.qr(curvature.T, mode="complete")[0][:, 2:]
    return {"knots": every.tolist(), "mixture": np.pad(mixture, ((1, 0), (0, 0))).ravel().tolist()}


def _spline(values: Floats, learnt: Learnt) -> Floats:
    from scipy.interpolate import BSpline

    knots = learnt["knots"]
    spline = BSpline(knots, np.reshape(learnt["mixture"], (len(knots) - 4, -1)), 3)
    columns = spline(nearest := np.clip(values, knots[0], knots[-1]))
    beyond = np.flatnonzero(nearest != values)  # where it goes on as a straight line
    columns[beyond] += spline(nearest[beyond], 1) * (values - nearest)[beyond, None]
    return columns


def _breaks(call: Call, values: Floats, given: dict[str, Any]) -> list[float]:
    breaks = sorted(given["breaks"])
    if len(breaks) == 1:
        breaks = np.linspace(values.min(), values.max(), int(breaks[0]) + 1).tolist()
        breaks[0] -= np.ptp(values) / 1000
        breaks[-1] += np.ptp(values) / 1000
    if len(given.get("labels", breaks[1:])) != len(breaks) - 1:
        raise InputError(f"{show(call)} has {len(breaks) - 1} bands. Give a label for each.")
    return breaks


def _bands(values: Floats, breaks: list[float], given: dict[str, Any]) -> pd.Categorical:
    is_right = given.get("right", True)
    spellings = ([f"{each:.{digits}g}".replace("inf", "Inf") for each in breaks] for digits in range(3, 18))
    ends = next(texts for texts in spellings if len(set(texts)) == len(texts))
    names = [f"({one},{other}]" if is_right else f"[{one},{other})" for one, other in pairwise(ends)]
    codes = np.searchsorted(breaks, values, "left" if is_right else "right") - 1
    if given.get("include.lowest"):
        outer = 0 if is_right else len(names) - 1
        codes[values == breaks[0 if is_right else -1]] = outer
        names[outer] = f"[{names[outer][1:-1]}]"
    levels = pd.Index(map(label, given.get("labels", names)))
    return pd.Categorical.from_codes(np.where(codes < len(names), codes, -1), levels)
