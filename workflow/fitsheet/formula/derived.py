"""Derived predictors: ratios such as students/teachers, and conditions such as age > 65.

The model knows only the ratio, so its columns have no effects of their own to tell.
"""

from collections.abc import Mapping
from dataclasses import replace

from fitsheet.formula.expression import Call, Expression, Name, is_logical, names, show
from fitsheet.formula.terms import Formula, Nesting, Term

_ARITHMETIC = ("+", "-", "*", "/")


def derived_predictors(formula: Formula) -> dict[str, Expression]:
    """Return the quantities that can change while the other variables stay as they are, by name."""
    quantities = list(dict.fromkeys(map(_quantity_in, formula.variables)))
    derived = {}
    for quantity in quantities:
        columns = set(names(quantity))
        if len(columns) < 2 and not is_logical(quantity):
            continue
        shared = columns & {name for other in quantities if other != quantity for name in names(other)}
        # A product with another predictor is an interaction that was written out.
        is_product = isinstance(quantity, Call) and quantity.function in ("*", "&")
        if shared != columns and not (shared and is_product):
            derived[show(quantity)] = quantity
    return derived


def _quantity_in(variable: Expression) -> Expression:
    """What is inside a variable's functions and powers, such as the price/cpi of log(price/cpi)."""
    if not isinstance(variable, Call) or is_logical(variable) or variable.function in _ARITHMETIC:
        return variable
    with_columns = [argument for argument in variable.data_arguments if names(argument)]
    return _quantity_in(with_columns[0]) if len(with_columns) == 1 else variable


def as_columns(formula: Formula, derived: Mapping[str, Expression]) -> Formula:
    """Return the formula as it would be if each derived predictor were a column of that name."""
    return replace(
        formula,
        terms=tuple(term_as_columns(term, derived) for term in formula.terms),
        nests=tuple(Nesting(*(term_as_columns(side, derived) for side in nest)) for nest in formula.nests),
        first_term=term_as_columns(formula.first_term, derived),
    )


def term_as_columns(term: Term, derived: Mapping[str, Expression]) -> Term:
    """Return a term with each derived predictor replaced by its name."""
    columns = {quantity: Name(name) for name, quantity in derived.items()}

    def substitute(node: Expression) -> Expression:
        if node in columns:
            return columns[node]
        if not isinstance(node, Call):
            return node
        arguments = tuple(map(substitute, node.arguments))
        if node.function == "I" and node.arguments[0] in columns:
            return arguments[0]
        return replace(node, arguments=arguments)

    return tuple(substitute(variable) if _quantity_in(variable) in columns else variable for variable in term)
