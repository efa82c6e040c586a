"""Coefficients as a paper's table or a forest plot shows them: chosen by name, labelled, and as ratios."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from fitsheet import formatting as fmt
from fitsheet.describe.estimates import WithEnds, with_ends
from fitsheet.describe.labels import without_factor
from fitsheet.describe.naming import Naming
from fitsheet.describe.phrases import NO_LIMIT
from fitsheet.describe.precision import (
    LARGEST_RATIO,
    as_ratio,
    coefficient_decimals,
    ratio_texts,
    without_noise,
)
from fitsheet.describe.text.effects import size_of_step
from fitsheet.errors import InputError, suggestion
from fitsheet.formula.expression import names, show
from fitsheet.formula.parser import parse
from fitsheet.results.base import CovarianceName
from fitsheet.results.diagnostics import Diagnostics, Trust
from fitsheet.results.fit import Coefficient, Effect

# What follows an estimate, by its mark. Without the space, a dagger would read as one more digit.
SIGNS = {"caution": f"{fmt.NO_BREAK}†", "no": f"{fmt.NO_BREAK}‡"}
_SIGN_MEANINGS = {"caution": "Use with care", "no": "Not to be relied on"}
ON_CURVES = "The parts of a curve mean nothing one by one."
RATIOS_NEED = "a logistic or Poisson model, or a logged response"


class Shown(NamedTuple):
    """A coefficient on the scale on which it is printed."""

    values: WithEnds
    se: float | None
    has_interval: bool
    # None for a ratio, which is printed to so many figures.
    decimals: int | None

    def texts(self, with_interval: bool) -> list[str]:
        """Print the estimate, and the ends if they are shown, as the model's own tables do."""
        # Printing a number makes it known to the check for leaks, so no more are printed than need be.
        values = self.values if with_interval else self.values[:1]
        if self.decimals is None:
            texts = ratio_texts(self.values)
        else:
            texts = [fmt.number(value, self.decimals) for value in values]
        return [NO_LIMIT if value is None else text for value, text in zip(values, texts, strict=False)]


def variables_of(coefficient: Coefficient) -> tuple[str, ...]:
    """Return the variables of a coefficient's term. The intercept has none."""
    return tuple(variable for variable, _ in coefficient.parts)


def by_term(coefficients: Iterable[Coefficient]) -> dict[tuple[str, ...], list[Coefficient]]:
    """Gather coefficients by the variables of their term."""
    terms: dict[tuple[str, ...], list[Coefficient]] = {}
    for coefficient in coefficients:
        terms.setdefault(variables_of(coefficient), []).append(coefficient)
    return terms


def is_of_effect(coefficient: Coefficient, naming: Naming) -> bool:
    """Whether it belongs to a term that the model's report is about."""
    return ":".join(variables_of(coefficient)) in naming.fit.effect


def term_label(variables: Sequence[str], naming: Naming) -> str:
    """Return the label of a whole term, without its levels."""
    return " × ".join(map(naming.describe, variables))


def labels_of_the_rest(listed: Sequence[Coefficient], naming: Naming) -> str:
    """List the terms that have coefficients other than these, apart from the intercept."""
    rest = by_term(other for other in naming.fit.coefficients if other.parts and other not in listed)
    partly_listed = by_term(listed)
    return fmt.series(
        f"the rest of {term_label(term, naming)}" if term in partly_listed else term_label(term, naming)
        for term in rest
    )


def mark_of(coefficient: Coefficient, naming: Naming, diagnostics: Diagnostics) -> Trust | None:
    """Return a coefficient's mark, if the model's report has a doubt about it."""
    mark = diagnostics.marks.get(coefficient.term)
    return mark if mark and mark.status in SIGNS and not naming.fit.exact else None


def sign_key(mark: Trust) -> str:
    """Return a mark's sign and its meaning, to start a sentence of a note."""
    return f"{SIGNS[mark.status].strip()}{fmt.NO_BREAK}{_SIGN_MEANINGS[mark.status]}"


def baseline(variable: str, coefficient: Coefficient, naming: Naming) -> str | None:
    """Return the level that a coefficient compares with. None if every level has one, or for a number."""
    levels = naming.fit.factor_levels.get(variable)
    if not levels:
        return None
    term = variables_of(coefficient)
    siblings = (other for other in naming.fit.coefficients if variables_of(other) == term)
    return None if any((variable, levels[0]) in other.parts for other in siblings) else levels[0]


