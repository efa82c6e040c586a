"""The step that draws one student's or version's data, and analyses them."""

import json
from dataclasses import replace
from pathlib import Path

from pydantic import TypeAdapter
from pydantic_core import to_jsonable_python

from fitsheet import files
from fitsheet import formatting as fmt
from fitsheet.data.model_frame import ModelFrame
from fitsheet.data.named_columns import checked_rows, headers_of
from fitsheet.data.selection import select
from fitsheet.data.table import Table
from fitsheet.delimited import look_up
from fitsheet.errors import InputError
from fitsheet.formula.parser import columns_used
from fitsheet.formula.terms import parse_formula
from fitsheet.pipeline.settings import Draw, Model
from fitsheet.pipeline.steps import Files
from fitsheet.results.base import Result
from fitsheet.results.fit import Solution
from fitsheet.results.source import Source
from fitsheet.stats.diagnostics.diagnose import diagnose
from fitsheet.stats.estimation.fit import Fit
from fitsheet.stats.estimation.solvers import fit_model
from fitsheet.stats.plots.plot_data import plot_data
from fitsheet.stats.simulation.draws import Recipe
from fitsheet.stats.simulation.samples import draw_sample
from fitsheet.stats.simulation.variants import draw_variant, warning_if_above_limit
from fitsheet.stats.suggestions.compare import compare
from fitsheet.stats.suggestions.related_rows import with_dependence
from fitsheet.stats.suggestions.transformations import search_alternatives
from fitsheet.stats.summary import summarise

PIN_FORMAT_VERSION = 1
_MODELS = TypeAdapter(dict[str, Model])


def draw(inputs: Files, outputs: Files, settings: Draw) -> None:
    """Draw one variant's data, or take it from its pin, and analyse it as it is printed."""
    whole = _whole_table(inputs, settings)
    source = None
    if settings.source:
        frame = select(whole, settings.source.analysis, settings.source.levels)
        source = fit_model(frame, Solution.load(inputs["solution"]))
    models = _as_refitted(settings, whole, source)
    # What was issued keeps its lesson, and its rule for the points that it asks about.
    kept: dict[str, object] = {"lesson": settings.lesson_name, "is_choosy": True}
    pin = files.read_record(Path(settings.pin)) if settings.pin else {}
    # Its identity differs once `redraw` has asked for new data.
    if pin.get("identity") == settings.identity[2:]:
        issued = _MODELS.validate_python(pin["models"])
        warning = _unheeded(models, issued)
        table = Table.from_record(pin["table"])
        models |= issued
        kept = {"lesson": pin.get("lesson", ""), "is_choosy": pin.get("is_choosy", False)}
        if "rows" in pin:
            kept["rows"] = pin["rows"]
    elif settings.source and source:
        table = _drawn(settings, settings.source, models, whole, source)
        warning = warning_if_above_limit(source, table)
    else:
        table, kept["rows"] = _sampled(settings, models, whole)
        warning = ""
    csv = table.to_csv().encode()
    table.source.file = settings.file
    table.source.sha256 = files.sha256(csv)

    results: dict[str, Result] = {}
    for name, model in models.items():
        try:
            analysed = _analyse(table, model, settings, avoid_impossible=bool(kept["is_choosy"]))
        except InputError as error:
            problem = f"The model '{name}' cannot be fitted to the rows of {settings.file}. {error.message}"
            size = "per_cell" if settings.variant.per_cell else "rows"
            raise InputError(f"{problem} If the draw is to blame, raise `{size}` or use `redraw`.") from None
        results |= {f"models.{name} {role}": result for role, result in analysed.items()}
    for name, comparison in settings.comparisons.items():
        frames = {member: _frame(table, models[member]) for member, _ in comparison.models}
        results[f"comparisons.{name} comparison"] = compare(frames, comparison.level)
        results[f"comparisons.{name} fit"] = results[f"models.{comparison.models[0][0]} fit"]

    pin = {
        "format_version": PIN_FORMAT_VERSION,
        "identity": settings.identity[2:],
        "table": table.to_record(),
        **kept,
    }
    outputs["csv"].write_bytes(csv)
    outputs["pin"].write_bytes(files.to_json(pin | {"models": to_jsonable_python(models)}).encode())
    notes = {"lesson": kept["lesson"], "warning": warning, "rows": kept.get("rows", "")}
    saved = {role: result.to_json() for role, result in results.items()}
    outputs["fits"].write_text(json.dumps(saved | notes))


def _whole_table(inputs: Files, settings: Draw) -> Table:
    """The data set, with just the columns that a draw needs."""
    models = filter(None, (settings.source, *settings.models.values()))
    wanted = [column for model in models for column in model.analysis.columns]
    wanted += _own_columns(settings, Source.load(inputs["source"]))
    return Table.load(inputs["table"], inputs["source"], wanted)


