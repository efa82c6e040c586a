"""Simulated studies whose design decides which errors hold: trials in clusters, panels and unequal groups.

Each design gives its columns and standard normal errors. `with_response` makes a response of any family from
them, whose mean is that of the formula, so the true coefficient is known.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import signal, special, stats

EFFECT = 0.3
LINEAR = ("gaussian",)
ALL_FAMILIES = ("gaussian", "binomial", "poisson")
# A logistic model with an intercept for each unit is biased, whatever its errors.
WITH_INTERCEPTS = ("gaussian", "poisson")


class Design(NamedTuple):
    draw: Callable
    formula: str = "y ~ x"
    families: tuple[str, ...] = ALL_FAMILIES


def with_response(design, rng, family="gaussian"):
    data, errors = design.draw(rng)
    linear = EFFECT * data["x"].to_numpy(float)
    if family == "binomial":
        return data.assign(y=1.0 * (special.ndtr(errors) < special.expit(linear - 0.3)))
    if family == "poisson":
        return data.assign(y=stats.poisson.ppf(special.ndtr(errors), np.exp(1.5 + linear)))
    return data.assign(y=5 + linear + errors)


def labels(codes, prefix):
    return np.char.add(prefix, codes.astype(str))


def shared(rng, codes, correlation):
    """Standard normal errors that have this correlation within each group."""
    of_groups = rng.normal(size=codes.max() + 1)[codes]
    return np.sqrt(correlation) * of_groups + np.sqrt(1 - correlation) * rng.normal(size=len(codes))


def trial(sizes, correlation, treated=None, name="clinic", ids="numbered by arm", missing=0):
    """Whole clinics are treated: half of them, unless `treated` says how many."""

    def draw(rng):
        count = len(sizes)
        clinic = np.repeat(np.arange(count), rng.permutation(sizes))
        is_treated = np.arange(count) < (treated or count // 2)
        names = np.arange(1, count + 1)
        if ids == "text":
            names = labels(names, "C")
        elif ids == "codes":
            names = rng.choice(np.arange(100, 1000), count, replace=False)
        column = pd.Series(names[clinic]).mask(rng.permutation(len(clinic)) < missing)
        return pd.DataFrame({"x": 1.0 * is_treated[clinic], name: column}), shared(rng, clinic, correlation)

    return draw


def differences(sort_by="year", kept=1.0, treated=15, names=("state", "year")):
    """30 states over 10 years with AR(0.8) errors, some of which are treated from the sixth year."""

    def draw(rng):
        state, year = np.divmod(np.arange(300), 10)
        shocks = rng.normal(size=(30, 40))
        errors = signal.lfilter([np.sqrt(1 - 0.8**2)], [1, -0.8], shocks)[:, 30:].ravel()
        data = pd.DataFrame({"x": 1.0 * (state < treated) * (year >= 5), "state": state})
        data = data.assign(year=2001 + year if names[1] == "year" else year, errors=errors)
        data = data[rng.random(300) < kept].sort_values(sort_by, kind="stable")
        errors = data.pop("errors").to_numpy()
        return data.set_axis(["x", *names], axis=1), errors

    return draw


def crossed(level, items=20):
    """20 subjects each meet every item. `x` is a trait of one of them, and `z` of the other."""

    def draw(rng):
        subject, item = np.divmod(np.arange(20 * items), items)
        of_subject = rng.normal(size=20)[subject]
        of_item = rng.normal(size=items)[item]
        x, z = (of_subject, of_item) if level == "subject" else (of_item, of_subject)
        errors = np.sqrt(0.2) * (rng.normal(size=20)[subject] + rng.normal(size=items)[item])
        errors += np.sqrt(0.6) * rng.normal(size=len(item))
        return pd.DataFrame({"x": x, "z": z, "subject": subject, "item": item}), errors

    return draw


def own_slopes(same_doses, name="subject"):
    """20 subjects with 10 rows each, whose slopes vary about the true one."""

    def draw(rng):
        subject, occasion = np.divmod(np.arange(200), 10)
        x = (occasion - 4.5) / 3 if same_doses else rng.normal(size=200)
        errors = 0.4 * rng.normal(size=20)[subject] * x + shared(rng, subject, 0.3)
        return pd.DataFrame({"x": x, name: subject}), errors

    return draw


def mild_fan(x):
    return x**0.25


def skewed_with_a_fan(rng):
    x = rng.lognormal(0, 1, 120)
    return pd.DataFrame({"x": x}), mild_fan(x) * rng.normal(size=120)


def two_groups(few, many):
    """The smaller group has twice the standard deviation."""

    def draw(rng):
        x = 1.0 * (np.arange(few + many) < few)
        return pd.DataFrame({"x": x}), (1 + x) * rng.normal(size=len(x))

    return draw


UNEQUAL = [8, 12, 15, 20, 25, 30, 40, 50, 70, 100]
BOTH_IN_MODEL = "y ~ x + factor(state) + factor(year)"
DESIGNS = {
    "8 clinics of 40, half treated, ICC 0.03": Design(trial([40] * 8, 0.03)),
    "4 clinics of 30, ICC 0.10": Design(trial([30] * 4, 0.1)),
    "1 treated clinic of 10, ICC 0.10": Design(trial([30] * 10, 0.1, treated=1)),
    "2 treated clinics of 10, ICC 0.10": Design(trial([30] * 10, 0.1, treated=2), families=LINEAR),
    "10 clinics of 8 to 100, ICC 0.10": Design(trial(UNEQUAL, 0.1)),
    "The same, as codes in a column named q": Design(
        trial(UNEQUAL, 0.1, name="q", ids="codes"), families=LINEAR
    ),
    "5 clinics of 10 to 60, as text in q": Design(
        trial([10, 20, 30, 45, 60], 0.1, name="q", ids="text"), families=LINEAR
    ),
    "6 clinics of 20 to 45, numbered by arm in q": Design(
        trial([20, 25, 30, 35, 40, 45], 0.1, name="q"), families=LINEAR
    ),
    "8 clinics of 40, with 10 ids missing": Design(trial([40] * 8, 0.1, missing=10), families=LINEAR),
    "60 units of 2 rows, ICC 0.5": Design(trial([2] * 60, 0.5, name="q", ids="codes")),
    "Difference in differences, 30 states × 10 years, AR(0.8), sorted by year": Design(
        differences(), BOTH_IN_MODEL, WITH_INTERCEPTS
    ),
    "The same, sorted by state": Design(differences("state"), BOTH_IN_MODEL, LINEAR),
    "Difference in differences, 30% of rows missing, in columns a and b": Design(
        differences(kept=0.7, names=("a", "b")), "y ~ x + factor(a) + factor(b)", LINEAR
    ),
    "Difference in differences, absorbed": Design(differences(), "y ~ x | state + year", LINEAR),
    "Difference in differences, 1 treated state": Design(differences(treated=1), BOTH_IN_MODEL, LINEAR),
    "20 subjects × 20 items, the subjects’ predictor": Design(crossed("subject"), "y ~ x + z"),
    "20 subjects × 20 items, the items’ predictor": Design(crossed("item"), "y ~ x + z", LINEAR),
    "20 subjects × 6 items, the items’ predictor": Design(crossed("item", 6), "y ~ x + z", LINEAR),
    "20 subjects with their own slopes, subject in the model": Design(
        own_slopes(False), "y ~ x + factor(subject)", LINEAR
    ),
    "The same at fixed doses, in a column named q": Design(
        own_slopes(True, "q"), "y ~ x + factor(q)", LINEAR
    ),
    "Lognormal x with a mild fan, 120 rows": Design(skewed_with_a_fan, families=LINEAR),
    "10 rows against 190, SDs 2 and 1": Design(two_groups(10, 190), families=LINEAR),
    "15 rows against 45, SDs 2 and 1": Design(two_groups(15, 45), families=LINEAR),
}
