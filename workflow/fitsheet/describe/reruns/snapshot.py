"""The part of a model's results that two runs are compared by, read from the results.json of any release."""

from collections.abc import Mapping
from typing import Any, Literal

from fitsheet import formatting as fmt
from fitsheet.families import GAUSSIAN, FamilyName
from fitsheet.formula.expression import show
from fitsheet.formula.parser import parse
from fitsheet.formula.terms import parse_formula, unscale
from fitsheet.results.base import CovarianceName, Point, Result
from fitsheet.results.fit import Measure, PredictorChange
from fitsheet.timeline import Period

Record = Mapping[str, Any]
# What the config calls each setting that results.json repeats.
_SETTINGS = {
    "formula": "formula",
    "subset": "where",
    "family": "family",
    "event": "event",
    "effect": "effect",
    "design": "design",
    "weights": "weights",
    "sampling_weights": "sampling_weights",
}


class Contrast(PredictorChange):
    """Two values of a predictor that an estimate compares."""

    # What a date is counted in.
    period: Period | None = None

    @property
    def step(self) -> float | None:
        """The size of the increase, if the effect is the same wherever that starts."""
        if self.change != "step" or isinstance(self.start, str) or isinstance(self.end, str):
            return None
        return float(f"{self.end - self.start:.5g}")  # Subtraction can blur a round number.


class Quoted(Result):
    """An estimate as its report quotes it, with the interval that leads."""

    measure: Measure
    contrasts: list[Contrast]
    context: Point
    is_averaged: bool
    estimate: float
    # An end is None if it has no limit, and both are if there is no interval.
    lower: float | None
    upper: float | None

    @property
    def no_effect(self) -> float:
        """The value that stands for no difference."""
        return 1 if self.measure == "ratio" else 0

    @property
    def has_interval(self) -> bool:
        """Whether either end is known."""
        return self.lower is not None or self.upper is not None


class Snapshot(Result):
    """One run of one model."""

    n: int
    family: FamilyName
    # The left side of the formula, with any event that is counted.
    response: str
    # The same without a transformation such as the logarithm.
    quantity: str
    is_transformed: bool
    # By their names in the config. One that a release did not record is absent.
    settings: dict[str, str]
    level: float
    covariance: CovarianceName
    mark: Literal["yes", "caution", "no"]
    # The lines of the file whose rows lower that mark, by their influence.
    suspect_lines: list[int] = []
    leading: list[Quoted]
    # Up to 0.2.0 no effect led, so any of these may be the one that leads in a later run.
    others: list[Quoted]
    # Without the intercept, and with the baseline that gives each category's terms their meaning.
    coefficients: dict[str, float]
    baselines: dict[str, str]
    # The terms whose coefficient is by itself a leading estimate.
    leading_terms: list[str]


class Unfitted(Result):
    """A group of rows to which its model could not be fitted."""

    problem: str


def take_snapshot(results: Record) -> Snapshot:
    """Pick out what is compared from the contents of a results.json."""
    covariance = results.get("leading") or results["headline"]
    leading, others = _estimates(results, covariance)
    left_side = parse_formula(results["formula"]).response
    response = show(left_side)
    if results.get("event") and results["event"] not in ("1", "TRUE"):
        response += f" = {results['event']}"
    _scale, quantity = unscale(left_side)
    trust = results["trust"].get("effect") or results["trust"]["inference"]
    return Snapshot(
        n=results["n"],
        family=results.get("family", GAUSSIAN.name),
        response=response,
        quantity=results["response"]["quantity"] if "response" in results else show(quantity),
        is_transformed=results["scale"] != "identity",
        settings=_settings(results),
        level=results["level"],
        covariance=covariance,
        mark=trust["status"],
        suspect_lines=_influential_lines(results) if "influence" in trust.get("because", ()) else [],
        leading=leading,
        others=others,
        coefficients={
            coefficient["term"]: coefficient["estimate"]
            for coefficient in results["coefficients"]
            if coefficient["term"] != "(Intercept)"
        },
        baselines={name: levels[0] for name, levels in results["factor_levels"].items()},
        leading_terms=[
            term
            for effect in results.get("leading_effects", [])
            for term in effect["contrast"]
            if len(effect["contrast"]) == 1
        ],
    )


def _influential_lines(results: Record) -> list[int]:
    verdict = results["verdicts"]["influence"]
    return verdict.get("lines") or ([verdict["line"]] if verdict.get("line") else [])


def _settings(results: Record) -> dict[str, str]:
    values = {name: results[key] for key, name in _SETTINGS.items() if key in results}
    values["formula"] = show(parse(results["formula"]))  # Its spacing is no change.
    if "errors" in results:
        values["cluster"] = [cluster["column"] for cluster in results["errors"]["clusters"]]
    return {
        name: (fmt.series(value) if isinstance(value, list) else value) or "none"
        for name, value in values.items()
    }


def _estimates(results: Record, covariance: str) -> tuple[list[Quoted], list[Quoted]]:
    """The estimates that lead, and the others. Where none was chosen, those of the first predictor lead."""
    if "leading_effects" in results:
        return [_quoted(effect, results, covariance) for effect in results["leading_effects"]], []
    leading: list[Quoted] = []
    others: list[Quoted] = []
    for effect in results["effects"]:
        is_first = effect["predictor"] == results["predictors"][0]["name"]
        quoted = _quoted(_as_leading(effect, results["scale"]), results, covariance)
        (leading if is_first else others).append(quoted)
    return leading, others


def _as_leading(effect: Record, scale: str) -> Record:
    """An effect of release 0.1.0 or 0.2.0, with the keys of a leading one."""
    change = {key: effect[key] for key in ("predictor", "change", "start", "end")}
    if change["change"] == "widest":
        change["change"] = "level"
    comparison = {"changes": [change], "context": effect["context"], "is_averaged": False}
    for measure in ("ratio", "relative"):
        if effect.get(measure):
            return {**effect[measure], **comparison, "measure": measure}
    return {**effect, **comparison, "measure": "difference" if scale == "identity" else "transformed"}


def _quoted(effect: Record, results: Record, covariance: str) -> Quoted:
    periods = {
        predictor["name"]: predictor.get("period", "day")
        for predictor in results["predictors"]
        if predictor["kind"] == "date"
    }
    interval = _intervals(effect, covariance).get(fmt.level_key(results["level"])) or {}
    return Quoted(
        measure=effect["measure"],
        contrasts=[
            Contrast(**change, period=periods.get(change["predictor"])) for change in effect["changes"]
        ],
        context=effect["context"],
        is_averaged=effect["is_averaged"],
        estimate=effect["estimate"],
        lower=interval.get("lower"),
        upper=interval.get("upper"),
    )


def _intervals(effect: Record, covariance: str) -> Record:
    """An estimate's intervals by level. Release 0.1.0 had a key for each of its two covariances."""
    if "inference" in effect:
        return effect["inference"].get(covariance, {}).get("ci", {})
    return effect["ci_hc3" if covariance == "hc3" else "ci"] or {}
