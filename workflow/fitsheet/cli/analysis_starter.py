"""The project that `fitsheet init --analysis` writes: a private memo, its models and a monthly workflow."""

import json
from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from string import Template
from typing import Any

import fitsheet
from fitsheet.cli.options import given_keys
from fitsheet.cli.starter import STARTER, Contents, as_yaml, dataset_keys, labelled_columns, trial_fit
from fitsheet.config.schema import Reading
from fitsheet.errors import InputError
from fitsheet.formula.expression import names
from fitsheet.formula.terms import Formula, parse_formula, reads
from fitsheet.resources import ROOT
from fitsheet.results.fit import FitResult

ANALYSIS = STARTER / "analysis"

# What an analysis starts with when no data are given.
_OZONE = ROOT / "data/ozone.csv"
_OZONE_FORMULA = "log(ozone) ~ wind + temperature + sunlight"
_OZONE_COLUMNS = {
    "ozone": {"label": "ozone", "unit": "ppb"},
    "wind": {"label": "wind speed", "unit": "mph"},
    "temperature": {"label": "temperature", "unit": "°F"},
    "sunlight": {"label": "sunlight", "unit": "langleys"},
}
# A later file must give each model this share of the rows that the first one gives it.
_SHARE_OF_ROWS_REQUIRED = 0.8
# Table 1 has a column for each of so many groups of the effect, and a row for each of so many levels.
_MOST_GROUPS = 4
_MOST_LEVELS = 20
# The keys of a model in the config.
Keys = dict[str, Any]


def analysis_starter(options: Namespace) -> Contents:
    """Return the config, the data, the memo's template and the workflow."""
    data: Path = options.data or _OZONE
    formula: str = options.formula or _OZONE_FORMULA
    main = trial_fit(data, formula, options)
    if not main.effect_tests:
        raise InputError(f"A memo is about an effect, and {formula} has none. Add a predictor.")

    models = _smaller_models(main, data, options)
    models["main"] = _model_keys(formula, main, _settings(options))
    if options.data:
        dataset = dataset_keys(data, options, "case", labelled_columns(main))
    else:
        dataset = dataset_keys(data, options, "day", _OZONE_COLUMNS)
    with_data = {name: {"data": dataset["name"], **keys} for name, keys in models.items()}
    config = _fill("config.yaml", **dataset, models=as_yaml(with_data, indent=2, one_line_each=True))
    memo = _fill(
        "memo.md.j2",
        name=dataset["name"],
        summary=_summary_arguments(main),
        models=_table_arguments(list(models), main),
    )
    return {
        "config/config.yaml": config,
        f"data/{data.name}": data.read_bytes(),
        "templates/memo.md.j2": memo,
        ".github/workflows/analysis.yml": (ANALYSIS / "workflow.yml").read_bytes(),
    }


def _settings(options: Namespace) -> Keys:
    return {"family": options.family} if options.family else {}


def _smaller_models(main: FitResult, data: Path, options: Namespace) -> dict[str, Keys]:
    """The effect alone and, if the main model has controls too, the effect within its absorbed levels."""
    full = parse_formula(main.formula)
    within = _without_controls(full, effect={name for test in main.effect_tests for name in test.predictors})
    formulas = {"unadjusted": replace(within, absorbed=())}
    if full.absorbed:
        formulas["within"] = within

    models = {}
    for name, formula in formulas.items():
        if formula == full or not formula.terms:
            continue
        settings = _settings(options)
        if full.absorbed and not formula.absorbed:
            # A unit's rows are as related when its effect is not absorbed.
            settings["cluster"] = full.absorbed_columns[0]
        try:
            fit = fitsheet.fit(data, str(formula), **settings, **given_keys(options, Reading))
        except InputError as error:
            print(f"The memo leaves out {formula}, which cannot be fitted. {error}")
        else:
            models[name] = _model_keys(str(formula), fit, settings)
    return models


def _without_controls(formula: Formula, effect: set[str]) -> Formula:
    return replace(formula, terms=tuple(term for term in formula.terms if reads(term) <= effect))


def _model_keys(formula: str, fit: FitResult, settings: Keys) -> Keys:
    keys = {"formula": formula, **settings}
    keys["effect"] = fit.effect[0] if len(fit.effect) == 1 else fit.effect
    keys["require"] = [f"n >= {int(_SHARE_OF_ROWS_REQUIRED * fit.n)}"]
    return keys


def _table_arguments(models: list[str], main: FitResult) -> str:
    arguments = [f"models.{name}" for name in models]
    arguments.append(f"names={_literal([name.capitalize() for name in models])}")
    # A finding in percentages is easier to find among ratios than among logarithms.
    if any(effect.measure == "relative" for effect in main.leading_effects):
        arguments.append("ratios=true")
    return ", ".join(arguments)


def _summary_arguments(main: FitResult) -> str:
    """The columns of Table 1, by the effect's groups if it has a few. It has no dates and no long lists."""
    formula = parse_formula(main.formula)
    factors = {
        predictor.name: predictor.levels for predictor in main.predictors if predictor.kind == "category"
    }
    by = _grouping_effect(main)
    columns = []
    coded = []
    for name in dict.fromkeys([*names(formula.response), *formula.inputs]):
        column = main.usage.source.column(name)
        if not column or name == by:
            continue
        is_amount = column.kind == "number" and name not in factors
        if is_amount or 0 < len(factors.get(name, column.levels)) <= _MOST_LEVELS:
            columns.append(name)
            if column.kind == "number" and not is_amount:
                coded.append(name)
    arguments = list(map(_literal, columns))
    if coded:
        arguments.append(f"categories={_literal(coded)}")
    if by:
        arguments.append(f"by={_literal(by)}")
    return ", ".join(arguments)


def _grouping_effect(main: FitResult) -> str | None:
    """The effect, if it is a column with a few groups."""
    effect = main.effect_tests[0].predictors[0]
    groups = {
        level
        for leading in main.leading_effects
        for change in leading.changes
        if change.predictor == effect and change.change == "level" and not leading.picked_from
        for level in (change.start, change.end)
    }
    if main.usage.source.column(effect) and 0 < len(groups) <= _MOST_GROUPS:
        return effect
    return None


def _literal(value: str | list[str]) -> str:
    """Text or a list of it, as a template writes it."""
    return json.dumps(value, ensure_ascii=False)


def _fill(template: str, **parts: str) -> bytes:
    return Template((ANALYSIS / template).read_text("utf-8")).substitute(parts).encode()
