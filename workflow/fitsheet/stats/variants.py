"""One student's data.

Issued data must never change, so the draws come from SHA-256 and not from a library's generator, and the
model that they are drawn from is rounded to six figures, which hides any difference in linear algebra.
"""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator
from itertools import count, islice
from statistics import NormalDist

import numpy as np

from fitsheet.config.schema import Analysis, Variant
from fitsheet.data.design import Design
from fitsheet.data.evaluate import truth
from fitsheet.data.frame import Levels, select
from fitsheet.data.table import Column, Floats, Table
from fitsheet.delimited import find_name
from fitsheet.errors import InputError, suggestion
from fitsheet.formatting import decimals_for
from fitsheet.formula.expression import Name, names
from fitsheet.formula.parser import parse
from fitsheet.formula.terms import unscale
from fitsheet.results.source import ColumnInfo, Source
from fitsheet.stats.inference import estimates
from fitsheet.stats.least_squares import Fit
from fitsheet.stats.predict import new_weights
from fitsheet.stats.scales import invert
from fitsheet.stats.summary import goodness
from fitsheet.stats.verdicts import SEVERITY, judge_assumptions

MOST_ATTEMPTS = 2000


def uniforms(*identity: str | int) -> Iterator[float]:
    """An endless stream in (0, 1): the first 48 bits of the hash of the identity and a counter."""
    for index in count():
        block = hashlib.sha256(json.dumps([*identity, index]).encode()).digest()
        yield (int.from_bytes(block[:6]) + 0.5) / 2**48


def draw_variant(
    source: Fit, analysis: Analysis, levels: Levels, variant: Variant, identity: list[str | int]
) -> tuple[Table, Fit]:
    """The first draw that can be fitted and meets every condition."""
    failures: Counter[str] = Counter()
    decimals = _decimals(source, variant)
    for attempt in range(MOST_ATTEMPTS):
        table = _draw(source, variant, decimals, uniforms(*identity, attempt))
        try:
            fit = Fit(Design(select(table, analysis, levels)))
            if fit.n < variant.rows or fit.exact or _lacks_levels(fit, source):
                raise InputError("A draw was an exact fit, or lacked a category or a possible response.")
        except InputError as error:
            failures[error.message] += 1
            continue
        if not (unmet := _unmet(fit, variant.require)):
            return table, fit
        failures.update(f"The condition {condition} failed." for condition in unmet)
    reason, times = failures.most_common(1)[0]
    problem = f"None of {MOST_ATTEMPTS:,} draws was usable. {times:,} times: {reason}"
    raise InputError(f"{problem} Loosen `require`, or change `rows` or the model.")


def _lacks_levels(fit: Fit, source: Fit) -> bool:
    originals = source.design.variables
    return any(
        len(v.keys) < len(originals[key].keys) for key, v in fit.design.variables.items() if key in originals
    )


def _decimals(source: Fit, variant: Variant) -> dict[str, int]:
    columns = source.design.frame.columns
    decimals = {}
    for name, column in columns.items():
        sample, most = column.values[:1000], decimals_for(np.ptp(column.values), 4)
        decimals[name] = next(
            (d for d in range(most) if np.allclose(sample.round(d), sample, rtol=1e-12, atol=0)), most
        )
    for name, places in variant.decimals.items():
        if not (found := find_name(name, list(columns))):
            raise InputError(
                f"`decimals` names '{name}', which the model does not use. {suggestion(name, columns)}"
            )
        decimals[list(columns)[found[0]]] = places
    return decimals


def _six_figures(values: Floats) -> Floats:
    return np.array([float(f"{value:.5e}") for value in values])


