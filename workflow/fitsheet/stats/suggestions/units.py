"""The columns whose values might label units, such as clinics, subjects or states."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from fitsheet.data.table import Floats
from fitsheet.stats.descriptive.arrays import Codes
from fitsheet.stats.estimation.fit import Fit
from fitsheet.stats.suggestions.column_roles import NAMES_A_UNIT, is_histogram, is_time

FEWEST_UNITS = 4
# With fewer labels than this, a column is as likely to be a classification, such as region or occupation.
MANY_UNITS = 10
# Labels must repeat, and most rows must have one.
MOST_UNITS_PER_ROW = 0.8
LEAST_LABELLED_SHARE = 0.75
# Units are balanced if the largest is no more than this many times the smallest.
BALANCED_RATIO = 1.5
# Units that are known only by a number must be worth this share of as many equal ones.
LEAST_EFFECTIVE_SHARE = 0.2


@dataclass(frozen=True, eq=False)
class Units:
    """The groups of rows that share a value of one column."""

    name: str
    column: pd.Series
    is_in_model: bool
    # Each row's unit, numbered in order of value, or -1 for a row with no label.
    codes: Codes
    sizes: Codes

    @property
    def count(self) -> int:
        """The number of units."""
        return len(self.sizes)

    @property
    def effective_count(self) -> float:
        """How many equal units they are worth, by Kish's formula."""
        return float(self.sizes.sum() ** 2 / (self.sizes @ self.sizes))

    @property
    def is_named(self) -> bool:
        """Whether the column's name says that it labels units."""
        return bool(NAMES_A_UNIT.search(self.name))

    @property
    def is_balanced(self) -> bool:
        """Whether the units are about equal in size, as they are by design and seldom by nature."""
        return bool(self.sizes.max() <= BALANCED_RATIO * self.sizes.min())

    @property
    def may_be_measure(self) -> bool:
        """Whether the labels are numbers, and the name does not say that they only label."""
        return self.column.dtype.kind in "fM" and not self.is_named

    @property
    def is_measure(self) -> bool:
        """Whether they are numbers that measure or count something, such as an age."""
        return self.may_be_measure and is_histogram(self.sizes)

    @property
    def is_scattered(self) -> bool:
        """Whether they are numbers of which most occur once or a few hold most rows, as amounts do."""
        is_lopsided = self.effective_count < LEAST_EFFECTIVE_SHARE * self.count
        return self.may_be_measure and bool(np.median(self.sizes) == 1 or is_lopsided)

    @cached_property
    def is_time(self) -> bool:
        """Whether they are occasions, such as years."""
        return is_time(self.name, self.column)

    @cached_property
    def clusters(self) -> Codes:
        """Each row's cluster. A row with no label is a cluster by itself."""
        is_unlabelled = self.codes < 0
        return np.where(is_unlabelled, self.count + np.cumsum(is_unlabelled) - 1, self.codes)

    def value_in_each(self, values: Floats) -> Floats | None:
        """The one value that each unit has, or None if the values vary within a unit."""
        # The last place takes the rows with no label.
        by_unit = np.empty(self.count + 1)
        # The first rows settle most columns cheaply.
        for rows in (slice(200), slice(None)):
            codes = self.codes[rows]
            by_unit[codes] = values[rows]
            if np.any((by_unit[codes] != values[rows]) & (codes >= 0)):
                return None
        return by_unit[:-1]


def candidate_units(fit: Fit, unused: pd.DataFrame) -> list[Units]:
    """The unused columns and the model's categories that could label units, those with fewest first."""
    design = fit.design
    frame = design.frame
    in_model = [name for name in design.formula.predictors if design.categories(name)]
    # Labels that only a condition reads, as in I(state == "CA"), have no intercepts of their own.
    labels = [name for name in design.formula.predictors if frame.kind(name) == "category"]
    columns = dict(unused.items()) | {name: frame.data[name] for name in (*in_model, *labels)}
    candidates = []
    for name, column in columns.items():
        if name not in in_model and column.dtype.kind == "f" and (column.dropna() % 1).any():
            continue
        units = units_of(name, column, name in in_model)
        labelled = units.sizes.sum()
        if (
            FEWEST_UNITS <= units.count <= MOST_UNITS_PER_ROW * labelled
            and labelled >= LEAST_LABELLED_SHARE * fit.n
        ):
            candidates.append(units)
    return sorted(candidates, key=lambda units: (units.count, not units.is_named, units.name))


def units_of(name: str, column: pd.Series, is_in_model: bool) -> Units:
    """The units that one column's values label."""
    codes = _codes(column)
    return Units(name, column, is_in_model, codes, sizes=np.bincount(codes + 1)[1:])


def _codes(column: pd.Series) -> Codes:
    """Each row's value by its rank, so that the order of the rows plays no part."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes = column.cat.codes.to_numpy(np.intp)
        is_used = np.bincount(codes + 1, minlength=1)[1:] > 0
        return codes if is_used.all() else np.append(np.cumsum(is_used) - 1, -1)[codes]
    return pd.factorize(column, sort=True)[0]
