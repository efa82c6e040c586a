"""A model's `require`: conditions on the numbers and verdicts that its report gives."""

import pandas as pd

from fitsheet.errors import InputError
from fitsheet.formula.expression import names
from fitsheet.formula.parser import parse
from fitsheet.results.diagnostics import Diagnostics
from fitsheet.results.fit import FitResult
from fitsheet.stats.estimation.fit import Fit
from fitsheet.stats.simulation.conditions import Fact, fact, fact_names, failing, names_in, number


def check_requirements(fit: Fit, summary: FitResult, diagnostics: Diagnostics, conditions: list[str]) -> None:
    """Raise an InputError that gives each failed condition with the values behind it, if any fails."""
    reported = _reported(summary, diagnostics)
    wanted = names_in(conditions, known=[*fact_names(fit), *reported])
    facts = {name: fact(name, fit, diagnostics.verdicts) for name in wanted - reported.keys()} | reported
    unmet = failing(conditions, facts)
    if not unmet:
        return
    sentences = []
    for condition in unmet:
        values = " and ".join(f"{name} is {_shown(facts[name])}" for name in names(parse(condition)))
        sentences.append(f"The condition {condition} fails{f': {values}' if values else ''}.")
    advice = f"Nothing was published. Check {summary.usage.source.file}, or change `require`."
    raise InputError(" ".join([*sentences, advice]), setting=unmet[0])


def _reported(summary: FitResult, diagnostics: Diagnostics) -> dict[str, Fact]:
    """The facts that only a report has, and those that depend on the errors that it leads with."""
    last = summary.coefficients[-1]
    leading = summary.leading_effects[0].estimate if summary.leading_effects else None
    return {
        "slope": number(last.estimate),
        "p": number(last.by(diagnostics.leading).p),
        "estimate": number(leading),
        "missing": number(summary.n_dropped_missing),
        "trust": pd.Categorical([diagnostics.trust["effect"].status], ["yes", "caution", "no"]),
    }


def _shown(value: Fact) -> str:
    [only] = value
    if pd.isna(only):
        return "undefined"
    if isinstance(only, str):
        return f"“{only}”"
    return f"{only:.0f}" if only.is_integer() else f"{only:.6g}"