def _draw(source: Fit, variant: Variant, decimals: dict[str, int], stream: Iterator[float]) -> Table:
    design, frame = source.design, source.design.frame
    if variant.draw == "sample":
        if variant.rows > design.n:
            raise InputError(
                f"Cannot sample {variant.rows} rows from {design.n}. Lower `rows`, or use `draw: simulate`."
            )
        chosen: dict[int, None] = {}
        while len(chosen) < variant.rows:
            chosen[int(next(stream) * design.n)] = None
        values = {
            name: column.values[list(chosen)].round(decimals[name]) for name, column in frame.columns.items()
        }
    else:
        values = _simulate(source, variant.rows, decimals, stream)
    infos = [
        column.info.model_copy(update={"name": name, "missing": {}, "problem": None})
        for name, column in frame.columns.items()
    ]
    stored = {index: values[name] + frame.origins.get(name, 0) for index, name in enumerate(frame.columns)}
    about = Source(file="data.csv", sha256="", rows=variant.rows, notes=[], columns=infos)
    return Table(about, np.arange(2, variant.rows + 2), stored)


def _simulate(source: Fit, n: int, decimals: dict[str, int], stream: Iterator[float]) -> dict[str, Floats]:
    design, columns = source.design, source.design.frame.columns
    response = unscale(design.formula.response)[1]
    if not isinstance(response, Name):
        raise InputError(
            "Simulating needs a response that is one column, or its log or root. Use `draw: sample`."
        )
    shares = np.array(list(islice(stream, n)))
    # Several predictors are resampled together, to keep their relation. A lone one is spread over its range.
    values = {name: column.values[(shares * design.n).astype(int)] for name, column in columns.items()}
    match design.formula.predictors:
        case [name] if not design.categories(name):
            values[name] = columns[name].values.min() + shares * np.ptp(columns[name].values)
    values = {name: each.round(decimals[name]) for name, each in values.items()}
    noise = np.array([NormalDist().inv_cdf(share) for share in islice(stream, n)])
    centre = source.design.encode(design.frame_at(values), n) * _six_figures(source.coefficients)
    spread = _six_figures(np.array([source.sigma])) / np.sqrt(new_weights(design, values)[0])
    drawn = invert(source, centre.sum(axis=1) + spread * noise).round(decimals[response.text])
    # A quantity that is never negative in the real data must not be negative on a sheet.
    is_possible = np.isfinite(drawn) & ((drawn >= 0) | (design.original_y.min() < 0))
    return values | {response.text: np.where(is_possible, drawn, np.nan)}


def _unmet(fit: Fit, conditions: list[str]) -> list[str]:
    if not conditions:
        return []
    facts = _facts(fit)
    for name in (name for condition in conditions for name in names(parse(condition))):
        if name not in facts:
            raise InputError(f"A condition cannot use '{name}'. {suggestion(name, facts)}")
    return [condition for condition in conditions if truth(parse(condition), facts)[0] != 1]


def _facts(fit: Fit) -> dict[str, Column]:
    """What a condition may mention. x is the first predictor, and the slope is the last coefficient."""
    design, verdicts, summary = fit.design, judge_assumptions(fit), goodness(fit)
    x = design.frame.columns[(design.formula.predictors or list(design.frame.columns))[0]].values
    [slope] = estimates(fit, np.eye(fit.p)[-1:], [])
    numbers = {
        "slope": slope.estimate,
        "p": slope.p,
        "r_squared": summary.r_squared,
        "sigma": fit.sigma,
        "min_x": x.min(),
        "max_x": x.max(),
        "min_y": design.original_y.min(),
        "max_y": design.original_y.max(),
        "sd_ratio": verdicts["variance"].measures.get("ratio"),
        "curve_share": verdicts["linearity"].measures.get("share"),
        "skewness": verdicts["normality"].measures.get("skewness"),
        "cooks_distance": verdicts["influence"].measures.get("cooks_distance"),
    }
    number = ColumnInfo(name="", kind="number")
    status = ColumnInfo(name="", kind="category", levels=list(SEVERITY))
    facts = {name: Column(number, np.array([value], dtype=float)) for name, value in numbers.items()}
    return facts | {
        name: Column(status, np.array([status.levels.index(v.status)], dtype=float))
        for name, v in verdicts.items()
    }
