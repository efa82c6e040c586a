"""The rows of a design, sorted into the combinations of its categories."""

from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from fitsheet.data.design import Design
from fitsheet.data.variables import Variable
from fitsheet.stats.descriptive.arrays import Codes


class Cell(NamedTuple):
    """A combination of levels, and the positions of the rows that have it."""

    # By the name of each variable.
    levels: dict[str, str]
    rows: Codes


def categories(design: Design) -> list[Variable]:
    """The model's categories, in the order of its formula."""
    return [variable for variable in design.variables.values() if variable.keys]


def categories_by_term(design: Design) -> list[tuple[Variable, ...]]:
    """The categories that each term crosses, with no set of them twice."""
    in_terms = (
        tuple(variable for variable in categories(design) if variable.expression in term)
        for term in design.formula.terms
    )
    return [variables for variables in dict.fromkeys(in_terms) if variables]


def cells_of(design: Design, variables: Sequence[Variable]) -> list[Cell]:
    """The combinations that occur, in the order of their levels. The first variable changes slowest."""
    codes = pd.DataFrame(
        {
            variable.name: pd.Index(variable.keys).get_indexer(variable.values(design.frame))
            for variable in variables
        }
    )
    cells = []
    for combination, rows in codes.groupby(list(codes)):
        pairs = zip(variables, combination, strict=True)
        cells.append(
            Cell({variable.name: variable.levels[code] for variable, code in pairs}, rows.index.to_numpy())
        )
    return cells