def part_labels(coefficient: Coefficient, naming: Naming, per: float = 1) -> list[str]:
    """Label each variable of a coefficient with all that its size depends on: a unit, or a baseline."""
    labels = []
    for variable, level in coefficient.parts:
        label = naming.describe(variable)
        reference = baseline(variable, coefficient, naming)
        if level is None:
            labels.append(_number_label(variable, naming, per))
        elif reference is not None:
            labels.append(f"{label} ({level} vs {reference})")
        elif variable in naming.fit.factor_levels:
            labels.append(f"{label} = {level}")
        else:
            labels.append(f"{label}, part {level}")
    return labels


def _number_label(variable: str, naming: Naming, per: float) -> str:
    column = _bare(variable)
    predictor = naming.predictors.get(column)
    if predictor and (per != 1 or predictor.kind == "date"):
        return f"{naming.describe(variable)} (per {naming.step(column, per)})"
    label = naming.axis(variable, starts_sentence=False)
    return label if per == 1 else f"{label}, per {fmt.exact(per)}"


def term_names(terms: Any) -> list[str]:
    """Return the names in an author's `terms`, which is one name or a list of them."""
    listed = [terms] if isinstance(terms, str) else terms
    if not (isinstance(listed, list | tuple) and listed and all(isinstance(name, str) for name in listed)):
        raise InputError('`terms` is a list of names in quotes, as in terms=["dose", "sex"].')
    return list(listed)


def named(name: str, naming: Naming) -> list[Coefficient]:
    """Return the coefficients that a name stands for in one model, if any.

    It is a term or a coefficient as R names them, with an interaction's parts in any order. Failing that, it
    is a column, which takes its transformations.
    """
    coefficients = naming.fit.coefficients
    if name.strip("()").casefold() == "intercept":
        return [coefficient for coefficient in coefficients if not coefficient.parts]
    wanted = _spelling(name)
    exact = [coefficient for coefficient in coefficients if wanted in _spellings(coefficient)]
    return exact or [
        coefficient for coefficient in coefficients if _spelling(_columns(coefficient)) == wanted
    ]


def require_named(name: str, namings: Sequence[Naming], option: str) -> None:
    """Refuse a name, given under this option, that none of the models has."""
    if any(named(name, naming) for naming in namings):
        return
    if any(name in naming.fit.absorbed for naming in namings):
        raise InputError(
            f"The effects of {name} are absorbed, so it has no estimates. Remove it from `{option}`."
        )
    coefficients = [coefficient for naming in namings for coefficient in naming.fit.coefficients]
    known = [
        ":".join(map(_bare, variables_of(coefficient))) or coefficient.term for coefficient in coefficients
    ]
    raise InputError(f"There is no term '{name}' for `{option}`. {suggestion(name, known)}")


def _bare(variable: str) -> str:
    return show(without_factor(parse(variable))).strip("`")


def _columns(coefficient: Coefficient) -> str:
    return ":".join({column for variable in variables_of(coefficient) for column in names(parse(variable))})


def _spellings(coefficient: Coefficient) -> list[list[str]]:
    variables = variables_of(coefficient)
    return list(map(_spelling, (coefficient.term, ":".join(variables), ":".join(map(_bare, variables)))))


def _spelling(name: str) -> list[str]:
    """A name without what makes no difference to it: spaces, backticks and the order of an interaction."""
    return sorted(name.replace(" ", "").replace("`", "").split(":"))


def step_sizes(per: Any, namings: Sequence[Naming]) -> list[dict[str, float]]:
    """Read an author's `per`. Return, for each model, the units that some slopes are to be given for."""
    sizes: list[dict[str, float]] = [{} for _ in namings]
    if per is None:
        return sizes
    if not isinstance(per, Mapping):
        raise InputError('`per` gives a number of units for each slope, as in per={"age": 10}.')
    for key, size in per.items():
        name = str(key)
        require_named(name, namings, "per")
        check_step_size(size)
        for of_model, naming in zip(sizes, namings, strict=True):
            for coefficient in named(name, naming):
                if [level for _, level in coefficient.parts] != [None]:
                    raise InputError(f"{name} is not the slope of one number. Remove it from `per`.")
                _refuse_transformed_column(name, coefficient)
                of_model[coefficient.term] = float(size)
    return sizes


def _refuse_transformed_column(name: str, coefficient: Coefficient) -> None:
    """Beside log(x), "x per 2" could be read as a doubling, but would be two units of the logarithm."""
    if _spelling(name) not in _spellings(coefficient):
        term = coefficient.term
        raise InputError(
            f"{name} enters the model as {term}, so `per` cannot count units of it. "
            f"To count units of {term}, name that. For the effect of a doubling, use log2() in the formula."
        )


