"""R and Python that reproduce a model or simulation, written from its settings."""

import keyword
import re
from collections.abc import Callable
from typing import Any

from fitsheet import formatting as fmt
from fitsheet.config.schema import Simulation
from fitsheet.describe.naming import Naming
from fitsheet.formula.expression import (
    PRECEDENCE,
    Call,
    Expression,
    Literal,
    Name,
    names,
    quoted,
    show,
    string_literal,
)
from fitsheet.formula.parser import columns_used, parse
from fitsheet.formula.terms import category_of, parse_formula
from fitsheet.timeline import MONTHS_IN

_INVERSES = {
    "log": "{np}exp({})",
    "log10": "10{power}({})",
    "log2": "2{power}({})",
    "sqrt": "({}){power}2",
    "reciprocal": "1 / ({})",
}
_TAKEN = ("np", "pd", "sm", "smf", "plt", "stats", "x", "y", "n", "s", "e", "new", "grid", "C", "I", "Q")


def identifier(name: str) -> str:
    name = name.replace("-", "_")
    return f"{name}_" if keyword.iskeyword(name) or quoted(name) != name or name in _TAKEN else name


def _r_name(name: str) -> str:
    """Outside a UTF-8 locale, R reads an accented name only within backticks."""
    return quoted(name) if name.isascii() or quoted(name) != name else f"`{name}`"