def _own_columns(settings: Draw, source: Source) -> list[str]:
    """The columns that students get whether or not a model uses them."""
    in_settings = columns_used(settings.variant.groups, settings.variant.cells)
    return headers_of([*settings.columns, *settings.listed_columns, *in_settings], source)


def _unheeded(models: dict[str, Model], issued: dict[str, Model]) -> str:
    """A warning that names the settings which have changed since the issue, or nothing if none has."""
    keys = [
        f"models.{name}.{key}"
        for name in sorted(models.keys() & issued.keys())
        for key, value in models[name].analysis
        if value != getattr(issued[name].analysis, key)
    ]
    if not keys:
        return ""
    return (
        f"The issued sheets keep their earlier {fmt.series(keys)}, so that the keys match the papers. "
        "To change their keys, give the model a new name, and then use `fitsheet issue` with --correct."
    )


def _as_refitted(settings: Draw, whole: Table, source: Fit | None) -> dict[str, Model]:
    """A draw has met its source's condition already, and a dot keeps the columns that it stood for."""
    met = []
    if settings.source:
        met = [settings.source.analysis.where, settings.models[settings.main].analysis.where]
    models = {}
    for name, model in settings.models.items():
        changes: dict[str, str | None] = {"where": None} if model.analysis.where in met else {}
        if "." in model.analysis.columns:
            columns = list(source.design.frame.data) if source and name == settings.main else whole.names
            changes["formula"] = str(parse_formula(model.analysis.formula, columns))
        models[name] = replace(model, analysis=model.analysis.model_copy(update=changes))
    return models


def _sampled(settings: Draw, models: dict[str, Model], whole: Table) -> tuple[Table, str]:
    """A sample of the data set's own rows, and a hash that tells which they are."""
    in_models = [column for model in models.values() for column in model.analysis.columns]
    used = headers_of([*settings.columns, *in_models], whole.source)
    if not len(whole.data.columns):
        raise InputError("The template names no column of this data set. List some under `columns`.")
    return draw_sample(whole, used, settings.variant, settings.levels, settings.identity)


def _drawn(settings: Draw, drawn_from: Model, models: dict[str, Model], whole: Table, source: Fit) -> Table:
    # A simulation depends on the baseline, so it keeps the order of levels that it has always had.
    declared = drawn_from.levels
    drawing_orders = whole.first_level_orders()
    if drawing_orders:
        levels = {name: order for name, order in drawing_orders.items() if not look_up(name, declared)}
        source = fit_model(select(whole, drawn_from.analysis, {**levels, **declared}))

    def in_usual_order(table: Table) -> Table:
        for name in table.data if drawing_orders else ():
            header = whole.info(name).name
            if header in drawing_orders and not look_up(name, declared):
                table.data[name] = table.data[name].cat.set_categories(whole.data[header].cat.categories)
        return table

    def fit_to(table: Table) -> Fit:
        table = in_usual_order(table)
        # Issued data must not change when a template gains a model, so only a probe is redrawn for one.
        deciding = models if settings.identity[2] == "probe" else [settings.main]
        return {name: fit_model(_frame(table, models[name])) for name in deciding}[settings.main]

    drawn = {name.casefold() for name in source.design.frame.data}
    wanted = [name for model in models.values() for name in model.analysis.columns]
    wanted += _own_columns(settings, whole.source)
    others = [whole.info(name).name for name in wanted if name.casefold() not in drawn]
    # A drawn table no longer says what reading found doubtful.
    checked_rows(whole, headers_of(settings.columns, whole.source), settings.levels)
    extra = Table(whole.source, whole.data[list(dict.fromkeys(others))].iloc[source.design.frame.positions])
    recipe = Recipe(settings.variant, settings.lesson, settings.is_bounded)
    try:
        return in_usual_order(draw_variant(source, extra, recipe, settings.identity, fit_to))
    except InputError as error:
        lesson = f"In the lesson '{settings.lesson_name}': " if settings.lesson_name else ""
        raise InputError(lesson + error.message, error.place, error.setting) from None


def _frame(table: Table, model: Model) -> ModelFrame:
    """A variant's rows are drawn independently, so any sign of related rows would be chance."""
    return select(table, model.analysis, model.levels, screened=False)


def _analyse(table: Table, model: Model, settings: Draw, avoid_impossible: bool) -> dict[str, Result]:
    """What the steps `fit`, `diagnose` and `transform` would save for these rows, by role."""
    frame = _frame(table, model)
    fitted = with_dependence(fit_model(frame))
    summary = summarise(fitted, model.analysis, avoid_impossible)
    diagnostics = diagnose(fitted, summary.level, summary.band_level, summary.leading_effects)
    results: dict[str, Result] = {
        "fit": summary,
        "diagnostics": diagnostics,
        "plots": plot_data(fitted, summary.predictors, summary.band_level, summary.level),
    }
    if settings.tries_scales:
        results["scales"] = search_alternatives(frame, summary, diagnostics)
    return results
