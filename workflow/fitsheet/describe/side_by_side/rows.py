"""Which coefficients of several models share a row, and the order of the rows."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

from fitsheet import formatting as fmt
from fitsheet.describe.labels import without_factor
from fitsheet.describe.shown_coefficients import (
    by_term,
    is_of_effect,
    named,
    part_labels,
    refuse_idle_steps,
    variables_of,
)
from fitsheet.describe.side_by_side.options import Column
from fitsheet.describe.tables.report import MOST_COEFFICIENTS_OF_A_CONTROL
from fitsheet.formula.expression import names, show
from fitsheet.formula.parser import parse
from fitsheet.results.fit import Coefficient

# What a model learns from the same rows may differ in its last digits with their order.
LEARNT_DIGITS = 9


@dataclass
class Row:
    """One quantity, with its coefficient in each model that has it."""

    label: str
    coefficients: dict[Column, Coefficient] = field(default_factory=dict)


def matched_rows(columns: Sequence[Column], terms: list[str] | None) -> list[Row]:
    """Return the rows of the named terms, or else the effects, the controls and the intercept."""
    if terms is None:
        chosen = [(column, coefficient) for column in columns for coefficient in _usual(column)]
        chosen = _by_role(chosen)
    else:
        chosen = [
            (column, coefficient)
            for term in terms
            for column in columns
            for coefficient in named(term, column.naming)
        ]
    rows: dict[Hashable, Row] = {}
    for column, coefficient in chosen:
        labels = part_labels(coefficient, column.naming, column.step(coefficient))
        meaning = _meaning(coefficient, labels, column)
        row = rows.setdefault(meaning, Row(" × ".join(labels) or "Intercept"))
        row.coefficients[column] = coefficient
    matched = _told_apart(list(rows.values()))
    for column in columns:
        refuse_idle_steps(column.per, listed_in(column, matched))
    return matched


def listed_in(column: Column, rows: Sequence[Row]) -> list[Coefficient]:
    """Return those of a model's coefficients that have a row."""
    return [row.coefficients[column] for row in rows if column in row.coefficients]


def left_out_of(column: Column, rows: Sequence[Row]) -> list[Coefficient]:
    """Return those of a model's coefficients that have no row."""
    listed = {coefficient.term for coefficient in listed_in(column, rows)}
    return [coefficient for coefficient in column.naming.fit.coefficients if coefficient.term not in listed]


def _usual(column: Column) -> list[Coefficient]:
    """The effect, and the other terms unless they are long or their ratios would mean nothing."""
    naming = column.naming
    usual = []
    for term, coefficients in by_term(naming.fit.coefficients).items():
        first = coefficients[0]
        is_long = len(coefficients) > MOST_COEFFICIENTS_OF_A_CONTROL
        lacks_ratio = column.is_ratio and (not term or naming.is_part_of_a_curve(first))
        if is_of_effect(first, naming) or not (is_long or lacks_ratio):
            usual += coefficients
    return usual or naming.fit.coefficients


def _by_role(chosen: list[tuple[Column, Coefficient]]) -> list[tuple[Column, Coefficient]]:
    """Keep each term's coefficients together, whichever models they come from."""

    def term(coefficient: Coefficient) -> frozenset[str]:
        return frozenset(map(_variable, variables_of(coefficient)))

    effects = [
        term(coefficient) for column, coefficient in chosen if is_of_effect(coefficient, column.naming)
    ]
    others = [term(coefficient) for _, coefficient in chosen if coefficient.parts]
    order = list(dict.fromkeys([*effects, *others, frozenset()]))
    return sorted(chosen, key=lambda pair: order.index(term(pair[1])))


def _variable(variable: str) -> str:
    return show(without_factor(parse(variable)))


def _meaning(coefficient: Coefficient, labels: list[str], column: Column) -> Hashable:
    """What two coefficients must agree in to share a row. The order of an interaction's parts is not."""
    naming = column.naming
    parts = []
    for variable, label in zip(variables_of(coefficient), labels, strict=True):
        units = tuple(map(naming.unit, names(parse(variable))))
        learnt = tuple(
            f"{value:.{LEARNT_DIGITS}g}"
            for call, lessons in naming.fit.learnt.items()
            if call in variable
            for values in lessons.values()
            for value in values
        )
        parts.append((_variable(variable), label, units, learnt))
    return frozenset(parts)


def _told_apart(rows: list[Row]) -> list[Row]:
    """Rows that read alike, such as scale(x) on two sets of rows, say whose they are."""
    counts = Counter(row.label for row in rows)
    for row in rows:
        if counts[row.label] > 1:
            row.label += f", as in {fmt.series(column.name for column in row.coefficients)}"
    return rows