class ModelListing:
    """The pieces of code that the listing templates put together."""

    def __init__(self, name: str, file: str, naming: Naming, language: str) -> None:
        self._naming, self._fit, self._r = naming, naming.fit, language == "r"

        self._formula = parse_formula(self._fit.formula)
        self.model = identifier(name)
        self.data = f"{identifier(name)}_data"
        self.file = string_literal(file)
        self.level = fmt.plain(self._fit.level)
        self.band_level = fmt.plain(self._fit.band_level)
        self.alpha, self.band_alpha = (
            fmt.plain(round(1 - level, 10)) for level in (self._fit.level, self._fit.band_level)
        )
        read = list({info.name: info for name in self._fit.columns if (info := self._info(name))}.values())
        self._texts = [info.name for info in read if self._is_text(info.name)]
        self.has_text = any(info.kind == "category" or _r_name(info.name) != info.name for info in read)
        # Neither language may guess that T, 007 or 1.0 is anything but a level's name.
        headers = (string_literal(fmt.inert(name)) for name in self._texts)
        self.types = ", ".join(
            f'{header} = "character"' if self._r else f"{header}: str" for header in headers
        )
        # The file guards text that starts like a spreadsheet's formula with an apostrophe.
        self.has_guarded_names = any(fmt.inert(info.name) != info.name for info in read)
        self.guarded = [
            self._column(info.name)
            for info in read
            if info.name in self._texts and any(fmt.inert(level) != level for level in info.levels)
        ]
        condition = parse(self._fit.subset) if self._fit.subset else None
        self.where = condition and self._code(condition, in_formula=self._r)
        self.where_has_gaps = condition and any(self._info(name).missing for name in names(condition))
        self.weights = self._fit.weights and self._code(parse(self._fit.weights), in_formula=self._r)
        self.y = self._code(self._formula.response)
        self.x = self._code(self._formula.variables[0]) if self._fit.simple else None
        self.x_name = self._fit.predictors and self._key(self._fit.predictors[0].name)
        self.x_column = self._fit.predictors and self._column(self._fit.predictors[0].name)
        self.dates = [
            (self._column(each.name), string_literal(each.timeline.label(0)))
            for each in self._fit.predictors
            if each.timeline and each.period == "day"
        ]
        # Months and quarters: how many make a year, and the first one's year and number.
        self.periods = [
            (self._column(each.name), 12 // MONTHS_IN[each.period], int(first[:4]), int(first[5:]))
            for each in self._fit.predictors
            if each.timeline and each.period != "day" and (first := each.timeline.label(0))
        ]
        self.levels = [
            (self._column(each.name), self._vector(self._levels(each.name)))
            for each in self._fit.predictors
            if each.levels and (self._is_text(each.name) or show(Name(each.name)) in self._fit.factor_levels)
        ]
        used = columns_used([self._fit.formula, self._fit.weights], [self._fit.order, self._fit.cluster])
        self.complete = self._fit.n_dropped_missing and self._vector([self._info(each).name for each in used])

    @property
    def formula(self) -> str:
        terms = [":".join(map(self._variable, term)) for term in self._formula.terms]
        if not self._formula.intercept:
            terms.insert(0, "0")
        text = f"{self._variable(self._formula.response)} ~ {' + '.join(terms) or 1}"
        if self._r:
            return text
        return repr(text) if '"' in text else string_literal(text)

    @property
    def points(self) -> str:
        columns = []
        for predictor in self._fit.predictors:
            values = [
                self._stored(predictor.name, point.at[predictor.name]) for point in self._fit.predictions
            ]
            columns.append(f"{self._key(predictor.name)}{' =' if self._r else ':'} {self._vector(values)}")
        return ", ".join(columns)

    @property
    def point_weights(self) -> str:
        return self._vector([point.weight for point in self._fit.predictions]) if self._fit.weights else ""

    def back(self, code: str) -> str:
        pattern = _INVERSES.get(self._fit.scale)
        return (
            pattern.format(code, np="" if self._r else "np.", power="^" if self._r else "**")
            if pattern
            else ""
        )

    def _info(self, name: str) -> Any:
        return self._fit.usage.source.column(name)

    def _is_logical(self, name: str) -> bool:
        levels = self._info(name).levels
        return bool(levels) and set(levels) <= {"FALSE", "TRUE"}

    def _is_text(self, name: str) -> bool:
        is_category = self._info(name).kind == "category" or self._naming.setting(name, "levels")
        return bool(is_category) and not self._is_logical(name)

    def _levels(self, name: str) -> list[str]:
        levels = self._naming.predictors[name].levels
        return [self._as_in_file(name, level) for level in levels]

    def _as_in_file(self, name: str, level: str) -> str:
        return fmt.plain(float(level)) if self._info(name).kind == "number" else level

    def _key(self, name: str) -> str:
        return (_r_name if self._r else string_literal)(self._info(name).name)

    def _column(self, name: str) -> str:
        return f"{self.data}${self._key(name)}" if self._r else f"{self.data}[{self._key(name)}]"

    def _stored(self, name: str, value: float | str) -> float | str:
        predictor = self._naming.predictors[name]
        if predictor.timeline:
            return predictor.timeline.position(str(value))
        if self._is_logical(name) and not self._r and self._column(name) not in dict(self.levels):
            return value == "TRUE"
        # R would name the level 100000 as 1e+05 if it were not quoted.
        is_level = (self._r and predictor.levels) or self._naming.setting(name, "levels")
        is_text = is_level or self._info(name).kind != "number"
        return self._as_in_file(name, str(value)) if is_text else float(value)

    def _vector(self, values: list[Any]) -> str:
        writers: dict[type, Callable[[Any], str]] = {str: string_literal, bool: str}
        items = ", ".join(writers.get(type(value), fmt.plain)(value) for value in values)
        if not self._r:
            return f"[{items}]"
        return f"c({items})" if len(values) > 1 else items

    def _variable(self, variable: Expression) -> str:
        if category := category_of(variable):
            inner, baseline = self._code(category[0], in_formula=True), category[1]
            if self._r:
                # Naming every level keeps the coding the same in a prediction, whose data has only some.
                levels = self._vector(list(self._fit.factor_levels[show(variable)]))
                return f"factor({inner}, {levels})" if baseline else f"factor({inner})"
            level = baseline and self._python(self._as_compared(baseline, category[0]), True)
            return f"C({inner}, Treatment({level}))" if level else f"C({inner})"
        code = self._code(variable, in_formula=True)
        return f"I({code})" if isinstance(variable, Call) and variable.function in PRECEDENCE else code

    def _code(self, expression: Expression, in_formula: bool = False) -> str:
        if self._r:
            return show(expression, self._key if in_formula else self._column)
        return self._python(expression, in_formula)

    def _as_compared(self, value: Expression, column: Expression) -> Expression:
        """A typed value in the type of the column beside it, since to Python 4 and "4" differ."""
        if not (isinstance(value, Literal) and isinstance(column, Name)):
            return value
        text = value.value if isinstance(value.value, str) else fmt.plain(value.value)
        if self._is_text(column.text):
            return Literal(self._as_in_file(column.text, text))
        return Literal(float(text)) if self._info(column.text).kind == "number" else value

    def _python(self, expression: Expression, in_formula: bool, nested: bool = False) -> str:
        def code(inner: Expression, nested: bool = True) -> str:
            return self._python(inner, in_formula, nested)

        match expression:
            case Name(name) if in_formula:
                header = self._info(name).name
                return (
                    header
                    if (header.isidentifier() and identifier(header) == header) or header in ("x", "y")
                    else f"Q({string_literal(header)})"
                )
            case Name(name):
                return self._column(name)
            case Literal("TRUE" | "FALSE" as value):
                return value.title()
            case Literal():
                return show(expression)
            case Call("c", items):
                return f"[{', '.join(code(item, False) for item in items)}]"
            case Call("%in%", (left, Call(_, items))):
                options = Call("c", tuple(self._as_compared(item, left) for item in items))
                return f"{code(left)}.isin({code(options)})"
            case Call("is.na", (inner,)):
                return f"{code(inner)}.isna()"
            case Call("I", (inner,)):
                return f"I({code(inner, False)})" if in_formula else code(inner)
            case Call("!" | "-" as operator, (inner,)):
                text = ("~" if operator == "!" else "-") + code(inner)
            case Call(operator, (left, right)):
                left, right = self._as_compared(left, right), self._as_compared(right, left)
                text = f"{code(left)}{'**' if operator == '^' else f' {operator} '}{code(right)}"
            case Call(function, arguments):
                return f"np.{function}({code(arguments[0], False)})"
        return f"({text})" if nested else text


def simulation_listing(name: str, settings: Simulation, x0: float, seed: int) -> dict[str, Any]:
    numbers = settings.model_dump(include={"intercept", "slope", "sigma", "level", "replicates"})
    numbers |= {"x_low": settings.x_range[0], "x_high": settings.x_range[1], "x0": x0}
    texts = {"name": name, "seed": seed, "r_seed": seed % 2**31, "sizes": ", ".join(map(str, settings.n))}
    return {key: fmt.plain(value) for key, value in numbers.items()} | texts


def tidy_code(code: str) -> str:
    return re.sub(r"\n{3,}", "\n\n", code).strip()
