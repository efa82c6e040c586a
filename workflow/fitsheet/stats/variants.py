"""One student's data.

Issued data must never change, so the draws come from SHA-256 and not from a library's generator, and the
model that they are drawn from is rounded to six figures, which hides any difference in linear algebra.
"""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import count
from statistics import NormalDist
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from fitsheet import formatting as fmt
from fitsheet.config.schema import Variant
from fitsheet.data.dates import from_counts
from fitsheet.data.evaluate import Rows
from fitsheet.data.table import Floats, Table
from fitsheet.delimited import find_name
from fitsheet.errors import InputError, suggestion
from fitsheet.formula.expression import Name, names
from fitsheet.formula.parser import parse
from fitsheet.formula.terms import unscale
from fitsheet.results.source import Source
from fitsheet.stats import generalised_checks
from fitsheet.stats.generalised import Generalised
from fitsheet.stats.inference import estimates
from fitsheet.stats.least_squares import Fit
from fitsheet.stats.predict import new_weights
from fitsheet.stats.scales import invert
from fitsheet.stats.summary import r_squared
from fitsheet.stats.verdicts import CHECKS, SEVERITY, judge_assumptions

MOST_ATTEMPTS = 2000
# An obstacle that every draw has met is taken to be certain once this many rows have been drawn.
HOPELESS_ROWS = 500_000


def uniforms(*identity: str | int) -> Iterator[float]:
    """An endless stream in (0, 1): the first 48 bits of the hash of the identity and a counter."""
    start = json.dumps(identity).removesuffix("]").encode()
    for index in count():
        yield (int.from_bytes(hashlib.sha256(b"%s, %d]" % (start, index)).digest()[:6]) + 0.5) / 2**48


def draw_variant(
    source: Fit, extra: Table, variant: Variant, identity: list[str | int], fit_to: Callable[[Table], Fit]
) -> Table:
    """The first draw that can be fitted and meets every condition.

    `extra` holds the columns that other models need, for the source's rows.
    """
    failures: Counter[str] = Counter()
    decimals = _decimals(source, variant)
    for attempt in range(MOST_ATTEMPTS):
        table = _draw(source, extra, variant, decimals, uniforms(*identity, attempt))
        try:
            fit = fit_to(table)
            if fit.solution.separation:
                raise InputError("A draw's predictors separated its outcomes.")
            if fit.n < variant.rows or fit.exact or _lacks_levels(fit, source):
                raise InputError("A draw was an exact fit, or lacked a category or a possible response.")
        except InputError as error:
            failures[error.message] += 1
        else:
            if not (unmet := _unmet(fit, variant.require)):
                return table
            failures.update(f"The condition {condition} failed." for condition in unmet)
        [(reason, times)] = failures.most_common(1)
        if times > attempt and times * variant.rows >= HOPELESS_ROWS:
            break
    problem = f"None of {attempt + 1:,} draws was usable. {times:,} times: {reason}"
    raise InputError(f"{problem} Loosen `require`, or change `rows` or the model.")


def _lacks_levels(fit: Fit, source: Fit) -> bool:
    originals = source.design.variables
    return any(
        len(v.keys) < len(originals[key].keys) for key, v in fit.design.variables.items() if key in originals
    )


def _decimals(source: Fit, variant: Variant) -> dict[str, int]:
    frame = source.design.frame
    columns, decimals = list(frame.data), {}
    for name in frame.data.select_dtypes(float):
        sample, most = frame.coded(name)[:1000], fmt.decimals_for(np.ptp(frame.coded(name)), 4)
        decimals[name] = next(
            (d for d in range(most) if np.allclose(sample.round(d), sample, rtol=1e-12, atol=0)), most
        )
    for name, places in variant.decimals.items():
        if not (found := find_name(name, columns)):
            raise InputError(
                f"`decimals` names '{name}', which the model does not use. {suggestion(name, columns)}"
            )
        decimals[columns[found[0]]] = places
    return decimals


def _six_figures(values: Floats) -> Floats:
    return np.array([float(f"{value:.5e}") for value in values])


def _draw(
    source: Fit, extra: Table, variant: Variant, decimals: dict[str, int], stream: Iterator[float]
) -> Table:
    frame = source.design.frame
    data = (_sample if variant.draw == "sample" else _simulate)(source, variant.rows, decimals, stream)
    if len(extra.data.columns):
        data = data.assign(**{str(name): column.array for name, column in extra.data.loc[data.index].items()})
    for name, timeline in frame.timelines.items():
        data[name] = from_counts(data[name].to_numpy(), timeline).array
    settled = {
        name: {"name": name, "kind": frame.kind(name), "problem": None, "suspects": []} for name in frame.data
    }
    infos = [
        extra.info(name).model_copy(update={"missing": {}, "notes": [], **settled.get(name, {})})
        for name in data
    ]
    about = Source(file="data.csv", sha256="", rows=variant.rows, notes=[], columns=infos)
    return Table(about, data.set_axis(pd.RangeIndex(2, variant.rows + 2, name="line")))


