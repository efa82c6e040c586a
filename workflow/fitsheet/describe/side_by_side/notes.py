"""The note below a table of models: how to read it, and what a reader could be misled by."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from fitsheet import formatting as fmt
from fitsheet.describe.naming import COVARIANCES
from fitsheet.describe.shown_coefficients import (
    ON_CURVES,
    by_term,
    held_in_interactions,
    is_of_effect,
    labels_of_the_rest,
    mark_of,
    sign_key,
    term_label,
    variables_of,
)
from fitsheet.describe.side_by_side.options import Column, Options
from fitsheet.describe.side_by_side.rows import Row, left_out_of, listed_in
from fitsheet.describe.text.coefficients import role
from fitsheet.describe.text.trust import concerns
from fitsheet.results.diagnostics import Trust


class Remark(NamedTuple):
    """A sentence, in the two parts between which go the names of the models that it is true of."""

    start: str
    end: str


def note(columns: Sequence[Column], rows: Sequence[Row], options: Options) -> str:
    """Return the sentences that follow the legend."""
    sentences = [_stars(options), *_marks(columns, rows), *_two_kinds_of_clustering(columns)]
    for remarks_on in (
        _effect_mark,
        _left_out,
        _intercept,
        _interactions,
        _controls,
        _errors,
        _separation,
    ):
        names: dict[Remark, list[str]] = {}
        for column in columns:
            for remark in dict.fromkeys(remarks_on(column, rows)):
                names.setdefault(remark, []).append(column.name)
        for remark, of_models in sorted(names.items(), key=lambda item: item[0].start):
            sentences.append(remark.start + _where(of_models, columns) + remark.end)
    if any(role(part, column.naming) == "curve" for column in columns for part in listed_in(column, rows)):
        sentences.append(ON_CURVES)
    return " ".join(filter(None, sentences))


def _where(names: Collection[str], columns: Sequence[Column]) -> str:
    """What is true of every model needs no names."""
    return f" in {fmt.series(names)}" if len(names) < len(columns) else ""


def legend(columns: Sequence[Column], options: Options) -> str:
    """Say what stands under each estimate."""
    levels = {column.naming.level for column in columns}
    level = f"{levels.pop()} " if len(levels) == 1 else ""
    names = {"se": "standard error", "interval": f"{level}confidence interval", "p": "p-value"}
    key = f"Under each estimate is its {fmt.series(names[name] for name in options.statistics)}."
    if "se" in options.statistics and any(column.is_ratio for column in columns):
        key += " A ratio’s standard error is by the delta method."
    return key


def _stars(options: Options) -> str:
    keys = [
        fmt.NO_BREAK.join(["*" * count, "p", "<", fmt.exact(threshold)])
        for count, threshold in enumerate(options.stars, start=1)
    ]
    return f"{', '.join(keys)}." if keys else ""


def _marks(columns: Sequence[Column], rows: Sequence[Row]) -> Iterator[str]:
    """A sentence for each sign, which gives each reason once, with the models that have it."""
    # By sign, then by reason: the models' names, as the keys of a dict to keep their order.
    models: dict[str, dict[str, dict[str, None]]] = defaultdict(lambda: defaultdict(dict))
    for column in columns:
        marks = (mark_of(part, column.naming, column.diagnostics) for part in listed_in(column, rows))
        for mark in filter(None, marks):
            for concern in mark.because:
                alone = Trust(status=mark.status, because=[concern])
                reason = concerns(alone, column.diagnostics, column.naming.label)
                models[sign_key(mark)][reason][column.name] = None
    for sign, reasons in sorted(models.items()):
        clauses = []
        for reason, names in reasons.items():
            where = _where(names, columns).strip()
            clauses.append(f"{where}, {reason}" if where else reason)
        yield f"{sign}: {'; '.join(clauses)}."


def _two_kinds_of_clustering(columns: Sequence[Column]) -> Iterator[str]:
    clustered = [column for column in columns if column.covariance in ("clustered", "two_way")]
    absorbed = [column.name for column in clustered if column.naming.fit.absorbed]
    others = [column.name for column in clustered if not column.naming.fit.absorbed]
    if absorbed and others:
        yield (
            f"Clustered errors are CR2 in {fmt.series(others)}, "
            f"and have the corrections of R’s fixest in {fmt.series(absorbed)}."
        )


def _effect_mark(column: Column, rows: Sequence[Row]) -> Iterator[Remark]:
    """The report's finding may compare levels or average slopes, and so fail where no coefficient does."""
    diagnostics = column.diagnostics
    mark = diagnostics.trust["effect"]
    terms = [
        coefficient.term
        for coefficient in listed_in(column, rows)
        if is_of_effect(coefficient, column.naming)
    ]
    if terms and mark.status == "no" and all(diagnostics.marks[term].status != "no" for term in terms):
        reason = concerns(mark, diagnostics, column.naming.label)
        yield Remark("The effect as a whole", f" is not to be relied on: {reason}.")


def _left_out(column: Column, rows: Sequence[Row]) -> Iterator[Remark]:
    labels = labels_of_the_rest(listed_in(column, rows), column.naming)
    if labels:
        yield Remark("Not shown", f": {labels}.")


def _intercept(column: Column, rows: Sequence[Row]) -> Iterator[Remark]:
    if any(not coefficient.parts for coefficient in left_out_of(column, rows)):
        yield Remark("The intercept", " is not shown.")
    elif column.is_ratio and any(not coefficient.parts for coefficient in listed_in(column, rows)):
        yield Remark("The intercept", " is exponentiated too, which gives a baseline and not a ratio.")


def _interactions(column: Column, rows: Sequence[Row]) -> Iterator[Remark]:
    held = held_in_interactions(listed_in(column, rows), column.naming)
    if held:
        yield Remark("A term that also interacts", f" is given at {held}.")


def _controls(column: Column, rows: Sequence[Row]) -> Iterator[Remark]:
    """A reader takes the first term for the effect, and in an experiment may take every term for a cause."""
    naming = column.naming
    slopes = [coefficient for coefficient in naming.fit.coefficients if coefficient.parts]
    effects = by_term(coefficient for coefficient in slopes if is_of_effect(coefficient, naming))
    of_effects = {variable for term in effects for variable in term}
    terms = [variables_of(coefficient) for coefficient in listed_in(column, rows) if coefficient.parts]
    if not (effects and any(map(of_effects.isdisjoint, terms))):
        return
    labels = fmt.series(term_label(term, naming) for term in effects)
    if naming.fit.design == "randomised":
        yield Remark("What was randomised", f" is {labels}; the other terms are only controls.")
    elif not is_of_effect(slopes[0], naming):
        yield Remark("The effect of interest", f" is that of {labels}; the other terms are only controls.")


def _errors(column: Column, _rows: Sequence[Row]) -> Iterator[Remark]:
    diagnostics = column.diagnostics
    if column.naming.fit.exact:
        yield Remark("The fit", " is exact, so it has no errors.")
    elif column.covariance != diagnostics.leading:
        kind = COVARIANCES[diagnostics.leading].in_caption or "classical "
        yield Remark("The errors", f" are not the {kind}ones that the model’s report leads with.")
    elif diagnostics.errors.is_guess:
        yield Remark("The errors", " rest on a guess from the data at how the rows are related.")


def _separation(column: Column, _rows: Sequence[Row]) -> Iterator[Remark]:
    if column.naming.fit.separation:
        yield Remark("Because of separation, the estimates", " are Firth’s penalised ones.")
