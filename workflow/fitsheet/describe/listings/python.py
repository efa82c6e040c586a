"""A model in Python."""

from collections.abc import Sequence
from functools import reduce

from fitsheet import formatting as fmt
from fitsheet.describe.labels import without_factor
from fitsheet.describe.listings.language import Language, identifier, lists_levels
from fitsheet.describe.listings.learnt import python_as_learnt, python_basis
from fitsheet.describe.naming import Naming
from fitsheet.formula.expression import (
    PRECEDENCE,
    Call,
    Expression,
    Literal,
    Name,
    is_logical,
    names,
    show,
    string_literal,
)
from fitsheet.formula.functions import BASES, LEARNING, SUMMARIES
from fitsheet.formula.terms import unscale


class Python(Language):
    """Writes Python, for pandas and the formulas of statsmodels."""

    maths_prefix = "np."
    power = "**"

    def __init__(self, naming: Naming, data: str) -> None:
        super().__init__(naming, data)
        # Python has no poly() or ns() like R's. So each such call, once written, has a function's name here.
        self._bases: dict[str, str] = {}

    def key(self, column: str) -> str:
        return string_literal(self.info(column).name)

    def column(self, column: str) -> str:
        return f"{self.data}[{self.key(column)}]"

    def vector(self, values: Sequence[float | str]) -> str:
        return f"[{self.items(values)}]"

    def new_column(self, column: str, values: Sequence[float | str]) -> str:
        return f"{self.key(column)}: {self.vector(values)}"

    def as_text(self, header: str) -> str:
        return f"{string_literal(header)}: str"

    def new_value(self, column: str, value: float | str, has_set_levels: bool) -> float | str:
        if self.is_logical(column) and not has_set_levels:
            return value == "TRUE"
        if self.naming.setting(column, "levels") or self.info(column).kind != "number":
            return self.level_in_file(column, str(value))
        return float(value)

    def code(self, expression: Expression, in_formula: bool = False) -> str:
        return self._write(expression, in_formula, is_operand=False)

    def argument(self, expression: Expression) -> str:
        return self.code(expression)

    def category(self, variable: Expression, inner: Expression, baseline: Literal | None) -> str:
        def level_code(level: Literal) -> str:
            return self.code(self._typed_like(level, inner), in_formula=True)

        code = self.code(inner, in_formula=True)
        if lists_levels(variable):
            levels = self.naming.inputs[names(variable)[0]].levels
            return f"C({code}, levels=[{', '.join(level_code(Literal(level)) for level in levels)}])"
        if baseline:
            return f"C({code}, Treatment({level_code(baseline)}))"
        return f"C({code})"

    def formula(self) -> str:
        terms = self.terms()
        text = f"{self._response()} ~ {' + '.join(terms) or 1}"
        return repr(text) if '"' in text else string_literal(text)

    def family(self, is_scaled: bool) -> str:
        # Errors are scaled by fitting again, which the template does.
        return f"sm.families.{self.naming.family.statsmodels_code}"

    def definitions(self) -> list[str]:
        self.formula()  # Writing it gives each basis its name.
        lines = []
        for call, name in self._bases.items():
            lines += python_basis(name, self.fit.learnt[call])
        return lines

    def _response(self) -> str:
        response = self.parsed.response
        if isinstance(response, Call) and response.function == "cbind":
            return " + ".join(f"I({self.code(count, in_formula=True)})" for count in response.arguments)
        if self.parsed.offsets and self.naming.family.is_linear:
            # Least squares in statsmodels takes no offset.
            offsets = "".join(f" - ({self.code(offset, in_formula=True)})" for offset in self.parsed.offsets)
            return f"I({self.code(response, in_formula=True)}{offsets})"
        if not self.fit.event:
            return self.variable(response)
        condition = without_factor(response)
        if not is_logical(unscale(condition)[1]):
            condition = self.is_event(condition)
        return f"I(1 * ({self.code(condition, in_formula=True)}))"

    def _typed_like(self, value: Expression, column: Expression) -> Expression:
        """A literal in the type of the column that it is compared with, since to Python 4 and "4" differ."""
        if not (isinstance(value, Literal) and isinstance(column, Name)):
            return value
        text = value.value if isinstance(value.value, str) else fmt.plain(value.value)
        if self.is_text(column.text):
            return Literal(self.level_in_file(column.text, text))
        if self.info(column.text).kind == "number":
            return Literal(float(text))
        return value

    def _name_in_formula(self, column: str) -> str:
        header = self.info(column).name
        is_plain = header.isidentifier() and identifier(header) == header
        if is_plain or header in ("x", "y"):
            return header
        return f"Q({string_literal(header)})"

    def _write(self, expression: Expression, in_formula: bool, is_operand: bool) -> str:
        """An operation that is itself an operand gets brackets, since Python's precedence is not R's."""

        def operand(inner: Expression) -> str:
            return self._write(inner, in_formula, is_operand=True)

        def argument(inner: Expression) -> str:
            return self._write(inner, in_formula, is_operand=False)

        match expression:
            case Name(name):
                return self._name_in_formula(name) if in_formula else self.column(name)
            case Literal("TRUE" | "FALSE" as value):
                return value.title()
            case Literal():
                return show(expression)
            case Call("pi", ()):
                return "np.pi"
            case Call(function, (inner, *_)) if function in BASES:
                name = self._bases.setdefault(show(expression), f"curve{len(self._bases) + 1}")
                return f"{name}({argument(inner)})"
            case Call(function, (inner, *_)) if function in LEARNING and show(expression) in self.fit.learnt:
                return python_as_learnt(expression, operand(inner), self.fit.learnt[show(expression)])
            case Call(function, (inner,)) if function in SUMMARIES:
                method = "std" if function == "sd" else function
                return f"{operand(inner)}.{method}()"
            case Call("pmin" | "pmax" as function, items):
                name = "np.minimum" if function == "pmin" else "np.maximum"
                return reduce(lambda left, right: f"{name}({left}, {right})", map(argument, items))
            case Call("c", items):
                return f"[{', '.join(map(argument, items))}]"
            case Call("%in%", (left, Call(_, items))):
                choices = Call("c", tuple(self._typed_like(item, left) for item in items))
                return f"{operand(left)}.isin({argument(choices)})"
            case Call("is.na", (inner,)):
                return f"{operand(inner)}.isna()"
            case Call("I", (inner,)):
                return f"I({argument(inner)})" if in_formula else operand(inner)
            case Call("!", (inner,)):
                operation = f"~{operand(inner)}"
            case Call("-", (inner,)):
                operation = f"-{operand(inner)}"
            case Call(operator, (left, right)) if operator in PRECEDENCE:
                symbol = self.power if operator == "^" else f" {operator} "
                sides = (self._typed_like(left, right), self._typed_like(right, left))
                operation = symbol.join(map(operand, sides))
            case Call(function, arguments):
                return f"np.{function}({argument(arguments[0])})"
        return f"({operation})" if is_operand else operation
