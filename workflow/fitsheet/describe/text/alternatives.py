"""What to say of other models: those that the search tried, and those that an author compares."""

import math
import shlex

from fitsheet import formatting as fmt
from fitsheet.describe.advice import better_model
from fitsheet.describe.naming import Naming
from fitsheet.describe.phrases import NO_LIMIT, as_difference
from fitsheet.describe.precision import share_text
from fitsheet.describe.text.checks import check_names
from fitsheet.describe.text.trust import worst_coverage
from fitsheet.families import FAMILIES
from fitsheet.formula.expression import show
from fitsheet.formula.terms import parse_formula, term_name
from fitsheet.results.comparison import CandidateModel, Comparison, Search

# In characters. A longer formula is described by how it differs from another.
LONGEST_FORMULA = 70
# Stands for a missing upper end when the decimals of a Box–Cox power are chosen.
_LARGE_POWER = 9
_WHY_WITHHELD = {
    "rows": "bends towards the rows that decide the fit",
    "term": "only imitates a missing term",
}


def brief_formula(formula: str, base: str) -> str:
    """Label a model in a table: by its formula if that is short, or else by how it differs from `base`."""
    if len(formula) <= LONGEST_FORMULA:
        return formula
    parsed = parse_formula(formula)
    parsed_base = parse_formula(base)
    changes = [term_name(term) for term in parsed.terms if term not in parsed_base.terms]
    if len(changes) > 2:
        changes = [changes[0], fmt.count(len(changes) - 1, "other new term")]
    if parsed.response != parsed_base.response:
        changes.insert(0, show(parsed.response))
    return f"With {fmt.series(changes)}" if changes else "As given"


def naming_of_recommended(naming: Naming, search: Search) -> Naming:
    """Return names for the model that is recommended in this one's place, or `naming` if there is none."""
    transformations = search.transformations
    model = better_model(search)
    if not (model and transformations.recommended):
        return naming
    changes: dict[str, object] = {
        "formula": transformations.recommended,
        "scale": model.scale,
        "family": model.family,
        "predictions": transformations.predictions,
        "separation": None,
    }
    if transformations.family:
        is_binary = FAMILIES[transformations.family].is_probability and naming.fit.two_valued
        changes["binary"] = is_binary
        changes["event"] = fmt.exact(naming.fit.possible.upper or 1) if is_binary else None
    return Naming(naming.fit.model_copy(update=changes), naming.labels)


def with_formula(command: list[str], formula: str, family: str | None) -> str:
    """Return the shell command that reports on another formula, and perhaps another family.

    `command` is `fitsheet report FILE` and its options, without a formula.
    """
    start = command[:3]
    options = command[3:]
    if family:
        if "--family" in options:
            index = options.index("--family")
            del options[index : index + 2]
        options += ["--family", family]
    return shlex.join([*start, formula, *options])


def violations(model: CandidateModel) -> str:
    """List the assumptions that a model violates, but for dispersion, which its errors allow for."""
    violated = [
        check for check, status in model.verdicts.items() if status == "violated" and check != "dispersion"
    ]
    return fmt.series(check_names(violated))


def use_family(model: CandidateModel, naming: Naming) -> str:
    """Say why a model of another family suits the response, and how to fit it."""
    family = FAMILIES[model.family]
    is_binary = family.is_probability and naming.fit.two_valued
    reason = "takes only two values" if is_binary else f"looks like {family.response_name}"
    is_same = model.formula == str(parse_formula(naming.fit.formula))
    formula = "the same formula" if is_same else model.formula
    return (
        f"Use {family.model_name} regression, since {naming.y} {reason}: "
        f"fit {formula} with --family {family.name}."
    )


def transformation(naming: Naming, search: Search) -> str:
    """Say what came of the search for a better scale or family."""
    comparison = search.transformations.comparison
    if not comparison:
        return "No other scale applies to this model."
    withheld = search.transformations.withheld
    if withheld:
        return f"No alternative is recommended, since the one that scores best {_WHY_WITHHELD[withheld]}."
    present, *others = comparison.models
    of_several = f"Of the {len(others)} alternatives tried," if len(others) > 1 else ""
    better = better_model(search)
    if not better:
        subject = f"{of_several} none is" if of_several else "The one alternative tried is not"
        return f"{subject} clearly better than the model as it stands."
    if better.family != present.family:
        decimals = fmt.decimals_for(present.rmse, 3)
        return (
            f"{use_family(better, naming)} It never predicts an impossible value, and its RMS error is "
            f"{_error(better.rmse, naming, decimals)} against {_error(present.rmse, naming, decimals)}."
        )
    return (
        f"{of_several or 'The model'} {better.formula} is clearly better. {_merits(better, present, naming)}"
    )


def _error(size: float | None, naming: Naming, decimals: int | None = None) -> str:
    return as_difference(naming.amount(size, decimals))


def _merits(model: CandidateModel, other: CandidateModel, naming: Naming) -> str:
    """How a model compares with another, in its errors and its assumptions."""
    if not FAMILIES[model.family].is_linear:
        return (
            f"It accounts for {fmt.percent(model.r_squared, 1)} of the deviance "
            f"against {fmt.percent(other.r_squared, 1)}."
        )
    decimals = fmt.decimals_for(other.mae, 3)
    errors = (
        f"Its average prediction error is {_error(model.mae, naming, decimals)} "
        f"against {_error(other.mae, naming, decimals)}."
    )
    ours = violations(model)
    theirs = violations(other)
    if ours != theirs:
        return f"{errors} It violates {ours or 'no assumption'}, while the other violates {theirs or 'none'}."
    return f"{errors} Both violate {ours}." if ours else errors


def box_cox(naming: Naming, search: Search) -> str:
    """Give the Box–Cox power and its interval. Empty if it was not estimated."""
    if not search.box_cox:
        return ""
    interval = search.box_cox.ci_95
    width = (interval.upper or _LARGE_POWER) - (interval.lower or 0)
    decimals = max(2, min(4, fmt.decimals_for(width, 1)))
    ends = [
        NO_LIMIT if end is None else fmt.number(end, decimals) for end in (interval.lower, interval.upper)
    ]
    return (
        "With the predictors as they stand, "
        f"the Box–Cox power for {naming.y} is {fmt.number(search.box_cox.power, decimals)} "
        f"(95% interval: {' to '.join(ends)}), where 1 means no change, 0.5 a square root, "
        "0 a logarithm and −1 a reciprocal."
    )


def which_is_better(comparison: Comparison, naming: Naming) -> str:
    """Say whether any model of a comparison is clearly better than the first."""
    first, *others = comparison.models
    better = next((model for model in others if model.name == comparison.better), None)
    if better:
        text = (
            f"The model {better.formula} is clearly better than {first.formula}. "
            f"{_merits(better, first, naming)}"
        )
    else:
        text = f"No other model is clearly better than {first.formula}."
    most_accurate = min(comparison.models, key=lambda model: model.mae or math.inf)
    if most_accurate.name not in (first.name, comparison.better) and FAMILIES[first.family].is_linear:
        error = _error(most_accurate.mae, naming)
        text += f" The smallest average error, {error}, is that of {most_accurate.formula}."
    return text


def coverage_of_each(comparison: Comparison) -> str:
    """Say how well the prediction interval of each model of a comparison covers."""
    return " ".join(
        f"The {fmt.percent(comparison.level)} prediction interval of {model.formula} covers "
        f"{share_text(model.coverage.overall, 1)} of rows overall, "
        f"and at worst {worst_coverage(model.coverage)}."
        for model in comparison.models
        if model.coverage
    )