def _sample(source: Fit, n: int, decimals: dict[str, int], stream: Iterator[float]) -> pd.DataFrame:
    if n > source.n:
        raise InputError(f"Cannot sample {n} rows from {source.n}. Lower `rows`, or use `draw: simulate`.")
    chosen: dict[int, None] = {}
    while len(chosen) < n:
        chosen[int(next(stream) * source.n)] = None
    return source.design.frame.data.take(list(chosen)).round(decimals)


def _simulate(source: Fit, n: int, decimals: dict[str, int], stream: Iterator[float]) -> pd.DataFrame:
    design, frame = source.design, source.design.frame
    response = unscale(design.formula.response)[1]
    if not isinstance(response, Name):
        raise InputError(
            "Simulating needs a response that is one column, or its log or root. Use `draw: sample`."
        )
    shares = np.fromiter(stream, float, n)
    # Several predictors are resampled together, to keep their relation. A lone one is spread over its range.
    data = frame.data.take((shares * design.n).astype(int))
    match design.formula.predictors:
        case [name] if not design.categories(name) and frame.kind(name) != "category":
            real = frame.coded(name)
            data[name] = spread_out = real.min() + shares * np.ptp(real)
            # Other models' columns come from the real row whose predictor is next above.
            order = np.argsort(real, kind="stable")
            data.index = frame.data.index[
                order[np.searchsorted(real[order], spread_out).clip(max=design.n - 1)]
            ]
    rows = Rows(data.round(decimals), frame.timelines, frame.teacher)

    centre = np.sum(design.encode(rows) * _six_figures(source.coefficients), axis=1) + design.offset_at(rows)
    if isinstance(source, Generalised):
        return rows.data.assign(**{response.text: _outcomes(source, centre, np.fromiter(stream, float, n))})
    noise = np.fromiter(map(NormalDist().inv_cdf, stream), float, n)
    spread = _six_figures(np.array([source.sigma])) / np.sqrt(new_weights(design, rows)[0])
    drawn = invert(source, centre + spread * noise).round(decimals.get(response.text, 0))
    # A quantity that is never negative in the real data must not be negative on a sheet.
    is_possible = np.isfinite(drawn) & ((drawn >= 0) | (design.original_y.min() < 0))
    return rows.data.assign(**{response.text: np.where(is_possible, drawn, np.nan)})


def _outcomes(source: Generalised, linear: Floats, shares: Floats) -> Any:
    design, mean = source.design, _six_figures(source.law.mean(linear))
    if design.weights is not None or not source.has_counts:
        raise InputError("Simulating needs one outcome or one count in each row. Use `draw: sample`.")
    if source.family == "poisson":
        ratio = _six_figures(np.array([source.noise]))[0]
        law = stats.poisson(mean) if ratio == 1 else stats.nbinom(mean / (ratio - 1), 1 / ratio)
        return law.ppf(shares)
    # Copying a real row's response keeps its type and its labels.
    examples = np.where(shares < mean, design.y.argmax(), design.y.argmin())
    return design.frame.data[names(design.formula.response)[0]].array[examples]


def _unmet(fit: Fit, conditions: list[str]) -> list[str]:
    """x is the first predictor, and the slope is the last coefficient."""
    design = fit.design
    checks = list(generalised_checks.CHECKS if isinstance(fit, Generalised) else CHECKS)
    x = design.frame.coded((design.formula.predictors or list(design.frame.data))[0])
    measures = {
        "sd_ratio": ("variance", "ratio"),
        "curve_share": ("linearity", "share"),
        "skewness": ("normality", "skewness"),
        "cooks_distance": ("influence", "cooks_distance"),
    }
    measures = {name: each for name, each in measures.items() if each[0] in checks}
    numbers: dict[str, Callable[[], float | None]] = {
        "slope": lambda: fit.coefficients[-1],
        "p": lambda: estimates(fit, np.eye(fit.p)[-1:], [])[0].by("classical").p,
        "r_squared": lambda: r_squared(fit),
        "sigma": lambda: fit.sigma,
        "min_x": x.min,
        "max_x": x.max,
        "min_y": design.original_y.min,
        "max_y": design.original_y.max,
    }
    wanted = {name for condition in conditions for name in names(parse(condition))}
    for name in sorted(wanted - {*numbers, *measures, *checks}):
        raise InputError(
            f"A condition cannot use '{name}'. {suggestion(name, [*numbers, *measures, *checks])}"
        )

    verdicts = {}
    if wanted - set(numbers):
        verdicts = (
            generalised_checks.verdicts_of(fit) if isinstance(fit, Generalised) else judge_assumptions(fit)
        )
    facts: dict[str, object] = {}
    for name in wanted:
        if name in checks:
            facts[name] = pd.Categorical([verdicts[name].status], list(SEVERITY))
        else:
            value = (
                numbers[name]()
                if name in numbers
                else verdicts[measures[name][0]].measures.get(measures[name][1])
            )
            facts[name] = np.array([value], dtype=float)
    rows = Rows(pd.DataFrame(facts, index=[0]))
    return [condition for condition in conditions if not rows.truth(parse(condition)).fillna(False)[0]]