def step_size(coefficient: Coefficient, naming: Naming, sizes: Mapping[str, float], is_ratio: bool) -> float:
    """Return the units that a slope is given for: the author's, or else 1 if that makes sense."""
    if coefficient.term in sizes:
        return sizes[coefficient.term]
    step = _step_of(coefficient, naming)
    if not (is_ratio and step):
        return 1
    predictor = naming.predictors[step.predictor]
    spans_under_a_unit = (predictor.maximum or 0) - (predictor.minimum or 0) < 1
    return size_of_step(step) if spans_under_a_unit or smaller_step(coefficient, naming) else 1


def smaller_step(coefficient: Coefficient, naming: Naming) -> Effect | None:
    """Return the effect to give in place of a slope whose ratio for one unit is too extreme to print."""
    if abs(coefficient.estimate) <= math.log(LARGEST_RATIO) or naming.fit.separation:
        return None
    return _step_of(coefficient, naming)


def _step_of(coefficient: Coefficient, naming: Naming) -> Effect | None:
    """The effect by which the model's report gives a plain slope."""
    steps = (effect for effect in naming.fit.effects if effect.change == "step" and not effect.context)
    label = naming.term(coefficient)
    return next((effect for effect in steps if naming.label(effect.predictor) == label), None)


def refuse_idle_steps(sizes: Mapping[str, float], listed: Iterable[Coefficient]) -> None:
    """Refuse a `per` for a slope that is not among those shown."""
    idle = sizes.keys() - {coefficient.term for coefficient in listed}
    if idle:
        raise InputError(f"`per` names {min(idle)}, which `terms` leaves out. Remove it from `per`.")


def check_step_size(size: object) -> None:
    """Refuse anything but a number of units."""
    if not (isinstance(size, int | float) and 0 < size < math.inf):
        raise InputError(f"A ratio is per a number of units above 0, not {size!r}.")


def shown(
    coefficient: Coefficient, naming: Naming, covariance: CovarianceName, is_ratio: bool, per: float = 1
) -> Shown | None:
    """Return a coefficient's numbers for `per` units, or None if separation leaves it without a limit."""
    fit = naming.fit
    is_separated = fit.separation is not None and coefficient.term in fit.separation.terms
    if fit.is_unbounded(coefficient) or (is_ratio and is_separated):
        return None
    se = None if fit.exact else coefficient.by(covariance).se
    values = with_ends(naming, coefficient, covariance)
    if fit.exact:
        values = WithEnds(without_noise(coefficient, fit), None, None)
    has_interval = bool(se and naming.interval_by(covariance, coefficient))

    if is_ratio:
        assert naming.log_of_base
        scale = per * naming.log_of_base
        ratios = WithEnds(as_ratio(scale * values.estimate), *(_ratio(end, scale) for end in values[1:]))
        se_by_delta_method = se and ratios.estimate * scale * se
        return Shown(ratios, se_by_delta_method, has_interval, decimals=None)
    scaled = WithEnds(per * values.estimate, *(end and per * end for end in values[1:]))
    decimals = max(0, coefficient_decimals(coefficient) - round(math.log10(per)))
    return Shown(scaled, se and per * se, has_interval, decimals)


def _ratio(end: float | None, scale: float) -> float | None:
    return None if end is None else as_ratio(scale * end)


def measure_title(naming: Naming, is_ratio: bool) -> str:
    """Say what a model's estimates are of, such as "Odds ratio for relapse" or "Weight (g)"."""
    family = naming.family
    if is_ratio:
        return fmt.sentence_case(f"{family.ratio_name} for {naming.y}")
    if family.is_linear:
        return naming.axis(naming.response)
    return fmt.sentence_case(family.linear_predictor_in_words.format(naming.y))


def held_in_interactions(coefficients: Iterable[Coefficient], naming: Naming) -> str:
    """Say where other variables stand for those of these coefficients that are part of a larger term."""
    held = []
    for term in by_term(coefficients):
        for larger in by_term(naming.fit.coefficients):
            if term and set(term) < set(larger):
                held += [_held(variable, naming) for variable in larger if variable not in term]
    return fmt.series(dict.fromkeys(held))


def _held(variable: str, naming: Naming) -> str:
    predictor = naming.predictors.get(variable)
    zero = predictor.timeline.label(0) if predictor and predictor.timeline else 0
    levels = naming.fit.factor_levels.get(variable)
    return f"{naming.describe(variable)} = {levels[0] if levels else zero}"
