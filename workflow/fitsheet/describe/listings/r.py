"""A model in R."""

from collections.abc import Sequence
from dataclasses import replace

from fitsheet.describe.labels import without_factor
from fitsheet.describe.listings.language import Language, lists_levels
from fitsheet.describe.listings.learnt import r_as_learnt
from fitsheet.formula.expression import Call, Expression, Literal, is_logical, quoted, show, string_literal
from fitsheet.formula.terms import unscale


def r_name(name: str) -> str:
    """Return a column's name in R. Outside a UTF-8 locale, R reads an accented one only within backticks."""
    if not name.isascii() and quoted(name) == name:
        return f"`{name}`"
    return quoted(name)


class R(Language):
    """Writes R, for lm() and glm()."""

    maths_prefix = ""
    power = "^"

    def key(self, column: str) -> str:
        return r_name(self.info(column).name)

    def column(self, column: str) -> str:
        return f"{self.data}${self.key(column)}"

    def vector(self, values: Sequence[float | str]) -> str:
        return f"c({self.items(values)})" if len(values) > 1 else self.items(values)

    def new_column(self, column: str, values: Sequence[float | str]) -> str:
        return f"{self.key(column)} = {self.vector(values)}"

    def as_text(self, header: str) -> str:
        return f'{string_literal(header)} = "character"'

    def new_value(self, column: str, value: float | str, has_set_levels: bool) -> float | str:
        # R would name the level 100000 as 1e+05 if it were not quoted.
        is_level = self.naming.inputs[column].levels or self.naming.setting(column, "levels")
        if is_level or self.info(column).kind != "number":
            return self.level_in_file(column, str(value))
        return float(value)

    def code(self, expression: Expression, in_formula: bool = False) -> str:
        return show(self._as_learnt(expression), self.key if in_formula else self.column)

    def argument(self, expression: Expression) -> str:
        return self.code(expression, in_formula=True)

    def category(self, variable: Expression, inner: Expression, baseline: Literal | None) -> str:
        if lists_levels(variable):
            return show(variable, self.key)
        code = self.code(inner, in_formula=True)
        if not baseline:
            return f"factor({code})"
        # Naming every level keeps the coding the same in a prediction, whose data has only some.
        return f"factor({code}, {self.vector(self.fit.factor_levels[show(variable)])})"

    def formula(self) -> str:
        offsets = [f"offset({self.code(offset, in_formula=True)})" for offset in self.parsed.offsets]
        return f"{self._response()} ~ {' + '.join(self.terms() + offsets) or 1}"

    def family(self, is_scaled: bool) -> str:
        return self.naming.family.r_quasi_code if is_scaled else self.naming.family.r_code

    def _response(self) -> str:
        response = self.parsed.response
        if not self.fit.event or is_logical(unscale(response)[1]):
            return self.variable(response)
        condition = without_factor(response)
        if not is_logical(unscale(condition)[1]):
            condition = self.is_event(condition)
        return f"I({self.code(condition, in_formula=True)})"

    def _as_learnt(self, expression: Expression) -> Expression:
        """The expression with whatever R would learn anew from other rows written out."""
        if not isinstance(expression, Call):
            return expression
        call = replace(expression, arguments=tuple(map(self._as_learnt, expression.arguments)))
        learnt = self.fit.learnt.get(show(expression))
        if not learnt:
            return call
        return r_as_learnt(call, learnt, has_lost_rows=bool(self.fit.n_dropped_missing))
