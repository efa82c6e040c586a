"""A template's column with its name, as the tables, figures and tests that need no model take it."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from fitsheet import files
from fitsheet import formatting as fmt
from fitsheet.describe.labels import titled_with_unit
from fitsheet.document.origins import Origin
from fitsheet.document.vector import Vector, column_of
from fitsheet.errors import InputError
from fitsheet.stats.descriptive.summaries import as_groups


class Variable:
    """A column, or a list of values."""

    def __init__(self, values: Any, stand_in: str) -> None:
        """`stand_in` is what to call values that have no name of their own, such as "x"."""
        if not isinstance(values, Vector | list | tuple):
            shown = "a single value" if isinstance(values, int | float) else f"'{values}'"
            raise InputError(f"This needs a column, such as d.mass, or a list of values, and not {shown}.")
        self.column = column_of(values)
        own = values._origin if isinstance(values, Vector) else None
        self.origin = own or Origin(stand_in, stand_in)
        self.name = self.origin.expression
        self.label = self.origin.label
        self.unit = self.origin.unit

    def __len__(self) -> int:
        return len(self.column.values)

    def __bool__(self) -> bool:
        return True

    @property
    def title(self) -> str:
        """The label and unit, for an axis or a heading. A column's own name keeps its letter case."""
        is_reworded = self.origin.header and self.label.partition(" where ")[0] != self.origin.header
        has_label = self.origin.is_labelled or is_reworded
        is_plain_word = self.label.split()[0].islower()
        return titled_with_unit(
            fmt.sentence_case(self.label) if has_label and is_plain_word else self.label, self.unit
        )

    @property
    def is_number(self) -> bool:
        """Whether it holds numbers, and not text or truth values."""
        return self.column.kind == "number"

    @cached_property
    def is_present(self) -> Any:
        """Which values are not missing."""
        return ~self.column.missing

    @property
    def numbers(self) -> Any:
        """The values as an array of floats, with NaN for a missing one."""
        if self.column.kind == "text":
            raise InputError(f"This needs numbers, and {self.name} is a category. Choose another column.")
        return self.column.values

    @cached_property
    def groups(self) -> pd.Categorical:
        """The values as a category."""
        values = self.column.values
        if self.column.kind == "truth":
            values = np.array(["FALSE", "TRUE", None])[np.nan_to_num(values, nan=2).astype(int)]
        return as_groups(values, self.origin.levels)

    def levels(self, most: int, purpose: str) -> list[str]:
        """Return the names of the groups, of which there may be only so many for a purpose."""
        levels = list(self.groups.categories)
        if not levels:
            raise InputError(
                f"Every value of {self.name} is missing. Check any condition that picks its rows."
            )
        if len(levels) > most:
            raise InputError(
                f"{self.name} has {len(levels):,} different values, and {purpose} can have {most}. "
                "Choose a category with fewer groups."
            )
        return levels

    def where(self, level: str) -> str:
        """Return the words for one of the groups, such as "where sex is male"."""
        if self.column.kind == "truth" and self.origin.sign:
            return f"where {self.label}" if level == "TRUE" else f"where it is false that {self.label}"
        return f"where {self.label} is {level}"

    def values(self) -> list[float | str]:
        """Return the values as Python's own, with NA for a missing one."""
        values = self.numbers.tolist() if self.is_number else list(self.groups)
        return [
            value if is_present else "NA" for value, is_present in zip(values, self.is_present, strict=True)
        ]

    @property
    def digest(self) -> str:
        """A hash of the values and of what they are called."""
        values = self.numbers if self.is_number else self.groups.codes
        levels = [] if self.is_number else list(self.groups.categories)
        return files.digest(files.sha256(values.tobytes()), levels, self.origin)

    def complete(self, rows: Any = True) -> Vector:
        """Return the numbers that are not missing, among any chosen rows, as a column for the calculator."""
        return self.at(~np.isnan(self.numbers) & rows)

    def at(self, rows: Any) -> Vector:
        """Return the rows that a NumPy index selects, as a column for the calculator."""
        return Vector.holding(self.column.take(rows))


def require_same_rows(*variables: Variable) -> None:
    """Raise an InputError unless these columns have one length."""
    first, *others = variables
    for other in others:
        if len(other) != len(first):
            raise InputError(
                f"{first.name} has {len(first):,} values and {other.name} has {len(other):,}. "
                "Pick the same rows of each."
            )
