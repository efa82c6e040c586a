"""The labels and units of a data set's columns. None of this needs a fitted model."""

from typing import Any, Literal

from fitsheet import formatting as fmt
from fitsheet.config.schema import Labels
from fitsheet.delimited import look_up
from fitsheet.formula.expression import PRECEDENCE, Call, Expression, Name, show
from fitsheet.formula.functions import BASES
from fitsheet.formula.parser import parse
from fitsheet.formula.terms import category_of, unscale
from fitsheet.results.base import Point
from fitsheet.results.source import Source

# The longest wording from a file, such as a survey's question, that still fits into a sentence.
LONGEST_WORDING = 40
_SUPERSCRIPTS = {"2": "²", "3": "³"}


class ColumnLabels:
    """What to call columns and their values: by the author's settings first, and then by the file's."""

    def __init__(self, source: Source, labels: Labels | None = None) -> None:
        self.source = source
        self.labels = labels or Labels()
        self.columns = self.labels.columns
        self.case = self.labels.case
        self.cases = fmt.plural(self.case)
        # Where a model has events, the default word would be taken for those.
        self.row = "row" if self.case == "case" else self.case
        self.rows = fmt.plural(self.row)

    def setting(self, column: str, key: Literal["label", "unit", "description", "levels"]) -> Any:
        """Return what the author set for a column under one key, or None."""
        settings = look_up(column, self.columns)
        return getattr(settings, key) if settings else None

    def label(self, column: str) -> str:
        """Return the words that stand for a column in a sentence."""
        return self.setting(column, "label") or self._wording_in_file(column) or column

    def _wording_in_file(self, column: str) -> str | None:
        """The file's own words for a column, if they say more than its name and fit into a sentence."""
        info = self.source.column(column)
        if not info or not info.wording:
            return None
        wording = info.wording.rstrip("?:. ")
        return wording if len(column) < len(wording) <= LONGEST_WORDING else None

    def unit(self, column: str) -> str | None:
        """Return a column's unit, if the author or the file gives one."""
        info = self.source.column(column)
        unit_in_file = info.unit if info else None
        return self.setting(column, "unit") or unit_in_file

    def unit_of(self, expression: Expression) -> str | None:
        """Return the unit of a variable that is a plain column. A calculated variable has none."""
        return self.unit(expression.text) if isinstance(expression, Name) else None

    def describe(self, variable: Expression | str) -> str:
        """Return a variable in the reader's words, such as log(weight), with no I() or factor() around it."""
        expression = _parsed(variable)
        expression = without_factor(expression)
        if isinstance(expression, Call) and expression.function == "I":
            expression = expression.arguments[0]
        match expression:
            case Call("cut", (inner, *_)):
                return f"band of {self.describe(inner)}"
            case Call(function, (inner, *_)) if function in BASES:
                return f"curve of {self.describe(inner)}"
            case Call("^", (base, power)) if show(power) in _SUPERSCRIPTS:
                # Any operation in the base needs brackets, even another power.
                return show(base, self.label, outer=PRECEDENCE["^"] + 1) + _SUPERSCRIPTS[show(power)]
        return show(expression, self.label)

    def axis(self, variable: Expression | str, starts_sentence: bool = True) -> str:
        """Return a variable with its unit, such as Weight (g) or log(weight in g)."""
        expression = _parsed(variable)
        scale, quantity = unscale(without_factor(expression))
        if not isinstance(quantity, Name):
            return self.describe(expression)
        label = self.label(quantity.text)
        unit = self.unit(quantity.text)
        if scale != "identity":
            text = self.describe(expression)
            return text.replace(f"({label})", f"({label} in {unit})") if unit else text
        # A column's own name keeps its case, as does a label such as "pH of the soil".
        if starts_sentence and self.setting(quantity.text, "label") and label.split()[0].islower():
            label = fmt.sentence_case(label)
        last_words = label.split("(")[-1].rstrip(")").split()
        return label if unit in last_words else titled_with_unit(label, unit)

    def value(self, column: str, value: float | str) -> str:
        """Return a value of a column with its unit. A level or a date is returned as it is."""
        if isinstance(value, str):
            return value
        return fmt.with_unit(fmt.exact(value, 6), self.unit(column))

    def point(self, point: Point) -> str:
        """Return values of several columns, such as "weight = 140 g and sex = male"."""
        return fmt.series(self._at(name, value) for name, value in point.items())

    def _at(self, column: str, value: float | str) -> str:
        return f"{self.label(column)} = {self.value(column, value)}"


def titled_with_unit(title: str, unit: str | None) -> str:
    """Return the title of an axis or a column, followed by any unit in brackets."""
    return f"{title} ({unit})" if unit else title


def without_factor(variable: Expression) -> Expression:
    """Return what factor() or relevel() wraps, or the variable itself if it is neither."""
    category = category_of(variable)
    return category[0] if category else variable


def _parsed(variable: Expression | str) -> Expression:
    return parse(variable) if isinstance(variable, str) else variable
