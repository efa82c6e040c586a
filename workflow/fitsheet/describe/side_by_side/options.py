"""The models and options of `model_table`, checked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from fitsheet.describe.naming import Naming
from fitsheet.describe.shown_coefficients import RATIOS_NEED, require_named, step_size, step_sizes, term_names
from fitsheet.errors import InputError, suggestion
from fitsheet.results.base import CovarianceName
from fitsheet.results.diagnostics import Diagnostics
from fitsheet.results.fit import Coefficient

MOST_MODELS = 12
MOST_DIGITS = 10
MOST_STARS = 4
OPTIONS = ("names", "terms", "statistic", "ratios", "per", "stars", "digits", "decimals")
# What can stand under an estimate.
STATISTICS = ("se", "interval", "p")
USUAL_STARS = (0.05, 0.01, 0.001)


class TabledModel(NamedTuple):
    """A model, and the covariance by which it is quoted. Its diagnostics are those of its report."""

    naming: Naming
    diagnostics: Diagnostics
    covariance: CovarianceName


@dataclass(frozen=True, eq=False)
class Column:
    """One model of the table."""

    name: str
    naming: Naming
    diagnostics: Diagnostics
    covariance: CovarianceName
    is_ratio: bool
    # The units that some slopes are given for, by their terms.
    per: dict[str, float]

    def step(self, coefficient: Coefficient) -> float:
        """Return the units that a coefficient is given for."""
        return step_size(coefficient, self.naming, self.per, self.is_ratio)


@dataclass(frozen=True)
class Options:
    """What holds for the whole table."""

    terms: list[str] | None
    statistics: list[str]
    # The p-values below which an estimate gets one more star, from the largest.
    stars: list[float]
    digits: int | None
    decimals: int | None


def listed_models(arguments: Sequence[Any], kind: type, example: str) -> list[Any]:
    """Return the models of a call, which are its arguments or one list. Each must be of this kind."""
    is_one_list = len(arguments) == 1 and isinstance(arguments[0], list | tuple)
    models = list(arguments[0] if is_one_list else arguments)
    if not (models and all(isinstance(model, kind) for model in models)):
        raise InputError(f"model_table takes models, and then options by name, as in {example}.")
    if len(models) > MOST_MODELS:
        raise InputError(f"A table can have up to {MOST_MODELS} models, not {len(models)}. Make several.")
    return models


def read_options(
    models: Sequence[TabledModel], given: Mapping[str, Any], others: Sequence[str]
) -> tuple[list[Column], Options]:
    """Check the options that were given. `others` are the caller's own, for the advice on a misspelt one."""
    for option in given:
        if option not in OPTIONS:
            raise InputError(
                f"model_table has no option `{option}`. {suggestion(option, [*OPTIONS, *others])}"
            )
    namings = [model.naming for model in models]
    names = _names(given.get("names"), len(models))
    ratios = _ratios(given.get("ratios"), namings)
    sizes = step_sizes(given.get("per"), namings)
    columns = [
        Column(name, model.naming, model.diagnostics, model.covariance, is_ratio, per)
        for name, model, is_ratio, per in zip(names, models, ratios, sizes, strict=True)
    ]

    terms = None if given.get("terms") is None else term_names(given["terms"])
    for term in terms or ():
        require_named(term, namings, "terms")
    digits = _whole_number(given, "digits", least=1)
    decimals = _whole_number(given, "decimals", least=0)
    if digits is not None and decimals is not None:
        raise InputError("`digits` counts significant figures, and `decimals` places. Remove one of them.")
    statistics = _statistics(given.get("statistic"), any(ratios))
    return columns, Options(terms, statistics, _stars(given.get("stars", False)), digits, decimals)


def _names(names: Any, count: int) -> list[str]:
    if names is None:
        return [f"({number})" for number in range(1, count + 1)]
    listed = [names] if isinstance(names, str) else names
    if not (isinstance(listed, list | tuple) and len(listed) == count):
        raise InputError(f"`names` is a list with a name for each model, of which there are {count}.")
    texts = [str(name).strip() for name in listed]
    if not all(texts) or len(set(texts)) < count:
        raise InputError("The table's notes refer to its models by their `names`. Give each a different one.")
    return texts


def _ratios(ratios: Any, namings: list[Naming]) -> list[bool]:
    if ratios is None:
        return [not naming.family.is_linear for naming in namings]
    choices = list(ratios) if isinstance(ratios, list | tuple) else [ratios for _ in namings]
    if len(choices) != len(namings) or not all(isinstance(choice, bool) for choice in choices):
        raise InputError("`ratios` is true or false, or a list with one of those for each model.")
    for is_ratio, naming in zip(choices, namings, strict=True):
        if is_ratio and not naming.log_of_base:
            raise InputError(
                f"{naming.fit.formula} has no ratios, which need {RATIOS_NEED}. "
                "Remove `ratios`, or give a list with true or false for each model."
            )
    return choices


def _statistics(statistic: Any, has_ratios: bool) -> list[str]:
    if statistic is None:
        return ["interval" if has_ratios else "se"]
    listed = statistic if isinstance(statistic, list | tuple) else [statistic]
    names = list(map(str, listed))
    for name in names:
        if name not in STATISTICS:
            raise InputError(f"There is no statistic '{name}'. {suggestion(name, STATISTICS)}")
    if not names or len(set(names)) < len(names):
        raise InputError('`statistic` is "se", "interval" or "p", or a list of different ones.')
    return names


def _stars(stars: Any) -> list[float]:
    if isinstance(stars, bool):
        return list(USUAL_STARS) if stars else []
    is_list = isinstance(stars, list | tuple) and 0 < len(stars) <= MOST_STARS
    if not (is_list and all(isinstance(p, float) and 0 < p < 1 for p in stars)):
        raise InputError(f"`stars` is true, or up to {MOST_STARS} p-values, as in [0.1, 0.05, 0.01].")
    return sorted(set(map(float, stars)), reverse=True)


def _whole_number(given: Mapping[str, Any], option: str, least: int) -> int | None:
    value = given.get(option)
    if value is None:
        return None
    if isinstance(value, bool) or value not in range(least, MOST_DIGITS + 1):
        raise InputError(f"`{option}` is a whole number from {least} to {MOST_DIGITS}, not {value!r}.")
    return int(value)
