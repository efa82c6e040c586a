"""Error laws for simulations. Each has mean 0 and standard deviation 1, and is scaled where it is used."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Distribution:
    label: str
    shape: str
    draw: Callable[[Any, tuple[int, int]], Any]
    # The same draw for the students' listings: `k` values in R, an array of `size` in Python.
    r: str
    python: str


DISTRIBUTIONS = {
    "normal": Distribution(
        "normal",
        "symmetric and bell-shaped",
        lambda rng, size: rng.standard_normal(size),
        "rnorm(k)",
        "rng.standard_normal(size)",
    ),
    "uniform": Distribution(
        "uniform",
        "flat, with no tails at all",
        lambda rng, size: rng.uniform(-math.sqrt(3), math.sqrt(3), size),
        "runif(k, -sqrt(3), sqrt(3))",
        "rng.uniform(-3**0.5, 3**0.5, size)",
    ),
    # With a log-scale variance of log 5, the mean is √5, the variance 20 and the skewness 14.
    "lognormal": Distribution(
        "lognormal",
        "strongly skewed to the right",
        lambda rng, size: (rng.lognormal(0, math.sqrt(math.log(5)), size) - math.sqrt(5)) / math.sqrt(20),
        "(rlnorm(k, 0, sqrt(log(5))) - sqrt(5)) / sqrt(20)",
        "(rng.lognormal(0, np.log(5)**0.5, size) - 5**0.5) / 20**0.5",
    ),
    "exponential": Distribution(
        "exponential",
        "skewed to the right",
        lambda rng, size: rng.standard_exponential(size) - 1,
        "rexp(k) - 1",
        "rng.standard_exponential(size) - 1",
    ),
    "t5": Distribution(
        "Student’s t (5 df)",
        "symmetric with heavy tails",
        lambda rng, size: rng.standard_t(5, size) * math.sqrt(3 / 5),
        "rt(k, 5) * sqrt(3 / 5)",
        "rng.standard_t(5, size) * (3 / 5)**0.5",
    ),
}
