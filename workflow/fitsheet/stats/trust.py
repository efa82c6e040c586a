"""From the verdicts and the coverage check to what can be relied on."""

import numpy as np
from scipy import special

from fitsheet.results.base import CovarianceName
from fitsheet.results.diagnostics import Coverage, Fifth, Trust, Verdict
from fitsheet.results.thresholds import FEW_DF, FEW_ROWS, MANY_ROWS
from fitsheet.stats import residual_tests
from fitsheet.stats.groups import fifths
from fitsheet.stats.inference import critical_t
from fitsheet.stats.least_squares import Fit


def coverage(fit: Fit, level: float) -> Coverage | None:
    """A row is inside the interval fitted without it just when its studentised residual is small enough."""
    if fit.exact or fit.df < 2:
        return None
    t, reach = fit.studentised, critical_t(level, fit.df - 1)
    usable = np.isfinite(t)
    groups, t = fifths(fit.fitted)[usable], t[usable]
    counts = np.bincount(groups, minlength=5)
    misses = np.bincount(groups[np.abs(t) > reach], minlength=5)
    # A failure is half as many misses again overall, or twice as many in a fifth, and too many to be chance.
    limits = [
        (misses.sum(), len(t), 1.5),
        *((missed, n, 2) for missed, n in zip(misses, counts, strict=True) if n),
    ]
    failed = any(
        missed >= factor * (1 - level) * n and special.bdtrc(missed - 1, n, 1 - level) < 0.01 / len(limits)
        for missed, n, factor in limits
    )
    is_positive = fit.design.scale == "identity" and fit.design.y.min() > 0
    return Coverage(
        level=level,
        overall=1 - misses.sum() / len(t),
        above=np.mean(t > reach),
        below=np.mean(t < -reach),
        fifths=[
            Fifth(n=n, coverage=1 - missed / n if n else None)
            for missed, n in zip(misses, counts, strict=True)
        ],
        passed=not failed,
        negative_lower=np.mean(fit.fitted * fit.root_weights < reach * fit.sigma * np.sqrt(1 + fit.leverage))
        if is_positive
        else 0,
    )


def leading_covariance(fit: Fit, verdicts: dict[str, Verdict]) -> CovarianceName:
    """HC3 for unequal spread, or a pattern in it that makes some classical error a fifth too small."""
    if "hc3" not in fit.covariances:
        return "classical"
    if verdicts["variance"].status in ("mild", "violated"):
        return "hc3"
    errors = {name: each.standard_errors(np.eye(fit.p)) for name, each in fit.covariances.items()}
    if fit.n < MANY_ROWS or (errors["hc3"] / errors["classical"]).max() < 1.25:
        return "classical"
    test = residual_tests.breusch_pagan(fit)
    return "hc3" if test and (test.p or 0) < 0.01 else "classical"


def assess_trust(
    fit: Fit, verdicts: dict[str, Verdict], covered: Coverage | None, headline: CovarianceName
) -> dict[str, Trust]:
    """Each concern is 0 (none), 1 (use with care) or 2 (do not rely on it)."""
    if fit.exact:
        return {
            "estimates": _worst({}),
            **dict.fromkeys(("inference", "mean_interval", "prediction_interval"), _worst({"exact": 2})),
        }
    grade = {name: {"mild": 1, "violated": 2}.get(verdict.status, 0) for name, verdict in verdicts.items()}
    # A lone row in its own category decides only its own coefficient.
    is_lone_level = verdicts["influence"].basis == "leverage_one" and any(
        v.keys for v in fit.design.variables.values()
    )
    estimates = {"influence": 1 if is_lone_level else grade["influence"], "linearity": grade["linearity"]}
    estimates["few_rows"] = int(verdicts["linearity"].basis == "too_few_rows")
    few_rows = int(fit.n < FEW_ROWS or fit.df < FEW_DF)
    # Averaging over many rows makes the shape of the errors harmless, except to a prediction.
    if few_rows:
        shape = grade["normality"]
    elif fit.n < MANY_ROWS:
        shape = grade["normality"] // 2
    else:
        shape = 0
    spread = {"robust": 1} if headline == "hc3" else {"variance": grade["variance"]}
    inference = (
        estimates | spread | {"normality": shape, "independence": grade["independence"], "few_rows": few_rows}
    )
    # With many rows the band is so narrow that even a slight curve leaves it.
    curve = verdicts["linearity"]
    outruns_band = curve.measures.get("share", 0) * fit.n > 16 * fit.p and (curve.p or 0) < 0.001
    mean_interval = inference | ({"narrow_band": 2} if outruns_band and grade["linearity"] < 2 else {})
    coverage = 2 if covered and not covered.passed else 0
    prediction = grade | estimates | {"coverage": coverage, "few_rows": few_rows}
    concerns = {
        "estimates": estimates,
        "inference": inference,
        "mean_interval": mean_interval,
        "prediction_interval": prediction,
    }
    return {name: _worst(each) for name, each in concerns.items()}


def _worst(concerns: dict[str, int]) -> Trust:
    worst = max(concerns.values(), default=0)
    because = [name for name, weight in concerns.items() if weight and weight == worst]
    return Trust(status="no" if worst == 2 else "caution" if worst else "yes", because=because)
