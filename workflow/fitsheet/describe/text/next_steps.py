"""The words for each kind of advice. `describe/advice.py` decides which apply."""

from fitsheet import formatting as fmt
from fitsheet.describe import advice
from fitsheet.describe.naming import Naming
from fitsheet.describe.precision import decimals_apart
from fitsheet.describe.text.alternatives import use_family
from fitsheet.describe.text.checks import named_rows
from fitsheet.formula.expression import Name, show
from fitsheet.results.comparison import Remedy, Search
from fitsheet.results.diagnostics import Diagnostics

_WHAT_A_REMEDY_DOES = {
    "curve": "follow the curve",
    "scale": "use a scale that suits the model better",
    "interaction": "let one effect depend on another",
}


def next_steps(naming: Naming, diagnostics: Diagnostics, search: Search) -> list[str]:
    """Return what to do next with a model, as one text for each step. There are at most two."""
    return [in_words(step, naming) for step in advice.advise(naming.fit, diagnostics, search)]


def in_words(step: advice.Advice, naming: Naming) -> str:
    """Put one piece of advice into words."""
    match step:
        case advice.CheckFormula():
            return "Check that the formula names the columns that you meant."
        case advice.ResolveSeparation():
            return _resolve_separation(step, naming)
        case advice.CheckRows():
            return _check_rows(step, naming)
        case advice.ChangeFamily(model):
            return use_family(model, naming)
        case advice.ChangeFormula(remedy):
            return _change_formula(remedy, naming)
        case advice.EstimateAbsorbed(cluster):
            factors = " + ".join(f"factor({show(Name(column))})" for column in naming.fit.absorbed)
            return (
                f"For an interval that allows for few clusters, add {factors} to the predictors in place "
                f"of the | and what follows it, and set cluster to {cluster}."
            )
        case advice.ExplainMissing():
            return _explain_missing(naming)


def without_row(naming: Naming, diagnostics: Diagnostics) -> str:
    """Say how the fit changes without its most influential row or rows. Empty if none matters."""
    condition = "Without those rows" if diagnostics.verdicts["influence"].lines else "Without that row"
    return _shift(condition, advice.shift_without_influential_rows(naming.fit, diagnostics), naming)


def _shift(condition: str, shift: advice.Shift | None, naming: Naming) -> str:
    if not shift:
        return ""
    if naming.fit.simple:
        name = "the slope"
    elif shift.coefficient.parts:
        name = f"the coefficient of {naming.term(shift.coefficient)}"
    elif naming.fit.scale == "identity" and naming.family.is_linear:
        name = "the mean"
    else:
        name = "the intercept"
    estimate = shift.coefficient.estimate
    after = fmt.number(shift.after, decimals_apart(shift.after, estimate, fmt.decimals_for(shift.after, 3)))
    before = fmt.number(estimate, decimals_apart(estimate, shift.after, fmt.decimals_for(estimate, 3)))
    return f"{condition}, {name} would be {after} instead of {before}."


def _resolve_separation(step: advice.ResolveSeparation, naming: Naming) -> str:
    predictors = fmt.series(map(naming.label, step.predictors))
    if step.is_full:
        return f"Check whether {naming.y} follows from {predictors}. If not, use fewer terms or more rows."
    return f"To estimate the link with {predictors}, merge rare levels or collect more rows."


def _check_rows(step: advice.CheckRows, naming: Naming) -> str:
    influence = step.influence
    other_line = influence.measures.get("other_line")
    if influence.basis == "leverage_one":  # The row that it names first cannot be checked against any other.
        return f"Check line {other_line:.0f} of the file for a mistake."
    if influence.lines:
        check = f"Check {named_rows(influence)} of the file: they may be mistakes, or cases of another kind."
    else:
        check = f"Check line {influence.line} of the file for a mistake."
    sentences = [
        check,
        _shift("Without those rows" if influence.lines else "Without that row", step.shift, naming),
    ]
    if other_line:
        sentences.append(f"Also check line {other_line:.0f}.")
    return " ".join(filter(None, sentences))


def _change_formula(remedy: Remedy, naming: Naming) -> str:
    """The formula is followed by words, so that no full stop is pasted with it."""
    settings = "with the same settings"
    if remedy.must_name_effect:
        effects = [":".join(test.predictors) for test in naming.fit.effect_tests]
        settings = f"with effect set to {fmt.series(effects)} and the other settings as they are"
    return f"To {_WHAT_A_REMEDY_DOES[remedy.kind]}, fit {remedy.formula} {settings}."


def _explain_missing(naming: Naming) -> str:
    counts = naming.fit.usage.missing_by_column
    column = naming.label(max(counts, key=counts.__getitem__))
    return (
        f"Find out why values of {column} are missing, and say so with the result. "
        "If the reason may be linked with the response, consider multiple imputation, as in R’s mice."
    )
